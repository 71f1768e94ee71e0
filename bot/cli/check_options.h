/* The options that say what to check, shared by every command that runs or plans a check. */
#ifndef SQLWITNESS_CLI_CHECK_OPTIONS_H
#define SQLWITNESS_CLI_CHECK_OPTIONS_H

#include "sqlwitness/check.h"
#include "sqlwitness/cli.h"

/* --base, --head, --dir, --all, --settings, --driver, --command, --orphans, --shard */
extern const Option CHECK_OPTIONS[];
/* --schema, --migration, --promise */
extern const Option FILE_OPTIONS[];

/* Reads these, REPOSITORY_OPTIONS and SEARCH_OPTIONS, as far as the command takes them. */
bool check_options_read(Arena *arena, const Arguments *arguments, CheckOptions *options,
                        Error *error);

#endif
