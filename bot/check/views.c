/* Finds the histories that a check concerns, and reads each under the settings that it may trust.
 *
 * What the base lacks comes from the head. What the head changes, or could use to hide a migration,
 * runs both ways. Commands and extensions never come from the head. */
#include "private.h"

#include <string.h>

/* A folder on one side of the check. */
typedef struct {
    DatabaseSettings written;
    Detection detection;
} Side;

static bool is_listed(const Settings *settings, const char *dir) {
    EACH (const DatabaseSettings, database, &settings->databases)
        if (string_equal(database->dir, dir))
            return true;
    return false;
}

static DatabaseSettings written_for(const Check *check, const Settings *settings, const char *dir) {
    DatabaseSettings own = settings_database(check->arena, settings, dir);
    return database_settings_merge(check->arena, &check->options->database, &own);
}

static bool check_names(const Check *check, const Side *side, Error *error) {
    const DatabaseSettings *given = &check->options->database;
    Error unknown;
    if (!side->detection.runner ||
        runner_load(check->arena, side->detection.runner, side->detection.driver, &unknown))
        return true;
    if (given->runner || given->driver)
        return fail(error, "%s", unknown.message);
    return fail_at(error, check->proposed.file ? check->proposed.file : SETTINGS_FILE,
                   side->written.line, "%s", unknown.message);
}

static bool side_read(const Check *check, Survey *survey, const Settings *settings, const char *dir,
                      bool declared, Side *side, Error *error) {
    side->written = written_for(check, settings, dir);
    return history_detect(survey, &side->written, declared || is_listed(settings, dir),
                          &side->detection, error);
}

static DatabaseSettings side_settings(const Side *side) {
    DatabaseSettings settings = side->written;
    settings.runner = side->detection.runner;
    settings.driver = side->detection.driver;
    return settings;
}

/* The base's settings for the head's files. */
static DatabaseSettings guarded_settings(const Check *check, const Side *base, const Side *head) {
    DatabaseSettings settings =
        database_settings_merge(check->arena, &base->written, &head->written);
    const Detection *detected = &base->detection;
    settings.dir = head->written.dir;
    settings.ignore = base->written.ignore;
    settings.replace = base->written.replace;
    bool lacks_runner = !base->written.runner && !detected->runner_shown && head->written.runner &&
                        head->detection.runner;
    settings.runner = lacks_runner ? head->detection.runner : detected->runner;
    bool lacks_driver = !base->written.driver && !detected->driver_shown && head->written.driver &&
                        string_equal(settings.runner, head->detection.runner);
    settings.driver = lacks_runner || lacks_driver ? head->detection.driver : detected->driver;
    return settings;
}

static bool read_baseline(const Check *check, Survey *survey, History *history, Error *error) {
    const char *path = history->settings.baseline;
    TreeFile file = {.path = path};
    if (!path)
        return true;
    if (check->options->settings_file) {
        file.path = library_path(check, path);
        if (!(file.bytes = file_read(check->arena, file.path, MAX_FILE_SIZE, &file.size, error)))
            return false;
    } else if (!tree_read(survey_tree(survey), check->arena, path, &file, error) ||
               (!file.bytes &&
                !tree_read(survey_tree(check->head), check->arena, path, &file, error))) {
        return false;
    }
    if (!file.bytes)
        return fail_at(error, SETTINGS_FILE, history->settings.line,
                       "the baseline `%s` does not exist", path);
    return (history->baseline = sql_file_text(check->arena, &file, error)) != NULL;
}

/* Native code and commands are those of the trusted settings, whatever the view. */
static void distrust(const Check *check, const char *base_dir, View *view) {
    DatabaseSettings trusted = written_for(check, &check->trusted, base_dir);
    DatabaseSettings *settings = &view->head.settings;
    const Runner *runner = view->head.runner;
    bool wants_command = settings->command || runner->runs_code;
    settings->command = trusted.command;
    if (!settings->command && string_equal(trusted.runner, runner->name))
        settings->command = runner->defaults.command;
    if (wants_command && !settings->command)
        view->refusal = REFUSAL_UNTRUSTED_COMMAND;
    else if (settings->command && check->options->refuse_commands)
        view->refusal = REFUSAL_NO_COMMANDS;
    settings->extensions = (StringList){0};
    EACH (const String, extension, &trusted.extensions) {
        if (library_is_changed(check, *extension))
            view->refusal = REFUSAL_CHANGED_EXTENSION;
        PUSH(check->arena, &settings->extensions, library_path(check, *extension));
    }
}

static bool view_load(const Check *check, DatabaseSettings settings, const char *base_dir,
                      Survey *baseline, View *view, Error *error) {
    *view = (View){.seed = check->settings.seed};
    if (!history_load(check->arena, check->head, &settings, &view->head, error) ||
        !read_baseline(check, baseline, &view->head, error))
        return false;
    distrust(check, base_dir, view);
    view->base = view->head;
    settings.dir = base_dir;
    History merged;
    Error unread;
    /* A file that can't be read at the base never ran, so the head may mend it. */
    if (check->compares && history_load(check->arena, check->base, &settings, &merged, &unread)) {
        view->base.migrations = merged.migrations;
        view->base.strays = merged.strays;
    } else if (check->compares && strstr(unread.message, "clone lacks")) {
        return fail(error, "%s", unread.message);
    }
    view->diff = history_diff(check->arena, &view->base, &view->head);
    return true;
}

static bool views_agree(Arena *arena, const View *left, const View *right) {
    PairList one = database_settings_list(arena, &left->head.settings);
    PairList other = database_settings_list(arena, &right->head.settings);
    EACH (const Pair, pair, &one)
        if (!string_equal(pair->value, pairs_find(&other, pair->name)))
            return false;
    return one.count == other.count && left->seed == right->seed &&
           string_equal(left->head.baseline, right->head.baseline);
}

static void report_change(Check *check, const char *id, const char *path, const char *message) {
    check->report->contracts_changed = true;
    PUSH(check->arena, &check->report->changes,
         (ReportChange){.id = string_format(check->arena, "%s:%s", id, path),
                        .kind = "setting",
                        .path = path,
                        .message = message,
                        .owners = settings_reviewers(check)});
}

/* Shows the changes that sqlwitness.yml does not. */
static void report_unwritten_changes(Check *check, const View *guarded, const View *own,
                                     const Side *head) {
    const DatabaseSettings *before = &guarded->head.settings;
    const DatabaseSettings *after = &own->head.settings;
    if (string_equal(before->baseline, after->baseline) &&
        !string_equal(guarded->head.baseline, own->head.baseline))
        report_change(check, "baseline", after->baseline,
                      string_format(check->arena, "Edits the baseline `%s`.", after->baseline));
    if (!head->written.runner && !string_equal(before->runner, after->runner))
        report_change(check, "runner", own->head.dir,
                      string_format(check->arena, "Changes the runner of `%s` from `%s` to `%s`.",
                                    own->head.dir, before->runner, after->runner));
}

static bool add_views(Check *check, const Side *base, const Side *head, Error *error) {
    const char *base_dir = base->written.dir;
    View own = {0};
    View guarded = {0};
    if (head->detection.runner) {
        if (!check_names(check, head, error) ||
            !view_load(check, side_settings(head), base_dir, check->head, &own, error))
            return false;
        if (check->proposed.seed && !check->options->seed)
            own.seed = check->proposed.seed;
    }
    DatabaseSettings settings = guarded_settings(check, base, head);
    Error unknown;
    bool guards = check->compares && base->detection.runner &&
                  runner_load(check->arena, settings.runner, settings.driver, &unknown);
    if (guards && !view_load(check, settings, base_dir, check->base, &guarded, error))
        return false;
    if (guards && own.head.runner) {
        report_unwritten_changes(check, &guarded, &own, head);
        /* After a change of layout, the old runner finds nothing to run. */
        if (!guarded.head.migrations.count && own.head.migrations.count) {
            own.base.migrations = guarded.base.migrations;
            own.diff = history_diff_converted(check->arena, &own.base, &own.head);
            guards = false;
        }
        guards = guards && !views_agree(check->arena, &guarded, &own);
    }
    guarded.superseded = own.head.runner || string_equal(head->written.runner, NO_RUNNER);
    if (own.head.runner)
        PUSH(check->arena, &check->views, own);
    if (guards)
        PUSH(check->arena, &check->views, guarded);
    return true;
}

static bool is_in_list(const ChangeList *changes, ChangeKind kind, const char *path) {
    EACH (const Change, change, changes)
        if (change->kind == kind && string_equal(change->path, path))
            return true;
    return false;
}

/* Where the head moved the folder: the place in which its first migration reappears. */
static bool find_move(const Check *check, const Side *base, const char **place, Error *error) {
    DatabaseSettings settings = side_settings(base);
    History history;
    bool removes = false;
    EACH (const Change, change, &check->changes)
        removes =
            removes || (change->kind == CHANGE_REMOVED && path_within(settings.dir, change->path));
    if (!removes || !history_load(check->arena, check->base, &settings, &history, error))
        return true;
    EACH (const Migration, migration, &history.migrations)
        if (!is_in_list(&check->changes, CHANGE_REMOVED, migration->path))
            return true;
    EACH (const Migration, migration, &history.migrations) {
        const char *suffix = string_format(check->arena, "/%s", migration->name);
        EACH (const Change, change, &check->changes)
            if (change->kind == CHANGE_ADDED && string_ends(change->path, suffix) &&
                !strings_contain(&check->moved,
                                 *place = string_slice(check->arena, change->path,
                                                       strlen(change->path) - strlen(suffix))))
                return true;
    }
    *place = settings.dir;
    return true;
}

static bool read_folder(Check *check, const char *dir, const StringList *asked, bool moves_only,
                        Error *error) {
    const Settings *trusted = check->compares ? &check->trusted : &check->proposed;
    bool declared = strings_contain(asked, dir);
    const char *head_dir = dir;
    Side base = {.written = written_for(check, trusted, dir)};
    Side head;
    StringList files = {0};
    if (check->compares && !tree_list(survey_tree(check->base), check->arena, dir, &files, error))
        return false;
    if ((files.count || (check->compares && (declared || is_listed(trusted, dir)))) &&
        !side_read(check, check->base, trusted, dir, declared && files.count, &base, error))
        return false;
    if (base.detection.runner && !find_move(check, &base, &head_dir, error))
        return false;
    bool moved = !string_equal(dir, head_dir);
    if (moved != moves_only)
        return true;
    if (moved) {
        PUSH(check->arena, &check->moved, head_dir);
        PUSH(check->arena, &check->moved, dir);
        if (asked->count && !declared && !strings_contain(asked, head_dir))
            return true;
    } else if (asked->count && !declared) {
        return true;
    }
    /* What was a SQLite history stays one, whatever the head puts in it. */
    return side_read(check, check->head, &check->proposed, head_dir,
                     declared || base.detection.runner, &head, error) &&
           add_views(check, &base, &head, error);
}

static bool needs_every_folder(const Check *check, bool *every, Error *error) {
    StringList contracts = {0};
    *every = check->options->all || check->describes || check->report->contracts_changed;
    if (*every || check->options->without_contracts)
        return true;
    if (!tree_list(survey_tree(check->head), check->arena, "contracts", &contracts, error) ||
        !tree_list(survey_tree(check->base), check->arena, "contracts", &contracts, error))
        return false;
    EACH (const String, path, &contracts)
        *every = *every || string_ends(*path, ".yml") || string_ends(*path, ".json") ||
                 string_ends(*path, ".sql");
    return true;
}

static void add_folder(Arena *arena, StringList *folders, const char *dir) {
    if (!strings_contain(folders, dir))
        PUSH(arena, folders, dir);
}

static bool list_folders(Check *check, const StringList *asked, StringList *folders, Error *error) {
    Arena *arena = check->arena;
    StringList paths = {0};
    bool every = false;
    if (!needs_every_folder(check, &every, error))
        return false;
    if (every && !asked->count) {
        const StringList *all = survey_paths(check->head, error);
        if (!all)
            return false;
        EACH (const String, path, all)
            PUSH(arena, &paths, *path);
    }
    EACH (const Change, change, &check->changes)
        if (!asked->count || change->kind == CHANGE_REMOVED)
            PUSH(arena, &paths, change->path);
    StringList declared = *asked;
    declared.capacity = 0;
    EACH (const DatabaseSettings, database, &check->proposed.databases)
        add_folder(arena, &declared, database->dir);
    if (check->compares)
        EACH (const DatabaseSettings, database, &check->trusted.databases)
            add_folder(arena, &declared, database->dir);
    *folders = history_candidates(arena, &paths);
    EACH (const String, dir, &declared)
        add_folder(arena, folders, *dir);
    return true;
}

static bool is_claimed(const Check *check, const View *view) {
    const MigrationList *own = &view->head.migrations;
    EACH (const View, other, &check->views)
        if (own->count && !string_equal(other->head.dir, view->head.dir) &&
            path_within(other->head.dir, view->head.dir) &&
            history_find(&other->head, own->items[0].path) != NONE)
            return true;
    return false;
}

static bool require_migrations(const Check *check, const char *dir, int line, Error *error) {
    if (strings_contain(&check->moved, dir))
        return true;
    const View *found = NULL;
    EACH (const View, view, &check->views)
        if (string_equal(view->head.dir, dir)) {
            if (view->head.migrations.count || view->base.migrations.count)
                return true;
            found = view;
        }
    if (!found)
        return true;
    const char *message = string_format(check->arena, "`%s` holds no migration that %s would run",
                                        *dir ? dir : ".", found->head.runner->title);
    return line ? fail_at(error, check->proposed.file, line, "%s", message)
                : fail(error, "%s", message);
}

bool views_find(Check *check, Error *error) {
    StringList asked = {0};
    EACH (const String, dir, &check->options->dirs) {
        const char *workdir = repo_workdir(check->repo);
        const char *inside = workdir ? path_within(workdir, *dir) : NULL;
        if (!(inside = path_resolve(check->arena, "", inside ? inside : *dir)))
            return fail(error, "`%s` lies outside the repository", *dir);
        add_folder(check->arena, &asked, inside);
    }
    StringList folders;
    if (!list_folders(check, &asked, &folders, error))
        return false;
    bool removes = false;
    EACH (const Change, change, &check->changes)
        removes = removes || change->kind == CHANGE_REMOVED;
    for (int moves_only = removes; moves_only >= 0; moves_only--)
        EACH (const String, dir, &folders)
            if (!strings_contain(&check->moved, *dir) &&
                !read_folder(check, *dir, &asked, moves_only, error))
                return false;
    for (size_t i = check->views.count; i-- > 0;)
        if (is_claimed(check, &check->views.items[i]))
            memmove(&check->views.items[i], &check->views.items[i + 1],
                    (--check->views.count - i) * sizeof(View));
    EACH (const String, dir, &asked)
        if (!require_migrations(check, *dir, 0, error))
            return false;
    EACH (const DatabaseSettings, database, &check->proposed.databases)
        if (!require_migrations(check, database->dir, database->line, error))
            return false;
    return !check->options->all || check->views.count ||
           fail(error, "found no SQLite migrations; name their folder with --dir");
}

static bool read_from_disk(Arena *arena, const char *path, TreeFile *file, Error *error) {
    file->path = path;
    return (file->bytes = file_read(arena, path, MAX_FILE_SIZE, &file->size, error)) != NULL;
}

bool view_from_files(Check *check, Error *error) {
    const CheckOptions *options = check->options;
    Arena *arena = check->arena;
    if (!options->schema || !options->migrations.count)
        return fail(error, "--schema and --migration go together");
    DatabaseSettings settings = written_for(check, &check->trusted, "");
    settings.baseline = options->schema;
    View view = {.seed = check->settings.seed};
    TreeFile file;
    if (!history_start(arena, &settings, &view.head, error) ||
        !read_from_disk(arena, options->schema, &file, error) ||
        !(view.head.baseline = sql_file_text(arena, &file, error)))
        return false;
    distrust(check, "", &view);
    view.base = view.head;
    for (size_t i = 0; i < options->migrations.count; i++) {
        if (!read_from_disk(arena, options->migrations.items[i], &file, error) ||
            !history_append(arena, &view.head, &file, error))
            return false;
        PUSH(arena, &view.diff.pending, i);
    }
    PUSH(arena, &check->views, view);
    return true;
}
