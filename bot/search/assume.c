#include "shrink.h"

#include <ctype.h>
#include <string.h>

static bool has_capital(const char *text) {
    for (; *text; text++)
        if (isupper((unsigned char)*text))
            return true;
    return false;
}

/* The capitals in a document, or in what the SQL looks for, are meant. */
static bool has_odd_case(const Field *field, Value text) {
    EACH (const Value, compared, &field->clues.compared)
        if (value_identical(*compared, text))
            return false;
    return !field->clues.read_as_json && has_capital(text.bytes) &&
           !has_capital(field->plain.items[0].bytes);
}

/* A condition on the column that this value fails, or NULL where it is an everyday one. */
static const char *ruling_out(Arena *arena, const Field *field, Value value) {
    const char *name = sql_name(arena, field->column->name);
    const char *condition = NULL;
    if (value.type == VALUE_NULL)
        return string_format(arena, "%s IS NOT NULL", name);
    const bool text = value.type == VALUE_TEXT;
    if (text && field->clues.read_as_json && !strchr("{[", *value.bytes ? *value.bytes : ' '))
        condition = string_format(arena, "json_valid(%s)", name);
    else if (text && field->clues.read_as_date && !isdigit((unsigned char)*value.bytes))
        condition = string_format(arena, "julianday(%s) IS NOT NULL", name);
    else if (text && value.size && (*value.bytes == ' ' || value.bytes[value.size - 1] == ' '))
        condition = string_format(arena, "%s = trim(%s)", name, name);
    else if (text && !value.size)
        condition = string_format(arena, "%s <> ''", name);
    else if (text && has_odd_case(field, value))
        condition = string_format(arena, "%s = lower(%s)", name, name);
    else if (!text && value.type != VALUE_BLOB && value_compare(value, value_integer(0)) <= 0)
        condition = string_format(arena, "%s %s 0", name,
                                  value_compare(value, value_integer(0)) ? ">=" : ">");
    else if (value.type == VALUE_INTEGER && value.integer > INT32_MAX && !field_is_temporal(field))
        condition = string_format(arena, "%s < %lld", name, (long long)value.integer);
    if (condition && field->nullable)
        return string_format(arena, "%s IS NULL OR %s", name, condition);
    return condition;
}

void suggest_assumption(const Shrinker *shrinker, const TellingCells *cells, Arena *arena,
                        Finding *finding) {
    EACH (const TellingCell, cell, cells) {
        const Edit *edit = &shrinker->edits.items[cell->edit];
        Field *field = &plot_of(shrinker->farm, edit)->fields[cell->column];
        const Value usual = field_plain(shrinker->farm->arena, field, 1);
        const Value value = edit->row[cell->column];
        const char *where =
            finding->assume_where || (value.type == VALUE_TEXT && usual.type != VALUE_TEXT)
                ? NULL
                : ruling_out(arena, field, value);
        if (where) {
            finding->assume_table = edit->table->name;
            finding->assume_where = where;
        }
    }
}
