#ifndef SQLWITNESS_HISTORY_PRIVATE_H
#define SQLWITNESS_HISTORY_PRIVATE_H

#include "sqlwitness/history.h"

/* Patterns come from config/ and from this module, never from a repository. They ignore case, and
 * ^ and $ match at each line. A NULL pattern matches nothing. */
bool pattern_matches(const char *pattern, const char *text);
/* What the first group matched, or NULL. `rest`, unless NULL, is set to what follows the match. */
const char *pattern_capture(Arena *arena, const char *pattern, const char *text, const char **rest);

/* An embedded YAML file, parsed once and kept until the process ends; or NULL. */
const Yaml *config_yaml(const char *path);
const Yaml *profile_yaml(Arena *arena, const char *name);
/* The map of its drivers, or NULL. */
const Yaml *profile_drivers(Arena *arena, const char *name);
/* The text under `key`, or NULL. */
const char *config_text(const Yaml *map, const char *key);

/* Both keep what they read in the survey. A folder's files are named from that folder. */
bool survey_read(Survey *survey, const char *path, TreeFile *file, Error *error);
bool survey_folder(Survey *survey, const char *dir, bool deep, StringList *names, Error *error);
/* The start of a file that may have nothing to do with migrations: "" where it is absent, huge or a
 * link that leads outside. */
bool survey_glance(Survey *survey, const char *path, const char **text, Error *error);
/* Every file whose name starts with "wrangler", or NULL on failure. */
const StringList *survey_wrangler_files(Survey *survey, Error *error);
Arena *survey_arena(const Survey *survey);

/* Whether a wrangler configuration has D1 apply this folder. */
bool wrangler_applies(Survey *survey, const char *dir, bool *applies, Error *error);

typedef enum { DIALECT_UNKNOWN, DIALECT_SQLITE, DIALECT_OTHER } Dialect;

Dialect dialect_of_path(const char *path);
Dialect dialect_of_sql(const char *sql);

const char *replace_all(Arena *arena, const char *text, const char *old, const char *new);

/* Sets the steps of a migration, and what else follows from its SQL. */
void script_read(Arena *arena, const History *history, const char *text, Migration *migration);
/* Whether it could not run inside a transaction. */
bool script_manages_transaction(Arena *arena, const char *sql);
/* Blanks SQLDelight's imports and Kotlin types. */
void kotlin_strip(Arena *arena, char *sql);
/* A statement's tokens with a space between, and each string emptied: what patterns see. */
const char *statement_outline(Arena *arena, const char *sql);

/* By the runner's order, versions alone. */
int version_compare(const Runner *runner, const char *left, const char *right);

#endif
