/* The whole of contracts/ at one revision. */
#include "private.h"

enum { MAX_CONTRACT_FILES = 5000, MAX_CONTRACTS_SIZE = 64 * MEBIBYTE };

typedef bool Adder(Arena *arena, const TreeFile *file, Contracts *contracts, Error *error);

static bool add_template(Arena *arena, const TreeFile *file, Contracts *contracts, Error *error) {
    return family_add(arena, &contracts->families, file, false, error);
}

static bool add_promise(Arena *arena, const TreeFile *file, Contracts *contracts, Error *error) {
    Promise promise;
    if (!promise_parse(arena, &contracts->families, file, &promise, error))
        return false;
    const Promise *twin = contracts_promise(contracts, promise.name);
    if (twin)
        return fail_at(error, file->path, 0, "`%s` has the same name; rename one", twin->path);
    lookup_add(arena, &contracts->promise_names, promise.name, contracts->promises.count);
    PUSH(arena, &contracts->promises, promise);
    return true;
}

static bool add_approval(Arena *arena, const TreeFile *file, Contracts *contracts, Error *error) {
    PromiseApproval approval;
    if (!approval_parse(arena, file, &approval, error))
        return false;
    lookup_add(arena, &contracts->approval_names, approval.name, contracts->approvals.count);
    PUSH(arena, &contracts->approvals, approval);
    return true;
}

static bool add_decision(Arena *arena, const TreeFile *file, Contracts *contracts, Error *error) {
    Decision decision;
    if (!decision_parse(arena, file, &decision, error))
        return false;
    if (decision.retires)
        PUSH(arena, &contracts->retirements, contracts->decisions.count);
    PUSH(arena, &contracts->decisions, decision);
    return true;
}

static bool add_regression(Arena *arena, const TreeFile *file, Contracts *contracts, Error *error) {
    Regression regression;
    if (!regression_parse(arena, file, &regression, error))
        return false;
    PUSH(arena, &contracts->regressions, regression);
    return true;
}

typedef struct {
    const char *folder;
    const char *extension; /* NULL for YAML */
    Adder *add;
    const char *marks; /* of YAML: the keys that show a file to be ours */
} Shelf;

static const Shelf SHELVES[] = {
    {TEMPLATES, NULL, add_template, "parameters"}, {CONTRACTS, NULL, add_promise, PROMISE_MARKS},
    {APPROVALS, ".json", add_approval, NULL},      {DECISIONS, ".json", add_decision, NULL},
    {REGRESSIONS, ".sql", add_regression, NULL},
};

static bool belongs(const Shelf *shelf, const char *path) {
    return *path_name(path) != '.' &&
           (shelf->extension ? path_has_extension(path, shelf->extension) : path_is_yaml(path));
}

bool contracts_families(Arena *arena, Contracts *contracts, Error *error) {
    return contracts->families.count || families_builtin(arena, &contracts->families, error);
}

typedef struct {
    Arena *arena;
    Tree *tree;
    bool lenient;
    Contracts *contracts;
    size_t size; /* of the files read so far */
} Loading;

static bool list_shelf(Arena *arena, Tree *tree, const Shelf *shelf, StringList *paths,
                       Error *error) {
    StringList all;
    *paths = (StringList){0};
    if (!tree_list(tree, arena, shelf->folder, 1, &all, error))
        return false;
    EACH (const String, path, &all)
        if (belongs(shelf, *path))
            PUSH(arena, paths, *path);
    return paths->count <= MAX_CONTRACT_FILES ||
           fail_at(error, shelf->folder, 0, "too many files: the limit is %d", MAX_CONTRACT_FILES);
}

static bool load_file(Loading *loading, const Shelf *shelf, const char *path, Error *error) {
    Arena *arena = loading->arena;
    Contracts *contracts = loading->contracts;
    TreeFile file;
    if ((!tree_read(loading->tree, arena, path, &file, error) && !file.refused) ||
        !contracts_families(arena, contracts, error))
        return false;
    if (file.bytes && (loading->size += file.size) > MAX_CONTRACTS_SIZE)
        return fail_at(error, path, 0,
                       "the files of `" CONTRACTS "/` pass the limit of %d MiB here",
                       MAX_CONTRACTS_SIZE / MEBIBYTE);
    if (!file.bytes && !file.refused)
        fail_dangling(error, path);
    const bool added = file.bytes && shelf->add(arena, &file, contracts, error);
    if (!added && file.bytes && shelf->marks &&
        yaml_is_foreign(&file, shelf->marks, &contracts->families)) {
        lookup_add(arena, &contracts->foreign, path, 0);
        return true;
    }
    lookup_add(arena, &contracts->paths, path, 0);
    if (!added)
        PUSH(arena, &contracts->unreadable, path);
    return added || loading->lenient;
}

static bool load_shelf(Loading *loading, const Shelf *shelf, Error *error) {
    StringList paths;
    TreeFile folder;
    /* A folder that links to the outside holds nothing that was ever in force. */
    if (loading->lenient &&
        !tree_read(loading->tree, loading->arena, shelf->folder, &folder, error))
        return folder.refused;
    if (!list_shelf(loading->arena, loading->tree, shelf, &paths, error) ||
        !tree_prefetch(loading->tree, &paths, error))
        return false;
    EACH (const String, path, &paths)
        if (!load_file(loading, shelf, *path, error))
            return false;
    return true;
}

bool contracts_load(Arena *arena, Tree *tree, bool lenient, Contracts *contracts, Error *error) {
    Loading loading = {arena, tree, lenient, contracts, 0};
    *contracts = (Contracts){0};
    for (size_t index = 0; index < COUNT_OF(SHELVES); index++)
        if (!load_shelf(&loading, &SHELVES[index], error))
            return false;
    return true;
}

bool contracts_may_exist(Arena *arena, Tree *tree) {
    StringList paths;
    Error left_to_loading;
    for (size_t index = 0; index < COUNT_OF(SHELVES); index++)
        if (!list_shelf(arena, tree, &SHELVES[index], &paths, &left_to_loading) || paths.count)
            return true;
    return false;
}

const Promise *contracts_promise(const Contracts *contracts, const char *name) {
    const size_t position = lookup_find(&contracts->promise_names, name);
    return position == NONE ? NULL : &contracts->promises.items[position];
}

const PromiseApproval *contracts_approval(const Contracts *contracts, const char *name) {
    const size_t position = lookup_find(&contracts->approval_names, name);
    return position == NONE ? NULL : &contracts->approvals.items[position];
}

const Decision *contracts_retirement(const Contracts *contracts, const Promise *promise) {
    EACH (const size_t, position, &contracts->retirements) {
        const Decision *decision = &contracts->decisions.items[*position];
        if (string_equal(decision->digest, promise->digest) &&
            string_equal(decision->retires, promise->name))
            return decision;
    }
    return NULL;
}
