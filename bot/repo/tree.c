/* The files of a commit, and what all trees share. */
#include "private.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LINKS = 8, MAX_PATH_SIZE = 4096 };

static Tree *tree_new(Repo *repo) {
    Tree *tree = NEW(repo->arena, Tree);
    *tree = (Tree){.repo = repo, .next = repo->trees};
    repo->trees = tree;
    return tree;
}

static git_tree *folder_load(Repo *repo, const git_oid *id, const char *path, Error *error) {
    return (git_tree *)object_load(repo, id, GIT_OBJECT_TREE, *path ? path : ".", error);
}

Tree *repo_empty_tree(Repo *repo) {
    return tree_new(repo);
}

Tree *repo_tree(Repo *repo, const char *revision, Error *error) {
    Tree *tree = tree_new(repo);
    tree->working = !revision && repo->workdir;
    if (tree->working)
        return tree;
    tree->commit = repo_resolve(repo, revision ? revision : "HEAD", error);
    git_commit *commit = tree->commit ? commit_load(repo, tree->commit, error) : NULL;
    if (commit)
        tree->root = folder_load(repo, git_commit_tree_id(commit), "", error);
    git_commit_free(commit);
    return tree->root ? tree : NULL;
}

const char *tree_commit(const Tree *tree) {
    return tree->commit;
}

static Entry entry_of(const git_tree_entry *entry) {
    return entry ? (Entry){*git_tree_entry_id(entry), git_tree_entry_filemode(entry)} : (Entry){0};
}

static bool is_file(Entry entry) {
    return entry.mode && entry.mode != GIT_FILEMODE_TREE && entry.mode != GIT_FILEMODE_COMMIT;
}

/* Stops at the first part that is no folder, and sets `reached` to the bytes of `path` so far. */
static bool descend(Repo *repo, const git_oid *root, const char *path, Entry *entry,
                    size_t *reached, Error *error) {
    *entry = (Entry){*root, GIT_FILEMODE_TREE};
    *reached = 0;
    while (path[*reached] && entry->mode == GIT_FILEMODE_TREE) {
        git_tree *folder = folder_load(repo, &entry->id, path, error);
        if (!folder)
            return false;
        const char *part = path + *reached + (path[*reached] == '/');
        size_t size = strcspn(part, "/");
        *entry = entry_of(git_tree_entry_byname(folder, string_slice(repo->arena, part, size)));
        *reached = (size_t)(part - path) + size;
        git_tree_free(folder);
    }
    return true;
}

bool entry_find(Repo *repo, const git_oid *root, const char *path, Entry *entry, Error *error) {
    size_t reached = 0;
    if (!descend(repo, root, path, entry, &reached, error))
        return false;
    if (path[reached])
        *entry = (Entry){0};
    return true;
}

bool tree_entry(Tree *tree, const char *path, Entry *entry, Error *error) {
    *entry = (Entry){0};
    return !tree->root || entry_find(tree->repo, git_tree_id(tree->root), path, entry, error);
}

bool blob_read(Repo *repo, Arena *arena, const git_oid *id, TreeFile *file, Error *error) {
    git_blob *blob = (git_blob *)object_load(repo, id, GIT_OBJECT_BLOB, file->path, error);
    if (!blob)
        return false;
    file->size = (size_t)git_blob_rawsize(blob);
    file->refused = file->size > MAX_FILE_SIZE;
    if (!file->refused)
        file->bytes = string_slice(arena, git_blob_rawcontent(blob), file->size);
    git_blob_free(blob);
    return file->bytes || fail_at(error, file->path, 0, "larger than the limit of %d MiB",
                                  MAX_FILE_SIZE / MEBIBYTE);
}

/* As working_read. */
static bool commit_read(Tree *tree, Arena *arena, TreeFile *file, size_t *link, Error *error) {
    Entry entry = {0};
    size_t reached = 0;
    if (tree->root &&
        !descend(tree->repo, git_tree_id(tree->root), file->path, &entry, &reached, error))
        return false;
    if (entry.mode == GIT_FILEMODE_LINK)
        *link = reached;
    else if (!is_file(entry) || file->path[reached])
        return true;
    return blob_read(tree->repo, arena, &entry.id, file, error);
}

bool tree_read(Tree *tree, Arena *arena, const char *path, TreeFile *file, Error *error) {
    const char *target = path_resolve(arena, "", path);
    for (int hops = 0; target && hops < MAX_LINKS; hops++) {
        size_t link = 0;
        *file = (TreeFile){.path = target};
        if (!(tree->working ? working_read(tree->repo, arena, file, &link, error)
                            : commit_read(tree, arena, file, &link, error)))
            return false;
        file->path = path;
        if (!link)
            return true;
        const char *folder = path_folder(arena, string_slice(arena, target, link));
        target =
            path_resolve(arena, folder, string_format(arena, "%s%s", file->bytes, target + link));
    }
    *file = (TreeFile){.path = path, .refused = true};
    return fail_at(error, path, 0,
                   target ? "symbolic links form a loop" : "leads outside the repository");
}

bool tree_prefetch(Tree *tree, const StringList *paths, Error *error) {
    Repo *repo = tree->repo;
    git_odb *objects = NULL;
    if (!repo->fetcher || !tree->root)
        return true;
    if (git_repository_odb(&objects, repo->git) != 0)
        return fail_git(error, "the object store");
    StringList missing = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < paths->count; i++) {
        Entry entry;
        ok = tree_entry(tree, paths->items[i], &entry, error);
        if (ok && is_file(entry) && !git_odb_exists(objects, &entry.id))
            PUSH(repo->arena, &missing, id_text(repo->arena, &entry.id));
    }
    git_odb_free(objects);
    return ok && (!missing.count || repo->fetcher->fetch(repo->fetcher, &missing, false, error));
}

/* Compares each entry of `own` with its namesake in `other`, or only those that have none. */
static bool folders_compare(Repo *repo, Arena *arena, const char *path, const git_tree *own,
                            const git_tree *other, bool own_is_base, ChangeList *changes,
                            Error *error) {
    for (size_t i = 0; own && i < git_tree_entrycount(own); i++) {
        const git_tree_entry *child = git_tree_entry_byindex(own, i);
        const char *name = git_tree_entry_name(child);
        Entry mine = entry_of(child);
        Entry theirs = entry_of(other ? git_tree_entry_byname(other, name) : NULL);
        if (theirs.mode && (own_is_base || git_oid_equal(&mine.id, &theirs.id)))
            continue;
        if (strchr(name, '/') || string_equal(name, "..") || strlen(path) > MAX_PATH_SIZE)
            return fail_at(error, path, 0, "holds a path that git would not check out");
        if (!entries_compare(repo, arena, path_join(arena, path, name), own_is_base ? mine : theirs,
                             own_is_base ? theirs : mine, changes, error))
            return false;
    }
    return true;
}

bool entries_compare(Repo *repo, Arena *arena, const char *path, Entry base, Entry head,
                     ChangeList *changes, Error *error) {
    if (git_oid_equal(&base.id, &head.id))
        return true;
    if (is_file(head))
        PUSH(arena, changes, (Change){is_file(base) ? CHANGE_EDITED : CHANGE_ADDED, path});
    else if (is_file(base))
        PUSH(arena, changes, (Change){CHANGE_REMOVED, path});
    git_tree *old = NULL;
    git_tree *new = NULL;
    if (base.mode == GIT_FILEMODE_TREE && !(old = folder_load(repo, &base.id, path, error)))
        return false;
    if (head.mode == GIT_FILEMODE_TREE)
        new = folder_load(repo, &head.id, path, error);
    bool ok = (new || head.mode != GIT_FILEMODE_TREE) &&
              folders_compare(repo, arena, path, new, old, false, changes, error) &&
              folders_compare(repo, arena, path, old, new, true, changes, error);
    git_tree_free(old);
    git_tree_free(new);
    return ok;
}

static int by_bytes(const void *left, const void *right) {
    return strcmp(*(const String *)left, *(const String *)right);
}

static int by_path(const void *left, const void *right) {
    return strcmp(((const Change *)left)->path, ((const Change *)right)->path);
}

static bool commit_children(Tree *tree, Arena *arena, const char *path, StringList *paths,
                            Error *error) {
    Entry entry;
    if (!tree_entry(tree, path, &entry, error))
        return false;
    if (entry.mode != GIT_FILEMODE_TREE)
        return true;
    git_tree *folder = folder_load(tree->repo, &entry.id, path, error);
    if (!folder)
        return false;
    for (size_t i = 0; i < git_tree_entrycount(folder); i++) {
        const git_tree_entry *child = git_tree_entry_byindex(folder, i);
        if (is_file(entry_of(child)))
            PUSH(arena, paths,
                 path_join(arena, path, string_copy(arena, git_tree_entry_name(child))));
    }
    git_tree_free(folder);
    return true;
}

static bool commit_list(Tree *tree, Arena *arena, const char *folder, StringList *paths,
                        Error *error) {
    Entry entry;
    ChangeList files = {0};
    if (!tree_entry(tree, folder, &entry, error) ||
        (entry.mode == GIT_FILEMODE_TREE &&
         !entries_compare(tree->repo, arena, folder, (Entry){0}, entry, &files, error)))
        return false;
    EACH (const Change, file, &files)
        PUSH(arena, paths, file->path);
    return true;
}

static bool list(Tree *tree, Arena *arena, const char *folder, bool deep, StringList *paths,
                 Error *error) {
    bool ok = false;
    if (tree->working)
        ok = working_list(tree->repo, arena, folder, deep, paths, error);
    else
        ok = (deep ? commit_list : commit_children)(tree, arena, folder, paths, error);
    if (ok && paths->count)
        qsort((void *)paths->items, paths->count, sizeof(String), by_bytes);
    return ok;
}

bool tree_list(Tree *tree, Arena *arena, const char *folder, StringList *paths, Error *error) {
    return list(tree, arena, folder, true, paths, error);
}

bool tree_children(Tree *tree, Arena *arena, const char *folder, StringList *paths, Error *error) {
    return list(tree, arena, folder, false, paths, error);
}

bool tree_changes(Tree *base, Tree *head, Arena *arena, const char *folder, ChangeList *changes,
                  Error *error) {
    Entry old;
    Entry new;
    bool ok = true;
    if (base == head)
        return true;
    if (head->working)
        ok = working_changes(base, arena, folder, changes, error);
    else
        ok = tree_entry(base, folder, &old, error) && tree_entry(head, folder, &new, error) &&
             entries_compare(head->repo, arena, folder, old, new, changes, error);
    if (ok && changes->count)
        qsort(changes->items, changes->count, sizeof(Change), by_path);
    return ok;
}
