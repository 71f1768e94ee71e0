/* Fills one row, and repairs it until SQLite takes it. */
#include "forge.h"

#include <string.h>

enum { PLANT_ATTEMPTS = 24, LEAF_ATTEMPTS = 40, TREE_ATTEMPTS = 8, PLAIN_RANGE = 40 };

Draft draft_new(Forge *forge, Plot *plot) {
    const size_t width = plot->table->columns.count + 1;
    return (Draft){plot, NEW_ARRAY(forge->arena, Value, width),
                   NEW_ARRAY(forge->arena, bool, width)};
}

/* Hands out every sought and odd value in turn, over all candidates. */
static bool deal(Forge *forge, Field *field, Value *value) {
    const bool sought = field->sought.count && (!field->odd.count || forge_chance(forge, 55));
    const ValueList *values = sought ? &field->sought : &field->odd;
    if (values->count)
        *value = values->items[field->dealt[sought]++ % values->count];
    return values->count > 0;
}

static bool borrow(Forge *forge, const Draft *draft, const Field *field, Value *value) {
    const Peer peer = field->peers.items[forge_pick(forge, field->peers.count)];
    const Crop *crop = &forge->crops[peer.table];
    const bool own = peer.table == draft->plot->index && forge_chance(forge, 50);
    if (!own && !crop->rows.count)
        return false;
    Value borrowed =
        (own ? draft->row : crop->rows.items[forge_pick(forge, crop->rows.count)])[peer.column];
    Value near = borrowed;
    if (forge->style.odd && forge_chance(forge, 15))
        field_vary(forge->arena, field, 1 + forge_pick(forge, 2), &borrowed, &near);
    if (near.type == VALUE_NULL || !field_fits(field, near))
        return false;
    *value = near;
    return true;
}

static Value styled_value(Forge *forge, const Draft *draft, Field *field, size_t serial) {
    const Style *style = &forge->style;
    const Plot *plot = draft->plot;
    const bool lively = forge_is_lively(forge, plot, field->position);
    Value value = {0};
    if (field->nullable && lively &&
        forge_chance(forge, field->is_key ? style->nulls / 3 : style->nulls))
        return value;
    if (field->peers.count && !field->is_key && forge_chance(forge, style->aimed / 2) &&
        borrow(forge, draft, field, &value))
        return value;
    if (plot->keen && lively && forge_chance(forge, field->is_key ? style->odd / 3 : style->odd) &&
        deal(forge, field, &value))
        return value;
    if (field->position == plot->table->rowid_column && !field->confined)
        return forge_next_key(forge, plot);
    if (style->crowded && !field->is_key)
        return forge_plain(forge, field, 1 + forge_pick(forge, 2));
    return forge_plain(
        forge, field, field->unique || !style->aimed ? serial : 1 + forge_pick(forge, PLAIN_RANGE));
}

/* Redraws columns toward a row that the predicate leaves out: one that fails each side of an OR. */
static void evade(Forge *forge, const Draft *draft, const Predicate *predicate) {
    if (predicate->any && !predicate->test) {
        EACH (const Predicate, part, &predicate->parts)
            evade(forge, draft, part);
        return;
    }
    for (size_t attempt = 0;
         attempt < LEAF_ATTEMPTS / 2 && predicate_holds(predicate, forge->arena, draft->row);
         attempt++)
        draft_redraw(forge, draft,
                     predicate->columns.items[forge_pick(forge, predicate->columns.count)], false);
}

bool draft_fill(Forge *forge, const Draft *draft) {
    Plot *plot = draft->plot;
    const size_t serial = ++forge_crop(forge, plot)->serial;
    for (size_t c = 0; c < plot->table->columns.count; c++) {
        Field *field = &plot->fields[c];
        if (draft->fixed[c] || field->column->generated)
            continue;
        if (!field->refers)
            draft->row[c] = styled_value(forge, draft, field, serial);
        /* Where a CHECK says which parents will do, the child chooses and the parent follows. */
        if (field->refers && field->confined && !field->nullable) {
            draft->row[c] = forge_plain(
                forge, field, field->is_key ? serial : 1 + forge_pick(forge, PLAIN_RANGE));
            draft->fixed[c] = true;
        }
    }
    if (!draft_link(forge, draft))
        return false;
    for (size_t round = 0; plot->aims.count && round < 3 && forge_chance(forge, forge->style.aimed);
         round++) {
        const Predicate *aim = &plot->aims.items[forge_pick(forge, plot->aims.count)];
        if (aim->any && !aim->test && forge_chance(forge, 30)) {
            evade(forge, draft, aim);
            continue;
        }
        /* A near miss: all of the condition holds but for one column. */
        if (draft_satisfy(forge, draft, aim) && forge_chance(forge, 20))
            draft_redraw(forge, draft, aim->columns.items[forge_pick(forge, aim->columns.count)],
                         false);
    }
    return true;
}

bool draft_redraw(Forge *forge, const Draft *draft, size_t column, bool fresh) {
    Field *field = &draft->plot->fields[column];
    Value *cell = &draft->row[column];
    if (draft->fixed[column] || field->column->generated || !forge->effort)
        return false;
    forge->effort--;
    if (field->refers)
        return draft_relink(forge, draft, column, fresh);
    const size_t roll = fresh ? 0 : 1 + forge_pick(forge, 10);
    if (roll >= 9 && field->nullable)
        *cell = (Value){0};
    else if (roll >= 4 && field->sought.count)
        *cell =
            field->sought
                .items[forge_pick(forge, forge_chance(forge, 50) && field->clues.compared.count &&
                                                 field->clues.compared.count < field->sought.count
                                             ? field->clues.compared.count
                                             : field->sought.count)];
    else if (roll >= 3 && field->odd.count && forge_chance(forge, 60))
        *cell = field->odd.items[forge_pick(forge, field->odd.count)];
    else if (fresh || field->is_key)
        *cell = forge_fresh_value(forge, draft->plot, field);
    else
        *cell = forge_plain(forge, field, 1 + forge_pick(forge, PLAIN_RANGE));
    return true;
}

/* One move toward a leaf: compute the column that it defines, take a neighbour's value for a
 * comparison between columns, or draw anew. */
static void nudge(Forge *forge, const Draft *draft, const Predicate *leaf, bool first) {
    const size_t column = leaf->columns.items[forge_pick(forge, leaf->columns.count)];
    const size_t other = leaf->columns.items[forge_pick(forge, leaf->columns.count)];
    const Field *fields = draft->plot->fields;
    Rows result;
    if (leaf->formula && !fields[leaf->defined].refers && !draft->fixed[leaf->defined] &&
        (first || forge_chance(forge, 50)) &&
        query_run(leaf->formula, draft->row, forge->arena, &result) == DB_OK && result.count &&
        field_fits(&fields[leaf->defined], result.cells.items[0])) {
        draft->row[leaf->defined] = result.cells.items[0];
    } else if (other != column && fields[other].domain == fields[column].domain &&
               !fields[column].refers && !draft->fixed[column] && !fields[column].is_key &&
               draft->row[other].type != VALUE_NULL && forge_chance(forge, 40)) {
        Value model = draft->row[other];
        const ValueList *near = &fields[column].clues.nearby;
        const Value units = near->count && forge_chance(forge, 60)
                                ? near->items[forge_pick(forge, near->count)]
                                : (Value){0};
        field_vary(forge->arena, &fields[column], forge_pick(forge, 3), &model,
                   &draft->row[column]);
        if (units.type == VALUE_INTEGER && units.integer > INT64_MIN &&
            fields[column].domain != DOMAIN_BOOLEAN)
            draft->row[column] =
                field_offset(forge->arena, &fields[column], model,
                             forge_chance(forge, 50) ? units.integer : -units.integer);
    } else {
        draft_redraw(forge, draft, column, false);
    }
}

bool draft_satisfy(Forge *forge, const Draft *draft, const Predicate *predicate) {
    const size_t attempts = predicate->test ? LEAF_ATTEMPTS : TREE_ATTEMPTS;
    for (size_t attempt = 0; attempt < attempts && forge->effort; attempt++) {
        if (predicate_holds(predicate, forge->arena, draft->row))
            return true;
        forge->effort--;
        if (predicate->test)
            nudge(forge, draft, predicate, attempt == 0);
        else if (predicate->any)
            draft_satisfy(forge, draft,
                          &predicate->parts.items[forge_pick(forge, predicate->parts.count)]);
        else
            EACH (const Predicate, part, &predicate->parts)
                if (!draft_satisfy(forge, draft, part))
                    return false;
    }
    return predicate_holds(predicate, forge->arena, draft->row);
}

static bool collides(const Forge *forge, const Draft *draft, const UniqueKey *key) {
    EACH (const Row, other, &forge_crop(forge, draft->plot)->rows) {
        bool same = key->columns.count > 0;
        EACH (const size_t, column, &key->columns)
            same = same && draft->row[*column].type != VALUE_NULL &&
                   value_compare(draft->row[*column], (*other)[*column]) == 0;
        if (same)
            return true;
    }
    return false;
}

/* Changes one column of each key that is taken, so that a twin stays as close as it can. With
 * `suspect`, SQLite has found a collision that plain comparison does not see. */
static void part_twins(Forge *forge, const Draft *draft, bool suspect) {
    EACH (const UniqueKey, key, &draft->plot->table->unique_keys) {
        if (!key->columns.count ||
            (suspect ? forge_chance(forge, 40) : key->partial || !collides(forge, draft, key)))
            continue;
        const size_t column = key->columns.items[forge_pick(forge, key->columns.count)];
        draft_redraw(forge, draft, column, true);
    }
}

static bool repair(Forge *forge, const Draft *draft) {
    bool legal = false;
    for (size_t round = 0; !legal && round < TREE_ATTEMPTS; round++) {
        legal = true;
        EACH (const Predicate, rule, &draft->plot->rules)
            if (!predicate_holds(rule, forge->arena, draft->row)) {
                legal = false;
                if (!draft_satisfy(forge, draft, rule) && round > 1)
                    return false;
            }
    }
    return legal;
}

bool draft_plant(Forge *forge, const Draft *draft, EditKind kind) {
    Plot *plot = draft->plot;
    Crop *crop = forge_crop(forge, plot);
    const size_t width = plot->table->columns.count;
    const Edit edit = {kind, plot->table, draft->row, NULL};
    /* A table that took rows before is full, or this row is hopeless: don't insist. */
    const size_t attempts = crop->rows.count ? PLANT_ATTEMPTS / 4 : PLANT_ATTEMPTS;
    for (size_t attempt = 0; attempt < attempts && forge->effort; attempt++) {
        part_twins(forge, draft, false);
        repair(forge, draft);
        if (plot->rowid_matters)
            draft->row[width] = forge_next_key(forge, plot);
        const DbStatus status = trial_apply(forge->trial, &edit);
        if (status == DB_EXHAUSTED) {
            forge->effort = 0;
            forge->farm->endless = forge->edits.count ? forge->farm->endless : plot->table;
        } else if (status == DB_OK) {
            if (kind == EDIT_INSERT)
                PUSH(forge->arena, &crop->rows, draft->row);
            PUSH(forge->arena, &forge->edits, edit);
            crop->failures = 0;
            return true;
        }
        /* A trigger's RAISE(ROLLBACK) has taken the rows so far with it. */
        if (!db_in_transaction(forge->farm->db))
            forge_reload(forge);
        const bool collided = strstr(db_message(forge->farm->db), "UNIQUE") != NULL;
        if (collided)
            part_twins(forge, draft, true);
        for (size_t c = 0; c < width && (!collided || attempt > 1); c++)
            if (forge_chance(forge, attempt % 2 ? 25 : 60))
                draft_redraw(forge, draft, c, attempt % 4 == 0 && !plot->fields[c].refers);
    }
    crop->failures++;
    return false;
}
