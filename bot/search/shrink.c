#include "shrink.h"

#include <string.h>

/* A fault that takes more rows than this is about their number, not about any one of them. */
enum { MOST_EXAMINED = 256 };

bool shrink_try(Shrinker *shrinker, const EditList *edits) {
    if (shrinker->farm->last_trial && shrinker->farm->trials >= shrinker->farm->last_trial)
        return false;
    arena_clear(shrinker->scratch);
    shrinker->farm->trials++;

    const Outcome outcome =
        trial_run(shrinker->trial, shrinker->scratch, &(Input){.edits = *edits});
    /* The trial of an abort may stop short of the deploy's end. */
    if (shrinker->fault->kind == KIND_MIGRATION_FAILS && outcome.kind != OUTCOME_ABORTED)
        return false;
    const FaultList faults = judge_outcome(shrinker->judge, shrinker->scratch, &outcome);
    EACH (const Fault, fault, &faults)
        if (fault_same(fault, shrinker->fault)) {
            shrinker->edits = *edits;
            return true;
        }
    return false;
}

static bool try_keeping(Shrinker *shrinker, const bool *wanted, bool optional_parents) {
    const size_t count = shrinker->edits.count;
    bool *marks = arena_clone(shrinker->arena, wanted, count, count, sizeof(bool));
    edits_keep_parents(shrinker->farm, &shrinker->edits, marks, optional_parents);
    for (size_t i = 0; i < count; i++)
        marks[i] = !marks[i];
    const EditList kept = edits_without(shrinker->farm, shrinker->arena, &shrinker->edits, marks);
    return kept.count < count && shrink_try(shrinker, &kept);
}

bool shrink_to_culprits(Shrinker *shrinker, const Outcome *outcome) {
    const Fault *fault = shrinker->fault;
    if (fault->row == NONE)
        return false;
    const Table *table = shrinker->farm->plots[fault->table].table;
    const Rows *rows = judge_rows_before(shrinker->judge, outcome, fault->table);
    bool *wanted = NEW_ARRAY(shrinker->arena, bool, shrinker->edits.count);
    const size_t culprits[] = {fault->row,
                               fault->kind == KIND_DATA_DROPPED ? fault->other_row : NONE};
    for (size_t i = 0; i < COUNT_OF(culprits); i++) {
        const size_t edit = culprits[i] == NONE
                                ? NONE
                                : edits_find(&shrinker->edits, table, rows_at(rows, culprits[i]));
        if (edit != NONE)
            wanted[edit] = true;
    }
    if (try_keeping(shrinker, wanted, false))
        return culprits[1] == NONE;
    try_keeping(shrinker, wanted, true);
    return false;
}

static bool try_removing(Shrinker *shrinker, size_t from, size_t to) {
    bool *gone = NEW_ARRAY(shrinker->arena, bool, shrinker->edits.count);
    for (size_t i = from; i < to; i++)
        gone[i] = true;
    const EditList kept = edits_without(shrinker->farm, shrinker->arena, &shrinker->edits, gone);
    return kept.count < shrinker->edits.count && shrink_try(shrinker, &kept);
}

/* Most faults need only the rows of the table that they are named after, and their parents. */
static void keep_subject(Shrinker *shrinker) {
    enum { MANY = 16 };
    const char *subject = shrinker->fault->subject;
    const char *table = string_slice(shrinker->arena, subject, strcspn(subject, "."));
    bool *wanted = NEW_ARRAY(shrinker->arena, bool, shrinker->edits.count);
    bool any = false;
    for (size_t i = 0; i < shrinker->edits.count; i++)
        any |= wanted[i] = name_equal(shrinker->edits.items[i].table->name, table);
    if (any && shrinker->edits.count > MANY && !try_keeping(shrinker, wanted, false))
        try_keeping(shrinker, wanted, true);
}

/* Halves first: one run of rows with the parents that it needs, or all but that run. */
static void narrow(Shrinker *shrinker) {
    enum { FEW = 4 };
    for (size_t parts = 2; shrinker->edits.count > FEW && parts <= shrinker->edits.count &&
                           (parts <= FEW * FEW || shrinker->edits.count <= MOST_EXAMINED);) {
        const size_t count = shrinker->edits.count;
        bool shrank = false;
        for (size_t part = 0; !shrank && parts == 2 && part < parts; part++) {
            bool *wanted = NEW_ARRAY(shrinker->arena, bool, count);
            for (size_t i = part * count / parts; i < (part + 1) * count / parts; i++)
                wanted[i] = true;
            shrank = try_keeping(shrinker, wanted, true);
        }
        for (size_t part = parts; (!shrank || parts > 2) && part-- > 0;)
            shrank |= (part + 1) * count / parts <= shrinker->edits.count &&
                      try_removing(shrinker, part * count / parts, (part + 1) * count / parts);
        parts = shrank && parts == 2 ? 2 : shrinker->edits.count * 2 <= count ? parts : parts * 2;
    }
}

/* Lets the children of one row refer to `other` instead, and removes that row. */
static bool try_merging(Shrinker *shrinker, size_t index, const Value *other) {
    const Farm *farm = shrinker->farm;
    const Edit *merged = &shrinker->edits.items[index];
    const EditList copy = edits_copy(shrinker->arena, &shrinker->edits);
    bool referred = false;
    EACH (const Edit, child, &copy)
        EACH (const Reference, reference, &plot_of(farm, child)->references) {
            if (farm->plots[reference->parent].table != merged->table ||
                !row_refers(reference, child->row, merged->row))
                continue;
            referred = true;
            for (size_t i = 0; i < reference->columns.count; i++)
                child->row[reference->columns.items[i]] = other[reference->targets.items[i]];
        }
    bool *gone = NEW_ARRAY(shrinker->arena, bool, copy.count);
    gone[index] = true;
    const EditList kept = edits_without(farm, shrinker->arena, &copy, gone);
    return referred && shrink_try(shrinker, &kept);
}

static bool merge_one(Shrinker *shrinker) {
    const EditList edits = shrinker->edits;
    for (size_t i = edits.count; i-- > 0;) {
        const Rows *seeded = &plot_of(shrinker->farm, &edits.items[i])->seeded;
        if (edits.items[i].kind != EDIT_INSERT)
            continue;
        for (size_t other = 0; other < edits.count; other++)
            if (other != i && edits.items[other].table == edits.items[i].table &&
                edits.items[other].kind == EDIT_INSERT &&
                try_merging(shrinker, i, edits.items[other].row))
                return true;
        if (seeded->count && try_merging(shrinker, i, rows_at(seeded, 0)))
            return true;
    }
    return false;
}

void shrink_rows(Shrinker *shrinker) {
    enum { MOST_MERGED = 24 };
    keep_subject(shrinker);
    narrow(shrinker);
    for (bool shrank = shrinker->edits.count <= MOST_EXAMINED; shrank;) {
        shrank = false;
        for (size_t i = shrinker->edits.count; i-- > 0;)
            shrank |= i < shrinker->edits.count && try_removing(shrinker, i, i + 1);
        shrank = shrank || (shrinker->edits.count <= MOST_MERGED && merge_one(shrinker));
    }
}

static bool has_edit(const EditList *edits, const Table *table) {
    EACH (const Edit, edit, edits)
        if (edit->table == table)
            return true;
    return false;
}

void shrink_seeds(Shrinker *shrinker) {
    enum { FEW_SEEDS = 6 };
    const Farm *farm = shrinker->farm;
    size_t count = 0;
    for (size_t t = 0; t < farm->count; t++)
        count += farm->plots[t].seeded.count;
    /* Children first: later tables refer to earlier ones. */
    for (size_t t = farm->count; count <= FEW_SEEDS && t-- > 0;)
        for (size_t i = 0;
             has_edit(&shrinker->edits, farm->plots[t].table) && i < farm->plots[t].seeded.count;
             i++) {
            const Value *seeded = rows_at(&farm->plots[t].seeded, i);
            const size_t width = farm->plots[t].seeded.width;
            bool edited = false;
            EACH (const Edit, edit, &shrinker->edits)
                edited |= edit->seeded && edit->table == farm->plots[t].table &&
                          value_identical(edit->seeded[0], seeded[0]);
            EditList edits = edits_copy(shrinker->arena, &shrinker->edits);
            PUSH(shrinker->arena, &edits,
                 (Edit){EDIT_DELETE, farm->plots[t].table,
                        arena_clone(shrinker->arena, seeded, width, width, sizeof *seeded),
                        seeded});
            if (!edited)
                shrink_try(shrinker, &edits);
        }
}
