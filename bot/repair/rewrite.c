#include "private.h"

#include <string.h>

Rewrite rewrite_new(Arena *arena, const Runner *runner, const Migration *migration) {
    const size_t count = migration->steps.count;
    Shape *shapes = NEW_ARRAY(arena, Shape, count);
    for (size_t i = 0; i < count; i++)
        shapes[i] = shape_read(arena, migration->steps.items[i].sql);
    return (Rewrite){.arena = arena,
                     .runner = runner,
                     .migration = migration,
                     .shapes = shapes,
                     .amends = NEW_ARRAY(arena, Amends, count),
                     .count = count};
}

void rewrite_before(Rewrite *rewrite, size_t statement, const char *sql) {
    PUSH(rewrite->arena, &rewrite->amends[statement].before, sql);
    rewrite->changed = true;
}

void rewrite_after(Rewrite *rewrite, size_t statement, const char *sql) {
    PUSH(rewrite->arena, &rewrite->amends[statement].after, sql);
    rewrite->changed = true;
}

/* Keeps exactly one of the runner's breakpoints between any two statements. */
typedef struct {
    Text text;
    const Runner *runner;
    bool wants_breakpoint;
} Writer;

static void start_line(Writer *writer) {
    if (writer->text.size && writer->text.bytes[writer->text.size - 1] != '\n')
        text_add_char(&writer->text, '\n');
}

static void write_between(Writer *writer, const char *from, const char *to) {
    const char *between = string_slice(writer->text.arena, from, (size_t)(to - from));
    const char *breakpoint = writer->runner->breakpoint;
    const char *found = breakpoint ? strstr(between, breakpoint) : NULL;
    if (found && !writer->wants_breakpoint) {
        between = found + strlen(breakpoint);
        between += *between == '\n';
    }
    writer->wants_breakpoint &= !found;
    text_add(&writer->text, between);
}

static void separate(Writer *writer) {
    if (writer->wants_breakpoint)
        text_add(&writer->text, writer->runner->breakpoint);
    writer->wants_breakpoint = false;
    start_line(writer);
}

/* Some runners cut a file at each line that ends in ";", so a trigger's body gets none. */
static const char *without_inner_ends(Arena *arena, const char *sql) {
    const Span tokens = sql_tokens(arena, sql);
    Text text = {.arena = arena};
    for (const Token *token = tokens.begin; token < tokens.end; token++)
        if (token_is(token, ";")) {
            text_format(&text, "%.*s ", (int)(token->start + 1 - sql), sql);
            sql = token + 1 < tokens.end ? token[1].start : "";
        }
    text_add(&text, sql);
    return text_string(&text);
}

static void write_additions(Writer *writer, const StringList *additions) {
    Arena *arena = writer->text.arena;
    EACH (const String, sql, additions) {
        separate(writer);
        if (string_starts(*sql, "--")) {
            text_add(&writer->text, *sql);
            continue;
        }
        const char *bare = span_text(arena, sql_tokens(arena, *sql));
        text_format(&writer->text, "%s;",
                    writer->runner->split == SPLIT_LINES ? without_inner_ends(arena, bare) : bare);
        writer->wants_breakpoint = writer->runner->breakpoint != NULL;
    }
}

/* A statement in the stored text, where placeholders and Kotlin types still stand. */
typedef struct {
    const char *start, *end; /* past its semicolon, if it has one */
    bool closed;
} Extent;

static bool locate(Arena *arena, Scanner *scanner, const Step *step, const Shape *shape,
                   Extent *extent) {
    const Token *first = shape->all.begin;
    Token token = sql_scan(scanner);
    while (token.kind != TOKEN_END && (token.line < step->line || token.size != first->size ||
                                       memcmp(token.start, first->start, token.size) != 0))
        token = sql_scan(scanner);
    if (token.kind == TOKEN_END)
        return false;
    const char *sql = string_starts(token.start, step->sql)
                          ? step->sql
                          : sql_split(arena, token.start, 1).items[0].sql;
    *extent = (Extent){token.start, token.start + strlen(sql), false};
    while (token.kind != TOKEN_END && token.start + token.size < extent->end)
        token = sql_scan(scanner);
    Scanner ahead = *scanner;
    do
        token = sql_scan(&ahead);
    while (token.kind == TOKEN_COMMENT);
    if (token_is(&token, ";"))
        *extent = (Extent){extent->start, token.start + 1, true};
    return true;
}

const char *rewrite_text(const Rewrite *rewrite) {
    Arena *arena = rewrite->arena;
    const Migration *migration = rewrite->migration;
    Error error;
    const TreeFile file = {
        .path = migration->path, .bytes = migration->text, .size = strlen(migration->text)};
    const char *rest = sql_file_text(arena, &file, &error);
    if (!rest)
        return NULL;
    Scanner scanner = {.next = rest, .line = 1};
    Writer writer = {.text = {.arena = arena}, .runner = rewrite->runner};
    for (size_t i = 0; i < rewrite->count; i++) {
        const Amends *amends = &rewrite->amends[i];
        Extent extent;
        if (!locate(arena, &scanner, &migration->steps.items[i], &rewrite->shapes[i], &extent))
            return NULL;
        write_between(&writer, rest, extent.start);
        write_additions(&writer, &amends->before);
        rest = extent.end;
        if (!amends->removed) {
            if (amends->before.count || writer.wants_breakpoint)
                separate(&writer);
            text_add_bytes(&writer.text, extent.start, (size_t)(extent.end - extent.start));
            text_add(&writer.text, extent.closed ? "" : ";");
            writer.wants_breakpoint = rewrite->runner->breakpoint != NULL;
        } else if (!amends->before.count && !amends->after.count) {
            rest += *rest == '\n';
        }
        write_additions(&writer, &amends->after);
    }
    write_between(&writer, rest, rest + strlen(rest));
    start_line(&writer);
    const char *text = text_string(&writer.text);
    return rewrite->opts_out ? script_opt_out(arena, rewrite->runner, text) : text;
}
