/* What a rebuild forgets: indexes, triggers and the AUTOINCREMENT counter. */
#include "private.h"

static const char *renamed_column(const DataFlowList *flows, const char *table,
                                  const Token *token) {
    const char *name = NULL;
    EACH (const DataFlow, flow, flows) {
        if (!name_equal(flow->table, table) || !name_equal(flow->new_table, table) ||
            !token_is_name(token) || !token_names(token, flow->column))
            continue;
        if (name_equal(flow->new_column, flow->column))
            return NULL;
        name = flow->new_column;
    }
    return name;
}

/* In a trigger, only a name after NEW or OLD is sure to be its own table's column. */
static const char *with_new_columns(Arena *arena, const SchemaObject *object,
                                    const DataFlowList *flows) {
    const Span all = sql_tokens(arena, object->sql);
    const char *rest = object->sql;
    Text sql = {.arena = arena};
    for (const Token *token = span_find(all, "ON") + 2; token < all.end; token++) {
        const bool own = object->kind == OBJECT_INDEX ||
                         (token_is(token - 1, ".") && token_in(token - 2, "NEW OLD"));
        const char *name = own ? renamed_column(flows, object->table, token) : NULL;
        if (name) {
            text_format(&sql, "%.*s%s", (int)(token->start - rest), rest, sql_name(arena, name));
            rest = token->start + token->size;
        }
    }
    text_add(&sql, rest);
    return text_string(&sql);
}

/* It comes last, so that a trigger fires on nothing that the file does. */
void object_recreate(Rewrite *rewrite, const SchemaObject *object, const DataFlowList *flows) {
    size_t last = rewrite->count - 1;
    while (last && (shape_controls_connection(&rewrite->shapes[last]) ||
                    rewrite->shapes[last].verb == VERB_PRAGMA))
        last--;
    rewrite_after(rewrite, last, with_new_columns(rewrite->arena, object, flows));
}

/* Adds a statement before another, and says so as the runner's file needs it. */
static const char *add_stated(Rewrite *rewrite, size_t before, const char *sql) {
    Arena *arena = rewrite->arena;
    const char *breakpoint = rewrite->runner->breakpoint;
    rewrite_before(rewrite, before, sql);
    return string_format(arena, "`%s;%s` before line %d", sql, breakpoint ? breakpoint : "",
                         rewrite->migration->steps.items[before].line);
}

static const char *rename_counter(Arena *arena, const char *from, const char *to) {
    return string_format(arena, "UPDATE sqlite_sequence SET name = %s WHERE name = %s",
                         sql_string(arena, to), sql_string(arena, from));
}

const char *counter_keep(Rewrite *rewrite, const char *table) {
    Arena *arena = rewrite->arena;
    size_t drop = 0;
    while (drop < rewrite->count && name_later(rewrite, table, 0, drop + 1))
        drop++;
    const size_t named = name_returns(rewrite, table, 0);
    if (drop == rewrite->count || named == NONE)
        return NULL;
    const char *old_name = name_later(rewrite, table, 0, drop);
    const char *new_name = named < drop ? table : name_earlier(rewrite, table, named + 1, drop);
    if (new_name) {
        const char *successor = sql_string(arena, new_name);
        return add_stated(rewrite, drop,
                          string_format(arena,
                                        "UPDATE sqlite_sequence SET seq = (SELECT max(seq) FROM "
                                        "sqlite_sequence WHERE name IN (%s, %s)) WHERE name = %s",
                                        sql_string(arena, old_name), successor, successor));
    }
    /* The new table does not exist yet, so the counter waits under a name that none has. */
    if (rewrite->shapes[named].verb != VERB_CREATE || named + 1 == rewrite->count)
        return NULL;
    const char *aside = string_format(arena, "_saved_%s", table);
    const char *first = add_stated(rewrite, drop, rename_counter(arena, old_name, aside));
    return string_format(arena, "%s and %s", first,
                         add_stated(rewrite, named + 1, rename_counter(arena, aside, table)));
}
