#include "sqlwitness/display.h"

#include <setjmp.h>

#include <cmocka.h>

static Arena *arena;

static void only_what_is_not_utf8_is_replaced(void **state) {
    (void)state;
    assert_string_equal(display_valid(arena, "é€😀\x1b"), "é€😀\x1b");
    assert_string_equal(display_valid(arena, "caf\xe9!"), "caf�!");
    assert_string_equal(display_valid(arena, "\xe2\x82"), "��");
    assert_string_equal(display_valid(arena, "\xe0\x80\xaf"), "���");
    assert_string_equal(display_valid(arena, "\xed\xa0\x80"), "���");
    assert_string_equal(display_valid(arena, "\xf4\x90\x80\x80"), "����");
}

static void controls_are_written_out(void **state) {
    (void)state;
    assert_string_equal(display_visible(arena, "a\r\nb\r\t\x1b\xc2\x9b\xe2\x80\x8b"),
                        "a\nb\\x0d\t\\x1b\\x9b\\u200b");
}

static void a_line_is_cut_between_characters(void **state) {
    (void)state;
    assert_string_equal(display_line(arena, "a\n   b", 9), "a b");
    assert_string_equal(display_line(arena, "éééé", 3), "éé…");
    assert_string_equal(display_line(arena, "abc", 3), "abc");
}

static void only_workflow_commands_are_defused(void **state) {
    (void)state;
    assert_string_equal(display_defused(arena, "::a\n\t::b\nc::d"), "\\::a\n\t\\::b\nc::d");
    assert_string_equal(display_defused(arena, "[ #[ ###[x"), "[ #[ ###\\[x");
}

static void wrapping_counts_columns(void **state) {
    (void)state;
    Text text = {.arena = arena};
    display_wrap(&text, "\033[1mone\033[0m 日本 three unbreakable-word", 2, 10);
    assert_string_equal(text_string(&text), "\033[1mone\033[0m 日本\n  three\n  unbreakable-word");
}

static void counts_read_as_people_write_them(void **state) {
    (void)state;
    assert_string_equal(display_count(arena, 0, "row"), "0 rows");
    assert_string_equal(display_count(arena, 1, "row"), "1 row");
    assert_string_equal(display_count(arena, 1002001, "row"), "1,002,001 rows");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_is_not_utf8_is_replaced),
        cmocka_unit_test(controls_are_written_out),
        cmocka_unit_test(a_line_is_cut_between_characters),
        cmocka_unit_test(only_workflow_commands_are_defused),
        cmocka_unit_test(wrapping_counts_columns),
        cmocka_unit_test(counts_read_as_people_write_them),
    };
    arena = arena_new();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(arena);
    return failed;
}
