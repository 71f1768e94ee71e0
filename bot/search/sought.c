/* Values built from a column's clues: what the SQL looks for, and what just misses it. */
#include "field.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

enum { MOST_SOUGHT = 400, LONGEST_BUILT = 5000, MOST_COMBINED = 6 };

typedef struct {
    Arena *arena;
    Db *db;
    Field *field;
} Builder;

static void add(const Builder *builder, Value value) {
    Field *field = builder->field;
    if (field->sought.count < MOST_SOUGHT && value.type != VALUE_NULL && field_fits(field, value))
        values_add(builder->arena, &field->sought, value);
}

static void add_text(const Builder *builder, const char *text) {
    add(builder, value_text(text));
}

static bool is_numeric(const Field *field) {
    return (field->domain >= DOMAIN_ANY && field->domain <= DOMAIN_NUMERIC) ||
           field->domain >= DOMAIN_SECONDS;
}

static const char *case_flipped(Arena *arena, const char *text) {
    char *flipped = string_copy(arena, text);
    for (char *at = flipped; *at; at++)
        *at = (char)(islower((unsigned char)*at) ? toupper((unsigned char)*at)
                                                 : tolower((unsigned char)*at));
    return flipped;
}

static void add_neighbours(const Builder *builder, Value number) {
    const Field *field = builder->field;
    const double real = number.type == VALUE_REAL ? number.real : (double)number.integer;
    if (real > 4e18 || real < -4e18)
        return;
    const int64_t whole = number.type == VALUE_REAL ? (int64_t)real : number.integer;
    const bool fractional = field->domain == DOMAIN_REAL || field->domain == DOMAIN_NUMERIC;
    static const int STEPS[] = {0, 1, -1};
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        if (field->domain == DOMAIN_REAL)
            add(builder, value_real(real + STEPS[i]));
        else if (field->position != field->table->rowid_column || whole + STEPS[i] > 0)
            add(builder, value_integer(whole + STEPS[i]));
    if (fractional) {
        add(builder, value_real(real));
        add(builder, value_real(real + 0.25));
        add(builder, value_real(real - 0.25));
    }
}

static void add_surroundings(const Builder *builder, const char *text) {
    Arena *arena = builder->arena;
    add_text(builder, string_format(arena, "a%sb", text));
    add_text(builder, string_format(arena, "a%sb%sc", text, text));
    add_text(builder, string_format(arena, "%sa", text));
    add_text(builder, string_format(arena, "a%s", text));
    add_text(builder, string_format(arena, "%sa%sb", text, text));
    add_text(builder, string_format(arena, "a%sa", text));
    add_text(builder, string_format(arena, "%s%s%s", text, text, text));
    /* trim() takes a set of characters, not a prefix. */
    if (*text && (unsigned char)*text < 0x80)
        add_text(builder, string_format(arena, "%s%ca%c%s", text, *text, *text, text));
}

/* One character of the GLOB class at `*at`, which it moves to the closing bracket. */
static char class_member(const char **at, size_t choice) {
    static const char CANDIDATES[] = "a1A0bB9zZ -_.!";
    const bool negated = (*at)[1] == '^';
    const char *first = *at + 1 + negated;
    const char *close = *first ? strchr(first + 1, ']') : NULL;
    if (!close)
        return '[';
    *at = close;
    for (size_t i = 0; i + 1 < sizeof CANDIDATES; i++) {
        const char candidate = CANDIDATES[(i + choice) % (sizeof CANDIDATES - 1)];
        bool member = false;
        for (const char *item = first; item < close;
             item += item[1] == '-' && item + 2 < close ? 3 : 1)
            member |= candidate >= *item &&
                      candidate <= (item[1] == '-' && item + 2 < close ? item[2] : *item);
        if (member != negated)
            return candidate;
    }
    return *first;
}

static const char *instance(Arena *arena, const Pattern *pattern, const char *filler,
                            size_t choice) {
    Text text = {.arena = arena};
    for (const char *at = pattern->text; *at; at++)
        if (*at == (pattern->glob ? '*' : '%'))
            text_add(&text, filler);
        else if (*at == (pattern->glob ? '?' : '_'))
            text_add_bytes(&text, choice ? &"x1"[choice % 2] : *at == '_' ? "_" : "a", 1);
        else if (pattern->glob && *at == '[')
            text_add_char(&text, class_member(&at, choice));
        else if (!pattern->glob && *at == '\\' && at[1])
            text_add_char(&text, *++at);
        else
            text_add_char(&text, *at);
    return text_string(&text);
}

static const char *repeated(Arena *arena, char letter, size_t size) {
    return memset(NEW_ARRAY(arena, char, size + 1), letter, size);
}

static bool is_length(Value value) {
    return value.type == VALUE_INTEGER && value.integer >= 0 && value.integer < LONGEST_BUILT;
}

static void add_instances(const Builder *builder, const Pattern *pattern) {
    Arena *arena = builder->arena;
    const Clues *clues = &builder->field->clues;
    const char *bare = instance(arena, pattern, "", 0);
    const char *usual = instance(arena, pattern, "a", 0);
    add_text(builder, usual);
    add_text(builder, bare);
    add_text(builder, instance(arena, pattern, "b", 2));
    add_text(builder, instance(arena, pattern, "1", 1));
    add_text(builder, instance(arena, pattern, "Ab", 3));
    add_text(builder, case_flipped(arena, usual));
    add_text(builder, instance(arena, pattern, usual, 0));
    size_t combined = 0;
    EACH (const Value, near, &clues->nearby) {
        if (near->type == VALUE_TEXT && near->size && combined++ < MOST_COMBINED)
            add_text(builder,
                     instance(arena, pattern, string_format(arena, "a%sb", near->bytes), 0));
        const size_t holes = strlen(usual) - strlen(bare);
        if (clues->measured && is_length(*near) && holes && (size_t)near->integer >= strlen(bare))
            for (const char *letter = "a1"; *letter; letter++)
                add_text(builder, instance(arena, pattern,
                                           repeated(arena, *letter,
                                                    ((size_t)near->integer - strlen(bare)) / holes),
                                           0));
    }
    EACH (const Pattern, other, &clues->patterns)
        if (other != pattern && combined++ < 2 * (size_t)MOST_COMBINED)
            add_text(builder, instance(arena, pattern, instance(arena, other, "a", 0), 0));
}

static void add_lengths(const Builder *builder, int64_t length) {
    static const int STEPS[] = {0, 1, -1};
    /* Codes of this length that a numeric affinity takes for numbers. */
    if (length > 2 && builder->field->retyped && field_is_textual(builder->field)) {
        const char *digits = repeated(builder->arena, '1', (size_t)length - 2);
        add_text(builder, string_format(builder->arena, "%se1", digits));
        add_text(builder, string_format(builder->arena, "00%s", digits));
    }
    for (size_t i = 0; i < COUNT_OF(STEPS); i++)
        for (const char *letter = i ? "a" : "a1A"; *letter && length + STEPS[i] >= 0; letter++) {
            Value value =
                value_text(repeated(builder->arena, *letter, (size_t)(length + STEPS[i])));
            value.type = builder->field->domain == DOMAIN_BLOB ? VALUE_BLOB : VALUE_TEXT;
            add(builder, value);
        }
}

static const char *with_leaf(const Builder *builder, Query *set, const char *document,
                             const char *path, const char *leaf) {
    Rows rows;
    const Value arguments[] = {value_text(document         ? document
                                          : path[1] == '[' ? "[]"
                                                           : "{}"),
                               value_text(path), value_text(leaf)};
    const bool built = query_run(set, arguments, builder->arena, &rows) == DB_OK &&
                       rows.cells.items[0].type == VALUE_TEXT;
    return built ? rows.cells.items[0].bytes : arguments[0].bytes;
}

static void add_documents(const Builder *builder) {
    static const char *const LEAVES[] = {
        "\"a\"", "1",  "true",          "false", "null", "0",         "1.5",   "\"042\"",
        "\"\"",  "[]", "[\"a\",\"b\"]", "[1,1]", "{}",   "{\"a\":1}", "\"b\"", "2"};
    Arena *arena = builder->arena;
    const Clues *clues = &builder->field->clues;
    Query *set =
        clues->paths.count ? db_prepare(builder->db, "SELECT json_set(?1, ?2, json(?3))") : NULL;
    if (!set)
        return;
    /* Every path at once, as the SQL expects it; then each in turn with another kind of value. */
    const char *whole = NULL;
    for (size_t round = 0; round < 3; round++) {
        const char *document = NULL;
        EACH (const JsonPath, path, &clues->paths)
            document = with_leaf(builder, set, document, path->path,
                                 path->leaf && round != 1 ? path->leaf : LEAVES[round % 2]);
        whole = whole ? whole : document;
        add_text(builder, document);
    }
    add_text(builder, string_format(arena, "[%s]", whole));
    add_text(builder, string_format(arena, "[%s,%s]", whole, whole));
    for (size_t i = 0; i < COUNT_OF(LEAVES); i++)
        EACH (const JsonPath, path, &clues->paths) {
            add_text(builder, with_leaf(builder, set, NULL, path->path, LEAVES[i]));
            if (clues->paths.count > 1 && i % 2 == 0)
                add_text(builder, with_leaf(builder, set, whole, path->path, LEAVES[i]));
        }
    /* One path may name a list, and another a member of its items. */
    for (size_t i = 0; clues->listed && i < clues->paths.count && i < MOST_COMBINED; i++)
        for (size_t j = 0; j < clues->paths.count && j < MOST_COMBINED; j++)
            for (size_t leaf = 0; i != j && leaf < MOST_COMBINED; leaf++) {
                const char *item =
                    with_leaf(builder, set, NULL, clues->paths.items[j].path, LEAVES[leaf]);
                add_text(builder, with_leaf(builder, set, NULL, clues->paths.items[i].path,
                                            string_format(arena, "[%s]", item)));
            }
    EACH (const JsonPath, path, &clues->paths)
        if (path->leaf)
            add_text(builder, with_leaf(builder, set, NULL, path->path, path->leaf));
}

/* What typeof() tests for fits the column, whatever its declared type. */
static void add_typed(const Builder *builder, const char *type) {
    const bool dated = field_is_temporal(builder->field) || builder->field->clues.read_as_date;
    if (name_equal(type, "text"))
        add_text(builder, dated ? "2024-05-06 07:08:09" : "a");
    else if (name_equal(type, "integer"))
        add(builder, value_integer(dated ? 1714979289 : 3));
    else if (name_equal(type, "real"))
        add(builder, value_real(dated ? 1714979289.5 : 3.5));
    else if (name_equal(type, "blob"))
        add(builder, (Value){.type = VALUE_BLOB, .size = 2, .bytes = "ab"});
}

/* Around a day or a year that the SQL names: its first second, its noon, and just outside it. */
static void add_moments(const Builder *builder, const char *text) {
    enum { DAY = 86400, YEAR_DIGITS = 4 };
    static const int STEPS[] = {DAY / 2, 0, -1, DAY - 1, DAY};
    const Field *field = builder->field;
    struct tm day = {.tm_mday = 1};
    const bool dated = field_is_temporal(field) || field->clues.read_as_date;
    if (!strptime(text, "%Y-%m-%d", &day) &&
        !(dated && strlen(text) == YEAR_DIGITS && strptime(text, "%Y", &day)))
        return;
    const Field timed = {.column = field->column,
                         .domain = field_is_temporal(field) ? field->domain : DOMAIN_DATETIME};
    for (size_t i = 0; (field_is_temporal(field) || field_is_textual(field)) && i < COUNT_OF(STEPS);
         i++)
        add(builder, field_moment(builder->arena, &timed, (int64_t)timegm(&day) + STEPS[i]));
}

static void add_nearby(const Builder *builder, Value near) {
    const Field *field = builder->field;
    const bool textual = field_is_textual(field);
    if (near.type == VALUE_TEXT)
        add_moments(builder, near.bytes);
    if (near.type == VALUE_TEXT && field->clues.typed)
        add_typed(builder, near.bytes);
    if (field->clues.measured && is_length(near) && (textual || field->domain == DOMAIN_BLOB))
        add_lengths(builder, near.integer);
    if (near.type == VALUE_TEXT && textual && near.size) {
        add(builder, near);
        add_text(builder, case_flipped(builder->arena, near.bytes));
        if (near.size < 40)
            add_surroundings(builder, near.bytes);
    } else if (near.type < VALUE_TEXT && is_numeric(field) && field->domain < DOMAIN_SECONDS) {
        add_neighbours(builder, near);
        if (field->domain == DOMAIN_INTEGER && is_length(near) && !field->is_key)
            add(builder, value_integer(near.integer * 3 / 2));
    }
}

static void add_compared(const Builder *builder, Value compared) {
    const Field *field = builder->field;
    const bool number = compared.type < VALUE_TEXT;
    if (number && is_numeric(field))
        add_neighbours(builder, compared);
    else if (number && field->column->affinity == AFFINITY_TEXT)
        add_text(builder, value_string(builder->arena, compared));
    else if (field->position != field->table->rowid_column)
        add(builder, compared);
}

/* One literal right after another or running into it, and bits of several masks at once. */
static void add_combinations(const Builder *builder) {
    const Field *field = builder->field;
    const ValueList *near = &field->clues.nearby;
    uint64_t all_bits = 0;
    for (size_t i = 0; i < near->count && i < MOST_COMBINED; i++)
        for (size_t j = 0; j < near->count && j < MOST_COMBINED; j++) {
            const Value one = near->items[i];
            const Value two = near->items[j];
            if (i == j || one.type != two.type)
                continue;
            if (one.type == VALUE_TEXT && field->clues.replaced && field_is_textual(field) &&
                two.size)
                for (size_t skip = 0; skip < 2 && (unsigned char)two.bytes[0] < 0x80; skip++)
                    add_text(builder,
                             string_format(builder->arena, "%s%s", one.bytes, two.bytes + skip));
            if (one.type == VALUE_INTEGER && field->clues.masked &&
                field->domain == DOMAIN_INTEGER && one.integer >= 0 && two.integer >= 0) {
                const uint64_t bits = (uint64_t)one.integer | (uint64_t)two.integer;
                all_bits |= bits;
                add(builder, value_integer((int64_t)bits));
                add(builder, value_integer((int64_t)(bits | 1ULL << 40U)));
            }
        }
    if (all_bits)
        add(builder, value_integer((int64_t)all_bits));
}

void field_add_sought(Arena *arena, Db *db, Field *field) {
    const Builder builder = {arena, db, field};
    const Clues *clues = &field->clues;
    const bool text = field_is_textual(field);
    EACH (const Value, compared, &clues->compared)
        add_compared(&builder, *compared);
    if (text || field->domain == DOMAIN_JSON ||
        (field->domain == DOMAIN_BLOB && clues->read_as_json))
        add_documents(&builder);
    if (clues->read_as_json && (text || field->domain == DOMAIN_BLOB)) {
        add_text(&builder, "{\"a\":1}");
        add_text(&builder, "[\"a\",\"b\"]");
    }
    if (clues->read_as_date && field->domain == DOMAIN_TEXT) {
        static const char *const MOMENTS[] = {"2024-05-06",
                                              "2024-05-06 07:08:09",
                                              "2024-05-06T07:08:09Z",
                                              "2024-05-06T07:08:09.000Z",
                                              "2023-11-12",
                                              "07:08:09",
                                              "07:08",
                                              "2024-05"};
        for (size_t i = 0; i < COUNT_OF(MOMENTS); i++)
            add_text(&builder, MOMENTS[i]);
    }
    EACH (const Pattern, pattern, &clues->patterns)
        if (text)
            add_instances(&builder, pattern);
    EACH (const Value, near, &clues->nearby)
        if (!field_is_opaque(field) || field->ruled)
            add_nearby(&builder, *near);
    if (!field_is_opaque(field))
        add_combinations(&builder);
}
