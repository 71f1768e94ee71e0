/* The files of a folder, and those that changed, at a commit or in the working tree. */
#include "private.h"

#include "sqlwitness/lookup.h"

#include <stdlib.h>
#include <string.h>

static bool commit_list(Tree *tree, Arena *arena, const char *folder, size_t depth,
                        StringList *paths, Error *error) {
    Entry entry;
    Comparison files = {.repo = tree->repo, .arena = arena};
    if (!entry_find(tree->repo, tree->root, folder, &entry, error) ||
        (entry.mode == GIT_FILEMODE_TREE &&
         !entries_compare(&files, folder, (Entry){0}, entry, depth, error)))
        return false;
    EACH (const Change, file, &files.changes)
        PUSH(arena, paths, file->path);
    return true;
}

bool tree_list(Tree *tree, Arena *arena, const char *folder, size_t depth, StringList *paths,
               Error *error) {
    Reading place = {.limit = MAX_FILE_SIZE};
    *paths = (StringList){0};
    if (!tree_follow(tree, arena, folder, &place, error))
        return false;
    const char *real = place.file.path;
    if (!(tree->working ? working_list(tree->repo, arena, real, depth, paths, error)
                        : commit_list(tree, arena, real, depth, paths, error)))
        return false;
    if (!string_equal(real, folder))
        EACH (String, path, paths)
            *path = path_join(arena, folder, path_within(real, *path));
    strings_sort(paths);
    return true;
}

static int by_path(const void *left, const void *right) {
    return strcmp(((const Change *)left)->path, ((const Change *)right)->path);
}

static bool commit_changes(Tree *base, Tree *head, Arena *arena, ChangeList *changes,
                           Error *error) {
    Comparison comparison = {.repo = head->repo, .arena = arena};
    const bool ok = entries_compare(&comparison, "", base->root, head->root, ANY_DEPTH, error);
    *changes = comparison.changes;
    return ok;
}

bool tree_changes(Tree *base, Tree *head, Arena *arena, ChangeList *changes, Error *error) {
    *changes = (ChangeList){0};
    if (!(head->working ? working_changes(base, arena, changes, error)
                        : commit_changes(base, head, arena, changes, error)))
        return false;
    if (changes->count)
        qsort(changes->items, changes->count, sizeof(Change), by_path);
    return true;
}
