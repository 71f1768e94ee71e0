/* Detection asks for the same few manifests and folders again and again. */
#include "private.h"

enum { BUCKETS = 1024, GLANCE_SIZE = 128 * 1024 };

typedef struct {
    const char *dir;
    bool deep;
    StringList names;
} Folder;

typedef LIST(TreeFile) Bucket;

struct Survey {
    Arena *arena;
    Tree *tree;
    LIST(Folder) folders;
    StringList *wrangler_files;
    Bucket files[BUCKETS];
};

Survey *survey_new(Arena *arena, Tree *tree) {
    Survey *survey = NEW(arena, Survey);
    survey->arena = arena;
    survey->tree = tree;
    return survey;
}

Tree *survey_tree(const Survey *survey) {
    return survey->tree;
}

Arena *survey_arena(const Survey *survey) {
    return survey->arena;
}

bool survey_read(Survey *survey, const char *path, TreeFile *file, Error *error) {
    size_t hash = 0;
    for (const char *byte = path; *byte; byte++)
        hash = (hash * 31 + (unsigned char)*byte) % BUCKETS;
    Bucket *bucket = &survey->files[hash];
    EACH (const TreeFile, known, bucket)
        if (string_equal(known->path, path)) {
            *file = *known;
            return true;
        }
    if (!tree_read(survey->tree, survey->arena, path, file, error))
        return false;
    PUSH(survey->arena, bucket, *file);
    return true;
}

bool survey_glance(Survey *survey, const char *path, const char **text, Error *error) {
    TreeFile file = {0};
    if (!survey_read(survey, path, &file, error) && !file.refused)
        return false;
    *text = file.bytes && file.size > GLANCE_SIZE
                ? string_slice(survey->arena, file.bytes, GLANCE_SIZE)
                : file.bytes;
    *text = *text ? *text : "";
    return true;
}

bool survey_folder(Survey *survey, const char *dir, bool deep, StringList *names, Error *error) {
    EACH (const Folder, known, &survey->folders)
        if (known->deep == deep && string_equal(known->dir, dir)) {
            *names = known->names;
            return true;
        }
    *names = (StringList){0};
    if (!(deep ? tree_list : tree_children)(survey->tree, survey->arena, dir, names, error))
        return false;
    EACH (String, name, names)
        *name = path_within(dir, *name);
    PUSH(survey->arena, &survey->folders, (Folder){dir, deep, *names});
    return true;
}

const StringList *survey_paths(Survey *survey, Error *error) {
    StringList *paths = NEW(survey->arena, StringList);
    return survey_folder(survey, "", true, paths, error) ? paths : NULL;
}

const StringList *survey_wrangler_files(Survey *survey, Error *error) {
    const StringList *paths = survey->wrangler_files ? NULL : survey_paths(survey, error);
    if (paths) {
        survey->wrangler_files = NEW(survey->arena, StringList);
        EACH (const String, path, paths)
            if (string_starts(path_name(*path), "wrangler"))
                PUSH(survey->arena, survey->wrangler_files, *path);
    }
    return survey->wrangler_files;
}
