/* Pairs each old row with the row that it became. The surest pairings go first, so that a twin
 * or a reused key is not taken for a row that is gone. */
#include "court.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_number(Value value) {
    return value.type == VALUE_INTEGER || value.type == VALUE_REAL;
}

bool value_kept(Value before, Value after) {
    if (is_number(before) && after.type == VALUE_TEXT)
        return value_compare(before, value_parse_number(after.bytes)) == 0;
    if (before.type == VALUE_TEXT && is_number(after)) {
        char spelled[32];
        if (after.type == VALUE_INTEGER)
            (void)snprintf(spelled, sizeof spelled, "%lld", (long long)after.integer);
        else
            (void)snprintf(spelled, sizeof spelled,
                           after.real == floor(after.real) ? "%.1f" : "%.15g", after.real);
        return strcmp(before.bytes, spelled) == 0;
    }
    return value_compare(before, after) == 0;
}

/* Equal but for what an affinity does. */
static bool value_resembles(Value before, Value after) {
    static const double PRECISION = 1e-14;
    const Value left = before.type == VALUE_TEXT ? value_parse_number(before.bytes) : before;
    const Value right = after.type == VALUE_TEXT ? value_parse_number(after.bytes) : after;
    if (before.type == after.type || !is_number(left) || !is_number(right))
        return value_compare(before, after) == 0;
    const double one = left.type == VALUE_REAL ? left.real : (double)left.integer;
    const double other = right.type == VALUE_REAL ? right.real : (double)right.integer;
    return fabs(one - other) <= fabs(one) * PRECISION;
}

static bool is_filled(const Origin *origin, Value before) {
    return origin->kind == FLOW_FILLED && before.type == VALUE_NULL;
}

bool row_kept(const Route *route, const Value *before, const Value *after) {
    for (size_t c = 0; c < route->table->columns.count; c++) {
        const Place *place = &route->places[c];
        if (place->exact && !is_filled(place->origin, before[c]) &&
            !value_kept(before[c], after[place->to]))
            return false;
    }
    return true;
}

/* Whether one of the places that `column` was copied to holds its value, or there is none. */
static bool carries_column(const Home *home, size_t column, const Value *before,
                           const Value *after) {
    bool copied = false;
    EACH (const Link, link, &home->links) {
        if (link->origin->column != column || !link_is_exact(link))
            continue;
        if (is_filled(link->origin, before[column]) ||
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

bool home_carries(const Route *route, const Home *home, const Value *before, const Value *after) {
    size_t key_columns = 0;
    EACH (const size_t, column, &route->table->primary_key) {
        bool copied = false;
        EACH (const Link, link, &home->links)
            copied |= link->origin->column == *column && link_is_exact(link);
        key_columns += copied;
    }
    if (key_columns && key_columns == route->table->primary_key.count)
        return carries_key(route, home, before, after);
    EACH (const Link, link, &home->links)
        if (!carries_column(home, link->origin->column, before, after))
            return false;
    return true;
}

static bool row_holds(const Value *row, size_t width, Value value) {
    for (size_t i = 0; i < width; i++)
        if (value_kept(value, row[i]) || (value.type == VALUE_TEXT && row[i].type == VALUE_TEXT &&
                                          value.size > 2 && strstr(row[i].bytes, value.bytes)))
            return true;
    return false;
}

bool cell_copied(const Hearing *hearing, const Route *route, size_t row, size_t column) {
    const Value *before = rows_at(hearing->tracks[route->index].before, row);
    EACH (const Home, home, &route->homes)
        EACH (const Link, link, &home->links) {
            if (link->origin->column != column ||
                (home == route->successor && link->to == route->places[column].to))
                continue;
            /* A conversion that leaves the value legible, as in a list or JSON, keeps it. */
            const Rows *rows = hearing_rows(hearing, home->probe);
            for (size_t i = 0; i < rows->count; i++) {
                const Value *after = rows_at(rows, i);
                if ((link_is_exact(link) ? value_kept(before[column], after[link->to])
                                         : before[column].type == VALUE_TEXT &&
                                               row_holds(&after[link->to], 1, before[column])) &&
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

bool cell_passed_on(const Hearing *hearing, const Route *route, Value cell) {
    /* Old rows count too: a trigger adds nothing to a lookup table that has the value. */
    EACH (const Home, home, &route->homes) {
        const Rows *rows = hearing_rows(hearing, home->probe);
        for (size_t i = 0;
             home->live->written_by_trigger && home != route->successor && i < rows->count; i++)
            if (row_holds(rows_at(rows, i), rows->width - 1, cell))
                return true;
    }
    return false;
}

static bool decides_elsewhere(const Route *route, size_t column) {
    EACH (const Home, home, &route->homes) {
        if (home == route->successor)
            continue;
        EACH (const Link, link, &home->links)
            if (link->origin->column == column && !link_is_exact(link))
                return true;
        if (indexes_contain(&home->filters, column))
            return true;
    }
    return false;
}

/* With a successor, all that it should have kept must stand elsewhere. Without one, the row has
 * moved where any of it has, and data-dropped looks after the rest. */
static bool moved(const Hearing *hearing, const Route *route, size_t row) {
    const Value *before = rows_at(hearing->tracks[route->index].before, row);
    size_t found = 0;
    size_t missing = 0;
    for (size_t c = 0; c < route->table->columns.count; c++) {
        bool expected = route->places[c].to != NONE;
        EACH (const Home, home, &route->homes)
            EACH (const Link, link, &home->links)
                expected |= !route->successor && link->origin->column == c && link_is_exact(link);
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

static bool deleted(const Hearing *hearing, const Route *route, const Value *before) {
    EACH (const Home, grave, &route->graves) {
        const Rows *rows = hearing_rows(hearing, grave->probe);
        for (size_t i = 0; grave->links.count && i < rows->count; i++) {
            bool same = true;
            EACH (const Link, link, &grave->links) {
                const size_t column = link->origin->column;
                const bool follows = route->places[column].origin && !route->places[column].exact &&
                                     route->places[column].origin->kind == FLOW_COPIED;
                same = same && (follows || carries_column(grave, column, before, rows_at(rows, i)));
            }
            if (same)
                return true;
        }
    }
    return false;
}

typedef bool Resemblance(const Route *route, const Value *before, const Value *after);

/* The same in every column, even those that may change. */
static bool untouched(const Route *route, const Value *before, const Value *after) {
    for (size_t c = 0; c < route->table->columns.count; c++)
        if (route->places[c].to != NONE && !value_kept(before[c], after[route->places[c].to]))
            return false;
    return true;
}

static bool same_key(const Route *route, const Value *before, const Value *after) {
    EACH (const UniqueKey, key, &route->table->unique_keys) {
        bool same = !key->partial && key->columns.count;
        EACH (const size_t, c, &key->columns)
            same = same && route->places[*c].exact && before[*c].type != VALUE_NULL &&
                   value_resembles(before[*c], after[route->places[*c].to]);
        if (same)
            return true;
    }
    return false;
}

static bool same_rowid(const Route *route, const Value *before, const Value *after) {
    const LiveTable *live = route->successor->live;
    const Value rowid = before[route->table->columns.count];
    return live->base_table == route->index && live->emptied_at == NONE && !live->feeds &&
           rowid.type != VALUE_NULL && value_identical(rowid, after[live->columns.count]);
}

static bool kept_with_rowid(const Route *route, const Value *before, const Value *after) {
    return same_rowid(route, before, after) && row_kept(route, before, after);
}

static bool mostly_kept(const Route *route, const Value *before, const Value *after) {
    size_t same = 0;
    size_t different = 0;
    for (size_t c = 0; c < route->table->columns.count; c++) {
        const Place *place = &route->places[c];
        if (!place->exact || is_filled(place->origin, before[c]))
            continue;
        const bool alike = value_resembles(before[c], after[place->to]);
        if (!alike && indexes_contain(&route->table->primary_key, c) &&
            after[place->to].type != VALUE_NULL && before[c].type != VALUE_NULL)
            return false;
        same += alike;
        different += !alike;
    }
    return same >= different;
}

static void pair(const Route *route, Track *track, Resemblance *alike) {
    const size_t count = track->after->count;
    size_t next = 0; /* rows mostly keep their order */
    for (size_t row = 0; row < track->before->count; row++)
        for (size_t tried = 0; track->fates[row] == FATE_GONE && tried < count; tried++) {
            const size_t other = (next + tried) % count;
            if (track->taken[other] ||
                !alike(route, rows_at(track->before, row), rows_at(track->after, other)))
                continue;
            track->match[row] = other;
            track->fates[row] = FATE_KEPT;
            track->taken[other] = true;
            next = other + 1;
        }
}

/* Where the successor allows one row for each combination of the copied values, a row that is
 * identical to a surviving one has lost nothing. */
static bool merges_twins(const Route *route) {
    EACH (const UniqueKey, key, &route->successor->table->unique_keys) {
        bool copied = key->columns.count > 0;
        EACH (const size_t, to, &key->columns) {
            bool found = false;
            for (size_t c = 0; c < route->table->columns.count; c++)
                found |= route->places[c].to == *to && route->places[c].exact;
            copied &= found;
        }
        if (copied)
            return true;
    }
    return route->successor->live->guarded && route->successor->live->base_table != route->index;
}

static void pair_twins(const Route *route, Track *track) {
    for (size_t row = 0; row < track->before->count; row++)
        for (size_t i = 0; track->fates[row] == FATE_GONE && i < track->after->count; i++)
            if ((route->successor->live->totalled ? row_kept : untouched)(
                    route, rows_at(track->before, row), rows_at(track->after, i))) {
                track->match[row] = i;
                track->fates[row] = FATE_KEPT;
            }
}

/* Tables that are poured into the same columns compete for the successor's rows. */
static bool *shared_claims(const Hearing *hearing, const Route *route) {
    for (size_t t = 0; t < hearing->study->before.tables.count; t++) {
        const Route *other = &hearing->judge->routes[t];
        if (!hearing->tracks[t].taken || other == route ||
            other->successor->live != route->successor->live || route->successor->live->feeds < 1)
            continue;
        for (size_t c = 0; c < route->table->columns.count; c++)
            for (size_t o = 0; route->places[c].exact && o < other->table->columns.count; o++)
                if (other->places[o].exact && other->places[o].to == route->places[c].to &&
                    !indexes_contain(&route->table->primary_key, c) &&
                    other->places[o].origin->inserted)
                    return hearing->tracks[t].taken;
    }
    return NULL;
}

static void follow(Hearing *hearing, const Route *route) {
    Arena *arena = hearing->arena;
    Track *track = &hearing->tracks[route->index];
    track->before = hearing_rows(hearing, route->probe);
    const size_t count = track->before->count;
    track->match = NEW_ARRAY(arena, size_t, count);
    track->fates = NEW_ARRAY(arena, Fate, count);
    for (size_t row = 0; row < count; row++) {
        track->match[row] = NONE;
        track->fates[row] = FATE_GONE;
    }
    if (route->successor) {
        track->after = hearing_rows(hearing, route->successor->probe);
        bool *shared = shared_claims(hearing, route);
        track->taken = shared ? shared : NEW_ARRAY(arena, bool, track->after->count);
        if (table_hides_rowid(route->table))
            pair(route, track, kept_with_rowid);
        pair(route, track, untouched);
        pair(route, track, row_kept);
    }
    for (size_t row = 0; row < count; row++)
        if (track->fates[row] == FATE_GONE && deleted(hearing, route, rows_at(track->before, row)))
            track->fates[row] = FATE_DELETED;
    if (route->successor) {
        pair(route, track, same_rowid);
        pair(route, track, same_key);
        if (merges_twins(route))
            pair_twins(route, track);
    }
    for (size_t row = 0; row < count; row++)
        if (track->fates[row] == FATE_GONE && moved(hearing, route, row))
            track->fates[row] = FATE_MOVED;
}

void tracks_follow(Hearing *hearing) {
    /* A table has the first claim on its own rows. */
    for (int own = 1; own >= 0; own--)
        for (size_t t = 0; t < hearing->study->before.tables.count; t++) {
            const Route *route = &hearing->judge->routes[t];
            if (route->probe != NONE &&
                own == (route->successor && route->successor->live->base_table == t))
                follow(hearing, route);
        }
    /* Only what no table has a better claim on may pass for a changed row. */
    for (size_t t = 0; t < hearing->study->before.tables.count; t++)
        if (hearing->tracks[t].after)
            pair(&hearing->judge->routes[t], &hearing->tracks[t], mostly_kept);
}
