/* SQLite says which stored column a result is, through subqueries and views. Any other expression
 * counts as a conversion of the columns that it names. */
#include "lineage.h"

static const LiveColumn *stored_column(const Tracer *tracer, const Access *access) {
    const LiveTable *table = study_live_table(tracer->study, access->table);
    const size_t column = table ? live_column(table, access->column) : NONE;
    return column == NONE ? NULL : &table->columns.items[column];
}

static bool has_origin(const OriginList *origins, const Origin *wanted) {
    EACH (const Origin, origin, origins)
        if (origin->table == wanted->table && origin->column == wanted->column)
            return true;
    return false;
}

static void inherit(const Tracer *tracer, OriginList *origins, const LiveColumn *column,
                    FlowKind kind) {
    if (!column)
        return;
    EACH (const Origin, held, &column->origins) {
        Origin origin = *held;
        if (kind >= origin.kind) {
            origin.kind = kind;
            origin.step = tracer->step;
        }
        origin.feeds = 0;
        if (!has_origin(origins, &origin))
            PUSH(tracer->arena, origins, origin);
    }
}

/* A name after a table's own name belongs to that table; after an alias it could be any's. */
static bool names_column(const Tracer *tracer, Span span, const Access *read) {
    for (const Token *token = span.begin; token < span.end; token++) {
        if (!token_names(token, read->column) || token_in(token + 1, "( ."))
            continue;
        if (!token_is(token - 1, ".") || token_names(token - 2, read->table))
            return true;
        bool qualifies_another = false;
        EACH (const Access, other, &tracer->statement->description.accesses)
            qualifies_another |= token_names(token - 2, other->table);
        if (!qualifies_another)
            return true;
    }
    return false;
}

static void add_mentioned(const Tracer *tracer, OriginList *origins, Span span) {
    EACH (const Access, read, &tracer->statement->description.accesses)
        if (read->kind == ACCESS_READ && read->column && names_column(tracer, span, read))
            inherit(tracer, origins, stored_column(tracer, read), FLOW_CONVERTED);
}

OriginList mentioned_origins(const Tracer *tracer, Span span) {
    OriginList origins = {0};
    add_mentioned(tracer, &origins, span);
    return origins;
}

/* Whether `rest` selects from anything but stored tables, whose columns then go by other names. */
static bool is_indirect(const Tracer *tracer, Span with, Span rest) {
    for (const Token *token = rest.begin; token < rest.end; token = span_skip(rest, token))
        if (token_in(token, "FROM JOIN ,") &&
            (token_is(token + 1, "(") || token_is(token + 2, "(")))
            return true;
    EACH (const Access, read, &tracer->statement->description.accesses)
        if (read->kind == ACCESS_READ && !study_live_table(tracer->study, read->table))
            return true;
    return !span_empty(with);
}

static bool has_operand_name(Span expression) {
    for (const Token *token = expression.begin; token < expression.end; token++)
        if (token_is(token, "*") ||
            (token_is_name(token) && !token_is(token + 1, "(") &&
             !token_in(token, "NULL TRUE FALSE CURRENT_TIMESTAMP CURRENT_DATE CURRENT_TIME")))
            return true;
    return false;
}

/* Adds what the names in `expression` stand for where a subquery or WITH defines them. */
static void add_defined(const Tracer *tracer, OriginList *origins, Span expression, Span with,
                        Span rest) {
    const Span places[] = {with, rest};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        for (const Token *token = places[i].begin; token < places[i].end; token++) {
            if (!token_is(token, "(") || !token_in(token + 1, "SELECT WITH"))
                continue;
            Span ignored = with;
            const SelectionList inner =
                shape_selections(tracer->arena, span_inside(places[i], token), &ignored);
            EACH (const Selection, selection, &inner)
                EACH (const Span, result, &selection->results) {
                    const Token *alias = result->end + token_is(result->end, "AS");
                    if (token_is_name(alias) && !token_is(alias, "FROM") &&
                        span_mentions(expression, token_value(tracer->arena, alias)))
                        add_mentioned(tracer, origins, *result);
                }
        }
    if (origins->count)
        return;
    EACH (const Access, read, &tracer->statement->description.accesses)
        if (read->kind == ACCESS_READ && read->column &&
            (read->through || names_column(tracer, with, read) || names_column(tracer, rest, read)))
            inherit(tracer, origins, stored_column(tracer, read), FLOW_CONVERTED);
}

static Description describe(const Tracer *tracer, Span with, const char *select) {
    Description description;
    const char *sql =
        string_format(tracer->arena, "%s\n%s", span_text(tracer->arena, with), select);
    if (db_describe(tracer->db, tracer->arena, sql, &description) != DB_OK)
        description = (Description){0};
    return description;
}

static Description describe_result(const Tracer *tracer, Span with, Span result, const char *rest) {
    return describe(
        tracer, with,
        string_format(tracer->arena, "SELECT %s\n%s", span_text(tracer->arena, result), rest));
}

/* The `x` of coalesce(x, ...), or an empty span. */
static Span filled_operand(Span expression) {
    const Span bare = span_unwrap(expression);
    if (!token_in(bare.begin, "coalesce ifnull") || !token_is(bare.begin + 1, "(") ||
        span_skip(bare, bare.begin + 1) != bare.end)
        return (Span){bare.end, bare.end};
    const Span arguments = span_inside(bare, bare.begin + 1);
    return (Span){arguments.begin, span_find(arguments, ",")};
}

/* A query that the expression stands in. */
typedef struct {
    Span with, rest;
    const char *rest_sql;
    bool indirect;
} Scope;

/* Of a compound subquery SQLite names only one side. */
static void add_other_sides(const Tracer *tracer, OriginList *origins, const Scope *scope,
                            const Access *stored) {
    if (!span_has(scope->with, "UNION") && !span_has(scope->rest, "UNION"))
        return;
    EACH (const Access, read, &tracer->statement->description.accesses)
        if (read->kind == ACCESS_READ && name_equal(read->column, stored->column))
            inherit(tracer, origins, stored_column(tracer, read), FLOW_COPIED);
}

/* (SELECT min(x) FROM ...) picks one x, just as the subquery would without the min. */
static void add_picked(const Tracer *tracer, OriginList *origins, const Scope *scope,
                       Span expression) {
    const Span query = span_unwrap(expression);
    if (!token_is(query.begin, "SELECT") || !token_in(query.begin + 1, "min max") ||
        !token_is(query.begin + 2, "(") || !token_is(span_skip(query, query.begin + 2), "FROM"))
        return;
    const char *plain = string_format(tracer->arena, "SELECT (SELECT %s)\n%s",
                                      span_text(tracer->arena, (Span){query.begin + 2, query.end}),
                                      scope->rest_sql);
    const Description picked = describe(tracer, scope->with, plain);
    if (picked.origins.count == 1)
        inherit(tracer, origins, stored_column(tracer, picked.origins.items), FLOW_COPIED);
}

static OriginList origins_of(const Tracer *tracer, const Scope *scope, Span expression,
                             const Access *stored) {
    OriginList origins = {0};
    const LiveColumn *copied = stored ? stored_column(tracer, stored) : NULL;
    inherit(tracer, &origins, copied, FLOW_COPIED);
    if (copied && scope->indirect)
        add_other_sides(tracer, &origins, scope, stored);
    if (copied && !span_has(expression, "SELECT"))
        return origins;
    add_picked(tracer, &origins, scope, expression);
    const Span operand = filled_operand(expression);
    if (!span_empty(operand)) {
        const Description first = describe_result(tracer, scope->with, operand, scope->rest_sql);
        if (first.origins.count == 1)
            inherit(tracer, &origins, stored_column(tracer, first.origins.items), FLOW_FILLED);
    }
    add_mentioned(tracer, &origins, expression);
    if (!copied && scope->indirect && has_operand_name(expression))
        add_defined(tracer, &origins, expression, scope->with, scope->rest);
    return origins;
}

bool expression_names_null(Span expression) {
    for (const Token *token = expression.begin; token < expression.end; token++)
        if (token_is(token, "nullif") ||
            (token_is(token, "NULL") && !token_in(token - 1, "IS NOT")))
            return true;
    return false;
}

static void mark(OriginList *origins, Span expression, bool positional) {
    const bool cuts =
        origins->count &&
        span_has(expression,
                 "CAST / % substr substring printf date time datetime strftime unixepoch") &&
        !span_has(expression, "CASE iif round min max sum total SELECT");
    EACH (Origin, origin, origins) {
        origin->names_null |= expression_names_null(expression);
        origin->positional |= positional;
        origin->cuts |= cuts;
    }
}

ResultOrigins selection_origins(const Tracer *tracer, Span with, const Selection *selection) {
    Arena *arena = tracer->arena;
    ResultOrigins results = {0};
    if (selection->values && !span_has(selection->all, "SELECT"))
        return results;
    const Scope scope = {with, selection->rest, span_text(arena, selection->rest),
                         is_indirect(tracer, with, selection->rest)};
    const Description whole = selection->values
                                  ? (Description){0}
                                  : describe(tracer, with, span_text(arena, selection->all));
    EACH (const Span, result, &selection->results) {
        const bool star = !span_empty(*result) && token_is(result->end - 1, "*");
        size_t width = 1;
        if (star)
            width = selection->results.count == 1
                        ? whole.origins.count
                        : describe_result(tracer, with, *result, scope.rest_sql).origins.count;
        for (; width > 0; width--) {
            const Access *stored =
                results.count < whole.origins.count ? &whole.origins.items[results.count] : NULL;
            OriginList origins = origins_of(tracer, &scope, *result, stored);
            mark(&origins, *result, star);
            PUSH(arena, &results, origins);
        }
    }
    return results;
}

OriginList assignment_origins(const Tracer *tracer, const Assignment *assignment) {
    Arena *arena = tracer->arena;
    const Shape *shape = &tracer->statement->shape;
    const char *from = span_empty(shape->from) ? "" : ", ";
    Scope scope = {shape->with, shape->from,
                   string_format(arena, "FROM %s%s%s", span_text(arena, shape->target), from,
                                 span_text(arena, shape->from)),
                   false};
    scope.rest.begin -= !span_empty(shape->from);
    scope.indirect = is_indirect(tracer, scope.with, scope.rest);
    const Description value =
        assignment->shared || shape->verb != VERB_UPDATE
            ? (Description){0}
            : describe_result(tracer, scope.with, assignment->value, scope.rest_sql);
    OriginList origins = origins_of(tracer, &scope, assignment->value,
                                    value.origins.count == 1 ? value.origins.items : NULL);
    mark(&origins, assignment->value, false);
    /* For the rows that the condition leaves alone, a NULL is the answer meant. */
    const size_t operands = origins.count;
    add_mentioned(tracer, &origins, shape->where);
    for (size_t i = operands; i < origins.count; i++)
        origins.items[i].names_null = true;
    EACH (Origin, origin, &origins)
        origin->inserted = false;
    return origins;
}
