/* The rows of a witness as a reader sees them, each with what became of it. */
#include "court.h"

enum { MOST_ROWS = 12 };

static bool is_seeded(const Route *route, RowIndex *seeded, const Value *row) {
    IndexList candidates = row_index_all(seeded);
    for (size_t c = 0; c < route->seeded.width; c++)
        row_index_narrow(seeded, c, row[c], &candidates);
    EACH (const size_t, i, &candidates) {
        size_t c = 0;
        while (c < route->seeded.width && value_identical(row[c], rows_at(&route->seeded, *i)[c]))
            c++;
        if (c == route->seeded.width)
            return true;
    }
    return false;
}

static bool has_value(const Rows *rows, size_t column) {
    for (size_t i = 0; i < rows->count; i++)
        if (rows_at(rows, i)[column].type != VALUE_NULL)
            return true;
    return false;
}

/* Keys, what the fault rests on, and one more value to know a row by. */
static IndexList shown_columns(const Hearing *hearing, const Route *route, const Rows *rows,
                               const Fault *fault) {
    enum { FEWEST_COLUMNS = 2 };
    const Table *table = route->table;
    bool *shown = NEW_ARRAY(hearing->arena, bool, table->columns.count);
    EACH (const size_t, column, &table->primary_key)
        shown[*column] = true;
    EACH (const ForeignKey, key, &table->foreign_keys)
        EACH (const size_t, column, &key->columns)
            shown[*column] |= has_value(rows, *column);
    EACH (const Mention, cell, &hearing->exhibit->telling)
        if (cell->table == route->index && cell->column < table->columns.count)
            shown[cell->column] = true;
    if (hearing->outcome->kind == OUTCOME_ABORTED) {
        const Span message = sql_tokens(hearing->arena, hearing->outcome->failure.message);
        for (size_t c = 0; c < table->columns.count; c++)
            shown[c] |= span_mentions(message, table->columns.items[c].name) && has_value(rows, c);
    }
    if (fault->table == route->index && fault->column != NONE)
        shown[fault->column] = true;
    size_t count = 0;
    bool all_null = true;
    for (size_t c = 0; c < table->columns.count; c++) {
        count += shown[c];
        all_null &= !has_value(rows, c);
    }
    IndexList columns = {0};
    for (size_t c = 0; c < table->columns.count; c++) {
        const bool extra = !shown[c] && count < FEWEST_COLUMNS && (all_null || has_value(rows, c));
        count += extra;
        if (shown[c] || extra)
            PUSH(hearing->arena, &columns, c);
    }
    return columns;
}

static void tell_fate(const Hearing *hearing, const Route *route, const IndexList *columns,
                      size_t index, WitnessRow *row) {
    static const char *const WORDS[] = {[FATE_UNKNOWN] = "",
                                        [FATE_KEPT] = "kept",
                                        [FATE_MOVED] = "moved",
                                        [FATE_DELETED] = "deleted",
                                        [FATE_GONE] = "gone"};
    Arena *arena = hearing->arena;
    const Track *track = &hearing->tracks[route->index];
    row->fate = track->before ? track->fates[index] : FATE_UNKNOWN;
    if (row->fate == FATE_MOVED && !route->homes.count)
        row->fate = FATE_GONE;
    row->afterwards = WORDS[row->fate];
    if (row->fate != FATE_KEPT)
        return;
    const Value *before = rows_at(track->before, index);
    const Value *after = rows_at(track->after, track->match[index]);
    StringList changes = {0};
    for (size_t to = 0; to < route->successor->live->columns.count; to++) {
        bool differs = false;
        EACH (const size_t, c, columns)
            differs |= route->places[*c].to == to && !value_identical(before[*c], after[to]);
        EACH (const Link, link, &route->successor->links)
            differs |= link->to == to && route->places[link->origin->column].to != to &&
                       indexes_contain(columns, link->origin->column);
        if (differs)
            PUSH(arena, &changes,
                 string_format(arena, "%s = %s", route->successor->live->columns.items[to].name,
                               value_literal(arena, after[to])));
    }
    EACH (const size_t, c, columns)
        if (route->places[*c].to == NONE && !route->table->columns.items[*c].generated)
            PUSH(arena, &changes,
                 string_format(arena, "%s dropped", route->table->columns.items[*c].name));
    if (changes.count) {
        row->fate = FATE_CHANGED;
        row->afterwards = strings_join(arena, &changes, ", ");
    }
}

void witness_show(const Hearing *hearing, const Fault *fault, Witness *witness) {
    Arena *arena = hearing->arena;
    for (size_t t = 0; t < hearing->study->before.tables.count; t++) {
        const Route *route = &hearing->judge->routes[t];
        const Rows *rows = judge_rows_before(hearing->judge, hearing->outcome, t);
        if (!rows->count)
            continue;
        RowIndex *seeded = row_index_new(arena, &route->seeded);
        const IndexList columns = shown_columns(hearing, route, rows, fault);
        /* An index may be out of step for no other reason than a rowid. */
        const bool rowid = fault->kind == KIND_UNUSABLE && table_hides_rowid(route->table);
        WitnessTable table = {.name = route->table->name};
        if (rowid)
            PUSH(arena, &table.columns, "rowid");
        EACH (const size_t, c, &columns)
            PUSH(arena, &table.columns, route->table->columns.items[*c].name);
        for (size_t i = 0; i < rows->count; i++) {
            WitnessRow row = {.at_fault = fault->table == t &&
                                          (fault->row == i || (fault->kind == KIND_DATA_DROPPED &&
                                                               fault->other_row == i))};
            if (!row.at_fault &&
                (table.rows.count >= MOST_ROWS || is_seeded(route, seeded, rows_at(rows, i))))
                continue;
            if (rowid)
                PUSH(arena, &row.cells, value_literal(arena, rows_at(rows, i)[rows->width - 1]));
            EACH (const size_t, c, &columns)
                PUSH(arena, &row.cells, value_literal(arena, rows_at(rows, i)[*c]));
            tell_fate(hearing, route, &columns, i, &row);
            if (row.at_fault && fault->kind == KIND_ROWS_DUPLICATED) {
                row.fate = FATE_DUPLICATED;
                row.afterwards = "duplicated";
            }
            PUSH(arena, &table.rows, row);
        }
        if (table.rows.count)
            PUSH(arena, &witness->tables, table);
    }
}
