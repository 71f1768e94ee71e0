/* A regression's file: the witness as SQL, below a header of YAML in comments. */
#include "private.h"

#include "sqlwitness/sql_text.h"

#include <string.h>

static void add_field(Text *header, const char *key, const char *value) {
    if (value)
        text_format(header, "%s: %s\n", key, yaml_quote(header->arena, value, 0));
}

Regression regression_make(Arena *arena, const Finding *finding, const char *migration_name,
                           const StringList *deploy) {
    Text header = {.arena = arena};
    text_format(&header,
                "# sqlwitness inserts these rows and migrates them on every check.\n"
                "format: %d\n",
                CONTRACT_FORMAT);
    add_field(&header, "kind", kind_name(finding->kind));
    add_field(&header, "subject", finding->subject);
    add_field(&header, "migration", finding->migration);
    if (deploy->count > 1) {
        text_add(&header, "deploy:\n");
        EACH (const String, path, deploy)
            text_format(&header, "  - %s\n", yaml_quote(arena, *path, 2));
    }

    Text text = {.arena = arena};
    for (const char *line = text_string(&header); *line; line += strcspn(line, "\n") + 1)
        text_format(&text, "--%s%.*s\n", *line == '\n' ? "" : " ", (int)strcspn(line, "\n"), line);
    const char *sql = text_trimmed(arena, finding->witness.sql);
    if (*sql)
        text_format(&text, "\n%s\n", sql);

    const char *path =
        record_path(arena, REGRESSIONS, finding->migration, migration_name,
                    selector_text(arena, (Selector){finding->kind, finding->subject}), "sql");
    return (Regression){
        .path = path,
        .text = text_string(&text),
        .input = {path_stem(arena, path), sql, finding->kind, finding->subject},
        .migration = finding->migration,
        .deploy = *deploy,
    };
}

bool regression_parse(Arena *arena, const TreeFile *file, Regression *regression, Error *error) {
    const char *rest = sql_file_checked(arena, file, error);
    if (!rest)
        return false;
    Text header = {.arena = arena};
    for (; *rest == '\n'; rest++)
        text_add_char(&header, *rest);
    while (string_starts(rest, "--")) {
        rest += rest[2] == ' ' ? 3 : 2;
        const size_t size = strcspn(rest, "\n");
        text_format(&header, "%.*s\n", (int)size, rest);
        rest += size + (rest[size] != '\0');
    }
    const Yaml *root = record_parse(
        arena, &(TreeFile){.path = file->path, .bytes = text_string(&header), .size = header.size},
        "format kind subject migration deploy", "format kind subject migration", error);
    *regression = (Regression){
        .path = file->path,
        .text = file->bytes,
        .input = {.name = path_stem(arena, file->path), .sql = text_trimmed(arena, rest)}};
    const char *kind = NULL;
    if (!root || !yaml_text(root, "kind", &kind, error) ||
        !yaml_text(root, "subject", &regression->input.subject, error) ||
        !yaml_text(root, "migration", &regression->migration, error) ||
        !yaml_texts(arena, root, "deploy", &regression->deploy, error))
        return false;
    Selector selector;
    if (!selector_parse(arena, string_format(arena, "%s:x", kind), &selector, error))
        return yaml_fail(yaml_get(root, "kind"), error, "%s", error->message);
    regression->input.kind = selector.kind;
    if (!regression->deploy.count)
        PUSH(arena, &regression->deploy, regression->migration);
    return true;
}
