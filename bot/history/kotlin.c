/* SQLDelight: its additions to SQL, and the schema in its .sq files. */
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

/* Beside its schema and its first rows, a .sq file holds queries, each under a label. */
static void add_declarations(Arena *arena, char *sql, Text *tables, Text *rest) {
    kotlin_strip(arena, sql);
    SqlStatementList statements = sql_split(arena, sql, 1);
    bool grouped = false;
    EACH (const SqlStatement, statement, &statements) {
        Span tokens = sql_tokens(arena, statement->sql);
        if (token_is(tokens.begin, "}")) {
            grouped = false;
            tokens.begin++;
        }
        grouped = grouped || token_is(tokens.begin + 1, "{");
        if (grouped || !token_in(tokens.begin, "CREATE INSERT") || tokens.end - tokens.begin < 2 ||
            *tokens.begin[1].start == ':')
            continue;
        bool table =
            token_is(tokens.begin, "CREATE") && token_in(tokens.begin + 1, "TABLE VIRTUAL VIEW");
        text_format(table ? tables : rest, "%s;\n", span_text(arena, tokens));
    }
}

bool history_declared_schema(Arena *arena, const History *history, Tree *tree, const char *dir,
                             const char **sql, Error *error) {
    const Runner *runner = history->runner;
    const char *root = pattern_capture(arena, runner->schema_root, dir, NULL);
    Text tables = {.arena = arena};
    Text rest = {.arena = arena};
    StringList paths = {0};
    *sql = NULL;
    if (!tree_list(tree, arena, root ? root : dir, &paths, error) ||
        !tree_prefetch(tree, &paths, error))
        return false;
    EACH (const String, path, &paths) {
        TreeFile file;
        if (!pattern_matches(runner->schema_files, *path))
            continue;
        if (!tree_read(tree, arena, *path, &file, error))
            return false;
        const char *text = file.bytes ? sql_file_text(arena, &file, error) : "";
        if (!text)
            return false;
        add_declarations(arena, string_copy(arena, text), &tables, &rest);
    }
    if (pattern_matches("^CREATE[[:space:]]+TABLE", text_string(&tables)))
        *sql = string_format(arena, "%s%s", text_string(&tables), text_string(&rest));
    return true;
}
