#include "hunt.h"

enum { MOST_CATCHES = 500, RESCUES = 4, MOST_ECHOED = 8 };

static size_t row_count(const EditList *edits) {
    size_t count = 0;
    EACH (const Edit, edit, edits)
        count += edit->kind == EDIT_INSERT ? 2 : 1;
    return count;
}

static EditList edits_keep(Arena *arena, const EditList *edits) {
    const EditList copy = edits_copy(arena, edits);
    EACH (Edit, edit, &copy) {
        const size_t width = edit->table->columns.count + 1;
        Value *seeded = edit->seeded ? NEW_ARRAY(arena, Value, width) : NULL;
        for (size_t c = 0; c < width; c++) {
            edit->row[c] = value_copy(arena, edit->row[c]);
            if (seeded)
                seeded[c] = value_copy(arena, edit->seeded[c]);
        }
        edit->seeded = seeded;
    }
    return copy;
}

static bool is_reported(const Hunt *hunt, const Fault *fault) {
    EACH (const Finding, finding, &hunt->search->result->findings)
        if (finding->kind == fault->kind && string_equal(finding->subject, fault->subject) &&
            (finding->regression || !fault->variant || hunt->brief.orphans))
            return true;
    return search_knows(hunt->search, fault->kind, fault->subject);
}

static Catch *catch_for(Hunt *hunt, const Fault *fault) {
    Arena *arena = hunt->search->arena;
    EACH (Catch, catch, &hunt->catches)
        if (fault_same(&catch->fault, fault))
            return catch;
    if (is_reported(hunt, fault) || (hunt->search->task->single && hunt->catches.count))
        return NULL;
    hunt->overflowed = hunt->catches.count >= MOST_CATCHES;
    if (hunt->overflowed)
        return NULL;
    Catch catch = {.fault = *fault};
    catch.fault.subject = string_copy(arena, fault->subject);
    catch.fault.variant = fault->variant ? string_copy(arena, fault->variant) : NULL;
    PUSH(arena, &hunt->catches, catch);
    return &hunt->catches.items[hunt->catches.count - 1];
}

static bool is_over(const Hunt *hunt) {
    const SearchTask *task = hunt->search->task;
    return hunt->exhausted || ((task->hasty || task->single) && hunt->catches.count);
}

static bool is_frugal(const Hunt *hunt) {
    const SearchTask *task = hunt->search->task;
    return hunt->costly || task->arm.executor || (hunt->brief.orphans && !task->orphans);
}

static void pursue(Hunt *hunt, Arena *arena, const Fault *fault, const EditList *edits,
                   const Outcome *outcome) {
    Catch *catch = catch_for(hunt, fault);
    if (!catch || catch->smallest)
        return;
    Shrinker shrinker = {&hunt->farm,   hunt->trial, hunt->judge, arena,
                         hunt->scratch, fault,       *edits};
    if (catch->seen++ < (is_frugal(hunt) ? 1 : MOST_LEADS) && hunt_spent(hunt) < POLISHING_WORK &&
        !hunt->search->task->hasty)
        catch->smallest = shrink_to_culprits(&shrinker, outcome);
    catch->smallest |= shrinker.edits.count <= 1;
    const size_t size = row_count(&shrinker.edits);
    size_t place = catch->count;
    while (place > 0 && (catch->smallest || size < row_count(&catch->leads[place - 1])))
        place--;
    if (place == MOST_LEADS)
        return;
    catch->count += catch->count < MOST_LEADS;
    for (size_t i = catch->count - 1; i > place; i--)
        catch->leads[i] = catch->leads[i - 1];
    catch->leads[place] = edits_keep(hunt->search->arena, &shrinker.edits);
}

Shrinker hunt_shrink(Hunt *hunt, Trial *trial, const Catch *catch) {
    Shrinker best = {&hunt->farm,   trial,         hunt->judge,    hunt->search->arena,
                     hunt->scratch, &catch->fault, catch->leads[0]};
    const size_t leads = catch->smallest || is_frugal(hunt) ? 1 : catch->count;
    for (size_t i = 0; i < leads && (i == 0 || best.edits.count > 1); i++) {
        Shrinker shrinker = best;
        shrinker.edits = catch->leads[i];
        shrink_rows(&shrinker);
        if (i == 0 || row_count(&shrinker.edits) < row_count(&best.edits))
            best = shrinker;
    }
    return best;
}

Trial *hunt_open_trial(const Hunt *hunt, const Arm *arm, const Arm *other, Error *error) {
    Trial *trial = trial_open(arm, judge_probes(hunt->judge), error);
    if (!trial || !hunt->search->other || trial_add_arm(trial, other, error))
        return trial;
    trial_close(trial);
    return NULL;
}

void search_note_exhaustion(Search *search, const Arm *arm, const StepFailure *failure) {
    const bool inside = !arm->executor;
    const Finding place = inside ? (Finding){.migration = arm->steps.items[failure->step].file,
                                             .line = arm->steps.items[failure->step].line}
                                 : (Finding){.migration = arm->executor->file};
    const bool refused = failure->status == DB_REFUSED;

    PUSH(search->arena, &search->result->gaps,
         (Gap){
             place.migration, place.line,
             string_format(search->arena,
                           inside ? "This statement was not run to its end: %s."
                                  : "The migration command could not be run: %s.",
                           failure->message),
             refused ? "A migration is checked in a sandbox. Take the statement out of it, or "
                       "accept the file as unchecked."
             : inside
                 ? "Make the statement finish on a small database, or accept the file as unchecked."
                 : "Check the `command` setting."});
}

static bool hit_a_limit(const Outcome *outcome) {
    return outcome && outcome->kind == OUTCOME_ABORTED && outcome->failure.status >= DB_REFUSED;
}

void hunt_note_exhaustion(Hunt *hunt, const Outcome *outcome) {
    const SearchTask *task = hunt->search->task;
    if (hit_a_limit(outcome))
        search_note_exhaustion(hunt->search, &task->arm, &outcome->failure);
    else if (hit_a_limit(outcome->other))
        search_note_exhaustion(hunt->search, task->other, &outcome->other->failure);
    hunt->exhausted |= hit_a_limit(outcome) || hit_a_limit(outcome->other);
}

static OutcomeKind hear(Hunt *hunt, Arena *arena, const EditList *edits) {
    SearchResult *result = hunt->search->result;
    const Outcome outcome = trial_run(hunt->trial, arena, &(Input){.edits = *edits});
    hunt->echoes = (EchoList){0};
    if (outcome.kind == OUTCOME_ILLEGAL)
        return outcome.kind;
    result->databases++;
    hunt->farm.trials++;
    for (size_t t = 0; t < hunt->farm.count; t++) {
        const size_t rows = judge_rows_before(hunt->judge, &outcome, t)->count;
        hunt->filled[t] |= rows > 0;
        hunt->migrated[t] |=
            rows > hunt->farm.plots[t].seeded.count && outcome.kind == OUTCOME_MIGRATED;
        result->rows += rows;
    }
    hunt->aborted |= outcome.kind == OUTCOME_ABORTED && outcome.failure.status < DB_REFUSED;
    if ((hit_a_limit(&outcome) || hit_a_limit(outcome.other)) && edits->count &&
        farm_tame(&hunt->farm))
        return OUTCOME_MIGRATED;
    hunt_note_exhaustion(hunt, &outcome);
    const FaultList faults = judge_outcome(hunt->judge, arena, &outcome);
    hunt->echoes = judge_echoes(hunt->judge);
    EACH (const Fault, fault, &faults)
        pursue(hunt, arena, fault, edits, &outcome);
    return outcome.kind;
}

/* The rows of a candidate that aborts, or is illegal, may still show something in smaller company.
 */
static void try_candidate(Hunt *hunt, Arena *arena, Style style, Random *random) {
    EditList edits = candidate_make(&hunt->farm, hunt->trial, arena, style, random_next(random));
    const size_t rescues = is_frugal(hunt) ? 1 : style.rows < PACKED_ROWS ? 0 : RESCUES;
    for (size_t rescue = 0; hear(hunt, arena, &edits) != OUTCOME_MIGRATED && rescue < rescues &&
                            edits.count > 2 && !is_over(hunt);
         rescue++) {
        bool *marks = NEW_ARRAY(arena, bool, edits.count);
        const size_t run = edits.count / 3 + 1;
        const size_t first = random_below(random, edits.count - run + 1);
        for (size_t i = 0; i < run; i++)
            marks[first + i] = true;
        edits_keep_parents(&hunt->farm, &edits, marks, false);
        for (size_t i = 0; i < edits.count; i++)
            marks[i] = !marks[i];
        edits = edits_without(&hunt->farm, arena, &edits, marks);
    }
    if (hunt->echoes.count && hunt->echoed++ < (is_frugal(hunt) ? 2 : MOST_ECHOED)) {
        edits = candidate_echo(&hunt->farm, hunt->trial, arena, &edits, &hunt->echoes);
        hear(hunt, arena, &edits);
    }
}

/* A table gets some candidates of its own where its rows are hard to make, or where every database
 * that held them has aborted. The first of them are as harmless as rows can be. */
static void insist(Hunt *hunt, Arena *arena, Random *random) {
    enum { TRIES = 6 };
    size_t turn = 0;
    for (size_t t = 0; t < hunt->farm.count; t++) {
        if (!hunt->farm.plots[t].wanted || !hunt->farm.plots[t].fillable)
            continue;
        for (unsigned i = 0; i < TRIES && !is_over(hunt) &&
                             (!hunt->filled[t] || (hunt->aborted && !hunt->migrated[t] &&
                                                   hunt_spent(hunt) < MOST_WORK / 2));
             i++) {
            arena_clear(arena);
            try_candidate(hunt, arena,
                          (Style){.rows = 1,
                                  .turn = turn,
                                  .odd = i < 2 ? 0 : 40,
                                  .aimed = i ? 80 : 0,
                                  .nulls = i > 2 && i % 2 ? 50 : 0,
                                  .columns = 100},
                          random);
        }
        turn++;
    }
}

/* A LIMIT beyond what a packed candidate holds gets one row more than it allows. */
static void exceed_limits(Hunt *hunt, Arena *arena, Random *random) {
    enum { HIGHEST_LIMIT = 1000 };
    int64_t limit = 0;
    EACH (const Statement, statement, &hunt->search->study->statements)
        for (const Token *token = statement->shape.all.begin; token < statement->shape.all.end;
             token++) {
            const Value value = token_is(token, "LIMIT")
                                    ? value_parse_number(token_value(arena, token + 1))
                                    : (Value){0};
            if (value.type == VALUE_INTEGER && value.integer > limit &&
                value.integer <= HIGHEST_LIMIT)
                limit = value.integer;
        }
    if (limit >= PACKED_ROWS / 2 && !is_over(hunt))
        try_candidate(hunt, arena, (Style){.rows = (size_t)limit + 1, .tables = 100, .aimed = 100},
                      random);
}

bool hunt_run(Hunt *hunt, Error *error) {
    const Search *search = hunt->search;
    hunt->farm =
        (Farm){.arena = search->arena, .db = trial_rehearse(hunt->trial), .study = search->study};
    hunt->migrated = NEW_ARRAY(search->arena, bool, search->study->before.tables.count);
    hunt->filled = NEW_ARRAY(search->arena, bool, search->study->before.tables.count);
    if (!farm_survey(&hunt->farm, search->task, &hunt->brief, &search->slice, error))
        return false;
    budget_assess(hunt);
    Arena *arena = arena_new();
    Random random = {search->task->seed};
    if (!hunt->brief.orphans)
        hear(hunt, arena, &(EditList){0});
    for (size_t number = 0; number < budget_candidates(hunt) && !is_over(hunt); number++) {
        arena_clear(arena);
        try_candidate(hunt, arena, budget_style(hunt, number, &random), &random);
    }
    if (!hunt->brief.orphans) {
        insist(hunt, arena, &random);
        exceed_limits(hunt, arena, &random);
    }
    arena_free(arena);
    return true;
}
