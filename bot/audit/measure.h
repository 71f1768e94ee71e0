/* One mutant on trial. */
#ifndef SQLWITNESS_AUDIT_MEASURE_H
#define SQLWITNESS_AUDIT_MEASURE_H

#include "auditor.h"

typedef struct {
    const AuditedDeploy *deploy;
    const SearchTask *tasks; /* for each way, passing over what the candidate itself shows */
    Arena *scratch;          /* owns all that is found */
    Error *error;
    const Step *original;
    MutantRecord record;  /* gets its fate, and its killer or its difference */
    const char *selector; /* of that difference */
    IndexList breaks;     /* the conjectures that a survivor breaks, by their record */
} Measure;

bool measure_mutant(Measure *measure);

#endif
