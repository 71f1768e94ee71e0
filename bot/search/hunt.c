#include "hunt.h"

#include <string.h>

enum { COSTLY_BYTES = 100000, PACKED_ROWS = 28, MOST_CATCHES = 500, RESCUES = 4, MOST_ECHOED = 8 };

static const Style PLAIN = {.rows = 2, .tables = 100, .fresh_parents = 30};

/* Each candidate switches some features off, so that a fault which one of them sets off, an abort
 * above all, cannot hide the others. */
static Style style_of(const Hunt *hunt, size_t number, Random *random) {
    const bool outside = hunt->search->task->arm.executor != NULL;
    const bool mostly_packed = outside || (hunt->need < NEED_EVERYTHING && !hunt->aborted);
    const bool packed = mostly_packed ? number % 5 != 3 : number % (hunt->costly ? 2 : 4) == 1;
    Style style = {.rows = packed ? PACKED_ROWS : 1 + random_below(random, 3),
                   .tables = packed ? 100 : (unsigned[]){0, 50, 50, 99}[random_below(random, 4)],
                   .turn = number - number / (hunt->costly ? 2 : 4),
                   .nulls = 25,
                   .odd = 45,
                   .aimed = 60,
                   .twins = 45,
                   .columns = 100,
                   .strays = 25,
                   .fresh_parents = packed ? 15 : 35,
                   .orphans = hunt->brief.orphans ? 40 : 0};
    if (number == 0) {
        style = PLAIN;
        style.orphans = hunt->brief.orphans ? 100 : 0;
        style.rows += outside;
    }
    if (number <= 1)
        return style;
    style.nulls = (unsigned[]){0, 10, 30, 60}[random_below(random, 4)];
    style.odd = (unsigned[]){0, 30, 60, 90}[random_below(random, 4)];
    style.twins = (unsigned[]){0, 40, 60, 90}[random_below(random, 4)];
    style.aimed = (unsigned[]){20, 60, 60, 90}[random_below(random, 4)];
    style.columns = random_chance(random, hunt->aborted ? 60 : 20) ? 35 : 100;
    style.strays = random_chance(random, 50) ? 0 : 40;
    style.crowded = random_chance(random, 25);
    style.edits_seeds = number % 3 == 2;
    return style;
}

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

/* Whether what a statement does to one row can depend on other rows being absent. */
static bool is_relational(const Statement *statement) {
    const Shape *shape = &statement->shape;
    if (shape->verb == VERB_OTHER || shape->verb > VERB_DROP ||
        (shape->verb == VERB_CREATE &&
         (shape->object != OBJECT_TABLE || span_empty(shape->source))))
        return false;
    EACH (const Access, access, &statement->description.accesses)
        if (access->through)
            return true;
    size_t selects = shape->verb == VERB_UPDATE || shape->verb == VERB_DELETE;
    for (const Token *token = shape->all.begin; token < shape->all.end; token++)
        selects += token_is(token, "SELECT");
    return selects > 1 || !span_empty(shape->from) ||
           span_has(shape->all,
                    "JOIN GROUP DISTINCT LIMIT OVER count min max sum IGNORE REPLACE CONFLICT");
}

/* Whether a conversion fills a key or replaces a column, so that it matters which values it merges.
 */
static bool may_merge(const Study *study) {
    EACH (const LiveTableRef, live, &study->tables) {
        const Table *table = schema_table(&study->after, (*live)->name);
        for (size_t c = 0; table && c < (*live)->columns.count; c++)
            EACH (const Origin, origin, &(*live)->columns.items[c].origins)
                if (origin->kind >= FLOW_CONVERTED &&
                    (table_has_unique(table, c) ||
                     live_column(study->tables.items[origin->table],
                                 study->before.tables.items[origin->table]
                                     .columns.items[origin->column]
                                     .name) == NONE ||
                     !study->tables.items[origin->table]->name))
                    return true;
    }
    return false;
}

static Need need_of(const Hunt *hunt) {
    Need need = NEED_NOTHING;
    for (size_t t = 0; t < hunt->farm.count; t++) {
        const Plot *plot = &hunt->farm.plots[t];
        const Need own = plot->keen_columns.count ? NEED_VALUES
                         : plot->wanted           ? NEED_ROWS
                                                  : NEED_NOTHING;
        need = own > need ? own : need;
    }
    bool relational = may_merge(hunt->search->study);
    EACH (const Statement, statement, &hunt->search->study->statements)
        relational |= is_relational(statement);
    /* What two different migrations do to a row may differ in any way. */
    relational |= hunt->search->other &&
                  hunt->search->other->arm->steps.items != hunt->search->task->arm.steps.items;
    EACH (const Rule, rule, &hunt->brief.rules)
        relational |= !rule_is_unaffected(hunt->scratch, hunt->search->study, rule);
    return need && relational ? NEED_EVERYTHING : need;
}

/* Each ALTER TABLE parses the whole schema again, and DROP COLUMN several times. */
static uint64_t cost_of(const Hunt *hunt) {
    enum { PARSES_PER_DROP = 5 };
    const Study *study = hunt->search->study;
    size_t bytes = 0;
    size_t parses = 1;
    for (size_t t = 0; t < study->before.tables.count; t++)
        bytes += hunt->search->slice.watched[t] ? strlen(study->before.tables.items[t].sql) : 0;
    EACH (const Statement, statement, &study->statements)
        parses +=
            statement->shape.verb == VERB_DROP_COLUMN
                ? PARSES_PER_DROP
                : statement->shape.verb >= VERB_RENAME_TABLE && statement->shape.verb <= VERB_ALTER;
    return bytes * parses;
}

uint64_t hunt_spent(const Hunt *hunt) {
    return hunt->cost * hunt->farm.trials;
}

static size_t budget_of(const Hunt *hunt) {
    enum { CHEAP_BYTES = 4000, COSTLY_SHARE = 2, OUTSIDE_SHARE = 12, ORPHAN_SHARE = 64 };
    static const size_t SHARES[] = {[NEED_ROWS] = 16, [NEED_VALUES] = 6, [NEED_EVERYTHING] = 1};
    const SearchTask *task = hunt->search->task;
    if (!hunt->need)
        return 0;
    size_t share = hunt->aborted ? 1 : SHARES[hunt->need];
    if (share == 1 && hunt->costly)
        share = COSTLY_SHARE;
    if (hunt->brief.orphans && !task->orphans)
        share = ORPHAN_SHARE;
    else if (task->arm.executor)
        share = OUTSIDE_SHARE;
    /* Promises can ask anything of the rows, and on a small schema a trial costs little. */
    if (share == 1 && hunt->brief.rules.count && hunt->cost < CHEAP_BYTES)
        return task->budget * 3;
    return (task->budget + share - 1) / share;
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
    hunt->need = need_of(hunt);
    hunt->cost = cost_of(hunt);
    hunt->costly = hunt->cost > COSTLY_BYTES;
    Arena *arena = arena_new();
    Random random = {search->task->seed};
    if (!hunt->brief.orphans)
        hear(hunt, arena, &(EditList){0});
    for (size_t number = 0; number < budget_of(hunt) && !is_over(hunt); number++) {
        arena_clear(arena);
        try_candidate(hunt, arena, style_of(hunt, number, &random), &random);
    }
    if (!hunt->brief.orphans) {
        insist(hunt, arena, &random);
        exceed_limits(hunt, arena, &random);
    }
    arena_free(arena);
    return true;
}
