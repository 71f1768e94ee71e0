/* A file of SQL as an editor saved it. Errors name the file, the line and the cause. */
#ifndef SQLWITNESS_SQL_TEXT_H
#define SQLWITNESS_SQL_TEXT_H

#include "sqlwitness/repo.h"

/* In the arena, with no byte order mark and with LF for CRLF; or NULL where it is no text. */
const char *sql_file_text(Arena *arena, const TreeFile *file, Error *error);
/* Fails where SQLite would not read what the file's author sees: a lone CR ends no comment, a
 * no-break space is a letter, and names and strings are UTF-8. */
bool sql_text_check(const char *path, const char *sql, Error *error);
/* Both of these. */
const char *sql_file_checked(Arena *arena, const TreeFile *file, Error *error);

#endif
