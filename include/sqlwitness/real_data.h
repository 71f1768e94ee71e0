/* `check --database`: which of a search's findings hit one real database, and what else does. */
#ifndef SQLWITNESS_REAL_DATA_H
#define SQLWITNESS_REAL_DATA_H

#include "sqlwitness/search.h"

typedef struct {
    const char *path; /* a SQLite file or a SQL dump; NULL for none */
    /* Either may be NULL. `show` is the only way by which a value of the database gets out. */
    void (*progress)(size_t done, size_t total, const char *label);
    void (*show)(const char *line);
} RealData;

/* Rewrites the result of the task's search: a finding that hits gets its count, and one that does
 * not becomes a notice. Fails on a file that holds no database. */
bool real_data_check(Arena *arena, const RealData *real, const SearchTask *task,
                     SearchResult *result, Error *error);

#endif
