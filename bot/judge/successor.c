/* Which table takes an old one's place, and which of its columns that of each old column. */
#include "court.h"

static bool is_namesake(const Route *route, const Home *home, const Link *link) {
    return name_equal(route->table->columns.items[link->origin->column].name,
                      home->live->columns.items[link->to].name);
}

static size_t inserted_columns(Arena *arena, const Route *route, const Home *home) {
    IndexList columns = {0};
    EACH (const Link, link, &home->links)
        if (link->origin->inserted &&
            (link->origin->kind != FLOW_CONVERTED || is_namesake(route, home, link)))
            indexes_add(arena, &columns, link->origin->column);
    return columns.count;
}

/* Grouping fills a lookup table, or one whose key says that twins are meant to merge. Any other
 * table that gets every column of a dropped one is that table under a new name. */
static bool groups_on_purpose(const Route *route, const Home *home) {
    if (!home->live->distinct)
        return false;
    bool replaces = !route->own->name && !home->live->totalled && home->live->base_table == NONE;
    for (size_t c = 0; c < route->table->columns.count; c++)
        replaces &= home_links(home, c, true) ||
                    (route_is_surrogate(route, c) && home_links(home, c, false));
    EACH (const UniqueKey, key, &home->table->unique_keys)
        replaces &= key->columns.count == 1 && key->columns.items[0] == home->table->rowid_column;
    return !replaces || home->table->rowid_column == NONE;
}

/* The table lives on under a new name, and a lookup table is made under its old one. */
static bool only_takes_the_name(Arena *arena, const Route *route, const Home *home) {
    return route->own->name && home->live != route->own && home->live->distinct &&
           inserted_columns(arena, route, home) * 2 <= route->table->columns.count;
}

/* The table of its name, else the table itself under a new name, else the one that most of its
 * columns were copied into, row for row. */
const Home *route_find_successor(Arena *arena, const Route *route) {
    EACH (const Home, home, &route->homes)
        if (name_equal(home->live->name, route->table->name) && home->links.count &&
            home->pivot == NONE &&
            (home->live->base_table == route->index || home->live->fed_at != NONE) &&
            !only_takes_the_name(arena, route, home))
            return home;
    EACH (const Home, home, &route->homes)
        if (home->live->base_table == route->index && home->links.count)
            return home;
    const Home *best = NULL;
    size_t most = route->table->columns.count / 2;
    EACH (const Home, home, &route->homes) {
        const size_t columns = inserted_columns(arena, route, home);
        IndexList targets = {0};
        EACH (const Link, link, &home->links)
            if (link->origin->kind != FLOW_CONVERTED || is_namesake(route, home, link))
                indexes_add(arena, &targets, link->to);
        /* Several columns into one is a pivot, which gives each old row many new ones. */
        if (columns > most && targets.count >= columns && home->pivot == NONE &&
            !groups_on_purpose(route, home)) {
            best = home;
            most = columns;
        }
    }
    return best;
}

/* Whether a copy under another name is meant as a rename, and is no slip between two columns. */
static bool is_rename(const Route *route, const Link *link, size_t namesake) {
    const LiveTable *live = route->successor->live;
    const char *old_name = route->table->columns.items[link->origin->column].name;
    const char *new_name = live->columns.items[link->to].name;
    if (!link->origin->inserted || link->origin->kind == FLOW_CONVERTED)
        return false;
    /* Where only some arms of a UNION copy it, the rows of the others have it elsewhere. */
    EACH (const Link, other, &route->successor->links)
        if (link->origin->feeds && other->origin->feeds > link->origin->feeds)
            return false;
    if (namesake == NONE)
        return table_column(route->table, new_name) == NONE || !link->origin->positional;
    if (link->origin->positional || table_column(route->table, new_name) != NONE)
        return false;
    EACH (const Origin, other, &live->columns.items[namesake].origins)
        if (other->table == route->index)
            return true;
    return name_contains(new_name, old_name);
}

/* The successor's column of the same name, which RENAME COLUMN may have changed. */
static size_t find_namesake(const Route *route, size_t column) {
    const LiveTable *live = route->successor->live;
    size_t renamed = NONE;
    EACH (const LiveColumn, own, &route->own->columns)
        if (own->base_column == column)
            renamed = live_column(live, own->name);
    return renamed != NONE ? renamed : live_column(live, route->table->columns.items[column].name);
}

Place route_find_place(const Route *route, size_t column) {
    const Home *home = route->successor;
    const size_t namesake = find_namesake(route, column);
    const Link *found = NULL;
    int best = 0;
    EACH (const Link, link, &home->links) {
        if (link->origin->column != column)
            continue;
        const bool itself = home->live->base_table == route->index &&
                            home->live->columns.items[link->to].base_column == column;
        const int rank = link->to == namesake ? 3 : itself ? 2 : is_rename(route, link, namesake);
        if (rank > best) {
            best = rank;
            found = link;
        }
    }
    if (found)
        return (Place){found->to, found->origin, link_is_exact(found)};
    /* A join may look the old value up, and put what it finds in its place. */
    bool looked_up = namesake != NONE && home->live->fed_at != NONE &&
                     home->live->base_table == NONE && table_refers(route->table, column) &&
                     home->live->columns.items[namesake].selected;
    for (size_t i = 0; looked_up && i < home->live->columns.items[namesake].origins.count; i++)
        looked_up = home->live->columns.items[namesake].origins.items[i].table != route->index;
    EACH (const Origin, filter, &home->live->filters)
        if (looked_up && filter->table == route->index && filter->column == column)
            return (Place){namesake, filter, false};
    /* A column that was dropped and added again is dropped, and so is one whose name went to
     * another column by RENAME. */
    const bool in_place = home->live->base_table == route->index && home->live->emptied_at == NONE;
    /* Rows that join those of another table, or are dealt out to several, get new keys. */
    const bool merged = route_is_surrogate(route, column) &&
                        (home->live->sources.count > 1 || route->homes.count > 1) &&
                        !name_equal(home->live->name, route->table->name);
    return (Place){.to = in_place || merged ? NONE : namesake};
}
