/* Opening a repository, and naming its commits. */
#include "private.h"

#include <string.h>

bool fail_git(Error *error, const char *what) {
    const git_error *last = git_error_last();
    return fail(error, "%s: %s", what, last && last->message ? last->message : "git failed");
}

const char *id_text(Arena *arena, const git_oid *id) {
    return string_copy(arena, git_oid_tostr_s(id));
}

static void start_library(bool any_owner) {
    static bool started;
    if (!started) {
        git_libgit2_init();
        /* Sparse checkouts and linked worktrees set these, and neither changes how objects read. */
        const char *extensions[] = {"worktreeconfig", "relativeworktrees", "partialclone"};
        git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions, COUNT_OF(extensions));
        /* As in git itself; zlib's checksum still catches a damaged object. */
        git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, 0);
        started = true;
    }
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, !any_owner);
}

static void explain_open_failure(const char *path, Error *error) {
    const git_error *last = git_error_last();
    const char *message = last && last->message ? last->message : "";
    if (strstr(message, "safe.directory") || strstr(message, "not owned"))
        fail(error,
             "%s: the repository belongs to another user; if you trust it, add its path to git's "
             "`safe.directory`",
             path);
    else if (strstr(message, "could not find repository"))
        fail(error, "%s: not in a git repository; without git, use --schema and --migration", path);
    else if (strstr(message, "refstorage"))
        fail(error, "%s: libgit2 can't read reftables; run `git refs migrate --ref-format=files`",
             path);
    else if (strstr(message, "objectformat") || strstr(message, "object format"))
        fail(error, "%s: libgit2 can't read a SHA-256 repository; use --schema and --migration",
             path);
    else
        fail_git(error, path);
}

/* Without `core.bare`, libgit2 takes whatever folder holds a git directory for its working tree. */
static bool is_mirror(Repo *repo) {
    return !repo_config(repo, "core.bare") && !repo_config(repo, "core.worktree") &&
           !path_exists(path_join(repo->arena, git_repository_workdir(repo->git), ".git"));
}

Repo *repo_open(const char *path, bool any_owner, Error *error) {
    start_library(any_owner);
    git_repository *git = NULL;
    path = path ? path : ".";
    if (git_repository_open_ext(&git, path, GIT_REPOSITORY_OPEN_CROSS_FS, NULL) != 0) {
        explain_open_failure(path, error);
        return NULL;
    }
    Arena *arena = arena_new();
    Repo *repo = NEW(arena, Repo);
    *repo = (Repo){.arena = arena, .git = git};
    const char *workdir = git_repository_workdir(git);
    if (workdir && !is_mirror(repo))
        repo->workdir = string_slice(arena, workdir, strlen(workdir) - 1);
    return repo;
}

void repo_close(Repo *repo) {
    if (!repo)
        return;
    for (Tree *tree = repo->trees; tree; tree = tree->next)
        git_tree_free(tree->root);
    git_index_free(repo->index);
    git_repository_free(repo->git);
    arena_free(repo->arena);
}

const char *repo_workdir(const Repo *repo) {
    return repo->workdir;
}

const char *repo_config(Repo *repo, const char *key) {
    git_config *config = NULL;
    const char *value = NULL;
    if (git_repository_config_snapshot(&config, repo->git) == 0 &&
        git_config_get_string(&value, config, key) == 0)
        value = string_copy(repo->arena, value);
    git_config_free(config);
    return value;
}

void repo_set_fetcher(Repo *repo, const Fetcher *fetcher) {
    repo->fetcher = fetcher;
}

git_object *object_load(Repo *repo, const git_oid *id, git_object_t type, const char *what,
                        Error *error) {
    git_object *object = NULL;
    int status = git_object_lookup(&object, repo->git, id, type);
    if (status == GIT_ENOTFOUND && repo->fetcher) {
        StringList ids = {0};
        PUSH(repo->arena, &ids, id_text(repo->arena, id));
        if (!repo->fetcher->fetch(repo->fetcher, &ids, type == GIT_OBJECT_COMMIT, error))
            return NULL;
        status = git_object_lookup(&object, repo->git, id, type);
    }
    if (status == GIT_ENOTFOUND && type == GIT_OBJECT_COMMIT)
        fail(error, "this clone lacks commit %s; run `git fetch --depth=1 origin %s`",
             id_text(repo->arena, id), id_text(repo->arena, id));
    else if (status == GIT_ENOTFOUND)
        fail(error, "%s: this clone lacks object %s; it is partial or damaged", what,
             id_text(repo->arena, id));
    else if (status != 0)
        fail_git(error, what);
    return object;
}

static bool id_parse(const char *text, git_oid *id) {
    return strlen(text) == GIT_OID_HEXSZ && git_oid_fromstr(id, text) == 0;
}

git_commit *commit_load(Repo *repo, const char *commit, Error *error) {
    git_oid id;
    if (!id_parse(commit, &id)) {
        fail(error, "`%s` is no commit id", commit);
        return NULL;
    }
    return (git_commit *)object_load(repo, &id, GIT_OBJECT_COMMIT, commit, error);
}

/* git hides the parents of a shallow clone's last commit, though the commit records them. */
static const char *resolve_hidden_parent(Repo *repo, const char *revision) {
    static const char *const suffixes[] = {"^", "^1", "~", "~1"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (!string_ends(revision, suffixes[i]))
            continue;
        const char *name =
            string_slice(repo->arena, revision, strlen(revision) - strlen(suffixes[i]));
        git_object *child = NULL;
        if (git_revparse_single(&child, repo->git, name) != 0)
            return NULL;
        const char *id = id_text(repo->arena, git_object_id(child));
        git_object_free(child);
        StringList parents = {0};
        Error ignored;
        if (repo_parents(repo, repo->arena, id, &parents, &ignored) && parents.count)
            return parents.items[0];
    }
    return NULL;
}

const char *repo_resolve(Repo *repo, const char *revision, Error *error) {
    git_object *named = NULL;
    git_object *commit = NULL;
    int status = git_revparse_single(&named, repo->git, revision);
    if (status == GIT_ENOTFOUND) {
        git_oid id;
        const char *absent =
            id_parse(revision, &id) ? revision : resolve_hidden_parent(repo, revision);
        if (absent)
            commit = (git_object *)commit_load(repo, absent, error);
        else
            fail(error, "`%s` names no commit in this repository", revision);
    } else if (status != 0 || git_object_peel(&commit, named, GIT_OBJECT_COMMIT) != 0) {
        fail_git(error, revision);
    }
    const char *resolved = commit ? id_text(repo->arena, git_object_id(commit)) : NULL;
    git_object_free(named);
    git_object_free(commit);
    return resolved;
}

bool repo_parents(Repo *repo, Arena *arena, const char *commit, StringList *parents, Error *error) {
    git_commit *object = commit_load(repo, commit, error);
    if (!object)
        return false;
    static const char key[] = "\nparent ";
    const char *line = strchr(git_commit_raw_header(object), '\n');
    for (; line && string_starts(line, key); line = strchr(line + 1, '\n'))
        PUSH(arena, parents, string_slice(arena, line + strlen(key), GIT_OID_HEXSZ));
    git_commit_free(object);
    return true;
}

const char *repo_merge_base(Repo *repo, const char *left, const char *right) {
    StringList parents = {0};
    Error ignored;
    /* These need no walk, and so work in a shallow clone. */
    if (string_equal(left, right) || (repo_parents(repo, repo->arena, right, &parents, &ignored) &&
                                      strings_contain(&parents, left)))
        return left;
    git_oid one;
    git_oid two;
    git_oid base;
    if (!id_parse(left, &one) || !id_parse(right, &two) ||
        git_merge_base(&base, repo->git, &one, &two) != 0)
        return NULL;
    return id_text(repo->arena, &base);
}

static const char *reference_commit(Repo *repo, const char *name) {
    git_oid id;
    return git_reference_name_to_id(&id, repo->git, name) == 0 ? id_text(repo->arena, &id) : NULL;
}

static size_t count_branches(Repo *repo) {
    git_branch_iterator *branches = NULL;
    git_reference *branch = NULL;
    git_branch_t type;
    size_t count = 0;
    if (git_branch_iterator_new(&branches, repo->git, GIT_BRANCH_LOCAL) != 0)
        return 0;
    for (; git_branch_next(&branch, &type, branches) == 0; count++)
        git_reference_free(branch);
    git_branch_iterator_free(branches);
    return count;
}

static const char *default_branch_commit(Repo *repo) {
    const char *configured = repo_config(repo, "init.defaultBranch");
    const char *names[] = {"main", "master", configured, "trunk", "develop"};
    static const char *const places[] = {"refs/remotes/origin/", "refs/heads/"};
    const char *commit =
        reference_commit(repo, repo->workdir ? "refs/remotes/origin/HEAD" : "HEAD");
    for (size_t name = 0; name < COUNT_OF(names); name++)
        for (size_t place = 0; place < COUNT_OF(places) && names[name] && !commit; place++)
            commit = reference_commit(
                repo, string_format(repo->arena, "%s%s", places[place], names[name]));
    /* A lone branch is the default one, unless it was cloned apart from the others. */
    if (!commit && !git_repository_head_detached(repo->git) && count_branches(repo) == 1 &&
        !repo_config(repo, "remote.origin.url"))
        commit = reference_commit(repo, "HEAD");
    return commit;
}

bool repo_default_base(Repo *repo, const char *head, const char **base, Error *error) {
    *base = NULL;
    if (!head && git_repository_head_unborn(repo->git) == 1)
        return true;
    const char *tip = repo_resolve(repo, head ? head : "HEAD", error);
    StringList parents = {0};
    if (!tip || !repo_parents(repo, repo->arena, tip, &parents, error))
        return false;
    const char *branch = default_branch_commit(repo);
    if (branch)
        *base = repo_merge_base(repo, branch, tip);
    /* On a branch, a merge's first parent is that branch's own past, not what it merges into. */
    if (!*base && parents.count == 2 && git_repository_head_detached(repo->git) == 1)
        *base = parents.items[0];
    if (*base)
        return true;
    return fail(error, branch ? "this clone does not show where the head left the default branch; "
                                "run `git fetch --unshallow`, or give --base"
                              : "found no default branch to compare with; give --base");
}
