/* One canonical order, so that workers and shards give the same bytes as a single run. */
#include "order.h"

#include <stdlib.h>
#include <string.h>

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))
#define RETURN_IF_DIFFERENT(comparison)                                                            \
    do {                                                                                           \
        int difference = (comparison);                                                             \
        if (difference)                                                                            \
            return difference;                                                                     \
    } while (0)

#define SORT(list, compare)                                                                        \
    ((list)->count ? qsort((void *)(list)->items, (list)->count, sizeof *(list)->items, compare)   \
                   : (void)0)

/* A list of its own, since the items may be shared or constant. */
#define DETACH(arena, list)                                                                        \
    do {                                                                                           \
        if ((list)->count)                                                                         \
            (list)->items = arena_clone(arena, (list)->items, (list)->count, (list)->count,        \
                                        sizeof(__typeof__(*(list)->items)));                       \
        (list)->capacity = (list)->count;                                                          \
    } while (0)

#define APPEND(arena, list, more)                                                                  \
    for (size_t next = 0; next < (more)->count; next++)                                            \
    PUSH(arena, list, (more)->items[next])

/* Keeps the first of each run of items that are the `same`, and has it `absorb` the others. */
#define FOLD(arena, list, same, absorb)                                                            \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        for (size_t next = 0; next < (list)->count; next++)                                        \
            if (kept && same(&(list)->items[kept - 1], &(list)->items[next]) == 0)                 \
                absorb(arena, &(list)->items[kept - 1], &(list)->items[next]);                     \
            else                                                                                   \
                (list)->items[kept++] = (list)->items[next];                                       \
        (list)->count = kept;                                                                      \
    } while (0)

#define DISCARD(arena, kept, repeat) ((void)(arena))

static int natural(const char *left, const char *right) {
    static const char DIGITS[] = "0123456789";
    if (!left || !right)
        return COMPARE(left != NULL, right != NULL);
    while (*left && *right) {
        size_t left_digits = strspn(left, DIGITS), right_digits = strspn(right, DIGITS);
        if (left_digits && right_digits)
            RETURN_IF_DIFFERENT(COMPARE(left_digits, right_digits));
        size_t size = left_digits && right_digits ? left_digits : 1;
        RETURN_IF_DIFFERENT(memcmp(left, right, size));
        left += size;
        right += size;
    }
    return COMPARE(*left != 0, *right != 0);
}

static int compare_strings(const void *left, const void *right) {
    return natural(*(const String *)left, *(const String *)right);
}

void strings_settle(Arena *arena, StringList *list) {
    DETACH(arena, list);
    SORT(list, compare_strings);
    FOLD(arena, list, compare_strings, DISCARD);
}

/* The newest SQLite first, and foreign keys on before off. */
static int compare_setups(const void *one, const void *other) {
    const Setup *left = one, *right = other;
    RETURN_IF_DIFFERENT(natural(right->sqlite, left->sqlite));
    return COMPARE(right->foreign_keys, left->foreign_keys);
}

static void setups_unite(Arena *arena, SetupList *setups, const SetupList *more) {
    DETACH(arena, setups);
    APPEND(arena, setups, more);
    SORT(setups, compare_setups);
    FOLD(arena, setups, compare_setups, DISCARD);
}

static int database_identity(const ReportDatabase *left, const ReportDatabase *right) {
    RETURN_IF_DIFFERENT(natural(left->directory, right->directory));
    RETURN_IF_DIFFERENT(natural(left->runner, right->runner));
    RETURN_IF_DIFFERENT(COMPARE(left->settings.count, right->settings.count));
    for (size_t i = 0; i < left->settings.count; i++)
        RETURN_IF_DIFFERENT(natural(left->settings.items[i].value, right->settings.items[i].value));
    return 0;
}

static int compare_databases(const void *left, const void *right) {
    return database_identity(left, right);
}

static int migration_identity(const ReportMigration *left, const ReportMigration *right) {
    RETURN_IF_DIFFERENT(natural(left->database, right->database));
    return natural(left->path, right->path);
}

static int compare_migration_names(const void *one, const void *other) {
    const ReportMigration *left = one, *right = other;
    RETURN_IF_DIFFERENT(migration_identity(left, right));
    return COMPARE(left->position, right->position);
}

static int compare_migration_places(const void *one, const void *other) {
    const ReportMigration *left = one, *right = other;
    RETURN_IF_DIFFERENT(natural(left->database, right->database));
    RETURN_IF_DIFFERENT(COMPARE(left->position, right->position));
    return natural(left->path, right->path);
}

static void absorb_migration(Arena *arena, ReportMigration *kept, const ReportMigration *repeat) {
    setups_unite(arena, &kept->setups, &repeat->setups);
    kept->unchecked |= repeat->unchecked;
}

static int compare_changes(const void *one, const void *other) {
    const ReportChange *left = one, *right = other;
    RETURN_IF_DIFFERENT(natural(left->path, right->path));
    RETURN_IF_DIFFERENT(COMPARE(left->line, right->line));
    RETURN_IF_DIFFERENT(natural(left->id, right->id));
    return natural(left->message, right->message);
}

static void absorb_change(Arena *arena, ReportChange *kept, const ReportChange *repeat) {
    DETACH(arena, &kept->owners);
    APPEND(arena, &kept->owners, &repeat->owners);
    strings_settle(arena, &kept->owners);
    if (repeat->review == REVIEW_AWAITED)
        kept->review = REVIEW_AWAITED;
}

static int finding_identity(const ReportFinding *left, const ReportFinding *right) {
    RETURN_IF_DIFFERENT(natural(left->finding.migration, right->finding.migration));
    RETURN_IF_DIFFERENT(COMPARE(left->finding.kind, right->finding.kind));
    return natural(left->finding.subject, right->finding.subject);
}

/* Of the findings with one identity, the one to show comes first. */
static int compare_finding_merits(const void *one, const void *other) {
    const ReportFinding *left = one, *right = other;
    RETURN_IF_DIFFERENT(finding_identity(left, right));
    RETURN_IF_DIFFERENT(COMPARE(right->setups.count > 0, left->setups.count > 0));
    if (left->setups.count)
        RETURN_IF_DIFFERENT(compare_setups(left->setups.items, right->setups.items));
    RETURN_IF_DIFFERENT(COMPARE(left->finding.witness.rows, right->finding.witness.rows));
    RETURN_IF_DIFFERENT(natural(left->finding.witness.sql, right->finding.witness.sql));
    RETURN_IF_DIFFERENT(natural(left->finding.cause, right->finding.cause));
    return natural(left->receipt, right->receipt);
}

static int compare_finding_places(const void *one, const void *other) {
    const ReportFinding *left = one, *right = other;
    RETURN_IF_DIFFERENT(natural(left->finding.migration, right->finding.migration));
    RETURN_IF_DIFFERENT(COMPARE(left->finding.line, right->finding.line));
    return finding_identity(left, right);
}

/* What gates in any run still gates. */
static void absorb_finding(Arena *arena, ReportFinding *kept, const ReportFinding *repeat) {
    setups_unite(arena, &kept->setups, &repeat->setups);
    kept->shipped &= repeat->shipped;
    if (!repeat->acceptance.reason)
        kept->acceptance = repeat->acceptance;
}

static int compare_gaps(const void *one, const void *other) {
    const Gap *left = &((const ReportGap *)one)->gap, *right = &((const ReportGap *)other)->gap;
    RETURN_IF_DIFFERENT(natural(left->migration, right->migration));
    RETURN_IF_DIFFERENT(COMPARE(left->line, right->line));
    RETURN_IF_DIFFERENT(natural(left->message, right->message));
    return natural(left->remedy, right->remedy);
}

static void absorb_gap(Arena *arena, ReportGap *kept, const ReportGap *repeat) {
    setups_unite(arena, &kept->setups, &repeat->setups);
    kept->shipped &= repeat->shipped;
    if (!repeat->acceptance.reason)
        kept->acceptance = repeat->acceptance;
}

static int compare_notices(const void *one, const void *other) {
    const Notice *left = one, *right = other;
    RETURN_IF_DIFFERENT(natural(left->migration, right->migration));
    RETURN_IF_DIFFERENT(COMPARE(left->line, right->line));
    RETURN_IF_DIFFERENT(natural(left->kind, right->kind));
    RETURN_IF_DIFFERENT(natural(left->subject, right->subject));
    return natural(left->message, right->message);
}

/* These quote figures or rows that vary with the setup, and one setup's is enough. */
static int compare_notice_topics(const Notice *left, const Notice *right) {
    static const char *const ONCE[] = {"interrupted", "rollback", "work-grows", "lock"};
    for (size_t i = 0; i < COUNT_OF(ONCE); i++)
        if (string_equal(left->kind, ONCE[i]) && string_equal(right->kind, ONCE[i]) &&
            string_equal(left->migration, right->migration) && left->line == right->line)
            return 0;
    return compare_notices(left, right);
}

static int compare_indexes(const void *left, const void *right) {
    return COMPARE(*(const size_t *)left, *(const size_t *)right);
}

static void settle_migrations(Arena *arena, Report *report) {
    EACH (ReportMigration, migration, &report->migrations)
        setups_unite(arena, &migration->setups, &(SetupList){0});
    SORT(&report->migrations, compare_migration_names);
    FOLD(arena, &report->migrations, migration_identity, absorb_migration);
    SORT(&report->migrations, compare_migration_places);
}

static void settle_findings(Arena *arena, Report *report) {
    EACH (ReportFinding, finding, &report->findings)
        setups_unite(arena, &finding->setups, &(SetupList){0});
    SORT(&report->findings, compare_finding_merits);
    FOLD(arena, &report->findings, finding_identity, absorb_finding);
    SORT(&report->findings, compare_finding_places);
}

static void settle_gaps(Arena *arena, Report *report) {
    EACH (ReportGap, gap, &report->gaps)
        setups_unite(arena, &gap->setups, &(SetupList){0});
    SORT(&report->gaps, compare_gaps);
    FOLD(arena, &report->gaps, compare_gaps, absorb_gap);
}

void report_finish(Arena *arena, Report *report) {
    settle_migrations(arena, report);
    settle_findings(arena, report);
    settle_gaps(arena, report);
    SORT(&report->databases, compare_databases);
    FOLD(arena, &report->databases, database_identity, DISCARD);
    EACH (ReportChange, change, &report->changes)
        strings_settle(arena, &change->owners);
    SORT(&report->changes, compare_changes);
    FOLD(arena, &report->changes, compare_changes, absorb_change);
    SORT(&report->notices, compare_notices);
    FOLD(arena, &report->notices, compare_notice_topics, DISCARD);
    strings_settle(arena, &report->scope.tables);
    strings_settle(arena, &report->scope.promises);
    strings_settle(arena, &report->scope.regressions);
    strings_settle(arena, &report->scope.assumptions);
    SORT(&report->shards, compare_indexes);
    FOLD(arena, &report->shards, compare_indexes, DISCARD);
    if (report->shards.count == report->shard_count)
        report->shards.count = report->shard_count = 0;
}

void report_merge(Arena *arena, Report *report, const Report *part) {
    report->contracts_changed |= part->contracts_changed;
    APPEND(arena, &report->shards, &part->shards);
    APPEND(arena, &report->databases, &part->databases);
    APPEND(arena, &report->migrations, &part->migrations);
    APPEND(arena, &report->changes, &part->changes);
    APPEND(arena, &report->findings, &part->findings);
    APPEND(arena, &report->gaps, &part->gaps);
    APPEND(arena, &report->notices, &part->notices);
    report->scope.databases += part->scope.databases;
    report->scope.rows += part->scope.rows;
    APPEND(arena, &report->scope.tables, &part->scope.tables);
    APPEND(arena, &report->scope.promises, &part->scope.promises);
    APPEND(arena, &report->scope.regressions, &part->scope.regressions);
    APPEND(arena, &report->scope.assumptions, &part->scope.assumptions);
}
