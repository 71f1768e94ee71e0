/* A private copy of somebody's real database, too large for memory. Its files have no name, so no
 * other process finds them, and nothing stays behind however this one ends. */
#ifndef SQLWITNESS_DISK_H
#define SQLWITNESS_DISK_H

#include "sqlwitness/db.h"

/* Told of the bytes that are read and written. Embed it as the first member of a struct. */
typedef struct DiskMeter {
    void (*moved)(struct DiskMeter *self, size_t bytes);
} DiskMeter;

typedef struct {
    int file; /* a descriptor */
    uint64_t size;
    DiskMeter *meter;
} DiskCopy;

/* From a SQLite file with its log or journal, or from a SQL dump. It only ever reads them, and its
 * errors quote no value. The caller closes the copy, unless this fails. */
bool disk_copy_open(const Driver *driver, const char *path, DiskMeter *meter, DiskCopy *copy,
                    Error *error);
void disk_copy_close(const DiskCopy *copy);
/* Its bytes as they are now; none where they cannot be read. */
Image disk_copy_image(Arena *arena, const DiskCopy *copy);

/* A sandboxed connection that borrows the copy. Each statement may do work in proportion to its
 * size. It has no image, and it has two more functions, of any values: DIGEST_EXACT, and
 * DIGEST_LOOSE, to which a number equals the text that spells it. Of one NULL, both give NULL. */
Db *db_open_disk(const Driver *driver, const DiskCopy *copy, Error *error);

#define DIGEST_EXACT "sqlwitness_exact"
#define DIGEST_LOOSE "sqlwitness_loose"

/* Why the last call failed, where SQLite's words are known to quote no value. */
const char *db_discreet_message(const Db *db);

#endif
