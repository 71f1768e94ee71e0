/* What stands of an old row outside its own place. */
#include <string.h>

#include "court.h"

/* Whether one of the places that `column` was copied to holds its value, or there is none. */
static bool carries_column(const Home *home, size_t column, const Value *before,
                           const Value *after) {
    bool copied = false;
    EACH (const Link, link, &home->links) {
        if (link->origin->column != column || !link_is_exact(link))
            continue;
        if (origin_fills(link->origin, before[column]) ||
            value_resembles(before[column], after[link->to]))
            return true;
        copied = true;
    }
    return !copied;
}

static bool carries_key(const Route *route, const Home *home, const Value *before,
                        const Value *after) {
    EACH (const size_t, column, &route->table->primary_key)
        if (!carries_column(home, *column, before, after))
            return false;
    return true;
}

/* Leaves out of the home's `rows` some for which carries_column is false. */
static void narrow(const Hearing *hearing, const Home *home, size_t column, const Value *before,
                   IndexList *rows) {
    const Link *only = NULL;
    EACH (const Link, link, &home->links) {
        if (link->origin->column != column || !link_is_exact(link))
            continue;
        if (only || origin_fills(link->origin, before[column]))
            return;
        only = link;
    }
    if (only)
        row_index_narrow(hearing_index(hearing, home->probe), only->to, before[column], rows);
}

static IndexList rows_by_key(const Hearing *hearing, const Route *route, const Home *home,
                             const Value *before) {
    IndexList rows = row_index_all(hearing_index(hearing, home->probe));
    EACH (const size_t, column, &route->table->primary_key)
        narrow(hearing, home, *column, before, &rows);
    return rows;
}

/* Those that carry all of these columns. */
static IndexList carriers_of(const Hearing *hearing, const Home *home, const IndexList *columns,
                             const Value *before, size_t most) {
    IndexList rows = row_index_all(hearing_index(hearing, home->probe));
    IndexList carriers = {0};
    EACH (const size_t, column, columns)
        narrow(hearing, home, *column, before, &rows);
    for (size_t i = 0; i < rows.count && carriers.count < most; i++) {
        const Value *after = rows_at(hearing_rows(hearing, home->probe), rows.items[i]);
        size_t carried = 0;
        while (carried < columns->count &&
               carries_column(home, columns->items[carried], before, after))
            carried++;
        if (carried == columns->count)
            PUSH(hearing->arena, &carriers, rows.items[i]);
    }
    return carriers;
}

IndexList home_carriers(const Hearing *hearing, const Route *route, const Home *home,
                        const Value *before) {
    const bool by_key = home_has_key(route, home);
    IndexList copied = {0};
    for (size_t i = 0; !by_key && i < home->links.count; i++)
        if (link_is_exact(&home->links.items[i]))
            PUSH(hearing->arena, &copied, home->links.items[i].origin->column);
    return carriers_of(hearing, home, by_key ? &route->table->primary_key : &copied, before, NONE);
}

static bool row_holds(const Value *row, size_t width, Value value) {
    for (size_t i = 0; i < width; i++)
        if (value_kept(value, row[i]) || (value.type == VALUE_TEXT && row[i].type == VALUE_TEXT &&
                                          value.size > 2 && strstr(row[i].bytes, value.bytes)))
            return true;
    return false;
}

static bool document_holds(Arena *arena, const char *document, Value value) {
    Text member = {.arena = arena};
    text_add(&member, value.type == VALUE_TEXT ? "\"" : "");
    for (const char *at = value_string(arena, value); *at; at++) {
        text_add(&member, strchr("\"\\\n", *at) ? "\\" : "");
        text_add_bytes(&member, *at == '\n' ? "n" : at, 1);
    }
    text_add(&member, value.type == VALUE_TEXT ? "\"" : "");
    for (const char *at = document; member.size && (at = strstr(at + 1, member.bytes));)
        if (strchr(":[,", at[-1]) && strchr(",]}", at[member.size]))
            return true;
    return false;
}

/* A conversion that leaves the value legible, as in a list, JSON or a pivot, keeps it. */
static bool is_legible(Arena *arena, const Home *home, Value before, Value after) {
    if (before.type == VALUE_TEXT ? row_holds(&after, 1, before)
                                  : home->pivot != NONE && value_kept(before, after))
        return true;
    return after.type == VALUE_TEXT && (*after.bytes == '{' || *after.bytes == '[') &&
           document_holds(arena, after.bytes, before);
}

bool cell_copied(const Hearing *hearing, const Route *route, size_t row, size_t column) {
    const Value *before = rows_at(hearing->tracks[route->index].before, row);
    EACH (const Home, home, &route->homes)
        EACH (const Link, link, &home->links) {
            if (link->origin->column != column ||
                (home == route->successor && link->to == route->places[column].to))
                continue;

            IndexList rows = rows_by_key(hearing, route, home, before);
            if (link_is_exact(link))
                row_index_narrow(hearing_index(hearing, home->probe), link->to, before[column],
                                 &rows);
            EACH (const size_t, i, &rows) {
                const Value *after = rows_at(hearing_rows(hearing, home->probe), *i);
                if ((link_is_exact(link)
                         ? value_kept(before[column], after[link->to])
                         : is_legible(hearing->arena, home, before[column], after[link->to])) &&
                    carries_key(route, home, before, after))
                    return true;
            }
        }
    return false;
}

/* Whether a row that a trigger wrote holds all of this one. */
static bool archived(const Hearing *hearing, const Route *route, const Value *values) {
    EACH (const Home, home, &route->homes) {
        const Rows *rows = hearing_rows(hearing, home->probe);
        const size_t base = home->live->base_table;
        if (!home->live->written_by_trigger || home == route->successor)
            continue;
        for (size_t i = base == NONE
                            ? 0
                            : judge_rows_before(hearing->judge, hearing->outcome, base)->count;
             i < rows->count; i++) {
            bool whole = true;
            for (size_t c = 0; whole && c < route->table->columns.count; c++)
                whole = values[c].type == VALUE_NULL ||
                        row_holds(rows_at(rows, i), rows->width - 1, values[c]);
            if (whole)
                return true;
        }
    }
    return false;
}

bool cell_passed_on(const Hearing *hearing, const Route *route, Value cell, bool any_trigger) {
    EACH (const Home, home, &route->homes) {
        const Rows *rows = hearing_rows(hearing, home->probe);
        if (!home->live->written_by_trigger || home == route->successor ||
            (!any_trigger && !home->live->written_by_new_trigger))
            continue;
        /* Old rows count too: a trigger adds nothing to a lookup table that has the value. */
        for (size_t i = 0; i < rows->count; i++)
            if (row_holds(rows_at(rows, i), rows->width - 1, cell))
                return true;
    }
    return false;
}

static bool decides_elsewhere(const Route *route, size_t column) {
    EACH (const Home, home, &route->homes)
        if (home != route->successor &&
            (home_links(home, column, false) || indexes_contain(&home->filters, column)))
            return true;
    return false;
}

/* With a successor, all that it should have kept must stand elsewhere. Without one, the row has
 * moved where any of it has, and data-dropped looks after the rest. */
bool row_moved(const Hearing *hearing, const Route *route, size_t row) {
    const Value *before = rows_at(hearing->tracks[route->index].before, row);
    size_t found = 0;
    size_t missing = 0;
    for (size_t c = 0; c < route->table->columns.count; c++) {
        bool expected = route->places[c].to != NONE;
        EACH (const Home, home, &route->homes)
            expected |= !route->successor && home_links(home, c, true);
        if (before[c].type == VALUE_NULL || !expected)
            continue;
        if (cell_copied(hearing, route, row, c))
            found++;
        else if (!route->successor ||
                 (!route_is_surrogate(route, c) && !decides_elsewhere(route, c)))
            missing++;
    }
    if (route->successor ? found && !missing : found || !missing)
        return true;
    return archived(hearing, route, before);
}

bool row_deleted(const Hearing *hearing, const Route *route, const Value *before) {
    EACH (const Home, grave, &route->graves) {
        if (!grave->links.count || !hearing_rows(hearing, grave->probe)->count)
            continue;
        IndexList columns = {0};
        EACH (const Link, link, &grave->links) {
            const Place *place = &route->places[link->origin->column];
            const bool follows_parent =
                place->origin && !place->exact && place->origin->kind == FLOW_COPIED;
            if (!follows_parent)
                PUSH(hearing->arena, &columns, link->origin->column);
        }
        if (carriers_of(hearing, grave, &columns, before, 1).count)
            return true;
    }
    return false;
}
