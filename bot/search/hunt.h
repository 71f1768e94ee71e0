/* One pass of the search: a judge, the candidates that it hears, and the witnesses it keeps. */
#ifndef SQLWITNESS_SEARCH_HUNT_H
#define SQLWITNESS_SEARCH_HUNT_H

#include "shrink.h"

/* What the passes of one search share. */
typedef struct {
    Arena *arena;
    const SearchTask *task;
    Study *study;
    Slice slice;
    SearchResult *result;
    const char *schema; /* a dump of the base, once a replay needs it */
    size_t *seeded;     /* rows of each old table in the base, once a witness needs them */
    bool saved_orphans; /* saved inputs run in the pass that allows orphans */
} Search;

enum { MOST_LEADS = 5 };

/* A fault, and the smallest inputs that showed it, smallest first. Each may shrink to a different
 * witness. */
typedef struct {
    Fault fault;
    EditList leads[MOST_LEADS];
    size_t count;
    bool smallest; /* no witness can be smaller than the first */
    size_t seen;
} Catch;

/* How much of the budget a deploy can use. Where each row's fate is its own, or at most that of a
 * twin, a packed candidate shows all that its parts would. */
typedef enum {
    NEED_NOTHING,
    NEED_ROWS,   /* no statement looks at a value */
    NEED_VALUES, /* but only of one row at a time */
    NEED_EVERYTHING,
} Need;

typedef struct {
    Search *search;
    Need need;
    Brief brief;
    Judge *judge;
    Trial *trial; /* on the slice */
    Trial *full;  /* on the whole schema; opened for the first witness */
    Farm farm;
    Arena *scratch;
    LIST(Catch) catches;
    bool *filled; /* for each old table */
    bool aborted; /* some candidate did */
    bool exhausted;
    bool costly;   /* one trial parses so much schema that few can be spared */
    bool mistaken; /* the slice showed a fault that the whole schema does not */
} Hunt;

/* hunt.c: tries candidates, and shrinks what they show. */
bool hunt_run(Hunt *hunt, Error *error);
/* The smallest input that the catch's leads shrink to. */
Shrinker hunt_shrink(Hunt *hunt, Trial *trial, const Catch *catch);
void hunt_note_exhaustion(Hunt *hunt, const StepFailure *failure);

/* confirm.c: replays an input from its SQL on the whole schema. Each adds what it finds. */
bool confirm_catch(Hunt *hunt, const Catch *catch, Error *error);
bool confirm_saved(Hunt *hunt, const SavedInput *saved, Error *error);
/* Gives a finding its witness's size and its replay. `outcome` is NULL where it has no input. */
void confirm_finish(Hunt *hunt, const Outcome *outcome, Finding *finding);

#endif
