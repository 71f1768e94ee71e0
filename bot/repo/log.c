/* Walks first parents by hand, because libgit2's walker fails at the cut of a shallow clone. */
#include "private.h"

#include <string.h>

static const char *copy_or_empty(Arena *arena, const char *text) {
    return string_copy(arena, text ? text : "");
}

static bool add_commit(Comparison *comparison, git_commit *commit, const char *path, Entry before,
                       Entry after, CommitList *commits, Error *error) {
    Arena *arena = comparison->arena;
    if (git_oid_equal(&before.id, &after.id))
        return true;
    comparison->changes = (ChangeList){0};
    if (!entries_compare(comparison, path, before, after, ANY_DEPTH, error))
        return false;
    const git_signature *author = git_commit_author(commit);
    PUSH(arena, commits,
         (Commit){.id = id_text(arena, git_commit_id(commit)),
                  .author = copy_or_empty(arena, author->name),
                  .summary = copy_or_empty(arena, git_commit_summary(commit)),
                  .time = author->when.time,
                  .changes = comparison->changes});
    return true;
}

static bool entry_at(Repo *repo, const git_commit *commit, const char *path, Entry *entry,
                     Error *error) {
    return entry_find(repo, (Entry){*git_commit_tree_id(commit), GIT_FILEMODE_TREE}, path, entry,
                      error);
}

/* Leaves `parent` NULL for the first commit, and clears `complete` if the clone lacks it. */
static bool first_parent(const git_commit *commit, git_commit **parent, bool *complete,
                         Error *error) {
    *parent = NULL;
    int status = git_commit_parentcount(commit) ? git_commit_parent(parent, commit, 0) : 0;
    if (status != 0 && status != GIT_ENOTFOUND)
        return fail_git(error, git_oid_tostr_s(git_commit_id(commit)));
    const char *second_line = strchr(git_commit_raw_header(commit), '\n');
    *complete = *parent || !second_line || !string_starts(second_line, "\nparent ");
    return true;
}

bool repo_log(Repo *repo, Arena *arena, const char *head, const char *path, CommitList *commits,
              bool *complete, Error *error) {
    *complete = true;
    if (!head && git_repository_head_unborn(repo->git) == 1)
        return true;
    const char *tip = repo_resolve(repo, head ? head : "HEAD", error);
    git_commit *commit = tip ? commit_load(repo, tip, error) : NULL;
    Entry after;
    bool ok = commit && entry_at(repo, commit, path, &after, error);
    CommitList newest_first = {0};
    Comparison comparison = {.repo = repo, .arena = arena};
    while (ok && commit) {
        git_commit *parent = NULL;
        Entry before = {0};
        ok = first_parent(commit, &parent, complete, error) &&
             (!parent || entry_at(repo, parent, path, &before, error)) &&
             (!*complete ||
              add_commit(&comparison, commit, path, before, after, &newest_first, error));
        git_commit_free(commit);
        commit = parent;
        after = before;
    }
    git_commit_free(commit);
    for (size_t i = newest_first.count; i-- > 0;)
        PUSH(arena, commits, newest_first.items[i]);
    return ok;
}
