/* Text as editors save it. Only UTF-8 is read; anything else is named, never converted. */
#ifndef SQLWITNESS_SAVED_H
#define SQLWITNESS_SAVED_H

#include "sqlwitness/support.h"

/* Past its byte order mark, if it has one. Borrowed from `text`. */
const char *text_without_mark(const char *text);
/* Fails, naming the file, the line and the cause, on what is no text at all: UTF-16, a NUL byte, or
 * a pointer of Git LFS. `bytes` has a NUL after its `size` bytes. */
bool text_check(const char *path, const char *bytes, size_t size, Error *error);
/* How many line feeds stand in [from, to). */
int text_count_lines(const char *from, const char *to);

#endif
