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

bool value_resembles(Value before, Value after) {
    static const double PRECISION = 1e-14;
    const Value left = before.type == VALUE_TEXT ? value_parse_number(before.bytes) : before;
    const Value right = after.type == VALUE_TEXT ? value_parse_number(after.bytes) : after;
    if (before.type == after.type || !is_number(left) || !is_number(right))
        return value_compare(before, after) == 0;
    const double one = left.type == VALUE_REAL ? left.real : (double)left.integer;
    const double other = right.type == VALUE_REAL ? right.real : (double)right.integer;
    return fabs(one - other) <= fabs(one) * PRECISION;
}

bool origin_fills(const Origin *origin, Value before) {
    return origin->kind == FLOW_FILLED && before.type == VALUE_NULL;
}

bool row_kept(const Route *route, const Value *before, const Value *after) {
    for (size_t c = 0; c < route->table->columns.count; c++) {
        const Place *place = &route->places[c];
        if (place->exact && !origin_fills(place->origin, before[c]) &&
            !value_kept(before[c], after[place->to]))
            return false;
    }
    return true;
}

typedef bool Resemblance(const Route *route, const Value *before, const Value *after);

/* The same in every column, even those that may change. */
static bool untouched(const Route *route, const Value *before, const Value *after) {
    for (size_t c = 0; c < route->table->columns.count; c++)
        if (route->places[c].to != NONE && !value_kept(before[c], after[route->places[c].to]))
            return false;
    return true;
}

/* Where several tables are poured into one, a row with nothing from any other. */
static bool untouched_and_alone(const Route *route, const Value *before, const Value *after) {
    const LiveTable *live = route->successor->live;
    for (size_t to = 0; to < live->columns.count; to++) {
        bool foreign = after[to].type != VALUE_NULL && live->columns.items[to].origins.count;
        EACH (const Origin, origin, &live->columns.items[to].origins)
            foreign &= origin->table != route->index;
        if (foreign)
            return false;
    }
    return untouched(route, before, after);
}

static bool is_lasting(const Route *route, const UniqueKey *key) {
    bool lasts = !key->partial && key->columns.count;
    EACH (const size_t, c, &key->columns)
        lasts &= route->places[*c].exact;
    return lasts;
}

static bool same_key(const Route *route, const Value *before, const Value *after) {
    EACH (const UniqueKey, key, &route->table->unique_keys) {
        bool same = is_lasting(route, key);
        EACH (const size_t, c, &key->columns)
            same = same && before[*c].type != VALUE_NULL &&
                   value_resembles(before[*c], after[route->places[*c].to]);
        if (same)
            return true;
    }
    return false;
}

static bool keeps_rowids(const Route *route) {
    const LiveTable *live = route->successor->live;
    return table_hides_rowid(route->table) && live->base_table == route->index &&
           live->emptied_at == NONE && !live->feeds;
}

static bool same_rowid(const Route *route, const Value *before, const Value *after) {
    return value_identical(before[route->table->columns.count],
                           after[route->successor->live->columns.count]);
}

static bool kept_with_rowid(const Route *route, const Value *before, const Value *after) {
    return same_rowid(route, before, after) && row_kept(route, before, after);
}

static bool mostly_kept(const Route *route, const Value *before, const Value *after) {
    size_t same = 0;
    size_t different = 0;
    for (size_t c = 0; c < route->table->columns.count; c++) {
        const Place *place = &route->places[c];
        if (!place->exact || origin_fills(place->origin, before[c]))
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

/* The successor's rows that may agree with `before` in these columns, or in its rowid. */
static IndexList candidates_of(const Hearing *hearing, const Route *route, const IndexList *columns,
                               const Value *before) {
    RowIndex *index = hearing_index(hearing, route->successor->probe);
    IndexList rows = row_index_all(index);
    EACH (const size_t, c, columns) {
        const Place *place = *c < route->table->columns.count ? &route->places[*c] : NULL;
        if (!place || !place->origin || !origin_fills(place->origin, before[*c]))
            row_index_narrow(index, place ? place->to : route->successor->live->columns.count,
                             before[*c], &rows);
    }
    return rows;
}

/* `alike` is never true of rows that differ in `columns`. */
static void pair(const Hearing *hearing, const Route *route, Resemblance *alike,
                 const IndexList *columns) {
    Track *track = &hearing->tracks[route->index];
    size_t next = 0; /* rows mostly keep their order */
    for (size_t row = 0; row < track->before->count; row++) {
        const Value *before = rows_at(track->before, row);
        if (track->fates[row] != FATE_GONE)
            continue;
        const bool in_order = next < track->after->count && !track->taken[next] &&
                              alike(route, before, rows_at(track->after, next));
        const IndexList others =
            in_order ? (IndexList){0} : candidates_of(hearing, route, columns, before);
        size_t match = in_order ? next : NONE;
        EACH (const size_t, other, &others) {
            if (match != NONE && match >= next)
                break;
            if ((match == NONE || *other >= next) && !track->taken[*other] &&
                alike(route, before, rows_at(track->after, *other)))
                match = *other;
        }
        if (match == NONE)
            continue;
        track->match[row] = match;
        track->fates[row] = FATE_KEPT;
        track->taken[match] = true;
        next = match + 1;
    }
}

/* Those of its columns that the successor has a place for; with `exact`, one for the old value. */
static IndexList placed_columns(Arena *arena, const Route *route, bool exact) {
    IndexList columns = {0};
    for (size_t c = 0; c < route->table->columns.count; c++)
        if (exact ? route->places[c].exact : route->places[c].to != NONE)
            PUSH(arena, &columns, c);
    return columns;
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
    const LiveTable *live = route->successor->live;
    return live->guarded && live != route->own && !name_equal(live->name, route->table->name);
}

static void pair_twins(const Hearing *hearing, const Route *route) {
    Track *track = &hearing->tracks[route->index];
    const bool totalled = route->successor->live->totalled;
    const IndexList columns = placed_columns(hearing->arena, route, totalled);
    for (size_t row = 0; row < track->before->count; row++) {
        const Value *before = rows_at(track->before, row);
        const IndexList others = track->fates[row] == FATE_GONE
                                     ? candidates_of(hearing, route, &columns, before)
                                     : (IndexList){0};
        for (size_t i = 0; track->fates[row] == FATE_GONE && i < others.count; i++)
            if ((totalled ? row_kept : untouched)(route, before,
                                                  rows_at(track->after, others.items[i]))) {
                track->match[row] = others.items[i];
                track->fates[row] = FATE_KEPT;
            }
    }
}

static void pair_unchanged(const Hearing *hearing, const Route *route) {
    const IndexList placed = placed_columns(hearing->arena, route, false);
    const IndexList exact = placed_columns(hearing->arena, route, true);
    size_t rowid = route->table->columns.count;
    if (keeps_rowids(route))
        pair(hearing, route, kept_with_rowid, &(IndexList){&rowid, 1, 0});
    if (route->successor->live->sources.count > 1)
        pair(hearing, route, untouched_and_alone, &placed);
    pair(hearing, route, untouched, &placed);
    pair(hearing, route, row_kept, &exact);
}

static void pair_by_identity(const Hearing *hearing, const Route *route) {
    size_t rowid = route->table->columns.count;
    if (keeps_rowids(route))
        pair(hearing, route, same_rowid, &(IndexList){&rowid, 1, 0});
    EACH (const UniqueKey, key, &route->table->unique_keys)
        if (is_lasting(route, key))
            pair(hearing, route, same_key, &key->columns);
    if (merges_twins(route))
        pair_twins(hearing, route);
}

/* Tables that are poured into the same columns compete for the successor's rows. */
static bool *shared_claims(const Hearing *hearing, const Route *route) {
    for (size_t t = 0; t < hearing->study->before.tables.count; t++) {
        const Route *other = &hearing->judge->routes[t];
        if (!hearing->tracks[t].taken || other == route ||
            other->successor->live != route->successor->live)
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
        bool *shared = route->successor->live->feeds ? shared_claims(hearing, route) : NULL;
        track->taken = shared ? shared : NEW_ARRAY(arena, bool, track->after->count);
        if (count)
            pair_unchanged(hearing, route);
    }
    for (size_t row = 0; row < count; row++)
        if (track->fates[row] == FATE_GONE &&
            row_deleted(hearing, route, rows_at(track->before, row)))
            track->fates[row] = FATE_DELETED;
    if (route->successor && count)
        pair_by_identity(hearing, route);
    for (size_t row = 0; row < count; row++)
        if (track->fates[row] == FATE_GONE && row_moved(hearing, route, row))
            track->fates[row] = FATE_MOVED;
}

static bool has_unclaimed_row(const Track *track) {
    for (size_t row = 0; track->after && row < track->after->count; row++)
        if (!track->taken[row])
            return true;
    return false;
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
        if (has_unclaimed_row(&hearing->tracks[t]))
            pair(hearing, &hearing->judge->routes[t], mostly_kept, &(IndexList){0});
}
