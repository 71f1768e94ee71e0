/* Text in a command line that a person will paste. */
#ifndef SQLWITNESS_SHELL_H
#define SQLWITNESS_SHELL_H

#include "sqlwitness/support.h"

/* One word of a POSIX shell, quoted only where it has to be. */
const char *shell_word(Arena *arena, const char *word);

#endif
