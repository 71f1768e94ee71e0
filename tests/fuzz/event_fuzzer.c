/* GitHub's events and the API's replies: {"name": ..., "event": ..., "replies": [...]}. */
#include "fuzz.h"

#include "sqlwitness/github.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

MUTATE_AS_JSON

#define TOKEN "the-secret-token"
#define ORIGIN "https://api.example.invalid/"

static void set_workflow(Arena *arena, const char *name, const char *event) {
    static FILE *file;
    if (!file)
        REQUIRE(file = tmpfile());
    REQUIRE(ftruncate(fileno(file), 0) == 0 && pwrite(fileno(file), event, strlen(event), 0) >= 0);
    setenv("GITHUB_EVENT_PATH", string_format(arena, "/dev/fd/%d", fileno(file)), 1);
    setenv("GITHUB_EVENT_NAME", name ? name : "pull_request", 1);
    setenv("GITHUB_API_URL", ORIGIN "api/v3", 1);
    setenv("GITHUB_SERVER_URL", "https://example.invalid", 1);
    setenv("GITHUB_REPOSITORY", "acme/shop", 1);
    setenv("GITHUB_REF", "refs/heads/main", 1);
    setenv("GITHUB_RUN_ID", "5", 1);
    setenv("GITHUB_TOKEN", TOKEN, 1);
    unsetenv("GITHUB_SHA");
}

static void check_error(const Error *error) {
    REQUIRE_OF(error->message, *error->message && !strstr(error->message, TOKEN));
}

/* A revision goes to git, so it must never read as an option. */
static bool is_commit(const char *id) {
    return !id || (strlen(id) >= 40 && !id[strspn(id, "0123456789abcdef")]);
}

static void run_workflow(Arena *arena, GitHub *github, bool approves) {
    Error error = {0};
    /* With no repository there, nothing is fetched. */
    CheckOptions options = {.repo = "/dev/null"};
    if (!github_plan(github, &options, &error))
        check_error(&error);
    REQUIRE(is_commit(options.base) && is_commit(options.head));

    Report report = {0};
    ReportChange change = {.id = "1", .kind = "decision", .path = "1.sql", .message = "Accepts."};
    PUSH(arena, &change.owners, "ada");
    PUSH(arena, &change.owners, "@acme/data");
    PUSH(arena, &report.changes, change);
    if (!github_review(github, &report, &error))
        check_error(&error);
    REQUIRE(approves || report.changes.items[0].review != REVIEW_GIVEN);
    if (!github_comment(github, &report, true, &error))
        check_error(&error);
    PUSH(arena, &report.gaps, (ReportGap){.gap = {.message = "Not checked."}});
    if (!github_issue(github, &report, &error))
        check_error(&error);
    const char *warning = github_warning(arena, error.message);
    REQUIRE(strpbrk(warning, "\r\n") == warning + strlen(warning) - 1);
}

void fuzz(Arena *arena, const TreeFile *input) {
    json_t *root = json_loads(input->bytes, JSON_ALLOW_NUL, NULL);
    set_workflow(arena, json_string_value(json_object_get(root, "name")),
                 root ? json_dumped(arena, json_object_get(root, "event"), JSON_COMPACT)
                      : input->bytes);
    server_script(json_object_get(root, "replies"), ORIGIN);
    Error error = {0};
    GitHub *github = github_open(arena, DEFAULT_CHECK_NAME, 1, &error);
    REQUIRE(!getenv("GITHUB_TOKEN"));
    if (github) {
        run_workflow(arena, github, strstr(json_dumped(arena, root, JSON_COMPACT), "APPROVED"));
        github_close(github);
    }
    json_decref(root);
}
