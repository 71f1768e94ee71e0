/* Typed reading of a YAML tree. */
#include "sqlwitness/yaml.h"

#include "sqlwitness/nearest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DECIMAL = 10 };

const Yaml *yaml_get(const Yaml *map, const char *key) {
    if (map && map->kind == YAML_MAP)
        EACH (const Yaml, child, &map->children)
            if (string_equal(child->key, key))
                return child;
    return NULL;
}

bool yaml_fail(const Yaml *node, Error *error, const char *format, ...) {
    Error cause;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause.message, sizeof cause.message, format, arguments);
    va_end(arguments);
    return fail_at(error, node->file, node->line, "%s", cause.message);
}

static bool fail_expecting(const Yaml *node, const char *expected, Error *error) {
    static const char *const FOUND[] = {[YAML_EMPTY] = "nothing",
                                        [YAML_TEXT] = "`",
                                        [YAML_LIST] = "a list",
                                        [YAML_MAP] = "keys and values"};
    return yaml_fail(node, error, "%s%s%s %s, found %s%.60s%s", node->key ? "`" : "",
                     node->key ? node->key : "", node->key ? "` takes" : "expected", expected,
                     FOUND[node->kind], node->text ? node->text : "", node->text ? "`" : "");
}

/* The position of `word` among `words`. Where it has none, fails about the unknown `what`. */
static bool find_word(const Yaml *node, const char *what, const char *word, const char *words,
                      int *position, Error *error) {
    const size_t size = strlen(word);
    int index = 0;
    for (const char *at = words; *at; index++) {
        const size_t length = strcspn(at, " ");
        if (length == size && strncmp(at, word, size) == 0) {
            *position = index;
            return true;
        }
        at += length + strspn(at + length, " ");
    }
    Arena *scratch = arena_new();
    const StringList known = words_of(scratch, words);
    yaml_fail(node, error, "unknown %s `%.100s`%s", what, word,
              nearest_hint(scratch, word, &known));
    arena_free(scratch);
    return false;
}

bool yaml_check_keys(const Yaml *map, const char *known, Error *error) {
    if (!map || map->kind == YAML_EMPTY)
        return true;
    if (map->kind != YAML_MAP)
        return fail_expecting(map, "keys and values", error);
    int position = 0;
    EACH (const Yaml, child, &map->children)
        if (!find_word(child, "key", child->key, known, &position, error))
            return false;
    return true;
}

bool yaml_require(const Yaml *map, const char *keys, Error *error) {
    Arena *scratch = arena_new();
    const StringList required = words_of(scratch, keys);
    bool ok = true;
    EACH (const String, key, &required)
        if (ok && !yaml_get(map, *key))
            ok = map->key ? yaml_fail(map, error, "`%s` needs `%s`", map->key, *key)
                          : yaml_fail(map, error, "`%s` is missing", *key);
    arena_free(scratch);
    return ok;
}

static const Yaml *pick(const Yaml *map, const char *key) {
    return key ? yaml_get(map, key) : map;
}

bool yaml_text(const Yaml *map, const char *key, const char **text, Error *error) {
    const Yaml *node = pick(map, key);
    if (!node)
        return true;
    if (node->kind != YAML_TEXT)
        return fail_expecting(node, "text", error);
    *text = node->text;
    return true;
}

bool yaml_bool(const Yaml *map, const char *key, bool *value, Error *error) {
    static const char *const WORDS[] = {"false", "true", "off", "on", "no", "yes"};
    const Yaml *node = pick(map, key);
    if (!node)
        return true;
    for (size_t index = 0; index < COUNT_OF(WORDS); index++)
        if (name_equal(node->text, WORDS[index])) {
            *value = index % 2;
            return true;
        }
    return fail_expecting(node, "true or false", error);
}

bool yaml_integer(const Yaml *map, const char *key, int64_t least, int64_t most, int64_t *value,
                  Error *error) {
    const Yaml *node = pick(map, key);
    if (!node)
        return true;
    if (node->text && *node->text) {
        char *end = NULL;
        errno = 0;
        const int64_t number = strtoll(node->text, &end, DECIMAL);
        if (!errno && !*end && number >= least && number <= most) {
            *value = number;
            return true;
        }
    }
    Error expected;
    fail(&expected, "a whole number from %" PRId64 " to %" PRId64, least, most);
    return fail_expecting(node, expected.message, error);
}

bool yaml_choice(const Yaml *map, const char *key, const char *choices, int *position,
                 Error *error) {
    const Yaml *node = pick(map, key);
    const char *word = "";
    return !node ||
           (yaml_text(node, NULL, &word, error) &&
            find_word(node, node->key ? node->key : "value", word, choices, position, error));
}

YamlList yaml_items(const Yaml *map, const char *key) {
    const Yaml *node = pick(map, key);
    if (!node || node->kind == YAML_EMPTY)
        return (YamlList){0};
    return node->kind == YAML_LIST ? node->children : (YamlList){(Yaml *)node, 1, 1};
}

bool yaml_texts(Arena *arena, const Yaml *map, const char *key, StringList *texts, Error *error) {
    const YamlList items = yaml_items(map, key);
    EACH (const Yaml, item, &items) {
        const char *text = NULL;
        if (!yaml_text(item, NULL, &text, error))
            return false;
        PUSH(arena, texts, text);
    }
    return true;
}
