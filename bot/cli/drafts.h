#ifndef SQLWITNESS_CLI_DRAFTS_H
#define SQLWITNESS_CLI_DRAFTS_H

#include "desk.h"

/* Writes a draft, and the record of its first text. Returns the draft's path, or NULL. */
const char *draft_write(const Desk *desk, const char *name, const char *text, const char *source);

#endif
