/* Promises as the search runs them: plain SQL, already approved and in scope. */
#ifndef SQLWITNESS_RULE_H
#define SQLWITNESS_RULE_H

#include "sqlwitness/support.h"

/* True of every row of `table` before the deploy. */
typedef struct {
    const char *table, *where;
    const char *file; /* where it was written, for messages */
    int line;
} Assumption;

typedef LIST(Assumption) AssumptionList;

typedef enum {
    RULE_SAME,    /* `before` and `after` give the same rows */
    RULE_KEEPS,   /* every row of `before` is still in `after` */
    RULE_NEVER,   /* `after` gives no row */
    RULE_REJECTS, /* `after` is a write that fails on a constraint */
} RuleKind;

typedef struct {
    const char *name, *sentence;
    RuleKind kind;
    const char *before; /* NULL for never and rejects */
    const char *after;
    const char *fallback_after; /* replaces `after` only where that does not compile; or NULL */
    AssumptionList assumptions; /* narrow this rule alone */
    bool standing;    /* it held after an earlier deploy, so only new violations are this one's */
    const char *file; /* where it was written, for messages */
    int line;
} Rule;

typedef LIST(Rule) RuleList;

#endif
