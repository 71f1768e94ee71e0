/* Text as YAML, for the files that the tool writes. */
#include "sqlwitness/yaml.h"

#include "sqlwitness/json.h"

#include <ctype.h>
#include <string.h>

static bool printable(const char *text, const char *also) {
    for (; *text; text++)
        if (!isprint((unsigned char)*text) && !strchr(also, *text))
            return false;
    return true;
}

/* The size of the character at `text` if YAML forbids it or folds it as a line break; or 0. */
static size_t unfit_size(const char *text, unsigned *point) {
    static const struct {
        const char *bytes;
        unsigned point;
    } UNFIT[] = {{"\x7F", 0x7F},     {"\u2028", 0x2028},       {"\u2029", 0x2029},
                 {"\uFEFF", 0xFEFF}, {"\xEF\xBF\xBE", 0xFFFE}, {"\xEF\xBF\xBF", 0xFFFF}};
    if (*text == '\xC2' && (*point = (unsigned char)text[1]) <= 0x9F)
        return 2;
    for (size_t i = 0; i < COUNT_OF(UNFIT); i++)
        if (*text == *UNFIT[i].bytes && string_starts(text, UNFIT[i].bytes)) {
            *point = UNFIT[i].point;
            return strlen(UNFIT[i].bytes);
        }
    return 0;
}

const char *yaml_escape_json(Arena *arena, const char *json) {
    Text escaped = {.arena = arena};
    while (*json) {
        unsigned point = 0;
        const size_t size = unfit_size(json, &point);
        if (size)
            text_format(&escaped, "\\u%04x", point);
        else
            text_add_char(&escaped, *json);
        json += size ? size : 1;
    }
    return text_string(&escaped);
}

const char *yaml_quote(Arena *arena, const char *text, int indent) {
    const size_t size = strlen(text);
    const bool simple_ends = size && (isalnum((unsigned char)*text) || strchr("_(", *text)) &&
                             !strchr(" :\n", text[size - 1]);
    if (simple_ends && printable(text, "") && !strstr(text, ": ") && !strstr(text, " #") &&
        !string_equal(text, "null"))
        return text;
    if (simple_ends && strchr(text, '\n') && printable(text, "\n")) {
        Text quoted = {.arena = arena};
        text_add(&quoted, "|-");
        for (const char *line = text; line < text + size; line += strcspn(line, "\n") + 1)
            text_format(&quoted, "\n%*s%.*s", indent + 2, "", (int)strcspn(line, "\n"), line);
        return text_string(&quoted);
    }
    /* A JSON string is nearly a YAML string. */
    json_t *string = json_text(arena, text);
    const char *json = json_dumped(arena, string, 0);
    json_decref(string);
    return yaml_escape_json(arena, json);
}
