#ifndef SQLWITNESS_REPORT_ORDER_H
#define SQLWITNESS_REPORT_ORDER_H

#include "sqlwitness/report.h"

/* Sorts, with digits read as numbers (3.9 before 3.10), and drops repeats. */
void strings_settle(Arena *arena, StringList *list);

#endif
