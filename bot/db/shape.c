#include "sqlwitness/shape.h"

static Span rest_of(Span span, const Token *from) {
    return (Span){from < span.end ? from : span.end, span.end};
}

/* From `from` to the first of `stops`. */
static Span clause(Span span, const Token *from, const char *stops) {
    const Span rest = rest_of(span, from);
    return (Span){rest.begin, span_find(rest, stops)};
}

static bool take(const Token **at, const char *words) {
    const bool found = token_in(*at, words);
    *at += found;
    return found;
}

/* Reads [schema.]name. It never moves past the end. */
static const char *take_name(Arena *arena, const Token **at) {
    if ((*at)->kind == TOKEN_END)
        return "";
    if (token_is(*at + 1, ".") && (*at)[2].kind != TOKEN_END)
        *at += 2;
    return token_value(arena, (*at)++);
}

static Conflict take_conflict(const Token **at) {
    if (!take(at, "OR"))
        return CONFLICT_ABORT;
    if (take(at, "IGNORE"))
        return CONFLICT_IGNORE;
    if (take(at, "REPLACE"))
        return CONFLICT_REPLACE;
    take(at, "ABORT FAIL ROLLBACK");
    return CONFLICT_ABORT;
}

/* The FROM that starts a clause, not the one in IS DISTINCT FROM. */
static const Token *find_clause(Span span, const char *starts) {
    const Token *found = span_find(span, starts);
    while (found < span.end && token_is(found - 1, "DISTINCT"))
        found = span_find(rest_of(span, found + 1), starts);
    return found;
}

static StringList read_names(Arena *arena, Span list) {
    StringList names = {0};
    const SpanList parts = span_split(arena, list, ",");
    EACH (const Span, part, &parts)
        PUSH(arena, &names, token_value(arena, part->begin));
    return names;
}

static void read_assignments(Arena *arena, Shape *shape, Span list) {
    const SpanList parts = span_split(arena, list, ",");
    EACH (const Span, part, &parts) {
        const Token *equals = span_find(*part, "= ==");
        const Span value = rest_of(*part, equals + 1);
        const StringList names = read_names(arena, span_unwrap((Span){part->begin, equals}));
        const SpanList values = span_split(arena, span_unwrap(value), ",");
        const bool paired = names.count > 1 && values.count == names.count &&
                            !token_in(values.items[0].begin, "SELECT WITH");
        for (size_t i = 0; i < names.count; i++)
            PUSH(arena, &shape->assignments,
                 (Assignment){names.items[i], paired ? values.items[i] : value,
                              names.count > 1 && !paired});
    }
}

static void read_where(Shape *shape, const Token *from) {
    const Token *where = span_find(rest_of(shape->all, from), "WHERE");
    shape->where = clause(shape->all, where + 1, "RETURNING ORDER LIMIT");
}

static void read_insert(Arena *arena, Shape *shape, const Token *at) {
    const Span all = shape->all;
    shape->verb = VERB_INSERT;
    shape->conflict = token_is(at - 1, "REPLACE") ? CONFLICT_REPLACE : take_conflict(&at);
    take(&at, "INTO");
    shape->name = take_name(arena, &at);
    if (take(&at, "AS"))
        take_name(arena, &at);
    if (token_is(at, "(")) {
        shape->column_list = span_inside(all, at);
        shape->columns = read_names(arena, shape->column_list);
        at = span_skip(all, at);
    }
    shape->source = clause(all, at, "ON RETURNING");
    while (token_is(shape->source.end, "ON") && shape->source.end < all.end &&
           !token_is(shape->source.end + 1, "CONFLICT"))
        shape->source.end = clause(all, shape->source.end + 1, "ON RETURNING").end;
    const Token *action = span_find(rest_of(all, shape->source.end), "DO");
    if (action == all.end)
        return;
    shape->conflict = token_is(action + 1, "UPDATE") ? CONFLICT_UPDATE : CONFLICT_IGNORE;
    if (shape->conflict == CONFLICT_UPDATE)
        read_assignments(arena, shape, clause(all, action + 3, "WHERE RETURNING ON"));
}

static void read_update(Arena *arena, Shape *shape, const Token *at) {
    shape->verb = VERB_UPDATE;
    shape->conflict = take_conflict(&at);
    shape->target = clause(shape->all, at, "SET");
    shape->name = take_name(arena, &at);
    Span list = rest_of(shape->all, shape->target.end + 1);
    list.end = find_clause(list, "FROM WHERE RETURNING ORDER LIMIT");
    read_assignments(arena, shape, list);
    if (token_is(list.end, "FROM"))
        shape->from = clause(shape->all, list.end + 1, "WHERE RETURNING ORDER LIMIT");
    read_where(shape, list.end);
}

static void read_delete(Arena *arena, Shape *shape, const Token *at) {
    shape->verb = VERB_DELETE;
    take(&at, "FROM");
    shape->target = clause(shape->all, at, "WHERE RETURNING ORDER LIMIT");
    shape->name = take_name(arena, &at);
    read_where(shape, at);
}

static void read_definition(Arena *arena, Shape *shape, const Token *at) {
    shape->verb = token_is(at - 1, "CREATE") ? VERB_CREATE : VERB_DROP;
    shape->temporary = take(&at, "TEMP TEMPORARY");
    take(&at, "UNIQUE VIRTUAL");
    shape->object = token_is(at, "INDEX")     ? OBJECT_INDEX
                    : token_is(at, "VIEW")    ? OBJECT_VIEW
                    : token_is(at, "TRIGGER") ? OBJECT_TRIGGER
                                              : OBJECT_TABLE;
    take(&at, "TABLE INDEX VIEW TRIGGER");
    if (take(&at, "IF")) {
        take(&at, "NOT");
        take(&at, "EXISTS");
    }
    shape->temporary |= token_names(at, "temp") && token_is(at + 1, ".");
    shape->name = take_name(arena, &at);
    if (shape->object == OBJECT_TABLE || shape->object == OBJECT_VIEW) {
        shape->source = rest_of(shape->all, span_find(rest_of(shape->all, at), "AS") + 1);
        return;
    }
    at = span_find(rest_of(shape->all, at), "ON");
    if (take(&at, "ON"))
        shape->table = take_name(arena, &at);
    if (shape->object == OBJECT_INDEX)
        read_where(shape, at);
}

static void read_alter(Arena *arena, Shape *shape, const Token *at) {
    take(&at, "TABLE");
    shape->name = take_name(arena, &at);
    const Token *action = at;
    shape->verb = VERB_ALTER;
    if (!take(&at, "RENAME ADD DROP ALTER") || token_in(at, "CONSTRAINT CHECK"))
        return;
    if (token_is(action, "RENAME") && take(&at, "TO")) {
        shape->verb = VERB_RENAME_TABLE;
        shape->new_name = take_name(arena, &at);
        return;
    }
    take(&at, "COLUMN");
    shape->source = rest_of(shape->all, at);
    shape->column = take_name(arena, &at);
    if (token_in(action, "ADD DROP")) {
        shape->verb = token_is(action, "ADD") ? VERB_ADD_COLUMN : VERB_DROP_COLUMN;
    } else if (take(&at, "TO")) {
        shape->verb = token_is(action, "RENAME") ? VERB_RENAME_COLUMN : VERB_REDEFINE_COLUMN;
        shape->source = rest_of(shape->all, at);
        shape->new_name = take_name(arena, &at);
    }
}

Shape shape_of_tokens(Arena *arena, Span all) {
    const Span nothing = {all.end, all.end};
    Shape shape = {.all = all, .name = ""};
    shape.with = shape.target = shape.column_list = shape.source = shape.from = shape.where =
        nothing;
    const Token *at = all.begin;
    if (token_is(at, "WITH")) {
        shape.with = clause(all, at, "INSERT REPLACE UPDATE DELETE SELECT VALUES");
        at = shape.with.end;
    }
    if (take(&at, "INSERT REPLACE")) {
        read_insert(arena, &shape, at);
    } else if (take(&at, "UPDATE")) {
        read_update(arena, &shape, at);
    } else if (take(&at, "DELETE")) {
        read_delete(arena, &shape, at);
    } else if (take(&at, "CREATE DROP")) {
        read_definition(arena, &shape, at);
    } else if (take(&at, "ALTER")) {
        read_alter(arena, &shape, at);
    } else if (take(&at, "PRAGMA")) {
        shape.verb = VERB_PRAGMA;
        shape.name = take_name(arena, &at);
        take(&at, "=");
        shape.source = span_unwrap(rest_of(all, at));
    }
    return shape;
}

Shape shape_read(Arena *arena, const char *sql) {
    return shape_of_tokens(arena, sql_tokens(arena, sql));
}

static Span without_alias(Span result) {
    if (result.end - result.begin < 2)
        return result;
    const Token *last = result.end - 1;
    const Token *before = last - 1;
    if (token_is(before, "AS"))
        return (Span){result.begin, before};
    const bool follows_operand =
        token_in(before, ") END") || before->kind == TOKEN_STRING || before->kind == TOKEN_NUMBER ||
        (token_is_name(before) &&
         !token_in(before, "AND OR NOT IS IN LIKE GLOB COLLATE THEN ELSE WHEN ESCAPE FROM OVER"));
    if (token_is_name(last) && follows_operand && !token_in(last, "END NULL ISNULL NOTNULL"))
        result.end = last;
    return result;
}

SelectionList shape_selections(Arena *arena, Span query, Span *with) {
    SelectionList selections = {0};
    if (token_is(query.begin, "WITH") && !span_empty(query)) {
        *with = clause(query, query.begin, "SELECT VALUES");
        query.begin = with->end;
    }
    const SpanList arms = span_split(arena, query, "UNION EXCEPT INTERSECT");
    EACH (const Span, arm, &arms) {
        const Token *at = arm->begin;
        take(&at, "ALL");
        const Span all = rest_of(*arm, at);
        if (take(&at, "VALUES")) {
            const SpanList rows = span_split(arena, rest_of(all, at), ",");
            EACH (const Span, row, &rows)
                PUSH(arena, &selections,
                     (Selection){*row, span_split(arena, span_inside(*row, row->begin), ","),
                                 rest_of(*row, row->end), true});
        } else if (take(&at, "SELECT")) {
            take(&at, "DISTINCT ALL");
            Span list = rest_of(all, at);
            list.end = find_clause(list, "FROM WHERE GROUP ORDER LIMIT");
            const SpanList results = span_split(arena, list, ",");
            EACH (Span, result, &results)
                *result = without_alias(*result);
            PUSH(arena, &selections, (Selection){all, results, rest_of(all, list.end), false});
        }
    }
    return selections;
}

SpanList shape_trigger_body(Arena *arena, Span trigger) {
    Span body = rest_of(trigger, span_find(trigger, "BEGIN") + 1);
    if (!span_empty(body))
        body.end--;
    return span_split(arena, body, ";");
}

bool shape_turns_on(const Shape *pragma) {
    Token value = *pragma->source.begin;
    if (value.kind == TOKEN_STRING || value.kind == TOKEN_QUOTED)
        value =
            (Token){TOKEN_WORD, value.line, value.start + 1, value.size < 2 ? 0 : value.size - 2};
    return !span_empty(pragma->source) &&
           (token_in(&value, "ON TRUE YES") || (*value.start > '0' && *value.start <= '9'));
}
