/* How two revisions' settings differ. */
#include "private.h"

static const char *entry_key(Arena *arena, const DatabaseSettings *database) {
    return string_format(arena, "databases[%s]", database->dir);
}

static PairList settings_list(Arena *arena, const Settings *settings) {
    PairList list = database_settings_list(arena, &settings->shared);
    EACH (const DatabaseSettings, database, &settings->databases) {
        const char *prefix = entry_key(arena, database);
        PairList own = database_settings_list(arena, database);
        PUSH(arena, &list, (Pair){prefix, *database->dir ? database->dir : "."});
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

typedef struct {
    PairList pairs;
    Lookup positions;
    Lookup entries; /* the keys that stand for an entry of `databases` itself */
} Listed;

static Listed listed_of(Arena *arena, const Settings *settings) {
    Listed listed = {.pairs = settings_list(arena, settings)};
    for (size_t i = 0; i < listed.pairs.count; i++)
        lookup_add(arena, &listed.positions, listed.pairs.items[i].name, i);
    EACH (const DatabaseSettings, database, &settings->databases)
        lookup_add(arena, &listed.entries, entry_key(arena, database), 0);
    return listed;
}

static const char *value_of(const Listed *listed, const char *key) {
    const size_t position = lookup_find(&listed->positions, key);
    return position == NONE ? NULL : listed->pairs.items[position].value;
}

SettingChangeList settings_changes(Arena *arena, const Settings *base, const Settings *head) {
    const Listed before = listed_of(arena, base);
    const Listed after = listed_of(arena, head);
    SettingChangeList changes = {0};
    EACH (const Pair, pair, &before.pairs)
        if (pair->value && !string_equal(pair->value, value_of(&after, pair->name)))
            PUSH(arena, &changes,
                 (SettingChange){pair->name, pair->value, value_of(&after, pair->name),
                                 lookup_has(&before.entries, pair->name)});
    EACH (const Pair, pair, &after.pairs)
        if (pair->value && !value_of(&before, pair->name))
            PUSH(arena, &changes,
                 (SettingChange){pair->name, NULL, pair->value,
                                 lookup_has(&after.entries, pair->name)});
    return changes;
}
