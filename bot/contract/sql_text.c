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

bool sql_text_check(const char *path, const char *sql, Error *error) {
    Arena *scratch = arena_new();
    const bool valid = is_utf8(scratch, sql);
    Scanner scanner = {.next = valid && !strchr(sql, '\r') ? "" : sql, .line = 1};
    bool ok = true;
    for (Token token; ok && (token = sql_scan(&scanner)).kind != TOKEN_END; arena_clear(scratch))
        if (token.kind == TOKEN_COMMENT && swallows_a_line(&token))
            ok = fail_at(error, path, token.line,
                         "a line ends in a lone CR, so SQLite takes what follows for part of this "
                         "comment; save it with LF or CRLF line ends");
        else if (token.kind != TOKEN_COMMENT && !valid &&
                 !is_utf8(scratch, string_slice(scratch, token.start, token.size)))
            ok = fail_at(error, path, token.line,
                         "holds text that is not UTF-8, perhaps Latin-1; save it as UTF-8");
    arena_free(scratch);
    return ok;
}

const char *sql_file_checked(Arena *arena, const TreeFile *file, Error *error) {
    const char *sql = sql_file_text(arena, file, error);
    return sql && sql_text_check(file->path, sql, error) ? sql : NULL;
}
