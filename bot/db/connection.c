#include "connection.h"

#include <string.h>

static Db *running;

Db *db_running(void) {
    return running;
}

static DbStatus status_of(Db *db, int code) {
    if (code == SQLITE_OK || code == SQLITE_DONE)
        return DB_OK;
    fail(&db->error, "%s", db->refusal ? db->refusal : db->sqlite->errmsg(db->handle));
    if (db->refusal)
        return DB_REFUSED;
    switch (code) {
    case SQLITE_CONSTRAINT:
        return DB_CONSTRAINT;
    case SQLITE_INTERRUPT:
        fail(&db->error, "it does more work than the limit allows");
        return DB_EXHAUSTED;
    case SQLITE_NOMEM:
    case SQLITE_FULL:
        fail(&db->error, code == SQLITE_FULL && db->disk
                             ? "it needs more room in the temporary folder"
                             : "it needs more memory than the limit allows");
        return DB_EXHAUSTED;
    case SQLITE_TOOBIG:
        fail(&db->error, "a value or statement is longer than the limit allows");
        return DB_EXHAUSTED;
    default:
        return DB_FAILED;
    }
}

static DbStatus compile(Db *db, const char *sql, sqlite3_stmt **statement, const char **rest) {
    sandbox_begin_statement(db);
    return status_of(db, db->sqlite->prepare_v2(db->handle, sql, -1, statement, rest));
}

static DbStatus compile_one(Db *db, const char *sql, sqlite3_stmt **statement) {
    Scanner rest = {0};
    const DbStatus status = compile(db, sql, statement, &rest.next);
    if (status != DB_OK)
        return status;
    Token token = sql_scan(&rest);
    while (token.kind == TOKEN_COMMENT || token_is(&token, ";"))
        token = sql_scan(&rest);
    if (*statement && token.kind == TOKEN_END)
        return DB_OK;
    db->sqlite->finalize(*statement);
    *statement = NULL;
    fail(&db->error, "expected exactly one statement");
    return DB_FAILED;
}

static Value read_cell(Db *db, sqlite3_stmt *statement, int column, Arena *arena) {
    const Sqlite *sqlite = db->sqlite;
    const int type = sqlite->column_type(statement, column);
    if (type == SQLITE_INTEGER)
        return value_integer(sqlite->column_int64(statement, column));
    if (type == SQLITE_FLOAT)
        return value_real(sqlite->column_double(statement, column));
    if (type == SQLITE_NULL)
        return (Value){0};
    Value value = {.type = type == SQLITE_TEXT ? VALUE_TEXT : VALUE_BLOB};
    value.bytes = type == SQLITE_TEXT ? (const char *)sqlite->column_text(statement, column)
                                      : sqlite->column_blob(statement, column);
    value.size = (uint32_t)sqlite->column_bytes(statement, column);
    return value_copy(arena, value);
}

static DbStatus execute(Db *db, sqlite3_stmt *statement, Arena *arena, Rows *rows) {
    const int width = db->sqlite->column_count(statement);
    size_t bytes = 0;
    int code = SQLITE_OK;
    if (rows)
        *rows = (Rows){.width = (size_t)width};
    running = db;
    while (bytes < MEMORY_LIMIT / 8 && (code = db->sqlite->step(statement)) == SQLITE_ROW) {
        for (int column = 0; rows && column < width; column++) {
            const Value cell = read_cell(db, statement, column, arena);
            bytes += sizeof cell + cell.size;
            PUSH(arena, &rows->cells, cell);
        }
        if (rows)
            rows->count++;
    }
    running = NULL;
    db->steps += (uint32_t)db->sqlite->stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, true);
    const DbStatus status = status_of(db, code == SQLITE_ROW ? SQLITE_NOMEM : code);
    db->sqlite->reset(statement);
    return status;
}

DbStatus db_run(Db *db, const char *sql) {
    DbStatus status = DB_OK;
    if (db->driver->alter_column && alter_column_run(db, sql, &status))
        return status;
    while (status == DB_OK && *sql) {
        sqlite3_stmt *statement = NULL;
        status = compile(db, sql, &statement, &sql);
        if (statement)
            status = execute(db, statement, NULL, NULL);
        db->sqlite->finalize(statement);
    }
    return status;
}

DbStatus db_query(Db *db, Arena *arena, const char *sql, Rows *rows) {
    sqlite3_stmt *statement = NULL;
    *rows = (Rows){0};
    DbStatus status = compile_one(db, sql, &statement);
    if (status != DB_OK)
        return status;
    status = execute(db, statement, arena, rows);
    for (size_t column = 0; column < rows->width; column++) {
        const char *name = db->sqlite->column_name(statement, (int)column);
        PUSH(arena, &rows->columns, string_copy(arena, name ? name : ""));
    }
    db->sqlite->finalize(statement);
    return status;
}

Query *db_prepare(Db *db, const char *sql) {
    sqlite3_stmt *statement = NULL;
    if (compile_one(db, sql, &statement) != DB_OK)
        return NULL;
    Query *query = NEW(db->arena, Query);
    *query = (Query){db, statement, db->queries};
    db->queries = query;
    return query;
}

DbStatus query_run(Query *query, const Value *arguments, Arena *arena, Rows *rows) {
    const Sqlite *sqlite = query->db->sqlite;
    sqlite3_stmt *statement = query->statement;
    const int count = arguments ? sqlite->bind_parameter_count(statement) : 0;
    for (int i = 1; i <= count; i++) {
        const Value *value = &arguments[i - 1];
        if (value->type == VALUE_INTEGER)
            sqlite->bind_int64(statement, i, value->integer);
        else if (value->type == VALUE_REAL)
            sqlite->bind_double(statement, i, value->real);
        else if (value->type == VALUE_TEXT)
            sqlite->bind_text(statement, i, value->bytes, (int)value->size, SQLITE_STATIC);
        else if (value->type == VALUE_BLOB)
            sqlite->bind_blob(statement, i, value->bytes, (int)value->size, SQLITE_STATIC);
        else
            sqlite->bind_null(statement, i);
    }
    sandbox_begin_statement(query->db);
    return execute(query->db, statement, arena, rows);
}

DbStatus db_describe(Db *db, Arena *arena, const char *sql, Description *description) {
    const Sqlite *sqlite = db->sqlite;
    sqlite3_stmt *statement = NULL;
    *description = (Description){0};
    db->description = description;
    db->description_arena = arena;
    const DbStatus status = compile_one(db, sql, &statement);
    db->description = NULL;
    if (status != DB_OK)
        return status;
    description->read_only = sqlite->stmt_readonly(statement);
    for (int i = 0; i < sqlite->column_count(statement); i++) {
        const char *table = sqlite->column_table_name(statement, i);
        const char *column = sqlite->column_origin_name(statement, i);
        Access origin = {.kind = ACCESS_READ};
        if (table && column) {
            origin.table = string_copy(arena, table);
            origin.column = string_copy(arena, column);
        }
        PUSH(arena, &description->origins, origin);
    }
    sqlite->finalize(statement);
    return DB_OK;
}

/* Connections that start from different bytes draw different numbers, so that a random key made
 * by a migration never repeats one that was made before it. */
static Random seed_of(Image image) {
    enum { HEADER_SIZE = 100 };
    Random random = {0};
    for (size_t i = 0; i < image.size && i < HEADER_SIZE; i++)
        random.state = random_next(&random) + (unsigned char)image.bytes[i];
    return random;
}

static void configure(Db *db) {
    const Driver *driver = db->driver;
    const Sqlite *sqlite = db->sqlite;
    db_enforce_foreign_keys(db, driver->foreign_keys);
    sqlite->db_config(db->handle, SQLITE_DBCONFIG_DQS_DML, driver->double_quoted_strings, NULL);
    sqlite->db_config(db->handle, SQLITE_DBCONFIG_DQS_DDL, driver->double_quoted_strings, NULL);
    sqlite->db_config(db->handle, SQLITE_DBCONFIG_DEFENSIVE, driver->defensive, NULL);
    if (driver->legacy_alter_table)
        db_run(db, "PRAGMA legacy_alter_table = ON");
    sandbox_install(db);
}

static Db *db_new(const Driver *driver) {
    Arena *arena = arena_new();
    Db *db = NEW(arena, Db);
    *db = (Db){.sqlite = driver->sqlite, .driver = driver, .arena = arena};
    return db;
}

static bool open_handle(Db *db, const char *files, Error *error) {
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_PRIVATECACHE;
    return db->sqlite->open_v2(MEMORY_FILES, &db->handle, flags, files) == SQLITE_OK ||
           fail(error, "cannot open a database within the limit on memory");
}

Db *db_open_disk(const Driver *driver, const DiskCopy *copy, Error *error) {
    Db *db = db_new(driver);
    db->disk = NEW(db->arena, DiskFiles);
    *db->disk = disk_files(copy);
    db->sqlite->vfs_register(&db->disk->base, false);
    if (!open_handle(db, db->disk->base.zName, error) || !functions_install(db, error)) {
        db_close(db);
        return NULL;
    }
    db->random.state = ~copy->size;
    fingerprints_install(db);
    configure(db);
    db_run(db,
           "PRAGMA cache_size = -16384; PRAGMA temp.cache_size = -16384; PRAGMA secure_delete = 0");
    return db;
}

Db *db_open(const Driver *driver, const Image *image, Error *error) {
    const Sqlite *sqlite = driver->sqlite;
    Db *db = db_new(driver);
    fail(error, "cannot open a database within the limit on memory");
    if (!open_handle(db, MEMORY_FILES, error) ||
        sqlite->file_control(db->handle, "main", SQLITE_FCNTL_FILE_POINTER, &db->file) ||
        (image && !memory_file_replace(db->file, *image)) || !functions_install(db, error)) {
        db_close(db);
        return NULL;
    }
    db->random = seed_of(db_image(db));
    configure(db);
    return db;
}

void db_close(Db *db) {
    if (!db)
        return;
    for (const Query *query = db->queries; query; query = query->next)
        db->sqlite->finalize(query->statement);
    db->sqlite->close(db->handle);
    if (db->disk)
        db->sqlite->vfs_unregister(&db->disk->base);
    arena_free(db->arena);
}

void db_restore(Db *db, Image image) {
    db->work = 0;
    if (db_in_transaction(db))
        db_run(db, "ROLLBACK");
    /* The file held these bytes before, so it has room for them. */
    (void)memory_file_replace(db->file, image);
    /* Two states may share a change counter, so the pager cannot be left to notice. */
    db->sqlite->db_release_memory(db->handle);
    db->random = seed_of(image);
}

DbCost db_take_cost(Db *db) {
    int pages = 0;
    int unused = 0;
    db->sqlite->db_cacheflush(db->handle);
    db->sqlite->db_status(db->handle, SQLITE_DBSTATUS_CACHE_WRITE, &pages, &unused, true);
    const DbCost cost = {db->steps, (uint64_t)pages};
    db->steps = 0;
    return cost;
}

const Driver *db_driver(const Db *db) {
    return db->driver;
}

Image db_image(const Db *db) {
    return memory_file_image(db->file);
}

const char *db_message(const Db *db) {
    return db->error.message;
}

bool db_in_transaction(const Db *db) {
    return !db->sqlite->get_autocommit(db->handle);
}

bool db_defers_violation(const Db *db) {
    int unresolved = 0;
    int unused = 0;
    db->sqlite->db_status(db->handle, SQLITE_DBSTATUS_DEFERRED_FKS, &unresolved, &unused, false);
    return unresolved;
}

size_t db_changes(const Db *db) {
    return (size_t)db->sqlite->changes(db->handle);
}

uint64_t db_work(const Db *db) {
    return db->work;
}

void db_enforce_foreign_keys(Db *db, bool enforce) {
    if (!db_in_transaction(db))
        db->sqlite->db_config(db->handle, SQLITE_DBCONFIG_ENABLE_FKEY, enforce, NULL);
}

bool db_enforces_foreign_keys(const Db *db) {
    int enforced = 0;
    db->sqlite->db_config(db->handle, SQLITE_DBCONFIG_ENABLE_FKEY, -1, &enforced);
    return enforced;
}
