/* SQLDelight's additions to SQL, which its compiler removes. */
#include "private.h"

static void blank(char *sql, const Token *first, const Token *last) {
    for (char *byte = sql + (first->start - sql); byte < last->start + last->size; byte++)
        if (*byte != '\n')
            *byte = ' ';
}

static int angle_depth(const Token *token) {
    int depth = 0;
    for (size_t i = 0; token->kind == TOKEN_SYMBOL && i < token->size; i++)
        depth += (token->start[i] == '<') - (token->start[i] == '>');
    return depth;
}

/* The last token of a type such as `@Json kotlin.collections.Map<String, List<Int>>`. */
static const Token *type_end(Span all, const Token *token) {
    while (token < all.end && *token->start == '@')
        token = token_is(token + 1, "(") ? span_skip(all, token + 1) : token + 1;
    while (token + 2 < all.end && token_is(token + 1, "."))
        token += 2;
    if (token + 1 < all.end && angle_depth(token + 1) > 0)
        for (int depth = angle_depth(++token); depth > 0 && token + 1 < all.end;)
            depth += angle_depth(++token);
    return token < all.end ? token : all.end - 1;
}

static bool follows_column_type(const Token *as) {
    return token_in(as - 1, "INTEGER TEXT REAL BLOB") && !token_is(as + 1, "(") &&
           (token_is_name(as - 2) || as[-2].kind == TOKEN_STRING) &&
           token_in(as - 3, "( , ADD COLUMN") && !token_in(as - 2, "SELECT DISTINCT ALL");
}

void kotlin_strip(Arena *arena, char *sql) {
    Span all = sql_tokens(arena, sql);
    for (const Token *token = all.begin; token < all.end; token++) {
        const Token *last = NULL;
        if (token_is(token, "import") && (token == all.begin || token_is(token - 1, ";")))
            last = span_find((Span){token, all.end}, ";") - 1;
        else if (token - all.begin >= 3 && token_is(token, "AS") && follows_column_type(token))
            last = type_end(all, token + 1);
        if (last) {
            blank(sql, token, last);
            token = last;
        }
    }
}
