/* A hash table with open addressing, never more than half full. */
#include "sqlwitness/lookup.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

struct LookupSlot {
    const char *key;
    size_t position;
};

/* FNV-1a. */
static size_t hash_of(const char *key) {
    uint64_t hash = 0xcbf29ce484222325;
    for (; *key; key++)
        hash = (hash ^ (unsigned char)*key) * 0x100000001b3;
    return (size_t)(hash ^ hash >> 32);
}

/* The key's own, or the empty one that it would take. */
static LookupSlot *slot_for(const Lookup *lookup, const char *key) {
    size_t at = hash_of(key) & (lookup->capacity - 1);
    while (lookup->slots[at].key && strcmp(lookup->slots[at].key, key) != 0)
        at = (at + 1) & (lookup->capacity - 1);
    return &lookup->slots[at];
}

static void grow(Arena *arena, Lookup *lookup) {
    const Lookup old = *lookup;
    lookup->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    lookup->slots = NEW_ARRAY(arena, LookupSlot, lookup->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(lookup, old.slots[i].key) = old.slots[i];
}

bool lookup_add(Arena *arena, Lookup *lookup, const char *key, size_t position) {
    if (lookup->count * 2 >= lookup->capacity)
        grow(arena, lookup);
    LookupSlot *slot = slot_for(lookup, key);
    if (slot->key)
        return false;
    *slot = (LookupSlot){key, position};
    lookup->count++;
    return true;
}

size_t lookup_find(const Lookup *lookup, const char *key) {
    const LookupSlot *slot = key && lookup->count ? slot_for(lookup, key) : NULL;
    return slot && slot->key ? slot->position : NONE;
}

bool lookup_has(const Lookup *lookup, const char *key) {
    return lookup_find(lookup, key) != NONE;
}

Lookup lookup_of(Arena *arena, const StringList *strings) {
    Lookup lookup = {0};
    for (size_t i = 0; i < strings->count; i++)
        lookup_add(arena, &lookup, strings->items[i], i);
    return lookup;
}

static int by_bytes(const void *left, const void *right) {
    return strcmp(*(const String *)left, *(const String *)right);
}

void strings_sort(StringList *strings) {
    if (strings->count)
        qsort((void *)strings->items, strings->count, sizeof(String), by_bytes);
}
