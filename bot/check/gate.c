/* Opening and closing the gate: which promises are in force, and which await approval. */
#include "gate_private.h"

#include "sqlwitness/shell.h"

#include <string.h>
#include <strings.h>

const Standing *gate_standing(const Gate *gate, const char *name) {
    const size_t position = lookup_find(&gate->standing_names, name);
    return position == NONE ? NULL : &gate->standings.items[position];
}

const MigrationFile *gate_migration(const Gate *gate, const char *name) {
    const size_t position = lookup_find(&gate->migration_paths, name);
    return position == NONE ? migration_find(&gate->sources.migrations, name, NULL)
                            : &gate->sources.migrations.items[position];
}

bool gate_deploys(const Gate *gate, const GateDeploy *deploy, const char *name) {
    const MigrationFile *migration = gate_migration(gate, name);
    return migration && strings_contain(&deploy->files, migration->path);
}

const Promise *standing_approved(const Standing *standing) {
    return standing->fault ? NULL : standing->head;
}

bool standing_unchanged(const Standing *standing) {
    return standing->base && standing->head &&
           string_equal(standing->base->digest, standing->head->digest);
}

static void push_standing(Gate *gate, Arena *arena, Standing standing) {
    lookup_add(arena, &gate->standing_names, standing.name, gate->standings.count);
    PUSH(arena, &gate->standings, standing);
}

static void add_standing(Gate *gate, Arena *arena, const char *name) {
    Standing standing = {.name = name,
                         .base_approval = contracts_approval(&gate->base, name),
                         .head_approval = contracts_approval(&gate->head, name)};
    const Promise *base = contracts_promise(&gate->base, name);
    if (base && standing.base_approval &&
        string_equal(standing.base_approval->digest, base->digest) &&
        !contracts_retirement(&gate->base, base)) {
        standing.base = base;
        standing.base_retired = contracts_retirement(&gate->head, base) != NULL;
    }
    const Promise *head = contracts_promise(&gate->head, name);
    if (head && !contracts_retirement(&gate->head, head)) {
        standing.head = head;
        standing.fault =
            approval_fault(arena, standing.head_approval, head, &gate->sources.migrations);
    }
    push_standing(gate, arena, standing);
}

static bool add_named(Gate *gate, Arena *arena, const char *path, Error *error) {
    TreeFile file;
    Promise *promise = NEW(arena, Promise);
    if (!disk_file_read(arena, path, YAML_MAX_BYTES, &file, error) ||
        !contracts_families(arena, &gate->head, error) ||
        !promise_parse(arena, &gate->head.families, &file, promise, error))
        return false;
    EACH (Standing, standing, &gate->standings) {
        if (!string_equal(standing->name, promise->name))
            continue;
        if (standing->head && string_equal(standing->head->digest, promise->digest)) {
            standing->fault = NULL;
            standing->named = true;
            return true;
        }
        /* Findings name their promise, so two can't share a name. */
        promise->name = promise->rule.name = path;
    }
    push_standing(gate, arena, (Standing){.name = promise->name, .head = promise, .named = true});
    return true;
}

Gate *gate_open(Arena *arena, const GateSources *sources, Error *error) {
    Gate *gate = NEW(arena, Gate);
    gate->sources = *sources;
    if (!sources->settings)
        gate->sources.settings = NEW(arena, Settings);
    EACH (const MigrationFile, migration, &sources->migrations) {
        gate->several_histories |=
            !string_equal(migration->database, sources->migrations.items->database);
        lookup_add(arena, &gate->migration_paths, migration->path,
                   (size_t)(migration - sources->migrations.items));
    }

    if (sources->head && !contracts_load(arena, sources->head, false, &gate->head, error))
        return NULL;
    /* Leniently, or no pull request could mend a bad file. */
    if (sources->base == sources->head)
        gate->base = gate->head;
    else if (sources->base && !contracts_load(arena, sources->base, true, &gate->base, error))
        return NULL;

    EACH (const Promise, promise, &gate->head.promises)
        add_standing(gate, arena, promise->name);
    EACH (const Promise, promise, &gate->base.promises)
        if (!contracts_promise(&gate->head, promise->name))
            add_standing(gate, arena, promise->name);
    EACH (const String, path, &sources->promise_files)
        if (!add_named(gate, arena, *path, error))
            return NULL;
    return gate_read_decisions(gate, arena, error) ? gate : NULL;
}

static void add_gap(Arena *arena, Report *report, Gap gap) {
    PUSH(arena, &report->gaps, (ReportGap){.gap = gap});
}

static bool renamed(const Gate *gate, const Promise *promise) {
    EACH (const Standing, other, &gate->standings)
        if (standing_approved(other) && string_equal(other->head->digest, promise->digest))
            return true;
    return false;
}

static void review_standing(const Gate *gate, Arena *arena, const Standing *standing,
                            Report *report) {
    const Promise *head = standing->head;
    const Promise *base = standing->base;
    Error missing;
    if (head && head->migration && (standing->named || !standing_unchanged(standing)) &&
        !migration_find(&gate->sources.migrations, head->migration, &missing))
        add_gap(arena, report,
                (Gap){head->path, head->migration_line,
                      string_format(arena, "The %s `%s` never runs: %s", promise_noun(head),
                                    head->name, sentence_ended(arena, missing.message)),
                      "Correct its `migration`, and approve it again."});
    else if (head && standing->fault)
        add_gap(arena, report,
                (Gap){head->path, 0,
                      string_format(arena, "The %s `%s` %s, so it did not run.", promise_noun(head),
                                    head->name, standing->fault),
                      string_format(arena,
                                    "Review it with `sqlwitness approve %s`, or move it to "
                                    "`" DRAFTS "/`.",
                                    shell_word(arena, head->name))});

    if (standing->named && head && head->rule.after && gate->several_histories &&
        report->scope.databases && !report->shard_count && !head->migration &&
        !strings_contain(&report->scope.promises, head->name))
        add_gap(arena, report,
                (Gap){head->path, head->rule.line,
                      string_format(arena, "The promise `%s` fits no database that was checked.",
                                    head->name),
                      "Correct the names of its tables and columns."});

    if (base && base->rule.after && !base->migration && !head && !standing->base_retired &&
        !renamed(gate, base))
        add_gap(arena, report,
                (Gap){base->path, 0,
                      string_format(arena, "The promise `%s` is gone, and no decision retires it.",
                                    base->name),
                      string_format(arena,
                                    "Restore it, or run `sqlwitness accept --retire %s --reason "
                                    "WHY`.",
                                    shell_word(arena, base->name))});
}

/* A file that looks like one of ours and was not read must not pass as checked. */
static void review_unread(const Gate *gate, Arena *arena, const char *path, bool changed,
                          Report *report) {
    if (lookup_has(&gate->head.paths, path))
        return;
    if (lookup_has(&gate->head.foreign, path)) {
        if (changed)
            PUSH(arena, &report->notices,
                 (Notice){"not-a-promise", path, path, 0,
                          "This file was left out, because it has none of a promise's keys."});
        return;
    }
    const char *home = contract_home(gate->sources.head, path);
    if (!home)
        return;
    const char *message = string_format(
        arena, "This file was left out, because such a file is read only as `%s`.", home);
    if (changed)
        add_gap(arena, report,
                (Gap){path, 0, message, "Move or rename it, or keep it in `" DRAFTS "/`."});
    else
        PUSH(arena, &report->notices, (Notice){"never-runs", path, path, 0, message});
}

static bool review_files(const Gate *gate, Arena *arena, Report *report, Error *error) {
    const GateSources *sources = &gate->sources;
    Lookup changed = {0};
    EACH (const Change, change, &sources->changes) {
        /* In any case, since on macOS any would seem to work. */
        if (strncasecmp(change->path, CONTRACTS "/", strlen(CONTRACTS "/")) != 0)
            continue;
        lookup_add(arena, &changed, change->path, 0);
        report->contracts_changed |= lookup_has(&gate->head.paths, change->path) ||
                                     lookup_has(&gate->base.paths, change->path);
        if (change->kind != CHANGE_REMOVED)
            review_unread(gate, arena, change->path, true, report);
    }
    StringList all = {0};
    if (sources->head && report->whole_history &&
        !tree_list(sources->head, arena, CONTRACTS, ANY_DEPTH, &all, error))
        return false;
    EACH (const String, path, &all)
        if (!lookup_has(&changed, *path))
            review_unread(gate, arena, *path, false, report);
    return true;
}

bool gate_close(const Gate *gate, Arena *arena, Report *report, Error *error) {
    if (!review_files(gate, arena, report, error))
        return false;
    gate_add_changes(gate, arena, report);
    EACH (const Standing, standing, &gate->standings)
        review_standing(gate, arena, standing, report);
    EACH (const Notice, notice, &gate->notices)
        PUSH(arena, &report->notices, *notice);
    gate_review_regressions(gate, arena, report);
    return gate_review_decisions(gate, arena, report, error);
}
