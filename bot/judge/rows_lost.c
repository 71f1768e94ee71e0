#include "court.h"

/* The step that should have carried the rows over. */
static size_t copying_step(const Route *route) {
    if (route->successor && route->successor->live->fed_at != NONE) {
        EACH (const Link, link, &route->successor->links)
            if (link->origin->inserted && link->origin->kind == FLOW_COPIED &&
                link->origin->step != NONE)
                return link->origin->step;
        return route->successor->live->fed_at;
    }
    EACH (const Home, home, &route->homes)
        EACH (const Link, link, &home->links)
            if (link->origin->step != NONE && link_is_exact(link))
                return link->origin->step;
    return NONE;
}

/* A statement that can remove rows of the table itself without a trace in their count. */
static size_t replacing_step(const Study *study, const Route *route) {
    for (size_t step = 0; step < study->statements.count; step++) {
        const Statement *statement = &study->statements.items[step];
        if (statement->target && statement->target->base_table == route->index &&
            (statement->shape.conflict == CONFLICT_REPLACE || statement->shape.verb == VERB_DELETE))
            return step;
    }
    return NONE;
}

static void explain_copy(const Hearing *hearing, const Route *route, size_t step,
                         Finding *finding) {
    const char *how = "loses rows that no statement deletes";
    finding->hint = "Copy every row, or delete the unwanted ones with a `DELETE ... WHERE`.";
    if (step < hearing->study->statements.count) {
        const Shape *shape = &hearing->study->statements.items[step].shape;
        const char *definition = route->successor ? route->successor->table->sql : "";
        const Span source = shape->source;
        if (shape->conflict != CONFLICT_ABORT || name_contains(definition, "ON CONFLICT")) {
            how = shape->conflict >= CONFLICT_REPLACE
                      ? "overwrites a row when another one has the same unique key"
                      : "silently skips each row that a constraint of the table rejects";
            finding->hint = "Resolve the conflicting rows first, then use a plain statement, which "
                            "stops instead of losing a row.";
        } else if (span_has(source, "JOIN") && !span_has(source, "LEFT")) {
            how = "copies only the rows that its join finds a partner for";
            finding->hint = "Use a `LEFT JOIN`, so that a row without a partner is copied too.";
        } else if (span_has(source, "WHERE LIMIT")) {
            how = "copies only the rows for which its condition is true, and NULL is not true";
        } else if (span_has(source, "DISTINCT GROUP UNION")) {
            how = "merges rows that look alike";
            finding->hint = "Use `UNION ALL`, and no `DISTINCT` or `GROUP BY`, to keep each row.";
        }
    }
    finding->cause = string_format(hearing->arena, "%s %s.", cite(hearing, step), how);
}

static const char *missing_row_probe(const Hearing *hearing, const Route *route, size_t row) {
    Arena *arena = hearing->arena;
    const Track *track = &hearing->tracks[route->index];
    const Value *before = rows_at(track->before, row);
    if (!route->successor)
        return cell_probe(arena, route, before, NONE);
    /* A fix may well point the row at another parent, so a keyed row is known without them. */
    const size_t width = route->table->columns.count;
    Value *known = arena_clone(arena, before, width, width, sizeof *known);
    EACH (const ForeignKey, key, &route->table->foreign_keys)
        EACH (const size_t, column, &key->columns)
            if (route->table->primary_key.count &&
                !indexes_contain(&route->table->primary_key, *column))
                known[*column] = (Value){0};
    before = known;
    size_t found = 0;
    for (size_t i = 0; i < track->after->count; i++) {
        bool same = true;
        for (size_t c = 0; c < route->table->columns.count; c++)
            same = same && (!route->places[c].exact || before[c].type == VALUE_NULL ||
                            value_kept(before[c], rows_at(track->after, i)[route->places[c].to]));
        found += same;
    }
    return string_format(arena, "SELECT 1 WHERE (SELECT count(*) FROM %s WHERE %s) < %zu",
                         sql_name(arena, route->successor->live->name),
                         row_condition(arena, route, before, NONE), found + 1);
}

static void explain(Hearing *hearing, const Fault *fault, Finding *finding) {
    const Route *route = &hearing->judge->routes[fault->table];
    size_t step = blame_removal(hearing, route);
    if (step == NONE)
        step = copying_step(route);
    if (step == NONE)
        step = replacing_step(hearing->study, route);
    finding_place(hearing->study, finding, step);
    finding->headline = string_format(hearing->arena, "deletes rows in %s",
                                      as_code(hearing->arena, route->table->name));
    if (!explain_side_effect(hearing, route, step, ACCESS_DELETE, finding))
        explain_copy(hearing, route, step, finding);
    finding->probe = missing_row_probe(hearing, route, fault->row);
}

/* A row of a link table that lacks one of its ends says nothing, and the new table forbids it. */
static bool links_nothing(const Route *route, const Value *row) {
    bool lacks_an_end = false;
    for (size_t c = 0; route->successor && c < route->table->columns.count; c++) {
        const bool refers = table_refers(route->table, c);
        if (!refers && row[c].type != VALUE_NULL && !route_is_surrogate(route, c))
            return false;
        lacks_an_end |=
            refers && row[c].type == VALUE_NULL && route->places[c].to != NONE &&
            (route->successor->table->columns.items[route->places[c].to].not_null ||
             indexes_contain(&route->successor->table->primary_key, route->places[c].to));
    }
    return lacks_an_end;
}

void judge_rows_lost(Hearing *hearing, const Route *route) {
    const Track *track = &hearing->tracks[route->index];
    for (size_t row = 0; row < track->before->count; row++) {
        if (track->fates[row] != FATE_GONE || !route_takes_rows(route) ||
            links_nothing(route, rows_at(track->before, row)))
            continue;
        fault_raise(hearing, fault_at_row(KIND_ROWS_LOST, route, row, explain));
        return;
    }
}
