/* The first stage: whether the base is fit to measure anything against. */
#include "auditor.h"

/* Whether a table takes rows shows in the first few databases. */
enum { FILLING_BUDGET = 4 };

typedef struct {
    size_t tables, filled;
    size_t promises, seeing;
} Census;

/* It holds wherever nothing runs. Its queries differ in spelling, so that it is not skipped as one
 * that nothing could break. */
static Rule watching(Arena *arena, Rule rule, const char *query) {
    rule.kind = RULE_KEEPS;
    rule.before = query;
    rule.after = string_format(arena, " %s", query);
    rule.fallback_after = NULL;
    return rule;
}

static void add_notice(const Auditor *auditor, const char *subject, const char *message) {
    PUSH(auditor->arena, &auditor->report->notices, (Notice){"base", subject, NULL, 0, message});
}

static bool fill_tables(const Auditor *auditor, const AuditedDeploy *deploy, const Arm *idle,
                        Census *census) {
    Arena *arena = auditor->arena;
    SearchTask task = *deploy->ways.items[0].task;
    RuleList rules = {0};
    SearchResult result = {0};
    EACH (const Table, table, &deploy->subject.before.tables) {
        const Rule rule = {
            .name = table->name, .sentence = "", .assumptions = task.assumptions, .file = ""};
        const char *query = string_format(arena, "SELECT 1 FROM %s", sql_name(arena, table->name));
        if (!table->module && names_find(&task.runner_tables, table->name) == NONE)
            PUSH(arena, &rules, watching(arena, rule, query));
    }
    task.budget = task.budget < FILLING_BUDGET ? task.budget : FILLING_BUDGET;
    if (rules.count && !search_rules(arena, &task, idle, rules, &result, auditor->error))
        return false;
    census->tables += rules.count;
    EACH (const Rule, rule, &rules)
        if (names_find(&result.tables, rule->name) != NONE)
            census->filled++;
        else
            add_notice(auditor, rule->name,
                       string_format(arena, "No legal row could be made for %s.",
                                     as_code(arena, rule->name)));
    return true;
}

/* A promise with no `before` looks at the new schema alone, so the scan answers for it. */
static bool show_rows(const Auditor *auditor, const AuditedDeploy *deploy, const Arm *idle,
                      Census *census) {
    Arena *arena = auditor->arena;
    const SearchTask *task = deploy->ways.items[0].task;
    RuleList rules = {0};
    SearchResult result = {0};
    EACH (const Rule, rule, &task->rules)
        if (rule->before)
            PUSH(arena, &rules, watching(arena, *rule, rule->before));
    if (rules.count && !search_rules(arena, task, idle, rules, &result, auditor->error))
        return false;
    EACH (const Rule, rule, &task->rules) {
        bool blind = result_never_tests(&result, rule);
        EACH (const ReportGap, entry, &auditor->report->gaps)
            blind |= !rule->before && string_equal(entry->gap.migration, rule->file);
        census->promises++;
        census->seeing += !blind;
    }
    return true;
}

static bool is_deployed(const Auditor *auditor, const char *path) {
    EACH (const AuditedDeploy, deploy, &auditor->deploys)
        if (strings_contain(&deploy->deploy.files, path))
            return true;
    return false;
}

static bool belongs_to_candidate(const Auditor *auditor, const char *regression) {
    EACH (const AuditedDeploy, deploy, &auditor->deploys)
        EACH (const SavedInput, saved, &deploy->ways.items[0].task->saved)
            if (string_equal(saved->name, regression))
                return true;
    return false;
}

/* Says how many fail. */
static size_t count_regressions(const Auditor *auditor) {
    const Report *report = auditor->report;
    size_t passing = 0;
    size_t failing = 0;
    EACH (const String, name, &report->scope.regressions) {
        bool fails = false;
        EACH (const ReportFinding, entry, &report->findings)
            fails |= string_equal(entry->finding.regression, *name) && report_gates(report, entry);
        if (!belongs_to_candidate(auditor, *name))
            *(fails ? &failing : &passing) += 1;
    }
    stage_count(auditor, AUDIT_BASE, "regressions passed", passing);
    if (failing)
        stage_count(auditor, AUDIT_BASE, "regressions failed", failing);
    return failing;
}

bool audit_base(Auditor *auditor) {
    Census census = {0};
    EACH (const AuditedDeploy, deploy, &auditor->deploys) {
        const Arm *arm = &deploy->ways.items[0].task->arm;
        const Arm idle = {.driver = arm->driver, .base = arm->base};
        if (!fill_tables(auditor, deploy, &idle, &census) ||
            !show_rows(auditor, deploy, &idle, &census))
            return false;
    }
    size_t replayed = 0;
    EACH (const GateMigration, migration, &auditor->plan.migrations)
        replayed += !is_deployed(auditor, migration->path);
    stage_count(auditor, AUDIT_BASE, "migrations replayed", replayed);
    stage_count(auditor, AUDIT_BASE, "tables filled", census.filled);
    stage_count(auditor, AUDIT_BASE, "promises that see rows", census.seeing);
    const size_t failing = count_regressions(auditor);
    stage_end(auditor, AUDIT_BASE,
              failing                           ? "a regression fails"
              : census.seeing < census.promises ? "a promise sees no row"
              : census.filled < census.tables   ? "a table could not be filled"
                                                : NULL);
    return true;
}
