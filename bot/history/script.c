/* From a migration's text to the statements that its runner sends. Whatever is cut out is blanked,
 * so that every statement keeps its line. */
#include "private.h"

#include <ctype.h>
#include <string.h>

/* The line as a string, where it is a comment and so may be a marker; otherwise "". */
static const char *marker_line(Arena *arena, const char *line, size_t size) {
    return string_starts(line + strspn(line, " \t"), "--") ? string_slice(arena, line, size) : "";
}

static void keep_up_sections(Arena *arena, const Runner *runner, char *sql) {
    bool inside = !pattern_matches(runner->up, sql);
    for (char *line = sql; *line;) {
        size_t size = strcspn(line, "\n");
        const char *marker = marker_line(arena, line, size);
        if (*marker && pattern_matches(runner->up, marker))
            inside = true;
        else if (*marker && pattern_matches(runner->down, marker))
            inside = false;
        if (!inside)
            memset(line, ' ', size);
        line += size + (line[size] == '\n');
    }
}

static void refuse(Arena *arena, Migration *migration, int line, const char *refusal) {
    PUSH(arena, &migration->steps, (Step){STEP_REFUSED, "", migration->path, line, refusal});
}

static void add_piece(Arena *arena, const Runner *runner, const char *piece, int line,
                      Migration *migration) {
    SqlStatementList statements = sql_split(arena, piece, line);
    bool single = runner->split == SPLIT_STRICT || runner->split == SPLIT_FIRST;
    if (single && !statements.count && (runner->split == SPLIT_STRICT || strstr(piece, "--")))
        refuse(arena, migration, line, "A piece between breakpoints holds no statement.");
    if (statements.count > 1 && runner->split == SPLIT_STRICT)
        refuse(arena, migration, statements.items[1].line,
               string_format(arena,
                             "The driver takes one statement at a time; put `%s` between them.",
                             runner->breakpoint));
    if (statements.count > 1 && runner->split == SPLIT_FIRST) {
        if (!migration->unrun_line)
            migration->unrun_line = statements.items[1].line;
        statements.count = 1;
    }
    EACH (const SqlStatement, statement, &statements)
        if (!runner->strips || !pattern_matches(runner->strips, statement->sql))
            PUSH(arena, &migration->steps,
                 (Step){STEP_STATEMENT, statement->sql, migration->path, statement->line, NULL});
}

static void split_at_breakpoints(Arena *arena, const Runner *runner, const char *sql,
                                 Migration *migration) {
    int line = 1;
    for (const char *end; (end = strstr(sql, runner->breakpoint));) {
        add_piece(arena, runner, string_slice(arena, sql, (size_t)(end - sql)), line, migration);
        line += text_count_lines(sql, end);
        sql = end + strlen(runner->breakpoint);
    }
    add_piece(arena, runner, sql, line, migration);
}

/* These runners look at the last word before any that starts with "--". */
static bool ends_statement(const char *line, size_t size) {
    char last = 0;
    for (size_t i = 0; i < size; i++) {
        if (string_starts(line + i, "--") && (!i || isspace((unsigned char)line[i - 1])))
            break;
        if (!isspace((unsigned char)line[i]))
            last = line[i];
    }
    return last == ';';
}

static void split_at_lines(Arena *arena, const Runner *runner, const char *sql,
                           Migration *migration) {
    const char *piece = sql;
    int piece_line = 1;
    bool in_block = false;
    for (const char *line = sql; *line;) {
        size_t size = strcspn(line, "\n");
        const char *marker = marker_line(arena, line, size);
        bool closes = *marker && pattern_matches(runner->block_end, marker);
        in_block =
            !closes && (in_block || (*marker && pattern_matches(runner->block_begin, marker)));
        bool ends = closes || (!in_block && ends_statement(line, size));
        line += size + (line[size] == '\n');
        if (!ends)
            continue;
        add_piece(arena, runner, string_slice(arena, piece, (size_t)(line - piece)), piece_line,
                  migration);
        piece_line += text_count_lines(piece, line);
        piece = line;
    }
    Span rest = sql_tokens(arena, piece);
    if (!span_empty(rest))
        refuse(arena, migration, piece_line + rest.begin->line - 1,
               in_block ? "A `StatementBegin` has no `StatementEnd`."
                        : "The last statement does not end in a semicolon.");
    add_piece(arena, runner, piece, piece_line, migration);
}

bool script_manages_transaction(Arena *arena, const char *sql) {
    if (!name_contains(sql, "begin") && !name_contains(sql, "vacuum"))
        return false;
    SqlStatementList statements = sql_split(arena, sql, 1);
    EACH (const SqlStatement, statement, &statements) {
        Scanner scanner = {.next = statement->sql, .line = 1};
        Token first = sql_scan(&scanner);
        if (token_in(&first, "BEGIN VACUUM COMMIT END"))
            return token_in(&first, "BEGIN VACUUM");
    }
    return false;
}

static bool opts_out(const Runner *runner, const char *text) {
    return runner->opt_out_leads ? string_starts(text, runner->opt_out)
                                 : pattern_matches(runner->no_transaction, text);
}

/* Its kind is TOKEN_END where there is none. */
static Token last_token(const char *sql) {
    Scanner scanner = {.next = sql, .line = 1};
    Token last = {0};
    for (Token token; (token = sql_scan(&scanner)).kind != TOKEN_END;)
        if (token.kind != TOKEN_COMMENT)
            last = token;
    return last;
}

bool script_read(Arena *arena, const History *history, const char *text, Migration *migration,
                 HistorySize *size, Error *error) {
    const Runner *runner = history->runner;
    if (!size_add_bytes(size, strlen(text), migration->path, error) ||
        !size_add_tokens(size, runner, text, migration->path, error))
        return false;
    EACH (const Pair, required, &runner->requires)
        if (!pattern_matches(required->name, text))
            refuse(arena, migration, 1, required->value);
    char *sql = string_copy(arena, text);
    if (runner->down)
        keep_up_sections(arena, runner, sql);
    if (runner->kotlin_types)
        kotlin_strip(arena, sql);
    const char *script = sql;
    if (!substitute(arena, &history->settings, &script, size, migration->path, error) ||
        (script != sql && !size_add_tokens(size, runner, script, migration->path, error)))
        return false;
    placeholder_find_unset(arena, runner, script, migration);
    if (runner->split == SPLIT_LINES)
        split_at_lines(arena, runner, script, migration);
    else if (runner->breakpoint)
        split_at_breakpoints(arena, runner, script, migration);
    else
        add_piece(arena, runner, script, 1, migration);
    if (runner->final_semicolon) {
        const Token last = last_token(script);
        if (last.kind != TOKEN_END && !token_is(&last, ";"))
            refuse(arena, migration, last.line, "The last statement does not end in a semicolon.");
    }
    migration->unwrapped = opts_out(runner, text) || (history->guesses_transaction &&
                                                      script_manages_transaction(arena, script));
    return true;
}

const char *script_opt_out(Arena *arena, const Runner *runner, const char *text) {
    if (!runner->opt_out)
        return NULL;
    if (string_starts(runner->opt_out, "--"))
        return string_format(arena, "%s\n%s", runner->opt_out, text);
    for (const char *line = text; *line;) {
        size_t size = strcspn(line, "\n");
        if (pattern_matches(runner->up, marker_line(arena, line, size)))
            return string_format(arena, "%.*s %s%s", (int)(line + size - text), text,
                                 runner->opt_out, line + size);
        line += size + (line[size] == '\n');
    }
    return NULL;
}
