#include "sqlwitness/pool.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { TASKS = 300, KILLED = 3, REFUSED = 4, ENDLESS = 5, GREEDY = 6 };

typedef struct {
    Pool pool;
    Arena *arena;
    size_t answers;
    TaskEnd ends[TASKS];
    const char *texts[TASKS];
} Record;

static const char *run(const Pool *self, Arena *arena, size_t task, Error *error) {
    (void)self;
    if (task == KILLED)
        (void)raise(SIGKILL);
    for (volatile bool endless = task == ENDLESS; endless;)
        continue;
    if (task == GREEDY)
        arena_alloc(arena, 2, INT32_MAX);
    *error = (Error){"refused"};
    return task == REFUSED ? NULL : string_format(arena, "%zu", task);
}

static void take(Pool *self, size_t task, TaskEnd end, const char *text) {
    Record *record = (Record *)self;
    record->answers++;
    record->ends[task] = end;
    record->texts[task] = string_copy(record->arena, text);
}

/* The failing tasks all fall into the first batch. */
static void test_a_lost_task_takes_no_other_with_it(void **state) {
    (void)state;
    Record record = {{TASKS, 2, 1, run, take}, arena_new(), 0, {TASK_DONE}, {NULL}};
    pool_run(&record.pool);
    assert_int_equal(record.answers, TASKS);
    assert_string_equal(record.texts[KILLED], "was ended by signal 9");
    assert_string_equal(record.texts[REFUSED], "refused");
    assert_string_equal(record.texts[ENDLESS],
                        "was stopped: `it takes more time than the limit allows`");
    assert_string_equal(record.texts[GREEDY],
                        "was stopped: `it needs more memory than the limit allows`");
    for (size_t task = 0; task < TASKS; task++) {
        const bool fails = task >= KILLED && task <= GREEDY;
        assert_int_equal(record.ends[task], !fails            ? TASK_DONE
                                            : task == REFUSED ? TASK_REFUSED
                                                              : TASK_LOST);
        if (!fails)
            assert_string_equal(record.texts[task], string_format(record.arena, "%zu", task));
    }
    arena_free(record.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_lost_task_takes_no_other_with_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
