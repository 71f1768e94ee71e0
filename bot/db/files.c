/* The only file system that our connections see. Each file is a private block of memory with no
 * name, so no SQL reaches the disk, and a database is reset by copying bytes on any SQLite. */
#include "connection.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { FILE_LIMIT = MEMORY_LIMIT / 2, SECTOR_SIZE = 512, PATH_SIZE = 64 };

/* 2025-06-15 12:34:56.789 UTC, in milliseconds of the Julian calendar. */
static const sqlite3_int64 FIXED_TIME = 210866760000000 + 1749990896789;

const char MEMORY_FILES[] = "sqlwitness";

typedef struct {
    sqlite3_file base;
    char *bytes;
    size_t size, capacity;
} MemoryFile;

static bool make_room(MemoryFile *file, size_t size) {
    if (size <= file->capacity)
        return true;
    char *bytes = size > FILE_LIMIT ? NULL : realloc(file->bytes, size + size / 2);
    if (!bytes)
        return false;
    file->bytes = bytes;
    file->capacity = size + size / 2;
    return true;
}

Image memory_file_image(const sqlite3_file *file) {
    const MemoryFile *self = (const MemoryFile *)file;
    return (Image){self->bytes, self->size};
}

bool memory_file_replace(sqlite3_file *file, Image image) {
    enum { WRITE_FORMAT = 18, READ_FORMAT = 19, ROLLBACK_JOURNAL = 1 };
    MemoryFile *self = (MemoryFile *)file;
    if (!make_room(self, image.size))
        return false;
    self->size = image.size;
    if (image.size > READ_FORMAT) {
        memcpy(self->bytes, image.bytes, image.size);
        /* Another program may have left the file in WAL mode, which needs shared memory. */
        self->bytes[WRITE_FORMAT] = self->bytes[READ_FORMAT] = ROLLBACK_JOURNAL;
    } else {
        self->size = 0;
    }
    return true;
}

static int file_close(sqlite3_file *file) {
    free(((MemoryFile *)file)->bytes);
    return SQLITE_OK;
}

static int file_read(sqlite3_file *file, void *out, int amount, sqlite3_int64 offset) {
    const MemoryFile *self = (const MemoryFile *)file;
    const size_t start = (size_t)offset;
    const size_t left = start < self->size ? self->size - start : 0;
    const size_t size = left < (size_t)amount ? left : (size_t)amount;
    if (size)
        memcpy(out, self->bytes + start, size);
    memset((char *)out + size, 0, (size_t)amount - size);
    return size == (size_t)amount ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int file_write(sqlite3_file *file, const void *bytes, int amount, sqlite3_int64 offset) {
    MemoryFile *self = (MemoryFile *)file;
    const size_t start = (size_t)offset;
    const size_t end = start + (size_t)amount;
    if (!make_room(self, end))
        return SQLITE_FULL;
    if (start > self->size)
        memset(self->bytes + self->size, 0, start - self->size);
    memcpy(self->bytes + start, bytes, (size_t)amount);
    if (end > self->size)
        self->size = end;
    return SQLITE_OK;
}

static int file_truncate(sqlite3_file *file, sqlite3_int64 size) {
    MemoryFile *self = (MemoryFile *)file;
    if ((size_t)size < self->size)
        self->size = (size_t)size;
    return SQLITE_OK;
}

static int file_size(sqlite3_file *file, sqlite3_int64 *size) {
    *size = (sqlite3_int64)((const MemoryFile *)file)->size;
    return SQLITE_OK;
}

/* Syncing and locking: nobody shares these files. */
static int file_ignore(sqlite3_file *file, int level) {
    (void)file, (void)level;
    return SQLITE_OK;
}

static int file_reserved(sqlite3_file *file, int *reserved) {
    (void)file;
    *reserved = 0;
    return SQLITE_OK;
}

static int file_control(sqlite3_file *file, int operation, void *argument) {
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int file_sector_size(sqlite3_file *file) {
    (void)file;
    return SECTOR_SIZE;
}

static int file_traits(sqlite3_file *file) {
    (void)file;
    return SQLITE_IOCAP_POWERSAFE_OVERWRITE | SQLITE_IOCAP_SAFE_APPEND | SQLITE_IOCAP_SEQUENTIAL;
}

const sqlite3_io_methods MEMORY_FILE_METHODS = {
    .iVersion = 1,
    .xClose = file_close,
    .xRead = file_read,
    .xWrite = file_write,
    .xTruncate = file_truncate,
    .xSync = file_ignore,
    .xFileSize = file_size,
    .xLock = file_ignore,
    .xUnlock = file_ignore,
    .xCheckReservedLock = file_reserved,
    .xFileControl = file_control,
    .xSectorSize = file_sector_size,
    .xDeviceCharacteristics = file_traits,
};

static int files_open(sqlite3_vfs *files, const char *name, sqlite3_file *file, int flags,
                      int *granted) {
    (void)files, (void)name;
    *(MemoryFile *)file = (MemoryFile){.base = {&MEMORY_FILE_METHODS}};
    if (granted)
        *granted = flags;
    return SQLITE_OK;
}

static int files_delete(sqlite3_vfs *files, const char *name, int sync) {
    (void)files, (void)name, (void)sync;
    return SQLITE_OK;
}

static int files_access(sqlite3_vfs *files, const char *name, int flags, int *exists) {
    (void)files, (void)name, (void)flags;
    *exists = 0;
    return SQLITE_OK;
}

static int files_full_path(sqlite3_vfs *files, const char *name, int size, char *out) {
    (void)files, (void)name, (void)size;
    memcpy(out, MEMORY_FILES, sizeof MEMORY_FILES);
    return SQLITE_OK;
}

/* Loading is switched on only while the extensions of trusted settings are loaded. */
static void *files_load(sqlite3_vfs *files, const char *path) {
    (void)files;
    return dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
}

static void files_load_error(sqlite3_vfs *files, int size, char *out) {
    (void)files;
    const char *message = dlerror();
    if (message)
        sqlite3_snprintf(size, out, "%s", message);
}

typedef void (*Symbol)(void);

static Symbol files_symbol(sqlite3_vfs *files, void *handle, const char *name) {
    (void)files;
    void *address = dlsym(handle, name);
    Symbol symbol = NULL;
    memcpy(&symbol, &address, sizeof symbol);
    return symbol;
}

static void files_unload(sqlite3_vfs *files, void *handle) {
    (void)files;
    dlclose(handle);
}

static int files_randomness(sqlite3_vfs *files, int size, char *out) {
    (void)files;
    memset(out, 0, (size_t)size);
    return size;
}

static int files_sleep(sqlite3_vfs *files, int microseconds) {
    (void)files;
    return microseconds;
}

static int files_time(sqlite3_vfs *files, sqlite3_int64 *time) {
    (void)files;
    *time = FIXED_TIME;
    return SQLITE_OK;
}

sqlite3_vfs memory_files(void) {
    return (sqlite3_vfs){
        .iVersion = 2,
        .szOsFile = sizeof(MemoryFile),
        .mxPathname = PATH_SIZE,
        .zName = MEMORY_FILES,
        .xOpen = files_open,
        .xDelete = files_delete,
        .xAccess = files_access,
        .xFullPathname = files_full_path,
        .xDlOpen = files_load,
        .xDlError = files_load_error,
        .xDlSym = files_symbol,
        .xDlClose = files_unload,
        .xRandomness = files_randomness,
        .xSleep = files_sleep,
        .xCurrentTimeInt64 = files_time,
    };
}
