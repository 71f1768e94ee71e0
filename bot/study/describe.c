/* What a statement reads and writes, with the parts that SQLite's authorizer leaves out. */
#include "lineage.h"

/* The columns of a USING are read in each joined table that has them. */
static void add_joined_columns(const Tracer *tracer, Span names) {
    Description *description = &tracer->statement->description;
    for (const Token *name = names.begin; name < names.end; name++)
        for (const Token *token = tracer->statement->shape.all.begin;
             token_is_name(name) && token < name; token++) {
            const LiveTable *table =
                token_in(token - 1, "FROM JOIN")
                    ? study_live_table(tracer->study, token_value(tracer->arena, token))
                    : NULL;
            const size_t column =
                table ? live_column(table, token_value(tracer->arena, name)) : NONE;
            if (column != NONE)
                PUSH(tracer->arena, &description->accesses,
                     (Access){ACCESS_READ, table->name, table->columns.items[column].name, NULL});
        }
}

static void add_view(const Tracer *tracer, const char *name) {
    Arena *arena = tracer->arena;
    Rows rows;
    db_query(tracer->db, arena,
             string_format(arena,
                           "SELECT sql FROM (SELECT * FROM sqlite_temp_master UNION ALL SELECT * "
                           "FROM sqlite_master) WHERE type = 'view' AND name = %s",
                           sql_string(arena, name)),
             &rows);
    if (rows.count)
        PUSH(arena, &tracer->statement->views,
             sql_tokens(arena, value_string(arena, rows.cells.items[0])));
}

void statement_describe(const Tracer *tracer) {
    Statement *statement = tracer->statement;
    const Span all = statement->shape.all;
    /* Merely compiling a pragma can set it, and an ALTER has nothing to tell. */
    if (statement->shape.verb > VERB_DROP || statement->step->kind == STEP_REFUSED ||
        db_describe(tracer->db, tracer->arena, statement->step->sql, &statement->description) !=
            DB_OK ||
        statement->shape.object != OBJECT_TABLE)
        return;
    for (const Token *token = all.begin; token < all.end; token++)
        if (token_is(token, "USING") && token_is(token + 1, "("))
            add_joined_columns(tracer, span_inside(all, token + 1));
    StringList seen = {0};
    EACH (const Access, access, &statement->description.accesses)
        if (access->kind == ACCESS_READ && access->through &&
            names_add(tracer->arena, &seen, access->through))
            add_view(tracer, access->through);
}
