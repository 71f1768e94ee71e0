/* The sixth stage: which mistakes in the migration its promises and regressions would catch. */
#include "auditor.h"

#include "sqlwitness/mutant.h"

/* Past this many, an even sample of a deploy's mutants is measured. */
enum { MOST_MUTANTS = 200 };

typedef struct {
    size_t record;     /* its position among the audit's mutants */
    IndexList killers; /* positions among the hypotheses */
} Survivor;

typedef LIST(Survivor) SurvivorList;

/* One mutant on trial. */
typedef struct {
    const Auditor *auditor;
    const AuditedDeploy *deploy;
    Arena *scratch;
    const Step *original;
    MutantRecord record;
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

/* What the candidate itself shows kills nothing. A promise is the most telling killer. */
static void look_for_killer(Measure *measure, const SearchResult *result) {
    EACH (const Finding, finding, &result->findings)
        if (!auditor_knows(measure->auditor, finding) &&
            (finding->kind != KIND_RESULTS_DIFFER || finding->regression) &&
            (!measure->record.killer || finding->kind == KIND_PROMISE_BROKEN)) {
            measure->record.fate = MUTANT_KILLED;
            measure->record.killer =
                kept(measure,
                     selector_text(measure->scratch, (Selector){finding->kind, finding->subject}));
        }
}

/* The very search of a check, and then the regressions that take the base to replay. */
static bool try_to_kill(Measure *measure, const Way *way) {
    SearchTask task = *way->task;
    SearchResult result;
    const Arm arm = mutated(measure, way);
    task.arm = arm;
    /* The first finding will do, unless the candidate has some of its own. */
    task.hasty = !measure->deploy->has_findings;
    if (!search_run(measure->scratch, &task, &result, measure->auditor->error))
        return false;
    look_for_killer(measure, &result);
    task.hasty = false;
    bool compares = false;
    EACH (const SavedInput, saved, &task.saved)
        compares |= saved->kind == KIND_RESULTS_DIFFER;
    if (!compares || measure->record.killer)
        return true;
    task.arm = way->base;
    task.other = &arm;
    task.budget = 0;
    if (!search_run(measure->scratch, &task, &result, measure->auditor->error))
        return false;
    look_for_killer(measure, &result);
    return true;
}

static bool try_to_tell_apart(Measure *measure, const Way *way) {
    const Arm arm = mutated(measure, way);
    SearchTask task = *way->task;
    SearchResult result;
    task.other = &arm;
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
        measure->record.difference = kept(measure, best->cause);
        measure->record.witness = kept(measure, best->witness.sql);
    }
    return true;
}

static bool find_killers(const Measure *measure, const Way *way, Survivor *survivor) {
    const Arm arm = mutated(measure, way);
    RuleList rules = {0};
    SearchResult result = {0};
    EACH (const Conjecture, conjecture, &measure->deploy->conjectures)
        PUSH(measure->scratch, &rules, conjecture->rule);
    if (rules.count &&
        !search_rules(measure->scratch, way->task, &arm, rules, &result, measure->auditor->error))
        return false;
    EACH (const Conjecture, conjecture, &measure->deploy->conjectures)
        if (result_breaks(&result, &conjecture->rule))
            PUSH(measure->auditor->arena, &survivor->killers, conjecture->record);
    return true;
}

static bool measure_mutant(Measure *measure, SurvivorList *survivors) {
    const Auditor *auditor = measure->auditor;
    EACH (const Way, way, &measure->deploy->ways)
        if (measure->record.fate == MUTANT_EQUIVALENT && !try_to_kill(measure, way))
            return false;
    EACH (const Way, way, &measure->deploy->ways) {
        if (measure->record.fate != MUTANT_EQUIVALENT)
            break;
        Survivor survivor = {.record = auditor->record->mutants.count};
        if (!try_to_tell_apart(measure, way) ||
            (measure->record.fate == MUTANT_SURVIVED && !find_killers(measure, way, &survivor)))
            return false;
        if (measure->record.fate == MUTANT_SURVIVED)
            PUSH(auditor->arena, survivors, survivor);
    }
    PUSH(auditor->arena, &auditor->record->mutants, measure->record);
    return true;
}

static bool measure_deploy(const Auditor *auditor, const AuditedDeploy *deploy,
                           SurvivorList *survivors, size_t *unmeasured) {
    const Arm *arm = deploy->subject.arm;
    const MutantList mutants = mutants_make(auditor->arena, arm);
    const size_t count = mutants.count < MOST_MUTANTS ? mutants.count : MOST_MUTANTS;
    *unmeasured += mutants.count - count;
    bool measured = true;
    for (size_t i = 0; measured && i < count; i++) {
        const Mutant *mutant = &mutants.items[i * mutants.count / count];
        const Step *step = &arm->steps.items[mutant->step];
        Measure measure = {.auditor = auditor,
                           .deploy = deploy,
                           .scratch = arena_new(),
                           .original = step,
                           .record = {.fate = MUTANT_EQUIVALENT,
                                      .mutation = mutation_name(mutant->mutation),
                                      .change = mutant->change,
                                      .migration = step->file,
                                      .line = step->line,
                                      .statement = step->sql,
                                      .mutated = mutant->steps.items[mutant->step].sql}};
        measured = measure_mutant(&measure, survivors);
        arena_free(measure.scratch);
    }
    return measured;
}

/* Each survivor gets the draft that kills the most, so that few need approving. */
static void choose_drafts(const Auditor *auditor, const SurvivorList *survivors) {
    AuditRecord *record = auditor->record;
    size_t *kills = NEW_ARRAY(auditor->arena, size_t, record->hypotheses.count);
    EACH (const Survivor, survivor, survivors)
        EACH (const size_t, killer, &survivor->killers)
            kills[*killer]++;
    EACH (const Survivor, survivor, survivors) {
        size_t best = NONE;
        EACH (const size_t, killer, &survivor->killers)
            if (best == NONE || kills[*killer] > kills[best])
                best = *killer;
        if (best == NONE)
            continue;
        record->hypotheses.items[best].wanted = true;
        record->mutants.items[survivor->record].draft = record->hypotheses.items[best].name;
    }
}

static const char *obstacle_to_mutation(const Auditor *auditor) {
    const Report *report = auditor->report;
    EACH (const ReportFinding, entry, &report->findings)
        if (report_gates(report, entry) &&
            (entry->finding.regression ||
             (entry->finding.kind == KIND_RESULTS_DIFFER && entry->regression.path)))
            return "a saved regression fails";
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
    SurvivorList survivors = {0};
    size_t unmeasured = 0;
    EACH (const AuditedDeploy, deploy, &auditor->deploys)
        if (!obstacle && !measure_deploy(auditor, deploy, &survivors, &unmeasured))
            return false;
    choose_drafts(auditor, &survivors);
    size_t killed = 0;
    EACH (const MutantRecord, mutant, &auditor->record->mutants)
        killed += mutant->fate == MUTANT_KILLED;
    stage_count(auditor, AUDIT_MUTATE, "killed", killed);
    stage_count(auditor, AUDIT_MUTATE, "survived", survivors.count);
    stage_count(auditor, AUDIT_MUTATE, "equivalent",
                auditor->record->mutants.count - killed - survivors.count);
    if (unmeasured)
        stage_count(auditor, AUDIT_MUTATE, "not measured", unmeasured);
    if (obstacle)
        stage_block(auditor, AUDIT_MUTATE, obstacle);
    else
        stage_end(auditor, AUDIT_MUTATE, survivors.count ? "a mutant survives" : NULL);
    return true;
}
