/* A repair goes: findings → rebuilds (what the file does to each table) → a rewrite (the file, with
 * statements added and removed) → the search again. Statements go by their index in the file. */
#ifndef SQLWITNESS_REPAIR_PRIVATE_H
#define SQLWITNESS_REPAIR_PRIVATE_H

#include "sqlwitness/repair.h"
#include "sqlwitness/shape.h"

/* rewrite.c: a file under edit. What is not edited keeps its bytes, line ends aside. */

/* An addition is a statement without its semicolon, or a comment. */
typedef struct {
    StringList before, after;
    bool removed;
} Amends;

typedef struct {
    Arena *arena;
    const Runner *runner;
    const Migration *migration;
    const Shape *shapes; /* for each statement, like `amends` */
    Amends *amends;
    size_t count;
    bool opts_out;
    bool changed;
} Rewrite;

Rewrite rewrite_new(Arena *arena, const Runner *runner, const Migration *migration);
void rewrite_before(Rewrite *rewrite, size_t statement, const char *sql);
void rewrite_after(Rewrite *rewrite, size_t statement, const char *sql);
/* NULL where its statements can't be found in the stored text. */
const char *rewrite_text(const Rewrite *rewrite);

/* rebuild.c */

/* BEGIN, COMMIT or PRAGMA foreign_keys. */
bool shape_controls_connection(const Shape *shape);
bool shape_drops_table(const Shape *shape);
/* What a table that is called `name` before statement `from` is called before `to`; or NULL. */
const char *name_later(const Rewrite *rewrite, const char *name, size_t from, size_t to);
/* The same backwards. */
const char *name_earlier(const Rewrite *rewrite, const char *name, size_t from, size_t to);
/* The first statement after `from` that gives a table this name, or NONE. */
size_t name_returns(const Rewrite *rewrite, const char *name, size_t from);

/* From a DROP TABLE under foreign keys until the table stands again, filled and indexed. Rebuilds
 * that overlap share one window. */
typedef struct {
    size_t first, last;
    Schema before, after;
    bool deferred; /* the file itself has defer_foreign_keys on at the end */
} Window;

typedef LIST(Window) WindowList;

/* Runs the file's part of `steps` on `db`, from `*next` on. */
WindowList windows_find(const Rewrite *rewrite, Db *db, const StepList *steps, size_t *next);

/* cascade.c: each says whether the runner allows it. */
bool cascade_switch_off(Rewrite *rewrite, const History *history);

/* rescue.c: for where foreign keys stay on. */
void cascade_rescue(Rewrite *rewrite, const Window *window);

/* objects.c */
void object_recreate(Rewrite *rewrite, const SchemaObject *object, const DataFlowList *flows);
/* Gives the words for a notice, or NULL where the file does not rebuild the table. */
const char *counter_keep(Rewrite *rewrite, const char *table);

#endif
