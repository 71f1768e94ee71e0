/* What a mistyped name was meant to be. */
#ifndef SQLWITNESS_NEAREST_H
#define SQLWITNESS_NEAREST_H

#include "sqlwitness/support.h"

/* The most similar of `names` (borrowed), or NULL where none is close. */
const char *nearest(const char *typed, const StringList *names);
/* The end of a message: "; did you mean `x`?", or "; expected one of: a, b" where none is close
 * and they are few, or "". */
const char *nearest_hint(Arena *arena, const char *typed, const StringList *names);
/* The words of "a b c". */
StringList words_of(Arena *arena, const char *text);

#endif
