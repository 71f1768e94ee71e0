/* Runs a receipt's witness again, on a database built from the receipt's own SQL. */
#ifndef SQLWITNESS_RERUN_H
#define SQLWITNESS_RERUN_H

#include "sqlwitness/report.h"

/* The caller has set the library of each of its drivers. The result belongs to the arena. */
bool receipt_rerun(Arena *arena, const Receipt *receipt, SearchResult *result, Error *error);

#endif
