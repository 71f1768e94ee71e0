/* A saved report, as a fork may write it, in every format. */
#include "fuzz.h"

#include "sqlwitness/display.h"
#include "sqlwitness/github.h"

#include <cmark-gfm-core-extensions.h>
#include <string.h>

MUTATE_AS_JSON

enum { SHORT_COMMENT = 3000 };

static bool is_our_html(const char *html) {
    return string_equal(html, "</details>\n") ||
           (string_starts(html, "<details><summary>") && string_ends(html, "</summary>\n") &&
            !strchr(html, '\n')[1]);
}

/* As GitHub's own parser reads it, the comment has no link, image, mention or foreign HTML. */
static void check_markdown(const char *markdown) {
    static const char *const EXTENSIONS[] = {"table", "autolink", "strikethrough"};
    cmark_gfm_core_extensions_ensure_registered();
    cmark_parser *parser = cmark_parser_new(CMARK_OPT_DEFAULT);
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        cmark_parser_attach_syntax_extension(parser, cmark_find_syntax_extension(EXTENSIONS[i]));
    cmark_parser_feed(parser, markdown, strlen(markdown));
    cmark_node *document = cmark_parser_finish(parser);
    cmark_iter *nodes = cmark_iter_new(document);
    while (cmark_iter_next(nodes) != CMARK_EVENT_DONE) {
        cmark_node *node = cmark_iter_get_node(nodes);
        const cmark_node_type type = cmark_node_get_type(node);
        const char *literal = cmark_node_get_literal(node);
        REQUIRE_OF(markdown, type != CMARK_NODE_LINK && type != CMARK_NODE_IMAGE);
        REQUIRE_OF(markdown, type != CMARK_NODE_HTML_INLINE && type != CMARK_NODE_THEMATIC_BREAK);
        REQUIRE_OF(markdown, type != CMARK_NODE_HTML_BLOCK || is_our_html(literal));
        REQUIRE_OF(markdown, type != CMARK_NODE_TEXT || !strpbrk(literal, "@#$"));
    }
    cmark_iter_free(nodes);
    cmark_node_free(document);
    cmark_parser_free(parser);
}

/* It moves no cursor, and the Actions runner obeys only the lines that start with `command`. */
static void check_log(Arena *arena, const char *log, bool commands) {
    REQUIRE_OF(log, string_equal(display_visible(arena, log), log) && !strstr(log, "##["));
    for (const char *line = log; *line; line = strchr(line, '\n') + 1)
        REQUIRE_OF(log, commands
                            ? string_starts(line, "::error ") || string_starts(line, "::warning ")
                            : !string_starts(line + strspn(line, " \t"), "::"));
}

static void check_json(const char *text) {
    json_t *json = json_loads(text, 0, NULL);
    REQUIRE_OF(text, json && !strstr(text, "##["));
    json_decref(json);
}

void fuzz(Arena *arena, const TreeFile *input) {
    Report report, again;
    Error error;
    if (!report_parse(arena, input->path, input->bytes, &report, &error)) {
        require_refusal(input, &error);
        return;
    }
    /* Folding repeats never turns a report green. */
    const Verdict verdict = report_verdict(&report);
    report_finish(arena, &report);
    REQUIRE(verdict == VERDICT_HELD || report_verdict(&report) != VERDICT_HELD);

    const char *json = report_json(arena, &report);
    REQUIRE_OF(error.message, report_parse(arena, "again", json, &again, &error));
    REQUIRE_OF(json, string_equal(json, report_json(arena, &again)) && !strstr(json, "##["));
    report_merge(arena, &again, &report);
    report_finish(arena, &again);
    REQUIRE(again.findings.count == report.findings.count);
    REQUIRE(report_verdict(&again) == report_verdict(&report));

    check_json(report_sarif(arena, &report));
    check_log(arena, report_text(arena, &report, (TextOptions){.width = 40}), false);
    check_log(arena, github_annotations(arena, &report), true);
    check_markdown(report_markdown(arena, &report, (MarkdownOptions){0}));
    const char *shortened = report_markdown(arena, &report, (MarkdownOptions){SHORT_COMMENT, NULL});
    REQUIRE(strlen(shortened) <= SHORT_COMMENT);
    check_markdown(shortened);
}
