/* sqlwitness.yml, and the YAML reader under it. */
#include "fuzz.h"

#include "sqlwitness/history.h"

#include <string.h>

static void check_database(Arena *arena, const Settings *settings, const char *dir) {
    const DatabaseSettings merged = settings_database(arena, settings, dir);
    const PairList listed = database_settings_list(arena, &merged);
    EACH (const Pair, pair, &listed)
        REQUIRE(pair->name && pair->value);
    History history;
    Error error;
    if (!history_start(arena, &merged, &history, &error))
        return;
    const TreeFile file = file_of(path_join(arena, history.dir, "1.sql"), "SELECT ${name};");
    history_append(arena, &history, &file);
    REQUIRE(history_driver(arena, &history, NULL, true)->functions.count >= merged.functions.count);
}

void fuzz(Arena *arena, const TreeFile *input) {
    Settings settings, saved;
    Error error;
    if (!settings_parse(arena, input->path, input->bytes, input->size, &settings, &error)) {
        require_refusal(input, &error);
        return;
    }
    REQUIRE(settings.budget <= MAX_BUDGET);
    check_database(arena, &settings, "migrations");
    EACH (const DatabaseSettings, database, &settings.databases) {
        REQUIRE(string_equal(path_resolve(arena, "", database->dir), database->dir));
        check_database(arena, &settings, database->dir);
    }

    /* What a pull request adds is what its revert takes away. */
    const Settings none = {0};
    const SettingChangeList added = settings_changes(arena, &none, &settings);
    REQUIRE(added.count == settings_changes(arena, &settings, &none).count);
    EACH (const SettingChange, change, &added)
        REQUIRE(change->key && !change->before && change->after);

    /* CRLF changes no setting. UTF-16, which has NUL bytes, and lone CRs are left out. */
    if (strlen(input->bytes) != input->size || strpbrk(input->bytes, "\r\xFF"))
        return;
    Text crlf = {.arena = arena};
    for (const char *at = input->bytes; *at; at++)
        text_add(&crlf, *at == '\n' ? "\r\n" : (char[]){*at, '\0'});
    REQUIRE_OF(error.message,
               settings_parse(arena, input->path, text_string(&crlf), crlf.size, &saved, &error));
    REQUIRE(!settings_changes(arena, &settings, &saved).count);
}
