/* Applying decisions to findings and gaps, and saying which decisions no longer do anything. */
#include "gate_private.h"

#include "sqlwitness/digest.h"
#include "sqlwitness/nearest.h"

#include <string.h>

static bool listed(Arena *arena, const DecisionList *decisions, const Decision *decision) {
    EACH (const Decision, other, decisions)
        if (string_equal(other->path, decision->path) &&
            string_equal(digest_text(arena, other->text), digest_text(arena, decision->text)))
            return true;
    return false;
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
    /* A merged line is new again once the SQL around it changes. */
    if (lines.count && migration->merged &&
        string_equal(digest_sql(arena, migration->merged), digest_sql(arena, migration->text)))
        decisions_in_sql(arena, migration->path, migration->merged, &merged, &ignored);
    EACH (const Decision, line, &lines)
        PUSH(arena, &gate->rulings,
             (Ruling){*line, migration, false,
                      listed(arena, &merged, line) ? NULL : change_id(arena, line)});
    return true;
}

bool gate_read_decisions(Gate *gate, Arena *arena, Error *error) {
    EACH (const Decision, decision, &gate->head.decisions) {
        Ruling ruling = {.decision = *decision};
        if (!listed(arena, &gate->base.decisions, decision))
            ruling.change = change_id(arena, decision);
        if (decision->migration) {
            const MigrationFile *migration = gate_migration(gate, decision->migration);
            /* A removed file is named exactly, and never by another of the same name. */
            if (string_equal(decision->digest, digest_sql(arena, NULL)) && migration &&
                !string_equal(migration->path, decision->migration))
                migration = NULL;
            ruling.migration = migration;
            ruling.lapsed = !string_equal(decision->digest,
                                          digest_sql(arena, migration ? migration->text : NULL));
        }
        PUSH(arena, &gate->rulings, ruling);
    }
    EACH (const MigrationFile, migration, &gate->sources.migrations)
        if (migration->text && !read_lines(gate, arena, migration, error))
            return false;
    return true;
}

static const char *ruled_path(const Ruling *ruling) {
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

static bool is_used(const Report *report, const Ruling *ruling, Selector selector) {
    if (!selector.subject)
        EACH (const ReportGap, gap, &report->gaps)
            if (string_equal(gap->acceptance.path, ruling->decision.path))
                return true;
    EACH (const ReportFinding, entry, &report->findings)
        if (string_equal(entry->finding.migration, ruled_path(ruling)) &&
            selector_equal(selector, (Selector){entry->finding.kind, entry->finding.subject}))
            return true;
    return false;
}

static bool mentions(const char *sql, const char *name) {
    Scanner scanner = {.next = sql, .line = 1};
    if (sql && name_contains(sql, name))
        for (Token token; (token = sql_scan(&scanner)).kind != TOKEN_END;)
            if (token_names(&token, name))
                return true;
    return false;
}

static bool is_mentioned(const Gate *gate, const char *name) {
    EACH (const MigrationFile, migration, &gate->sources.migrations)
        if (mentions(migration->text, name))
            return true;
    return mentions(gate->sources.schema, name);
}

/* A subject that no SQL has ever named can't be a finding that was fixed. */
static bool is_typo(const Gate *gate, Arena *arena, Selector selector) {
    const char *subject = selector.subject;
    if (!subject || selector.kind == KIND_HISTORY_CHANGED)
        return false;
    if (selector.kind == KIND_PROMISE_BROKEN)
        return !gate_standing(gate, subject);
    if (selector.kind == KIND_RESULTS_DIFFER) {
        subject = difference_subject(subject);
        if (!subject || string_equal(subject, "outcome") || string_starts(subject, "sqlite_"))
            return !subject;
    }
    const char *dot = strchr(subject, '.');
    return !is_mentioned(gate, subject) && !gate_migration(gate, subject) &&
           !(dot && is_mentioned(gate, dot + 1) &&
             is_mentioned(gate, string_slice(arena, subject, (size_t)(dot - subject))));
}

static const char *open_findings_hint(Arena *arena, const Report *report, const char *path,
                                      const char *typed) {
    StringList open = {0};
    EACH (const ReportFinding, entry, &report->findings)
        if (string_equal(entry->finding.migration, path) && !entry->acceptance.reason)
            names_add(
                arena, &open,
                selector_text(arena, (Selector){entry->finding.kind, entry->finding.subject}));
    return nearest_hint(arena, typed, &open);
}

static bool was_searched(const Report *report, const char *path) {
    EACH (const ReportMigration, migration, &report->migrations)
        if (string_equal(migration->path, path) && !migration->unchecked)
            return true;
    return false;
}

static bool review_ruling(const Gate *gate, Arena *arena, const Ruling *ruling, Report *report,
                          Error *error) {
    const Decision *decision = &ruling->decision;
    const char *path = ruled_path(ruling);
    const bool searched = was_searched(report, path);
    if (!path || !(searched || ruling->change || (ruling->lapsed && report->whole_history)))
        return true;
    EACH (const Selector, selector, &decision->selectors) {
        const char *text = selector_text(arena, *selector);
        Notice notice = {"decision-lapsed", text, decision->path, decision->line, NULL};
        if (ruling->lapsed) {
            notice.message =
                string_format(arena, "The decision to accept `%s` has lapsed: `%s` %s.", text, path,
                              ruling->migration ? "has changed since" : "is gone");
        } else if (searched && !is_used(report, ruling, *selector)) {
            const char *hint = open_findings_hint(arena, report, path, text);
            if (ruling->change && is_typo(gate, arena, *selector))
                return fail_at(error, decision->path, decision->line,
                               "`%s` accepts nothing, because there is no `%s`%s", text,
                               selector->subject, hint);
            /* `audit` and `compare` find differences that a check does not look for. */
            if (selector->kind == KIND_RESULTS_DIFFER)
                continue;
            notice.kind = "decision-unused";
            notice.message = sentence_ended(
                arena, string_format(arena, "The decision to accept `%s` matches nothing%s", text,
                                     *hint ? hint : ", and can go"));
        }
        if (notice.message)
            PUSH(arena, &report->notices, notice);
    }
    return true;
}

bool gate_review_decisions(const Gate *gate, Arena *arena, Report *report, Error *error) {
    EACH (const Ruling, ruling, &gate->rulings)
        if (!review_ruling(gate, arena, ruling, report, error))
            return false;
    return true;
}
