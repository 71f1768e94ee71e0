#include "private.h"

#include <assert.h>
#include <regex.h>

typedef struct {
    const char *source;
    regex_t *compiled;
} Pattern;

/* Compiled on first use, and kept until the process ends. */
static const regex_t *compile(const char *source) {
    static Arena *arena;
    static LIST(Pattern) patterns;
    EACH (const Pattern, pattern, &patterns)
        if (string_equal(pattern->source, source))
            return pattern->compiled;
    if (!arena)
        arena = arena_new();
    regex_t *compiled = NEW(arena, regex_t);
    int status = regcomp(compiled, source, REG_EXTENDED | REG_ICASE | REG_NEWLINE);
    assert(status == 0);
    (void)status;
    PUSH(arena, &patterns, (Pattern){string_copy(arena, source), compiled});
    return compiled;
}

bool pattern_matches(const char *pattern, const char *text) {
    return pattern && regexec(compile(pattern), text, 0, NULL, 0) == 0;
}

const char *pattern_capture(Arena *arena, const char *pattern, const char *text,
                            const char **rest) {
    regmatch_t match[2];
    if (!pattern || regexec(compile(pattern), text, COUNT_OF(match), match, 0) != 0 ||
        match[1].rm_so < 0)
        return NULL;
    if (rest)
        *rest = text + match[0].rm_eo;
    return string_slice(arena, text + match[1].rm_so, (size_t)(match[1].rm_eo - match[1].rm_so));
}
