/* Pairs of rows that agree in all columns, or in some, and nearly agree in others. Each table goes
 * through a list of such likenesses, so that none is left to luck. */
#include "forge.h"

enum { MOST_SHIFTED = 5, MOST_SEPARATORS = 4 };

static bool is_variable(const Plot *plot, size_t column) {
    const Field *field = &plot->fields[column];
    return !field->refers && column != plot->table->rowid_column && !field->column->generated;
}

static size_t variants_of(const Field *field) {
    enum { FEW = 5, OF_INTEGERS = 9 };
    if (field->domain == DOMAIN_INTEGER)
        return OF_INTEGERS;
    return field_is_textual(field) && !field_is_opaque(field)        ? VARIANT_COUNT
           : field->domain < DOMAIN_BLOB || field_is_temporal(field) ? FEW
                                                                     : 1;
}

static void plan_shifts(const Farm *farm, Plot *plot) {
    IndexList joined = {0};
    EACH (const size_t, column, &plot->keen_columns)
        if (plot->fields[*column].clues.joined && is_variable(plot, *column) &&
            joined.count < MOST_SHIFTED)
            PUSH(farm->arena, &joined, *column);
    EACH (const size_t, column, &joined)
        EACH (const size_t, other, &joined)
            for (size_t i = 0; column != other && i < farm->separators.count && i < MOST_SEPARATORS;
                 i++)
                PUSH(farm->arena, &plot->likenesses, (Likeness){LIKE_SHIFTED, *column, *other, i});
}

static void plan(Forge *forge, Plot *plot) {
    Arena *arena = forge->farm->arena;
    PUSH(arena, &plot->likenesses, (Likeness){.kind = LIKE_ALL_VARIED});
    for (size_t variant = 1; variant < VARIANT_COUNT; variant += variant < 3 ? 1 : 3)
        PUSH(arena, &plot->likenesses, (Likeness){.kind = LIKE_ALL_VARIED, .variant = variant});
    EACH (const size_t, column, &plot->keen_columns) {
        PUSH(arena, &plot->likenesses, (Likeness){.kind = LIKE_ONE_FRESH, .column = *column});
        PUSH(arena, &plot->likenesses, (Likeness){.kind = LIKE_ONE_REDRAWN, .column = *column});
        for (size_t variant = 1;
             is_variable(plot, *column) && variant < variants_of(&plot->fields[*column]); variant++)
            PUSH(arena, &plot->likenesses,
                 (Likeness){.kind = LIKE_ONE_VARIED, .column = *column, .variant = variant});
        const Field *field = &plot->fields[*column];
        for (size_t i = 0; is_variable(plot, *column) && field->domain != DOMAIN_BOOLEAN &&
                           i < field->clues.nearby.count && i < MOST_SHIFTED;
             i++)
            if (field->clues.nearby.items[i].type == VALUE_INTEGER)
                PUSH(arena, &plot->likenesses,
                     (Likeness){.kind = LIKE_APART, .column = *column, .variant = i});
    }
    plan_shifts(forge->farm, plot);
    for (size_t i = plot->likenesses.count; i > 1; i--) {
        const size_t other = forge_pick(forge, i);
        const Likeness swapped = plot->likenesses.items[i - 1];
        plot->likenesses.items[i - 1] = plot->likenesses.items[other];
        plot->likenesses.items[other] = swapped;
    }
}

/* Every other pair is one of the commonest kinds, in whatever company the candidate gives it. */
static Likeness next_likeness(Forge *forge, Plot *plot) {
    if (!plot->likenesses.count)
        plan(forge, plot);
    if (forge->style.rows > 3 ? forge_pick(forge, 3) : !forge_pick(forge, 3))
        return plot->likenesses.items[plot->twins++ % plot->likenesses.count];
    const IndexList *keen = &plot->keen_columns;
    const size_t column = keen->count && forge_pick(forge, 5)
                              ? keen->items[forge_pick(forge, keen->count)]
                              : forge_pick(forge, plot->table->columns.count);
    return (Likeness){(LikenessKind)forge_pick(forge, LIKE_SHIFTED), column, column,
                      forge_pick(forge, VARIANT_CAPITAL + 1)};
}

static void vary(Forge *forge, const Plot *plot, size_t column, size_t variant, Row one, Row two) {
    if (is_variable(plot, column))
        field_vary(forge->arena, &plot->fields[column], variant, &one[column], &two[column]);
}

static void set_apart(Forge *forge, const Field *field, size_t literal, Row row) {
    const Value moved = field_offset(forge->arena, field, row[field->position],
                                     field->clues.nearby.items[literal].integer);
    if (field_fits(field, moved))
        row[field->position] = moved;
}

void twins_plant(Forge *forge, Plot *plot) {
    const size_t width = plot->table->columns.count;
    const Likeness like = next_likeness(forge, plot);
    const Draft one = draft_new(forge, plot);
    const Draft two = draft_new(forge, plot);
    if (!draft_fill(forge, &one))
        return;
    if (like.kind == LIKE_ONE_VARIED && like.variant && one.row[like.column].type == VALUE_NULL)
        draft_redraw(forge, &one, like.column, true);
    for (size_t c = 0; c < width; c++)
        two.row[c] = one.row[c];
    const unsigned strangers = (unsigned[]){0, 0, 40, 100}[forge_pick(forge, 4)];
    for (size_t c = 0; c < width; c++)
        if (like.kind == LIKE_ALL_VARIED && !plot->fields[c].is_key)
            vary(forge, plot, c, like.variant, one.row, two.row);
        else if (c != like.column && random_chance(&forge->random, strangers) &&
                 (!plot->fields[c].keen || (strangers < 100 && like.kind < LIKE_SHIFTED)))
            draft_redraw(forge, &two, c, !plot->fields[c].refers || forge_pick(forge, 2));
    if (like.kind == LIKE_SHIFTED)
        fields_shift(forge->arena, &plot->fields[like.column], &plot->fields[like.other],
                     forge->farm->separators.items[like.variant], one.row, two.row);
    else if (like.kind == LIKE_APART)
        set_apart(forge, &plot->fields[like.column], like.variant, two.row);
    else if (like.kind == LIKE_ONE_VARIED)
        vary(forge, plot, like.column, like.variant, one.row, two.row);
    else if (like.kind != LIKE_ALL_VARIED)
        draft_redraw(forge, &two, like.column, like.kind == LIKE_ONE_FRESH);
    if (draft_plant(forge, &one, EDIT_INSERT))
        draft_plant(forge, &two, EDIT_INSERT);
}
