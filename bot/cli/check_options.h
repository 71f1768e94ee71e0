/* The options that say what to check, shared by every command that runs or plans a check. */
#ifndef SQLWITNESS_CLI_CHECK_OPTIONS_H
#define SQLWITNESS_CLI_CHECK_OPTIONS_H

#include "sqlwitness/check.h"
#include "sqlwitness/cli.h"

/* --base, --head, --dir, --all, --settings, --driver, --command, --orphans, --shard */
extern const Option CHECK_OPTIONS[];
/* --schema, --migration, --promise */
extern const Option FILE_OPTIONS[];

/* Those of them that commands take singly. */
#define DRIVER_OPTION                                                                              \
    .name = "driver", .value = "NAME", .help = "The runner's driver (default: detected)"
#define COMMAND_OPTION                                                                             \
    .name = "command", .value = "COMMAND",                                                         \
    .help = "Migrate by running this, with the database's path in $SQLWITNESS_DATABASE"
#define ORPHANS_OPTION                                                                             \
    .name = "orphans", .help = "Fail on faults that take rows with a dangling foreign key"
#define SCHEMA_OPTION                                                                              \
    .name = "schema", .value = "FILE", .help = "Without git: the SQL of the database before"

/* Reads these, REPOSITORY_OPTIONS and SEARCH_OPTIONS, as far as the command takes them. */
bool check_options_read(Arena *arena, const Arguments *arguments, CheckOptions *options,
                        Error *error);

#endif
