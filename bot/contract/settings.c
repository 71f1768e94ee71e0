/* Reads sqlwitness.yml. */
#include "private.h"

#include <string.h>
#include <time.h>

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

static bool read_owners(Arena *arena, const Yaml *root, Settings *settings, Error *error) {
    const Yaml *owners = yaml_get(root, "owners");
    if (!owners || owners->kind != YAML_MAP)
        return logins_read(arena, root, "owners", &settings->owners, error);
    Text keys = {.arena = arena};
    text_add(&keys, "all");
    for (FindingKind kind = 0; kind < KIND_COUNT; kind++) {
        text_format(&keys, " %s", kind_name(kind));
        if (!logins_read(arena, owners, kind_name(kind), &settings->kind_owners[kind], error))
            return false;
    }
    return yaml_check_keys(owners, text_string(&keys), error) &&
           logins_read(arena, owners, "all", &settings->owners, error);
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
           choice_read(map, "api", "responses chat", &model->api, error);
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
    /* Owners come first: they hold even where the base's other settings can't be read. */
    bool ok =
        read_owners(arena, root, settings, error) &&
        database_settings_read(
            arena, root, "format dir databases budget seed orphans report_only sqlite owners model",
            &settings->shared, error) &&
        read_databases(arena, root, settings, error) &&
        yaml_integer(root, "budget", 1, MAX_BUDGET, &budget, error) &&
        yaml_integer(root, "seed", 1, INT64_MAX, &seed, error) &&
        switch_read(root, "orphans", &settings->orphans, error) &&
        read_report_only(root, settings, error) &&
        yaml_texts(arena, root, "sqlite", &settings->sqlite, error) &&
        read_model(yaml_get(root, "model"), &settings->model, error);
    settings->budget = (size_t)budget;
    settings->seed = (uint64_t)seed;
    return ok;
}

/* In another case, with a dot before it, or with another extension. */
static bool is_misnamed(const char *name) {
    static const char *const NAMES[] = {SETTINGS_FILE, "sqlwitness.yaml", SETTINGS_FILE ".txt"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (name_equal(name + (*name == '.'), NAMES[i]))
            return !string_equal(name, SETTINGS_FILE);
    return false;
}

bool settings_read(Arena *arena, Tree *tree, Settings *settings, Error *error) {
    TreeFile file;
    StringList names;
    *settings = (Settings){0};
    if (!tree_list(tree, arena, "", 1, &names, error) ||
        !tree_read_up_to(tree, arena, SETTINGS_FILE, YAML_MAX_BYTES, &file, error))
        return false;
    /* It is read first, so that a misnamed file beside it can't hide its owners. */
    if (file.bytes && !settings_parse(arena, SETTINGS_FILE, file.bytes, file.size, settings, error))
        return false;
    if (!file.bytes && strings_contain(&names, SETTINGS_FILE))
        return fail_dangling(error, SETTINGS_FILE);
    EACH (const String, name, &names)
        if (is_misnamed(*name))
            return fail_at(error, *name, 0, "settings are read from `%s`; rename it",
                           SETTINGS_FILE);
    return true;
}

const StringList *settings_owners(const Settings *settings, FindingKind kind) {
    return settings->kind_owners[kind].count ? &settings->kind_owners[kind] : &settings->owners;
}

DatabaseSettings settings_database(Arena *arena, const Settings *settings, const char *dir) {
    DatabaseSettings own = {.dir = dir};
    EACH (const DatabaseSettings, database, &settings->databases)
        if (string_equal(database->dir, dir))
            own = *database;
    return database_settings_merge(arena, &own, &settings->shared);
}
