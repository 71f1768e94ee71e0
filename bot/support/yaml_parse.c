/* libyaml's events as a bounded tree. */
#include "sqlwitness/yaml.h"

#include "sqlwitness/files.h"
#include "sqlwitness/lookup.h"

#include <string.h>
#include <yaml.h>

typedef struct {
    size_t nodes, bytes;
} Weight;

typedef struct {
    const char *name;
    Yaml node;
    Weight weight;
} Anchor;

/* A list or map whose end has not come yet. */
typedef struct {
    Anchor anchor; /* its weight is the total before it */
    Lookup keys;   /* so far */
    const char *key;
    int key_line;
} Open;

typedef struct {
    Arena *arena, *scratch;
    const char *file;
    Error *error;
    Open open[YAML_MAX_DEPTH];
    size_t depth;
    LIST(Anchor) anchors;
    Lookup anchor_names;
    Weight total;
    Yaml *root;
    bool started;
} Builder;

static bool weigh(Builder *builder, Weight weight, int line) {
    builder->total.nodes += weight.nodes;
    builder->total.bytes += weight.bytes;
    if (builder->total.nodes <= YAML_MAX_NODES && builder->total.bytes <= YAML_MAX_BYTES)
        return true;
    return fail_at(builder->error, builder->file, line,
                   "too large: the limit is %d values and %d bytes, aliases expanded",
                   YAML_MAX_NODES, YAML_MAX_BYTES);
}

/* A later anchor of the same name replaces the earlier. */
static void remember(Builder *builder, Anchor anchor) {
    if (lookup_add(builder->scratch, &builder->anchor_names, anchor.name, builder->anchors.count))
        PUSH(builder->scratch, &builder->anchors, anchor);
    else
        builder->anchors.items[lookup_find(&builder->anchor_names, anchor.name)] = anchor;
}

/* Puts a finished node where it belongs: as the root, an item, a key or a value. */
static bool place(Builder *builder, Anchor finished) {
    if (finished.name)
        remember(builder, finished);
    Yaml node = finished.node;
    if (!builder->depth) {
        *builder->root = node;
        return true;
    }
    Open *parent = &builder->open[builder->depth - 1];
    Yaml *container = &parent->anchor.node;
    if (container->kind == YAML_MAP && !parent->key) {
        if (node.kind != YAML_TEXT)
            return yaml_fail(&node, builder->error, "a key must be text");
        if (!lookup_add(builder->scratch, &parent->keys, node.text, 0))
            return yaml_fail(&node, builder->error, "`%s` is given twice; the first is on line %d",
                             node.text, yaml_get(container, node.text)->line);
        parent->key = node.text;
        parent->key_line = node.line;
        return true;
    }
    if (parent->key) {
        node.key = parent->key;
        node.line = parent->key_line;
        parent->key = NULL;
    }
    PUSH(builder->arena, &container->children, node);
    return true;
}

static const char *anchor_name(Builder *builder, const yaml_char_t *name) {
    return name ? string_copy(builder->scratch, (const char *)name) : NULL;
}

static bool add_scalar(Builder *builder, const yaml_event_t *event, Yaml node) {
    const char *text = (const char *)event->data.scalar.value;
    const char *tag = (const char *)event->data.scalar.tag;
    const Weight weight = {1, event->data.scalar.length};
    if (strlen(text) != weight.bytes)
        return yaml_fail(&node, builder->error, "text can't hold a NUL character");
    if (tag && tag[0] == '!')
        return yaml_fail(&node, builder->error, "a value that starts with `!` needs quotes");
    if (event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
        !(!*text || string_equal(text, "~") || string_equal(text, "null"))) {
        node.kind = YAML_TEXT;
        node.text = string_copy(builder->arena, text);
    }
    return weigh(builder, weight, node.line) &&
           place(builder, (Anchor){anchor_name(builder, event->data.scalar.anchor), node, weight});
}

static bool add_alias(Builder *builder, const char *name, int line) {
    const size_t position = lookup_find(&builder->anchor_names, name);
    if (position >= builder->anchors.count)
        return fail_at(builder->error, builder->file, line,
                       "no anchor is named `%s`; a value that starts with `*` needs quotes", name);
    Anchor copy = builder->anchors.items[position];
    copy.name = NULL;
    return weigh(builder, copy.weight, line) && place(builder, copy);
}

static bool begin(Builder *builder, Yaml node, YamlKind kind, const yaml_char_t *anchor) {
    if (builder->depth == YAML_MAX_DEPTH)
        return yaml_fail(&node, builder->error, "nested deeper than %d levels", YAML_MAX_DEPTH);
    node.kind = kind;
    builder->open[builder->depth++] =
        (Open){.anchor = {anchor_name(builder, anchor), node, builder->total}};
    return weigh(builder, (Weight){.nodes = 1}, node.line);
}

static bool end(Builder *builder) {
    Anchor finished = builder->open[--builder->depth].anchor;
    finished.weight = (Weight){builder->total.nodes - finished.weight.nodes,
                               builder->total.bytes - finished.weight.bytes};
    return place(builder, finished);
}

static bool add_event(Builder *builder, const yaml_event_t *event) {
    const Yaml node = {.file = builder->file, .line = (int)event->start_mark.line + 1};
    switch (event->type) {
    case YAML_DOCUMENT_START_EVENT:
        if (builder->started)
            return yaml_fail(&node, builder->error, "a second document; a file holds only one");
        builder->started = true;
        return true;
    case YAML_SCALAR_EVENT:
        return add_scalar(builder, event, node);
    case YAML_ALIAS_EVENT:
        return add_alias(builder, (const char *)event->data.alias.anchor, node.line);
    case YAML_SEQUENCE_START_EVENT:
        return begin(builder, node, YAML_LIST, event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return begin(builder, node, YAML_MAP, event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return end(builder);
    default:
        return true;
    }
}

/* As text copied from a web page does. */
static bool holds_no_break_space(const char *bytes, size_t size) {
    for (size_t at = 1; at < size; at++)
        if (bytes[at - 1] == '\xC2' && bytes[at] == '\xA0')
            return true;
    return false;
}

static bool fail_syntax(const Builder *builder, const yaml_parser_t *parser, const char *bytes,
                        size_t size) {
    const char *problem = parser->problem ? parser->problem : "unreadable";
    const bool undecoded = parser->error == YAML_READER_ERROR;
    size_t line = 0;
    size_t start = 0;
    for (size_t at = 0;
         at < size && (undecoded ? at < parser->problem_offset : line < parser->problem_mark.line);
         at++)
        if (bytes[at] == '\n') {
            line++;
            start = at + 1;
        }
    while (start < size && bytes[start] == ' ')
        start++;

    const bool json = path_has_extension(builder->file, ".json");
    const char *advice = "";
    if (undecoded)
        advice = "; save the file as UTF-8 text";
    else if (json)
        advice = "; restore the file, or have sqlwitness write it again";
    else if (start < size && bytes[start] == '\t')
        advice = "; indent with spaces, not tabs";
    else if (holds_no_break_space(bytes, size))
        advice = "; it holds a no-break space (U+00A0), which is no space to YAML";
    else if (string_starts(problem, "mapping values") || string_starts(problem, "did not find") ||
             string_starts(problem, "found character"))
        advice = "; check the indentation, and put text with quotes or `: ` in it below a `|`";
    return fail_at(builder->error, builder->file, (int)line + 1, "not valid %s: %s%s",
                   json ? "JSON" : "YAML", problem, advice);
}

const Yaml *yaml_parse(Arena *arena, const char *file, const char *bytes, size_t size,
                       Error *error) {
    Builder builder = {.arena = arena, .file = file, .error = error, .root = NEW(arena, Yaml)};
    *builder.root = (Yaml){.file = file, .line = 1};
    yaml_parser_t parser;
    if (size > YAML_MAX_BYTES || !yaml_parser_initialize(&parser)) {
        fail_at(error, file, 0, "too large: the limit is %d bytes", YAML_MAX_BYTES);
        return NULL;
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)bytes, size);
    builder.scratch = arena_new();
    bool ok = true;
    for (bool more = true; ok && more;) {
        yaml_event_t event;
        ok = yaml_parser_parse(&parser, &event) ? add_event(&builder, &event)
                                                : fail_syntax(&builder, &parser, bytes, size);
        more = event.type != YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    arena_free(builder.scratch);
    return ok ? builder.root : NULL;
}
