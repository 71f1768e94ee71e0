/* One function for each struct both writes it as JSON and reads it back, so the two cannot drift
 * apart. After a failure every call does nothing. */
#ifndef SQLWITNESS_REPORT_CODEC_H
#define SQLWITNESS_REPORT_CODEC_H

#include "sqlwitness/finding.h"
#include "sqlwitness/json.h"

typedef struct {
    Arena *arena;
    json_t *object;
    const char *path; /* of the file being read; NULL when writing */
    Error *error;     /* starts empty, and stays so while all is well */
} Codec;

bool codec_failed(const Codec *codec);
/* `text` cannot be NULL; `optional` can. */
void codec_text(const Codec *codec, const char *key, const char **text);
void codec_optional(const Codec *codec, const char *key, const char **text);
void codec_texts(const Codec *codec, const char *key, StringList *texts);
void codec_flag(const Codec *codec, const char *key, bool *flag);
void codec_number(const Codec *codec, const char *key, uint64_t *number);
void codec_size(const Codec *codec, const char *key, size_t *size);
void codec_int(const Codec *codec, const char *key, int *line);
/* Returns the value, which is stored as its name. */
unsigned codec_choice(const Codec *codec, const char *key, unsigned value, const char *const *names,
                      size_t count);
Codec codec_object(const Codec *codec, const char *key);
/* Refuses a list of more than `most` items, before it is read. */
void codec_limit(const Codec *codec, const char *key, size_t most);
/* The number of items, and a codec for each. */
size_t codec_array(const Codec *codec, const char *key, size_t count);
Codec codec_item(const Codec *codec, const char *key, size_t index);

#define CODEC_LIST(codec, key, list, Type, each)                                                   \
    do {                                                                                           \
        size_t length = codec_array(codec, key, (list)->count);                                    \
        if ((codec)->path) {                                                                       \
            (list)->items = NEW_ARRAY((codec)->arena, Type, length);                               \
            (list)->count = (list)->capacity = length;                                             \
        }                                                                                          \
        for (size_t index = 0; index < length; index++) {                                          \
            Codec item = codec_item(codec, key, index);                                            \
            each(&item, &(list)->items[index]);                                                    \
        }                                                                                          \
    } while (0)

/* finding_codec.c */
void code_kind(const Codec *codec, FindingKind *kind);
void code_witness_tables(const Codec *codec, Witness *witness);

/* Parses an object whose "format" is `format`. The caller releases `codec->object`. */
bool codec_open(Codec *codec, const char *json, int format, const char *noun);
/* Indented, in ASCII, and harmless in a workflow's log. Releases `json`. */
const char *json_finish(Arena *arena, json_t *json);

#endif
