/* Saves and prints what `compare` and `audit` find. */
#ifndef SQLWITNESS_CLI_AUDIT_OUTPUT_H
#define SQLWITNESS_CLI_AUDIT_OUTPUT_H

#include "sqlwitness/cli.h"

/* Writes the regressions of unexpected differences, and the wanted drafts, into the working tree
 * if that is what was measured. Then delivers the report. */
ExitCode audit_deliver(Arena *arena, const Arguments *arguments, bool working_tree, Report *report,
                       Error *error);

#endif
