/* The sixth stage: which mistakes in the migration its promises and regressions would catch. */
#include "auditor.h"

#include "sqlwitness/mutant.h"

/* Past this many, an even sample of a deploy's mutants is measured. */
enum { MOST_MUTANTS = 200 };

/* One mutant on trial. */
typedef struct {
    const Auditor *auditor;
    const AuditedDeploy *deploy;
    const SearchTask *tasks; /* for each way, passing over what the candidate itself shows */
    Arena *scratch;
    const Step *original;
    MutantRecord record;
    const char *selector; /* of the difference that tells it apart */
} Measure;

static const char *kept(const Measure *measure, const char *text) {
    return text ? string_copy(measure->auditor->arena, text) : NULL;
}

static Arm mutated(const Measure *measure, const Way *way) {
    Arm arm = way->task->arm;
    arm.steps.items = arena_clone(measure->scratch, arm.steps.items, arm.steps.count,
                                  arm.steps.count, sizeof(Step));
    bool done = false;
    EACH (Step, step, &arm.steps)
        if (step->sql == measure->original->sql ||
            (!done && step->line == measure->original->line &&
             string_equal(step->file, measure->original->file) &&
             string_equal(step->sql, measure->original->sql))) {
            step->sql = measure->record.mutated;
            done = true;
        }
    return arm;
}

static SearchTask task_of(const Measure *measure, const Way *way) {
    SearchTask task = measure->tasks[way - measure->deploy->ways.items];
    task.arm = mutated(measure, way);
    return task;
}

static bool search_for_killer(Measure *measure, const SearchTask *task) {
    SearchResult result;
    if (!search_run(measure->scratch, task, &result, measure->auditor->error))
        return false;
    EACH (const Finding, finding, &result.findings)
        if (!task->other || finding->regression) {
            const Selector killer = {finding->kind, finding->subject};
            measure->record.fate = MUTANT_KILLED;
            measure->record.killer = kept(measure, selector_text(measure->scratch, killer));
        }
    return true;
}

/* The very search of a check, and then the regressions that take the base to replay. */
static bool try_to_kill(Measure *measure, const Way *way) {
    SearchTask task = task_of(measure, way);
    const Arm arm = task.arm;
    task.hasty = true;
    if (!search_for_killer(measure, &task))
        return false;
    bool compares = false;
    EACH (const SavedInput, saved, &task.saved)
        compares |= saved->kind == KIND_RESULTS_DIFFER;
    task.arm = way->base;
    task.other = &arm;
    task.budget = 0;
    task.hasty = false;
    return !compares || measure->record.killer || search_for_killer(measure, &task);
}

static bool try_to_tell_apart(Measure *measure, const Way *way) {
    const Arm arm = mutated(measure, way);
    SearchTask task = *way->task;
    SearchResult result;
    task.other = &arm;
    task.single = true;
    task.arm_name = "the original";
    task.other_name = "this mistake";
    if (!search_rules(measure->scratch, &task, &task.arm, (RuleList){0}, &result,
                      measure->auditor->error))
        return false;
    const Finding *best = NULL;
    EACH (const Finding, finding, &result.findings)
        if (!best || !best->witness.sql ||
            (finding->witness.sql && finding->witness.rows < best->witness.rows))
            best = finding;
    if (best || result.gaps.count)
        measure->record.fate = MUTANT_SURVIVED;
    if (best) {
        measure->selector = best->subject;
        measure->record.difference = kept(measure, best->cause);
        measure->record.witness = kept(measure, best->witness.sql);
    }
    return true;
}

/* The drafts that other survivors want, or else the rest. With `replays`, only the database that
 * told the mutant apart is tried, on those that look at the difference. Restatements come last and
 * kill the most, so the last that breaks is taken, and few drafts need approving. */
static bool try_drafts(Measure *measure, const Way *way, bool wanted, bool replays) {
    Hypothesis *hypotheses = measure->auditor->record->hypotheses.items;
    const AuditedDeploy *deploy = measure->deploy;
    SearchTask task = task_of(measure, way);
    SearchResult result = {0};
    task.hasty = true;
    task.budget = replays ? 0 : task.budget;
    task.rules = (RuleList){0};
    task.saved.count = task.saved.capacity = 0;
    EACH (const Conjecture, conjecture, &deploy->conjectures) {
        const Rule *rule = &conjecture->rule;
        if (hypotheses[conjecture->record].wanted != wanted ||
            (replays && !rule_covers(measure->scratch, &deploy->subject, rule, measure->selector)))
            continue;
        PUSH(measure->scratch, &task.rules, *rule);
        if (replays)
            PUSH(measure->scratch, &task.saved,
                 (SavedInput){"", measure->record.witness, KIND_PROMISE_BROKEN, rule->name});
    }
    if (task.rules.count && !search_run(measure->scratch, &task, &result, measure->auditor->error))
        return false;
    Hypothesis *draft = NULL;
    EACH (const Conjecture, conjecture, &deploy->conjectures)
        if (result_breaks(&result, &conjecture->rule))
            draft = &hypotheses[conjecture->record];
    if (draft) {
        draft->wanted = true;
        measure->record.draft = draft->name;
    }
    return true;
}

/* One replay usually spares a search. */
static bool find_draft(Measure *measure, const Way *way) {
    for (int replays = measure->record.witness != NULL; replays >= 0; replays--)
        for (int wanted = 1; wanted >= 0; wanted--)
            if (!measure->record.draft && !try_drafts(measure, way, wanted, replays))
                return false;
    return true;
}

/* A mutant counts as equivalent until something shows otherwise. */
static bool measure_mutant(Measure *measure) {
    const MutantRecord *record = &measure->record;
    EACH (const Way, way, &measure->deploy->ways)
        if (record->fate == MUTANT_EQUIVALENT && !try_to_kill(measure, way))
            return false;
    EACH (const Way, way, &measure->deploy->ways) {
        if (record->fate != MUTANT_EQUIVALENT)
            break;
        if (!try_to_tell_apart(measure, way))
            return false;
        if (record->difference && !find_draft(measure, way))
            return false;
    }
    PUSH(measure->auditor->arena, &measure->auditor->record->mutants, *record);
    return true;
}

static bool measure_deploy(const Auditor *auditor, const AuditedDeploy *deploy,
                           size_t *unmeasured) {
    const Arm *arm = deploy->subject.arm;
    const MutantList mutants = mutants_make(auditor->arena, arm);
    const size_t count = mutants.count < MOST_MUTANTS ? mutants.count : MOST_MUTANTS;
    *unmeasured += mutants.count - count;
    SearchTask *tasks = NEW_ARRAY(auditor->arena, SearchTask, deploy->ways.count);
    for (size_t i = 0; i < deploy->ways.count; i++)
        tasks[i] = task_beyond_report(auditor, deploy->ways.items[i].task);
    bool measured = true;
    for (size_t i = 0; measured && i < count; i++) {
        const Mutant *mutant = &mutants.items[i * mutants.count / count];
        const Step *step = &arm->steps.items[mutant->step];
        Measure measure = {.auditor = auditor,
                           .deploy = deploy,
                           .tasks = tasks,
                           .scratch = arena_new(),
                           .original = step,
                           .record = {.fate = MUTANT_EQUIVALENT,
                                      .mutation = mutation_name(mutant->mutation),
                                      .change = mutant->change,
                                      .migration = step->file,
                                      .line = step->line,
                                      .statement = step->sql,
                                      .mutated = mutant->steps.items[mutant->step].sql}};
        measured = measure_mutant(&measure);
        arena_free(measure.scratch);
    }
    return measured;
}

static const char *obstacle_to_mutation(const Auditor *auditor) {
    const Report *report = auditor->report;
    EACH (const ReportFinding, entry, &report->findings)
        if (report_gates(report, entry) && entry->finding.regression)
            return "a saved regression fails";
    EACH (const ReportFinding, entry, &report->findings)
        if (report_gates(report, entry) && entry->finding.kind == KIND_RESULTS_DIFFER &&
            entry->regression.path)
            return "the regression of an unexpected difference fails";
    EACH (const AuditedDeploy, deploy, &auditor->deploys) {
        if (!deploy->subject.ends.after)
            return "the candidate does not run";
        if (deploy->subject.arm->executor)
            return "the migration is written in code";
    }
    return NULL;
}

bool audit_mutants(Auditor *auditor) {
    const char *obstacle = obstacle_to_mutation(auditor);
    size_t unmeasured = 0;
    EACH (const AuditedDeploy, deploy, &auditor->deploys)
        if (!obstacle && !measure_deploy(auditor, deploy, &unmeasured))
            return false;
    size_t fates[MUTANT_EQUIVALENT + 1] = {0};
    EACH (const MutantRecord, mutant, &auditor->record->mutants)
        fates[mutant->fate]++;
    stage_count(auditor, AUDIT_MUTATE, "killed", fates[MUTANT_KILLED]);
    stage_count(auditor, AUDIT_MUTATE, "survived", fates[MUTANT_SURVIVED]);
    stage_count(auditor, AUDIT_MUTATE, "equivalent", fates[MUTANT_EQUIVALENT]);
    if (unmeasured)
        stage_count(auditor, AUDIT_MUTATE, "not measured", unmeasured);
    if (obstacle)
        stage_block(auditor, AUDIT_MUTATE, obstacle);
    else
        stage_end(auditor, AUDIT_MUTATE, fates[MUTANT_SURVIVED] ? "a mutant survives" : NULL);
    return true;
}
