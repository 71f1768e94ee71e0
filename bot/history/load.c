/* Lists a folder's migrations, and puts them in their runner's order. */
#include "private.h"

#include <ctype.h>
#include <fnmatch.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static const char DIGITS[] = "0123456789";
static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
static const char JOURNAL[] = "meta/_journal.json";

const char *sql_file_text(Arena *arena, const TreeFile *file, Error *error) {
    const char *bytes = file->bytes;
    if (string_starts(bytes, "\xFF\xFE") || string_starts(bytes, "\xFE\xFF")) {
        fail_at(error, file->path, 1, "saved as UTF-16; save it as UTF-8");
        return NULL;
    }
    if (string_starts(bytes, "version https://git-lfs")) {
        fail_at(error, file->path, 1, "stored in Git LFS, which leaves git only a pointer to it");
        return NULL;
    }
    char *text = arena_alloc(arena, file->size + 1, 1);
    size_t size = 0;
    int line = 1;
    size_t start = string_starts(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (size_t i = start; i < file->size; i++) {
        if (!bytes[i]) {
            fail_at(error, file->path, line, "holds a NUL byte; save it as UTF-8 text");
            return NULL;
        }
        line += bytes[i] == '\n';
        if (bytes[i] != '\r' || bytes[i + 1] != '\n')
            text[size++] = bytes[i];
    }
    return text;
}

/* Runs of digits compare as numbers, of any length. */
static int natural_compare(const char *left, const char *right) {
    while (*left && *right) {
        if (!isdigit((unsigned char)*left) || !isdigit((unsigned char)*right)) {
            if (*left != *right)
                break;
            left++;
            right++;
            continue;
        }
        left += strspn(left, "0");
        right += strspn(right, "0");
        size_t left_size = strspn(left, DIGITS);
        size_t right_size = strspn(right, DIGITS);
        int order = left_size == right_size ? strncmp(left, right, left_size)
                                            : (left_size > right_size) - (left_size < right_size);
        if (order)
            return order;
        left += left_size;
        right += right_size;
    }
    return (unsigned char)*left - (unsigned char)*right;
}

int version_compare(const Runner *runner, const char *left, const char *right) {
    if (!left || !right)
        return (right != NULL) - (left != NULL);
    return runner->order == ORDER_LEXICAL ? strcmp(left, right) : natural_compare(left, right);
}

static const char *version_of(Arena *arena, const Runner *runner, const char *name) {
    const char *found =
        runner->version ? pattern_capture(arena, runner->version, name, NULL) : name;
    if (!found || !runner->version)
        return found;
    Text version = {.arena = arena};
    for (; *found; found++)
        if (!runner->version_ignores || !strchr(runner->version_ignores, *found))
            text_add_char(&version, (char)(*found == '_' ? '.' : *found));
    return text_string(&version);
}

typedef struct {
    const Runner *runner;
    const char *name, *version;
} Listed;

typedef LIST(Listed) Listing;

static int by_order(const void *left_item, const void *right_item) {
    const Listed *left = left_item;
    const Listed *right = right_item;
    int order = version_compare(left->runner, left->version, right->version);
    return order ? order : strcmp(left->name, right->name);
}

static bool is_ignored(const History *history, const char *name) {
    EACH (const String, pattern, &history->settings.ignore)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return pattern_matches(history->runner->skip, name);
}

static void note_bad_input(Arena *arena, History *history, const Error *error) {
    if (!history->bad_input)
        history->bad_input = string_copy(arena, error->message);
}

static bool list_journal(Arena *arena, TreeFile file, const History *history, Listing *listing,
                         Error *error) {
    if (!file.bytes)
        return true;
    const char *text = sql_file_text(arena, &file, error);
    if (!text)
        return false;
    json_error_t problem;
    json_t *journal = json_loads(text, 0, &problem);
    if (!journal)
        return fail_at(error, file.path, problem.line, "%s", problem.text);
    const json_t *entries = json_object_get(journal, "entries");
    bool ok = json_is_array(entries) || fail_at(error, file.path, 0, "has no list of `entries`");
    for (size_t i = 0; ok && i < json_array_size(entries); i++) {
        const char *tag = NULL;
        double when = 0;
        if (json_unpack(json_array_get(entries, i), "{s:s, s:F}", "tag", &tag, "when", &when) != 0)
            ok = fail_at(error, file.path, 0, "entry %zu lacks its `tag` or its `when`", i + 1);
        else if (!is_ignored(history, string_format(arena, "%s.sql", tag)))
            PUSH(arena, listing,
                 (Listed){history->runner, string_format(arena, "%s.sql", tag),
                          string_format(arena, "%.0f", when)});
    }
    json_decref(journal);
    return ok;
}

static bool is_listed(const Listing *listing, const char *name) {
    EACH (const Listed, listed, listing)
        if (string_equal(listed->name, name))
            return true;
    return false;
}

static bool list_migrations(Arena *arena, Survey *survey, History *history, Listing *listing,
                            Error *error) {
    const Runner *runner = history->runner;
    bool journal = runner->order == ORDER_JOURNAL;
    StringList names;
    TreeFile index = {0};
    if (!survey_folder(survey, history->dir, true, &names, error) ||
        (journal && !survey_read(survey, path_join(arena, history->dir, JOURNAL), &index, error)))
        return false;
    if (!list_journal(arena, index, history, listing, error))
        note_bad_input(arena, history, error);
    EACH (const String, name, &names) {
        bool runs = !journal &&
                    (pattern_matches(runner->files, *name) || pattern_matches(runner->code, *name));
        bool stray = !runs && pattern_matches("^(v?[0-9][^/]*/)?[^/]*\\.sql$", *name) &&
                     !(journal && is_listed(listing, *name));
        if ((!runs && !stray) || is_ignored(history, *name))
            continue;
        if (runs)
            PUSH(arena, listing, (Listed){runner, *name, version_of(arena, runner, *name)});
        else
            PUSH(arena, &history->strays, path_join(arena, history->dir, *name));
    }
    if (!journal && listing->count)
        qsort(listing->items, listing->count, sizeof(Listed), by_order);
    return true;
}

bool history_start(Arena *arena, const DatabaseSettings *settings, History *history, Error *error) {
    const Runner *runner =
        runner_load(arena, settings->runner ? settings->runner : "plain", settings->driver, error);
    if (!runner)
        return false;
    *history = (History){
        .dir = settings->dir ? settings->dir : "",
        .runner = runner,
        .settings = database_settings_merge(arena, settings, &runner->defaults),
        .guesses_transaction = runner->guessed && !settings->transaction,
    };
    return true;
}

void history_append(Arena *arena, History *history, const TreeFile *file) {
    const char *name = path_within(history->dir, file->path);
    Migration migration = {
        .path = file->path,
        .name = name,
        .text = file->bytes,
        .code = pattern_matches(history->runner->code, name) ||
                (history->runner->runs_code && !pattern_matches("\\.sql$", name)),
    };
    Error error;
    const char *sql = migration.code ? NULL : sql_file_text(arena, file, &error);
    if (sql) {
        script_read(arena, history, sql, &migration);
    } else if (!migration.code) {
        note_bad_input(arena, history, &error);
        migration.obstacle = (Gap){file->path, 0, string_format(arena, "%s.", error.message),
                                   "Save it as UTF-8 text."};
    }
    PUSH(arena, &history->migrations, migration);
}

static bool read_sidecar(Arena *arena, Survey *survey, const Runner *runner, Migration *migration,
                         Error *error) {
    const char *path = runner->sidecar[0] == '.'
                           ? string_format(arena, "%s%s", migration->path, runner->sidecar)
                           : path_join(arena, path_folder(arena, migration->path), runner->sidecar);
    TreeFile file;
    if (!survey_read(survey, path, &file, error))
        return false;
    if (file.bytes &&
        (runner->sidecar_transaction ? !pattern_matches(runner->sidecar_transaction, file.bytes)
                                     : pattern_matches(runner->sidecar_no_transaction, file.bytes)))
        migration->unwrapped = true;
    return true;
}

static bool load_listed(Arena *arena, Survey *survey, History *history, const Listed *listed,
                        Error *error) {
    const Runner *runner = history->runner;
    TreeFile file;
    if (!survey_read(survey, path_join(arena, history->dir, listed->name), &file, error))
        return false;
    bool absent = !file.bytes;
    if (absent)
        file.bytes = "";
    /* A checkpoint repeats what went before it, and only a new database runs it. */
    if (history->migrations.count && pattern_matches(runner->checkpoint, file.bytes))
        return true;
    history_append(arena, history, &file);
    Migration *migration = &history->migrations.items[history->migrations.count - 1];
    migration->version = listed->version;
    if (absent) {
        migration->steps.count = 0;
        PUSH(arena, &migration->steps,
             (Step){STEP_REFUSED, "", file.path, 1, "The file is listed, but does not exist."});
    }
    return !runner->sidecar || read_sidecar(arena, survey, runner, migration, error);
}

/* Adds a migration after those that it names as its dependencies. */
static void place(Arena *arena, const History *history, size_t index, bool *placed,
                  MigrationList *ordered) {
    if (placed[index])
        return;
    placed[index] = true;
    const Migration *migration = &history->migrations.items[index];
    const char *line = pattern_capture(arena, history->runner->depends, migration->text, NULL);
    const char *rest = line ? line : "";
    for (const char *name; (name = pattern_capture(arena, "([^[:space:]]+)", rest, &rest));) {
        size_t needed = history_find(history, string_format(arena, "%s.sql", name));
        if (needed != NONE)
            place(arena, history, needed, placed, ordered);
    }
    PUSH(arena, ordered, *migration);
}

static void order_by_dependencies(Arena *arena, History *history) {
    bool *placed = NEW_ARRAY(arena, bool, history->migrations.count);
    MigrationList ordered = {0};
    for (size_t i = 0; i < history->migrations.count; i++)
        place(arena, history, i, placed, &ordered);
    history->migrations = ordered;
}

bool history_load(Arena *arena, Survey *survey, const DatabaseSettings *settings, History *history,
                  Error *error) {
    Listing listing = {0};
    if (!history_start(arena, settings, history, error) ||
        !list_migrations(arena, survey, history, &listing, error))
        return false;
    StringList paths = {0};
    EACH (const Listed, listed, &listing)
        PUSH(arena, &paths, path_join(arena, history->dir, listed->name));
    if (!tree_prefetch(survey_tree(survey), &paths, error))
        return false;
    EACH (const Listed, listed, &listing)
        if (!load_listed(arena, survey, history, listed, error))
            return false;
    if (history->runner->depends)
        order_by_dependencies(arena, history);
    return true;
}

bool stray_is_migration(const History *history, const char *name) {
    return pattern_matches("^v?[0-9]", name) ||
           (history->runner->guessed &&
            !pattern_matches("schema|latest|structure|dump|base|seed|fixture|sample|test", name));
}

size_t history_find(const History *history, const char *name) {
    const MigrationList *migrations = &history->migrations;
    for (size_t i = 0; i < migrations->count; i++)
        if (string_equal(migrations->items[i].path, name))
            return i;
    for (size_t i = migrations->count; i-- > 0;) {
        const char *own = migrations->items[i].name;
        if (string_starts(own, name) && !isalnum((unsigned char)own[strlen(name)]))
            return i;
    }
    for (size_t i = migrations->count; i-- > 0;)
        if (version_compare(history->runner, migrations->items[i].version, name) == 0)
            return i;
    return NONE;
}
