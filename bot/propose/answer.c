/* A model's answer, believed in nothing: a server may ignore the schema that it was given. */
#include "private.h"

#include "sqlwitness/digest.h"
#include "sqlwitness/nearest.h"

#include <string.h>

enum { REQUIREMENT_BYTES = 2000, ANSWER_BYTES = 32 * 1024 };

typedef struct {
    Arena *arena;
    const Subject *subject;
    Sketch sketch;
    Error *error;
} Reading;

/* Each of `format`'s fields must be there with its type, and no other. */
static bool unpack(const Reading *reading, json_t *object, const char *what, const char *format,
                   ...) {
    json_error_t problem;
    va_list fields;
    va_start(fields, format);
    const int status = json_vunpack_ex(object, &problem, JSON_STRICT, format, fields);
    va_end(fields);
    return status == 0 || fail(reading->error, "%s is malformed: %s", what, problem.text);
}

static bool is_list(const Reading *reading, const json_t *list, const char *key) {
    return json_is_array(list) || fail(reading->error, "`%s` is no list", key);
}

static bool read_values(const Reading *reading, const json_t *list, bool nullable,
                        StringList *values) {
    for (size_t index = 0; index < json_array_size(list); index++) {
        const json_t *item = json_array_get(list, index);
        if (!json_is_string(item) && !(nullable && json_is_null(item)))
            return fail(reading->error, "`values` holds something other than text");
        PUSH(reading->arena, values,
             json_is_null(item) ? NULL : string_copy(reading->arena, json_string_value(item)));
    }
    return is_list(reading, list, "values");
}

static bool read_entries(const Reading *reading, const json_t *list, const char *key,
                         EntryList *entries) {
    for (size_t index = 0; index < json_array_size(list); index++) {
        Entry entry = {0};
        json_t *values = NULL;
        if (!unpack(reading, json_array_get(list, index), "an argument", "{ss so}", "name",
                    &entry.name, "values", &values) ||
            !read_values(reading, values, false, &entry.values))
            return false;
        if (entry.values.count)
            PUSH(reading->arena, entries, entry);
    }
    return is_list(reading, list, key);
}

static bool read_hints(Reading *reading, const json_t *list) {
    for (size_t index = 0; index < json_array_size(list); index++) {
        SketchHint hint = {0};
        json_t *values = NULL;
        if (!unpack(reading, json_array_get(list, index), "a hint", "{ss ss so}", "table",
                    &hint.table, "column", &hint.column, "values", &values) ||
            !read_values(reading, values, true, &hint.values))
            return false;
        if (hint.values.count)
            PUSH(reading->arena, &reading->sketch.hints, hint);
    }
    return is_list(reading, list, "hints");
}

static json_int_t count_lines(const char *text) {
    json_int_t lines = 0;
    for (; *text; text++)
        lines += *text == '\n' || !text[1];
    return lines;
}

static bool read_spans(Reading *reading, const json_t *list) {
    for (size_t index = 0; index < json_array_size(list); index++) {
        const char *path = NULL;
        json_int_t first = 0;
        json_int_t last = 0;
        if (!unpack(reading, json_array_get(list, index), "a span", "{ss sI sI}", "file", &path,
                    "first_line", &first, "last_line", &last))
            return false;
        const MigrationFile *file = migration_find(&reading->subject->files, path, reading->error);
        if (!file)
            return fail(reading->error, "in a span: %s", reading->error->message);
        const json_int_t lines = count_lines(file->text);
        if (first < 1 || last < first || last > lines)
            return fail(reading->error, "a span names lines %lld to %lld of `%s`, which has %lld",
                        first, last, file->path, lines);
        names_add(reading->arena, &reading->sketch.lines,
                  first == last
                      ? string_format(reading->arena, "%s:%lld", file->path, first)
                      : string_format(reading->arena, "%s:%lld-%lld", file->path, first, last));
    }
    return is_list(reading, list, "spans");
}

static bool read_rule(Reading *reading) {
    Sketch *sketch = &reading->sketch;
    const StringList families = prompt_families(reading->arena, reading->subject);
    if (!strings_contain(&families, sketch->family))
        return fail(reading->error, "no family is named `%s`%s", sketch->family,
                    nearest_hint(reading->arena, sketch->family, &families));
    if (!string_equal(sketch->family, "never") && !string_equal(sketch->family, "rejects"))
        return true;
    const Entry *only = sketch->arguments.count == 1 ? sketch->arguments.items : NULL;
    if (!only || !string_equal(only->name, "sql") || only->values.count != 1 || sketch->after.count)
        return fail(reading->error, "`%s` takes one argument, `sql`", sketch->family);
    sketch->sql = only->values.items[0];
    sketch->arguments.count = 0;
    return true;
}

/* The sketch borrows from `root`. */
static bool read_answer(Reading *reading, json_t *root) {
    Sketch *sketch = &reading->sketch;
    json_t *spans = NULL, *hints = NULL, *arguments = NULL, *after = NULL, *migration = NULL;
    if (!unpack(reading, root, "it", "{so ss so ss ss ss so so so}", "spans", &spans, "risk",
                &sketch->reason, "hints", &hints, "name", &sketch->name, "promise",
                &sketch->sentence, "family", &sketch->family, "arguments", &arguments, "after",
                &after, "migration", &migration))
        return false;
    sketch->reason = string_copy(reading->arena, sketch->reason);
    if (!json_is_null(migration)) {
        const MigrationFile *file = migration_find(
            &reading->subject->files, json_is_string(migration) ? json_string_value(migration) : "",
            reading->error);
        if (!file)
            return false;
        sketch->migration = file->path;
    }
    return read_spans(reading, spans) && read_hints(reading, hints) &&
           read_entries(reading, arguments, "arguments", &sketch->arguments) &&
           read_entries(reading, after, "after", &sketch->after) && read_rule(reading);
}

bool propose_from_model(Arena *arena, const Subject *subject, const Model *model,
                        const char *requirement, Proposed *proposal, Error *error) {
    if (strlen(requirement) > REQUIREMENT_BYTES)
        return fail(error, "the requirement is too long: the limit is %d bytes", REQUIREMENT_BYTES);
    const Prompt prompt = prompt_make(arena, subject, requirement);
    const char *answer = NULL;
    const char *request = NULL;
    const bool answered = model_ask(arena, model, &prompt, &answer, &request, error);
    json_decref(prompt.schema);
    if (!answered)
        return false;
    if (strlen(answer) > ANSWER_BYTES)
        return fail(error, "the model's answer is too long: the limit is %d bytes", ANSWER_BYTES);

    Reading reading = {arena, subject, {.source = "model"}, error};
    const Pair origin[] = {{"requirement", requirement},
                           {"model", model->name},
                           {"request", request},
                           {"response", digest_text(arena, answer)}};
    for (size_t index = 0; index < COUNT_OF(origin); index++)
        PUSH(arena, &reading.sketch.origin, origin[index]);
    json_error_t problem;
    json_t *root = json_loads(answer, JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        return fail(error, "the model's answer is not JSON, or was cut off: %s%s", problem.text,
                    model->chat ? ""
                                : ". Some local servers keep to a schema only under `--api chat`");
    const bool valid = read_answer(&reading, root) &&
                       sketch_finish(arena, subject, &reading.sketch, proposal, error);
    json_decref(root);
    return valid || fail(error, "the model's answer was not used: %s", error->message);
}
