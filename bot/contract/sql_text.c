#include "sqlwitness/sql_text.h"

#include "sqlwitness/display.h"
#include "sqlwitness/saved.h"
#include "sqlwitness/sql.h"

#include <string.h>

const char *sql_file_text(Arena *arena, const TreeFile *file, Error *error) {
    if (!text_check(file->path, file->bytes, file->size, error))
        return NULL;
    char *text = NEW_ARRAY(arena, char, file->size + 1);
    char *end = text;
    for (const char *at = text_without_mark(file->bytes); *at; at++)
        if (*at != '\r' || at[1] != '\n')
            *end++ = *at;
    return text;
}

static bool swallows_a_line(const Token *comment) {
    const char *lone = *comment->start == '-' ? memchr(comment->start, '\r', comment->size) : NULL;
    return lone && lone + strspn(lone, " \t\r") < comment->start + comment->size;
}

static bool is_utf8(Arena *scratch, const char *text) {
    return string_equal(display_valid(scratch, text), text);
}

/* Spaces that come with text copied from a web page, and that are letters to SQLite. */
static const char *odd_space(const char *text) {
    static const char *const SPACES[][2] = {{"\u00A0", "a no-break space (U+00A0)"},
                                            {"\u200B", "a zero-width space (U+200B)"},
                                            {"\u3000", "an ideographic space (U+3000)"}};
    for (size_t i = 0; i < COUNT_OF(SPACES); i++)
        if (strstr(text, SPACES[i][0]))
            return SPACES[i][1];
    return NULL;
}

static bool token_check(Arena *scratch, const char *path, const Token *token, Error *error) {
    if (token->kind == TOKEN_COMMENT)
        return !swallows_a_line(token) ||
               fail_at(error, path, token->line,
                       "a line ends in a lone CR, so SQLite takes what follows for part of this "
                       "comment; save it with LF or CRLF line ends");
    const char *text = string_slice(scratch, token->start, token->size);
    if (!is_utf8(scratch, text))
        return fail_at(error, path, token->line,
                       "holds text that is not UTF-8, perhaps Latin-1; save it as UTF-8");
    const char *space =
        token->kind == TOKEN_WORD || token->kind == TOKEN_NUMBER ? odd_space(text) : NULL;
    return !space ||
           fail_at(error, path, token->line,
                   "holds %s, which SQLite takes for part of a name; type a plain one", space);
}

bool sql_text_check(const char *path, const char *sql, Error *error) {
    Arena *scratch = arena_new();
    const bool plain = is_utf8(scratch, sql) && !strchr(sql, '\r') && !odd_space(sql);
    Scanner scanner = {.next = plain ? "" : sql, .line = 1};
    bool ok = true;
    for (Token token; ok && (token = sql_scan(&scanner)).kind != TOKEN_END; arena_clear(scratch))
        ok = token_check(scratch, path, &token, error);
    arena_free(scratch);
    return ok;
}

const char *sql_file_checked(Arena *arena, const TreeFile *file, Error *error) {
    const char *sql = sql_file_text(arena, file, error);
    return sql && sql_text_check(file->path, sql, error) ? sql : NULL;
}
