#include "desk.h"

#include "sqlwitness/nearest.h"

#include <string.h>

static const Option OPTIONS[] = {
    {.name = "reason", .value = "TEXT", .help = "Why it is intended (required)"},
    {.name = "risk", .value = "TEXT", .help = "What could still go wrong"},
    {.name = "retire",
     .value = "NAME",
     .help = "Retire this promise, in place of accepting a finding"},
    {.name = "by", .value = "NAME", .help = "Who decides (default: git's user.name)"},
    {0},
};

static bool record(const Desk *desk, Decision *decision, const char *migration_name) {
    decision_write(desk->arena, decision, migration_name);
    return desk_write(desk, decision->path, decision->text);
}

/* The file may have been edited or deleted already: what was approved is what retires. */
static bool retire(const Desk *desk, Decision *decision, const char *name) {
    const PromiseApproval *approval = contracts_approval(&desk->contracts, name);
    if (desk->arguments->operands.count)
        return fail(desk->error, "--retire takes no migration or finding");
    if (!approval) {
        StringList names = {0};
        EACH (const PromiseApproval, each, &desk->contracts.approvals)
            PUSH(desk->arena, &names, each->name);
        return fail(desk->error, "no approved promise is named `%s`%s", name,
                    nearest_hint(desk->arena, name, &names));
    }
    decision->retires = name;
    decision->digest = approval->digest;
    if (!record(desk, decision, NULL))
        return false;
    cli_print("Retired `%s`. Commit `%s`; the promise's file may stay or go.\n", name,
              decision->path);
    return true;
}

/* Those at the head, and those that the pull request removes, which have no text. */
static MigrationFiles known_migrations(const Desk *desk, const Report *report) {
    MigrationFiles known = desk->migrations;
    known.capacity = 0;
    Lookup paths = {0};
    EACH (const MigrationFile, migration, &known)
        lookup_add(desk->arena, &paths, migration->path, 0);
    EACH (const ReportMigration, migration, &report->migrations)
        if (lookup_add(desk->arena, &paths, migration->path, 0))
            PUSH(desk->arena, &known,
                 (MigrationFile){.path = migration->path, .database = migration->database});
    return known;
}

static bool was_checked(const Report *report, const char *path) {
    EACH (const ReportMigration, migration, &report->migrations)
        if (string_equal(migration->path, path))
            return true;
    return false;
}

static bool add_selector(const Desk *desk, const Report *report, const char *typed,
                         Decision *decision) {
    Arena *arena = desk->arena;
    Selector selector;
    if (!selector_parse(arena, typed, &selector, desk->error))
        return false;
    StringList found = {0};
    if (report->gaps.count && was_checked(report, decision->migration))
        PUSH(arena, &found, selector_text(arena, (Selector){.kind = KIND_COUNT}));
    /* Which differences there are depends on what `compare` is given. */
    bool matches = selector.kind == KIND_RESULTS_DIFFER
                       ? difference_subject(selector.subject) != NULL
                       : !selector.subject && found.count;
    EACH (const ReportFinding, entry, &report->findings) {
        const Selector own = {entry->finding.kind, entry->finding.subject};
        if (!string_equal(entry->finding.migration, decision->migration))
            continue;
        names_add(arena, &found, selector_text(arena, own));
        matches |= selector_equal(own, selector);
    }
    PUSH(arena, &decision->selectors, selector);
    return matches || fail(desk->error, "`%s` has no finding `%s`%s", decision->migration, typed,
                           found.count ? nearest_hint(arena, typed, &found) : ", nor any other");
}

/* It runs the check, so that only a finding that exists can be accepted. */
static bool accept_findings(Desk *desk, Decision *decision) {
    Arena *arena = desk->arena;
    const StringList *operands = &desk->arguments->operands;
    Report report;
    if (operands->count < 2)
        return fail(desk->error,
                    "name a migration and a finding: `sqlwitness accept MIGRATION KIND:SUBJECT`");
    if (!desk_list(desk) || !check_run(arena, &desk->options, &report, desk->error))
        return false;
    const MigrationFiles known = known_migrations(desk, &report);
    const MigrationFile *migration = migration_find(&known, operands->items[0], desk->error);
    if (!migration)
        return false;
    desk->options.all = !was_checked(&report, migration->path);
    if (desk->options.all && !check_run(arena, &desk->options, &report, desk->error))
        return false;
    decision->migration = migration->path;
    decision->digest = digest_sql(arena, migration->text);
    for (size_t index = 1; index < operands->count; index++)
        if (!add_selector(desk, &report, operands->items[index], decision))
            return false;
    if (!record(desk, decision, migration_name(migration)))
        return false;
    EACH (const Selector, selector, &decision->selectors)
        cli_print("Accepted `%s` in `%s`.\n", selector_text(arena, *selector), migration->path);
    cli_print("Commit `%s`. It lapses if the migration's SQL changes.\n", decision->path);
    return true;
}

static bool decide(Desk *desk) {
    const char *reason = argument_text(desk->arguments, "reason");
    const char *retired = argument_text(desk->arguments, "retire");
    if (!reason || !reason[strspn(reason, " \t\r\n")] || string_equal(reason, "<why>"))
        return fail(desk->error, "say why it is intended: --reason TEXT");
    Decision decision = {.reason = reason,
                         .risk = argument_text(desk->arguments, "risk"),
                         .stamp = desk_stamp(desk)};
    return retired ? retire(desk, &decision, retired) : accept_findings(desk, &decision);
}

static ExitCode run(Arena *arena, const Arguments *arguments, Error *error) {
    return desk_run(arena, arguments, error, decide);
}

const Command accept_command = {
    .name = "accept",
    .summary = "Record that a finding is intended, or retire a promise",
    .operands = "MIGRATION KIND:SUBJECT...",
    .description =
        "Writes a decision to contracts/decisions/: who, why, for which exact SQL, and the "
        "risk that remains. `unchecked` in place of a finding waives an incomplete check.",
    .example =
        "sqlwitness accept 0012_drop_fax.sql data-dropped:users.fax --reason 'Unused since 2019'\n"
        "sqlwitness accept --retire chargebacks-resolve --reason 'Billing moved out'",
    .max_operands = SIZE_MAX,
    .options = {OPTIONS, DESK_OPTIONS, REPOSITORY_OPTIONS, SEARCH_OPTIONS},
    .run = run,
};
