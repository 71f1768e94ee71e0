/* Applying decisions to findings and gaps. */
#include "gate_private.h"

#include "sqlwitness/digest.h"

/* The same for a decision on both sides, however each saved it. */
static const char *identity(Arena *arena, const Decision *decision) {
    return string_format(arena, "%s %s", digest_text(arena, decision->text), decision->path);
}

static Lookup identities(Arena *arena, const DecisionList *decisions) {
    Lookup known = {0};
    EACH (const Decision, decision, decisions)
        lookup_add(arena, &known, identity(arena, decision), 0);
    return known;
}

static const char *change_id(Arena *arena, const Decision *decision) {
    return string_format(arena, "decision:%s:%d", decision->path, decision->line);
}

static bool read_lines(Gate *gate, Arena *arena, const MigrationFile *migration, Error *error) {
    DecisionList lines = {0};
    DecisionList merged = {0};
    Error cause;
    Error ignored;
    if (!decisions_in_sql(arena, migration->path, migration->text, &lines, &cause)) {
        if (!string_equal(migration->text, migration->merged))
            return fail(error, "%s", cause.message);
        PUSH(arena, &gate->notices,
             (Notice){"decision-unused", migration->path, migration->path, 0,
                      string_format(arena, "This line accepts nothing: %s",
                                    sentence_ended(arena, cause.message))});
    }
    if (gate->rulings.count + lines.count > MAX_DECISIONS)
        return fail_at(error, migration->path, 0, "too many decisions: the limit is %d",
                       MAX_DECISIONS);
    /* A merged line is new again once the SQL around it changes. */
    if (lines.count && migration->merged &&
        string_equal(digest_sql(arena, migration->merged), digest_sql(arena, migration->text)))
        decisions_in_sql(arena, migration->path, migration->merged, &merged, &ignored);
    const Lookup old = identities(arena, &merged);
    EACH (const Decision, line, &lines)
        PUSH(arena, &gate->rulings,
             (Ruling){*line, migration, false,
                      lookup_has(&old, identity(arena, line)) ? NULL : change_id(arena, line)});
    return true;
}

/* `digests` has room for each migration's. `migration` may be NULL. */
static const char *digest_once(const Gate *gate, Arena *arena, const MigrationFile *migration,
                               String *digests) {
    if (!migration)
        return digest_sql(arena, NULL);
    String *digest = &digests[migration - gate->sources.migrations.items];
    return *digest ? *digest : (*digest = digest_sql(arena, migration->text));
}

bool gate_read_decisions(Gate *gate, Arena *arena, Error *error) {
    const Lookup old = identities(arena, &gate->base.decisions);
    String *digests = NEW_ARRAY(arena, String, gate->sources.migrations.count);
    EACH (const Decision, decision, &gate->head.decisions) {
        Ruling ruling = {.decision = *decision};
        if (!lookup_has(&old, identity(arena, decision)))
            ruling.change = change_id(arena, decision);
        if (decision->migration) {
            const MigrationFile *migration = gate_migration(gate, decision->migration);
            /* A removed file is named exactly, and never by another of the same name. */
            if (string_equal(decision->digest, digest_sql(arena, NULL)) && migration &&
                !string_equal(migration->path, decision->migration))
                migration = NULL;
            ruling.migration = migration;
            ruling.lapsed =
                !string_equal(decision->digest, digest_once(gate, arena, migration, digests));
        }
        PUSH(arena, &gate->rulings, ruling);
    }
    EACH (const MigrationFile, migration, &gate->sources.migrations)
        if (migration->text && !read_lines(gate, arena, migration, error))
            return false;
    return true;
}

const char *ruled_path(const Ruling *ruling) {
    return ruling->migration ? ruling->migration->path : ruling->decision.migration;
}

static Acceptance acceptance_of(const Gate *gate, const char *path, Selector wanted) {
    Acceptance found = {0};
    EACH (const Ruling, ruling, &gate->rulings) {
        const Decision *decision = &ruling->decision;
        if (!path || ruling->lapsed || !string_equal(ruled_path(ruling), path))
            continue;
        /* One that is merged awaits no owner, so it goes first. */
        EACH (const Selector, selector, &decision->selectors)
            if (selector_equal(*selector, wanted) && (!found.reason || !ruling->change))
                found = (Acceptance){decision->reason, decision->stamp.by, decision->path,
                                     decision->line, ruling->change};
    }
    return found;
}

static const char *approval_behind(const Gate *gate, const Finding *finding) {
    const Standing *standing =
        finding->kind == KIND_PROMISE_BROKEN ? gate_standing(gate, finding->subject) : NULL;
    if (!standing)
        return NULL;
    const PromiseApproval *approval =
        standing_approved(standing) ? standing->head_approval : standing->base_approval;
    return approval ? approval->text : NULL;
}

ReportFinding gate_finding(const Gate *gate, Arena *arena, const GateDeploy *deploy,
                           const SearchTask *task, const Finding *finding) {
    ReportFinding entry = {.finding = *finding};
    entry.acceptance =
        acceptance_of(gate, finding->migration, (Selector){finding->kind, finding->subject});
    if (!deploy || !task || !finding->witness.sql || !finding->migration)
        return entry;
    entry.receipt = receipt_make(arena, task, finding, approval_behind(gate, finding));
    const MigrationFile *file = gate_migration(gate, finding->migration);
    Regression regression =
        regression_make(arena, finding, file ? migration_name(file) : path_name(finding->migration),
                        &deploy->files);
    EACH (const Regression, saved, &gate->head.regressions)
        if (string_equal(saved->input.name, finding->regression))
            regression.path = saved->path;
    entry.regression = (ReportFile){regression.path, regression.text};
    return entry;
}

ReportGap gate_gap(const Gate *gate, const GateDeploy *deploy, const Gap *gap) {
    const Selector unchecked = {.kind = KIND_COUNT};
    ReportGap entry = {.gap = *gap, .acceptance = acceptance_of(gate, gap->migration, unchecked)};
    EACH (const Regression, regression, &gate->head.regressions)
        if (string_equal(regression->input.name, gap->migration))
            entry.gap.migration = regression->path;
    /* A gap that names none of the deploy's files belongs to them all. */
    if (deploy && !(gap->migration && strings_contain(&deploy->files, gap->migration)))
        EACH (const String, path, &deploy->files)
            if (!entry.acceptance.reason)
                entry.acceptance = acceptance_of(gate, *path, unchecked);
    return entry;
}
