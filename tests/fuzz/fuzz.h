/* What the fuzz targets share. NAME_fuzzer.c is a target, with its seeds in seeds/NAME and its
 * words in dictionaries/NAME.dict. */
#ifndef SQLWITNESS_FUZZ_H
#define SQLWITNESS_FUZZ_H

#include "sqlwitness/json.h"
#include "sqlwitness/repo.h"

/* Each target defines it. The arena lasts for one input, which stands in a file named "input". */
void fuzz(Arena *arena, const TreeFile *input);

/* Ends the run unless the property holds. */
#define REQUIRE(property) ((property) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #property, ""))
/* The same, and prints `text`. */
#define REQUIRE_OF(text, property)                                                                 \
    ((property) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #property, text))
_Noreturn void fuzz_fail(const char *file, int line, const char *property, const char *text);

/* A refusal starts with the file's name. */
void require_refusal(const TreeFile *file, const Error *error);
TreeFile file_of(const char *path, const char *text);

/* json_mutator.c: changes one value of a JSON input, so that most inputs get past the JSON parser.
 * A target that reads JSON says MUTATE_AS_JSON. */
size_t json_mutate(uint8_t *bytes, size_t size, size_t room, unsigned seed);
#define MUTATE_AS_JSON                                                                             \
    size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {      \
        return json_mutate(bytes, size, room, seed);                                               \
    }

/* server.c takes the place of http_send and nanosleep, so no target opens a socket or waits. It
 * answers with each of `replies` in turn, {"status": 200, "headers": [], "body": ...}, and then
 * with none. A body that is a string is sent as it is. Every address must start with `origin`. */
void server_script(const json_t *replies, const char *origin);

#endif
