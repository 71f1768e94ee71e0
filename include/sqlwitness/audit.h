/* Two measures of a migration: how it differs from another, and whether its promises would catch a
 * mistake in it. Each gives a finished report, whose differences are results-differ findings, and
 * fails only on bad usage or input. Neither writes a file. */
#ifndef SQLWITNESS_AUDIT_H
#define SQLWITNESS_AUDIT_H

#include "sqlwitness/check.h"

typedef struct {
    CheckOptions check;
    StringList intended;  /* selectors, such as "changed:users.email" or "added:*" */
    bool only_migrations; /* with no migration to audit, audit_run gives the report of a check */
} AuditOptions;

/* Each side is a file or folder on disk, REVISION:PATH, a revision, or "." for the working tree.
 * Of `check.migrations`, `all` and `head`, none is read. */
bool compare_run(Arena *arena, const AuditOptions *options, const char *first, const char *second,
                 Report *report, Error *error);

/* The report is that of a check, with the differences from the base and `report->audit` added. */
bool audit_run(Arena *arena, const AuditOptions *options, Report *report, Error *error);

#endif
