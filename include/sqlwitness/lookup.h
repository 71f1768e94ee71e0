/* Finding a string among many. */
#ifndef SQLWITNESS_LOOKUP_H
#define SQLWITNESS_LOOKUP_H

#include "sqlwitness/support.h"

typedef struct LookupSlot LookupSlot;

/* From strings, which it borrows and compares bytewise, to positions in some list. Zero is the
 * empty one. */
typedef struct {
    LookupSlot *slots;
    size_t count, capacity;
} Lookup;

/* Adds the key unless it is there, and says whether it did. */
bool lookup_add(Arena *arena, Lookup *lookup, const char *key, size_t position);
/* Or NONE, which a NULL key gives too. */
size_t lookup_find(const Lookup *lookup, const char *key);
bool lookup_has(const Lookup *lookup, const char *key);
/* From each string to its first position. */
Lookup lookup_of(Arena *arena, const StringList *strings);

/* By bytes. */
void strings_sort(StringList *strings);

#endif
