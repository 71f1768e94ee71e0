#include "fuzz.h"

#include "sqlwitness/display.h"

#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

/* A value, by its key in an object or else by its index in an array. */
typedef struct {
    json_t *parent, *value;
    const char *key;
    size_t index;
} Place;

typedef LIST(Place) PlaceList;

static void list_places(Arena *arena, json_t *parent, PlaceList *places) {
    Place place = {.parent = parent};
    json_array_foreach (parent, place.index, place.value) {
        PUSH(arena, places, place);
        list_places(arena, place.value, places);
    }
    json_object_foreach (parent, place.key, place.value) {
        PUSH(arena, places, place);
        list_places(arena, place.value, places);
    }
}

static json_t *mutated_text(Arena *arena, const char *text) {
    enum { GROWTH = 64 };
    const size_t size = strlen(text);
    char *bytes = arena_clone(arena, text, size, size + GROWTH + 1, 1);
    bytes[LLVMFuzzerMutate((uint8_t *)bytes, size, size + GROWTH)] = '\0';
    return json_string(display_valid(arena, bytes));
}

static json_t *mutated(Arena *arena, Random *random, const json_t *value) {
    static const json_int_t NUMBERS[] = {0,   1,   2,   -1,  301,       403,       404,
                                         422, 429, 500, 503, INT32_MAX, INT64_MAX, INT64_MIN};
    if (json_is_boolean(value))
        return json_boolean(json_is_false(value));
    if (json_is_integer(value))
        return json_integer(NUMBERS[random_below(random, COUNT_OF(NUMBERS))]);
    if (json_array_size(value)) {
        json_t *longer = json_deep_copy(value);
        json_array_append(longer,
                          json_array_get(longer, random_below(random, json_array_size(value))));
        return longer;
    }
    return mutated_text(arena, json_is_string(value) ? json_string_value(value) : "x");
}

static void mutate_place(Arena *arena, Random *random, const PlaceList *places) {
    const Place *place = &places->items[random_below(random, places->count)];
    const Place *donor = &places->items[random_below(random, places->count)];
    json_t *value = random_chance(random, 85)   ? mutated(arena, random, place->value)
                    : random_chance(random, 50) ? json_deep_copy(donor->value)
                    : random_chance(random, 50) ? json_null()
                                                : NULL;
    if (place->key && value)
        json_object_set_new(place->parent, place->key, value);
    else if (place->key)
        json_object_del(place->parent, place->key);
    else if (value)
        json_array_set_new(place->parent, place->index, value);
    else
        json_array_remove(place->parent, place->index);
}

size_t json_mutate(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    Random random = {seed};
    Arena *arena = arena_new();
    json_t *root = random_chance(&random, 95) ? json_loadb((char *)bytes, size, 0, NULL) : NULL;
    PlaceList places = {0};
    list_places(arena, root, &places);
    if (places.count)
        mutate_place(arena, &random, &places);
    const size_t needed = places.count ? json_dumpb(root, NULL, 0, JSON_COMPACT) : 0;
    size = needed && needed <= room ? json_dumpb(root, (char *)bytes, room, JSON_COMPACT)
                                    : LLVMFuzzerMutate(bytes, size, room);
    json_decref(root);
    arena_free(arena);
    return size;
}
