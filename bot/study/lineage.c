/* The effect of each kind of statement on the live tables. */
#include "lineage.h"

#include <string.h>

static bool fills_from_query(const Shape *shape) {
    return shape->verb == VERB_INSERT ||
           (shape->verb == VERB_CREATE && shape->object == OBJECT_TABLE);
}

static void add_filters(const Tracer *tracer, Span condition, Pending *pending) {
    const OriginList filters = mentioned_origins(tracer, condition);
    EACH (const Origin, filter, &filters)
        origins_merge(tracer->arena, &pending->filters, *filter);
}

Pending lineage_before(const Tracer *tracer) {
    Arena *arena = tracer->arena;
    const Shape *shape = &tracer->statement->shape;
    Pending pending = {0};
    if (fills_from_query(shape)) {
        Span with = shape->with;
        const SelectionList selections = shape_selections(arena, shape->source, &with);
        EACH (const Selection, selection, &selections) {
            PUSH(arena, &pending.feeds, selection_origins(tracer, with, selection));
            add_filters(tracer, selection->rest, &pending);
        }
        EACH (const Span, view, &tracer->statement->views)
            for (const Token *token = view->begin; token < view->end; token++)
                if (token_in(token, "WHERE ON")) {
                    const Span rest = {token, view->end};
                    add_filters(tracer, (Span){token, span_find(rest, ") UNION")}, &pending);
                }
    }
    /* Assignments come last, as one more feed. */
    ResultOrigins assigned = {0};
    EACH (const Assignment, assignment, &shape->assignments)
        PUSH(arena, &assigned, assignment_origins(tracer, assignment));
    if (assigned.count)
        PUSH(arena, &pending.feeds, assigned);
    return pending;
}

/* With `insertable`, only those that take a value. */
static StringList column_names(const Tracer *tracer, const char *table, bool insertable) {
    enum { NAME = 1, HIDDEN = 6, HIDDEN_IN_VIRTUAL_TABLE = 1 };
    Arena *arena = tracer->arena;
    const char *quoted = sql_string(arena, table);
    Rows rows = {0};
    StringList names = {0};
    if (!insertable)
        db_query(tracer->db, arena, string_format(arena, "PRAGMA table_xinfo(%s)", quoted), &rows);
    if (!rows.count)
        db_query(tracer->db, arena, string_format(arena, "PRAGMA table_info(%s)", quoted), &rows);
    for (size_t i = 0; i < rows.count; i++)
        if (rows.width <= HIDDEN || rows_at(&rows, i)[HIDDEN].integer != HIDDEN_IN_VIRTUAL_TABLE)
            PUSH(arena, &names, value_string(arena, rows_at(&rows, i)[NAME]));
    return names;
}

static void feed_column(const Tracer *tracer, LiveTable *table, LiveColumn *column,
                        const OriginList *origins) {
    const bool keeps_own_rows = table->base_table != NONE && table->emptied_at == NONE;
    column->selected = true;
    EACH (const Origin, fed, origins) {
        Origin origin = *fed;
        origin.feeds = origin.kind <= FLOW_FILLED || origin.kind == FLOW_UPDATED;
        /* New rows made from a table's own say nothing about the rows that it had. */
        if (keeps_own_rows && origin.table == table->base_table) {
            if (origin.column != column->base_column)
                continue;
            origin.kind = FLOW_COPIED;
        }
        origins_merge(tracer->arena, &column->origins, origin);
        indexes_add(tracer->arena, &table->sources, origin.table);
        table->fed_at = tracer->step;
    }
}

static void feed_table(const Tracer *tracer, LiveTable *table, const Pending *pending) {
    const Shape *shape = &tracer->statement->shape;
    const StringList names =
        shape->columns.count ? shape->columns : column_names(tracer, table->name, true);
    const size_t feeds = pending->feeds.count - (shape->assignments.count > 0);
    for (size_t f = 0; f < feeds; f++) {
        const ResultOrigins *feed = &pending->feeds.items[f];
        table->feeds++;
        for (size_t i = 0; i < feed->count && i < names.count; i++) {
            const size_t column = live_column(table, names.items[i]);
            if (column != NONE)
                feed_column(tracer, table, &table->columns.items[column], &feed->items[i]);
        }
    }
    EACH (const Origin, filter, &pending->filters)
        origins_merge(tracer->arena, &table->filters, *filter);
    table->distinct |=
        span_has(shape->source, "GROUP") || token_is(shape->source.begin + 1, "DISTINCT");
    table->totalled |= span_has(shape->source, "GROUP") &&
                       span_has(shape->source, "sum total group_concat json_group_array");
    table->guarded |= span_has(shape->source, "EXCEPT") ||
                      (span_has(shape->source, "NOT") && span_mentions(shape->source, table->name));
}

/* Whether the UPDATE touches only rows where the column is NULL. */
static bool fills_nulls(const Tracer *tracer, const char *column) {
    const Span where = span_unwrap(tracer->statement->shape.where);
    const SpanList terms = span_split(tracer->arena, where, "AND");
    if (span_find(where, "OR") < where.end)
        return false;
    EACH (const Span, term, &terms) {
        const Span bare = span_unwrap(*term);
        const Token *name = bare.begin + (token_is(bare.begin + 1, ".") ? 2 : 0);
        if (token_names(name, column) && name + 3 == bare.end && token_is(name + 1, "IS") &&
            token_is(name + 2, "NULL"))
            return true;
    }
    return false;
}

static void assign(const Tracer *tracer, LiveColumn *column, const Assignment *assignment,
                   const OriginList *value) {
    const bool only_nulls = fills_nulls(tracer, column->name);
    const OriginList held = column->origins;
    column->origins = (OriginList){0};
    EACH (const Origin, old, &held) {
        bool filled = only_nulls;
        EACH (const Origin, part, value)
            filled |= part->table == old->table && part->column == old->column &&
                      part->kind <= FLOW_FILLED && !span_has(assignment->value, "SELECT") &&
                      span_empty(tracer->statement->shape.from) &&
                      span_mentions(assignment->value, column->name);
        Origin origin = *old;
        if (!filled || origin.kind == FLOW_COPIED) {
            /* What an earlier UPDATE put into a new column is no old value of that column. */
            origin.kind = filled ? FLOW_FILLED : origin.inserted ? FLOW_UPDATED : FLOW_CONVERTED;
            origin.step = tracer->step;
        }
        origin.names_null |= !filled && expression_names_null(assignment->value);
        PUSH(tracer->arena, &column->origins, origin);
    }
    EACH (const Origin, part, value) {
        bool known = false;
        EACH (const Origin, old, &held)
            known |= part->table == old->table && part->column == old->column;
        if (!known)
            PUSH(tracer->arena, &column->origins, *part);
    }
}

static void update_table(const Tracer *tracer, LiveTable *table, const Pending *pending) {
    const Shape *shape = &tracer->statement->shape;
    for (size_t i = 0; i < shape->assignments.count; i++) {
        const size_t column = live_column(table, shape->assignments.items[i].column);
        if (column != NONE)
            assign(tracer, &table->columns.items[column], &shape->assignments.items[i],
                   &pending->feeds.items[pending->feeds.count - 1].items[i]);
    }
}

static void delete_rows(const Tracer *tracer, LiveTable *table) {
    Arena *arena = tracer->arena;
    if (span_empty(tracer->statement->shape.where)) {
        EACH (LiveColumn, column, &table->columns)
            column->origins = (OriginList){0};
        table->emptied_at = tracer->step;
        table->feeds = 0;
        return;
    }
    LiveTable *deleted = tables_add(arena, tracer->study, NULL, NONE);
    deleted->deleted_at = tracer->step;
    deleted->base_table = table->base_table;
    EACH (const LiveColumn, column, &table->columns) {
        LiveColumn copy = {.name = column->name, .base_column = column->base_column};
        EACH (const Origin, origin, &column->origins)
            PUSH(arena, &copy.origins, *origin);
        PUSH(arena, &deleted->columns, copy);
    }
}

static LiveTable *create_table(const Tracer *tracer) {
    const char *name = tracer->statement->shape.name;
    LiveTable *table = tables_add(tracer->arena, tracer->study, name, tracer->step);
    table->temporary = tracer->statement->shape.temporary;
    const StringList names = column_names(tracer, name, false);
    EACH (const String, column, &names)
        PUSH(tracer->arena, &table->columns, (LiveColumn){.name = *column, .base_column = NONE});
    return table;
}

static void alter_table(const Tracer *tracer, LiveTable *table) {
    const Shape *shape = &tracer->statement->shape;
    const size_t column = live_column(table, shape->column);
    if (shape->verb == VERB_RENAME_TABLE) {
        tables_rename(tracer->arena, table, shape->new_name, tracer->step);
    } else if (shape->verb == VERB_ADD_COLUMN) {
        PUSH(tracer->arena, &table->columns,
             (LiveColumn){.name = shape->column, .base_column = NONE});
    } else if (shape->verb == VERB_DROP_COLUMN && column != NONE) {
        LiveColumn *gone = &table->columns.items[column];
        memmove(gone, gone + 1, (--table->columns.count - column) * sizeof *gone);
    } else if (shape->new_name && column != NONE) {
        table->columns.items[column].name = shape->new_name;
    }
}

void lineage_after(const Tracer *tracer, const Pending *pending) {
    Statement *statement = tracer->statement;
    const Shape *shape = &statement->shape;
    EACH (const Access, access, &statement->description.accesses) {
        LiveTable *written = access->through && access->kind != ACCESS_READ
                                 ? study_live_table(tracer->study, access->table)
                                 : NULL;
        if (!written)
            continue;
        written->written_by_trigger = true;
        written->written_by_new_trigger |=
            !schema_object(&tracer->study->before, OBJECT_TRIGGER, access->through);
    }
    if (shape->object != OBJECT_TABLE)
        return;
    if (shape->verb == VERB_CREATE) {
        if (statement->target && !shape->temporary)
            return; /* IF NOT EXISTS */
        statement->target = create_table(tracer);
    }
    LiveTable *table = statement->target;
    if (!table)
        return;
    if (fills_from_query(shape) && pending->feeds.count)
        feed_table(tracer, table, pending);
    if (shape->assignments.count)
        update_table(tracer, table, pending);
    if (shape->verb == VERB_DELETE)
        delete_rows(tracer, table);
    else if (shape->verb == VERB_DROP)
        tables_rename(tracer->arena, table, NULL, tracer->step);
    else if (shape->verb >= VERB_RENAME_TABLE && shape->verb <= VERB_REDEFINE_COLUMN)
        alter_table(tracer, table);
}
