#include "court.h"

bool link_is_exact(const Link *link) {
    return link->origin->kind <= FLOW_FILLED;
}

bool route_takes_rows(const Route *route) {
    EACH (const Home, home, &route->homes)
        EACH (const Link, link, &home->links)
            if (link->origin->inserted && link_is_exact(link) &&
                !route_is_surrogate(route, link->origin->column))
                return true;
    return route->successor != NULL;
}

bool route_is_surrogate(const Route *route, size_t column) {
    const Table *table = route->table;
    if (table->primary_key.count != 1 || table->primary_key.items[0] != column)
        return false;
    if (table_refers(table, column))
        return false;
    const char *name = table->columns.items[column].name;
    return table->rowid_column == column || name_equal(name, "id") || name_equal(name, "uuid");
}

const char *route_column(Arena *arena, const Route *route, size_t column) {
    return string_format(arena, "%s.%s", route->table->name,
                         route->table->columns.items[column].name);
}

const Route *route_into(const Judge *judge, const char *name) {
    const Route *found = NULL;
    for (size_t t = 0; t < judge->study->before.tables.count; t++) {
        const Route *route = &judge->routes[t];
        if (route->successor && name_equal(route->successor->live->name, name) &&
            (!found || name_equal(route->table->name, name)))
            found = route;
    }
    return found;
}

static const char *deleted_rows_sql(Arena *arena, const Study *study, const LiveTable *grave) {
    const Shape *shape = &study->statements.items[grave->deleted_at].shape;
    StringList columns = {0};
    EACH (const LiveColumn, column, &grave->columns)
        PUSH(arena, &columns, sql_name(arena, column->name));
    return string_format(arena, "%s\nSELECT %s FROM %s WHERE %s", span_text(arena, shape->with),
                         strings_join(arena, &columns, ", "), span_text(arena, shape->target),
                         span_text(arena, shape->where));
}

static size_t live_probe(Judge *judge, size_t index) {
    const Study *study = judge->study;
    const LiveTable *live = study->tables.items[index];
    size_t *probe = &judge->live_probes[index];
    if (*probe == NONE && live->name)
        *probe = probe_add(judge, PROBE_READ, MOMENT_AFTER,
                           table_rows_sql(judge->arena, schema_table(&study->after, live->name)));
    else if (*probe == NONE)
        *probe = probe_add(judge, PROBE_READ, live->deleted_at,
                           deleted_rows_sql(judge->arena, study, live));
    return *probe;
}

static size_t count_links(const Home *home, size_t column) {
    size_t count = 0;
    EACH (const Link, link, &home->links)
        count += link->origin->column == column;
    return count;
}

/* Rows of (thing, attribute, value) become one row a thing, with a column for each attribute: a
 * part of the key is not copied, and spreads another column over several. */
static size_t find_pivot(const Route *route, const Home *home) {
    EACH (const UniqueKey, key, &route->table->unique_keys) {
        bool spreads = false;
        for (size_t c = 0; key->columns.count > 1 && c < route->table->columns.count; c++)
            spreads |= !indexes_contain(&key->columns, c) && count_links(home, c) > 1;
        size_t pivot = NONE;
        EACH (const size_t, c, &key->columns)
            if (spreads && !home_links(home, *c, true) && !table_refers(route->table, *c) &&
                (indexes_contain(&home->filters, *c) || count_links(home, *c) > 1))
                pivot = *c;
        if (pivot != NONE)
            return pivot;
    }
    return NONE;
}

static void find_homes(Judge *judge, Route *route) {
    Arena *arena = judge->arena;
    const Study *study = judge->study;
    const size_t old_tables = study->before.tables.count;
    for (size_t l = 0; l < study->tables.count; l++) {
        const LiveTable *live = study->tables.items[l];
        const bool untouched = l < old_tables && l != route->index && !study->reach[l];
        if (untouched || (!live->name && live->deleted_at == NONE))
            continue;
        Home home = {.live = live, .probe = NONE};
        for (size_t to = 0; to < live->columns.count; to++)
            EACH (const Origin, origin, &live->columns.items[to].origins)
                if (origin->table == route->index)
                    PUSH(arena, &home.links, (Link){to, origin});
        EACH (const Origin, filter, &live->filters)
            if (filter->table == route->index)
                PUSH(arena, &home.filters, filter->column);
        /* A trigger may put rows anywhere, so its tables are searched by value. */
        if (!home.links.count && !home.filters.count && !live->written_by_trigger)
            continue;
        /* An index is no place to keep data. */
        home.table = schema_table(&study->after, live->name);
        if (l != route->index && home.table && table_is_full_text(home.table) &&
            table_option(arena, home.table, "content"))
            continue;
        home.pivot = live->base_table == route->index ? NONE : find_pivot(route, &home);
        if (route->probe != NONE)
            home.probe = live_probe(judge, l);
        if (live->name)
            PUSH(arena, &route->homes, home);
        else
            PUSH(arena, &route->graves, home);
    }
}

/* A column that follows its parent's updated key by ON UPDATE CASCADE changes as stated. */
static bool excuse_cascades(Judge *judge, Route *route) {
    bool excused = false;
    EACH (const ForeignKey, key, &route->table->foreign_keys) {
        const size_t index = study_old_table(judge->study, key->parent);
        const Route *parent = index == NONE ? NULL : &judge->routes[index];
        if (!parent || !parent->successor || !string_equal(key->on_update, "CASCADE"))
            continue;
        const IndexList targets = key_targets(judge->arena, key, parent->table);
        for (size_t i = 0; i < targets.count; i++) {
            const Place *target = &parent->places[targets.items[i]];
            Place *place = &route->places[key->columns.items[i]];
            if (target->origin && !target->exact && place->exact) {
                place->exact = false;
                excused = true;
            }
        }
    }
    return excused;
}

static void plan_route(Judge *judge, Route *route) {
    Arena *arena = judge->arena;
    const Study *study = judge->study;
    const Table *table = route->table;
    route->is_index = table_is_index(arena, &study->before, table);
    if (judge->brief.watched[route->index] && !route->is_index) {
        const char *sql = table_rows_sql(arena, table);
        route->probe = probe_add(judge, PROBE_READ, MOMENT_BEFORE, sql);
        db_query(study->before_db, arena, sql, &route->seeded);
    }
    if (study->failed)
        return;
    find_homes(judge, route);
    route->successor = route_find_successor(arena, route);
    route->places = NEW_ARRAY(arena, Place, table->columns.count);
    for (size_t c = 0; c < table->columns.count; c++)
        route->places[c] = route->successor ? route_find_place(route, c) : (Place){.to = NONE};
    if (!route->successor)
        return;
    /* What SQLite computes on both sides is no data of its own. */
    for (size_t c = 0; c < table->columns.count; c++) {
        Place *place = &route->places[c];
        if (place->to != NONE && table->columns.items[c].generated &&
            route->successor->table->columns.items[place->to].generated)
            *place = (Place){.to = NONE};
    }
}

void routes_plan(Judge *judge) {
    const Study *study = judge->study;
    const size_t count = study->before.tables.count;
    judge->routes = NEW_ARRAY(judge->arena, Route, count);
    judge->live_probes = NEW_ARRAY(judge->arena, size_t, study->tables.count);
    for (size_t l = 0; l < study->tables.count; l++)
        judge->live_probes[l] = NONE;
    for (size_t t = 0; t < count; t++) {
        judge->routes[t] = (Route){.index = t,
                                   .table = &study->before.tables.items[t],
                                   .probe = NONE,
                                   .own = study->tables.items[t]};
        plan_route(judge, &judge->routes[t]);
    }
    for (bool more = !study->failed; more;) {
        more = false;
        for (size_t t = 0; t < count; t++)
            more |= judge->routes[t].probe != NONE && excuse_cascades(judge, &judge->routes[t]);
    }
}

bool home_links(const Home *home, size_t column, bool exact) {
    EACH (const Link, link, &home->links)
        if ((column == NONE || link->origin->column == column) && link_is_exact(link) == exact)
            return true;
    return false;
}

bool home_only_filters(const Home *home, size_t column) {
    return indexes_contain(&home->filters, column) && !count_links(home, column);
}

/* A column that a join looks up decides the values that come from the other tables. */
bool home_depends_on(const Route *route, const Home *home, size_t to, size_t column) {
    const bool looks_up =
        indexes_contain(&home->filters, column) && !home_links(home, column, true);
    EACH (const Origin, origin, &home->live->columns.items[to].origins)
        if (origin->table == route->index ? origin->column == column && origin->kind > FLOW_FILLED
                                          : looks_up)
            return true;
    return home_only_filters(home, column) && !home->live->columns.items[to].origins.count &&
           to != home->table->rowid_column && !home->table->columns.items[to].default_sql;
}

bool route_has_destination(const Route *route, size_t column) {
    EACH (const Home, home, &route->homes)
        if (count_links(home, column) || indexes_contain(&home->filters, column))
            return true;
    return false;
}

bool home_has_key(const Route *route, const Home *home) {
    EACH (const size_t, column, &route->table->primary_key)
        if (!home_links(home, *column, true))
            return false;
    return route->table->primary_key.count > 0;
}

bool route_leads_to_lookup(const Route *route, size_t to, size_t column) {
    EACH (const ForeignKey, key, &route->successor->table->foreign_keys)
        EACH (const Home, home, &route->homes)
            if (indexes_contain(&key->columns, to) && home != route->successor &&
                name_equal(key->parent, home->live->name) && count_links(home, column))
                return true;
    return false;
}
