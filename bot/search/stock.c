/* The values that each column is dealt, less those that its constraints forbid. */
#include <ctype.h>

#include "plot.h"

enum { ENOUGH_PLAIN = 48 };

static bool is_allowed(const Farm *farm, const Plot *plot, const Field *field, Value *row,
                       Value value) {
    row[field->position] = value;
    EACH (const Predicate, rule, &plot->rules)
        if (rule->columns.count == 1 && rule->columns.items[0] == field->position &&
            !predicate_holds(rule, farm->arena, row))
            return false;
    return true;
}

static void keep_allowed(const Farm *farm, const Plot *plot, const Field *field, Value *row,
                         ValueList *values) {
    size_t kept = 0;
    EACH (const Value, value, values)
        if (is_allowed(farm, plot, field, row, *value))
            values->items[kept++] = *value;
    values->count = kept;
}

/* A value of the same form as `model`, and different for each n. */
static Value sibling(Arena *arena, Value model, size_t n) {
    if (model.type == VALUE_INTEGER)
        return value_integer(model.integer < INT64_MAX / 2 ? model.integer + (int64_t)n
                                                           : model.integer);
    if (model.type == VALUE_REAL)
        return value_real(model.real + (double)n / (n % 2 ? 100 : 2));
    Value copy = value_copy(arena, model);
    char *bytes = string_slice(arena, model.bytes, model.size);
    copy.bytes = bytes;
    for (size_t i = model.size; n && i-- > 0;) {
        const unsigned char old = (unsigned char)bytes[i];
        if (!isalnum(old))
            continue;
        const size_t first = isdigit(old) ? '0' : isupper(old) ? 'A' : 'a';
        const size_t choices = isdigit(old) ? 10 : 6;
        bytes[i] = (char)(first + (old - first + n) % choices);
        n /= choices;
    }
    return copy;
}

/* Applies the rules that are about this column alone, once, so that rows need no repair. */
static void confine(const Farm *farm, const Plot *plot, Field *field) {
    Arena *arena = farm->arena;
    Value *row = NEW_ARRAY(arena, Value, plot->table->columns.count + 1);
    field->nullable = field->nullable && is_allowed(farm, plot, field, row, (Value){0});
    keep_allowed(farm, plot, field, row, &field->sought);
    keep_allowed(farm, plot, field, row, &field->odd);
    if (is_allowed(farm, plot, field, row, field_plain(arena, field, 1)) &&
        is_allowed(farm, plot, field, row, field_plain(arena, field, 2)) &&
        is_allowed(farm, plot, field, row, field_plain(arena, field, ENOUGH_PLAIN)))
        return;
    ValueList allowed = {0};
    for (size_t n = 1; n <= 3; n++)
        values_add(arena, &allowed, field_plain(arena, field, n));
    keep_allowed(farm, plot, field, row, &allowed);
    EACH (const Value, value, &field->sought)
        values_add(arena, &allowed, *value);
    EACH (const Value, value, &field->odd)
        values_add(arena, &allowed, *value);
    const size_t models = allowed.count;
    for (size_t n = 1; models && n < ENOUGH_PLAIN && allowed.count < ENOUGH_PLAIN; n++) {
        const Value value = sibling(arena, allowed.items[n % (models < 3 ? models : 3)], n);
        if (field->domain != DOMAIN_BOOLEAN && field_fits(field, value) &&
            is_allowed(farm, plot, field, row, value))
            values_add(arena, &allowed, value);
    }
    if (allowed.count) {
        field->plain = allowed;
        field->confined = true;
    }
}

void plot_stock(const Farm *farm, const SearchTask *task, Plot *plot) {
    Arena *arena = farm->arena;
    for (size_t c = 0; c < plot->table->columns.count; c++) {
        Field *field = &plot->fields[c];
        bool ruled = false;
        EACH (const Predicate, rule, &plot->rules)
            ruled |= indexes_contain(&rule->columns, c);
        field->ruled = ruled;
        EACH (const ValueHint, hint, &task->hints)
            if (name_equal(hint->table, plot->table->name) &&
                name_equal(hint->column, field->column->name))
                values_add(arena, &field->sought, hint->value);
        Rows usual;
        if (field->column->default_sql && (plot->keen || ruled) && !field->unique &&
            db_query(farm->db, arena, string_format(arena, "SELECT %s", field->column->default_sql),
                     &usual) == DB_OK &&
            usual.count && usual.cells.items[0].type != VALUE_NULL)
            values_add(arena, &field->odd, usual.cells.items[0]);
        field_add_sought(arena, farm->db, field);
        if ((plot->keen && !field_is_opaque(field)) || ruled)
            field_add_edges(arena, field);
        if (ruled)
            confine(farm, plot, field);
        if (field->keen && !field->column->generated)
            PUSH(arena, &plot->keen_columns, c);
    }
}

bool farm_tame(Farm *farm) {
    enum { MODEST = 200 };
    bool tamed = false;
    for (size_t t = 0; t < farm->count; t++)
        for (size_t c = 0; farm->plots[t].fields && c < farm->plots[t].table->columns.count; c++) {
            Field *field = &farm->plots[t].fields[c];
            size_t kept = 0;
            EACH (const Value, value, &field->odd)
                if (field_is_temporal(field) || value->type >= VALUE_TEXT ||
                    value_compare(*value, value_integer(MODEST)) <= 0)
                    field->odd.items[kept++] = *value;
            tamed |= kept < field->odd.count;
            field->tame = true;
            field->odd.count = kept;
        }
    return tamed;
}
