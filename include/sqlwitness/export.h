/* A finding as a test for another tool, which runs the migration as it is then and needs no
 * sqlwitness. */
#ifndef SQLWITNESS_EXPORT_H
#define SQLWITNESS_EXPORT_H

#include "sqlwitness/check.h"

typedef enum { EXPORT_NODE, EXPORT_PYTEST } ExportKind;

/* Why no such test would show the finding, as the end of a sentence; or NULL. */
const char *export_obstacle(ExportKind kind, const PlannedDeploy *deploy, const Finding *finding);
/* The test for `folder`, which is a path from the repository's root. It belongs to the arena. */
bool export_test(Arena *arena, ExportKind kind, const PlannedDeploy *deploy,
                 const ReportFinding *entry, const char *folder, ReportFile *file, Error *error);

#endif
