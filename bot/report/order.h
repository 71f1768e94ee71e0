/* The one order of a report's texts, and ways to bring a list into it. */
#ifndef SQLWITNESS_REPORT_ORDER_H
#define SQLWITNESS_REPORT_ORDER_H

#include "sqlwitness/support.h"

#include <stdlib.h>

/* With digits read as numbers (3.9 before 3.10). NULL comes first; only equal texts give 0. */
int text_order(const char *left, const char *right);
/* Sorts a copy of the items, and drops repeats. */
void strings_settle(Arena *arena, StringList *list);

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))
#define RETURN_IF_DIFFERENT(comparison)                                                            \
    do {                                                                                           \
        int difference = (comparison);                                                             \
        if (difference)                                                                            \
            return difference;                                                                     \
    } while (0)

#define SORT(list, compare)                                                                        \
    ((list)->count ? qsort((void *)(list)->items, (list)->count, sizeof *(list)->items, compare)   \
                   : (void)0)

/* A list of its own, since the items may be shared or constant. */
#define DETACH(arena, list)                                                                        \
    do {                                                                                           \
        if ((list)->count)                                                                         \
            (list)->items = arena_clone(arena, (list)->items, (list)->count, (list)->count,        \
                                        sizeof(__typeof__(*(list)->items)));                       \
        (list)->capacity = (list)->count;                                                          \
    } while (0)

#define APPEND(arena, list, more)                                                                  \
    for (size_t next = 0; next < (more)->count; next++)                                            \
    PUSH(arena, list, (more)->items[next])

/* Keeps the first of each run of items that are the `same`, and has it `absorb` the others. */
#define FOLD(arena, list, same, absorb)                                                            \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        for (size_t next = 0; next < (list)->count; next++)                                        \
            if (kept && same(&(list)->items[kept - 1], &(list)->items[next]) == 0)                 \
                absorb(arena, &(list)->items[kept - 1], &(list)->items[next]);                     \
            else                                                                                   \
                (list)->items[kept++] = (list)->items[next];                                       \
        (list)->count = kept;                                                                      \
    } while (0)

#define DISCARD(arena, kept, repeat) ((void)(arena))

#endif
