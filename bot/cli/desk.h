/* What the commands that write and read contracts/ share: a working tree, and its migrations. */
#ifndef SQLWITNESS_CLI_DESK_H
#define SQLWITNESS_CLI_DESK_H

#include "check_options.h"

/* --base, --dir, --settings */
extern const Option DESK_OPTIONS[];

typedef struct {
    Arena *arena;
    Error *error;
    const Arguments *arguments;
    CheckOptions options;
    Repo *repo;
    Tree *tree;
    Contracts contracts; /* without the files that don't parse */
    CheckPlan plan;      /* these two after desk_plan */
    MigrationFiles migrations;
} Desk;

/* Opens a desk, does the work and closes it. */
ExitCode desk_run(Arena *arena, const Arguments *arguments, Error *error, bool (*work)(Desk *desk));
/* Finds the migrations and their schemas, and reads no contract. */
bool desk_plan(Desk *desk);
/* Finds only the migrations. */
bool desk_list(Desk *desk);
/* The person whom --by or git names, and the time. */
Stamp desk_stamp(const Desk *desk);
/* Paths are from the repository's root. */
bool desk_write(const Desk *desk, const char *path, const char *text);
/* It may be absent. */
bool desk_remove(const Desk *desk, const char *path);
/* The YAML files of promises, then those of drafts. */
bool desk_promise_paths(const Desk *desk, StringList *paths);
/* Prints each line after `indent`. */
void desk_print_block(const char *indent, const char *text);

#endif
