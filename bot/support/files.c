#include "sqlwitness/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail_system(Error *error, const char *action, const char *path) {
    return fail_at(error, path, 0, "cannot %s: %s", action, strerror(errno));
}

char *file_read(Arena *arena, const char *path, size_t limit, size_t *size, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        fail_system(error, "read it", path);
        return NULL;
    }
    Text text = {.arena = arena};
    char block[1 << 16];
    ssize_t got = 0;
    while (text.size <= limit && (got = read(descriptor, block, sizeof block)) > 0)
        text_add_bytes(&text, block, (size_t)got);
    if (got < 0)
        fail_system(error, "read it", path);
    else if (text.size > limit)
        fail_at(error, path, 0, "it is larger than the limit of %zu bytes", limit);
    close(descriptor);
    if (got < 0 || text.size > limit)
        return NULL;
    if (size)
        *size = text.size;
    return text.size ? text.bytes : string_copy(arena, "");
}

static bool write_all(int descriptor, const char *bytes, size_t size) {
    while (size) {
        ssize_t written = write(descriptor, bytes, size);
        if (written < 0)
            return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

static bool make_parents(const char *path, Error *error) {
    char parent[PATH_MAX];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        if (mkdir(parent, 0777) != 0 && errno != EEXIST && !path_is_directory(parent))
            return fail_system(error, "make this folder", parent);
    }
    return true;
}

static mode_t mode_for(const char *path) {
    struct stat old;
    if (stat(path, &old) == 0)
        return old.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* Writes beside `path` and then gives the file its name, with `rename` or `link`. */
static bool write_then_name(const char *path, const char *bytes, size_t size,
                            int (*name)(const char *, const char *), Error *error) {
    char draft[PATH_MAX];
    snprintf(draft, sizeof draft, "%.*s.sqlwitness-XXXXXX", (int)(path_name(path) - path), path);
    if (!make_parents(path, error))
        return false;
    /* A Ctrl-C waits, so that it leaves no draft behind. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int descriptor = mkstemp(draft);
    bool written = descriptor >= 0 && fchmod(descriptor, mode_for(path)) == 0 &&
                   write_all(descriptor, bytes, size) && fsync(descriptor) == 0 &&
                   name(draft, path) == 0;
    if (!written)
        fail_system(error, "write it", path);
    if (descriptor >= 0) {
        close(descriptor);
        unlink(draft);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return written;
}

bool file_write(const char *path, const char *bytes, size_t size, Error *error) {
    return write_then_name(path, bytes, size, rename, error);
}

bool file_create(const char *path, const char *bytes, size_t size, Error *error) {
    return write_then_name(path, bytes, size, link, error);
}

bool file_append(const char *path, const char *text, Error *error) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool written = (descriptor >= 0 && write_all(descriptor, text, strlen(text))) ||
                   fail_system(error, "write it", path);
    if (descriptor >= 0)
        close(descriptor);
    return written;
}

bool path_exists(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0;
}

bool path_is_directory(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *path_join(Arena *arena, const char *directory, const char *name) {
    if (!directory || !*directory || *name == '/')
        return name;
    return string_format(arena, "%s%s%s", directory, string_ends(directory, "/") ? "" : "/", name);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool directory_make(const char *path, Error *error) {
    return make_parents(path, error) && (mkdir(path, 0777) == 0 || path_is_directory(path) ||
                                         fail_system(error, "make this folder", path));
}

bool directory_list(Arena *arena, const char *path, StringList *names, Error *error) {
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort); /* bytewise: the locale stays "C" */
    if (count < 0)
        return fail_system(error, "list it", path);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (!string_equal(name, ".") && !string_equal(name, ".."))
            PUSH(arena, names, string_copy(arena, name));
        free(entries[i]);
    }
    free((void *)entries);
    return true;
}

const char *directory_temporary(Arena *arena, Error *error) {
    const char *root = getenv("TMPDIR");
    char *path = string_format(arena, "%s/sqlwitness-XXXXXX", root && *root ? root : "/tmp");
    if (mkdtemp(path))
        return path;
    fail_system(error, "make this folder", path);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void directory_remove(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
