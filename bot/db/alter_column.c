/* libSQL's ALTER TABLE t ALTER COLUMN c TO <definition>. It replaces the column's definition and
 * leaves the rows alone, which stock SQLite can do by editing the stored schema. */
#include "connection.h"

#include "sqlwitness/shape.h"

static const char *redefined(Arena *arena, const char *create, const Shape *shape) {
    const Span all = sql_tokens(arena, create);
    const SpanList parts = span_split(arena, span_inside(all, span_find(all, "(")), ",");
    EACH (const Span, part, &parts)
        if (!span_empty(*part) && name_equal(token_value(arena, part->begin), shape->column))
            return string_format(arena, "%.*s%s%s", (int)(part->begin->start - create), create,
                                 span_text(arena, shape->source), part->end->start);
    return NULL;
}

static DbStatus alter_column(Db *db, Arena *arena, const Shape *shape) {
    const char *row = string_format(arena, "type = 'table' AND name = %s COLLATE NOCASE",
                                    sql_string(arena, shape->name));
    Rows stored;
    DbStatus status = db_query(db, arena,
                               string_format(arena,
                                             "SELECT sql, schema_version FROM sqlite_master, "
                                             "pragma_schema_version WHERE %s",
                                             row),
                               &stored);
    if (status != DB_OK)
        return status;
    const char *create =
        stored.count ? redefined(arena, value_string(arena, stored.cells.items[0]), shape) : NULL;
    if (!create) {
        fail(&db->error, "no such column: %s.%s", shape->name, shape->column);
        return DB_FAILED;
    }
    db->sqlite->db_config(db->handle, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL);
    status = db_run(db, string_format(arena,
                                      "PRAGMA writable_schema = ON;"
                                      "UPDATE sqlite_master SET sql = %s WHERE %s;"
                                      "PRAGMA schema_version = %lld;"
                                      "PRAGMA writable_schema = RESET;"
                                      "SELECT count(*) FROM sqlite_master",
                                      sql_string(arena, create), row,
                                      (long long)stored.cells.items[1].integer + 1));
    db->sqlite->db_config(db->handle, SQLITE_DBCONFIG_DEFENSIVE, db->driver->defensive, NULL);
    return status;
}

bool alter_column_run(Db *db, const char *sql, DbStatus *status) {
    Scanner scanner = {.next = sql};
    const Token first = sql_scan(&scanner);
    if (!token_is(&first, "ALTER"))
        return false;
    Arena *arena = arena_new();
    const Shape shape = shape_read(arena, sql);
    if (shape.verb == VERB_REDEFINE_COLUMN)
        *status = alter_column(db, arena, &shape);
    arena_free(arena);
    return shape.verb == VERB_REDEFINE_COLUMN;
}
