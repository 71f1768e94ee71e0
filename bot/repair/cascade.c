/* Gets foreign keys really off for a whole file, which still commits as one. */
#include "private.h"

static const char WHY[] = "-- Foreign keys can only be switched outside a transaction.";

static void wrap(Rewrite *rewrite, bool reopens) {
    const size_t last = rewrite->count - 1;
    for (size_t i = 0; i < rewrite->count; i++)
        rewrite->amends[i].removed = shape_controls_connection(&rewrite->shapes[i]);
    const StringList first = rewrite->amends[0].before;
    rewrite->amends[0].before = (StringList){0};
    rewrite_before(rewrite, 0, WHY);
    if (reopens)
        rewrite_before(rewrite, 0, "COMMIT");
    rewrite_before(rewrite, 0, "PRAGMA foreign_keys = OFF");
    rewrite_before(rewrite, 0, "BEGIN");
    EACH (const String, sql, &first)
        rewrite_before(rewrite, 0, *sql);
    rewrite_after(rewrite, last, "COMMIT");
    rewrite_after(rewrite, last, "PRAGMA foreign_keys = ON");
    if (reopens)
        rewrite_after(rewrite, last, "BEGIN");
}

/* Renaming a table aside takes the references to it along, unless SQLite is told not to. */
static void pin_references(Rewrite *rewrite) {
    for (size_t i = 0; i < rewrite->count; i++) {
        const Shape *shape = &rewrite->shapes[i];
        if (shape->verb != VERB_RENAME_TABLE || name_returns(rewrite, shape->name, i) == NONE ||
            name_later(rewrite, shape->new_name, i + 1, rewrite->count))
            continue;
        rewrite_before(rewrite, i, "PRAGMA legacy_alter_table = ON");
        rewrite_after(rewrite, i, "PRAGMA legacy_alter_table = OFF");
    }
}

bool cascade_switch_off(Rewrite *rewrite, const History *history) {
    const bool wrapped =
        history->settings.transaction != TRANSACTION_NONE && !rewrite->migration->unwrapped;
    if (wrapped && !rewrite->runner->opt_out && !rewrite->runner->reopens)
        return false;
    rewrite->opts_out = wrapped && rewrite->runner->opt_out;
    if (history->settings.legacy_alter_table != SWITCH_ON)
        pin_references(rewrite);
    wrap(rewrite, wrapped && !rewrite->opts_out);
    return true;
}
