/* Naming commits: revisions, parents, and the base to compare with. */
#include "private.h"

#include <string.h>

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
