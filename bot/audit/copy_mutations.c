/* Mistakes in INSERT ... SELECT. */
#include "mutator.h"

/* An item of a list, with one of the commas beside it. */
static Span with_comma(Span item, const Token *end) {
    const Token *comma = span_find((Span){item.begin, end}, ",");
    return comma < end ? (Span){item.begin, comma + 1} : (Span){item.begin - 1, end};
}

static void mutate_columns(Mutator *mutator, const Selection *selection) {
    Arena *arena = mutator->arena;
    const Shape *shape = &mutator->statement->shape;
    const SpanList names = span_split(arena, shape->column_list, ",");
    const SpanList *results = &selection->results;
    const bool listed = names.count == results->count;
    for (size_t i = 0; i < results->count && results->count > 1; i++) {
        const Span result = results->items[i];
        const char *shown = as_code(arena, span_text(arena, listed ? names.items[i] : result));
        const char *change = string_format(arena, "leaves %s out of the copy", shown);
        if (listed)
            mutant_add(mutator, MUTATION_COLUMN_DROPPED, change,
                       (Replacement[]){{with_comma(names.items[i], shape->column_list.end), " "},
                                       {with_comma(result, selection->rest.begin), " "}},
                       2);
        else
            mutant_replace(mutator, MUTATION_COLUMN_DROPPED, change, result, "NULL");
        if (i + 1 < results->count)
            mutant_add(mutator, MUTATION_COLUMNS_SWAPPED,
                       string_format(arena, "swaps %s with the next column", shown),
                       (Replacement[]){{result, span_text(arena, results->items[i + 1])},
                                       {results->items[i + 1], span_text(arena, result)}},
                       2);
    }
}

static void add_filter(Mutator *mutator, const Selection *selection, const char *condition) {
    Arena *arena = mutator->arena;
    const Span rest = selection->rest;
    const Token *where = span_find(rest, "WHERE");
    const Token *end = span_find(rest, "GROUP ORDER LIMIT");
    const char *change =
        string_format(arena, "copies only the rows where %s", as_code(arena, condition));
    if (where < end)
        mutant_replace(mutator, MUTATION_FILTER, change, (Span){where + 1, end},
                       string_format(arena, "(%s\n) AND %s",
                                     span_text(arena, (Span){where + 1, end}), condition));
    else
        mutant_replace(mutator, MUTATION_FILTER, change, (Span){rest.begin, end},
                       string_format(arena, "%s\nWHERE %s",
                                     span_text(arena, (Span){rest.begin, end}), condition));
}

static void mutate_filters(Mutator *mutator, const Selection *selection) {
    static const char *const TESTS[] = {"IS NOT NULL", "<> ''", "> 0"};
    Arena *arena = mutator->arena;
    for (size_t i = 0; i < selection->results.count; i++) {
        const Span result = selection->results.items[i];
        if (token_is_name(result.end - 1) && result.end - result.begin <= 3 &&
            !token_is(result.begin, "NULL"))
            add_filter(mutator, selection,
                       string_format(arena, "%s %s", span_text(arena, result),
                                     TESTS[i % COUNT_OF(TESTS)]));
    }
}

void mutate_copy(Mutator *mutator) {
    const Shape *shape = &mutator->statement->shape;
    if (shape->verb != VERB_INSERT && (shape->verb != VERB_CREATE || shape->object != OBJECT_TABLE))
        return;
    Span with = shape->with;
    const SelectionList selections = shape_selections(mutator->arena, shape->source, &with);
    bool copies = false;
    EACH (const Selection, selection, &selections) {
        if (selection->values || !token_is(selection->rest.begin, "FROM"))
            continue;
        copies = true;
        if (shape->verb == VERB_INSERT)
            mutate_columns(mutator, selection);
        mutate_filters(mutator, selection);
    }
    const Token *into = span_find(shape->all, "INTO");
    if (copies && shape->verb == VERB_INSERT && shape->conflict == CONFLICT_ABORT)
        mutant_replace(mutator, MUTATION_OR_IGNORE, "copies with `OR IGNORE`", (Span){into, into},
                       "OR IGNORE ");
    for (const Token *token = shape->source.begin; token < shape->source.end; token++) {
        if (token_is(token, "LEFT"))
            mutant_replace(mutator, MUTATION_INNER_JOIN, "makes a `LEFT JOIN` an inner one",
                           (Span){token, token + 1 + token_is(token + 1, "OUTER")}, "INNER");
        if (token_is(token, "UNION") && token_is(token + 1, "ALL"))
            mutant_replace(mutator, MUTATION_UNION, "makes a `UNION ALL` a `UNION`",
                           (Span){token, token + 2}, "UNION");
    }
}
