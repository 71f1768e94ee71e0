#include "court.h"

#include <string.h>

/* What the new database shows of one old cell that was not copied. */
typedef struct {
    bool unknown; /* it went into rows that nothing ties to its own */
    bool read;    /* some expression or filter read it */
    bool visible; /* and a result is not NULL, or says NULL on purpose */
    uint64_t signature;
} Imprint;

static uint64_t hash_value(uint64_t hash, Value value) {
    Random mixer = {hash + (uint64_t)value.type};
    if (value.type == VALUE_INTEGER || value.type == VALUE_REAL)
        mixer.state = random_next(&mixer) ^ (uint64_t)value.integer;
    for (size_t i = 0; i < value.size; i++)
        mixer.state = random_next(&mixer) ^ (unsigned char)value.bytes[i];
    return random_next(&mixer);
}

static bool is_linked(const Home *home, size_t column, bool exact) {
    EACH (const Link, link, &home->links)
        if ((column == NONE || link->origin->column == column) && link_is_exact(link) == exact)
            return true;
    return false;
}

static bool only_filters(const Home *home, size_t column) {
    return indexes_contain(&home->filters, column) && !is_linked(home, column, true) &&
           !is_linked(home, column, false);
}

/* A column that a join looks up decides the values that come from the other tables. */
static bool depends_on(const Route *route, const Home *home, size_t to, size_t column) {
    EACH (const Origin, origin, &home->live->columns.items[to].origins)
        if (origin->table == route->index ? origin->column == column && origin->kind > FLOW_FILLED
                                          : only_filters(home, column))
            return true;
    return only_filters(home, column) && !home->live->columns.items[to].origins.count &&
           to != home->table->rowid_column && !home->table->columns.items[to].default_sql;
}

/* Whether the home's rows can be told by what they carry of the old one. An UPDATE puts values
 * into rows that have a life of their own, so there it takes the key. */
static bool is_traceable(const Route *route, const Home *home) {
    EACH (const Link, link, &home->links)
        if (link_is_exact(link) &&
            (link->origin->inserted ||
             indexes_contain(&route->table->primary_key, link->origin->column)))
            return true;
    return false;
}

static void add_imprint(const Hearing *hearing, const Route *route, const Home *home, size_t row,
                        size_t column, Imprint *imprint) {
    const Track *track = &hearing->tracks[route->index];
    const Rows *rows = hearing_rows(hearing, home->probe);
    const bool filters = only_filters(home, column);
    uint64_t sum = 0;
    imprint->read = true;
    imprint->unknown |= home != route->successor && !is_traceable(route, home);
    imprint->visible |= filters;
    EACH (const Link, link, &home->links)
        imprint->visible |= link->origin->column == column && link->origin->names_null;
    for (size_t i = 0; i < rows->count; i++) {
        if (home == route->successor
                ? i != track->match[row]
                : !home_carries(route, home, rows_at(track->before, row), rows_at(rows, i)))
            continue;
        uint64_t hash = 1;
        for (size_t to = 0; to < home->live->columns.count; to++)
            if (depends_on(route, home, to, column)) {
                hash = hash_value(hash, rows_at(rows, i)[to]);
                imprint->visible |= rows_at(rows, i)[to].type != VALUE_NULL;
            }
        sum += hash;
    }
    imprint->signature =
        hash_value(imprint->signature, value_integer((int64_t)(sum >> 1U) + (sum > 0)));
}

static Imprint imprint_of(const Hearing *hearing, const Route *route, size_t row, size_t column) {
    Imprint imprint = {0};
    EACH (const Home, home, &route->homes)
        if (is_linked(home, column, false) || only_filters(home, column))
            add_imprint(hearing, route, home, row, column, &imprint);
    return imprint;
}

/* Whether two rows agree in the other columns that go into the same results as this one. */
static bool comparable(const Route *route, const Value *one, const Value *other, size_t column) {
    EACH (const Home, home, &route->homes)
        EACH (const Link, link, &home->links) {
            const size_t partner = link->origin->column;
            if (partner == column || link_is_exact(link) ||
                !depends_on(route, home, link->to, column) || route_is_surrogate(route, partner))
                continue;
            if (!value_identical(one[partner], other[partner]))
                return false;
        }
    return true;
}

/* An integer named like a flag says true or false, and no more. */
static bool tells_apart(const Column *column, Value one, Value other) {
    if (!column_is_flag(column) || one.type != VALUE_INTEGER || other.type != VALUE_INTEGER)
        return value_compare(one, other) != 0;
    return (one.integer == 0 && other.integer == 1) || (one.integer == 1 && other.integer == 0);
}

static bool has_destination(const Route *route, size_t column) {
    EACH (const Home, home, &route->homes)
        if (is_linked(home, column, true) || is_linked(home, column, false) ||
            indexes_contain(&home->filters, column))
            return true;
    return false;
}

/* A move may leave these behind: they say no more than NULL does. */
static bool is_blank(Arena *arena, const Column *column, Value value) {
    return (value.type == VALUE_TEXT &&
            (!value.size || !strcmp(value.bytes, "[]") || !strcmp(value.bytes, "{}"))) ||
           value_identical(value, value_integer(0)) ||
           string_equal(column->default_sql, value_literal(arena, value));
}

/* A value that a CHECK fixes is no data, and one that it ties to another column stands there. */
static bool implied(const Hearing *hearing, const Route *route, size_t row, size_t column) {
    const Track *track = &hearing->tracks[route->index];
    const Table *table = route->table;
    EACH (const Span, check, &table->checks)
        if (check->end - check->begin == 3 &&
            token_names(check->begin, table->columns.items[column].name) &&
            token_is(check->begin + 1, "=") && !token_is_name(check->begin + 2) &&
            table->columns.items[column].not_null)
            return true;
    EACH (const Span, check, &table->checks)
        for (size_t other = 0; span_mentions(*check, table->columns.items[column].name) &&
                               other < table->columns.count;
             other++) {
            const Value kept = rows_at(track->before, row)[other];
            if (route->places[other].exact && kept.type != VALUE_NULL &&
                span_mentions(*check, table->columns.items[other].name) &&
                strstr(value_string(hearing->arena, kept),
                       value_string(hearing->arena, rows_at(track->before, row)[column])))
                return true;
        }
    return false;
}

/* In a composite foreign key, the columns that stay may be enough to find the parent. */
static bool kept_by_parent(const Hearing *hearing, const Route *route, size_t row, size_t column) {
    const Value *cells = rows_at(hearing->tracks[route->index].before, row);
    EACH (const ForeignKey, key, &route->table->foreign_keys) {
        const size_t index =
            key->columns.count > 1 ? study_old_table(hearing->study, key->parent) : NONE;
        if (index == NONE || !indexes_contain(&key->columns, column))
            continue;
        const Route *parent = &hearing->judge->routes[index];
        const IndexList targets = key_targets(hearing->arena, key, parent->table);
        size_t known = 0;
        bool stays = targets.count > 0;
        for (size_t i = 0; i < targets.count; i++) {
            const size_t own = key->columns.items[i];
            stays &= parent->places[targets.items[i]].exact && cells[own].type != VALUE_NULL;
            known += route->places[own].exact &&
                     indexes_contain(&parent->table->primary_key, targets.items[i]);
        }
        if (stays && known && known == parent->table->primary_key.count)
            return true;
    }
    return false;
}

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
        if (depends_on(route, route->successor, to, fault->column))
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

static void explain(Hearing *hearing, const Fault *fault, Finding *finding) {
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
    } else if (fault->column != NONE && has_destination(route, fault->column)) {
        how = string_format(arena, "drops %s, and the value %s was not carried over", subject,
                            value_code(arena, row[fault->column]));
        finding->hint = "Carry every value over before dropping the column.";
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

static void raise_dropped(Hearing *hearing, const Route *route, size_t row, size_t other_row,
                          size_t column) {
    Fault fault = fault_new(
        KIND_DATA_DROPPED,
        column == NONE ? route->table->name : route_column(hearing->arena, route, column), explain);
    fault.table = route->index;
    fault.row = row;
    fault.other_row = other_row;
    fault.column = column;
    fault_raise(hearing, fault);
}

static bool is_judged(const Route *route, const Track *track, size_t row, size_t column) {
    const Fate fate = track->fates[row];
    bool copied = false;
    EACH (const Home, home, &route->homes)
        copied |= is_linked(home, column, true);
    /* What only told a lost row where to go is no loss of its own. */
    if (fate == FATE_GONE && !copied && has_destination(route, column))
        return false;
    return rows_at(track->before, row)[column].type != VALUE_NULL && fate != FATE_DELETED &&
           (fate != FATE_GONE || !route_takes_rows(route));
}

static void judge_column(Hearing *hearing, const Route *route, size_t column) {
    const Track *track = &hearing->tracks[route->index];
    const size_t count = track->before->count;
    const bool moves = has_destination(route, column);
    Imprint *imprints = NEW_ARRAY(hearing->arena, Imprint, count);
    IndexList uncopied = {0};
    for (size_t row = 0; row < count; row++) {
        if (!is_judged(route, track, row, column))
            continue;
        imprints[row] = imprint_of(hearing, route, row, column);
        if (imprints[row].unknown || cell_copied(hearing, route, row, column) ||
            (moves && !imprints[row].visible &&
             is_blank(hearing->arena, &route->table->columns.items[column],
                      rows_at(track->before, row)[column])) ||
            implied(hearing, route, row, column) || kept_by_parent(hearing, route, row, column))
            continue;
        /* In its own place, a value that turns NULL is values-changed's. */
        if (!imprints[row].visible && route->places[column].to != NONE) {
            imprints[row].read = false;
            continue;
        }
        if (!imprints[row].visible) {
            raise_dropped(hearing, route, row, NONE, column);
            return;
        }
        PUSH(hearing->arena, &uncopied, row);
    }
    EACH (const size_t, row, &uncopied)
        for (size_t other = 0; other < count; other++) {
            const Value *one = rows_at(track->before, *row);
            const Value *two = rows_at(track->before, other);
            if (imprints[other].read && imprints[other].signature == imprints[*row].signature &&
                tells_apart(&route->table->columns.items[column], one[column], two[column]) &&
                comparable(route, one, two, column)) {
                raise_dropped(hearing, route, *row, other, column);
                return;
            }
        }
}

static bool row_passed_on(const Hearing *hearing, const Route *route, const Value *row) {
    bool triggered = false;
    EACH (const Home, home, &route->homes)
        triggered |= home->live->written_by_trigger;
    for (size_t c = 0; triggered && c < route->table->columns.count; c++)
        triggered = row[c].type == VALUE_NULL || route_is_surrogate(route, c) ||
                    cell_passed_on(hearing, route, row[c]);
    return triggered;
}

/* A column that keeps its name in a rebuild is dropped all the same where its copy is cut. */
static bool is_replaced(const Place *place) {
    return place->to == NONE ||
           (place->origin && place->origin->kind == FLOW_CONVERTED && place->origin->cuts);
}

void judge_data_dropped(Hearing *hearing, const Route *route) {
    const Track *track = &hearing->tracks[route->index];
    const Table *table = route->table;
    bool moves = route->successor != NULL;
    for (size_t c = 0; c < table->columns.count; c++)
        moves |= has_destination(route, c) && !route_is_surrogate(route, c);
    for (size_t row = 0; !moves && row < track->before->count; row++)
        if (track->fates[row] != FATE_DELETED &&
            !row_passed_on(hearing, route, rows_at(track->before, row))) {
            raise_dropped(hearing, route, row, NONE, NONE);
            return;
        }
    const bool stays = route->successor && name_equal(route->successor->live->name, table->name);
    for (size_t c = 0; moves && c < table->columns.count; c++)
        if (is_replaced(&route->places[c]) && !table->columns.items[c].generated &&
            (stays || !route_is_surrogate(route, c)))
            judge_column(hearing, route, c);
}
