/* The two sides of a check, and which side each setting is taken from. */
#include "private.h"

#include <string.h>
#include <time.h>

static bool open_trees(Check *check, Tree **trusted, Error *error) {
    const CheckOptions *options = check->options;
    Repo *repo = check->repo;
    Tree *head = repo_tree(repo, options->head, error);
    if (!head)
        return false;
    const char *base = NULL;
    if (options->base) {
        const char *named = repo_resolve(repo, options->base, error);
        if (!named)
            return false;
        /* What the base gained since the two parted is not the head's doing. */
        Error unborn;
        const char *tip = repo_resolve(repo, options->head ? options->head : "HEAD", &unborn);
        base = tip ? repo_merge_base(repo, named, tip) : NULL;
        base = base ? base : named;
    } else if (!repo_default_base(repo, options->head, &base, error)) {
        if (!options->all)
            return false;
        /* With no default branch in sight, the one checked out is what its user trusts. */
        if (!(base = repo_resolve(repo, "HEAD", error)))
            return false;
    }
    *trusted = base ? repo_tree(repo, base, error) : repo_empty_tree(repo);
    if (!*trusted)
        return false;
    check->compares = !options->all || options->base;
    check->head = survey_new(check->arena, head);
    check->base = check->compares ? survey_new(check->arena, *trusted) : check->head;
    if (base && check->compares)
        check->report->base = string_copy(check->arena, base);
    if (tree_commit(head))
        check->report->head = string_copy(check->arena, tree_commit(head));
    return true;
}

static bool read_settings(Check *check, Tree *trusted, Error *error) {
    const char *path = check->options->settings_file;
    if (path) {
        TreeFile file;
        bool ok = disk_file_read(check->arena, path, YAML_MAX_BYTES, &file, error) &&
                  settings_parse(check->arena, path, file.bytes, file.size, &check->trusted, error);
        check->proposed = check->trusted;
        return ok;
    }
    if (!check->repo)
        return true;
    if (!settings_read(check->arena, survey_tree(check->head), &check->proposed, error))
        return false;
    /* Or else no pull request could ever mend them. */
    Error unread;
    if (!settings_read(check->arena, trusted, &check->trusted, &unread)) {
        Settings owners = {.owners = check->trusted.owners};
        memcpy(owners.kind_owners, check->trusted.kind_owners, sizeof owners.kind_owners);
        check->trusted = owners;
        PUSH(check->arena, &check->report->notices,
             (Notice){"settings-unread", SETTINGS_FILE, NULL, 0,
                      string_format(check->arena, "The base's settings were left out: %s.",
                                    unread.message)});
    }
    return true;
}

/* Adds the folders that the settings list. Says whether they name no library, whose folder would
 * count as a whole. */
static bool add_listed(Arena *arena, const Settings *settings, StringList *places) {
    size_t libraries = settings->sqlite.count + settings->shared.extensions.count;
    EACH (const DatabaseSettings, database, &settings->databases) {
        PUSH(arena, places, database->dir);
        libraries += database->extensions.count;
    }
    return !libraries;
}

/* Where a change of the working tree can matter. No place at all stands for everywhere. */
static bool list_places(const Check *check, StringList *places, Error *error) {
    Arena *arena = check->arena;
    Survey *const sides[] = {check->base, check->head};
    PUSH(arena, places, CONTRACTS);
    EACH (const String, typed, &check->options->dirs) {
        const char *dir = repo_folder(check->repo, arena, *typed, error);
        if (!dir)
            return false;
        PUSH(arena, places, dir);
    }
    if (!add_listed(arena, &check->trusted, places) ||
        !add_listed(arena, &check->proposed, places) || strings_contain(places, "")) {
        places->count = 0;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const StringList *paths = survey_paths(sides[i], error);
        if (!paths)
            return false;
        EACH (const String, path, paths)
            PUSH(arena, places, *path);
    }
    return true;
}

static bool find_changes(Check *check, Error *error) {
    Tree *head = survey_tree(check->head);
    StringList places = {0};
    const bool ok =
        (tree_commit(head) || list_places(check, &places, error)) &&
        tree_changes(survey_tree(check->base), head, check->arena, &places, &check->changes, error);
    check->sources.changes = check->changes;
    return ok;
}

static bool reports_only(const char *setting) {
    char today[sizeof "YYYY-MM-DD"];
    time_t now = time(NULL);
    struct tm day;
    if (!setting || !gmtime_r(&now, &day) || !strftime(today, sizeof today, "%Y-%m-%d", &day))
        return false;
    return string_equal(setting, "true") || strcmp(today, setting) <= 0;
}

static size_t budget_of(const Settings *settings) {
    return settings->budget ? settings->budget : DEFAULT_BUDGET;
}

/* Where the sides differ, the stricter holds. */
static void settle(Check *check) {
    const CheckOptions *options = check->options;
    const Settings *base = check->compares ? &check->trusted : &check->proposed;
    Settings *settings = &check->settings;
    *settings = check->proposed;
    settings->budget =
        budget_of(base) > budget_of(settings) ? budget_of(base) : budget_of(settings);
    settings->seed = base->seed ? base->seed : DEFAULT_SEED;
    settings->report_only = base->report_only;
    if (base->orphans == SWITCH_ON)
        settings->orphans = SWITCH_ON;
    if (options->budget)
        settings->budget = options->budget;
    if (options->seed)
        settings->seed = options->seed;
    if (options->orphans)
        settings->orphans = options->orphans;
    Report *report = check->report;
    report->seed = settings->seed;
    report->budget = settings->budget;
    report->whole_history = options->all;
    report->report_only = reports_only(settings->report_only);
    report->shard_count = options->shard_count;
    if (options->shard_count)
        PUSH(check->arena, &report->shards, options->shard);
}

static const char *describe_change(Arena *arena, const SettingChange *change) {
    if (!change->before)
        return string_format(arena, "Sets `%s` to `%s`.", change->key, change->after);
    if (!change->after)
        return string_format(arena, "Removes the setting `%s`, which was `%s`.", change->key,
                             change->before);
    return string_format(arena, "Changes `%s` from `%s` to `%s`.", change->key, change->before,
                         change->after);
}

/* A setting can weaken any built-in promise, so without owners of its own it takes theirs. */
StringList settings_reviewers(const Check *check) {
    StringList owners = check->trusted.owners;
    for (FindingKind kind = 0; kind < KIND_COUNT && !check->trusted.owners.count; kind++)
        EACH (const String, owner, &check->trusted.kind_owners[kind])
            names_add(check->arena, &owners, *owner);
    return owners;
}

static void report_changes(Check *check) {
    SettingChangeList changes = settings_changes(check->arena, &check->trusted, &check->proposed);
    EACH (const SettingChange, change, &changes) {
        check->report->contracts_changed = true;
        PUSH(check->arena, &check->report->changes,
             (ReportChange){.id = string_format(check->arena, "setting:%s", change->key),
                            .kind = "setting",
                            .path = SETTINGS_FILE,
                            .message = describe_change(check->arena, change),
                            .owners = settings_reviewers(check)});
    }
}

bool sources_open(Check *check, Error *error) {
    const CheckOptions *options = check->options;
    Tree *trusted = NULL;
    if (!options->schema && !options->migrations.count) {
        if (!(check->repo = repo_open(options->repo, options->any_owner, error)))
            return false;
        repo_set_fetcher(check->repo, options->fetcher);
        if (!open_trees(check, &trusted, error))
            return false;
    }
    if (!read_settings(check, trusted, error))
        return false;
    if (check->compares && !find_changes(check, error))
        return false;
    settle(check);
    if (check->compares)
        report_changes(check);
    return true;
}
