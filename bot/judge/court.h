/* What the judges share. */
#ifndef SQLWITNESS_JUDGE_COURT_H
#define SQLWITNESS_JUDGE_COURT_H

#include "row_index.h"
#include "sqlwitness/judge.h"

/* Routes (route.c): where the rows and columns of each old table should be afterwards. */

typedef struct {
    size_t to; /* a column of the home */
    const Origin *origin;
} Link;

/* A live table that holds data of the old one. */
typedef struct {
    const LiveTable *live;
    const Table *table; /* NULL for a grave */
    size_t probe;
    LIST(Link) links;
    IndexList filters; /* old columns that decide which rows it got */
    size_t pivot;      /* the old column that says in which of its columns a value goes; or NONE */
} Home;

/* The column that takes an old column's place in the successor. */
typedef struct {
    size_t to;            /* NONE where the column is dropped */
    const Origin *origin; /* NULL where it has the name and none of the data */
    bool exact;           /* it should hold the old value */
} Place;

typedef struct {
    size_t index;
    const Table *table;
    size_t probe; /* NONE where the table is not watched */
    Rows seeded;
    LIST(Home) homes;
    LIST(Home) graves;     /* the rows that DELETE ... WHERE removed */
    const Home *successor; /* the home that replaces it, or NULL */
    Place *places;
    const LiveTable *own; /* the table itself, as the deploy left or dropped it */
    bool is_index;        /* a full-text index of other tables, with no data of its own */
} Route;

typedef struct {
    const Table *child, *parent; /* after the deploy */
    const ForeignKey *key;
    const Route *route; /* into the child, or NULL */
    size_t probe;
} KeyWatch;

typedef struct {
    const char *name;
    size_t before, after; /* probes; `before` may be NONE */
    const char *content;  /* of a full-text index: the table that it covers */
} ObjectWatch;

typedef struct {
    const Rule *rule;
    size_t before, after;
    const char *sql;   /* what runs afterwards */
    StringList tables; /* that `sql` reads */
    IndexList sources; /* the old tables behind them */
    const char *error; /* why it cannot run, or NULL */
    bool unaffected;   /* the deploy changes nothing that it reads */
    bool exercised;
} RuleWatch;

struct Judge {
    Arena *arena;
    Brief brief;
    const Study *study;
    ProbeList probes;
    Route *routes;       /* for each old table */
    size_t *live_probes; /* for each live table, or NONE */
    LIST(KeyWatch) keys;
    LIST(ObjectWatch) views, indexes, states;
    size_t integrity, counters_before, counters_after; /* probes, or NONE */
    LIST(RuleWatch) rules;
    struct Drills *drills; /* drill.h */

    EchoList echoes;

    /* Gathered over all outcomes. */
    bool migrated;
    const char *doubt;   /* why some outcome could not be judged, as a sentence; or NULL */
    bool *wrote;         /* for each step */
    bool *counter_reset; /* for each old table */
    StringList types_changed;
};

size_t probe_add(Judge *judge, ProbeKind kind, size_t moment, const char *sql);
void routes_plan(Judge *judge);
/* successor.c: the first needs the route's homes, and the second its successor. */
const Home *route_find_successor(Arena *arena, const Route *route);
Place route_find_place(const Route *route, size_t column);
/* The route of which this table is the successor, or NULL. */
const Route *route_into(const Judge *judge, const char *name);
/* Whether a table, as named after the deploy, exists in the database that trials run on. */
bool judge_sees(const Judge *judge, const char *name);
/* Whether any statement sets out to copy its rows. */
bool route_takes_rows(const Route *route);
bool link_is_exact(const Link *link);
/* Whether the home has a copy of the old column (any, for NONE), or without `exact`, a conversion.
 */
bool home_links(const Home *home, size_t column, bool exact);
/* Whether it has a copy of the whole primary key. */
bool home_has_key(const Route *route, const Home *home);
/* Whether the old column only decides which rows the home gets. */
bool home_only_filters(const Home *home, size_t column);
/* Whether the home's column `to` is made from the old one, and is no mere copy. */
bool home_depends_on(const Route *route, const Home *home, size_t to, size_t column);
/* Whether the successor's column `to` refers to a table that the old column's values went into. */
bool route_leads_to_lookup(const Route *route, size_t to, size_t column);
bool route_has_destination(const Route *route, size_t column);
/* Whether the column is a key that only tells rows apart. */
bool route_is_surrogate(const Route *route, size_t column);
const char *route_column(Arena *arena, const Route *route, size_t column);

/* Tracks (track.c): what became of each row in one outcome. */

typedef struct {
    const Rows *before, *after; /* `after` is the successor's */
    size_t *match;              /* for each row before: its row after, or NONE */
    Fate *fates;
    bool *taken; /* for each row after */
} Track;

struct Hearing {
    Judge *judge;
    const Study *study;
    Arena *arena;
    const Outcome *outcome;
    Track *tracks;      /* for each old table; `before` is NULL where it is not tracked */
    RowIndex **indexes; /* for each probe, once asked for */
    FaultList faults;
    const Exhibit *exhibit; /* while explaining */
};

void tracks_follow(Hearing *hearing);
const Rows *hearing_rows(const Hearing *hearing, size_t probe);
RowIndex *hearing_index(const Hearing *hearing, size_t probe);
/* Equal, or a number that only changed its type. */
bool value_kept(Value before, Value after);
/* Whether the row agrees with the successor's in every column that should be exact. */
bool row_kept(const Route *route, const Value *before, const Value *after);
/* Equal but for what an affinity does. */
bool value_resembles(Value before, Value after);
/* Whether the copy replaces this value, which is NULL. */
bool origin_fills(const Origin *origin, Value before);

/* Whereabouts (whereabouts.c): what stands of an old row outside its own place. */

/* The home's rows that came from `before`: by its key, or else by all that was copied. */
IndexList home_carriers(const Hearing *hearing, const Route *route, const Home *home,
                        const Value *before);
/* Whether a DELETE ... WHERE removed it. */
bool row_deleted(const Hearing *hearing, const Route *route, const Value *before);
bool row_moved(const Hearing *hearing, const Route *route, size_t row);
/* Whether a copy of the cell stands anywhere but in its own place. */
bool cell_copied(const Hearing *hearing, const Route *route, size_t row, size_t column);

/* Whether it stands in a table that a trigger wrote to: one that the deploy made for the
 * purpose, unless `any_trigger`. */
bool cell_passed_on(const Hearing *hearing, const Route *route, Value cell, bool any_trigger);

/* A fault about no row, to be filled in further. */
Fault fault_new(FindingKind kind, const char *subject,
                void (*explain)(Hearing *, const Fault *, Finding *));
/* A fault of one old row, with its table as the subject. */
Fault fault_at_row(FindingKind kind, const Route *route, size_t row,
                   void (*explain)(Hearing *, const Fault *, Finding *));
void fault_raise(Hearing *hearing, Fault fault);

/* The judges of rows, and of the schema. */

void judge_rows_lost(Hearing *hearing, const Route *route);
void judge_rows_duplicated(Hearing *hearing, const Route *route);
void judge_values_changed(Hearing *hearing, const Route *route);
void judge_data_dropped(Hearing *hearing, const Route *route);
void explain_dropped(Hearing *hearing, const Fault *fault, Finding *finding);
/* Says whether every table was read. */
bool judge_unread(Hearing *hearing);
void unread_sum_up(const Judge *judge, Arena *arena, Opinion *opinion);
void echoes_gather(const Hearing *hearing, const Route *route, EchoList *echoes);
const char *key_subject(Arena *arena, const Table *child, const ForeignKey *key);
void references_plan(Judge *judge);
void judge_references(Hearing *hearing);
void judge_reference_targets(Hearing *hearing, Opinion *opinion);
void unusable_plan(Judge *judge);
const char *index_check_sql(Arena *arena, const Table *index);
void judge_unusable(Hearing *hearing);
void judge_unusable_schema(Hearing *hearing, Opinion *opinion);
void judge_schema_lost(Hearing *hearing, Opinion *opinion);
void judge_migration_fails(Hearing *hearing);
void differences_plan(Judge *judge);
void judge_differences(Hearing *hearing);
void judge_schema_differences(Hearing *hearing, Opinion *opinion);
void promises_plan(Judge *judge);
/* With a `name`, that promise alone. */
void judge_promises(Hearing *hearing, const char *name);
void promises_sum_up(const Judge *judge, Arena *arena, Opinion *opinion);
void notice_add(const Study *study, Arena *arena, Opinion *opinion, Notice notice, size_t step);
void notices_plan(Judge *judge);
void notices_observe(Hearing *hearing);
void notices_sum_up(const Judge *judge, Arena *arena, Opinion *opinion);
void constraints_compare(const Judge *judge, Arena *arena, Opinion *opinion);

/* Blame (blame.c). Each gives a step, or NONE where there is none to name. */

/* The step at which a table that holds the route's rows lost some that no DELETE named. */
size_t blame_removal(const Hearing *hearing, const Route *route);
/* The step that changed a column in rows that were there already. */
size_t blame_change(const Hearing *hearing, const Route *route, size_t column);
/* The step that dropped, emptied or renamed away the old table. */
size_t blame_drop(const Study *study, size_t table);
/* The last step that names any of these tables as its target, or else the last statement. */
size_t blame_last_write(const Study *study, const StringList *tables);

/* Words (words.c) */

/* A finding with its kind, subject, built-in promise and place. */
Finding finding_at(const Hearing *hearing, FindingKind kind, const char *subject, size_t step);
/* "Line 9, `DROP TABLE users`," */
const char *cite(const Hearing *hearing, size_t step);
const char *value_code(Arena *arena, Value value);
/* Sets the cause and hint of a step that fires a trigger or a foreign key's action on the
 * route's table, and says whether it does. */
bool explain_side_effect(const Hearing *hearing, const Route *route, size_t step, AccessKind kind,
                         Finding *finding);
/* Why foreign keys are on at this step, as sentences after a space; may be empty. */
const char *why_enforced(const Hearing *hearing, size_t step);
/* A condition that finds the old row in the successor, leaving out `except` (or NONE). */
const char *row_condition(Arena *arena, const Route *route, const Value *row, size_t except);
/* A probe that looks for a cell (any, for NONE) where it was copied to, or else where it was. */
const char *cell_probe(Arena *arena, const Route *route, const Value *row, size_t column);

/* A probe that computes every cell of a table or view, and gives no row. */
const char *read_all_sql(Arena *arena, const char *name);

/* witness.c */
void witness_show(const Hearing *hearing, const Fault *fault, Witness *witness);

#endif
