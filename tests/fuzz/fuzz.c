#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    json_object_seed(1);
    Arena *arena = arena_new();
    fuzz(arena, &(TreeFile){.path = "input",
                            .bytes = string_slice(arena, (const char *)bytes, size),
                            .size = size});
    arena_free(arena);
    return 0;
}

void fuzz_fail(const char *file, int line, const char *property, const char *text) {
    fprintf(stderr, "%s\n%s:%d: does not hold: %s\n", text, file, line, property);
    abort();
}

void require_refusal(const TreeFile *file, const Error *error) {
    REQUIRE_OF(error->message, string_starts(error->message, file->path) &&
                                   error->message[strlen(file->path)] == ':');
}

TreeFile file_of(const char *path, const char *text) {
    return (TreeFile){.path = path, .bytes = text, .size = strlen(text)};
}
