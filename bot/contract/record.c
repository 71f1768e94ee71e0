/* What all files of contracts/ have in common: names, a format version, and JSON. */
#include "private.h"

#include "sqlwitness/digest.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

bool path_is_yaml(const char *path) {
    return path_has_extension(path, ".yml") || path_has_extension(path, ".yaml");
}

const char *file_slug(Arena *arena, const char *text) {
    Text slug = {.arena = arena};
    bool gap = false;
    for (; *text && slug.size < LONGEST_SLUG; text++) {
        const unsigned char byte = (unsigned char)*text;
        if (!isalnum(byte) && byte != '_') {
            gap = slug.size > 0;
            continue;
        }
        if (gap)
            text_add_char(&slug, '-');
        text_add_char(&slug, (char)tolower(byte));
        gap = false;
    }
    return slug.size ? text_string(&slug) : "x";
}

const char *record_path(Arena *arena, const char *folder, const char *migration_path,
                        const char *migration_name, const char *topic, const char *extension) {
    const char *slash = strchr(migration_name, '/');
    const char *stem = slash ? string_slice(arena, migration_name, (size_t)(slash - migration_name))
                             : path_stem(arena, migration_name);
    return string_format(
        arena, "%s/%s-%s-%.6s.%s", folder, file_slug(arena, stem), file_slug(arena, topic),
        digest_text(arena, string_format(arena, "%s\n%s", migration_path, topic)), extension);
}

const char *text_trimmed(Arena *arena, const char *text) {
    while (isspace((unsigned char)*text))
        text++;
    size_t size = strlen(text);
    while (size && isspace((unsigned char)text[size - 1]))
        size--;
    return string_slice(arena, text, size);
}

bool format_check(const Yaml *root, Error *error) {
    int64_t format = CONTRACT_FORMAT;
    if (!yaml_integer(root, "format", 1, INT32_MAX, &format, error))
        return false;
    return format == CONTRACT_FORMAT ||
           yaml_fail(yaml_get(root, "format"), error,
                     "format %d is newer than this sqlwitness, which reads format %d; upgrade it",
                     (int)format, CONTRACT_FORMAT);
}

const Yaml *contract_yaml(Arena *arena, const TreeFile *file, Error *error) {
    return text_check(file->path, file->bytes, file->size, error)
               ? yaml_parse(arena, file->path, file->bytes, file->size, error)
               : NULL;
}

const Yaml *record_parse(Arena *arena, const TreeFile *file, const char *known,
                         const char *required, Error *error) {
    const Yaml *root = contract_yaml(arena, file, error);
    const bool ok = root && format_check(root, error) && yaml_check_keys(root, known, error) &&
                    yaml_require(root, required, error);
    return ok ? root : NULL;
}

json_t *record_new(void) {
    return json_pack("{si}", "format", CONTRACT_FORMAT);
}

void record_set(Arena *arena, json_t *record, const char *key, const char *text) {
    if (text)
        json_object_set_new(record, key, json_text(arena, text));
}

void record_set_list(Arena *arena, json_t *record, const char *key, const StringList *texts) {
    json_t *array = json_array();
    EACH (const String, text, texts)
        json_array_append_new(array, json_text(arena, *text));
    json_object_set_new(record, key, array);
}

const char *record_text(Arena *arena, json_t *record) {
    const char *json = json_dumped(arena, record, JSON_INDENT(2));
    json_decref(record);
    return string_format(arena, "%s\n", yaml_escape_json(arena, json));
}

const char *stamp_time(Arena *arena, int64_t seconds) {
    char text[sizeof "YYYY-MM-DDThh:mm:ssZ"];
    struct tm parts;
    const bool known = gmtime_r(&(time_t){(time_t)seconds}, &parts) &&
                       strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return string_copy(arena, known ? text : "");
}

const char *stamp_day(Arena *arena, int64_t seconds) {
    return string_format(arena, "%.10s", stamp_time(arena, seconds));
}

const char *sentence_ended(Arena *arena, const char *text) {
    text = text_trimmed(arena, text);
    return !*text || strchr(".?!", text[strlen(text) - 1]) ? text
                                                           : string_format(arena, "%s.", text);
}
