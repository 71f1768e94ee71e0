/* Probes that got no answer. A table that cannot be read must never pass for an empty one. */
#include "court.h"

static void explain(Hearing *hearing, const Fault *fault, Finding *finding) {
    Arena *arena = hearing->arena;
    StringList names = {0};
    PUSH(arena, &names, fault->subject);
    const size_t step = blame_last_write(hearing->study, &names);
    finding_place(hearing->study, finding, step);
    finding->headline =
        string_format(arena, "leaves %s unreadable", as_code(arena, fault->subject));
    finding->cause = string_format(
        arena, "%s leaves a row that fails every read of it with %s.", cite(hearing, step),
        as_code(arena, hearing->outcome->answers[fault->detail].message));
    finding->hint = "Make each generated column work on the rows that are there already.";
    finding->probe = read_all_sql(arena, fault->subject);
}

static void doubt(const Hearing *hearing, size_t probe) {
    Judge *judge = hearing->judge;
    if (!judge->doubt)
        judge->doubt =
            string_format(judge->arena, "On some rows the query %s gave no answer: %s.",
                          as_code(judge->arena, judge->probes.items[probe].sql),
                          as_code(judge->arena, hearing->outcome->answers[probe].message));
}

static bool failed(const Hearing *hearing, size_t probe) {
    return hearing->outcome->answers[probe].status != DB_OK;
}

static bool endless(const Hearing *hearing, size_t probe) {
    return probe != NONE && hearing->outcome->answers[probe].status >= DB_REFUSED;
}

/* The probe that asks the same of the old database, or NONE. */
static size_t asked_before(const Judge *judge, size_t probe) {
    EACH (const ObjectWatch, view, &judge->views)
        if (view->after == probe)
            return view->before;
    EACH (const RuleWatch, rule, &judge->rules)
        if (rule->after == probe)
            return rule->before;
    return NONE;
}

static bool judge_route(Hearing *hearing, const Route *route) {
    if (failed(hearing, route->probe)) {
        doubt(hearing, route->probe);
        return false;
    }
    bool read = true;
    EACH (const Home, home, &route->homes) {
        read &= !failed(hearing, home->probe);
        Fault fault = fault_new(KIND_UNUSABLE, home->live->name, explain);
        fault.detail = home->probe;
        if (hearing->outcome->answers[home->probe].status == DB_FAILED &&
            hearing->judge->brief.built_in)
            fault_raise(hearing, fault);
        else if (failed(hearing, home->probe))
            doubt(hearing, home->probe);
    }
    return read;
}

bool judge_unread(Hearing *hearing) {
    const Judge *judge = hearing->judge;
    bool read = true;
    for (size_t t = 0; t < hearing->study->before.tables.count; t++)
        read &= judge->routes[t].probe == NONE || judge_route(hearing, &judge->routes[t]);

    /* Rows on which a view or a promise never ends even before the deploy say nothing about
     * that one. The others must still answer. */
    for (size_t i = judge->probes.count; i-- > 0;)
        if (judge->probes.items[i].moment != MOMENT_BEFORE && endless(hearing, i) &&
            !endless(hearing, asked_before(judge, i)))
            doubt(hearing, i);
    return read;
}

void unread_sum_up(const Judge *judge, Arena *arena, Opinion *opinion) {
    Finding place = {0};
    finding_place(judge->study, &place, NONE);
    if (judge->doubt)
        PUSH(arena, &opinion->gaps,
             (Gap){place.migration, 0, judge->doubt,
                   "`assume` the rows that it works on, or accept the file as unchecked."});
}
