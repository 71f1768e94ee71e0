/* Makes the demo's repository, whatever git's own configuration says and even without git. */
#ifndef SQLWITNESS_SAMPLE_H
#define SQLWITNESS_SAMPLE_H

#include "sqlwitness/support.h"

/* Commits all that `folder` holds to `branch`, on top of HEAD, and switches to that branch. The
 * first call makes the repository. */
bool sample_commit(const char *folder, const char *branch, const char *message, Error *error);

#endif
