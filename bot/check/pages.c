/* A whole history needs the database before each of its deploys. Neighbours differ in a few pages,
 * so they share the rest: 800 migrations take megabytes this way, and gigabytes as copies. */
#include "private.h"

#include <string.h>

enum { PAGE_SIZE_BYTES = 4096 };

static size_t size_at(size_t total, size_t page) {
    size_t rest = total - page * PAGE_SIZE_BYTES;
    return rest < PAGE_SIZE_BYTES ? rest : PAGE_SIZE_BYTES;
}

Pages pages_keep(Arena *arena, Image image, Pages earlier) {
    size_t count = (image.size + PAGE_SIZE_BYTES - 1) / PAGE_SIZE_BYTES;
    Pages pages = {NEW_ARRAY(arena, String, count), image.size};
    for (size_t i = 0; i < count; i++) {
        const char *bytes = image.bytes + i * PAGE_SIZE_BYTES;
        size_t size = size_at(image.size, i);
        bool shared = i * PAGE_SIZE_BYTES + size <= earlier.size &&
                      memcmp(bytes, earlier.items[i], size) == 0;
        pages.items[i] = shared ? earlier.items[i] : arena_clone(arena, bytes, size, size, 1);
    }
    return pages;
}

Image pages_image(Arena *arena, Pages pages) {
    char *bytes = arena_alloc(arena, pages.size + 1, 1);
    for (size_t i = 0; i * PAGE_SIZE_BYTES < pages.size; i++)
        memcpy(bytes + i * PAGE_SIZE_BYTES, pages.items[i], size_at(pages.size, i));
    return (Image){bytes, pages.size};
}
