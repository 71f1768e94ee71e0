#ifndef SQLWITNESS_REPO_PRIVATE_H
#define SQLWITNESS_REPO_PRIVATE_H

#include "sqlwitness/repo.h"

#include <git2.h>

struct Tree {
    Repo *repo;
    const char *commit;
    git_tree *root; /* NULL for the working tree and the empty one */
    bool working;
    Tree *next;
};

struct Repo {
    Arena *arena;
    git_repository *git;
    git_index *index; /* loaded on first use */
    const char *workdir;
    const Fetcher *fetcher;
    Tree *trees;
};

/* "`what`: libgit2's last message". */
bool fail_git(Error *error, const char *what);
const char *id_text(Arena *arena, const git_oid *id);
/* Fetches it if need be. The caller frees it. `what` names it in an error. */
git_object *object_load(Repo *repo, const git_oid *id, git_object_t type, const char *what,
                        Error *error);
git_commit *commit_load(Repo *repo, const char *commit, Error *error);

/* What a tree holds at a path. The mode is 0 where it holds nothing. */
typedef struct {
    git_oid id;
    git_filemode_t mode;
} Entry;

/* Follows no link. */
bool entry_find(Repo *repo, const git_oid *root, const char *path, Entry *entry, Error *error);
bool tree_entry(Tree *tree, const char *path, Entry *entry, Error *error);
/* Adds the files that differ between two entries at `path`. */
bool entries_compare(Repo *repo, Arena *arena, const char *path, Entry base, Entry head,
                     ChangeList *changes, Error *error);
bool blob_read(Repo *repo, Arena *arena, const git_oid *id, TreeFile *file, Error *error);

/* The working tree's side of the functions in repo.h. `working_read` follows no link: it sets
 * `link` to the number of bytes of the path that name one, and `file` to its target. */
bool working_read(Repo *repo, Arena *arena, TreeFile *file, size_t *link, Error *error);
bool working_list(Repo *repo, Arena *arena, const char *folder, bool deep, StringList *paths,
                  Error *error);
bool working_changes(Tree *base, Arena *arena, const char *folder, ChangeList *changes,
                     Error *error);

#endif
