#include "sqlwitness/repo.h"

#include <string.h>

const char *path_folder(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? string_slice(arena, path, (size_t)(slash - path)) : "";
}

const char *path_resolve(Arena *arena, const char *folder, const char *path) {
    if (path[0] == '/')
        return NULL;
    StringList parts = {0};
    const char *next = path_join(arena, folder, path);
    while (*next) {
        size_t size = strcspn(next, "/");
        const char *part = string_slice(arena, next, size);
        next += size + (next[size] == '/');
        if (string_equal(part, "..")) {
            if (!parts.count)
                return NULL;
            parts.count--;
        } else if (size && !string_equal(part, ".")) {
            PUSH(arena, &parts, part);
        }
    }
    return strings_join(arena, &parts, "/");
}

const char *path_within(const char *folder, const char *path) {
    size_t size = strlen(folder);
    if (!size)
        return path;
    if (strncmp(path, folder, size) != 0)
        return NULL;
    if (path[size] == '/')
        return path + size + 1;
    return path[size] ? NULL : path + size;
}
