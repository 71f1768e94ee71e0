/* The working tree: what is on disk and not ignored, and what a sparse checkout left in git. */
#include "private.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool index_load(Repo *repo, Error *error) {
    return repo->index || git_repository_index(&repo->index, repo->git) == 0 ||
           fail_git(error, "the index");
}

static bool is_sparse(const git_index_entry *entry) {
    return entry && (entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE);
}

static bool read_sparse(Repo *repo, Arena *arena, TreeFile *file, size_t *link, Error *error) {
    if (!index_load(repo, error))
        return false;
    const git_index_entry *entry = git_index_get_bypath(repo->index, file->path, 0);
    if (!is_sparse(entry) || entry->mode == GIT_FILEMODE_COMMIT)
        return true;
    if (entry->mode == GIT_FILEMODE_LINK)
        *link = strlen(file->path);
    return blob_read(repo, arena, &entry->id, file, error);
}

bool working_read(Repo *repo, Arena *arena, TreeFile *file, size_t *link, Error *error) {
    const char *path = file->path;
    const char *place = NULL;
    struct stat status = {0};
    for (size_t size = 0; path[size];) {
        size += 1 + strcspn(path + size + 1, "/");
        const char *part = string_slice(arena, path, size);
        if ((file->refused = name_equal(path_name(part), ".git")))
            return fail_at(error, path, 0, "leads into git's own folder");
        place = path_join(arena, repo->workdir, part);
        if (lstat(place, &status) != 0)
            return errno == ENOENT || errno == ENOTDIR
                       ? read_sparse(repo, arena, file, link, error)
                       : fail_at(error, path, 0, "%s", strerror(errno));
        if (S_ISLNK(status.st_mode)) {
            char *target = arena_alloc(arena, PATH_MAX + 1, 1);
            file->bytes = target;
            *link = size;
            return readlink(place, target, PATH_MAX) > 0 ||
                   fail_at(error, path, 0, "%s", strerror(errno));
        }
    }
    if (!S_ISREG(status.st_mode))
        return true;
    file->refused = status.st_size > MAX_FILE_SIZE;
    file->bytes = file_read(arena, place, MAX_FILE_SIZE, &file->size, error);
    return file->bytes != NULL;
}

static bool is_ignored(Repo *repo, const char *path) {
    int ignored = 0;
    return git_ignore_path_is_ignored(&ignored, repo->git, path) == 0 && ignored;
}

static bool enters(Repo *repo, Arena *arena, const char *folder) {
    const char *prefix = string_format(arena, "%s/", folder);
    size_t position = 0;
    if (git_index_find_prefix(&position, repo->index, prefix) == 0)
        return true;
    return !is_ignored(repo, prefix) &&
           !path_exists(string_format(arena, "%s/%s.git", repo->workdir, prefix));
}

static bool walk(Repo *repo, Arena *arena, const char *folder, bool deep, StringList *paths,
                 Error *error) {
    const char *place = path_join(arena, repo->workdir, folder);
    DIR *entries = opendir(place);
    if (!entries)
        return errno == ENOENT || errno == ENOTDIR ||
               fail_at(error, place, 0, "%s", strerror(errno));
    StringList folders = {0};
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name;
        if (string_equal(name, ".") || string_equal(name, "..") || string_equal(name, ".git"))
            continue;
        const char *path = path_join(arena, folder, string_copy(arena, name));
        struct stat status;
        bool is_folder =
            entry->d_type == DT_DIR ||
            (entry->d_type == DT_UNKNOWN && lstat(path_join(arena, place, name), &status) == 0 &&
             S_ISDIR(status.st_mode));
        if (is_folder) {
            PUSH(arena, &folders, path);
            continue;
        }
        const git_index_entry *tracked = git_index_get_bypath(repo->index, path, 0);
        if (tracked ? !is_sparse(tracked) : !is_ignored(repo, path))
            PUSH(arena, paths, path);
    }
    closedir(entries);
    EACH (String, child, &folders)
        if (deep && enters(repo, arena, *child) && !walk(repo, arena, *child, true, paths, error))
            return false;
    return true;
}

bool working_list(Repo *repo, Arena *arena, const char *folder, bool deep, StringList *paths,
                  Error *error) {
    if (!index_load(repo, error) || !walk(repo, arena, folder, deep, paths, error))
        return false;
    const char *prefix = *folder ? string_format(arena, "%s/", folder) : "";
    size_t position = 0;
    if (*prefix && git_index_find_prefix(&position, repo->index, prefix) != 0)
        return true;
    for (const git_index_entry *entry; (entry = git_index_get_byindex(repo->index, position)) &&
                                       string_starts(entry->path, prefix);
         position++)
        if (is_sparse(entry) && (deep || !strchr(entry->path + strlen(prefix), '/')))
            PUSH(arena, paths, string_copy(arena, entry->path));
    return true;
}

/* libgit2 takes a file that a sparse checkout left out for a deleted one, so the index answers for
 * those files, and the disk for all others. */
static void add_changes(Repo *repo, Arena *arena, git_diff *diff, bool sparse,
                        ChangeList *changes) {
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        const char *path = string_copy(arena, delta->new_file.path);
        bool was_there = delta->old_file.mode && delta->status != GIT_DELTA_UNTRACKED;
        if (string_ends(path, "/") ||
            is_sparse(git_index_get_bypath(repo->index, path, 0)) != sparse)
            continue;
        if (delta->new_file.mode)
            PUSH(arena, changes, (Change){was_there ? CHANGE_EDITED : CHANGE_ADDED, path});
        else if (was_there)
            PUSH(arena, changes, (Change){CHANGE_REMOVED, path});
    }
    git_diff_free(diff);
}

static bool has_sparse_files(Repo *repo) {
    for (size_t i = 0; i < git_index_entrycount(repo->index); i++)
        if (is_sparse(git_index_get_byindex(repo->index, i)))
            return true;
    return false;
}

bool working_changes(Tree *base, Arena *arena, const char *folder, ChangeList *changes,
                     Error *error) {
    Repo *repo = base->repo;
    if (!index_load(repo, error))
        return false;
    git_diff_options options;
    git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
    options.flags = GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS |
                    GIT_DIFF_IGNORE_SUBMODULES | GIT_DIFF_IGNORE_FILEMODE |
                    GIT_DIFF_INCLUDE_TYPECHANGE | GIT_DIFF_DISABLE_PATHSPEC_MATCH |
                    GIT_DIFF_ENABLE_FAST_UNTRACKED_DIRS;
    char *only = string_copy(arena, folder);
    options.pathspec = (git_strarray){&only, *folder ? 1 : 0};
    git_diff *diff = NULL;
    if (git_diff_tree_to_workdir_with_index(&diff, repo->git, base->root, &options) != 0)
        return fail_git(error, repo->workdir);
    add_changes(repo, arena, diff, false, changes);
    if (!has_sparse_files(repo))
        return true;
    if (git_diff_tree_to_index(&diff, repo->git, base->root, repo->index, &options) != 0)
        return fail_git(error, "the index");
    add_changes(repo, arena, diff, true, changes);
    return true;
}
