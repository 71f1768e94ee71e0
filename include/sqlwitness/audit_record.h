/* What an audit measured, as a report keeps it. Its differences are among the report's findings. */
#ifndef SQLWITNESS_AUDIT_RECORD_H
#define SQLWITNESS_AUDIT_RECORD_H

#include "sqlwitness/support.h"

typedef enum {
    AUDIT_BASE,
    AUDIT_HYPOTHESES,
    AUDIT_DIFF,
    AUDIT_CLASSIFY,
    AUDIT_SAVE,
    AUDIT_MUTATE,
    AUDIT_SCAN,
    AUDIT_STAGES,
} AuditStage;

typedef enum { AUDIT_BLOCKED, AUDIT_FAILED, AUDIT_PASSED } StageStatus;

typedef struct {
    const char *name;
    size_t count;
} Tally;

typedef struct {
    StageStatus status;
    LIST(Tally) tallies;
    const char *why; /* it did not pass, as a clause; or NULL */
} StageRecord;

/* A promise that nobody has approved. */
typedef struct {
    const char *name, *sentence, *source;
    const char *path, *text; /* of its draft */
    bool holds;              /* on the candidate */
    bool wanted;             /* it kills a survivor, or covers an intended change */
} Hypothesis;

/* Takes the place of a statement that a mutant leaves out, so that the steps keep their numbers. */
#define STATEMENT_LEFT_OUT "SELECT 1"

typedef enum { MUTANT_KILLED, MUTANT_SURVIVED, MUTANT_EQUIVALENT } MutantFate;

typedef struct {
    MutantFate fate;
    const char *mutation, *change;
    const char *migration;
    int line;
    const char *statement, *mutated;
    const char *killer; /* KIND:SUBJECT, or NULL */
    /* For a survivor; each may be NULL. */
    const char *difference; /* as a sentence */
    const char *witness;    /* SQL for the database that tells it apart */
    const char *draft;      /* the name of a hypothesis that kills it */
} MutantRecord;

typedef struct {
    StageRecord stages[AUDIT_STAGES];
    LIST(Hypothesis) hypotheses;
    LIST(MutantRecord) mutants;
    StringList missing; /* what the verdict `protective` still takes, as sentences */
} AuditRecord;

#endif
