#include "field.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FIRST_MOMENT = 1705311000 /* 2024-01-15 09:30:00 */, DAY = 86400, HOUR = 3600 };

static Domain stored_dates(DateStorage dates) {
    static const Domain DOMAINS[] = {[DATES_TEXT] = DOMAIN_DATETIME,
                                     [DATES_ISO] = DOMAIN_ISO_TIME,
                                     [DATES_SECONDS] = DOMAIN_SECONDS,
                                     [DATES_MILLISECONDS] = DOMAIN_MILLISECONDS};
    return DOMAINS[dates];
}

/* Returns false where the default says nothing about the column's other values. */
static bool domain_of_default(const Column *column, DateStorage dates, Domain *domain) {
    const char *sql = column->default_sql ? column->default_sql : "";
    const bool numeric = column->affinity == AFFINITY_INTEGER || column->affinity == AFFINITY_REAL;
    const bool scaled = strstr(sql, "1000") || strstr(sql, "86400000");
    const bool now = name_contains(sql, "'now'") || name_contains(sql, "CURRENT_") ||
                     name_contains(sql, "unixepoch(") || name_contains(sql, "datetime(");
    const bool document =
        (*sql == '\'' || *sql == '"') && sql[1] && strchr("{[", sql[1]) && strpbrk(sql, "}]");
    if (name_equal(sql, "true") || name_equal(sql, "false"))
        *domain = DOMAIN_BOOLEAN;
    else if (document || name_contains(sql, "json_") || name_contains(sql, "json("))
        *domain = DOMAIN_JSON;
    else if (!now)
        return false;
    else if (name_contains(sql, "unixepoch") || strstr(sql, "'%s'") ||
             name_contains(sql, "julianday") || numeric)
        *domain = scaled ? DOMAIN_MILLISECONDS : DOMAIN_SECONDS;
    else if (name_contains(sql, "CURRENT_DATE") || string_starts(sql, "date("))
        *domain = DOMAIN_DATE;
    else if (name_equal(sql, "CURRENT_TIME"))
        *domain = DOMAIN_TIME;
    else if (strstr(sql, "%dT"))
        *domain = DOMAIN_ISO_TIME;
    else
        *domain = column->affinity == AFFINITY_TEXT ? DOMAIN_DATETIME : stored_dates(dates);
    return true;
}

static Domain domain_of(const Column *column, DateStorage dates) {
    const char *type = column->type;
    Domain domain = DOMAIN_TEXT;
    if (name_contains(type, "BOOL") || name_equal(type, "BIT") || name_equal(type, "TINYINT(1)"))
        return DOMAIN_BOOLEAN;
    if (domain_of_default(column, dates, &domain))
        return domain;
    if (name_contains(type, "JSON"))
        return DOMAIN_JSON;
    if (name_contains(type, "UUID") || name_contains(type, "GUID"))
        return DOMAIN_UUID;
    if (name_contains(type, "DATETIME") || name_contains(type, "TIMESTAMP"))
        return stored_dates(dates);
    if (name_equal(type, "DATE") || name_equal(type, "TIME"))
        return name_equal(type, "DATE") ? DOMAIN_DATE : DOMAIN_TIME;
    switch (column->affinity) {
    case AFFINITY_INTEGER:
        return DOMAIN_INTEGER;
    case AFFINITY_REAL:
        return DOMAIN_REAL;
    case AFFINITY_BLOB:
        return name_contains(type, "BLOB") ? DOMAIN_BLOB : DOMAIN_ANY;
    case AFFINITY_NUMERIC:
        if (name_contains(type, "BINARY") || name_contains(type, "BYTE"))
            return DOMAIN_BLOB;
        return name_contains(type, "NUM") || name_contains(type, "DEC") ||
                       name_contains(type, "MONEY")
                   ? DOMAIN_NUMERIC
               : name_contains(type, "SERIAL") || name_equal(type, "LONG") ? DOMAIN_INTEGER
                                                                           : DOMAIN_TEXT;
    default:
        return DOMAIN_TEXT;
    }
}

Field field_new(const Table *table, size_t position, DateStorage dates) {
    const Column *column = &table->columns.items[position];
    const char *size = strchr(column->type, '(');
    const char *scale = strchr(column->type, ',');
    Field field = {
        .table = table,
        .column = column,
        .position = position,
        .domain = position == table->rowid_column ? DOMAIN_INTEGER : domain_of(column, dates),
        .decimals = scale ? (int)strtol(scale + 1, NULL, 10) : -1,
        .unsigned_only = name_contains(column->type, "UNSIGNED"),
        .nullable = !column->not_null && !indexes_contain(&table->primary_key, position),
        .is_key = table->primary_key.count == 1 && table->primary_key.items[0] == position};
    if (table->module) {
        field.domain = table->rowid_column == NONE ? DOMAIN_TEXT
                       : position                  ? DOMAIN_REAL
                                                   : DOMAIN_INTEGER;
        field.nullable = table->rowid_column == NONE;
    }
    if (size && field.domain == DOMAIN_TEXT)
        field.longest = strtoul(size + 1, NULL, 10);
    field.unique = table_has_unique(table, position);
    return field;
}

bool field_is_textual(const Field *field) {
    return field->domain <= DOMAIN_ANY;
}

bool field_is_opaque(const Field *field) {
    return field->is_key && field->domain == DOMAIN_TEXT && !field->retyped &&
           (name_equal(field->column->name, "id") || name_equal(field->column->name, "uuid"));
}

bool field_is_temporal(const Field *field) {
    return field->domain >= DOMAIN_DATE;
}

bool field_fits(const Field *field, Value value) {
    if (value.type == VALUE_NULL)
        return field->nullable;
    if (value.type == VALUE_TEXT)
        return !field->longest || value.size <= field->longest;
    if (field->unsigned_only && value_compare(value, value_integer(0)) < 0)
        return false;
    const double unit = field->decimals < 0 ? 0 : pow(10, field->decimals);
    return value.type != VALUE_REAL || field->decimals < 0 ||
           round(value.real * unit) / unit == value.real;
}

static Value formatted(Arena *arena, Domain domain, int64_t seconds) {
    const time_t moment = (time_t)seconds;
    struct tm at;
    gmtime_r(&moment, &at);
    const char *date =
        string_format(arena, "%04d-%02d-%02d", at.tm_year + 1900, at.tm_mon + 1, at.tm_mday);
    const char *time = string_format(arena, "%02d:%02d:%02d", at.tm_hour, at.tm_min, at.tm_sec);
    if (domain == DOMAIN_DATE || domain == DOMAIN_TIME)
        return value_text(domain == DOMAIN_DATE ? date : time);
    return value_text(
        string_format(arena, domain == DOMAIN_ISO_TIME ? "%sT%s.000Z" : "%s %s", date, time));
}

Value field_moment(Arena *arena, const Field *field, int64_t seconds) {
    if (field->domain == DOMAIN_MILLISECONDS)
        return value_integer(seconds * 1000);
    if (field->domain == DOMAIN_SECONDS || field->domain == DOMAIN_INTEGER)
        return value_integer(seconds);
    const bool day = field->domain == DOMAIN_TEXT && !string_ends(field->column->name, "_at") &&
                     !string_ends(field->column->name, "At") &&
                     !name_contains(field->column->name, "time");
    return formatted(arena, day ? DOMAIN_DATE : field->domain, seconds);
}

/* A name never limits a column, but it makes a witness easier to read. */
static bool is_named_like_a_date(const char *name) {
    return string_ends(name, "_at") || string_ends(name, "At") || string_ends(name, "_on") ||
           string_ends(name, "date") || string_ends(name, "timestamp");
}

static Value plain_text(Arena *arena, const Field *field, size_t n) {
    static const char *const PEOPLE[] = {"ada", "bob", "cy", "dee", "eli", "fay"};
    const char *name = field->column->name;
    const char *person = PEOPLE[(n - 1) % COUNT_OF(PEOPLE)];
    const char *text = NULL;
    if (name_contains(name, "mail") || name_contains(name, "contact"))
        text = n <= COUNT_OF(PEOPLE) ? string_format(arena, "%s@example.com", person)
                                     : string_format(arena, "%s%zu@example.com", person, n);
    else if (name_equal(name, "id"))
        text = string_format(arena, "%s-%zu", field->table->name, n);
    else
        text = string_format(arena, "%s %zu", name, n);
    if (!field->longest || strlen(text) <= field->longest)
        return value_text(text);
    char *letters =
        string_format(arena, "%c%c%c", (char)('a' + (n - 1 + field->position) % 26),
                      (char)('a' + (n - 1) / 26 % 26), (char)('a' + field->position % 26));
    letters[field->longest < 3 ? field->longest : 3] = '\0';
    return value_text(letters);
}

static Value make_plain(Arena *arena, const Field *field, size_t n) {
    const char *name = field->column->name;
    const int64_t position = (int64_t)field->position;
    const int64_t number = (int64_t)n;
    const int64_t moment = FIRST_MOMENT + (number - 1) * DAY + position * (HOUR + 32 * DAY);
    if (field_is_temporal(field) ||
        (is_named_like_a_date(name) && !field->longest &&
         (field->domain == DOMAIN_TEXT || field->domain == DOMAIN_INTEGER)))
        return field_moment(arena, field,
                            moment + (field->domain == DOMAIN_TIME ? number * 60 : 0));
    switch (column_is_flag(field->column) && !field->unique ? DOMAIN_BOOLEAN : field->domain) {
    case DOMAIN_INTEGER:
        /* Keys start at 1. Other numbers differ between columns, so that a swap shows. */
        return value_integer(field->is_key || string_ends(name, "_id") || string_ends(name, "Id")
                                 ? number
                                 : position * 10 + number);
    case DOMAIN_REAL:
    case DOMAIN_NUMERIC:
        return field->decimals == 0 || (field->domain == DOMAIN_NUMERIC && field->decimals < 0)
                   ? value_integer(position * 10 + number)
                   : value_real((double)(position * 10 + number) + 0.5);
    case DOMAIN_BOOLEAN:
        return value_integer(number % 2);
    case DOMAIN_UUID:
        return value_text(string_format(arena, "a%07zx-0000-4000-8000-%012zx", field->position, n));
    case DOMAIN_JSON: {
        const char *sql = field->column->default_sql;
        return value_text(sql && (sql[1] == '[' || name_contains(sql, "array"))
                              ? string_format(arena, "[\"item %zu.%zu\"]", field->position, n)
                              : string_format(arena, "{\"key%zu\":%zu}", field->position, n));
    }
    case DOMAIN_BLOB: {
        const char bytes[] = {(char)0xb0, (char)(field->position % 100 + 1), (char)(n / 250 + 1),
                              (char)(n % 250 + 1)};
        return value_copy(arena, (Value){.type = VALUE_BLOB, .size = sizeof bytes, .bytes = bytes});
    }
    default:
        return plain_text(arena, field, n);
    }
}

Value field_plain(Arena *arena, Field *field, size_t n) {
    enum { MOST_KEPT = 128 };
    if (!field->confined && n > MOST_KEPT)
        return make_plain(arena, field, n);
    while (!field->confined && field->plain.count < n) {
        const Value value = make_plain(arena, field, field->plain.count + 1);
        PUSH(arena, &field->plain, value);
    }
    return field->plain.items[(n - 1) % field->plain.count];
}

void values_add(Arena *arena, ValueList *values, Value value) {
    EACH (const Value, known, values)
        if (value_identical(*known, value))
            return;
    PUSH(arena, values, value);
}
