/* Follows the names of tables through a file, and finds its rebuilds. */
#include "private.h"

static bool sets_pragma(const Shape *shape, const char *name) {
    return shape->verb == VERB_PRAGMA && name_equal(shape->name, name) &&
           !span_empty(shape->source);
}

bool shape_controls_connection(const Shape *shape) {
    return token_in(shape->all.begin, "BEGIN COMMIT END") || sets_pragma(shape, "foreign_keys");
}

bool shape_drops_table(const Shape *shape) {
    return shape->verb == VERB_DROP && shape->object == OBJECT_TABLE;
}

static bool creates_table(const Shape *shape, const char *name) {
    return shape->verb == VERB_CREATE && shape->object == OBJECT_TABLE &&
           name_equal(shape->name, name);
}

const char *name_later(const Rewrite *rewrite, const char *name, size_t from, size_t to) {
    for (const Shape *shape = rewrite->shapes + from; shape < rewrite->shapes + to; shape++)
        if (name_equal(shape->name, name) && shape->verb == VERB_RENAME_TABLE)
            name = shape->new_name;
        else if (name_equal(shape->name, name) && shape_drops_table(shape))
            return NULL;
    return name;
}

const char *name_earlier(const Rewrite *rewrite, const char *name, size_t from, size_t to) {
    for (size_t i = from; i-- > to;) {
        const Shape *shape = &rewrite->shapes[i];
        if (shape->verb == VERB_RENAME_TABLE && name_equal(shape->new_name, name))
            name = shape->name;
        else if (creates_table(shape, name))
            return NULL;
    }
    return name;
}

size_t name_returns(const Rewrite *rewrite, const char *name, size_t from) {
    for (size_t i = from + 1; i < rewrite->count; i++) {
        const Shape *shape = &rewrite->shapes[i];
        if (creates_table(shape, name) ||
            (shape->verb == VERB_RENAME_TABLE && name_equal(shape->new_name, name)))
            return i;
    }
    return NONE;
}

/* The statement that completes the table that `drop` removes, or NONE. A foreign key may need one
 * of the unique indexes that follow it. */
static size_t rebuilt_at(const Rewrite *rewrite, size_t drop) {
    const Shape *shapes = rewrite->shapes;
    const char *name = shapes[drop].name;
    size_t last = shape_drops_table(&shapes[drop]) ? name_returns(rewrite, name, drop) : NONE;
    if (last == NONE)
        return NONE;
    bool filled = shapes[last].verb == VERB_RENAME_TABLE;
    for (size_t i = last + 1; i < rewrite->count && name_later(rewrite, name, i, i + 1); i++) {
        const bool fills = shapes[i].verb == VERB_INSERT && name_equal(shapes[i].name, name);
        const bool keys = shapes[i].verb == VERB_CREATE && name_equal(shapes[i].table, name) &&
                          token_is(shapes[i].all.begin + 1, "UNIQUE");
        if (keys || (fills && (!filled || i == last + 1)))
            last = i;
        filled |= fills;
    }
    return last;
}

static size_t window_end(const Rewrite *rewrite, size_t first) {
    size_t last = rebuilt_at(rewrite, first);
    for (size_t i = first + 1; last != NONE && i < last; i++) {
        const size_t other = rebuilt_at(rewrite, i);
        if (other != NONE && other > last)
            last = other;
    }
    return last;
}

WindowList windows_find(const Rewrite *rewrite, Db *db, const StepList *steps, size_t *next) {
    Arena *arena = rewrite->arena;
    Error error;
    WindowList windows = {0};
    Window window = {.last = NONE};
    Schema known = {0};
    for (size_t i = 0; i < rewrite->count && *next < steps->count; (*next)++) {
        const Step *step = &steps->items[*next];
        const bool own = step->sql == rewrite->migration->steps.items[i].sql;
        if (own && window.last == NONE && db_enforces_foreign_keys(db)) {
            window.first = i;
            window.last = window_end(rewrite, i);
            if (window.last != NONE && !schema_reread(db, arena, &known, &window.before, &error))
                break;
        }
        /* Seeded rows must not stop the very DROP that is to be repaired. */
        if (own && shape_drops_table(&rewrite->shapes[i]))
            db_run(db, "PRAGMA defer_foreign_keys = ON");
        const DbStatus status = db_run(db, step->sql);
        db_run(db, "PRAGMA defer_foreign_keys = OFF");
        if (status != DB_OK)
            break;
        if (own && sets_pragma(&rewrite->shapes[i], "defer_foreign_keys"))
            window.deferred = shape_turns_on(&rewrite->shapes[i]);
        if (own && i == window.last) {
            if (schema_reread(db, arena, &window.before, &window.after, &error))
                PUSH(arena, &windows, window);
            known = window.after;
            window.last = NONE;
        }
        i += own;
    }
    return windows;
}
