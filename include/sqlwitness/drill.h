/* What the search has to know about drills: rules that call operations, interrupt the deploy, take
 * it back or measure it (docs/operations.md). */
#ifndef SQLWITNESS_DRILL_H
#define SQLWITNESS_DRILL_H

#include "sqlwitness/judge.h"

/* Queries that name all the data on which a rule of any kind depends, on one side of the deploy. */
StringList rule_queries(Arena *arena, const Study *study, const Rule *rule, FormSide side);
/* The old tables whose rows the arm's down steps may change. */
IndexList rollback_tables(Arena *arena, const Study *study);

#define LOCK_HINT                                                                                  \
    "Split the work over several transactions, or do it in batches from the application."

/* The transaction that breaks a bound, or else the longest. */
typedef struct {
    bool exceeded;
    size_t heaviest;   /* of its steps, or NONE */
    const char *words; /* its work: "1,200 steps and 3 page writes" */
} Lock;

/* `costs` has an entry for each step. */
Lock lock_judge(Arena *arena, const Study *study, const LockBound *bound, const DbCost *costs);

#endif
