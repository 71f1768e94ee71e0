#include "court.h"

size_t probe_add(Judge *judge, ProbeKind kind, size_t moment, const char *sql) {
    PUSH(judge->arena, &judge->probes, (Probe){kind, moment, sql});
    return judge->probes.count - 1;
}

static void forbid_illegal_rows(Judge *judge) {
    Arena *arena = judge->arena;
    const Study *study = judge->study;
    EACH (const Assumption, assumption, &judge->brief.assumptions) {
        const size_t table = study_old_table(study, assumption->table);
        if (table != NONE && judge->brief.watched[table])
            probe_add(judge, PROBE_FORBIDDEN, MOMENT_BEFORE,
                      string_format(arena, "SELECT 1 %s LIMIT 1",
                                    assumption_breakers(arena, assumption)));
    }
    for (size_t t = 0; !judge->brief.orphans && t < study->before.tables.count; t++) {
        const Table *child = &study->before.tables.items[t];
        EACH (const ForeignKey, key, &child->foreign_keys) {
            const Table *parent =
                judge->brief.watched[t] ? schema_table(&study->before, key->parent) : NULL;
            if (!parent || !key_targets(arena, key, parent).count)
                continue;
            /* A key that the seeded rows already break cannot be held against an input. */
            const char *sql = key_dangling_sql(arena, child, key, parent);
            Rows dangling = {0};
            if (!judge->routes[t].seeded.count ||
                (db_query(study->before_db, arena, sql, &dangling) == DB_OK && !dangling.count))
                probe_add(judge, PROBE_FORBIDDEN, MOMENT_BEFORE, sql);
        }
    }
}

Judge *judge_new(Arena *arena, const Brief *brief) {
    Judge *judge = NEW(arena, Judge);
    *judge = (Judge){.arena = arena,
                     .brief = *brief,
                     .study = brief->study,
                     .integrity = NONE,
                     .counters_before = NONE,
                     .counters_after = NONE,
                     .wrote = NEW_ARRAY(arena, bool, brief->study->arm->steps.count),
                     .counter_reset = NEW_ARRAY(arena, bool, brief->study->before.tables.count)};
    routes_plan(judge);
    forbid_illegal_rows(judge);
    if (brief->other)
        differences_plan(judge);
    if (brief->other || brief->study->failed)
        return judge;
    if (brief->built_in) {
        references_plan(judge);
        unusable_plan(judge);
        notices_plan(judge);
    }
    promises_plan(judge);
    return judge;
}

const ProbeList *judge_probes(const Judge *judge) {
    return &judge->probes;
}

const Rows *judge_rows_before(const Judge *judge, const Outcome *outcome, size_t table) {
    static const Rows NO_ROWS;
    const size_t probe = judge->routes[table].probe;
    return probe == NONE ? &NO_ROWS : &outcome->answers[probe].rows;
}

const Rows *hearing_rows(const Hearing *hearing, size_t probe) {
    return &hearing->outcome->answers[probe].rows;
}

RowIndex *hearing_index(const Hearing *hearing, size_t probe) {
    if (!hearing->indexes[probe])
        hearing->indexes[probe] = row_index_new(hearing->arena, hearing_rows(hearing, probe));
    return hearing->indexes[probe];
}

bool fault_same(const Fault *left, const Fault *right) {
    return left->kind == right->kind && string_equal(left->subject, right->subject) &&
           string_equal(left->variant, right->variant);
}

Fault fault_new(FindingKind kind, const char *subject,
                void (*explain)(Hearing *, const Fault *, Finding *)) {
    return (Fault){kind, subject, NULL, NONE, NONE, NONE, NONE, NONE, explain};
}

Fault fault_at_row(FindingKind kind, const Route *route, size_t row,
                   void (*explain)(Hearing *, const Fault *, Finding *)) {
    Fault fault = fault_new(kind, route->table->name, explain);
    fault.table = route->index;
    fault.row = row;
    return fault;
}

void fault_raise(Hearing *hearing, Fault fault) {
    EACH (const Fault, raised, &hearing->faults)
        if (fault_same(raised, &fault))
            return;
    PUSH(hearing->arena, &hearing->faults, fault);
}

static Hearing hear(Judge *judge, Arena *arena, const Outcome *outcome) {
    const Study *study = judge->study;
    Hearing hearing = {judge,
                       study,
                       arena,
                       outcome,
                       .tracks = NEW_ARRAY(arena, Track, study->before.tables.count),
                       .indexes = NEW_ARRAY(arena, RowIndex *, judge->probes.count)};
    if (outcome->kind == OUTCOME_MIGRATED && !study->failed && !judge->brief.other)
        tracks_follow(&hearing);
    return hearing;
}

static bool concerns(const Fault *sought, FindingKind kind) {
    return !sought || sought->kind == kind;
}

static void judge_route(Hearing *hearing, const Route *route, const Fault *sought) {
    if (concerns(sought, KIND_ROWS_LOST))
        judge_rows_lost(hearing, route);
    if (concerns(sought, KIND_ROWS_DUPLICATED))
        judge_rows_duplicated(hearing, route);
    if (concerns(sought, KIND_VALUES_CHANGED))
        judge_values_changed(hearing, route);
    if (concerns(sought, KIND_DATA_DROPPED))
        judge_data_dropped(hearing, route);
    if (!sought)
        echoes_gather(hearing, route, &hearing->judge->echoes);
}

/* With `sought`, only the judges that could raise that fault sit. */
static FaultList judge_for(Judge *judge, Arena *arena, const Outcome *outcome,
                           const Fault *sought) {
    Hearing hearing = hear(judge, arena, outcome);
    if (judge->brief.other) {
        judge_differences(&hearing);
        return hearing.faults;
    }
    if (outcome->kind == OUTCOME_ABORTED && judge->brief.built_in)
        judge_migration_fails(&hearing);
    /* The trial of an abort may stop short of the deploy's end. */
    if (outcome->kind != OUTCOME_MIGRATED || judge->study->failed ||
        (sought && sought->kind == KIND_MIGRATION_FAILS))
        return hearing.faults;

    judge->migrated = true;
    if (concerns(sought, KIND_PROMISE_BROKEN))
        judge_promises(&hearing, sought ? sought->subject : NULL);
    if (!judge_unread(&hearing) || !judge->brief.built_in)
        return hearing.faults;
    for (size_t t = 0; t < judge->study->before.tables.count; t++)
        if (hearing.tracks[t].before && hearing.tracks[t].before->count &&
            (!sought || sought->table == t))
            judge_route(&hearing, &judge->routes[t], sought);
    if (concerns(sought, KIND_REFERENCES_BROKEN))
        judge_references(&hearing);
    if (concerns(sought, KIND_UNUSABLE))
        judge_unusable(&hearing);
    if (!sought)
        notices_observe(&hearing);
    return hearing.faults;
}

FaultList judge_outcome(Judge *judge, Arena *arena, const Outcome *outcome) {
    judge->echoes = (EchoList){0};
    return judge_for(judge, arena, outcome, NULL);
}

const Fault *judge_finds(Judge *judge, Arena *arena, const Outcome *outcome, const Fault *sought) {
    const FaultList faults = judge_for(judge, arena, outcome, sought);
    EACH (const Fault, fault, &faults)
        if (fault_same(fault, sought))
            return fault;
    return NULL;
}

EchoList judge_echoes(const Judge *judge) {
    return judge->echoes;
}

Finding judge_explain(Judge *judge, Arena *arena, const Exhibit *exhibit, const Fault *fault) {
    Hearing hearing = hear(judge, arena, exhibit->outcome);
    hearing.exhibit = exhibit;
    Finding finding = finding_at(&hearing, fault->kind, string_copy(arena, fault->subject), NONE);
    fault->explain(&hearing, fault, &finding);
    witness_show(&hearing, fault, &finding.witness);
    return finding;
}

void judge_schema(Judge *judge, Arena *arena, Opinion *opinion) {
    Hearing hearing = {judge, judge->study, arena, .outcome = NULL};
    if (judge->brief.other)
        judge_schema_differences(&hearing, opinion);
    if (judge->brief.other || judge->study->failed)
        return;
    judge_reference_targets(&hearing, opinion);
    judge_schema_lost(&hearing, opinion);
    judge_unusable_schema(&hearing, opinion);
    constraints_compare(judge, arena, opinion);
}

void judge_sum_up(const Judge *judge, Arena *arena, Opinion *opinion) {
    if (!judge->migrated)
        return;
    promises_sum_up(judge, arena, opinion);
    if (!judge->brief.orphans)
        unread_sum_up(judge, arena, opinion);
    if (judge->brief.built_in && !judge->brief.orphans)
        notices_sum_up(judge, arena, opinion);
}

bool judge_sees(const Judge *judge, const char *name) {
    const LiveTable *live = study_live_table(judge->study, name);
    return live->base_table == NONE || judge->brief.watched[live->base_table];
}
