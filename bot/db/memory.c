/* SQLite's allocator. It holds every version to one limit, and it keeps small blocks for reuse:
 * most of a trial goes into parsing a schema, which is mostly allocation. */
#include "library.h"

#include <stdlib.h>
#include <string.h>

enum { GRAIN = 16, LARGEST_POOLED = 2048, POOL_LIMIT = 32 * 1024 * 1024 };

/* What SQLite does between instructions, parsing above all, shows in what it allocates. */
enum { WORK_PER_BLOCK = 6, BYTES_PER_WORK = 128 };

typedef struct Header {
    uint32_t size;
    bool pooled;
} Header;

typedef struct Spare {
    Header header;
    struct Spare *next;
} Spare;

static Arena *pool;
static Spare *spares[LARGEST_POOLED / GRAIN + 1];
static uint64_t bytes_pooled, bytes_in_use;

static int round_up(int size) {
    return (size + GRAIN - 1) / GRAIN * GRAIN;
}

static void *allocate(int wanted) {
    const uint32_t size = (uint32_t)round_up(wanted);
    const bool small = size <= LARGEST_POOLED;
    Header *header = NULL;
    if (bytes_in_use + size > MEMORY_LIMIT || work_stops_compiling())
        return NULL;
    if (small && spares[size / GRAIN]) {
        header = &spares[size / GRAIN]->header;
        spares[size / GRAIN] = spares[size / GRAIN]->next;
    } else {
        const bool pooled = small && bytes_pooled < POOL_LIMIT;
        header = pooled ? arena_clone(pool, NULL, 0, sizeof *header + size, 1)
                        : malloc(sizeof *header + size);
        if (!header)
            return NULL;
        *header = (Header){size, pooled};
        bytes_pooled += pooled ? size : 0;
    }
    bytes_in_use += size;
    work_add(WORK_PER_BLOCK + size / BYTES_PER_WORK);
    return header + 1;
}

static int size_of(void *memory) {
    return (int)((Header *)memory)[-1].size;
}

static void release(void *memory) {
    Spare *spare = (Spare *)((Header *)memory - 1);
    bytes_in_use -= spare->header.size;
    if (!spare->header.pooled) {
        free(spare);
        return;
    }
    spare->next = spares[spare->header.size / GRAIN];
    spares[spare->header.size / GRAIN] = spare;
}

static void *resize(void *memory, int size) {
    void *moved = allocate(size);
    if (moved) {
        memcpy(moved, memory, (size_t)(size < size_of(memory) ? size : size_of(memory)));
        release(memory);
    }
    return moved;
}

static int start(void *unused) {
    (void)unused;
    if (!pool)
        pool = arena_new();
    return SQLITE_OK;
}

static void stop(void *unused) {
    (void)unused;
}

const sqlite3_mem_methods LIMITED_MEMORY = {allocate, release, resize, size_of,
                                            round_up, start,   stop,   NULL};
