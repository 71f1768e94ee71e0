#include "desk.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const Option DESK_OPTIONS[] = {
    {.name = "base",
     .value = "REF",
     .help = "What has shipped (default: the merge base with the default branch)"},
    {.name = "dir",
     .value = "DIR",
     .repeatable = true,
     .help = "A folder of migrations, from the repository's root (default: detected)"},
    {.name = "settings", .value = "FILE", .help = "Trust this file in place of sqlwitness.yml"},
    {0},
};

static bool desk_open(Desk *desk) {
    if (!check_options_read(desk->arena, desk->arguments, &desk->options, desk->error) ||
        !(desk->repo = repo_open(desk->options.repo, false, desk->error)) ||
        !(desk->tree = repo_tree(desk->repo, NULL, desk->error)))
        return false;
    desk->options.without_repairs = true; /* no command at a desk shows one */
    /* With no default branch in sight, what is committed has shipped. */
    const char *base = NULL;
    Error unknown;
    if (!desk->options.base && !repo_default_base(desk->repo, NULL, &base, &unknown))
        desk->options.base = "HEAD";
    return contracts_load(desk->arena, desk->tree, true, &desk->contracts, desk->error) &&
           contracts_families(desk->arena, &desk->contracts, desk->error);
}

ExitCode desk_run(Arena *arena, const Arguments *arguments, Error *error,
                  bool (*work)(Desk *desk)) {
    Desk desk = {.arena = arena, .error = error, .arguments = arguments};
    const bool done = desk_open(&desk) && work(&desk);
    repo_close(desk.repo);
    return done ? EXIT_HELD : EXIT_USAGE;
}

static bool plan(Desk *desk, bool only_lists) {
    CheckOptions options = desk->options;
    options.without_contracts = true;
    options.only_lists = only_lists;
    const bool planned = check_plan(desk->arena, &options, &desk->plan, desk->error);
    desk->migrations =
        (MigrationFiles){desk->plan.migrations.items, desk->plan.migrations.count, 0};
    return planned;
}

bool desk_plan(Desk *desk) {
    return plan(desk, false);
}

bool desk_list(Desk *desk) {
    return plan(desk, true);
}

Stamp desk_stamp(const Desk *desk) {
    const char *const names[] = {argument_text(desk->arguments, "by"),
                                 repo_config(desk->repo, "user.name"), getenv("USER"), "unknown"};
    size_t first = 0;
    while (!names[first] || !*names[first])
        first++;
    return (Stamp){string_copy(desk->arena, names[first]), stamp_time(desk->arena, time(NULL))};
}

bool desk_write(const Desk *desk, const char *path, const char *text) {
    const char *place = repo_place(desk->repo, desk->arena, path, desk->error);
    return place && file_write(place, text, strlen(text), desk->error);
}

bool desk_remove(const Desk *desk, const char *path) {
    const char *place = repo_place(desk->repo, desk->arena, path, desk->error);
    return place && (unlink(place) == 0 || errno == ENOENT ||
                     fail_at(desk->error, path, 0, "cannot remove it: %s", strerror(errno)));
}

bool desk_promise_paths(const Desk *desk, StringList *paths) {
    static const String FOLDERS[] = {CONTRACTS, DRAFTS};
    for (size_t index = 0; index < COUNT_OF(FOLDERS); index++) {
        StringList files;
        if (!tree_list(desk->tree, desk->arena, FOLDERS[index], 1, &files, desk->error))
            return false;
        EACH (const String, path, &files)
            if (path_is_yaml(*path) && *path_name(*path) != '.')
                PUSH(desk->arena, paths, *path);
    }
    return true;
}

void desk_print_block(const char *indent, const char *text) {
    while (*text) {
        const size_t size = strcspn(text, "\n");
        cli_print("%s%.*s\n", size ? indent : "", (int)(size - (size && text[size - 1] == '\r')),
                  text);
        text += size + (text[size] == '\n');
    }
}
