/* What stands in contracts/. Each input is offered to every parser. */
#include "fuzz.h"

#include "contract/private.h"
#include "sqlwitness/display.h"

#include <string.h>

static const FamilyList *builtin_families(void) {
    static FamilyList families;
    static Arena *arena;
    Error error;
    if (!arena)
        REQUIRE(families_builtin(arena = arena_new(), &families, &error));
    return &families;
}

static bool same_lists(const StringList *left, const StringList *right) {
    for (size_t i = 0; i < left->count && i < right->count; i++)
        if (!string_equal(left->items[i], right->items[i]))
            return false;
    return left->count == right->count;
}

static void check_promise(Arena *arena, const FamilyList *families, const TreeFile *input) {
    Promise promise;
    Error error;
    if (!promise_parse(arena, families, input, &promise, &error)) {
        require_refusal(input, &error);
        return;
    }
    const Rule *rule = &promise.rule;
    REQUIRE(promise.digest && (rule->after || rule->assumptions.count));
    REQUIRE(!rule->after || promise.sentence);
    REQUIRE(!rule->after || rule->before || (rule->kind != RULE_SAME && rule->kind != RULE_KEEPS));
    const StringList queries = promise_queries(arena, &promise);
    EACH (const String, query, &queries)
        REQUIRE(*query);
    EACH (const Assumption, assumption, &rule->assumptions)
        REQUIRE(*assumption_phrase(arena, assumption));
}

static void check_template(Arena *arena, const TreeFile *input) {
    FamilyList families = {0};
    Error error;
    const TreeFile file = {
        .path = TEMPLATES "/own.yml", .bytes = input->bytes, .size = input->size};
    if (!family_add(arena, &families, &file, false, &error)) {
        require_refusal(&file, &error);
        return;
    }
    Text use = {.arena = arena};
    text_add(&use, "promise: It holds.\nown:\n");
    EACH (const Parameter, parameter, &families.items[0].parameters)
        text_format(&use, "  %s: t\n", yaml_quote(arena, parameter->name, 2));
    const TreeFile promise = file_of(CONTRACTS "/use.yml", text_string(&use));
    check_promise(arena, &families, &promise);
}

/* Each record that is read can be written, and reads back the same. */

static void check_approval(Arena *arena, const TreeFile *input) {
    PromiseApproval first, again;
    Error error;
    if (!approval_parse(arena, input, &first, &error)) {
        require_refusal(input, &error);
        return;
    }
    const TreeFile written = file_of(input->path, approval_text(arena, &first));
    REQUIRE_OF(error.message, approval_parse(arena, &written, &again, &error));
    REQUIRE(string_equal(first.digest, again.digest) && same_lists(&first.follows, &again.follows));
    REQUIRE(string_equal(written.bytes, approval_text(arena, &again)));
}

static void check_decision(Arena *arena, const TreeFile *input) {
    Decision first, again;
    Error error;
    if (!decision_parse(arena, input, &first, &error)) {
        require_refusal(input, &error);
        return;
    }
    if (!first.retires && !first.selectors.count)
        return;
    decision_write(arena, &first, "1.sql");
    const TreeFile written = file_of(first.path, first.text);
    REQUIRE_OF(error.message, decision_parse(arena, &written, &again, &error));
    REQUIRE(string_equal(first.reason, again.reason));
    REQUIRE(first.selectors.count == again.selectors.count);
    for (size_t i = 0; i < first.selectors.count; i++)
        REQUIRE(selector_equal(first.selectors.items[i], again.selectors.items[i]));
}

static void check_regression(Arena *arena, const TreeFile *input) {
    Regression first, again;
    Error error;
    if (!regression_parse(arena, input, &first, &error)) {
        require_refusal(input, &error);
        return;
    }
    const Finding finding = {.kind = first.input.kind,
                             .subject = first.input.subject,
                             .migration = first.migration,
                             .witness = {.sql = first.input.sql}};
    const Regression made = regression_make(arena, &finding, "1.sql", &first.deploy);
    const TreeFile written = file_of(made.path, made.text);
    REQUIRE(string_equal(path_folder(arena, made.path), REGRESSIONS));
    REQUIRE_OF(error.message, regression_parse(arena, &written, &again, &error));
    REQUIRE(string_equal(first.input.subject, again.input.subject));
    REQUIRE(string_equal(first.migration, again.migration));
    REQUIRE(string_equal(first.input.sql, again.input.sql));
}

static void check_quoting(Arena *arena, const char *text) {
    const char *yaml = string_format(arena, "key: %s\n", yaml_quote(arena, text, 0));
    const char *read = NULL;
    Error error;
    const Yaml *root = yaml_parse(arena, "quoted", yaml, strlen(yaml), &error);
    REQUIRE_OF(error.message, root && yaml_text(root, "key", &read, &error));
    REQUIRE_OF(yaml, string_equal(read, text));
}

void fuzz(Arena *arena, const TreeFile *input) {
    check_promise(arena, builtin_families(), input);
    check_template(arena, input);
    check_approval(arena, input);
    check_decision(arena, input);
    check_regression(arena, input);
    if (*text_trimmed(arena, input->bytes))
        check_quoting(arena, display_valid(arena, input->bytes));
}
