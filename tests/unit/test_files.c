#include "sqlwitness/files.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

static Arena *arena;
static const char *folder;
static Error error;

static const char *content_of(const char *path) {
    return file_read(arena, path, MEBIBYTE, NULL, &error);
}

static void create_never_replaces_and_write_does(void **state) {
    (void)state;
    const char *path = path_join(arena, folder, "new/deep/file");
    assert_true(file_create(path, "one", 3, &error));
    assert_false(file_create(path, "two", 3, &error));
    assert_string_equal(content_of(path), "one");
    assert_true(file_write(path, "", 0, &error));
    assert_string_equal(content_of(path), "");
}

static void a_write_that_fails_halfway_leaves_the_old_file_alone(void **state) {
    (void)state;
    const char *parent = path_join(arena, folder, "full"), *path = path_join(arena, parent, "file");
    assert_true(file_write(path, "old", 3, &error));
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = 4, .rlim_max = before.rlim_max});
    bool written = file_write(path, "much longer", 11, &error);
    setrlimit(RLIMIT_FSIZE, &before);

    assert_false(written);
    assert_true(string_starts(error.message, path));
    assert_string_equal(content_of(path), "old");
    StringList names = {0};
    assert_true(directory_list(arena, parent, &names, &error));
    assert_int_equal(names.count, 1);
}

static void reading_stops_at_the_limit(void **state) {
    (void)state;
    const char *path = path_join(arena, folder, "four");
    assert_true(file_write(path, "1234", 4, &error));
    assert_non_null(file_read(arena, path, 4, NULL, &error));
    assert_null(file_read(arena, path, 3, NULL, &error));
    assert_non_null(strstr(error.message, "limit of 3 bytes"));
}

static void removing_a_folder_follows_no_link(void **state) {
    (void)state;
    const char *kept = path_join(arena, folder, "kept/file"),
               *gone = path_join(arena, folder, "gone");
    assert_true(file_write(kept, "", 0, &error) && directory_make(gone, &error));
    assert_int_equal(symlink("../kept", path_join(arena, gone, "link")), 0);
    directory_remove(gone);
    assert_false(path_exists(gone));
    assert_true(path_exists(kept));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(create_never_replaces_and_write_does),
        cmocka_unit_test(a_write_that_fails_halfway_leaves_the_old_file_alone),
        cmocka_unit_test(reading_stops_at_the_limit),
        cmocka_unit_test(removing_a_folder_follows_no_link),
    };
    arena = arena_new();
    folder = directory_temporary(arena, &error);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    directory_remove(folder);
    arena_free(arena);
    return failed;
}
