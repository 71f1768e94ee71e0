/* For O_TMPFILE. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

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

bool fail_size(Error *error, const char *path, size_t limit) {
    const bool round = limit % MEBIBYTE == 0;
    return fail_at(error, path, 0, "it is larger than the limit of %zu %s",
                   round ? limit / MEBIBYTE : limit, round ? "MiB" : "bytes");
}

/* Reads until the end, or until it has more than `limit` bytes. A pipe has no size to go by. */
static bool read_all(int descriptor, size_t expected, size_t limit, Text *text) {
    enum { BLOCK_SIZE = 64 * 1024 };
    char block[BLOCK_SIZE];
    ssize_t got = 0;
    text->capacity = expected + 1;
    text->bytes = NEW_ARRAY(text->arena, char, text->capacity);
    while (text->size <= limit && (got = read(descriptor, block, sizeof block)) > 0)
        text_add_bytes(text, block, (size_t)got);
    return got >= 0;
}

char *file_read(Arena *arena, const char *path, size_t limit, size_t *size, Error *error) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    Text text = {.arena = arena};
    bool ok = descriptor >= 0 && fstat(descriptor, &status) == 0;
    const size_t expected = ok && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (!ok || (expected <= limit && !read_all(descriptor, expected, limit, &text)))
        ok = fail_system(error, "read it", path);
    else if (expected > limit || text.size > limit)
        ok = fail_size(error, path, limit);
    if (descriptor >= 0)
        close(descriptor);
    if (ok && size)
        *size = text.size;
    return ok ? text.bytes : NULL;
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
    if (lstat(path, &old) == 0 && S_ISREG(old.st_mode))
        return old.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool fill(int descriptor, mode_t mode, const char *bytes, size_t size) {
    return fchmod(descriptor, mode) == 0 && write_all(descriptor, bytes, size) &&
           fsync(descriptor) == 0;
}

/* Where the system can make a file with no name, not even a kill leaves part of one behind. */
static bool draft_unnamed(const char *folder, const char *draft, mode_t mode, const char *bytes,
                          size_t size) {
#ifdef O_TMPFILE
    char self[PATH_MAX];
    const int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (descriptor < 0)
        return false;
    snprintf(self, sizeof self, "/proc/self/fd/%d", descriptor);
    const bool named = fill(descriptor, mode, bytes, size) &&
                       linkat(AT_FDCWD, self, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) == 0;
    close(descriptor);
    return named;
#else
    (void)folder, (void)draft, (void)mode, (void)bytes, (void)size;
    return false;
#endif
}

/* Sets the last letters of `draft`, as mkstemp does. */
static bool draft_named(char *draft, mode_t mode, const char *bytes, size_t size) {
    const int descriptor = mkstemp(draft);
    if (descriptor < 0)
        return false;
    const bool filled = fill(descriptor, mode, bytes, size);
    const int cause = errno;
    close(descriptor);
    if (!filled)
        unlink(draft);
    errno = cause;
    return filled;
}

/* Writes beside `path` and then gives the file its name, with `rename` or `link`. */
static bool write_then_name(const char *path, const char *bytes, size_t size,
                            int (*name)(const char *, const char *), Error *error) {
    char folder[PATH_MAX];
    char draft[PATH_MAX];
    const int folder_size = (int)(path_name(path) - path);
    snprintf(folder, sizeof folder, "%.*s.", folder_size, path);
    snprintf(draft, sizeof draft, "%.*s.sqlwitness-%ld-XXXXXX", folder_size, path, (long)getpid());
    if (!make_parents(path, error))
        return false;
    /* A Ctrl-C waits, so that it leaves no draft behind. */
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    const mode_t mode = mode_for(path);
    const bool drafted =
        draft_unnamed(folder, draft, mode, bytes, size) || draft_named(draft, mode, bytes, size);
    const bool written =
        (drafted && name(draft, path) == 0) || fail_system(error, "write it", path);
    if (drafted)
        unlink(draft);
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
    char *path = NEW_ARRAY(arena, char, strlen(directory) + strlen(name) + 2);
    stpcpy(stpcpy(stpcpy(path, directory), string_ends(directory, "/") ? "" : "/"), name);
    return path;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot > name ? dot : name + strlen(name);
}

bool path_has_extension(const char *path, const char *extension) {
    return name_equal(path_extension(path), extension);
}

const char *path_stem(Arena *arena, const char *path) {
    const char *name = path_name(path);
    return string_slice(arena, name, (size_t)(path_extension(name) - name));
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
