/* Runs tasks in worker processes, so that they share the processors, and one
 * that dies or never ends takes no other result with it. */
#ifndef SQLWITNESS_POOL_H
#define SQLWITNESS_POOL_H

#include "sqlwitness/support.h"

/* The processor time of one search at the default budget. A search bounds its own work, so this is
 * only for what that count misses. */
enum { SEARCH_SECONDS = 60 };

typedef enum {
    TASK_DONE,    /* the text is its result */
    TASK_REFUSED, /* the text is its error */
    TASK_LOST,    /* the text says how, to follow "it": "was ended by signal 9" */
} TaskEnd;

/* Embed it as the first member of a struct that holds what its functions need. */
typedef struct Pool {
    size_t tasks;
    size_t processes; /* at a time; 0 is one for each processor */
    /* The processor time that each task may take. With 0 there is no limit, and a lone task runs in
     * this process. */
    size_t seconds;
    /* Gives the result in `arena`, or NULL and the error. Whatever else it changes may be lost, or
     * be seen by a later task. */
    const char *(*run)(const struct Pool *self, Arena *arena, size_t task, Error *error);
    /* Called in this process as each task ends, in no fixed order. It borrows `text`. */
    void (*take)(struct Pool *self, size_t task, TaskEnd end, const char *text);
} Pool;

void pool_run(Pool *pool);

#endif
