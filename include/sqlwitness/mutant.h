/* Mutants: a migration with one mistake of a kind that people make. */
#ifndef SQLWITNESS_MUTANT_H
#define SQLWITNESS_MUTANT_H

#include "sqlwitness/trial.h"

typedef enum {
    /* The built-in promises are meant to catch these. */
    MUTATION_COLUMN_DROPPED,
    MUTATION_COLUMNS_SWAPPED,
    MUTATION_OR_IGNORE,
    MUTATION_FILTER,
    MUTATION_INNER_JOIN,
    MUTATION_UNION,
    MUTATION_OBJECT_FORGOTTEN,
    MUTATION_PRAGMA_REMOVED,
    /* Most of these take a promise. */
    MUTATION_CONSTANT,
    MUTATION_OPERATOR,
    MUTATION_WHERE_DROPPED,
    MUTATION_CASE_ARM_DROPPED,
    MUTATION_UNIT,
    MUTATION_FUNCTION_DROPPED,
    MUTATION_STATEMENT_DROPPED,
    MUTATION_COUNT,
} Mutation;

typedef struct {
    Mutation mutation;
    size_t step;        /* the one that differs */
    const char *change; /* in words: "leaves `email` out of the copy" */
    StepList steps;     /* as many as the original has */
} Mutant;

typedef LIST(Mutant) MutantList;

const char *mutation_name(Mutation mutation);
/* The mutants of an arm's steps, in order, without those that fail on its base. */
MutantList mutants_make(Arena *arena, const Arm *arm);

#endif
