/* The files that the head changes, as far as they can matter to a check. */
#ifndef SQLWITNESS_CHECK_CHANGES_H
#define SQLWITNESS_CHECK_CHANGES_H

#include "private.h"

/* Sets `changes`, once both sides' settings are read. */
bool changes_find(Check *check, Error *error);
/* Borrowed from the check's own. */
ChangeList changes_under(const Check *check, const char *dir);
/* Adds a notice for each migration or promise of the working tree that git ignores. */
bool changes_report_ignored(Check *check, Error *error);

#endif
