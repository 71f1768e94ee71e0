/* What the files of the gate share. */
#ifndef SQLWITNESS_GATE_PRIVATE_H
#define SQLWITNESS_GATE_PRIVATE_H

#include "sqlwitness/gate.h"

/* A promise or assumption that is in force. */
typedef struct {
    const Promise *promise;
    const PromiseApproval *approval; /* NULL for one named on the command line */
    bool merged;                     /* the base has it, approved */
} Pledge;

struct Gate {
    const GateSources *sources;
    Contracts base, head;
    LIST(Pledge) pledges;
};

/* NULL where the head has no such path. */
const MigrationFile *gate_migration(const Gate *gate, const char *path);

/* gate_regressions.c */
void regressions_plan(const Gate *gate, Arena *arena, const GateDeploy *deploy, SearchTask *task,
                      Report *report);

#endif
