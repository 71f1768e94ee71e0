/* The rules that are more than one query (docs/operations.md). */
#ifndef SQLWITNESS_CONTRACT_DRILL_H
#define SQLWITNESS_CONTRACT_DRILL_H

#include "sqlwitness/contract.h"

#define DRILL_KEYS "operation version resumable reversible lock"

/* From the value of one of DRILL_KEYS. The rule's kind is set already. */
bool drill_parse(Arena *arena, const Yaml *node, Rule *rule, Error *error);
/* One that is `named` belongs to a version, and has a single form. */
bool operation_parse(Arena *arena, const Yaml *node, bool named, Operation *operation,
                     Error *error);

#endif
