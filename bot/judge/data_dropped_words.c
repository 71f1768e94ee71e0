/* What a data-dropped finding says. */
#include "court.h"

static size_t dropping_step(const Study *study, const Route *route, size_t column) {
    if (column == NONE)
        return blame_drop(study, route->index);
    for (size_t step = 0; step < study->statements.count; step++) {
        const Statement *statement = &study->statements.items[step];
        if (statement->shape.verb == VERB_DROP_COLUMN && statement->target &&
            indexes_contain(&statement->target->sources, route->index) &&
            name_equal(statement->shape.column, route->table->columns.items[column].name))
            return step;
    }
    return route->successor && route->successor->live->fed_at != NONE
               ? route->successor->live->fed_at
               : blame_drop(study, route->index);
}

/* A name in double quotes that the copy selects, and the old table lacks. */
static const char *stray_quoted_name(const Hearing *hearing, const Route *route, size_t step) {
    if (step >= hearing->study->statements.count)
        return NULL;
    const Statement *statement = &hearing->study->statements.items[step];
    Span with = statement->shape.with;
    const SelectionList selections =
        statement->shape.verb == VERB_INSERT
            ? shape_selections(hearing->arena, statement->shape.source, &with)
            : (SelectionList){0};
    EACH (const Selection, selection, &selections)
        EACH (const Span, result, &selection->results) {
            const char *name = token_value(hearing->arena, result->begin);
            if (result->begin + 1 == result->end && *result->begin->start == '"' &&
                names_find(&statement->shape.columns, name) != NONE &&
                table_column(route->table, name) == NONE)
                return name;
        }
    return NULL;
}

static const char *merged_probe(const Hearing *hearing, const Route *route, const Fault *fault) {
    Arena *arena = hearing->arena;
    const Rows *before = hearing->tracks[route->index].before;
    StringList results = {0};
    for (size_t to = 0; route->successor && to < route->successor->live->columns.count; to++)
        if (home_depends_on(route, route->successor, to, fault->column))
            PUSH(arena, &results, sql_name(arena, route->successor->live->columns.items[to].name));
    if (!results.count)
        return cell_probe(arena, route, rows_at(before, fault->row), fault->column);
    return string_format(
        arena,
        "SELECT 1 WHERE (SELECT count(*) FROM (SELECT DISTINCT %s FROM %s WHERE %s OR %s)) < 2",
        strings_join(arena, &results, ", "), sql_name(arena, route->successor->live->name),
        row_condition(arena, route, rows_at(before, fault->row), fault->column),
        row_condition(arena, route, rows_at(before, fault->other_row), fault->column));
}

/* A value that stands in a lookup table is lost only to the row that does not lead to it. */
static const char *unlinked_probe(const Hearing *hearing, const Route *route, const Fault *fault,
                                  const char *otherwise) {
    Arena *arena = hearing->arena;
    const Track *track = &hearing->tracks[route->index];
    for (size_t to = 0;
         track->match[fault->row] != NONE && to < route->successor->live->columns.count; to++)
        if (route_leads_to_lookup(route, to, fault->column) &&
            rows_at(track->after, track->match[fault->row])[to].type == VALUE_NULL)
            return string_format(
                arena, "SELECT 1 FROM %s WHERE %s AND %s IS NULL",
                sql_name(arena, route->successor->live->name),
                row_condition(arena, route, rows_at(track->before, fault->row), fault->column),
                sql_name(arena, route->successor->live->columns.items[to].name));
    return otherwise;
}

void explain_dropped(Hearing *hearing, const Fault *fault, Finding *finding) {
    Arena *arena = hearing->arena;
    const Route *route = &hearing->judge->routes[fault->table];
    const Rows *before = hearing->tracks[fault->table].before;
    const Value *row = rows_at(before, fault->row);
    const size_t step = dropping_step(hearing->study, route, fault->column);
    const char *subject = as_code(arena, fault->subject);
    const char *stray = stray_quoted_name(hearing, route, step);
    const char *how = NULL;
    finding_place(hearing->study, finding, step);
    finding->headline = string_format(arena, "drops the data in %s", subject);
    finding->hint = "Copy the data to where it should live before dropping it.";
    finding->probe = cell_probe(arena, route, row, fault->column);
    if (fault->other_row != NONE) {
        how = string_format(arena, "%s %s, and afterwards nothing tells %s from %s",
                            route->places[fault->column].to == NONE ? "drops" : "converts", subject,
                            value_code(arena, row[fault->column]),
                            value_code(arena, rows_at(before, fault->other_row)[fault->column]));
        finding->hint = "Convert so that different values stay different, or keep the column.";
        finding->probe = merged_probe(hearing, route, fault);
    } else if (fault->column != NONE && route_has_destination(route, fault->column)) {
        how = string_format(arena, "drops %s, and the value %s was not carried over", subject,
                            value_code(arena, row[fault->column]));
        finding->hint = "Carry every value over before dropping the column.";
        finding->probe = unlinked_probe(hearing, route, fault, finding->probe);
    } else if (stray) {
        how = string_format(arena,
                            "selects %s, which the old table lacks, so SQLite takes it for a "
                            "string and stores that in every row",
                            as_code(arena, string_format(arena, "\"%s\"", stray)));
        finding->hint = "Select the column by its old name.";
    } else {
        const bool copies =
            step != NONE && hearing->study->statements.items[step].shape.verb == VERB_INSERT;
        how = copies ? "rebuilds the table without this data, and no statement keeps it"
                     : "drops this data, and no statement keeps it";
        finding->stated = true;
    }
    finding->cause = string_format(arena, "%s %s.", cite(hearing, step), how);
}
