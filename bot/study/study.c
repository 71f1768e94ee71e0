#include "lineage.h"

static void raise_reach(Study *study, size_t table, Reach reach) {
    if (table != NONE && study->reach[table] < reach)
        study->reach[table] = reach;
}

static void reach_table(Study *study, const LiveTable *table, Reach reach) {
    if (table)
        raise_reach(study, table->base_table, reach);
}

/* An index on plain columns cannot fail on any row. */
static bool is_plain_index(const Shape *shape) {
    const Span columns = span_inside(shape->all, span_find(shape->all, "("));
    return shape->verb == VERB_CREATE && shape->object == OBJECT_INDEX &&
           !token_is(shape->all.begin + 1, "UNIQUE") && !span_has(columns, "( -> ->>") &&
           !span_has(shape->where, "( -> ->>");
}

static Reach reach_of_verb(const Shape *shape) {
    switch (shape->verb) {
    case VERB_UPDATE:
    case VERB_DELETE:
    case VERB_DROP_COLUMN:
        return REACH_CHANGED;
    case VERB_INSERT:
        return shape->conflict >= CONFLICT_REPLACE ? REACH_CHANGED : REACH_READ;
    case VERB_DROP:
        return shape->object == OBJECT_TABLE ? REACH_CHANGED : REACH_NAMED;
    case VERB_ADD_COLUMN:
        return span_has(shape->source, "CHECK AS") ? REACH_READ : REACH_ALTERED;
    case VERB_REDEFINE_COLUMN:
    case VERB_ALTER:
        return REACH_READ;
    case VERB_RENAME_TABLE:
    case VERB_RENAME_COLUMN:
        return REACH_ALTERED;
    default:
        return REACH_NAMED;
    }
}

static void note_reach(Study *study, const Statement *statement) {
    const Shape *shape = &statement->shape;
    reach_table(study, statement->target, reach_of_verb(shape));
    const bool reads_rows = shape->verb != VERB_DROP && !is_plain_index(shape);
    if (shape->verb == VERB_CREATE && shape->object == OBJECT_INDEX && reads_rows)
        reach_table(study, statement->target, REACH_READ);
    EACH (const Access, access, &statement->description.accesses) {
        const Reach reach = access->kind >= ACCESS_UPDATE ? REACH_CHANGED
                            : reads_rows                  ? REACH_READ
                                                          : REACH_NAMED;
        reach_table(study, study_live_table(study, access->table), reach);
    }
    if (shape->verb == VERB_DROP)
        for (size_t i = 0; i < study->before.objects.count; i++) {
            const SchemaObject *object = &study->before.objects.items[i];
            if (object->kind == shape->object && name_equal(object->name, shape->name))
                raise_reach(study, study_old_table(study, object->table), REACH_NAMED);
        }
    /* While a temporary object hides a table, only SQLite knows which of them a name means. */
    if (shape->verb == VERB_CREATE && shape->temporary)
        reach_table(study, study_live_table(study, shape->name), REACH_CHANGED);
    /* VACUUM may renumber the rowids that a full-text index relies on. */
    if (token_is(shape->all.begin, "VACUUM"))
        EACH (const Table, table, &study->before.tables)
            if (table_is_full_text(table))
                raise_reach(study, study_old_table(study, table->name), REACH_CHANGED);
}

static bool is_schema_writable(Arena *arena, Db *db) {
    Rows rows;
    return db_query(db, arena, "PRAGMA writable_schema", &rows) != DB_OK ||
           (rows.count && rows.cells.items[0].integer);
}

static bool study_step(Arena *arena, Study *study, size_t index, bool undone) {
    const Step *step = &study->arm->steps.items[index];
    Db *db = study->after_db;
    PUSH(arena, &study->statements,
         (Statement){.step = step,
                     .shape = shape_read(arena, step->sql ? step->sql : ""),
                     .foreign_keys = db_enforces_foreign_keys(db),
                     .in_transaction = db_in_transaction(db)});
    Statement *statement = &study->statements.items[index];
    const Shape *shape = &statement->shape;
    if (shape->verb != VERB_PRAGMA)
        statement->target = study_live_table(study, shape->table ? shape->table : shape->name);
    const Tracer tracer = {arena, study, db, statement, index};
    statement_describe(&tracer);
    statement->mentions = study_mentions(arena, study, &statement->description, true);

    const Pending pending = lineage_before(&tracer);
    note_reach(study, statement);
    if (!steps_run(db, arena, &(StepList){.items = &study->arm->steps.items[index], .count = 1},
                   &study->failure)) {
        study->failure.step = index;
        return false;
    }
    if (!undone)
        lineage_after(&tracer, &pending);
    statement->unlocks_schema =
        name_contains(step->sql, "writable_schema") && is_schema_writable(arena, db);
    return true;
}

/* The names in a definition stand for whatever data its columns came to hold. */
static void mention_defined_columns(Arena *arena, Statement *statement) {
    const Verb verb = statement->shape.verb;
    if (!statement->target || (verb != VERB_CREATE && verb < VERB_ADD_COLUMN))
        return;
    EACH (const LiveColumn, column, &statement->target->columns)
        EACH (const Origin, origin, &column->origins)
            if (span_mentions(statement->shape.all, column->name))
                PUSH(arena, &statement->mentions,
                     (Mention){column->name, origin->table, origin->column,
                               origin->kind == FLOW_CONVERTED});
}

/* Makes the live tables agree with the schema that really stands, for what no statement showed:
 * an executor's work, an edit of sqlite_master, a temporary table. */
static void reconcile(Arena *arena, Study *study) {
    EACH (const LiveTableRef, table, &study->tables)
        if ((*table)->temporary || !schema_table(&study->after, (*table)->name))
            (*table)->name = NULL;
    EACH (const Table, real, &study->after.tables) {
        LiveTable *table = study_live_table(study, real->name);
        if (!table)
            table = tables_add(arena, study, real->name, study->statements.count);
        table->name = real->name;
        const LiveTable followed = *table;
        table->columns.count = table->columns.capacity = 0;
        EACH (const Column, column, &real->columns) {
            const size_t known = live_column(&followed, column->name);
            PUSH(arena, &table->columns,
                 known == NONE ? (LiveColumn){.name = column->name, .base_column = NONE}
                               : followed.columns.items[known]);
        }
    }
}

static bool study_executor(Arena *arena, Study *study, Error *error) {
    const Arm *arm = study->arm;
    Image after = {0};
    study->failure.status =
        arm->executor->apply(arm->executor, arena, arm->base, &after, &study->failure.message);
    study->failed = study->failure.status != DB_OK;
    study->after_db = db_open(arm->driver, study->failed ? &arm->base : &after, error);
    for (size_t i = 0; i < study->before.tables.count; i++)
        study->reach[i] = REACH_CHANGED;
    return study->after_db != NULL;
}

static bool study_steps(Arena *arena, Study *study, Error *error) {
    const Arm *arm = study->arm;
    const uint64_t started = db_total_work();
    const bool *undone = steps_undone(arena, &arm->steps);
    study->after_db = db_open(arm->driver, &arm->base, error);
    if (!study->after_db)
        return false;
    for (size_t i = 0; i < arm->steps.count && !study->failed; i++)
        study->failed = !study_step(arena, study, i, undone[i]);
    study->work = db_total_work() - started;
    study->uncommitted = db_in_transaction(study->after_db);
    EACH (Statement, statement, &study->statements)
        mention_defined_columns(arena, statement);
    return (study->after_db = db_reconnect(study->after_db, error)) != NULL;
}

bool study_open(Arena *arena, const Arm *arm, Study *study, Error *error) {
    *study = (Study){.arm = arm, .before_db = db_open(arm->driver, &arm->base, error)};
    if (!study->before_db || !schema_read(study->before_db, arena, &study->before, error))
        return false;
    study->reach = NEW_ARRAY(arena, Reach, study->before.tables.count);
    tables_start(arena, study);
    if (!(arm->executor ? study_executor : study_steps)(arena, study, error))
        return false;
    if (study->failed || study->uncommitted) {
        study->after = study->before;
        return true;
    }
    if (!schema_reread(study->after_db, arena, &study->before, &study->after, error))
        return false;
    reconcile(arena, study);
    return true;
}

void study_close(Study *study) {
    db_close(study->before_db);
    db_close(study->after_db);
}
