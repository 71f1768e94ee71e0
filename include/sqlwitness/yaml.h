/* What people write: one YAML document as a tree that knows its lines. The tree belongs to the
 * arena that it was parsed into. Every error names the file, the line and the cause. */
#ifndef SQLWITNESS_YAML_H
#define SQLWITNESS_YAML_H

#include "sqlwitness/support.h"

/* Aliases count as what they stand for. */
enum { YAML_MAX_BYTES = 1024 * 1024, YAML_MAX_NODES = 10000, YAML_MAX_DEPTH = 32 };

typedef enum { YAML_EMPTY, YAML_TEXT, YAML_LIST, YAML_MAP } YamlKind;

typedef struct Yaml Yaml;

typedef struct {
    Yaml *items;
    size_t count, capacity;
} YamlList;

struct Yaml {
    YamlKind kind;
    int line; /* of its key, where it has one */
    const char *file;
    const char *key;   /* in a map; otherwise NULL */
    const char *text;  /* of YAML_TEXT: numbers and booleans too */
    YamlList children; /* of a list or a map, in the order written */
};

/* A file with no content gives YAML_EMPTY, which reads as an empty map or list. */
const Yaml *yaml_parse(Arena *arena, const char *file, const char *bytes, size_t size,
                       Error *error);

/* The value under `key`, or NULL. Accepts NULL and nodes that are no map. */
const Yaml *yaml_get(const Yaml *map, const char *key);

/* Fails unless the node is a map whose keys are all among `known`, written with a space between:
 * "table where". The error offers the nearest. Accepts NULL. */
bool yaml_check_keys(const Yaml *map, const char *known, Error *error);
/* Fails unless the map has all of `keys`, written the same way. */
bool yaml_require(const Yaml *map, const char *keys, Error *error);
/* Fails with the node's file and line. */
bool yaml_fail(const Yaml *node, Error *error, const char *format, ...) PRINTF_LIKE(3, 4);

/* Getters read the value under `key`, or the node itself where `key` is NULL. Where there is no
 * such key (or no map), they succeed and leave the result as it was. */

bool yaml_text(const Yaml *map, const char *key, const char **text, Error *error);
/* true, on or yes; false, off or no. */
bool yaml_bool(const Yaml *map, const char *key, bool *value, Error *error);
bool yaml_integer(const Yaml *map, const char *key, int64_t least, int64_t most, int64_t *value,
                  Error *error);
/* The position of the value among `choices`, written with a space between. */
bool yaml_choice(const Yaml *map, const char *key, const char *choices, int *position,
                 Error *error);
/* The items of a list. A lone text or map reads as a list of one. */
YamlList yaml_items(const Yaml *map, const char *key);
/* Appends the texts of a list, or a lone text. */
bool yaml_texts(Arena *arena, const Yaml *map, const char *key, StringList *texts, Error *error);

/* `text` as a YAML value that reads back the same, for a key that is indented by `indent`. */
const char *yaml_quote(Arena *arena, const char *text, int indent);
/* The same JSON, with an escape for each character that YAML would not read back. */
const char *yaml_escape_json(Arena *arena, const char *json);

#endif
