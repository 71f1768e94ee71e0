#include "forge.h"

#include <string.h>

enum {
    DEEPEST_PARENT = 24,
    PLANT_ATTEMPTS = 24,
    LEAF_ATTEMPTS = 40,
    TREE_ATTEMPTS = 8,
    PLAIN_RANGE = 40
};

static bool chance(Forge *forge, unsigned percent) {
    return percent && random_chance(&forge->random, percent);
}

size_t forge_pick(Forge *forge, size_t bound) {
    return random_below(&forge->random, bound);
}

static Crop *crop_of(const Forge *forge, const Plot *plot) {
    return &forge->crops[plot->index];
}

Draft draft_new(Forge *forge, Plot *plot) {
    const size_t width = plot->table->columns.count + 1;
    return (Draft){plot, NEW_ARRAY(forge->arena, Value, width),
                   NEW_ARRAY(forge->arena, bool, width)};
}

Row row_copy(const Forge *forge, const Plot *plot, const Value *row) {
    const size_t width = plot->table->columns.count + 1;
    return arena_clone(forge->arena, row, width, width, sizeof *row);
}

static Value plain(const Forge *forge, Field *field, size_t n) {
    return field_plain(forge->farm->arena, field, n);
}

/* Keys rise, with gaps where rows were deleted. */
static Value next_key(Forge *forge, const Plot *plot) {
    Crop *crop = crop_of(forge, plot);
    crop->last_key += 1 + (chance(forge, 40) ? (int64_t)forge_pick(forge, 3) : 0);
    return value_integer(crop->last_key);
}

static Value fresh_value(Forge *forge, const Plot *plot, Field *field) {
    if (field->position == plot->table->rowid_column && !field->confined)
        return next_key(forge, plot);
    return plain(forge, field, ++crop_of(forge, plot)->serial);
}

/* Hands out every sought and odd value in turn, over all candidates. */
static bool deal(Forge *forge, Field *field, Value *value) {
    const bool sought = field->sought.count && (!field->odd.count || chance(forge, 55));
    const ValueList *values = sought ? &field->sought : &field->odd;
    if (values->count)
        *value = values->items[field->dealt[sought]++ % values->count];
    return values->count > 0;
}

static bool borrow(Forge *forge, const Draft *draft, const Field *field, Value *value) {
    const Peer peer = field->peers.items[forge_pick(forge, field->peers.count)];
    const Crop *crop = &forge->crops[peer.table];
    const bool own = peer.table == draft->plot->index && chance(forge, 50);
    if (!own && !crop->rows.count)
        return false;
    Value borrowed =
        (own ? draft->row : crop->rows.items[forge_pick(forge, crop->rows.count)])[peer.column];
    Value near = borrowed;
    if (forge->style.odd && chance(forge, 15))
        field_vary(forge->arena, field, 1 + forge_pick(forge, 2), &borrowed, &near);
    if (near.type == VALUE_NULL || !field_fits(field, near))
        return false;
    *value = near;
    return true;
}

static bool is_lively(const Forge *forge, const Plot *plot, size_t column) {
    Random random = {forge->salt + plot->index * 1000 + column};
    return random_chance(&random, forge->style.columns);
}

static Value styled_value(Forge *forge, const Draft *draft, Field *field, size_t serial) {
    const Style *style = &forge->style;
    const Plot *plot = draft->plot;
    const bool lively = is_lively(forge, plot, field->position);
    Value value = {0};
    if (field->nullable && lively && chance(forge, field->is_key ? style->nulls / 3 : style->nulls))
        return value;
    if (field->peers.count && !field->is_key && chance(forge, style->aimed / 2) &&
        borrow(forge, draft, field, &value))
        return value;
    if (plot->keen && lively && chance(forge, field->is_key ? style->odd / 3 : style->odd) &&
        deal(forge, field, &value))
        return value;
    if (field->position == plot->table->rowid_column && !field->confined)
        return next_key(forge, plot);
    if (style->crowded && !field->is_key)
        return plain(forge, field, 1 + forge_pick(forge, 2));
    return plain(forge, field,
                 field->unique || !style->aimed ? serial : 1 + forge_pick(forge, PLAIN_RANGE));
}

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
    if (!plot->fillable || forge->depth >= DEEPEST_PARENT || crop_of(forge, plot)->failures > 2)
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
                                     : fresh_value(forge, plot, field);
    }
    forge->depth++;
    const bool planted = draft_fill(forge, &parent) && draft_plant(forge, &parent, EDIT_INSERT);
    forge->depth--;
    return planted && can_refer(draft, reference, settled, parent.row) ? parent.row : NULL;
}

typedef enum { LINK_NONE, LINK_ANY, LINK_NEW } Linking;

static bool link(Forge *forge, const Draft *draft, const Reference *reference, bool *settled,
                 Linking linking) {
    const Value *parent = NULL;
    if (linking == LINK_ANY)
        parent = known_parent(forge, draft, reference, settled);
    if (!parent && linking != LINK_NONE) {
        /* While its parents are made the row counts as there, which lets a cycle close. */
        Crop *crop = crop_of(forge, draft->plot);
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
                chance(forge, forge->style.odd / 2))
                field_vary(forge->arena, field, VARIANT_CAPITAL, &target, &draft->row[column]);
        } else if (!settled[column]) {
            draft->row[column] = field->nullable ? (Value){0} : plain(forge, field, 1);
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
            plain(forge, &targets[reference->targets.items[i]], UNUSED_KEY);
}

static bool link_all(Forge *forge, const Draft *draft) {
    const Plot *plot = draft->plot;
    const size_t width = plot->table->columns.count;
    bool *settled = arena_clone(forge->arena, draft->fixed, width, width, sizeof(bool));
    /* Wide keys first: they choose the values that narrow ones share with them. */
    for (int wide = 1; wide >= 0; wide--)
        EACH (const Reference, reference, &plot->references) {
            if ((reference->columns.count > 1) != wide ||
                (reference->wished && chance(forge, forge->style.strays)))
                continue;
            const bool unneeded = !plot->wanted || forge->depth > 2 ||
                                  (reference->parent == plot->index &&
                                   !crop_of(forge, plot)->rows.count && forge->depth);
            const bool empty = reference->optional &&
                               (unneeded || (is_lively(forge, plot, reference->columns.items[0]) &&
                                             chance(forge, forge->style.nulls)));
            const bool fresh = !forge->depth && chance(forge, forge->style.fresh_parents);
            if (!link(forge, draft, reference, settled,
                      empty   ? LINK_NONE
                      : fresh ? LINK_NEW
                              : LINK_ANY) &&
                !link(forge, draft, reference, settled, LINK_ANY))
                return false;
            if (!forge->depth && chance(forge, forge->style.orphans))
                orphan(forge, draft, reference);
        }
    return true;
}

bool draft_fill(Forge *forge, const Draft *draft) {
    Plot *plot = draft->plot;
    const size_t serial = ++crop_of(forge, plot)->serial;
    for (size_t c = 0; c < plot->table->columns.count; c++) {
        Field *field = &plot->fields[c];
        if (draft->fixed[c] || field->column->generated)
            continue;
        if (!field->refers)
            draft->row[c] = styled_value(forge, draft, field, serial);
        /* Where a CHECK says which parents will do, the child chooses and the parent follows. */
        if (field->refers && field->confined && !field->nullable) {
            draft->row[c] =
                plain(forge, field, field->is_key ? serial : 1 + forge_pick(forge, PLAIN_RANGE));
            draft->fixed[c] = true;
        }
    }
    if (!link_all(forge, draft))
        return false;
    for (size_t round = 0; plot->aims.count && round < 3 && chance(forge, forge->style.aimed);
         round++) {
        const Predicate *aim = &plot->aims.items[forge_pick(forge, plot->aims.count)];
        /* A near miss: all of the condition holds but for one column. */
        if (draft_satisfy(forge, draft, aim) && chance(forge, 20))
            draft_redraw(forge, draft, aim->columns.items[forge_pick(forge, aim->columns.count)],
                         false);
    }
    return true;
}

static bool relink(Forge *forge, const Draft *draft, size_t column, bool fresh) {
    const size_t width = draft->plot->table->columns.count;
    bool *settled = arena_clone(forge->arena, draft->fixed, width, width, sizeof(bool));
    bool linked = true;
    bool first = true;
    EACH (const Reference, reference, &draft->plot->references) {
        if (!indexes_contain(&reference->columns, column))
            continue;
        const bool empty = !fresh && first && reference->optional && chance(forge, 45);
        const bool made = first && (fresh || chance(forge, 8));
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

bool draft_redraw(Forge *forge, const Draft *draft, size_t column, bool fresh) {
    Field *field = &draft->plot->fields[column];
    Value *cell = &draft->row[column];
    if (draft->fixed[column] || field->column->generated || !forge->effort)
        return false;
    forge->effort--;
    if (field->refers)
        return relink(forge, draft, column, fresh);
    const size_t roll = fresh ? 0 : 1 + forge_pick(forge, 10);
    if (roll >= 9 && field->nullable)
        *cell = (Value){0};
    else if (roll >= 4 && field->sought.count)
        *cell =
            field->sought
                .items[forge_pick(forge, chance(forge, 50) && field->clues.compared.count &&
                                                 field->clues.compared.count < field->sought.count
                                             ? field->clues.compared.count
                                             : field->sought.count)];
    else if (roll >= 3 && field->odd.count && chance(forge, 60))
        *cell = field->odd.items[forge_pick(forge, field->odd.count)];
    else if (fresh || field->is_key)
        *cell = fresh_value(forge, draft->plot, field);
    else
        *cell = plain(forge, field, 1 + forge_pick(forge, PLAIN_RANGE));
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
        (first || chance(forge, 50)) &&
        query_run(leaf->formula, draft->row, forge->arena, &result) == DB_OK && result.count &&
        field_fits(&fields[leaf->defined], result.cells.items[0])) {
        draft->row[leaf->defined] = result.cells.items[0];
    } else if (other != column && fields[other].domain == fields[column].domain &&
               !fields[column].refers && !draft->fixed[column] && !fields[column].is_key &&
               draft->row[other].type != VALUE_NULL && chance(forge, 40)) {
        Value model = draft->row[other];
        const ValueList *near = &fields[column].clues.nearby;
        const Value units = near->count && chance(forge, 60)
                                ? near->items[forge_pick(forge, near->count)]
                                : (Value){0};
        field_vary(forge->arena, &fields[column], forge_pick(forge, 3), &model,
                   &draft->row[column]);
        if (units.type == VALUE_INTEGER && units.integer > INT64_MIN &&
            fields[column].domain != DOMAIN_BOOLEAN)
            draft->row[column] = field_offset(forge->arena, &fields[column], model,
                                              chance(forge, 50) ? units.integer : -units.integer);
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
    EACH (const Row, other, &crop_of(forge, draft->plot)->rows) {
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
            (suspect ? chance(forge, 40) : key->partial || !collides(forge, draft, key)))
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
    Crop *crop = crop_of(forge, plot);
    const size_t width = plot->table->columns.count;
    const Edit edit = {kind, plot->table, draft->row, NULL};
    /* A table that took rows before is full, or this row is hopeless: don't insist. */
    const size_t attempts = crop->rows.count ? PLANT_ATTEMPTS / 4 : PLANT_ATTEMPTS;
    for (size_t attempt = 0; attempt < attempts && forge->effort; attempt++) {
        part_twins(forge, draft, false);
        repair(forge, draft);
        if (plot->rowid_matters)
            draft->row[width] = next_key(forge, plot);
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
            if (chance(forge, attempt % 2 ? 25 : 60))
                draft_redraw(forge, draft, c, attempt % 4 == 0 && !plot->fields[c].refers);
    }
    crop->failures++;
    return false;
}

void forge_reload(Forge *forge) {
    trial_rehearse(forge->trial);
    EACH (const Edit, edit, &forge->edits)
        trial_apply(forge->trial, edit);
}
