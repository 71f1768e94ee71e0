#include "lineage.h"

static void raise_reach(Deploy *deploy, size_t table, Reach reach) {
    if (table != NONE && deploy->reach[table] < reach)
        deploy->reach[table] = reach;
}

static void reach_table(Deploy *deploy, const LiveTable *table, Reach reach) {
    if (table)
        raise_reach(deploy, table->base_table, reach);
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

static void note_reach(Deploy *deploy, const Statement *statement) {
    const Shape *shape = &statement->shape;
    reach_table(deploy, statement->target, reach_of_verb(shape));
    const bool reads_rows = shape->verb != VERB_DROP && !is_plain_index(shape);
    if (shape->verb == VERB_CREATE && shape->object == OBJECT_INDEX && reads_rows)
        reach_table(deploy, statement->target, REACH_READ);
    EACH (const Access, access, &statement->description.accesses) {
        const Reach reach = access->kind >= ACCESS_UPDATE ? REACH_CHANGED
                            : reads_rows                  ? REACH_READ
                                                          : REACH_NAMED;
        reach_table(deploy, deploy_live_table(deploy, access->table), reach);
    }
    if (shape->verb == VERB_DROP)
        for (size_t i = 0; i < deploy->before.objects.count; i++) {
            const SchemaObject *object = &deploy->before.objects.items[i];
            if (object->kind == shape->object && name_equal(object->name, shape->name))
                raise_reach(deploy, deploy_old_table(deploy, object->table), REACH_NAMED);
        }
    /* VACUUM may renumber the rowids that a full-text index relies on. */
    if (token_is(shape->all.begin, "VACUUM"))
        EACH (const Table, table, &deploy->before.tables)
            if (table_is_full_text(table))
                raise_reach(deploy, deploy_old_table(deploy, table->name), REACH_CHANGED);
}

static bool study_step(Arena *arena, Deploy *deploy, size_t index) {
    const Step *step = &deploy->arm->steps.items[index];
    Db *db = deploy->after_db;
    PUSH(arena, &deploy->statements,
         (Statement){.step = step,
                     .shape = shape_read(arena, step->sql ? step->sql : ""),
                     .foreign_keys = db_enforces_foreign_keys(db),
                     .in_transaction = db_in_transaction(db)});
    Statement *statement = &deploy->statements.items[index];
    const Shape *shape = &statement->shape;
    if (shape->verb != VERB_PRAGMA)
        statement->target = deploy_live_table(deploy, shape->table ? shape->table : shape->name);
    /* Merely compiling a pragma can set it, and an ALTER has nothing to tell. */
    if (shape->verb <= VERB_DROP && step->kind != STEP_REFUSED)
        db_describe(db, arena, step->sql, &statement->description);
    statement->mentions = deploy_mentions(arena, deploy, &statement->description, true);
    const Tracer tracer = {arena, deploy, db, statement, index};
    const Pending pending = lineage_before(&tracer);
    note_reach(deploy, statement);
    if (!steps_run(db, arena, &(StepList){.items = &deploy->arm->steps.items[index], .count = 1},
                   &deploy->failure)) {
        deploy->failure.step = index;
        return false;
    }
    lineage_after(&tracer, &pending);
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
                     (Mention){column->name, origin->table, origin->column});
}

/* Makes the live tables agree with the schema that really stands, for what no statement showed:
 * an executor's work, a rolled back transaction, an edit of sqlite_master, a temporary table. */
static void reconcile(Arena *arena, Deploy *deploy) {
    EACH (const LiveTableRef, table, &deploy->tables)
        if ((*table)->name && !schema_table(&deploy->after, (*table)->name))
            (*table)->name = NULL;
    EACH (const Table, real, &deploy->after.tables) {
        LiveTable *table = deploy_live_table(deploy, real->name);
        if (!table)
            table = tables_add(arena, deploy, real->name, deploy->statements.count);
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

static bool study_executor(Arena *arena, Deploy *deploy, Error *error) {
    const Arm *arm = deploy->arm;
    Image after = {0};
    deploy->failure.status =
        arm->executor->apply(arm->executor, arena, arm->base, &after, &deploy->failure.message);
    deploy->failed = deploy->failure.status != DB_OK;
    deploy->after_db = db_open(arm->driver, deploy->failed ? &arm->base : &after, error);
    for (size_t i = 0; i < deploy->before.tables.count; i++)
        deploy->reach[i] = REACH_CHANGED;
    return deploy->after_db != NULL;
}

static bool study_steps(Arena *arena, Deploy *deploy, Error *error) {
    const Arm *arm = deploy->arm;
    deploy->after_db = db_open(arm->driver, &arm->base, error);
    if (!deploy->after_db)
        return false;
    for (size_t i = 0; i < arm->steps.count && !deploy->failed; i++)
        deploy->failed = !study_step(arena, deploy, i);
    deploy->uncommitted = db_in_transaction(deploy->after_db);
    if (deploy->uncommitted)
        db_run(deploy->after_db, "ROLLBACK");
    EACH (Statement, statement, &deploy->statements)
        mention_defined_columns(arena, statement);
    return true;
}

bool deploy_study(Arena *arena, const Arm *arm, Deploy *deploy, Error *error) {
    *deploy = (Deploy){.arm = arm, .before_db = db_open(arm->driver, &arm->base, error)};
    if (!deploy->before_db || !schema_read(deploy->before_db, arena, &deploy->before, error))
        return false;
    deploy->reach = NEW_ARRAY(arena, Reach, deploy->before.tables.count);
    tables_start(arena, deploy);
    if (!(arm->executor ? study_executor : study_steps)(arena, deploy, error))
        return false;
    if (deploy->failed || deploy->uncommitted) {
        deploy->after = deploy->before;
        return true;
    }
    if (!schema_reread(deploy->after_db, arena, &deploy->before, &deploy->after, error))
        return false;
    reconcile(arena, deploy);
    return true;
}

void deploy_close(Deploy *deploy) {
    db_close(deploy->before_db);
    db_close(deploy->after_db);
}
