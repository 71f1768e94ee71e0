/* How two revisions' settings differ. */
#include "private.h"

static PairList settings_list(Arena *arena, const Settings *settings) {
    PairList list = database_settings_list(arena, &settings->shared);
    EACH (const DatabaseSettings, database, &settings->databases) {
        const char *prefix = string_format(arena, "databases[%s]", database->dir);
        PairList own = database_settings_list(arena, database);
        PUSH(arena, &list, (Pair){prefix, "listed"});
        EACH (const Pair, pair, &own)
            PUSH(arena, &list,
                 (Pair){string_format(arena, "%s.%s", prefix, pair->name), pair->value});
    }
    for (FindingKind kind = 0; kind < KIND_COUNT; kind++)
        PUSH(arena, &list,
             (Pair){string_format(arena, "owners.%s", kind_name(kind)),
                    setting_list_text(arena, &settings->kind_owners[kind])});
    const Pair plain[] = {
        {"budget", settings->budget ? string_format(arena, "%zu", settings->budget) : NULL},
        {"seed",
         settings->seed ? string_format(arena, "%llu", (unsigned long long)settings->seed) : NULL},
        {"orphans", switch_name(settings->orphans)},
        {"report_only", settings->report_only},
        {"sqlite", setting_list_text(arena, &settings->sqlite)},
        {"owners", setting_list_text(arena, &settings->owners)},
        {"model.base_url", settings->model.base_url},
        {"model.name", settings->model.name},
        {"model.key_variable", settings->model.key_variable},
        {"model.api", settings->model.api},
    };
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        PUSH(arena, &list, plain[i]);
    return list;
}

SettingChangeList settings_changes(Arena *arena, const Settings *base, const Settings *head) {
    PairList before = settings_list(arena, base);
    PairList after = settings_list(arena, head);
    SettingChangeList changes = {0};
    EACH (const Pair, pair, &before)
        if (pair->value && !string_equal(pair->value, pairs_find(&after, pair->name)))
            PUSH(arena, &changes,
                 (SettingChange){pair->name, pair->value, pairs_find(&after, pair->name)});
    EACH (const Pair, pair, &after)
        if (pair->value && !pairs_find(&before, pair->name))
            PUSH(arena, &changes, (SettingChange){pair->name, NULL, pair->value});
    return changes;
}
