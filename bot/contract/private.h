/* What the files of this module share. */
#ifndef SQLWITNESS_CONTRACT_PRIVATE_H
#define SQLWITNESS_CONTRACT_PRIVATE_H

#include "sqlwitness/contract.h"
#include "sqlwitness/saved.h"

#include <jansson.h>

#define RULE_KEYS "same keeps never rejects"
#define PROMISE_KEYS "format promise migration assume owners hints origin " RULE_KEYS

/* Fails on a `format` other than this version's. It may be absent. */
bool format_check(const Yaml *root, Error *error);
const char *text_trimmed(Arena *arena, const char *text);

/* From the value of one of RULE_KEYS. */
bool rule_parse(Arena *arena, const Yaml *node, Rule *rule, Error *error);
bool rule_kind_parse(const char *name, RuleKind *kind);

bool family_add(Arena *arena, FamilyList *families, const TreeFile *file, bool builtin,
                Error *error);
bool family_compile(Arena *arena, const Family *family, const Yaml *arguments, Promise *promise,
                    Error *error);

bool decision_parse(Arena *arena, const TreeFile *file, Decision *decision, Error *error);

/* Records are JSON, which is YAML: they are read like the files that people write, so that their
 * errors name lines too. */
const Yaml *record_parse(Arena *arena, const TreeFile *file, const char *known,
                         const char *required, Error *error);
/* A readable path in `folder` that is another for each migration and `topic`. */
const char *record_path(Arena *arena, const char *folder, const char *migration_path,
                        const char *migration_name, const char *topic, const char *extension);
json_t *record_new(void);
/* Leaves out NULL. */
void record_set(json_t *record, const char *key, const char *text);
void record_set_list(json_t *record, const char *key, const StringList *texts);
/* Frees the record. */
const char *record_text(Arena *arena, json_t *record);

#endif
