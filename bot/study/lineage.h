/* Follows old columns through a deploy, one statement at a time. */
#ifndef SQLWITNESS_STUDY_LINEAGE_H
#define SQLWITNESS_STUDY_LINEAGE_H

#include "sqlwitness/study.h"

typedef struct {
    Arena *arena;
    Study *study;
    Db *db;
    Statement *statement;
    size_t step;
} Tracer;

/* tables.c */
void tables_start(Arena *arena, Study *study);
LiveTable *tables_add(Arena *arena, Study *study, const char *name, size_t step);
void tables_rename(Arena *arena, LiveTable *table, const char *name, size_t step);
/* Where the list has that old column already, the less exact flow stays. */
void origins_merge(Arena *arena, OriginList *origins, Origin origin);

/* describe.c: sets the statement's description and views, just before it runs. */
void statement_describe(const Tracer *tracer);

/* undone.c: for each step, whether a later ROLLBACK takes it back. */
bool *steps_undone(Arena *arena, const StepList *steps);

/* expression.c: what one result column or assigned value is made of, in old columns. */
typedef LIST(OriginList) ResultOrigins;

ResultOrigins selection_origins(const Tracer *tracer, Span with, const Selection *selection);
OriginList assignment_origins(const Tracer *tracer, const Assignment *assignment);
/* The old columns that `span` names, as converted. */
OriginList mentioned_origins(const Tracer *tracer, Span span);
/* Whether it has NULL as a value to store; a test for NULL says nothing of the result. */
bool expression_names_null(Span expression);

/* lineage.c: `before` runs while the statement can still be described, `after` once it ran. */
typedef struct {
    LIST(ResultOrigins) feeds;
    OriginList filters;
} Pending;

Pending lineage_before(const Tracer *tracer);
void lineage_after(const Tracer *tracer, const Pending *pending);

#endif
