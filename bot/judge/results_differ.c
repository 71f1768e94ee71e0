/* Two arms on one input: whether both get through, and what they leave stored. */
#include "contrast.h"
#include "court.h"

static const char *selector(Arena *arena, Drift drift, const char *subject) {
    static const char *const DRIFTS[] = {
        [DRIFT_CHANGED] = "changed", [DRIFT_ADDED] = "added", [DRIFT_REMOVED] = "removed"};
    return string_format(arena, "%s:%s", DRIFTS[drift], subject);
}

static void watch(Judge *judge, const char *name, ProbeKind kind, const char *sql) {
    PUSH(judge->arena, &judge->states,
         (ObjectWatch){name, NONE, probe_add(judge, kind, MOMENT_AFTER, sql), NULL});
}

static void watch_table(Judge *judge, const Table *table, const Table *twin) {
    Arena *arena = judge->arena;
    const char *content = table_option(arena, table, "content");
    if (table_is_full_text(table) && content) {
        if (*content)
            watch(judge, table->name, PROBE_WRITE, index_check_sql(arena, table));
        return;
    }
    StringList columns = {0};
    if (table_is_full_text(table))
        PUSH(arena, &columns, "rowid");
    EACH (const Column, column, &table->columns)
        if (table_column(twin, column->name) != NONE)
            PUSH(arena, &columns, sql_name(arena, column->name));
    watch(judge, table->name, PROBE_READ,
          string_format(arena, "SELECT %s FROM %s",
                        columns.count ? strings_join(arena, &columns, ", ") : "1",
                        sql_name(arena, table->name)));
}

void differences_plan(Judge *judge) {
    const Study *study = judge->study;
    const Study *other = judge->brief.other;
    if (study->failed || other->failed)
        return;
    bool counts = false;
    EACH (const Table, table, &study->after.tables) {
        const Table *twin = schema_table(&other->after, table->name);
        if (!twin || !judge_sees(judge, table->name))
            continue;
        watch_table(judge, table, twin);
        counts |= table->autoincrement && twin->autoincrement;
    }
    if (counts)
        watch(judge, "sqlite_sequence", PROBE_READ,
              "SELECT name, seq FROM sqlite_sequence WHERE seq > 0");
}

static void introduce(const Hearing *hearing, Finding *finding, const char *name,
                      const char *clause) {
    Arena *arena = hearing->arena;
    const Brief *brief = &hearing->judge->brief;
    StringList names = {0};
    PUSH(arena, &names, name);
    finding_place(brief->other, finding, blame_last_write(brief->other, &names));
    finding->headline = string_format(arena, "leaves %s different", as_code(arena, name));
    finding->cause = string_format(arena, "With %s, compared with %s, %s.", brief->other_name,
                                   brief->arm_name, clause);
    finding->hint = "Make the two agree, or record the difference as intended.";
}

static void explain_outcome(Hearing *hearing, const Fault *fault, Finding *finding) {
    Arena *arena = hearing->arena;
    const Brief *brief = &hearing->judge->brief;
    const bool first = hearing->outcome->kind == OUTCOME_ABORTED;
    const StepFailure *failure =
        first ? &hearing->outcome->failure : &hearing->outcome->other->failure;
    (void)fault;
    introduce(hearing, finding, "", "");
    finding_place(first ? hearing->study : brief->other, finding, failure->step);
    finding->headline =
        string_format(arena, "fails only with %s", first ? brief->arm_name : brief->other_name);
    finding->cause =
        string_format(arena, "With %s it stops with %s, and with %s it runs to its end.",
                      first ? brief->arm_name : brief->other_name, as_code(arena, failure->message),
                      first ? brief->other_name : brief->arm_name);
}

static void explain_state(Hearing *hearing, const Fault *fault, Finding *finding) {
    Arena *arena = hearing->arena;
    const ObjectWatch *state = &hearing->judge->states.items[fault->detail];
    const Probe *probe = &hearing->judge->probes.items[state->after];
    const Answer *theirs = &hearing->outcome->other->answers[state->after];
    if (probe->kind == PROBE_WRITE) {
        introduce(hearing, finding, state->name,
                  theirs->answered ? "the full-text index is in step"
                                   : "the full-text index is out of step");
        finding->probe = theirs->answered ? NULL : probe->sql;
        return;
    }

    const Value *row = NULL;
    const char *words =
        contrast_rows(arena, state->name, hearing_rows(hearing, state->after), &theirs->rows, &row);
    introduce(hearing, finding, state->name, words);
    finding->probe = contrast_probe(arena, probe->sql, &theirs->rows, row);
}

static void raise_state(Hearing *hearing, size_t index, Drift drift, const char *subject) {
    Fault fault =
        fault_new(KIND_RESULTS_DIFFER, selector(hearing->arena, drift, subject), explain_state);
    fault.detail = index;
    fault_raise(hearing, fault);
}

/* Rows that come and go are told from values that change, and those column by column. */
static void judge_state(Hearing *hearing, size_t index, const Rows *ours, const Rows *theirs) {
    Arena *arena = hearing->arena;
    const char *name = hearing->judge->states.items[index].name;
    if (ours->count != theirs->count) {
        raise_state(hearing, index, theirs->count < ours->count ? DRIFT_REMOVED : DRIFT_ADDED,
                    name);
        return;
    }
    if (!rows_surplus(arena, ours, theirs).count)
        return;
    const size_t known = hearing->faults.count;
    EACH (const String, column, &ours->columns) {
        StringList columns = {0};
        Rows left;
        Rows right;
        PUSH(arena, &columns, *column);
        if (!rows_project(arena, ours, &columns, &left) &&
            !rows_project(arena, theirs, &columns, &right) &&
            rows_surplus(arena, &left, &right).count)
            raise_state(hearing, index, DRIFT_CHANGED,
                        string_format(arena, "%s.%s", name, *column));
    }
    if (hearing->faults.count == known)
        raise_state(hearing, index, DRIFT_CHANGED, name);
}

void judge_differences(Hearing *hearing) {
    const Outcome *outcome = hearing->outcome;
    const Outcome *other = outcome->other;
    if (outcome->kind == OUTCOME_ILLEGAL || other->kind == OUTCOME_ILLEGAL ||
        outcome->failure.status >= DB_REFUSED || other->failure.status >= DB_REFUSED)
        return;
    if (outcome->kind != other->kind)
        fault_raise(hearing, fault_new(KIND_RESULTS_DIFFER, "changed:outcome", explain_outcome));
    for (size_t i = 0; outcome->kind == OUTCOME_MIGRATED && other->kind == OUTCOME_MIGRATED &&
                       i < hearing->judge->states.count;
         i++) {
        const ObjectWatch *state = &hearing->judge->states.items[i];
        const Answer *ours = &outcome->answers[state->after];
        const Answer *theirs = &other->answers[state->after];
        if (ours->answered && theirs->answered)
            judge_state(hearing, i, &ours->rows, &theirs->rows);
        else if (ours->answered != theirs->answered &&
                 hearing->judge->probes.items[state->after].kind == PROBE_WRITE)
            raise_state(hearing, i, DRIFT_CHANGED, state->name);
    }
}

void judge_schema_differences(Hearing *hearing, Opinion *opinion) {
    Arena *arena = hearing->arena;
    const Study *other = hearing->judge->brief.other;
    if (hearing->study->failed || other->failed)
        return;
    const DifferenceList differences = schemas_differ(arena, &hearing->study->after, &other->after);
    EACH (const Difference, difference, &differences) {
        Finding finding = finding_at(hearing, KIND_RESULTS_DIFFER,
                                     selector(arena, difference->drift, difference->subject), NONE);
        const char *sql = NULL;
        EACH (const SchemaObject, object, &hearing->study->after.objects)
            sql = name_equal(object->name, difference->object) ? object->sql : sql;
        introduce(hearing, &finding, difference->object, difference->words);
        finding.probe = string_format(
            arena, "SELECT 1 WHERE (SELECT sql FROM sqlite_master WHERE name = %s) IS NOT %s",
            sql_string(arena, difference->object),
            value_literal(arena, sql ? value_text(sql) : (Value){0}));
        PUSH(arena, &opinion->findings, finding);
    }
}
