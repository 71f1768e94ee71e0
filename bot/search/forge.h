/* Makes legal rows, one at a time, on the trial's own connection: SQLite judges each. */
#ifndef SQLWITNESS_SEARCH_FORGE_H
#define SQLWITNESS_SEARCH_FORGE_H

#include "plot.h"

/* The character of one candidate. The numbers are percentages. */
typedef struct {
    size_t rows;     /* in each table whose values matter */
    unsigned tables; /* of the wanted ones that get rows */
    size_t turn;     /* picks the one that surely does */
    unsigned nulls, odd, aimed, twins, fresh_parents;
    unsigned columns; /* that take NULL and odd values at all */
    unsigned strays;  /* rows that miss a foreign key which the deploy adds */
    unsigned orphans;
    bool crowded; /* values repeat */
    bool deep;    /* each tree is one long branch */
    bool edits_seeds;
} Style;

typedef Value *Row;

typedef struct {
    LIST(Row) rows; /* seeded, inserted, and under construction */
    size_t serial;
    int64_t last_key;
    size_t failures;
} Crop;

typedef struct {
    Farm *farm;
    Trial *trial;
    Arena *arena; /* of the candidate */
    Random random;
    uint64_t salt; /* picks the columns of the style */
    Style style;
    Crop *crops; /* for each old table */
    EditList edits;
    int depth;
    size_t effort; /* left for this candidate */
} Forge;

/* A row in the making. */
typedef struct {
    Plot *plot;
    Value *row;
    bool *fixed; /* columns that a child has chosen */
} Draft;

/* forge.c */
/* In [0, bound). */
size_t forge_pick(Forge *forge, size_t bound);
bool forge_chance(Forge *forge, unsigned percent);
Crop *forge_crop(const Forge *forge, const Plot *plot);
Value forge_plain(const Forge *forge, Field *field, size_t n);
Value forge_next_key(Forge *forge, const Plot *plot);
/* An everyday value that no row of the candidate has. */
Value forge_fresh_value(Forge *forge, const Plot *plot, Field *field);
/* Whether the column takes NULL and odd values in this candidate. */
bool forge_is_lively(const Forge *forge, const Plot *plot, size_t column);
Row row_copy(const Forge *forge, const Plot *plot, const Value *row);
/* Puts the connection back in step with the edits. */
void forge_reload(Forge *forge);

/* draft.c */
Draft draft_new(Forge *forge, Plot *plot);

/* Gives each column that is not fixed a value of the style, and finds or makes its parents. */
bool draft_fill(Forge *forge, const Draft *draft);
/* Gives one column another value: an everyday one that is new, or else any. */
bool draft_redraw(Forge *forge, const Draft *draft, size_t column, bool fresh);
/* Redraws columns until the predicate holds, and says whether it does. */
bool draft_satisfy(Forge *forge, const Draft *draft, const Predicate *predicate);
/* Repairs the row until SQLite takes it, and says whether it did. */
bool draft_plant(Forge *forge, const Draft *draft, EditKind kind);

/* parents.c: each says whether the row's references hold. */
bool draft_link(Forge *forge, const Draft *draft);
/* Gives one column another parent: a new one, or else any. */
bool draft_relink(Forge *forge, const Draft *draft, size_t column, bool fresh);

/* candidate.c. The edits live in `arena`. */
EditList candidate_make(Farm *farm, Trial *trial, Arena *arena, Style style, uint64_t seed);
/* The same edits, and a twin of each echoing row that holds the echo. */
EditList candidate_echo(Farm *farm, Trial *trial, Arena *arena, const EditList *edits,
                        const EchoList *echoes);

/* mend.c */
void forge_mend(Forge *forge);
/* twins.c */
void twins_plant(Forge *forge, Plot *plot);

/* family.c: parents and children among edits. */
bool row_refers(const Reference *reference, const Value *child, const Value *parent);
Plot *plot_of(const Farm *farm, const Edit *edit);
/* The edit that inserted this row, or NONE. */
size_t edits_find(const EditList *edits, const Table *table, const Value *row);
/* A copy with rows of its own. */
EditList edits_copy(Arena *arena, const EditList *edits);
/* A copy without the edits marked `gone`. Their children lose the reference where it is optional,
 * and otherwise go too. */
EditList edits_without(const Farm *farm, Arena *arena, const EditList *edits, bool *gone);
/* A copy with just the edits that are `marked`, their parents, and theirs. Both use up the marks.
 */
EditList edits_with(const Farm *farm, Arena *arena, const EditList *edits, bool *marked,
                    bool optional_parents);

#endif
