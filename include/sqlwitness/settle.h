/* The one use of SQLite on a real file: one that the user's own command has just written. */
#ifndef SQLWITNESS_SETTLE_H
#define SQLWITNESS_SETTLE_H

#include "sqlwitness/db.h"

/* Rolls back a journal and folds in a write-ahead log, so that the file alone is the database. */
bool db_settle_file(const char *path, Error *error);

#endif
