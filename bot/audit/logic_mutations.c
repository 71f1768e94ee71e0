/* Mistakes in what a statement computes, which only a promise can know to be wrong. */
#include "mutator.h"

static void replace_token(Mutator *mutator, Mutation mutation, const Token *token,
                          const char *text) {
    Arena *arena = mutator->arena;
    const Span span = {token, token + 1};
    mutant_replace(mutator, mutation,
                   string_format(arena, "has %s for %s", as_code(arena, text),
                                 as_code(arena, span_text(arena, span))),
                   span, text);
}

static void mutate_literal(Mutator *mutator, const Token *token) {
    Arena *arena = mutator->arena;
    const char *text = token_value(arena, token);
    const Value number = value_parse_number(text);
    if (token->kind == TOKEN_STRING) {
        replace_token(mutator, MUTATION_CONSTANT, token,
                      sql_string(arena, string_format(arena, "%sx", text)));
    } else if (number.type != VALUE_NULL && token_in(token - 1, "* /")) {
        replace_token(mutator, MUTATION_UNIT, token, string_format(arena, "(%s * 10)", text));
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

static void drop_clause(Mutator *mutator, Mutation mutation, const Token *start, const char *ends) {
    Arena *arena = mutator->arena;
    const Span clause = {start,
                         span_find((Span){start + 1, mutator->statement->shape.all.end}, ends)};
    mutant_replace(mutator, mutation,
                   string_format(arena, "leaves out %s", as_code(arena, span_text(arena, clause))),
                   clause, " ");
}

void mutate_logic(Mutator *mutator) {
    const Shape *shape = &mutator->statement->shape;
    const bool writes = shape->verb >= VERB_INSERT && shape->verb <= VERB_DELETE;
    const bool seeds = shape->verb == VERB_INSERT && token_is(shape->source.begin, "VALUES");
    const Span span = writes ? shape->all : shape->source;
    if (seeds || (!writes && (shape->verb != VERB_CREATE || shape->object != OBJECT_TABLE)))
        return;
    for (const Token *token = span.begin; token < span.end; token++)
        if (token->kind == TOKEN_STRING || token->kind == TOKEN_NUMBER)
            mutate_literal(mutator, token);
        else if (token_is(token, "WHERE"))
            drop_clause(mutator, MUTATION_WHERE_DROPPED, token,
                        ") GROUP ORDER LIMIT UNION EXCEPT INTERSECT RETURNING ON");
        else if (token_in(token, "WHEN ELSE"))
            drop_clause(mutator, MUTATION_CASE_ARM_DROPPED, token, "WHEN ELSE END");
        else
            mutate_operator(mutator, token);
}
