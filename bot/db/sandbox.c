/* What untrusted SQL may do. */
#include "connection.h"

#include <limits.h>

enum { STATEMENT_LIMIT = VALUE_LIMIT, PATTERN_LIMIT = 1000 };

static bool is_one_of(const char *name, const char *const *names) {
    for (; *names; names++)
        if (name_equal(name, *names))
            return true;
    return false;
}

static int refuse(Db *db, const char *refusal) {
    db->refusal = refusal;
    return SQLITE_DENY;
}

static int authorize_pragma(Db *db, const char *name, const char *value) {
    static const char *const REFUSED[] = {"temp_store_directory", "data_store_directory", NULL};
    /* These tune the storage that the sandbox replaces, and change no data. */
    static const char *const IGNORED[] = {
        "journal_mode",    "locking_mode",    "mmap_size", "temp_store",
        "hard_heap_limit", "soft_heap_limit", "threads",   NULL};
    /* These read, or set what no later reader of the connection would notice. */
    static const char *const TRACELESS[] = {
        "foreign_keys",       "defer_foreign_keys", "foreign_key_check", "foreign_key_list",
        "table_info",         "table_xinfo",        "index_list",        "index_info",
        "legacy_alter_table", "user_version",       "writable_schema",   NULL};
    db->has_session |= value && !is_one_of(name, TRACELESS);
    if (is_one_of(name, REFUSED))
        return refuse(db, "this pragma reaches outside the database");
    return is_one_of(name, IGNORED) ? SQLITE_IGNORE : SQLITE_OK;
}

static void record(const Db *db, AccessKind kind, const char *table, const char *column,
                   const char *through) {
    Arena *arena = db->description_arena;
    if (!db->description || !table || name_equal(table, "sqlite_master") ||
        name_equal(table, "sqlite_temp_master"))
        return;
    column = column && *column ? column : NULL;
    EACH (const Access, seen, &db->description->accesses)
        if (seen->kind == kind && string_equal(seen->column, column) &&
            string_equal(seen->table, table) && string_equal(seen->through, through))
            return;
    PUSH(arena, &db->description->accesses,
         (Access){kind, string_copy(arena, table), column ? string_copy(arena, column) : NULL,
                  through ? string_copy(arena, through) : NULL});
}

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *through) {
    static const char *const NATIVE[] = {"load_extension", "fts3_tokenizer", NULL};
    Db *db = context;
    db->has_session |= action == SQLITE_INSERT && string_equal(database, "temp");
    switch (action) {
    case SQLITE_ATTACH:
        /* A plain VACUUM attaches a nameless database while it runs. */
        if (db_running() && string_equal(first, ""))
            return SQLITE_OK;
        return refuse(db, db_running() ? "VACUUM INTO writes a file" : "ATTACH opens another file");
    case SQLITE_PRAGMA:
        return authorize_pragma(db, first, second);
    case SQLITE_FUNCTION:
        return is_one_of(second, NATIVE) ? refuse(db, "it loads native code") : SQLITE_OK;
    case SQLITE_READ:
        record(db, ACCESS_READ, first, second, through);
        return SQLITE_OK;
    case SQLITE_INSERT:
    case SQLITE_UPDATE:
    case SQLITE_DELETE:
        if (name_equal(first, "sqlite_dbpage"))
            return refuse(db, "it writes raw pages");
        record(db,
               action == SQLITE_INSERT   ? ACCESS_INSERT
               : action == SQLITE_UPDATE ? ACCESS_UPDATE
                                         : ACCESS_DELETE,
               first, second, through);
        return SQLITE_OK;
    default:
        return SQLITE_OK;
    }
}

void sandbox_install(Db *db) {
    const Sqlite *sqlite = db->sqlite;
    sqlite->limit(db->handle, SQLITE_LIMIT_LENGTH, db->disk ? INT_MAX : VALUE_LIMIT);
    sqlite->limit(db->handle, SQLITE_LIMIT_SQL_LENGTH, db->disk ? INT_MAX : STATEMENT_LIMIT);
    sqlite->limit(db->handle, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, PATTERN_LIMIT);
    work_install(db);
    sqlite->set_authorizer(db->handle, authorize, db);
}

void db_apply_limits(Db *db, bool apply) {
    const Driver *driver = db->driver;
    const int limits[][3] = {
        {SQLITE_LIMIT_COLUMN, driver->limits.columns, INT_MAX},
        {SQLITE_LIMIT_COMPOUND_SELECT, driver->limits.compound_terms, INT_MAX},
        {SQLITE_LIMIT_TRIGGER_DEPTH, driver->limits.trigger_depth, INT_MAX},
        {SQLITE_LIMIT_LIKE_PATTERN_LENGTH, driver->limits.like_pattern, PATTERN_LIMIT}};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (limits[i][1])
            db->sqlite->limit(db->handle, limits[i][0], limits[i][apply ? 1 : 2]);
}
