/* The gate: which promises a deploy must keep, and which of its findings somebody accepted.
 *
 * It reads contracts/ on both sides of a pull request, and trusts the base. It never changes once
 * open, so forked workers may share it. It borrows its sources; all else is in the given arenas. */
#ifndef SQLWITNESS_GATE_H
#define SQLWITNESS_GATE_H

#include "sqlwitness/contract.h"
#include "sqlwitness/report.h"
#include "sqlwitness/settings.h"

typedef MigrationFile GateMigration;

typedef struct {
    Tree *base, *head;        /* both NULL without git; the same tree where nothing is compared */
    ChangeList changes;       /* from the one to the other */
    StringList promise_files; /* on disk, and approved for this run */
    const Settings *settings; /* the base's, for owners; or NULL */
    /* Every migration at the head, whether or not this run checks it; each history in order. */
    MigrationFiles migrations;
    const char *schema; /* SQL that stands before the migrations, or NULL */
} GateSources;

typedef struct Gate Gate;

/* Fails on bad input at the head. */
Gate *gate_open(Arena *arena, const GateSources *sources, Error *error);

typedef enum {
    DEPLOY_NEW,        /* what the pull request adds */
    DEPLOY_MERGED,     /* an earlier deploy, under --all */
    DEPLOY_REGRESSION, /* an earlier deploy, rerun with a budget of 0 for its saved witnesses */
} DeployRole;

typedef struct {
    StringList files; /* paths, in order */
    DeployRole role;
} GateDeploy;

typedef LIST(GateDeploy) GateDeployList;

/* The deploys that saved regressions need, leaving out those whose migration is among `searched`
 * (paths). Each is a run of neighbours in one history. */
GateDeployList gate_regression_deploys(const Gate *gate, Arena *arena, const StringList *searched);

/* Adds the rules, assumptions, hints and saved inputs to a task whose `arm` is ready. Adds to
 * `report` its scope, and a gap or notice for each promise that can't run. Fails on a new promise
 * that names an unknown table or column. */
bool gate_plan(const Gate *gate, Arena *arena, const GateDeploy *deploy, SearchTask *task,
               Report *report, Error *error);

/* The finding with its acceptance, regression file and receipt. `deploy` and `task` are NULL for
 * one that no search made, such as history-changed. */
ReportFinding gate_finding(const Gate *gate, Arena *arena, const GateDeploy *deploy,
                           const SearchTask *task, const Finding *finding);
/* The gap with the decision that waives it, if any. `deploy` may be NULL. */
ReportGap gate_gap(const Gate *gate, const GateDeploy *deploy, const Gap *gap);

/* Call it once, when `report` holds every migration and finding. Adds what the pull request changes
 * in contracts/, with the owners that it needs; unapproved promises, as gaps; and lapsed and unused
 * decisions, as notices. Fails on a typo in a new decision. */
bool gate_close(const Gate *gate, Arena *arena, Report *report, Error *error);

#endif
