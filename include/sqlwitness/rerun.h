/* Runs a receipt's witness again, on a database built from the receipt's own SQL. */
#ifndef SQLWITNESS_RERUN_H
#define SQLWITNESS_RERUN_H

#include "sqlwitness/report.h"

/* The caller has set the library of `receipt->driver`. `other` is that of a second arm, where the
 * receipt has one. The result belongs to the arena. */
bool receipt_rerun(Arena *arena, const Receipt *receipt, const Sqlite *other, SearchResult *result,
                   Error *error);

#endif
