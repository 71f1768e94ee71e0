/* Compares two databases by what they hold and enforce, not by how their DDL is spelt: a squashed
 * history says in one CREATE TABLE what the old one said in ten ALTERs. */
#include "private.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* What is true of one table, index, view or trigger, each fact in a standard form. */
typedef struct {
    const char *subject; /* "the column `users.email`" */
    const char *value;
} Fact;

typedef LIST(Fact) FactList;

static const char *standard_form(Arena *arena, Span span) {
    Text text = {.arena = arena};
    for (const Token *token = span.begin; token < span.end; token++) {
        if (token_is(token, "IF") && token_is(token + 1, "NOT") && token_is(token + 2, "EXISTS")) {
            token += 2;
            continue;
        }
        bool name = token_is_name(token);
        const char *word =
            name ? token_value(arena, token) : span_text(arena, (Span){token, token + 1});
        for (; *word; word++)
            text_add_char(&text, (char)(name ? tolower((unsigned char)*word) : *word));
        text_add_char(&text, ' ');
    }
    return text_string(&text);
}

static const char *standard_sql(Arena *arena, const char *sql) {
    return standard_form(arena, span_unwrap(sql_tokens(arena, sql ? sql : "")));
}

static const char *column_names(Arena *arena, const Table *table, const IndexList *columns) {
    StringList names = {0};
    EACH (const size_t, column, columns)
        PUSH(arena, &names, table->columns.items[*column].name);
    return strings_join(arena, &names, ", ");
}

static int by_bytes(const void *left, const void *right) {
    return strcmp(*(const String *)left, *(const String *)right);
}

static const char *as_set(Arena *arena, StringList *items) {
    if (items->count)
        qsort((void *)items->items, items->count, sizeof(String), by_bytes);
    return strings_join(arena, items, "\n");
}

static const char *constraints_of(Arena *arena, const Table *table) {
    StringList parts = {0};
    PUSH(arena, &parts,
         string_format(arena, "key %s %d %d", column_names(arena, table, &table->primary_key),
                       table->without_rowid, table->autoincrement));
    EACH (const UniqueKey, key, &table->unique_keys)
        if (!key->index)
            PUSH(arena, &parts, column_names(arena, table, &key->columns));
    EACH (const ForeignKey, key, &table->foreign_keys)
        PUSH(arena, &parts,
             string_format(arena, "%s to %s %s %s", column_names(arena, table, &key->columns),
                           key->parent, key->on_delete, key->on_update));
    EACH (const Span, check, &table->checks)
        PUSH(arena, &parts, standard_form(arena, span_unwrap(*check)));
    Span tokens = sql_tokens(arena, table->sql);
    for (const Token *token = tokens.begin; token < tokens.end; token++)
        if (token_in(token, "COLLATE STRICT DEFERRABLE"))
            PUSH(arena, &parts,
                 standard_form(arena, (Span){token, token + 1 + token_is(token, "COLLATE")}));
    return as_set(arena, &parts);
}

static const char *rows_of(Db *db, Arena *arena, const Table *table) {
    StringList columns = {0};
    EACH (const Column, column, &table->columns)
        PUSH(arena, &columns, sql_name(arena, column->name));
    as_set(arena, &columns);
    Rows rows = {0};
    StringList lines = {0};
    if (db_query(db, arena,
                 string_format(arena, "SELECT %s FROM %s", strings_join(arena, &columns, ", "),
                               sql_name(arena, table->name)),
                 &rows) != DB_OK)
        return "";
    for (size_t row = 0; row < rows.count; row++) {
        Text line = {.arena = arena};
        for (size_t i = 0; i < columns.count; i++)
            text_format(&line, "%s,", value_literal(arena, rows_at(&rows, row)[i]));
        PUSH(arena, &lines, text_string(&line));
    }
    return as_set(arena, &lines);
}

static void add_table(Db *db, Arena *arena, const Table *table, FactList *facts) {
    EACH (const Column, column, &table->columns)
        PUSH(arena, facts,
             (Fact){string_format(arena, "the column `%s.%s`", table->name, column->name),
                    string_format(arena, "%s|%d%d|%s", standard_sql(arena, column->type),
                                  column->not_null, column->generated,
                                  standard_sql(arena, column->default_sql))});
    PUSH(arena, facts,
         (Fact){string_format(arena, "the constraints of `%s`", table->name),
                constraints_of(arena, table)});
    PUSH(arena, facts,
         (Fact){string_format(arena, "the rows of `%s`", table->name), rows_of(db, arena, table)});
}

static bool read_facts(Arena *arena, const SearchTask *task, Image image, FactList *facts,
                       Error *error) {
    Schema schema = {0};
    Db *db = db_open(task->arm.driver, image.size ? &image : NULL, error);
    bool ok = db && schema_read(db, arena, &schema, error);
    EACH (const SchemaObject, object, &schema.objects) {
        if (names_find(&task->runner_tables, object->table) != NONE)
            continue;
        const Table *table =
            object->kind == OBJECT_TABLE ? schema_table(&schema, object->name) : NULL;
        PUSH(arena, facts,
             (Fact){
                 string_format(arena, "the %s `%s`", object_kind_name(object->kind), object->name),
                 table && !table->module ? "" : standard_sql(arena, object->sql)});
        if (table && !table->module)
            add_table(db, arena, table, facts);
    }
    db_close(db);
    return ok;
}

static const Fact *find_fact(const FactList *facts, const char *subject) {
    EACH (const Fact, fact, facts)
        if (name_equal(fact->subject, subject))
            return fact;
    return NULL;
}

const char *databases_differ(Arena *arena, const History *history, const Sqlite *sqlite,
                             Image fresh, Image upgraded) {
    SearchTask task = {.arm.driver = history_driver(arena, history, sqlite, false)};
    history_describe(arena, history, &task);
    FactList new = {0};
    FactList old = {0};
    Error error;
    if (!read_facts(arena, &task, fresh, &new, &error) ||
        !read_facts(arena, &task, upgraded, &old, &error))
        return string_format(arena, "New and upgraded databases can't be compared: %s.",
                             error.message);
    EACH (const Fact, fact, &new)
        if (!find_fact(&old, fact->subject))
            return string_format(arena, "A new database has %s, and an upgraded one does not.",
                                 fact->subject);
    EACH (const Fact, fact, &old)
        if (!find_fact(&new, fact->subject))
            return string_format(arena, "An upgraded database has %s, and a new one does not.",
                                 fact->subject);
    EACH (const Fact, fact, &new)
        if (!string_equal(fact->value, find_fact(&old, fact->subject)->value))
            return string_format(arena, "New and upgraded databases differ in %s.", fact->subject);
    return NULL;
}
