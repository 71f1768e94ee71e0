/* The SQLite libraries that a check runs on. Nothing is downloaded here. */
#include "private.h"

#include <stdlib.h>
#include <string.h>

static bool is_version(const char *name) {
    return *name && !name[strspn(name, "0123456789.")] && strchr(name, '.') && *name != '.' &&
           !strstr(name, "..");
}

/* "3.45" stands for any 3.45.x. */
static bool version_fits(const char *wanted, const char *version) {
    return string_starts(version, wanted) &&
           (!version[strlen(wanted)] || version[strlen(wanted)] == '.');
}

static const char *store_folder(Arena *arena) {
    const char *named = getenv("SQLWITNESS_SQLITE_DIR");
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (named && *named)
        return named;
    if (!cache || !*cache)
        cache = path_join(arena, home ? home : "/", ".cache");
    return path_join(arena, cache, "sqlwitness/sqlite");
}

static const char *installed_library(Arena *arena, const char *version) {
    static const char *const names[] = {"lib/libsqlite3.so", "lib/libsqlite3.dylib"};
    const char *store = store_folder(arena);
    const char *found = NULL;
    StringList folders = {0};
    Error absent;
    if (!directory_list(arena, store, &folders, &absent))
        return NULL;
    EACH (const String, folder, &folders)
        for (size_t i = 0; i < COUNT_OF(names) && version_fits(version, *folder); i++) {
            const char *path = string_format(arena, "%s/%s/%s", store, *folder, names[i]);
            if (path_exists(path))
                found = path;
        }
    return found;
}

const char *library_path(const Check *check, const char *path) {
    const char *settings = check->options->settings_file;
    const char *root = settings ? path_folder(check->arena, settings) : repo_workdir(check->repo);
    return path_join(check->arena, root && *root ? root : ".", path);
}

bool library_is_changed(const Check *check, const char *path) {
    const char *inside = path_resolve(check->arena, "", path);
    if (!inside || check->options->settings_file)
        return false;
    /* The loader adds a suffix, follows links, and loads a library's neighbours. */
    const char *folder = path_folder(check->arena, inside);
    EACH (const Change, change, &check->changes)
        if (string_starts(change->path, inside) || path_within(change->path, inside) ||
            (*folder && path_within(folder, change->path)))
            return true;
    return false;
}

static bool add_library(Check *check, const char *name, bool from_settings, Error *error) {
    Library library = {.name = name};
    const char *path = NULL;
    EACH (const Library, known, &check->libraries)
        if (string_equal(known->name, name))
            return true;
    if (string_equal(name, "builtin") || version_fits(name, sqlite_version(sqlite_builtin())))
        library.sqlite = sqlite_builtin();
    else if (is_version(name))
        path = installed_library(check->arena, name);
    else if (!from_settings)
        path = strchr(name, '/') || !path_exists(name) ? name : path_join(check->arena, ".", name);
    else if (!library_is_changed(check, name))
        path = library_path(check, name);
    if (path && !(library.sqlite = sqlite_load(path, error)))
        return false;
    if (!library.sqlite && !from_settings)
        return fail(error,
                    "SQLite %s is not installed in %s; see docs/nightly.md, or give a library",
                    name, store_folder(check->arena));
    PUSH(check->arena, &check->libraries, library);
    return true;
}

bool libraries_load(Check *check, Error *error) {
    EACH (const String, name, &check->options->sqlite)
        if (!add_library(check, *name, false, error))
            return false;
    if (check->libraries.count)
        return true;
    /* A version number only picks among trusted libraries, so the head may name one. */
    EACH (const String, name, &check->proposed.sqlite)
        if ((is_version(*name) || strings_contain(&check->trusted.sqlite, *name)) &&
            !add_library(check, *name, true, error))
            return false;
    size_t proposed = check->libraries.count;
    EACH (const String, name, &check->trusted.sqlite)
        if ((check->compares || !proposed) && !add_library(check, *name, true, error))
            return false;
    for (size_t i = proposed; proposed && i < check->libraries.count; i++)
        check->libraries.items[i].superseded = true;
    return check->libraries.count || add_library(check, "builtin", false, error);
}
