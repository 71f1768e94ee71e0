/* What `compare` is given on one side: files, or a revision's histories. */
#ifndef SQLWITNESS_AUDIT_OPERAND_H
#define SQLWITNESS_AUDIT_OPERAND_H

#include "sqlwitness/repo.h"

#define WORKING_TREE "."

typedef struct {
    const char *name;     /* as it was typed */
    const char *revision; /* or NULL where it is files */
    LIST(TreeFile) files; /* each by its path in the repository, where it lies in one */
} Operand;

/* `repo` may be NULL. */
bool operand_read(Arena *arena, Repo *repo, const char *name, Operand *operand, Error *error);
/* Turns a revision into its version of the files of `other`. */
bool operand_narrow(Arena *arena, Repo *repo, const Operand *other, Operand *operand, Error *error);

#endif
