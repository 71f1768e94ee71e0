#include "court.h"

/* Only where every row that entered the successor is a copy can an extra one be a duplicate. */
static bool holds_only_copies(const Route *route) {
    const LiveTable *live = route->successor->live;
    if (!live->feeds || live->written_by_trigger ||
        (!name_equal(live->name, route->table->name) && live->base_table != route->index))
        return false;
    size_t copied = 0;
    for (size_t c = 0; c < route->table->columns.count; c++) {
        const Place *place = &route->places[c];
        if (!place->exact || (route_is_surrogate(route, c) && !place->origin->feeds))
            continue;
        if (place->origin->feeds < live->feeds)
            return false;
        copied++;
    }
    return copied > 0;
}

static void explain(Hearing *hearing, const Fault *fault, Finding *finding) {
    Arena *arena = hearing->arena;
    const Route *route = &hearing->judge->routes[fault->table];
    const Track *track = &hearing->tracks[fault->table];
    const size_t step = route->successor->live->fed_at;
    const bool joins = span_has(hearing->study->statements.items[step].shape.source, "JOIN");
    finding_place(hearing->study, finding, step);
    finding->headline =
        string_format(arena, "duplicates rows in %s", as_code(arena, route->table->name));
    finding->cause = string_format(arena, "%s %s.", cite(hearing, step),
                                   joins ? "writes a row once for each partner that its join finds"
                                         : "writes a row that the table has already");
    finding->hint = joins ? "Fetch the one value with a scalar subquery instead of the join."
                          : "Copy each row once.";
    const Value *row = rows_at(track->before, fault->row);
    size_t twins = 0;
    for (size_t i = 0; i < track->before->count; i++)
        twins +=
            track->match[i] != NONE && row_kept(route, row, rows_at(track->after, track->match[i]));
    finding->probe = string_format(arena, "SELECT 1 WHERE (SELECT count(*) FROM %s WHERE %s) > %zu",
                                   sql_name(arena, route->successor->live->name),
                                   row_condition(arena, route, row, NONE), twins);
}

void judge_rows_duplicated(Hearing *hearing, const Route *route) {
    const Track *track = &hearing->tracks[route->index];
    if (!route->successor || !holds_only_copies(route))
        return;
    for (size_t extra = 0; extra < track->after->count; extra++)
        for (size_t row = 0; !track->taken[extra] && row < track->before->count; row++) {
            if (track->match[row] == NONE ||
                !row_kept(route, rows_at(track->before, row), rows_at(track->after, extra)))
                continue;
            fault_raise(hearing, fault_at_row(KIND_ROWS_DUPLICATED, route, row, explain));
            return;
        }
}
