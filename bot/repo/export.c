/* A throwaway copy of a tree, for a command to run in. */
#include "private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *place, *target;
} Link;

/* Leaves the bytes NULL for what git could not hold, such as a socket. */
static bool read_stored(Tree *tree, Arena *arena, TreeFile *file, git_filemode_t *mode,
                        Error *error) {
    Reading reading = {.file = *file, .limit = MAX_FILE_SIZE};
    Entry entry = {.mode = GIT_FILEMODE_BLOB};
    bool ok = true;
    if (tree->working) {
        struct stat status = {.st_mode = S_IFREG}; /* as for one that a sparse checkout left out */
        lstat(path_join(arena, tree->repo->workdir, file->path), &status);
        if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode))
            ok = working_read(tree->repo, arena, &reading, error);
        if (status.st_mode & S_IXUSR)
            entry.mode = GIT_FILEMODE_BLOB_EXECUTABLE;
    } else {
        ok = entry_find(tree->repo, tree->root, file->path, &entry, error) &&
             blob_read(tree->repo, arena, &entry.id, &reading, error);
    }
    *file = reading.file;
    *mode = reading.link ? GIT_FILEMODE_LINK : entry.mode;
    return ok;
}

/* With no draft: nobody sees the copy before it is whole, and it has thousands of files. */
static bool write_plain(const char *place, const TreeFile *file, bool runs, Error *error) {
    int descriptor = open(place, O_WRONLY | O_CREAT | O_EXCL, runs ? S_IRWXU : S_IRUSR | S_IWUSR);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    bool written = stream && fwrite(file->bytes, 1, file->size, stream) == file->size;
    return (stream && fclose(stream) == 0 && written) ||
           fail_at(error, place, 0, "%s", strerror(errno));
}

bool tree_export(Tree *tree, const char *folder, Error *error) {
    Arena *arena = arena_new();
    Arena *contents = arena_new();
    StringList paths = {0};
    LIST(Link) links = {0};
    bool ok =
        tree_list(tree, arena, "", ANY_DEPTH, &paths, error) && tree_prefetch(tree, &paths, error);
    for (size_t i = 0; ok && i < paths.count; i++) {
        const char *place = path_join(arena, folder, paths.items[i]);
        TreeFile file = {.path = paths.items[i]};
        git_filemode_t mode = GIT_FILEMODE_BLOB;
        arena_clear(contents);
        ok = read_stored(tree, contents, &file, &mode, error) &&
             directory_make(path_folder(contents, place), error);
        if (ok && mode == GIT_FILEMODE_LINK)
            PUSH(arena, &links, (Link){place, string_copy(arena, file.bytes)});
        else if (ok && file.bytes)
            ok = write_plain(place, &file, mode == GIT_FILEMODE_BLOB_EXECUTABLE, error);
    }
    /* Last, so that nothing is written through one. */
    EACH (const Link, link, &links)
        ok = ok && (symlink(link->target, link->place) == 0 ||
                    fail_at(error, link->place, 0, "%s", strerror(errno)));
    arena_free(contents);
    arena_free(arena);
    return ok;
}
