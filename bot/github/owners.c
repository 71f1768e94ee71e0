/* A change to the gate counts once one of its owners has approved that exact content. */
#include "private.h"

#include "sqlwitness/http.h"

#include <string.h>

/* A comparison lists no more files than this. */
enum { COMPARED_FILES = 300 };

typedef struct {
    const char *login;
    const char *commit; /* that they approved; NULL once they have taken it back */
    bool compared;
    const json_t *files; /* the pull request's, as they stood then; NULL where unknown */
} Approval;

typedef LIST(Approval) ApprovalList;

/* Each reviewer's last word. A comment takes nothing back. */
static ApprovalList read_approvals(Arena *arena, const json_t *reviews) {
    ApprovalList approvals = {0};
    size_t i = 0;
    const json_t *review = NULL;
    json_array_foreach (reviews, i, review) {
        const char *login = text_at(review, "user.login"), *state = text_at(review, "state");
        if (!login || !state || string_starts(state, "COMMENT") || string_equal(state, "PENDING"))
            continue;
        EACH (Approval, earlier, &approvals)
            if (name_equal(earlier->login, login))
                earlier->commit = NULL;
        if (string_equal(state, "APPROVED") && !json_is_true(json_at(review, "dismissed")))
            PUSH(arena, &approvals,
                 (Approval){.login = login, .commit = commit_at(review, "commit_id")});
    }
    return approvals;
}

static bool is_owner(GitHub *github, const char *owner, const char *login) {
    Arena *arena = github->arena;
    owner += *owner == '@';
    const char *slash = strchr(owner, '/');
    if (!slash)
        return name_equal(owner, login);
    const char *organisation = string_slice(arena, owner, (size_t)(slash - owner));
    const char *path = string_format(
        arena, "/orgs/%s/teams/%s/memberships/%s", http_escape(arena, organisation, false),
        http_escape(arena, slash + 1, false), http_escape(arena, login, false));
    Error ignored;
    if (!lookup_has(&github->memberships, path))
        lookup_add(arena, &github->memberships, path,
                   string_equal(text_at(api_get(github, path, &ignored), "state"), "active"));
    return lookup_find(&github->memberships, path) == true;
}

static const json_t *files_of(GitHub *github, const PullRequest *pull, Approval *approval) {
    if (!approval->compared && pull->base) {
        Error ignored;
        const char *path =
            string_format(github->arena, "compare/%s...%s", pull->base, approval->commit);
        const json_t *files = json_at(api_get(github, path, &ignored), "files");
        if (json_is_array(files) && json_array_size(files) < COMPARED_FILES)
            approval->files = files;
    }
    approval->compared = true;
    return approval->files;
}

/* What a comparison does to one path, its new content included; NULL where that is unknown. */
static const char *treatment_of(Arena *arena, const json_t *files, const char *path) {
    Text text = {.arena = arena};
    size_t i = 0;
    const json_t *file = NULL;
    json_array_foreach (files, i, file) {
        const char *name = text_at(file, "filename"), *status = text_at(file, "status");
        if (!string_equal(name, path) && !string_equal(text_at(file, "previous_filename"), path))
            continue;
        if (!name || !status || !text_at(file, "sha"))
            return NULL;
        text_format(&text, "%s %s %s\n", status, text_at(file, "sha"), name);
    }
    return text_string(&text);
}

/* Comparing the diffs, and not the files, also catches a later push that reverts the base. */
static bool saw_change(GitHub *github, const PullRequest *pull, Approval *approval, Approval *head,
                       const ReportChange *change) {
    if (string_equal(approval->commit, pull->head))
        return true;
    const json_t *then = files_of(github, pull, approval), *now = files_of(github, pull, head);
    bool touched = false;
    for (size_t i = 0; then && now && i <= change->files.count; i++) {
        const char *path = i < change->files.count ? change->files.items[i] : change->path;
        const char *seen = path ? treatment_of(github->arena, then, path) : NULL;
        if (!seen || !string_equal(seen, treatment_of(github->arena, now, path)))
            return false;
        touched |= *seen != 0;
    }
    return touched;
}

static void review_change(GitHub *github, const PullRequest *pull, const ApprovalList *approvals,
                          Approval *head, ReportChange *change) {
    EACH (Approval, approval, approvals)
        EACH (const String, owner, &change->owners)
            if (approval->commit && is_owner(github, *owner, approval->login) &&
                saw_change(github, pull, approval, head, change)) {
                change->review = REVIEW_GIVEN;
                change->reviewer = approval->login;
                return;
            }
}

bool github_review(GitHub *github, Report *report, Error *error) {
    /* What is on the default branch has passed this gate. */
    bool merged = (github->kind == EVENT_PUSH || github->kind == EVENT_WHOLE_HISTORY) &&
                  on_default_branch(github);
    bool awaited = false;
    EACH (ReportChange, change, &report->changes) {
        change->review = change->owners.count && !merged ? REVIEW_AWAITED : REVIEW_UNKNOWN;
        change->reviewer = NULL;
        awaited |= change->review == REVIEW_AWAITED;
    }
    PullRequest pull = {0};
    if (awaited && !pull_request_find(github, &pull, error))
        return false;
    if (!pull.number || !pull.head)
        return true;
    const char *path = string_format(github->arena, "pulls/%lld/reviews", pull.number);
    const json_t *reviews = api_list(github, path, error);
    ApprovalList approvals = read_approvals(github->arena, reviews);
    Approval head = {.commit = pull.head};
    EACH (ReportChange, change, &report->changes)
        review_change(github, &pull, &approvals, &head, change);
    return reviews != NULL;
}
