/* Finds or makes the rows that a new row refers to. */
#include <string.h>

#include "forge.h"

enum { DEEPEST_PARENT = 24 };

typedef enum { LINK_NONE, LINK_ANY, LINK_NEW } Linking;

static bool can_refer(const Draft *draft, const Reference *reference, const bool *settled,
                      const Value *parent) {
    for (size_t i = 0; i < reference->columns.count; i++) {
        const size_t column = reference->columns.items[i];
        const Value target = parent[reference->targets.items[i]];
        if (target.type == VALUE_NULL ||
            (settled[column] && !value_identical(target, draft->row[column])))
            return false;
    }
    return true;
}

static const Value *known_parent(Forge *forge, const Draft *draft, const Reference *reference,
                                 const bool *settled) {
    const Crop *crop = &forge->crops[reference->parent];
    /* In every other candidate a tree is one long branch. */
    const bool chained =
        reference->parent == draft->plot->index && (forge->style.deep || forge->salt % 2);
    const size_t first = !crop->rows.count ? 0
                         : chained         ? crop->rows.count - 1
                                           : forge_pick(forge, crop->rows.count);
    for (size_t i = 0; i < crop->rows.count; i++) {
        const Value *parent = crop->rows.items[(first + i) % crop->rows.count];
        if (can_refer(draft, reference, settled, parent) &&
            (parent != draft->row || !reference->optional))
            return parent;
    }
    return NULL;
}

/* Rows that triggers wrote, or generated keys, are known only to the database. */
static const Value *stored_parent(Forge *forge, const Draft *draft, const Reference *reference,
                                  const bool *settled) {
    Query *select = forge->farm->plots[reference->parent].select;
    Rows rows = {0};
    if (select)
        query_run(select, NULL, forge->arena, &rows);
    for (size_t i = rows.count; i-- > 0;)
        if (can_refer(draft, reference, settled, rows_at(&rows, i)))
            return rows_at(&rows, i);
    return NULL;
}

static const Value *new_parent(Forge *forge, const Draft *draft, const Reference *reference,
                               const bool *settled) {
    Plot *plot = &forge->farm->plots[reference->parent];
    if (!plot->fillable || forge->depth >= DEEPEST_PARENT || forge_crop(forge, plot)->failures > 2)
        return NULL;
    const Draft parent = draft_new(forge, plot);
    for (size_t i = 0; i < reference->columns.count; i++) {
        const size_t target = reference->targets.items[i];
        Field *field = &plot->fields[target];
        parent.fixed[target] =
            settled[reference->columns.items[i]] || (field->nullable && !field->refers);
        if (parent.fixed[target])
            parent.row[target] = settled[reference->columns.items[i]]
                                     ? draft->row[reference->columns.items[i]]
                                     : forge_fresh_value(forge, plot, field);
    }
    forge->depth++;
    const bool planted = draft_fill(forge, &parent) && draft_plant(forge, &parent, EDIT_INSERT);
    forge->depth--;
    return planted && can_refer(draft, reference, settled, parent.row) ? parent.row : NULL;
}

static bool link(Forge *forge, const Draft *draft, const Reference *reference, bool *settled,
                 Linking linking) {
    const Value *parent = NULL;
    if (linking == LINK_ANY)
        parent = known_parent(forge, draft, reference, settled);
    if (!parent && linking != LINK_NONE) {
        /* While its parents are made the row counts as there, which lets a cycle close. */
        Crop *crop = forge_crop(forge, draft->plot);
        const size_t position = crop->rows.count;
        PUSH(forge->arena, &crop->rows, draft->row);
        parent = reference->parent == draft->plot->index && !reference->optional
                     ? known_parent(forge, draft, reference, settled)
                     : NULL;
        parent = parent ? parent : new_parent(forge, draft, reference, settled);
        memmove(crop->rows.items + position, crop->rows.items + position + 1,
                (--crop->rows.count - position) * sizeof(Row));
        parent = parent ? parent : stored_parent(forge, draft, reference, settled);
    }
    bool linked = parent != NULL;
    for (size_t i = 0; i < reference->columns.count; i++) {
        const size_t column = reference->columns.items[i];
        Field *field = &draft->plot->fields[column];
        if (parent) {
            Value target = parent[reference->targets.items[i]];
            draft->row[column] = target;
            if (reference->folds && reference->columns.count == 1 && !settled[column] &&
                forge_chance(forge, forge->style.odd / 2))
                field_vary(forge->arena, field, VARIANT_CAPITAL, &target, &draft->row[column]);
        } else if (!settled[column]) {
            draft->row[column] = field->nullable ? (Value){0} : forge_plain(forge, field, 1);
        }
        linked |= draft->row[column].type == VALUE_NULL;
        settled[column] |= parent || field->nullable;
    }
    return linked;
}

static void orphan(Forge *forge, const Draft *draft, const Reference *reference) {
    enum { UNUSED_KEY = 500 };
    Field *targets = forge->farm->plots[reference->parent].fields;
    for (size_t i = 0; targets && i < reference->columns.count; i++)
        draft->row[reference->columns.items[i]] =
            forge_plain(forge, &targets[reference->targets.items[i]], UNUSED_KEY);
}

bool draft_link(Forge *forge, const Draft *draft) {
    const Plot *plot = draft->plot;
    const size_t width = plot->table->columns.count;
    bool *settled = arena_clone(forge->arena, draft->fixed, width, width, sizeof(bool));
    /* Wide keys first: they choose the values that narrow ones share with them. */
    for (int wide = 1; wide >= 0; wide--)
        EACH (const Reference, reference, &plot->references) {
            if ((reference->columns.count > 1) != wide ||
                (reference->wished && forge_chance(forge, forge->style.strays)))
                continue;
            const bool unneeded = !plot->wanted || forge->depth > 2 ||
                                  (reference->parent == plot->index &&
                                   !forge_crop(forge, plot)->rows.count && forge->depth);
            const bool empty =
                reference->optional &&
                (unneeded || (forge_is_lively(forge, plot, reference->columns.items[0]) &&
                              forge_chance(forge, forge->style.nulls)));
            const bool fresh = !forge->depth && forge_chance(forge, forge->style.fresh_parents);
            if (!link(forge, draft, reference, settled,
                      empty   ? LINK_NONE
                      : fresh ? LINK_NEW
                              : LINK_ANY) &&
                !link(forge, draft, reference, settled, LINK_ANY))
                return false;
            if (!forge->depth && forge_chance(forge, forge->style.orphans))
                orphan(forge, draft, reference);
        }
    return true;
}

/* Where the SQL looks for one parent by its key, the child chooses and the parent follows. */
static bool link_to_sought(Forge *forge, const Draft *draft, size_t column) {
    const Field *field = &draft->plot->fields[column];
    const Reference *only = NULL;
    EACH (const Reference, reference, &draft->plot->references) {
        if (!indexes_contain(&reference->columns, column))
            continue;
        if (only || reference->columns.count > 1)
            return false;
        only = reference;
    }
    const Value key = field->clues.compared.items[forge_pick(forge, field->clues.compared.count)];
    const Value old = draft->row[column];
    if (!only || key.type != (field->domain == DOMAIN_INTEGER ? VALUE_INTEGER : VALUE_TEXT) ||
        (key.type == VALUE_INTEGER && key.integer <= 0) || !field_fits(field, key))
        return false;
    bool *settled = NEW_ARRAY(forge->arena, bool, draft->plot->table->columns.count);
    settled[column] = true;
    draft->row[column] = key;
    const bool linked = link(forge, draft, only, settled, LINK_ANY);
    draft->row[column] = linked ? draft->row[column] : old;
    return linked;
}

bool draft_relink(Forge *forge, const Draft *draft, size_t column, bool fresh) {
    /* The parent that is sought may be the very seeded row that this candidate does without. */
    if (!fresh && !forge->style.edits_seeds && draft->plot->fields[column].clues.compared.count &&
        forge_chance(forge, 50) && link_to_sought(forge, draft, column))
        return true;
    const size_t width = draft->plot->table->columns.count;
    bool *settled = arena_clone(forge->arena, draft->fixed, width, width, sizeof(bool));
    bool linked = true;
    bool first = true;
    EACH (const Reference, reference, &draft->plot->references) {
        if (!indexes_contain(&reference->columns, column))
            continue;
        const bool empty = !fresh && first && reference->optional && forge_chance(forge, 45);
        const bool made = first && (fresh || forge_chance(forge, 8));
        linked = linked && link(forge, draft, reference, settled,
                                empty  ? LINK_NONE
                                : made ? LINK_NEW
                                       : LINK_ANY);
        first = false;
    }
    /* Keys that share a column with a changed one must follow it. */
    EACH (const Reference, reference, &draft->plot->references) {
        bool shares = false;
        EACH (const size_t, other, &reference->columns)
            shares |= settled[*other] && !draft->fixed[*other];
        if (linked && shares && !indexes_contain(&reference->columns, column))
            linked = link(forge, draft, reference, settled, LINK_ANY);
    }
    return linked;
}
