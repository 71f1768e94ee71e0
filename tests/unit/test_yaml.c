#include "sqlwitness/digest.h"
#include "sqlwitness/nearest.h"
#include "sqlwitness/shell.h"
#include "sqlwitness/yaml.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

static Arena *arena;
static Error error;

static const Yaml *parse(const char *text) {
    return yaml_parse(arena, "a.yml", text, strlen(text), &error);
}

static void assert_refused(const char *text, const char *start) {
    assert_null(parse(text));
    assert_string_equal(string_slice(arena, error.message, strlen(start)), start);
}

static void nodes_know_their_lines(void **state) {
    (void)state;
    const Yaml *root = parse("\xEF\xBB\xBF# Note\r\na: 1\r\nlist:\r\n  - x\r\n  - y");
    int64_t number = 0;
    assert_true(yaml_integer(root, "a", 0, 1, &number, &error));
    assert_int_equal(number, 1);
    assert_int_equal(yaml_items(root, "list").items[1].line, 5);
    assert_false(yaml_check_keys(root, "a lists", &error));
    assert_string_equal(error.message, "a.yml:3: unknown key `list`; did you mean `lists`?");
}

static void bad_documents_are_refused_with_their_line(void **state) {
    (void)state;
    assert_refused("a: 1\na: 2\n", "a.yml:2: ");
    assert_refused("a:\n\tb: 1\n", "a.yml:2: ");
    assert_refused("a: 1\nb: caf\xe9\n", "a.yml:2: ");
    assert_refused("a: &self [*self]\n", "a.yml:1: ");
}

static void depth_and_aliases_are_bounded(void **state) {
    (void)state;
    const char *deep = "";
    for (int level = 0; level <= YAML_MAX_DEPTH; level++)
        deep = string_format(arena, "[%s]", deep);
    assert_refused(deep, "a.yml:1: ");
    Text wide = {.arena = arena};
    text_add(&wide, "k0: &k0 [x, x]\n");
    for (int level = 1; level < 25; level++)
        text_format(&wide, "k%d: &k%d [*k%d, *k%d]\n", level, level, level - 1, level - 1);
    assert_refused(text_string(&wide), "a.yml:");
}

static void quoted_text_reads_back_the_same(void **state) {
    (void)state;
    static const String TEXTS[] = {"",           "null",       "~",   "a: b", " a",
                                   "a #b",       "- a",        "'\"", "a\nb", " a\nb\n\n",
                                   "{a}",        "\t\x1b\r\n", "é€😀", "a:",   "\x7f \u2028 b",
                                   "a\302\205b", "\n"};
    for (size_t index = 0; index < COUNT_OF(TEXTS); index++) {
        const char *read = NULL;
        const Yaml *root =
            parse(string_format(arena, "a:\n  b: %s\n", yaml_quote(arena, TEXTS[index], 2)));
        assert_true(root && yaml_text(yaml_get(root, "a"), "b", &read, &error));
        assert_string_equal(read, TEXTS[index]);
    }
}

static void a_digest_is_sha256_however_the_text_was_saved(void **state) {
    (void)state;
    assert_string_equal(digest_bytes(arena, "abc", 3),
                        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_string_equal(digest_text(arena, "\xEF\xBB\xBFx\r\ny"), digest_bytes(arena, "x\ny\n", 4));
    assert_string_not_equal(digest_text(arena, "x y"), digest_text(arena, "x\ny"));
}

static void only_a_close_name_is_offered(void **state) {
    (void)state;
    const StringList names = words_of(arena, "users orders email");
    assert_string_equal(nearest("EMIAL", &names), "email");
    assert_null(nearest("invoice", &names));
    assert_string_equal(nearest_hint(arena, "zzz", &names),
                        "; expected one of: users, orders, email");
}

static void a_shell_word_is_quoted_only_where_it_must_be(void **state) {
    (void)state;
    assert_string_equal(shell_word(arena, "rows-lost:a.b"), "rows-lost:a.b");
    assert_string_equal(shell_word(arena, "it's $x"), "'it'\\''s $x'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_know_their_lines),
        cmocka_unit_test(bad_documents_are_refused_with_their_line),
        cmocka_unit_test(depth_and_aliases_are_bounded),
        cmocka_unit_test(quoted_text_reads_back_the_same),
        cmocka_unit_test(a_digest_is_sha256_however_the_text_was_saved),
        cmocka_unit_test(only_a_close_name_is_offered),
        cmocka_unit_test(a_shell_word_is_quoted_only_where_it_must_be),
    };
    arena = arena_new();
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(arena);
    return failures;
}
