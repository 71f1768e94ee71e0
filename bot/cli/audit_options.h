/* What `compare` and `audit` share: their options, and saving what they find. */
#ifndef SQLWITNESS_CLI_AUDIT_OPTIONS_H
#define SQLWITNESS_CLI_AUDIT_OPTIONS_H

#include "desk.h"

#include "sqlwitness/audit.h"

/* --intended-change, --dry-run, --driver */
extern const Option AUDIT_OPTIONS[];

bool audit_options_read(Arena *arena, const Arguments *arguments, AuditOptions *options,
                        Error *error);
/* Writes the regressions of unexpected differences, and the wanted drafts, into the working tree
 * if that is what was measured. Then delivers the report. */
ExitCode audit_deliver(Arena *arena, const Arguments *arguments, bool working_tree, Report *report,
                       Error *error);

#endif
