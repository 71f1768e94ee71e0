/* Down migrations: a section of the file, or a file beside it that is named for it. */
#include "private.h"

#include "sqlwitness/down.h"

#include <string.h>

static StringList down_paths(Arena *arena, const char *path) {
    static const char *const ENDINGS[][2] = {
        {".up", ".down"},        {"_up", "_down"}, {"-up", "-down"}, {"/up", "/down"},
        {"/migration", "/down"}, {"", ".down"},    {"", ".rollback"}};
    const char *extension = path_extension(path);
    const char *stem = string_slice(arena, path, (size_t)(extension - path));
    StringList paths = {0};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        if (string_ends(stem, ENDINGS[i][0]))
            PUSH(arena, &paths,
                 string_format(arena, "%.*s%s%s", (int)(strlen(stem) - strlen(ENDINGS[i][0])), stem,
                               ENDINGS[i][1], extension));
    const char *name = path_name(path);
    if (*name == 'V' && strstr(name, "__"))
        PUSH(arena, &paths, string_format(arena, "%.*sU%s", (int)(name - path), path, name + 1));
    return paths;
}

static TreeFile read_down_file(Arena *arena, const History *history, Tree *tree, const char *up) {
    const StringList paths = down_paths(arena, up);
    EACH (const String, path, &paths) {
        TreeFile file;
        Error error;
        bool runs_forward = false;
        EACH (const Migration, migration, &history->migrations)
            runs_forward |= string_equal(migration->path, *path);
        if (tree ? !tree_read(tree, arena, *path, &file, &error)
                 : !disk_file_read(arena, *path, MAX_FILE_SIZE, &file, &error))
            continue;
        if (file.bytes && !runs_forward)
            return file;
    }
    return (TreeFile){0};
}

/* Reads it as the runner reads an up migration, with the markers of the sections swapped. */
static bool read_down(Arena *arena, const History *history, Tree *tree, const Migration *up,
                      Migration *down) {
    Runner runner = *history->runner;
    History reversed = *history;
    TreeFile file = {.path = up->path, .bytes = up->text, .size = strlen(up->text)};
    Error error;
    const char *sql = sql_file_text(arena, &file, &error);
    reversed.runner = &runner;
    runner.requires = (PairList){0};
    if (sql && pattern_matches(runner.down, sql)) {
        runner.up = history->runner->down;
        runner.down = history->runner->up ? history->runner->up : runner.up;
    } else {
        runner.down = NULL;
        file = read_down_file(arena, history, tree, up->path);
        sql = file.bytes ? sql_file_text(arena, &file, &error) : NULL;
    }
    if (!sql)
        return false;
    *down = (Migration){.path = file.path, .name = up->name, .text = file.bytes};
    if (!script_read(arena, &reversed, sql, down, &reversed.size, &error))
        return false;
    down->unwrapped |= runner.sidecar && up->unwrapped;
    return down->steps.count && !down->obstacle.message;
}

StepList history_down_steps(Arena *arena, const History *history, Tree *tree, Batch deploy,
                            bool foreign_keys) {
    Migration *downs = NEW_ARRAY(arena, Migration, deploy.count);
    for (size_t i = 0; i < deploy.count; i++)
        if (deploy.items[i].code ||
            !read_down(arena, history, tree, &deploy.items[i], &downs[deploy.count - 1 - i]))
            return (StepList){0};
    return history_steps(arena, history, (Batch){downs, deploy.count}, foreign_keys, false);
}
