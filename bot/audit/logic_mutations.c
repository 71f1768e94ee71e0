/* Mistakes in what a statement computes, which only a promise can know to be wrong. */
#include "mutator.h"

#include <string.h>

static void replace_token(Mutator *mutator, Mutation mutation, const Token *token,
                          const char *text) {
    Arena *arena = mutator->arena;
    const Span span = {token, token + 1};
    mutant_replace(mutator, mutation,
                   string_format(arena, "has %s for %s", as_code(arena, text),
                                 as_code(arena, span_text(arena, span))),
                   span, text);
}

static void leave_out(Mutator *mutator, Mutation mutation, Span span) {
    Arena *arena = mutator->arena;
    mutant_replace(mutator, mutation,
                   string_format(arena, "leaves out %s", as_code(arena, span_text(arena, span))),
                   span, " ");
}

static void mutate_literal(Mutator *mutator, const Token *token) {
    Arena *arena = mutator->arena;
    const char *text = token_value(arena, token);
    const Value number = value_parse_number(text);
    if (token->kind == TOKEN_STRING) {
        replace_token(mutator, MUTATION_CONSTANT, token,
                      sql_string(arena, string_format(arena, "%sx", text)));
    } else if (number.type != VALUE_NULL && token_in(token - 1, "* /")) {
        replace_token(mutator, MUTATION_UNIT, token,
                      text[strspn(text, "0123456789")] ? string_format(arena, "(%s * 10)", text)
                                                       : string_format(arena, "%s0", text));
        leave_out(mutator, MUTATION_UNIT, (Span){token - 1, token + 1});
    } else if (number.type != VALUE_NULL && !token_is(token - 1, "SELECT")) {
        const Value next = number.type == VALUE_REAL || number.integer == INT64_MAX
                               ? value_real((number.type == VALUE_REAL ? number.real : 0) + 1)
                               : value_integer(number.integer == 1 ? 0 : number.integer + 1);
        replace_token(mutator, MUTATION_CONSTANT, token, value_literal(arena, next));
    }
}

static bool is_assignment(const Shape *shape, const Token *equals) {
    EACH (const Assignment, assignment, &shape->assignments)
        if (assignment->value.begin == equals + 1)
            return true;
    return false;
}

static void mutate_operator(Mutator *mutator, const Token *token) {
    static const char *const SWAPS[][2] = {
        {"=", "<>"},    {"==", "<>"},       {"<>", "="},       {"!=", "="},   {"<", "<="},
        {"<=", "<"},    {">", ">="},        {">=", ">"},       {"+", "-"},    {"-", "+"},
        {"*", "/"},     {"/", "*"},         {"AND", "OR"},     {"OR", "AND"}, {"min", "max"},
        {"max", "min"}, {"lower", "upper"}, {"upper", "lower"}};
    for (size_t i = 0; i < COUNT_OF(SWAPS); i++)
        if (token_is(token, SWAPS[i][0]) && !is_assignment(&mutator->statement->shape, token))
            replace_token(mutator, MUTATION_OPERATOR, token, SWAPS[i][1]);
}

static void mutate_negation(Mutator *mutator, const Token *token) {
    if (token_is(token, "NOT") && !token_is(token - 1, "IF"))
        leave_out(mutator, MUTATION_OPERATOR, (Span){token, token + 1});
    else if (token_is(token, "IS") && !token_is(token + 1, "NOT"))
        replace_token(mutator, MUTATION_OPERATOR, token, "IS NOT");
    else if (token_in(token, "IN LIKE GLOB EXISTS") && !token_is(token - 1, "NOT"))
        replace_token(mutator, MUTATION_OPERATOR, token,
                      string_format(mutator->arena, "NOT %s", token_value(mutator->arena, token)));
}

/* Those that tidy their first argument, which then stands alone. */
static void mutate_call(Mutator *mutator, const Token *token) {
    Arena *arena = mutator->arena;
    const Span all = mutator->statement->shape.all;
    if (!token_in(token, "round abs trim ltrim rtrim lower upper coalesce ifnull nullif") ||
        !token_is(token + 1, "("))
        return;
    const Span inside = span_inside(all, token + 1);
    const Span first = {inside.begin, span_find(inside, ",")};
    mutant_replace(mutator, MUTATION_FUNCTION_DROPPED,
                   string_format(arena, "leaves out `%s`", token_value(arena, token)),
                   (Span){token, span_skip(all, token + 1)},
                   string_format(arena, "(%s)", span_text(arena, first)));
}

static void drop_clause(Mutator *mutator, Mutation mutation, const Token *start, const char *ends) {
    const Token *end = mutator->statement->shape.all.end;
    leave_out(mutator, mutation, (Span){start, span_find((Span){start + 1, end}, ends)});
}

static void mutate_token(Mutator *mutator, const Token *token) {
    if (token->kind == TOKEN_STRING || token->kind == TOKEN_NUMBER) {
        mutate_literal(mutator, token);
    } else if (token_is(token, "WHERE")) {
        drop_clause(mutator, MUTATION_WHERE_DROPPED, token,
                    ") GROUP ORDER LIMIT UNION EXCEPT INTERSECT RETURNING ON");
    } else if (token_in(token, "WHEN ELSE")) {
        drop_clause(mutator, MUTATION_CASE_ARM_DROPPED, token, "WHEN ELSE END");
    } else {
        mutate_operator(mutator, token);
        mutate_negation(mutator, token);
        mutate_call(mutator, token);
    }
}

/* A new column's default is the value of every old row. */
static Span computation(const Shape *shape) {
    const Token *fallback = span_find(shape->all, "DEFAULT");
    if (shape->verb == VERB_ADD_COLUMN && fallback < shape->all.end)
        return (Span){fallback + 1, span_skip(shape->all, fallback + 1)};
    if (shape->verb == VERB_CREATE && shape->object == OBJECT_TABLE)
        return shape->source;
    const bool writes = shape->verb >= VERB_INSERT && shape->verb <= VERB_DELETE;
    const bool seeds = shape->verb == VERB_INSERT && token_is(shape->source.begin, "VALUES");
    return writes && !seeds ? shape->all : (Span){0};
}

void mutate_logic(Mutator *mutator) {
    const Span span = computation(&mutator->statement->shape);
    for (const Token *token = span.begin; token < span.end; token++)
        mutate_token(mutator, token);
}
