/* The whole of contracts/ at one revision. */
#include "private.h"

#include "sqlwitness/nearest.h"

#include <string.h>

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
    PUSH(arena, &contracts->promises, promise);
    return true;
}

static bool add_approval(Arena *arena, const TreeFile *file, Contracts *contracts, Error *error) {
    PromiseApproval approval;
    if (!approval_parse(arena, file, &approval, error))
        return false;
    PUSH(arena, &contracts->approvals, approval);
    return true;
}

static bool add_decision(Arena *arena, const TreeFile *file, Contracts *contracts, Error *error) {
    Decision decision;
    if (!decision_parse(arena, file, &decision, error))
        return false;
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
    {TEMPLATES, NULL, add_template, "parameters"}, {CONTRACTS, NULL, add_promise, "promise assume"},
    {APPROVALS, ".json", add_approval, NULL},      {DECISIONS, ".json", add_decision, NULL},
    {REGRESSIONS, ".sql", add_regression, NULL},
};

static bool belongs(const Shelf *shelf, const char *path) {
    const char *name = path_name(path);
    return *name != '.' && (shelf->extension ? name_equal(strrchr(name, '.'), shelf->extension)
                                             : path_is_yaml(name));
}

/* Other tools keep contracts too. A file is ours once it has one of our keys, or nearly. */
static bool is_foreign(const Shelf *shelf, const TreeFile *file, const FamilyList *families) {
    if (!shelf->marks || strlen(file->bytes) != file->size)
        return false;
    Arena *scratch = arena_new();
    Error ignored;
    const Yaml *root = yaml_parse(scratch, file->path, file->bytes, file->size, &ignored);
    const StringList marks = words_of(scratch, shelf->marks);
    bool ours = root && root->kind == YAML_EMPTY;
    const StringList rules = words_of(scratch, RULE_KEYS);
    if (root) {
        EACH (const Yaml, node, &root->children)
            ours |=
                node->key && (nearest(node->key, &marks) || strings_contain(&rules, node->key) ||
                              family_find(families, node->key));
    } else {
        EACH (const String, mark, &marks)
            ours |= string_starts(text_without_mark(file->bytes), *mark) ||
                    strstr(file->bytes, string_format(scratch, "\n%s", *mark));
    }
    arena_free(scratch);
    return !ours;
}

bool contracts_families(Arena *arena, Contracts *contracts, Error *error) {
    return contracts->families.count || families_builtin(arena, &contracts->families, error);
}

static bool load_shelf(Arena *arena, Tree *tree, const Shelf *shelf, bool lenient,
                       Contracts *contracts, Error *error) {
    StringList paths = {0};
    if (!tree_children(tree, arena, shelf->folder, &paths, error))
        return false;
    size_t count = 0;
    EACH (const String, path, &paths) {
        if (!belongs(shelf, *path))
            continue;
        if (++count > MAX_CONTRACT_FILES)
            return fail_at(error, shelf->folder, 0, "too many files: the limit is %d",
                           MAX_CONTRACT_FILES);
        TreeFile file;
        if (!tree_read(tree, arena, *path, &file, error) ||
            !contracts_families(arena, contracts, error))
            return false;
        if (!file.bytes)
            continue;
        if (is_foreign(shelf, &file, &contracts->families)) {
            PUSH(arena, &contracts->foreign, *path);
            continue;
        }
        PUSH(arena, &contracts->paths, *path);
        if (shelf->add(arena, &file, contracts, error))
            continue;
        if (!lenient)
            return false;
        PUSH(arena, &contracts->unreadable, *path);
    }
    return true;
}

bool contracts_load(Arena *arena, Tree *tree, bool lenient, Contracts *contracts, Error *error) {
    *contracts = (Contracts){0};
    for (size_t index = 0; index < COUNT_OF(SHELVES); index++)
        if (!load_shelf(arena, tree, &SHELVES[index], lenient, contracts, error))
            return false;
    return true;
}

const Promise *contracts_promise(const Contracts *contracts, const char *name) {
    EACH (const Promise, promise, &contracts->promises)
        if (string_equal(promise->name, name))
            return promise;
    return NULL;
}

const PromiseApproval *contracts_approval(const Contracts *contracts, const char *name) {
    EACH (const PromiseApproval, approval, &contracts->approvals)
        if (string_equal(approval->name, name))
            return approval;
    return NULL;
}

const Decision *contracts_retirement(const Contracts *contracts, const Promise *promise) {
    EACH (const Decision, decision, &contracts->decisions)
        if (string_equal(decision->retires, promise->name) &&
            string_equal(decision->digest, promise->digest))
            return decision;
    return NULL;
}
