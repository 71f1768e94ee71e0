/* Reads sqlwitness.yml. One table describes the keys of a database, for reading, merging and
 * comparing them. */
#include "sqlwitness/settings.h"

#include "sqlwitness/yaml.h"

#include <string.h>
#include <time.h>

static const char *const SWITCHES[] = {NULL, "on", "off"};
static const char *const TRANSACTIONS[] = {NULL, "none", "per-file", "all"};

const char *switch_name(Switch value) {
    return SWITCHES[value];
}

const char *transaction_name(Transaction value) {
    return TRANSACTIONS[value];
}

bool switch_parse(const char *name, Switch *value) {
    for (Switch candidate = SWITCH_ON; candidate <= SWITCH_OFF; candidate++)
        if (string_equal(name, SWITCHES[candidate])) {
            *value = candidate;
            return true;
        }
    return false;
}

bool transaction_parse(const char *name, Transaction *value) {
    for (Transaction candidate = TRANSACTION_NONE; candidate <= TRANSACTION_ALL; candidate++)
        if (string_equal(name, TRANSACTIONS[candidate])) {
            *value = candidate;
            return true;
        }
    return false;
}

const char *pairs_find(const PairList *pairs, const char *name) {
    EACH (const Pair, pair, pairs)
        if (string_equal(pair->name, name))
            return pair->value;
    return NULL;
}

typedef enum {
    FIELD_TEXT,
    FIELD_PATH,
    FIELD_SWITCH,
    FIELD_TRANSACTION,
    FIELD_LIST,
    FIELD_PAIRS
} FieldType;

typedef struct {
    const char *key;
    FieldType type;
    size_t offset;
    const char *choices; /* of a text, or of each value of a mapping; or NULL */
} Field;

#define FIELD(name, type, choices)                                                                 \
    { #name, type, offsetof(DatabaseSettings, name), choices }
#define SLOT(Type, settings, field) ((Type *)((char *)(settings) + (field)->offset))
#define PEEK(Type, settings, field) (*(const Type *)((const char *)(settings) + (field)->offset))

static const Field FIELDS[] = {
    FIELD(runner, FIELD_TEXT, NULL),
    FIELD(driver, FIELD_TEXT, NULL),
    FIELD(transaction, FIELD_TRANSACTION, "none per-file all"),
    FIELD(foreign_keys, FIELD_SWITCH, NULL),
    FIELD(double_quoted_strings, FIELD_SWITCH, NULL),
    FIELD(legacy_alter_table, FIELD_SWITCH, NULL),
    FIELD(dates, FIELD_TEXT, "text iso seconds milliseconds"),
    FIELD(baseline, FIELD_PATH, NULL),
    FIELD(since, FIELD_TEXT, NULL),
    FIELD(ignore, FIELD_LIST, NULL),
    FIELD(runner_tables, FIELD_LIST, NULL),
    FIELD(placeholders, FIELD_PAIRS, NULL),
    FIELD(replace, FIELD_PAIRS, NULL),
    FIELD(functions, FIELD_PAIRS, NULL),
    FIELD(collations, FIELD_PAIRS, "binary nocase rtrim"),
    FIELD(extensions, FIELD_LIST, NULL),
    FIELD(command, FIELD_TEXT, NULL),
};

#define EACH_FIELD(field)                                                                          \
    for (const Field *field = FIELDS; field < FIELDS + COUNT_OF(FIELDS); field++)

bool switch_read(const Yaml *map, const char *key, Switch *value, Error *error) {
    bool on = false;
    if (!yaml_bool(map, key, &on, error))
        return false;
    if (yaml_get(map, key))
        *value = on ? SWITCH_ON : SWITCH_OFF;
    return true;
}

static bool read_text(const Yaml *map, const char *key, const char *choices, const char **text,
                      Error *error) {
    int position = 0;
    return (!choices || yaml_choice(map, key, choices, &position, error)) &&
           yaml_text(map, key, text, error);
}

static bool read_path(Arena *arena, const Yaml *map, const char *key, const char **path,
                      Error *error) {
    const char *text = NULL;
    if (!yaml_text(map, key, &text, error))
        return false;
    if (text && !(*path = path_resolve(arena, "", text)))
        return yaml_fail(yaml_get(map, key), error,
                         "`%s` must be a path inside the repository, from its root", key);
    return true;
}

static bool read_pairs(Arena *arena, const Yaml *map, const Field *field, PairList *pairs,
                       Error *error) {
    const Yaml *node = yaml_get(map, field->key);
    if (!node || node->kind == YAML_EMPTY)
        return true;
    if (node->kind != YAML_MAP)
        return yaml_fail(node, error, "`%s` takes lines of the form `name: value`", field->key);
    EACH (const Yaml, child, &node->children) {
        Pair pair = {child->key, child->text ? child->text : ""};
        if (!*pair.name)
            return yaml_fail(child, error, "a name in `%s` is empty", field->key);
        bool blank = child->kind == YAML_EMPTY || (child->kind == YAML_TEXT && !*pair.value);
        if ((field->choices || !blank) &&
            !read_text(child, NULL, field->choices, &pair.value, error))
            return false;
        PUSH(arena, pairs, pair);
    }
    return true;
}

static bool read_field(Arena *arena, const Yaml *map, const Field *field, DatabaseSettings *into,
                       Error *error) {
    const char *text = NULL;
    switch (field->type) {
    case FIELD_TEXT:
        return read_text(map, field->key, field->choices, SLOT(String, into, field), error);
    case FIELD_PATH:
        return read_path(arena, map, field->key, SLOT(String, into, field), error);
    case FIELD_SWITCH:
        return switch_read(map, field->key, SLOT(Switch, into, field), error);
    case FIELD_TRANSACTION:
        return read_text(map, field->key, field->choices, &text, error) &&
               (!text || transaction_parse(text, SLOT(Transaction, into, field)));
    case FIELD_LIST:
        return yaml_texts(arena, map, field->key, SLOT(StringList, into, field), error);
    case FIELD_PAIRS:
        return read_pairs(arena, map, field, SLOT(PairList, into, field), error);
    }
    return false;
}

bool database_settings_read(Arena *arena, const Yaml *map, const char *other_keys,
                            DatabaseSettings *settings, Error *error) {
    Text keys = {.arena = arena};
    text_add(&keys, other_keys);
    EACH_FIELD(field) {
        text_format(&keys, " %s", field->key);
    }
    settings->line = map->line;
    if (!yaml_check_keys(map, text_string(&keys), error) ||
        !read_path(arena, map, "dir", &settings->dir, error))
        return false;
    EACH_FIELD(field) {
        if (!read_field(arena, map, field, settings, error))
            return false;
    }
    return true;
}

static bool read_databases(Arena *arena, const Yaml *root, Settings *settings, Error *error) {
    if (settings->shared.dir)
        PUSH(arena, &settings->databases,
             (DatabaseSettings){.dir = settings->shared.dir, .line = yaml_get(root, "dir")->line});
    settings->shared.dir = NULL;
    YamlList items = yaml_items(root, "databases");
    EACH (const Yaml, item, &items) {
        DatabaseSettings database = {0};
        if (!database_settings_read(arena, item, "dir", &database, error) ||
            !yaml_require(item, "dir", error))
            return false;
        EACH (const DatabaseSettings, earlier, &settings->databases)
            if (string_equal(earlier->dir, database.dir))
                return yaml_fail(item, error, "`%s` is already listed on line %d", database.dir,
                                 earlier->line);
        PUSH(arena, &settings->databases, database);
    }
    return true;
}

static bool read_logins(Arena *arena, const Yaml *map, const char *key, StringList *logins,
                        Error *error) {
    if (!yaml_texts(arena, map, key, logins, error))
        return false;
    EACH (String, login, logins)
        *login += **login == '@';
    return true;
}

static bool read_owners(Arena *arena, const Yaml *root, Settings *settings, Error *error) {
    const Yaml *owners = yaml_get(root, "owners");
    if (!owners || owners->kind != YAML_MAP)
        return read_logins(arena, root, "owners", &settings->owners, error);
    Text keys = {.arena = arena};
    text_add(&keys, "all");
    for (FindingKind kind = 0; kind < KIND_COUNT; kind++) {
        text_format(&keys, " %s", kind_name(kind));
        if (!read_logins(arena, owners, kind_name(kind), &settings->kind_owners[kind], error))
            return false;
    }
    return yaml_check_keys(owners, text_string(&keys), error) &&
           read_logins(arena, owners, "all", &settings->owners, error);
}

static bool read_report_only(const Yaml *root, Settings *settings, Error *error) {
    const char *text = NULL;
    if (!yaml_text(root, "report_only", &text, error))
        return false;
    struct tm day = {0};
    const char *end = text ? strptime(text, "%Y-%m-%d", &day) : NULL;
    bool always = false;
    if (end && !*end && strlen(text) == strlen("YYYY-MM-DD"))
        settings->report_only = text;
    else if (!yaml_bool(root, "report_only", &always, error))
        return yaml_fail(yaml_get(root, "report_only"), error,
                         "`report_only` takes true, false or a last day such as 2030-01-31");
    else if (always)
        settings->report_only = "true";
    return true;
}

static bool read_model(const Yaml *map, ModelSettings *model, Error *error) {
    return yaml_check_keys(map, "base_url name key_variable api", error) &&
           yaml_text(map, "base_url", &model->base_url, error) &&
           yaml_text(map, "name", &model->name, error) &&
           yaml_text(map, "key_variable", &model->key_variable, error) &&
           read_text(map, "api", "responses chat", &model->api, error);
}

bool settings_parse(Arena *arena, const char *file, const char *bytes, size_t size,
                    Settings *settings, Error *error) {
    *settings = (Settings){.file = file};
    const Yaml *root = yaml_parse(arena, file, bytes, size, error);
    int64_t format = SETTINGS_FORMAT;
    int64_t budget = 0;
    int64_t seed = 0;
    if (!root || !yaml_integer(root, "format", 1, INT32_MAX, &format, error))
        return false;
    if (format != SETTINGS_FORMAT)
        return yaml_fail(yaml_get(root, "format"), error, "this format needs a newer sqlwitness");
    bool ok =
        database_settings_read(
            arena, root, "format dir databases budget seed orphans report_only sqlite owners model",
            &settings->shared, error) &&
        read_databases(arena, root, settings, error) &&
        yaml_integer(root, "budget", 1, MAX_BUDGET, &budget, error) &&
        yaml_integer(root, "seed", 1, INT64_MAX, &seed, error) &&
        switch_read(root, "orphans", &settings->orphans, error) &&
        read_report_only(root, settings, error) &&
        yaml_texts(arena, root, "sqlite", &settings->sqlite, error) &&
        read_owners(arena, root, settings, error) &&
        read_model(yaml_get(root, "model"), &settings->model, error);
    settings->budget = (size_t)budget;
    settings->seed = (uint64_t)seed;
    return ok;
}

bool settings_read(Arena *arena, Tree *tree, Settings *settings, Error *error) {
    static const char misnamed[] = "sqlwitness.yaml";
    TreeFile file;
    TreeFile other;
    *settings = (Settings){0};
    if (!tree_read(tree, arena, SETTINGS_FILE, &file, error) ||
        !tree_read(tree, arena, misnamed, &other, error))
        return false;
    if (other.bytes)
        return fail_at(error, misnamed, 0, "settings are read from `%s`; rename it", SETTINGS_FILE);
    return !file.bytes ||
           settings_parse(arena, SETTINGS_FILE, file.bytes, file.size, settings, error);
}

const StringList *settings_owners(const Settings *settings, FindingKind kind) {
    return settings->kind_owners[kind].count ? &settings->kind_owners[kind] : &settings->owners;
}

static PairList merge_pairs(Arena *arena, PairList over, PairList under) {
    PairList merged = {0};
    EACH (const Pair, pair, &over)
        PUSH(arena, &merged, *pair);
    EACH (const Pair, pair, &under)
        if (!pairs_find(&over, pair->name))
            PUSH(arena, &merged, *pair);
    return merged;
}

DatabaseSettings database_settings_merge(Arena *arena, const DatabaseSettings *over,
                                         const DatabaseSettings *under) {
    DatabaseSettings merged = *over;
    merged.dir = over->dir ? over->dir : under->dir;
    merged.line = over->line ? over->line : under->line;
    EACH_FIELD(field) {
        if (field->type == FIELD_PAIRS)
            *SLOT(PairList, &merged, field) =
                merge_pairs(arena, PEEK(PairList, over, field), PEEK(PairList, under, field));
        else if (field->type == FIELD_LIST && !PEEK(StringList, over, field).count)
            *SLOT(StringList, &merged, field) = PEEK(StringList, under, field);
        else if (field->type == FIELD_SWITCH && !PEEK(Switch, over, field))
            *SLOT(Switch, &merged, field) = PEEK(Switch, under, field);
        else if (field->type == FIELD_TRANSACTION && !PEEK(Transaction, over, field))
            *SLOT(Transaction, &merged, field) = PEEK(Transaction, under, field);
        else if ((field->type == FIELD_TEXT || field->type == FIELD_PATH) &&
                 !PEEK(String, over, field))
            *SLOT(String, &merged, field) = PEEK(String, under, field);
    }
    return merged;
}

DatabaseSettings settings_database(Arena *arena, const Settings *settings, const char *dir) {
    DatabaseSettings own = {.dir = dir};
    EACH (const DatabaseSettings, database, &settings->databases)
        if (string_equal(database->dir, dir))
            own = *database;
    return database_settings_merge(arena, &own, &settings->shared);
}

static const char *list_text(Arena *arena, const StringList *list) {
    return list->count ? strings_join(arena, list, ", ") : NULL;
}

static const char *field_text(Arena *arena, const DatabaseSettings *settings, const Field *field) {
    switch (field->type) {
    case FIELD_SWITCH:
        return switch_name(PEEK(Switch, settings, field));
    case FIELD_TRANSACTION:
        return transaction_name(PEEK(Transaction, settings, field));
    case FIELD_LIST:
        return list_text(arena, &PEEK(StringList, settings, field));
    case FIELD_PAIRS:
        return NULL;
    default:
        return PEEK(String, settings, field);
    }
}

PairList database_settings_list(Arena *arena, const DatabaseSettings *settings) {
    PairList list = {0};
    EACH_FIELD(field) {
        const char *text = field_text(arena, settings, field);
        if (text)
            PUSH(arena, &list, (Pair){field->key, text});
        if (field->type == FIELD_PAIRS)
            EACH (const Pair, pair, &PEEK(PairList, settings, field))
                PUSH(arena, &list,
                     (Pair){string_format(arena, "%s.%s", field->key, pair->name), pair->value});
    }
    return list;
}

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
                    list_text(arena, &settings->kind_owners[kind])});
    const Pair plain[] = {
        {"budget", settings->budget ? string_format(arena, "%zu", settings->budget) : NULL},
        {"seed",
         settings->seed ? string_format(arena, "%llu", (unsigned long long)settings->seed) : NULL},
        {"orphans", switch_name(settings->orphans)},
        {"report_only", settings->report_only},
        {"sqlite", list_text(arena, &settings->sqlite)},
        {"owners", list_text(arena, &settings->owners)},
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
