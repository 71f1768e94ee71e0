/* What all parts of the forge draw on. */
#include "forge.h"

bool forge_chance(Forge *forge, unsigned percent) {
    return percent && random_chance(&forge->random, percent);
}

size_t forge_pick(Forge *forge, size_t bound) {
    return random_below(&forge->random, bound);
}

Crop *forge_crop(const Forge *forge, const Plot *plot) {
    return &forge->crops[plot->index];
}

Value forge_plain(const Forge *forge, Field *field, size_t n) {
    return field_plain(forge->farm->arena, field, n);
}

/* Keys rise, with gaps where rows were deleted. */
Value forge_next_key(Forge *forge, const Plot *plot) {
    Crop *crop = forge_crop(forge, plot);
    crop->last_key += 1 + (forge_chance(forge, 40) ? (int64_t)forge_pick(forge, 3) : 0);
    return value_integer(crop->last_key);
}

Value forge_fresh_value(Forge *forge, const Plot *plot, Field *field) {
    if (field->position == plot->table->rowid_column && !field->confined)
        return forge_next_key(forge, plot);
    return forge_plain(forge, field, ++forge_crop(forge, plot)->serial);
}

bool forge_is_lively(const Forge *forge, const Plot *plot, size_t column) {
    Random random = {forge->salt + plot->index * 1000 + column};
    return random_chance(&random, forge->style.columns);
}

Row row_copy(const Forge *forge, const Plot *plot, const Value *row) {
    const size_t width = plot->table->columns.count + 1;
    return arena_clone(forge->arena, row, width, width, sizeof *row);
}

void forge_reload(Forge *forge) {
    trial_rehearse(forge->trial);
    EACH (const Edit, edit, &forge->edits)
        trial_apply(forge->trial, edit);
}
