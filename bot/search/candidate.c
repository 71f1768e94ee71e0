/* One candidate database: edited seeds, single rows and twins, in the proportions of a style. */
#include "forge.h"

enum { EFFORT = 20000, COLD_ROWS = 2, FEW_ROWS = 3 };

static bool is_referred_to(const Farm *farm, const Plot *parent, const Value *row) {
    for (size_t t = 0; t < farm->count; t++)
        EACH (const Reference, reference, &farm->plots[t].references)
            for (size_t i = 0;
                 reference->parent == parent->index && i < farm->plots[t].seeded.count; i++)
                if (row_refers(reference, rows_at(&farm->plots[t].seeded, i), row))
                    return true;
    return false;
}

/* Returns the row as it stands afterwards, or NULL where it is deleted. */
static Row edit_seed(Forge *forge, Plot *plot, const Value *seeded, bool deleting) {
    Draft draft = draft_new(forge, plot);
    draft.row = row_copy(forge, plot, seeded);
    const Edit edit = {deleting ? EDIT_DELETE : EDIT_UPDATE, plot->table, draft.row, seeded};
    const size_t column = forge_pick(forge, plot->table->columns.count);
    const Field *field = &plot->fields[column];
    const bool possible = (deleting || field->unique) && is_referred_to(forge->farm, plot, seeded)
                              ? false
                              : deleting || (!field->refers && !field->is_key &&
                                             draft_redraw(forge, &draft, column, false));
    if (!possible || trial_apply(forge->trial, &edit) != DB_OK)
        return row_copy(forge, plot, seeded);
    PUSH(forge->arena, &forge->edits, edit);
    return deleting ? NULL : draft.row;
}

static void take_seeds(Forge *forge, Plot *plot) {
    enum { MOST_EDITED = 20 };
    Crop *crop = &forge->crops[plot->index];
    const bool edits = forge->style.edits_seeds && plot->keen;
    const bool deleting = edits && plot->seed_edits++ % 2 == 0;
    const size_t key =
        plot->table->rowid_column == NONE ? plot->table->columns.count : plot->table->rowid_column;
    const size_t share =
        plot->seeded.count / MOST_EDITED + 1 + (plot->seed_edits > 2 ? forge_pick(forge, 2) : 0);
    for (size_t i = 0; i < plot->seeded.count; i++) {
        const Value *seeded = rows_at(&plot->seeded, i);
        Row row = edits && forge_pick(forge, share) == 0 ? edit_seed(forge, plot, seeded, deleting)
                                                         : row_copy(forge, plot, seeded);
        if (row)
            PUSH(forge->arena, &crop->rows, row);
        if (seeded[key].type == VALUE_INTEGER && seeded[key].integer > crop->last_key &&
            seeded[key].integer < INT64_MAX / 2)
            crop->last_key = seeded[key].integer;
    }
}

static void plant_single(Forge *forge, Plot *plot, EditKind kind) {
    const Draft draft = draft_new(forge, plot);
    if (draft_fill(forge, &draft))
        draft_plant(forge, &draft, kind);
    else
        forge->crops[plot->index].failures++;
}

static size_t *deal_quotas(Forge *forge) {
    const Farm *farm = forge->farm;
    const Style *style = &forge->style;
    size_t *quotas = NEW_ARRAY(forge->arena, size_t, farm->count);
    IndexList wanted = {0};
    for (size_t t = 0; t < farm->count; t++)
        if (farm->plots[t].wanted && farm->plots[t].fillable)
            PUSH(forge->arena, &wanted, t);
    const size_t certain = wanted.count ? wanted.items[style->turn % wanted.count] : NONE;
    EACH (const size_t, t, &wanted) {
        const size_t most =
            farm->plots[*t].many || style->rows < COLD_ROWS ? style->rows : COLD_ROWS;
        if (*t == certain || random_chance(&forge->random, style->tables))
            quotas[*t] =
                style->tables == 100 || style->rows > FEW_ROWS ? most : 1 + forge_pick(forge, most);
    }
    return quotas;
}

EditList candidate_make(Farm *farm, Trial *trial, Arena *arena, Style style, uint64_t seed) {
    Forge forge = {farm,
                   trial,
                   arena,
                   {seed},
                   .style = style,
                   .crops = NEW_ARRAY(arena, Crop, farm->count),
                   .effort = EFFORT};
    forge.salt = random_next(&forge.random);
    trial_rehearse(trial);
    for (size_t t = 0; t < farm->count; t++)
        if (farm->plots[t].fillable)
            take_seeds(&forge, &farm->plots[t]);
    const size_t *quotas = deal_quotas(&forge);
    /* Table after table in each round, so that any of them can borrow another's values. */
    for (size_t round = 0; round < style.rows; round++)
        for (size_t t = 0; t < farm->count; t++) {
            Plot *plot = &farm->plots[t];
            if (round >= quotas[t] || forge.crops[t].failures > 2)
                continue;
            if (plot->keen && random_chance(&forge.random, style.twins))
                twins_plant(&forge, plot);
            else
                plant_single(&forge, plot, EDIT_INSERT);
        }
    for (size_t t = 0; t < farm->count; t++)
        if (quotas[t] && farm->plots[t].table->autoincrement && farm->plots[t].keen &&
            forge_pick(&forge, 2))
            plant_single(&forge, &farm->plots[t], EDIT_VANISH);
    forge_mend(&forge);
    return forge.edits;
}

EditList candidate_echo(Farm *farm, Trial *trial, Arena *arena, const EditList *edits,
                        const EchoList *echoes) {
    enum { MOST_ECHOES = 12, UNUSED = 1000 };
    Forge forge = {farm,
                   trial,
                   arena,
                   .crops = NEW_ARRAY(arena, Crop, farm->count),
                   .edits = edits_copy(arena, edits),
                   .effort = EFFORT};
    forge_reload(&forge);
    for (size_t t = 0; t < farm->count; t++)
        forge.crops[t] = (Crop){.serial = UNUSED / 10, .last_key = UNUSED};
    EACH (const Edit, edit, &forge.edits)
        if (edit->kind == EDIT_INSERT)
            PUSH(arena, &forge.crops[plot_of(farm, edit)->index].rows, edit->row);
    for (size_t i = 0; i < echoes->count && i < MOST_ECHOES; i++) {
        const Echo *echo = &echoes->items[i];
        Plot *plot = &farm->plots[echo->table];
        const Field *field = plot->fillable ? &plot->fields[echo->column] : NULL;
        Draft draft = draft_new(&forge, plot);
        if (!field || field->refers || field->domain >= DOMAIN_BLOB ||
            !field_fits(field, echo->value))
            continue;
        if (echo->row)
            draft.row = row_copy(&forge, plot, echo->row);
        draft.row[echo->column] = echo->value;
        draft.row[plot->table->columns.count] = (Value){0};
        draft.fixed[echo->column] = true;
        if (echo->row || draft_fill(&forge, &draft))
            draft_plant(&forge, &draft, EDIT_INSERT);
    }
    forge_mend(&forge);
    return forge.edits;
}
