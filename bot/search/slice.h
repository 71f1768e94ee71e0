/* The part of the schema that a deploy and its promises can reach. */
#ifndef SQLWITNESS_SEARCH_SLICE_H
#define SQLWITNESS_SEARCH_SLICE_H

#include "sqlwitness/judge.h"
#include "sqlwitness/search.h"

/* Each array has an entry for each old table. */
typedef struct {
    bool *watched; /* it exists in `arm`, and is not the runner's own */
    bool *wanted;  /* it needs rows for the search to mean anything */
    bool *keen;    /* its values matter, not only its rows */
    Arm arm;       /* the task's arm, on a base with just these tables */
} Slice;

Slice slice_cut(Arena *arena, const SearchTask *task, const Study *study);

#endif
