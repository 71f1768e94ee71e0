/* A trial runs one input through an arm and yields an outcome. */
#ifndef SQLWITNESS_TRIAL_H
#define SQLWITNESS_TRIAL_H

#include "sqlwitness/db.h"

typedef enum {
    STEP_STATEMENT, /* one statement of a migration */
    STEP_RUNNER,    /* one that the runner adds: BEGIN, COMMIT, a pragma, its bookkeeping */
    STEP_REFUSED,   /* one on which the runner stops with an error */
} StepKind;

typedef struct {
    StepKind kind;
    const char *sql;     /* one statement, without its semicolon */
    const char *file;    /* for a runner's step, the migration that it serves */
    int line;            /* 0 for a runner's step */
    const char *refusal; /* STEP_REFUSED: the runner's error, as a sentence */
} Step;

typedef LIST(Step) StepList;

typedef struct {
    DbStatus status;
    size_t step;
    const char *message;
    bool half_migrated; /* earlier statements of the same file stay committed */
} StepFailure;

/* Runs steps on `db` until one fails, then rolls back what is open and returns false. */
bool steps_run(Db *db, Arena *arena, const StepList *steps, StepFailure *failure);

/* An executor outside the process, such as the user's own migration tool. Embed it as the first
 * member of a struct that holds what `apply` needs. */
typedef struct Executor {
    /* Migrates `before`, and sets `after` (in `arena`) to what it left, even where it fails.
     * DB_FAILED means that the migration aborted, DB_EXHAUSTED that it could not be run; either
     * sets `message`. */
    DbStatus (*apply)(const struct Executor *self, Arena *arena, Image before, Image *after,
                      const char **message);
    const char *file;    /* the migration that answers for its findings */
    const char *command; /* as a person would type it, for the evidence */
} Executor;

/* One way to migrate a database. It borrows all that it points to. */
typedef struct {
    const Driver *driver;
    Image base;               /* the database before the deploy, seeded rows included */
    StepList steps;           /* unused where there is an executor */
    const Executor *executor; /* or NULL, to run the steps in process */
} Arm;

#endif
