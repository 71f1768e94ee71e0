/* What the head does to merged migrations, and what their runner makes of it. */
#include "private.h"

#include <string.h>

static bool same_record(const Runner *runner, const Migration *left, const Migration *right) {
    if (runner->by_version && left->version && right->version)
        return version_compare(runner, left->version, right->version) == 0;
    return string_equal(left->name, right->name);
}

/* A checkout may turn line ends into CRLF; the application's checksum sees the same on each run. */
static bool same_text(const char *left, const char *right) {
    for (;; left++, right++) {
        left += left[0] == '\r' && left[1] == '\n';
        right += right[0] == '\r' && right[1] == '\n';
        if (*left != *right || !*left)
            return *left == *right;
    }
}

typedef struct {
    Arena *arena;
    const History *base, *head;
    size_t *partner; /* for each of the head's, the base's migration that it is; or NONE */
    bool *kept;      /* for each of the base's */
    HistoryDiff diff;
} Matching;

typedef enum { MATCH_NAME, MATCH_RECORD, MATCH_SQL } MatchRule;

static bool matches(const Matching *matching, MatchRule rule, const Migration *old,
                    const Migration *new) {
    if (rule == MATCH_SQL)
        return migrations_equivalent(matching->arena, old, new);
    return (rule == MATCH_RECORD || string_equal(old->name, new->name)) &&
           same_record(matching->head->runner, old, new);
}

static void add(Matching *matching, Amendment amendment) {
    PUSH(matching->arena, &matching->diff.amendments, amendment);
}

static void match(Matching *matching, MatchRule rule) {
    const MigrationList *base = &matching->base->migrations;
    const MigrationList *head = &matching->head->migrations;
    for (size_t old = 0; old < base->count; old++)
        for (size_t step = 0; step < head->count && !matching->kept[old]; step++) {
            size_t new = (old + step) % head->count;
            if (matching->partner[new] == NONE &&
                matches(matching, rule, &base->items[old], &head->items[new])) {
                matching->partner[new] = old;
                matching->kept[old] = true;
            }
        }
}

static Matching matching_start(Arena *arena, const History *base, const History *head) {
    Matching matching = {arena,
                         base,
                         head,
                         NEW_ARRAY(arena, size_t, head->migrations.count),
                         NEW_ARRAY(arena, bool, base->migrations.count),
                         {{0}, {0}}};
    for (size_t i = 0; i < head->migrations.count; i++)
        matching.partner[i] = NONE;
    return matching;
}

static void classify_merged(Matching *matching, size_t position) {
    const Runner *runner = matching->head->runner;
    const Migration *new = &matching->head->migrations.items[position];
    const Migration *old = &matching->base->migrations.items[matching->partner[position]];
    if (!same_record(runner, old, new)) {
        bool late =
            runner->late == REACTION_SKIPS && position + 1 < matching->head->migrations.count &&
            version_compare(
                runner, new->version,
                matching->base->migrations.items[matching->base->migrations.count - 1].version) <=
                0;
        /* The runner takes it for a new migration, unless it skips it. */
        if (!late)
            add(matching, (Amendment){AMENDMENT_RENAMED, new, old, runner->removed, true});
    } else if (same_text(old->text, new->text)) {
        return;
    } else if (pattern_matches(runner->repeatable, new->name)) {
        PUSH(matching->arena, &matching->diff.pending, position);
    } else {
        add(matching, (Amendment){AMENDMENT_EDITED, new, old, runner->edited,
                                  migrations_equivalent(matching->arena, old, new)});
    }
}

/* The merged migration that a runner would compare a new one with: its newest. */
static const Migration *newest_merged(const Matching *matching) {
    const Runner *runner = matching->head->runner;
    const Migration *newest = NULL;
    EACH (const Migration, old, &matching->base->migrations)
        if (old->version &&
            (!newest || version_compare(runner, old->version, newest->version) >= 0))
            newest = old;
    return newest;
}

/* Merged files that share a version show that the real runner does not mind. */
static bool versions_repeat(const Matching *matching) {
    const MigrationList *base = &matching->base->migrations;
    for (size_t i = 1; i < base->count; i++)
        if (base->items[i].version &&
            version_compare(matching->head->runner, base->items[i - 1].version,
                            base->items[i].version) == 0)
            return true;
    return false;
}

static void classify_new(Matching *matching, size_t position) {
    const Runner *runner = matching->head->runner;
    const MigrationList *head = &matching->head->migrations;
    const Migration *new = &head->items[position];
    const Migration *newest = newest_merged(matching);
    PUSH(matching->arena, &matching->diff.pending, position);
    if (pattern_matches(runner->repeatable, new->name))
        return;
    for (size_t i = 0; i < head->count && runner->order != ORDER_JOURNAL; i++)
        if (i != position && (i < position || matching->partner[i] != NONE) && new->version &&
            (runner->by_version || runner->edited == REACTION_REFUSES) &&
            version_compare(runner, new->version, head->items[i].version) == 0) {
            if (!versions_repeat(matching))
                add(matching,
                    (Amendment){AMENDMENT_CLASHING, new, &head->items[i], REACTION_REFUSES, false});
            return;
        }
    int order = newest ? version_compare(runner, new->version, newest->version) : 1;
    if (runner->late != REACTION_IGNORES && !pattern_matches(runner->any_order, new->name) &&
        order <= 0) {
        add(matching, (Amendment){AMENDMENT_UNDERCUT, new, newest, runner->late, false});
        return;
    }
    for (size_t i = position + 1; i < head->count; i++)
        if (matching->partner[i] != NONE &&
            !pattern_matches(runner->repeatable, head->items[i].name)) {
            add(matching,
                (Amendment){AMENDMENT_UNDERCUT, new, &head->items[i], REACTION_IGNORES, false});
            return;
        }
}

static void add_removed(Matching *matching) {
    const MigrationList *base = &matching->base->migrations;
    for (size_t i = 0; i < base->count; i++)
        if (!matching->kept[i])
            add(matching, (Amendment){AMENDMENT_REMOVED, &base->items[i], &base->items[i],
                                      matching->head->runner->removed, false});
}

HistoryDiff history_diff(Arena *arena, const History *base, const History *head) {
    Matching matching = matching_start(arena, base, head);
    match(&matching, MATCH_NAME);
    match(&matching, MATCH_RECORD);
    match(&matching, MATCH_SQL);
    for (size_t i = 0; i < head->migrations.count; i++)
        if (matching.partner[i] == NONE)
            classify_new(&matching, i);
        else
            classify_merged(&matching, i);
    add_removed(&matching);
    return matching.diff;
}

HistoryDiff history_diff_converted(Arena *arena, const History *base, const History *head) {
    Matching matching = matching_start(arena, base, head);
    match(&matching, MATCH_SQL);
    for (size_t i = 0; i < head->migrations.count; i++)
        if (matching.partner[i] == NONE)
            PUSH(arena, &matching.diff.pending, i);
    add_removed(&matching);
    return matching.diff;
}

static const char *subject_of(Arena *arena, const Migration *migration) {
    char *subject = string_copy(arena, migration->name);
    for (char *space = subject; (space = strpbrk(space, " \t\n"));)
        *space = '_';
    return subject;
}

static void describe(Arena *arena, const char *runner, const Amendment *amendment,
                     Finding *finding) {
    const char *other = amendment->other->name;
    bool refuses = amendment->reaction == REACTION_REFUSES;
    switch (amendment->kind) {
    case AMENDMENT_EDITED:
        finding->headline = "was edited after it was merged";
        finding->cause = string_format(
            arena,
            refuses ? "Its checksum changes, so %s refuses every database that ran it."
                    : "A database that ran it never sees the edit, because %s runs it once.",
            runner);
        finding->hint = "Restore the file, and make the change in a new migration.";
        break;
    case AMENDMENT_REMOVED:
        finding->headline = "was removed after it was merged";
        finding->cause =
            refuses ? string_format(
                          arena, "Once it is gone, %s refuses every database that ran it.", runner)
                    : "A database that ran it keeps its effects.";
        finding->hint = "Restore the file, and undo its effects in a new migration.";
        break;
    case AMENDMENT_RENAMED:
        finding->headline = "was renamed or renumbered after it was merged";
        finding->cause =
            string_format(arena,
                          refuses ? "Databases recorded it as `%s`, so %s refuses them."
                                  : "Databases recorded it as `%s`, so %s runs it on them again.",
                          other, runner);
        finding->hint = "Give it back its name and its number.";
        break;
    case AMENDMENT_UNDERCUT:
        finding->headline = amendment->reaction == REACTION_SKIPS
                                ? "never runs on an upgraded database"
                                : "sorts before a merged migration";
        finding->cause = string_format(
            arena,
            refuses ? "It is older than `%s`, so %s refuses every database that ran that one."
            : amendment->reaction == REACTION_SKIPS
                ? "It is older than `%s`, so %s silently skips it wherever that one ran."
                : "A new database runs it before `%s`, and %s runs it afterwards on an upgraded "
                  "one.",
            other, runner);
        finding->hint = "Generate it again, or renumber it, so that it comes last.";
        break;
    case AMENDMENT_CLASHING:
        finding->headline = "has the version of another migration";
        finding->cause = string_format(
            arena, "It has the version of `%s`, and %s takes only one of them.", other, runner);
        finding->hint = "Renumber it, so that it comes last.";
        break;
    }
}

bool amendment_finding(Arena *arena, const History *history, const Amendment *amendment,
                       const char *difference, Finding *finding) {
    *finding = (Finding){
        .kind = KIND_HISTORY_CHANGED,
        .subject = subject_of(arena, amendment->migration),
        .migration = amendment->migration->path,
        .promise = "Merged migrations stay as they are, and new ones come after them.",
        .witness = {.sql = ""},
    };
    describe(arena, history->runner->title, amendment, finding);
    if (amendment->reaction != REACTION_IGNORES || amendment->kind == AMENDMENT_RENAMED)
        return true;
    if (!difference || amendment->same_sql)
        return false;
    finding->cause = string_format(arena, "%s %s", finding->cause, difference);
    return true;
}

Notice amendment_notice(Arena *arena, const Amendment *amendment) {
    Finding words = {0};
    describe(arena, "", amendment, &words);
    return (Notice){
        "history-amended", subject_of(arena, amendment->migration), amendment->migration->path, 0,
        string_format(arena,
                      amendment->same_sql
                          ? "It %s, and still runs the same statements."
                          : "It %s. No difference was found between new and upgraded databases.",
                      words.headline)};
}
