/* Runs a deploy on queries instead of rows: each table is a SELECT over the database before it.
 * The result is only a guess, which knows nothing of triggers, cascades or conflicts. */
#include "auditor.h"

typedef struct {
    const char *name;
    const char *value; /* over its table's `from`; NULL where it is unknown */
    bool written;
} Formula;

typedef struct {
    const char *name; /* NULL once it is dropped */
    const char *from; /* NULL while it is empty */
    LIST(Formula) columns;
    bool stored; /* it still is the old table of its name */
    bool created;
} Shadow;

typedef struct {
    Arena *arena;
    LIST(Shadow) shadows;
    StringList names, definitions; /* of the intermediate results, in order */
} Restater;

static Shadow *shadow_of(const Restater *restater, const char *name) {
    EACH (Shadow, shadow, &restater->shadows)
        if (name_equal(shadow->name, name))
            return shadow;
    return NULL;
}

static Formula *formula_of(const Shadow *shadow, const char *name) {
    EACH (Formula, formula, &shadow->columns)
        if (name_equal(formula->name, name))
            return formula;
    return NULL;
}

static const char *default_of(const Restater *restater, const Table *table, size_t index) {
    const Column *column = &table->columns.items[index];
    const char *sql = column->default_sql ? column->default_sql : "NULL";
    const Span tokens = sql_tokens(restater->arena, sql);
    if (column->generated || index == table->rowid_column ||
        span_has(tokens, "( CURRENT_TIME CURRENT_DATE CURRENT_TIMESTAMP"))
        return NULL;
    return tokens.begin->kind == TOKEN_QUOTED
               ? sql_string(restater->arena, token_value(restater->arena, tokens.begin))
               : sql;
}

/* Names the rows of `query`, and makes them the table's. `columns` must be among its own. */
static void define(Restater *restater, Shadow *shadow, const StringList *columns,
                   const char *query) {
    Arena *arena = restater->arena;
    const char *name = string_format(arena, "step_%zu", restater->names.count + 1);
    StringList quoted = {0};
    EACH (const String, column, columns)
        PUSH(arena, &quoted, sql_name(arena, *column));
    PUSH(arena, &restater->names, name);
    PUSH(arena, &restater->definitions,
         string_format(arena, "%s (%s) AS (\n  %s\n)", name, strings_join(arena, &quoted, ", "),
                       query));
    shadow->from = name;
    shadow->stored = false;
    EACH (Formula, formula, &shadow->columns)
        formula->value =
            names_find(columns, formula->name) == NONE ? NULL : sql_name(arena, formula->name);
}

/* The table's known columns, or those of them that `only` lists, and a query for them. */
static const char *select_known(Arena *arena, const Shadow *shadow, const StringList *only,
                                StringList *columns) {
    StringList values = {0};
    EACH (const Formula, formula, &shadow->columns)
        if (formula->value && (!only || names_find(only, formula->name) != NONE)) {
            PUSH(arena, columns, formula->name);
            PUSH(arena, &values, shadow->from ? formula->value : "NULL");
        }
    return string_format(arena, "SELECT %s %s%s", strings_join(arena, &values, ", "),
                         shadow->from ? "FROM " : "WHERE 0", shadow->from ? shadow->from : "");
}

static bool is_plain(Arena *arena, const Formula *formula) {
    return !formula->value || string_equal(formula->value, sql_name(arena, formula->name));
}

/* Afterwards `from` is one name, under which each column has its own. */
static void settle(Restater *restater, Shadow *shadow) {
    bool plain = shadow->from && strings_contain(&restater->names, shadow->from);
    EACH (const Formula, formula, &shadow->columns)
        plain &= is_plain(restater->arena, formula);
    if (plain || shadow->stored)
        return;
    StringList columns = {0};
    const char *query = select_known(restater->arena, shadow, NULL, &columns);
    define(restater, shadow, &columns, query);
}

/* A WITH clause under which the statement's changed tables stand for their results so far. */
static const char *scope_of(Restater *restater, const Shape *shape) {
    Arena *arena = restater->arena;
    StringList parts = {0};
    EACH (Shadow, shadow, &restater->shadows) {
        bool read = false;
        for (const Token *token = shape->all.begin; token < shape->all.end; token++)
            read |= shadow->name && token_names(token, shadow->name) &&
                    token_in(token - 1, "FROM JOIN , IN") && token != shape->target.begin;
        if (!read || shadow->stored)
            continue;
        settle(restater, shadow);
        PUSH(arena, &parts,
             string_format(arena, "%s AS (SELECT * FROM %s)", sql_name(arena, shadow->name),
                           shadow->from));
    }
    if (!span_empty(shape->with))
        PUSH(arena, &parts,
             span_text(arena,
                       (Span){shape->with.begin + 1 + token_is(shape->with.begin + 1, "RECURSIVE"),
                              shape->with.end}));
    return parts.count ? string_format(arena, "WITH %s ", strings_join(arena, &parts, ", ")) : "";
}

/* Makes the names in an UPDATE or DELETE mean the table's present columns. */
static const char *enter(Restater *restater, Shadow *shadow, const Shape *shape) {
    Arena *arena = restater->arena;
    const char *scope = scope_of(restater, shape);
    const char *alias = sql_name(arena, token_value(arena, shape->target.end - 1));
    bool stale = !shadow->from;
    EACH (const Formula, formula, &shadow->columns) {
        bool read = span_mentions(shape->where, formula->name);
        EACH (const Assignment, assignment, &shape->assignments)
            read |= span_mentions(assignment->value, formula->name);
        stale |= read && !is_plain(arena, formula);
    }
    if (stale)
        settle(restater, shadow);
    const Span tokens = sql_tokens(arena, shadow->from);
    const char *source = span_text(arena, (Span){tokens.begin, tokens.begin + 1});
    shadow->from =
        name_equal(source, alias) ? source : string_format(arena, "%s AS %s", source, alias);
    shadow->stored = false;
    return scope;
}

/* A statement's own WITH clause has to enclose the whole query. */
static void leave(Restater *restater, Shadow *shadow, const char *scope, const char *filter) {
    if (!*scope && !filter)
        return;
    StringList columns = {0};
    const char *query = select_known(restater->arena, shadow, NULL, &columns);
    define(restater, shadow, &columns,
           string_format(restater->arena, "%s%s%s", scope, query, filter ? filter : ""));
}

static void restate_update(Restater *restater, Shadow *shadow, const Shape *shape) {
    Arena *arena = restater->arena;
    const char *scope = enter(restater, shadow, shape);
    const char *where = span_empty(shape->where) ? NULL : span_text(arena, shape->where);
    const char *joined = span_empty(shape->from)
                             ? NULL
                             : string_format(arena, "FROM %s WHERE %s",
                                             span_text(arena, shape->from), where ? where : "1");
    if (joined)
        where = string_format(arena, "EXISTS (SELECT 1 %s)", joined);
    EACH (const Assignment, assignment, &shape->assignments) {
        Formula *formula = formula_of(shadow, assignment->column);
        const char *value = span_text(arena, assignment->value);
        if (!formula)
            continue;
        if (joined)
            value = string_format(arena, "(SELECT %s %s)", value, joined);
        if (where && formula->value)
            value = string_format(arena, "CASE WHEN %s THEN %s ELSE %s END", where, value,
                                  formula->value);
        formula->value = assignment->shared || (where && !formula->value) ? NULL : value;
        formula->written = true;
    }
    leave(restater, shadow, scope, NULL);
}

static void restate_delete(Restater *restater, Shadow *shadow, const Shape *shape) {
    Arena *arena = restater->arena;
    const char *scope = enter(restater, shadow, shape);
    if (span_empty(shape->where))
        shadow->from = NULL;
    else
        leave(restater, shadow, scope,
              string_format(arena, "\n  WHERE (%s) IS NOT TRUE", span_text(arena, shape->where)));
}

static void restate_insert(Restater *restater, Shadow *shadow, const Shape *shape,
                           const Table *table) {
    Arena *arena = restater->arena;
    const char *scope = scope_of(restater, shape);
    StringList given = shape->columns;
    EACH (const Column, column, &table->columns)
        if (!shape->columns.count && !column->generated)
            PUSH(arena, &given, column->name);
    Shadow added = {0};
    EACH (const Formula, formula, &shadow->columns)
        PUSH(arena, &added.columns, *formula);
    const char *source = span_text(arena, shape->source);
    define(restater, &added, &given,
           *scope && token_is(shape->source.begin, "WITH")
               ? string_format(arena, "%sSELECT * FROM (%s)", scope, source)
               : string_format(arena, "%s%s", scope, source));
    EACH (Formula, formula, &added.columns) {
        const size_t column = table_column(table, formula->name);
        formula->written = true;
        if (!formula->value && column != NONE && column == table->rowid_column && !shadow->from)
            formula->value = "row_number() OVER ()";
        else if (!formula->value && column != NONE)
            formula->value = default_of(restater, table, column);
    }
    if (!shadow->from) {
        shadow->from = added.from;
        shadow->columns.items = added.columns.items;
        shadow->columns.capacity = added.columns.capacity;
        shadow->stored = false;
        return;
    }
    StringList old = {0};
    StringList both = {0};
    select_known(arena, shadow, NULL, &old);
    const char *second = select_known(arena, &added, &old, &both);
    const char *first = select_known(arena, shadow, &both, &(StringList){0});
    define(restater, shadow, &both, string_format(arena, "%s\n  UNION ALL %s", first, second));
    EACH (Formula, formula, &shadow->columns)
        formula->written = true;
}

static Shadow *add_shadow(Restater *restater, const Table *table, bool stored) {
    Arena *arena = restater->arena;
    Shadow shadow = {.name = table->name,
                     .from = stored ? sql_name(arena, table->name) : NULL,
                     .stored = stored,
                     .created = !stored};
    EACH (const Column, column, &table->columns)
        PUSH(arena, &shadow.columns, (Formula){column->name, sql_name(arena, column->name), false});
    PUSH(arena, &restater->shadows, shadow);
    return &restater->shadows.items[restater->shadows.count - 1];
}

static void restate_alteration(Restater *restater, Shadow *shadow, const Shape *shape,
                               const Table *table) {
    Formula *formula = formula_of(shadow, shape->column);
    if (shape->verb == VERB_RENAME_TABLE) {
        shadow->name = shape->new_name;
    } else if (shape->verb == VERB_ADD_COLUMN && table) {
        const size_t last = table->columns.count - 1;
        PUSH(restater->arena, &shadow->columns,
             (Formula){table->columns.items[last].name, default_of(restater, table, last), true});
    } else if (shape->verb == VERB_RENAME_COLUMN && formula) {
        *formula = (Formula){shape->new_name, formula->value, true};
    } else if (shape->verb == VERB_DROP_COLUMN && formula) {
        *formula = (Formula){.name = ""};
    }
    shadow->stored = false;
}

static void restate_statement(Restater *restater, const Shape *shape, const Table *table) {
    Shadow *shadow = shadow_of(restater, shape->name);
    const bool on_table = shape->object == OBJECT_TABLE;
    if (shape->verb == VERB_CREATE && on_table && table && !shadow) {
        shadow = add_shadow(restater, table, false);
        if (!span_empty(shape->source))
            restate_insert(restater, shadow, shape, table);
    } else if (!shadow) {
        return;
    } else if (shape->verb == VERB_DROP && on_table) {
        shadow->name = NULL;
    } else if (shape->verb == VERB_INSERT && table) {
        restate_insert(restater, shadow, shape, table);
    } else if (shape->verb == VERB_UPDATE) {
        restate_update(restater, shadow, shape);
    } else if (shape->verb == VERB_DELETE) {
        restate_delete(restater, shadow, shape);
    } else if (shape->verb >= VERB_RENAME_TABLE && shape->verb <= VERB_DROP_COLUMN) {
        restate_alteration(restater, shadow, shape, table);
    }
}

/* Puts in front of a query the intermediate results that it rests on. */
static const char *with_definitions(const Restater *restater, const char *query) {
    Arena *arena = restater->arena;
    const char *needed = "";
    for (size_t i = restater->names.count; i-- > 0;)
        if (span_mentions(sql_tokens(arena, string_format(arena, "%s %s", needed, query)),
                          restater->names.items[i]))
            needed = string_format(arena, "%s%s%s", restater->definitions.items[i],
                                   *needed ? ",\n" : "\n", needed);
    return string_format(arena, "%s%s%s", *needed ? "WITH " : "", needed, query);
}

static const char *as_stored(Arena *arena, const char *value, const Column *column) {
    if (column->affinity == AFFINITY_BLOB)
        return value;
    return string_format(arena, "CAST(%s AS %s)", value,
                         column->affinity == AFFINITY_TEXT ? "TEXT" : "NUMERIC");
}

/* Compares the written columns and the key, or all columns where there is no key. */
static void add_restatement(const Restater *restater, const Shadow *shadow, const Table *table,
                            bool casts, RestatementList *list) {
    Arena *arena = restater->arena;
    const char *name = sql_name(arena, table->name);
    Restatement restatement = {
        table->name, {0}, NULL, string_format(arena, "SELECT * FROM %s", name)};
    StringList before = {0};
    StringList after = {0};
    bool computes = false;
    for (size_t c = 0; shadow->from && c < table->columns.count; c++) {
        const Column *column = &table->columns.items[c];
        const Formula *formula = formula_of(shadow, column->name);
        const bool key = !table->primary_key.count || indexes_contain(&table->primary_key, c);
        if (!formula || !formula->value || column->generated || !(formula->written || key))
            continue;
        const char *own = sql_name(arena, column->name);
        computes |= !is_plain(arena, formula);
        const bool cast = casts && formula->written;
        PUSH(arena, &before, cast ? as_stored(arena, formula->value, column) : formula->value);
        PUSH(arena, &after, cast ? as_stored(arena, own, column) : own);
        if (formula->written)
            PUSH(arena, &restatement.columns, column->name);
    }
    if (before.count) {
        restatement.before = with_definitions(
            restater,
            string_format(arena, "SELECT %s\nFROM %s",
                          strings_join(arena, &before, computes ? ",\n  " : ", "), shadow->from));
        restatement.after =
            string_format(arena, "SELECT %s FROM %s", strings_join(arena, &after, ", "), name);
    }
    if (before.count || (!shadow->from && shadow->created))
        PUSH(arena, list, restatement);
}

RestatementList deploy_restate(Arena *arena, const Arm *arm, bool casts) {
    Error error;
    Restater restater = {.arena = arena};
    RestatementList list = {0};
    Schema schema = {0};
    Db *db = arm->executor ? NULL : db_open(arm->driver, &arm->base, &error);
    bool runs = db && schema_read(db, arena, &schema, &error);
    EACH (const Table, table, &schema.tables)
        add_shadow(&restater, table, true);
    for (size_t i = 0; runs && i < arm->steps.count; i++) {
        const Shape shape = shape_read(arena, arm->steps.items[i].sql);
        const Schema known = schema;
        runs = db_run(db, arm->steps.items[i].sql) == DB_OK &&
               (shape.verb < VERB_CREATE || shape.verb == VERB_PRAGMA ||
                schema_reread(db, arena, &known, &schema, &error));
        if (runs)
            restate_statement(&restater, &shape, schema_table(&schema, shape.name));
    }
    EACH (const Shadow, shadow, &restater.shadows) {
        const Table *table = schema_table(&schema, shadow->name);
        if (runs && table && !shadow->stored && !table->module)
            add_restatement(&restater, shadow, table, casts, &list);
    }
    db_close(db);
    return list;
}
