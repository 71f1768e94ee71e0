/* The file system of a connection to a copy on disk. Like the one in memory it knows no names:
 * the database is the copy, and every other file is new and anonymous. */
#include "connection.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    sqlite3_file base;
    int descriptor;
    DiskMeter *meter;
} DiskFile;

int disk_anonymous_file(void) {
    Arena *arena = arena_new();
    const char *folder = getenv("TMPDIR");
    char *path = string_format(arena, "%s/sqlwitness-XXXXXX", folder && *folder ? folder : "/tmp");
    const int descriptor = mkstemp(path);
    if (descriptor >= 0)
        unlink(path);
    arena_free(arena);
    return descriptor;
}

static int file_close(sqlite3_file *file) {
    close(((DiskFile *)file)->descriptor);
    return SQLITE_OK;
}

static int file_read_at(sqlite3_file *file, void *out, int amount, sqlite3_int64 offset) {
    const DiskFile *self = (const DiskFile *)file;
    const ssize_t size = pread(self->descriptor, out, (size_t)amount, offset);
    if (size < 0)
        return SQLITE_IOERR_READ;
    self->meter->moved(self->meter, (size_t)size);
    memset((char *)out + size, 0, (size_t)(amount - size));
    return size == amount ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int file_write_at(sqlite3_file *file, const void *bytes, int amount, sqlite3_int64 offset) {
    const DiskFile *self = (const DiskFile *)file;
    self->meter->moved(self->meter, (size_t)amount);
    return pwrite(self->descriptor, bytes, (size_t)amount, offset) == amount ? SQLITE_OK
                                                                             : SQLITE_FULL;
}

static int file_truncate(sqlite3_file *file, sqlite3_int64 size) {
    return ftruncate(((DiskFile *)file)->descriptor, size) ? SQLITE_IOERR_TRUNCATE : SQLITE_OK;
}

static int file_size(sqlite3_file *file, sqlite3_int64 *size) {
    struct stat status;
    if (fstat(((DiskFile *)file)->descriptor, &status))
        return SQLITE_IOERR_FSTAT;
    *size = status.st_size;
    return SQLITE_OK;
}

static int files_open(sqlite3_vfs *files, const char *name, sqlite3_file *file, int flags,
                      int *granted) {
    static sqlite3_io_methods methods;
    const DiskCopy *copy = &((const DiskFiles *)files)->copy;
    (void)name;
    methods = MEMORY_FILE_METHODS;
    methods.xClose = file_close;
    methods.xRead = file_read_at;
    methods.xWrite = file_write_at;
    methods.xTruncate = file_truncate;
    methods.xFileSize = file_size;
    const int descriptor = flags & SQLITE_OPEN_MAIN_DB ? dup(copy->file) : disk_anonymous_file();
    *(DiskFile *)file = (DiskFile){{descriptor < 0 ? NULL : &methods}, descriptor, copy->meter};
    if (granted)
        *granted = flags;
    return descriptor < 0 ? SQLITE_CANTOPEN : SQLITE_OK;
}

DiskFiles disk_files(const DiskCopy *copy) {
    DiskFiles files = {memory_files(), *copy};
    files.base.zName = "sqlwitness-disk";
    files.base.szOsFile = sizeof(DiskFile);
    files.base.xOpen = files_open;
    return files;
}

const char *db_discreet_message(const Db *db) {
    static const char *const SAFE[] = {"UNIQUE constraint failed",
                                       "NOT NULL constraint failed",
                                       "CHECK constraint failed",
                                       "FOREIGN KEY constraint failed",
                                       "foreign key mismatch",
                                       "no such table",
                                       "no such column",
                                       "no such function",
                                       "no such index",
                                       "no such module",
                                       "no such collation",
                                       "duplicate column name",
                                       "too many columns",
                                       "cannot store",
                                       "Cannot add a",
                                       "datatype mismatch",
                                       "integer overflow",
                                       "malformed JSON",
                                       "database disk image is malformed",
                                       "file is not a database",
                                       "unable to open",
                                       "incomplete input",
                                       "it does more work",
                                       "it needs more"};
    const char *message = db_message(db);
    for (size_t i = 0; i < COUNT_OF(SAFE); i++)
        if (string_starts(message, SAFE[i]))
            return message;
    if (db->refusal || string_ends(message, "already exists"))
        return message;
    return string_ends(message, "syntax error") ? "a syntax error"
                                                : "an error whose words might quote a value";
}
