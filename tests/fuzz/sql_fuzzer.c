/* The tokenizer, and what reads its tokens. */
#include "fuzz.h"

#include "sqlwitness/contract.h"
#include "sqlwitness/history.h"
#include "sqlwitness/shape.h"

#include <sqlite3.h>
#include <string.h>

/* Tokens follow each other, know their lines, and leave only white space between them. */
static void check_tokens(Arena *arena, const char *sql) {
    Scanner scanner = {.next = sql, .line = 1};
    int line = 1;
    for (const char *at = sql;;) {
        const Token token = sql_scan(&scanner);
        REQUIRE(token.start >= at);
        for (; at < token.start; at++) {
            REQUIRE(strchr(" \t\n\v\f\r\xEF\xBB\xBF", *at));
            line += *at == '\n';
        }
        REQUIRE(token.line == line);
        REQUIRE((token.kind == TOKEN_END) == !*at && (token.kind == TOKEN_END) == !token.size);
        if (token.kind == TOKEN_END)
            return;
        for (; at < token.start + token.size; at++)
            line += *at == '\n';
        if (token_is_name(&token))
            REQUIRE(token.size < 2 || token_names(&token, token_value(arena, &token)));
    }
}

static void check_quoted(Arena *arena, const char *quoted, const char *text) {
    const Span span = sql_tokens(arena, quoted);
    REQUIRE(span.end == span.begin + 1 && string_equal(token_value(arena, span.begin), text));
}

static void check_part(Arena *arena, Span part, Span all) {
    REQUIRE(span_empty(part) || (part.begin >= all.begin && part.end <= all.end));
    const Span inner = span_unwrap(part);
    REQUIRE(strstr(span_text(arena, part), span_text(arena, inner)));
    const SpanList pieces = span_split(arena, inner, ", AND");
    EACH (const Span, piece, &pieces)
        REQUIRE(piece->begin >= part.begin && piece->end <= part.end);
}

static void check_shape(Arena *arena, const char *sql) {
    const Shape shape = shape_read(arena, sql);
    const Span parts[] = {shape.with,   shape.target, shape.column_list,
                          shape.source, shape.from,   shape.where};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        check_part(arena, parts[i], shape.all);
    EACH (const Assignment, assignment, &shape.assignments)
        check_part(arena, assignment->value, shape.all);
    Span with = shape.with;
    const SelectionList selections = shape_selections(arena, shape.source, &with);
    EACH (const Selection, selection, &selections) {
        check_part(arena, selection->rest, shape.all);
        EACH (const Span, result, &selection->results)
            check_part(arena, *result, shape.all);
    }
    if (shape.verb == VERB_PRAGMA)
        shape_turns_on(&shape);
    if (shape.verb != VERB_CREATE || shape.object != OBJECT_TRIGGER)
        return;
    const SpanList body = shape_trigger_body(arena, shape.all);
    EACH (const Span, statement, &body)
        check_part(arena, shape_of_tokens(arena, *statement).all, shape.all);
}

/* Where SQLite compiles a script's first statement, it ends it where we do. */
static void check_against_sqlite(Arena *arena, const char *sql, const SqlStatement *first) {
    static sqlite3 *db;
    if (!db) {
        sqlite3_open(":memory:", &db);
        sqlite3_exec(db, "CREATE TABLE t (a, b); CREATE TABLE u (a, b)", NULL, NULL, NULL);
    }
    sqlite3_stmt *compiled = NULL;
    const char *tail = NULL;
    /* Some pragmas act as they compile. Nothing is ever run. */
    if (name_contains(sql, "pragma") ||
        sqlite3_prepare_v2(db, sql, -1, &compiled, &tail) != SQLITE_OK || !compiled)
        return;
    sqlite3_finalize(compiled);
    const SqlStatementList taken = sql_split(arena, string_slice(arena, sql, tail - sql), 1);
    REQUIRE(taken.count == 1 && string_equal(taken.items[0].sql, first->sql));
}

void fuzz(Arena *arena, const TreeFile *input) {
    const char *sql = input->bytes;
    check_tokens(arena, sql);
    check_quoted(arena, sql_string(arena, sql), sql);
    check_quoted(arena, sql_name(arena, sql), sql);
    const SqlStatementList statements = sql_split(arena, sql, 1);
    const char *rest = sql;
    EACH (const SqlStatement, statement, &statements) {
        rest = strstr(rest, statement->sql);
        REQUIRE(rest && *statement->sql);
        rest += strlen(statement->sql);
        check_shape(arena, statement->sql);
        /* No line of a replay script is a command of the shell. */
        const char *laid_out = sql_for_shell(arena, statement->sql);
        Scanner scanner = {.next = laid_out};
        for (Token token; (token = sql_scan(&scanner)).kind != TOKEN_END;)
            REQUIRE(!strchr(".#", *token.start) ||
                    (token.start > laid_out && token.start[-1] != '\n'));
    }
    if (statements.count)
        check_against_sqlite(arena, sql, statements.items);

    /* Taking out the lines that accept findings takes out all of them, and no SQL. */
    DecisionList decisions = {0};
    Error error;
    if (!decisions_in_sql(arena, input->path, sql, &decisions, &error))
        require_refusal(input, &error);
    EACH (const Decision, decision, &decisions)
        REQUIRE(decision->selectors.count && *decision->reason);
    const char *bare = sql_without_decisions(arena, sql);
    if (!strstr(sql, "/*")) /* such a comment may stand between two tokens that touch it */
        REQUIRE(statements_equivalent(arena, sql, bare));
}
