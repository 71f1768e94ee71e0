/* Assumptions that other rows decide, met once all of a candidate's rows are there. */
#include "forge.h"

enum { MENDING_ROUNDS = 6 };

/* For "each order has a line": a child in each table that the assumption names. */
static void plant_children(Forge *forge, const Plot *parent, const LateRule *rule,
                           const Value *row) {
    for (size_t t = 0; t < forge->farm->count; t++) {
        Plot *plot = &forge->farm->plots[t];
        EACH (const Reference, reference, &plot->references) {
            if (reference->parent != parent->index || plot == parent ||
                !span_mentions(rule->where, plot->table->name))
                continue;
            const Draft child = draft_new(forge, plot);
            for (size_t i = 0; i < reference->columns.count; i++) {
                child.row[reference->columns.items[i]] = row[reference->targets.items[i]];
                child.fixed[reference->columns.items[i]] = true;
            }
            if (draft_fill(forge, &child))
                draft_plant(forge, &child, EDIT_INSERT);
        }
    }
}

static Value surplus_of(const Forge *forge, const Predicate *leaf, const Value *row) {
    Rows rows;
    const bool known = query_run(leaf->surplus, row, forge->arena, &rows) == DB_OK && rows.count;
    return known ? rows.cells.items[0] : (Value){0};
}

/* For "the splits of a transaction add up to zero": one row makes up the difference, and the next
 * row of its group finds none left. Says whether the equation holds. */
static bool balance(Forge *forge, const Plot *plot, const Predicate *leaf, const Value *stored,
                    Row row) {
    const Value surplus =
        leaf->surplus && !leaf->formula ? surplus_of(forge, leaf, row) : (Value){0};
    if (surplus.type != VALUE_INTEGER || surplus.integer == INT64_MIN)
        return false;
    for (size_t i = 0; surplus.integer && i < leaf->columns.count * 2; i++) {
        const size_t column = leaf->columns.items[i / 2];
        const Field *field = &plot->fields[column];
        Row changed = row_copy(forge, plot, stored);
        changed[column] = field_offset(forge->arena, field, stored[column],
                                       i % 2 ? surplus.integer : -surplus.integer);
        if (field->unique || field->refers || !field_fits(field, changed[column]) ||
            trial_apply(forge->trial, &(Edit){EDIT_UPDATE, plot->table, changed, stored}) != DB_OK)
            continue;
        if (value_identical(surplus_of(forge, leaf, changed), value_integer(0))) {
            row[column] = changed[column];
            return true;
        }
        trial_apply(forge->trial,
                    &(Edit){EDIT_UPDATE, plot->table, row_copy(forge, plot, stored), changed});
    }
    return !surplus.integer;
}

/* Redraws the rows that break the rule, then gives them children, and at last lists them as
 * hopeless. Says whether there were any. */
static bool mend_rule(Forge *forge, Plot *plot, const LateRule *rule, size_t round,
                      IndexList *hopeless) {
    Rows rows = {0};
    query_run(rule->violators, NULL, forge->arena, &rows);
    for (size_t i = 0; i < rows.count; i++) {
        const size_t edit = edits_find(&forge->edits, plot->table, rows_at(&rows, i));
        if (edit == NONE) {
            const Edit removal = {EDIT_DELETE, plot->table,
                                  row_copy(forge, plot, rows_at(&rows, i)), rows_at(&rows, i)};
            PUSH(forge->arena, &forge->edits, removal);
        } else if (round == 0) {
            Draft draft = draft_new(forge, plot);
            draft.row = forge->edits.items[edit].row;
            for (size_t c = 0; c < plot->table->columns.count; c++)
                draft.fixed[c] = plot->fields[c].unique || plot->fields[c].refers;
            if (!balance(forge, plot, &rule->predicate, rows_at(&rows, i), draft.row))
                draft_satisfy(forge, &draft, &rule->predicate);
        } else if (round == 1) {
            plant_children(forge, plot, rule, rows_at(&rows, i));
        } else {
            PUSH(forge->arena, hopeless, edit);
            /* Of two rows that exclude each other, one may stay. */
            i += round < MENDING_ROUNDS - 2;
        }
    }
    return rows.count > 0;
}

void forge_mend(Forge *forge) {
    bool broken = true;
    for (size_t round = 0; broken && round < MENDING_ROUNDS; round++) {
        IndexList hopeless = {0};
        broken = false;
        for (size_t t = 0; t < forge->farm->count; t++)
            EACH (const LateRule, rule, &forge->farm->plots[t].late_rules)
                broken |= mend_rule(forge, &forge->farm->plots[t], rule, round, &hopeless);
        bool *gone = NEW_ARRAY(forge->arena, bool, forge->edits.count);
        EACH (const size_t, edit, &hopeless)
            gone[*edit] = true;
        if (hopeless.count)
            forge->edits = edits_without(forge->farm, forge->arena, &forge->edits, gone);
        if (broken)
            forge_reload(forge);
    }
}
