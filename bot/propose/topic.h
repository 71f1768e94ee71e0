/* Sketches about one table, in its names before and after the deploy. */
#ifndef SQLWITNESS_PROPOSE_TOPIC_H
#define SQLWITNESS_PROPOSE_TOPIC_H

#include "private.h"

/* One old table, and what becomes of it. */
typedef struct {
    Arena *arena;
    const Subject *subject;
    const Table *table;
    const char *home; /* the table that holds its key afterwards */
    bool copied;      /* a statement copies its rows */
    bool thinned;     /* a statement deletes some */
    bool changed;     /* either, or a statement writes its values */
    bool wanted;      /* it was asked for, or there is no deploy to go by */
    ProposedList *proposals;
} Topic;

typedef LIST(Topic) TopicList;

/* Where the column's data stands in the table's home. A table that nothing touches has no flows. */
DataFlow topic_flow(const Topic *topic, size_t column);
Topic topic_of(Arena *arena, const Subject *subject, const Table *table);
void sketch_add_text(Arena *arena, Sketch *sketch, const char *name, const char *before,
                     const char *after);
const char *topic_list(const Topic *topic, const IndexList *columns, const char *separator);
void sketch_add_columns(const Topic *topic, Sketch *sketch, const char *name,
                        const IndexList *columns);
/* `id` is every family's default. */
void sketch_add_key(const Topic *topic, Sketch *sketch, const char *name, const IndexList *columns);
/* The statements that name the table or index. */
void sketch_add_lines(const Topic *topic, Sketch *sketch, const char *name);
Sketch topic_sketch(const Topic *topic, const char *family, const char *about, bool keyed);
/* What does not compile on both sides is no hypothesis about this deploy. */
void topic_offer(const Topic *topic, Sketch *sketch);
const char *topic_risk(const Topic *topic);

#endif
