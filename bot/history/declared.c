/* The current schema, where a project keeps one beside its migrations. */
#include "private.h"

/* Beside its schema and its first rows, SQLDelight's .sq file holds queries, each under a label. */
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
    StringList files = {0};
    StringList paths = {0};
    HistorySize size = {0};
    *sql = NULL;
    root = root ? root : dir;
    if (!tree_list(tree, arena, root, ANY_DEPTH, &files, error))
        return false;
    EACH (const String, path, &files)
        if (pattern_matches(runner->schema_files, path_within(root, *path)))
            PUSH(arena, &paths, *path);
    if (!tree_prefetch(tree, &paths, error))
        return false;
    EACH (const String, path, &paths) {
        TreeFile file;
        if (!tree_read(tree, arena, *path, &file, error))
            return false;
        const char *text = file.bytes ? sql_file_text(arena, &file, error) : "";
        if (!text || !size_add_bytes(&size, file.size, *path, error) ||
            !size_add_tokens(&size, runner, text, *path, error))
            return false;
        add_declarations(arena, string_copy(arena, text), &tables, &rest);
    }
    if (pattern_matches("^CREATE[[:space:]]+TABLE", text_string(&tables)))
        *sql = string_format(arena, "%s%s", text_string(&tables), text_string(&rest));
    return true;
}
