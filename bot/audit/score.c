/* The sixth stage: which mistakes in the migration its promises and regressions would catch. */
#include "measure.h"

#include "sqlwitness/json.h"
#include "sqlwitness/mutant.h"
#include "sqlwitness/pool.h"

/* Past this many, an even sample of a deploy's mutants is measured. */
enum { MOST_MUTANTS = 200 };
enum { SEARCHES_A_WAY = 4 };

typedef struct {
    Pool pool;
    const Auditor *auditor;
    Measure *measures;
    bool refused;
} Scoring;

/* What a measure finds leaves its process as JSON. */
static const char *run_measure(const Pool *self, Arena *arena, size_t task, Error *error) {
    Measure measure = ((const Scoring *)self)->measures[task];
    const MutantRecord *record = &measure.record;
    measure.scratch = arena;
    measure.error = error;
    if (!measure_mutant(&measure))
        return NULL;
    json_t *breaks = json_array();
    EACH (const size_t, hypothesis, &measure.breaks)
        json_array_append_new(breaks, json_integer((json_int_t)*hypothesis));
    json_t *found = json_pack("{si so so so so}", "fate", (int)record->fate, "killer",
                              json_text(arena, record->killer), "difference",
                              json_text(arena, record->difference), "witness",
                              json_text(arena, record->witness), "breaks", breaks);
    const char *text = json_dumped(arena, found, JSON_COMPACT);
    json_decref(found);
    return text;
}

static const char *kept(Arena *arena, const json_t *found, const char *key) {
    return text_at(found, key) ? string_copy(arena, text_at(found, key)) : NULL;
}

/* A mutant whose measure is lost was not killed. */
static void take_measure(Pool *self, size_t task, TaskEnd end, const char *text) {
    Scoring *scoring = (Scoring *)self;
    Arena *arena = scoring->auditor->arena;
    Measure *measure = &scoring->measures[task];
    if (end == TASK_REFUSED)
        scoring->refused = !fail(scoring->auditor->error, "%s", text);
    json_t *found = end == TASK_DONE ? json_loads(text, 0, NULL) : NULL;
    measure->record.fate = found ? (MutantFate)number_at(found, "fate") : MUTANT_SURVIVED;
    measure->record.killer = kept(arena, found, "killer");
    measure->record.difference = kept(arena, found, "difference");
    measure->record.witness = kept(arena, found, "witness");
    const json_t *breaks = json_at(found, "breaks");
    for (size_t i = 0; i < json_array_size(breaks); i++)
        PUSH(arena, &measure->breaks, (size_t)json_integer_value(json_array_get(breaks, i)));
    json_decref(found);
}

/* Few drafts should need approving, so one that is wanted already wins. Otherwise the last does,
 * since restatements come last and kill the most. */
static const char *choose_draft(const Auditor *auditor, const IndexList *breaks) {
    Hypothesis *chosen = NULL;
    EACH (const size_t, index, breaks) {
        Hypothesis *draft = &auditor->record->hypotheses.items[*index];
        if (!chosen || draft->wanted || !chosen->wanted)
            chosen = draft;
    }
    if (!chosen)
        return NULL;
    chosen->wanted = true;
    return chosen->name;
}

static bool measure_deploy(const Auditor *auditor, const AuditedDeploy *deploy,
                           size_t *unmeasured) {
    Arena *arena = auditor->arena;
    const Arm *arm = deploy->subject.arm;
    const MutantList mutants = mutants_make(arena, arm);
    const size_t count = mutants.count < MOST_MUTANTS ? mutants.count : MOST_MUTANTS;
    *unmeasured += mutants.count - count;
    SearchTask *tasks = NEW_ARRAY(arena, SearchTask, deploy->ways.count);
    size_t seconds = 0;
    for (size_t i = 0; i < deploy->ways.count; i++) {
        tasks[i] = task_beyond_report(auditor, deploy->ways.items[i].task);
        seconds += SEARCHES_A_WAY * SEARCH_SECONDS * (1 + tasks[i].budget / DEFAULT_BUDGET);
    }
    Scoring scoring = {{count, auditor->jobs, seconds, run_measure, take_measure},
                       auditor,
                       NEW_ARRAY(arena, Measure, count),
                       false};
    for (size_t i = 0; i < count; i++) {
        const Mutant *mutant = &mutants.items[i * mutants.count / count];
        const Step *step = &arm->steps.items[mutant->step];
        scoring.measures[i] =
            (Measure){.deploy = deploy,
                      .tasks = tasks,
                      .original = step,
                      .record = {.mutation = mutation_name(mutant->mutation),
                                 .change = mutant->change,
                                 .migration = step->file,
                                 .line = step->line,
                                 .statement = step->sql,
                                 .mutated = mutant->steps.items[mutant->step].sql}};
    }
    pool_run(&scoring.pool);
    for (Measure *measure = scoring.measures; measure < scoring.measures + count; measure++) {
        measure->record.draft = choose_draft(auditor, &measure->breaks);
        PUSH(arena, &auditor->record->mutants, measure->record);
    }
    return !scoring.refused;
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
