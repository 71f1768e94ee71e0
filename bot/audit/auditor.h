/* What the stages of an audit share. */
#ifndef SQLWITNESS_AUDIT_AUDITOR_H
#define SQLWITNESS_AUDIT_AUDITOR_H

#include "differences.h"

#include "sqlwitness/judge.h"
#include "sqlwitness/propose.h"

/* One way in which the candidate runs: with foreign keys on, say, or on one SQLite. */
typedef struct {
    const SearchTask *task;
    Arm base; /* what the base does: nothing, or its own version of an edited file */
} Way;

/* A hypothesis that holds. */
typedef struct {
    Rule rule;
    size_t record; /* its position among the audit's hypotheses */
} Conjecture;

/* One deploy. Its subject has open ends, and follows its first way. */
typedef struct {
    GateDeploy deploy;
    LIST(Way) ways;
    Subject subject;
    LIST(Conjecture) conjectures;
} AuditedDeploy;

typedef struct {
    Arena *arena;
    Error *error;
    Report *report; /* starts as the scan's */
    AuditRecord *record;
    size_t jobs; /* as in CheckOptions */
    CheckPlan plan;
    FamilyList families;
    LIST(AuditedDeploy) deploys;
} Auditor;

/* auditor.c */
void stage_count(const Auditor *auditor, AuditStage stage, const char *name, size_t count);
/* With a NULL `failure` it passes. */
void stage_end(const Auditor *auditor, AuditStage stage, const char *failure);
void stage_block(const Auditor *auditor, AuditStage stage, const char *why);
/* A task that passes over all that the report has found so far. */
SearchTask task_beyond_report(const Auditor *auditor, const SearchTask *task);
/* Searches `arm` with these rules in place of the task's, and none of its saved inputs. */
bool search_rules(Arena *arena, const SearchTask *task, const Arm *arm, RuleList rules,
                  SearchResult *result, Error *error);
bool result_breaks(const SearchResult *result, const Rule *rule);
bool result_never_tests(const SearchResult *result, const Rule *rule);

/* Each of these runs one stage. */
bool audit_base(Auditor *auditor);
bool audit_hypotheses(Auditor *auditor);
bool audit_mutants(Auditor *auditor);

/* coverage.c: whether the rule looks at what a difference's selector names. */
bool rule_covers(Arena *arena, const Subject *subject, const Rule *rule, const char *selector);

/* restate.c: what a deploy stores in one table, as a query over the database before it. */
typedef struct {
    const char *table;
    StringList columns; /* that it writes */
    const char *before; /* NULL where the table is new and stays empty */
    const char *after;
} Restatement;

typedef LIST(Restatement) RestatementList;

/* With `casts`, both queries convert each written value as its column would. */
RestatementList deploy_restate(Arena *arena, const Arm *arm, bool casts);

#endif
