#include "sqlwitness/lookup.h"

#include <setjmp.h>

#include <cmocka.h>

static Arena *arena;

static void every_key_is_found_as_it_grows(void **state) {
    (void)state;
    Lookup lookup = {0};
    assert_int_equal(lookup_find(&lookup, "0"), NONE);
    for (size_t i = 0; i < 1000; i++)
        assert_true(lookup_add(arena, &lookup, string_format(arena, "%zu", i), i));
    for (size_t i = 0; i < 1000; i++)
        assert_int_equal(lookup_find(&lookup, string_format(arena, "%zu", i)), i);
    assert_false(lookup_has(&lookup, "1000"));
    assert_false(lookup_has(&lookup, NULL));
}

static void the_first_position_stays_and_case_counts(void **state) {
    (void)state;
    String words[] = {"a", "", "A", "a"};
    const Lookup lookup = lookup_of(arena, &(StringList){words, COUNT_OF(words), 0});
    assert_int_equal(lookup_find(&lookup, "a"), 0);
    assert_int_equal(lookup_find(&lookup, ""), 1);
    assert_int_equal(lookup_find(&lookup, "A"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_is_found_as_it_grows),
        cmocka_unit_test(the_first_position_stays_and_case_counts),
    };
    arena = arena_new();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(arena);
    return failed;
}
