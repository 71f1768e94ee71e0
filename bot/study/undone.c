#include "lineage.h"

/* A transaction or savepoint that is open, and the step that began it. */
typedef struct {
    const char *name; /* NULL for BEGIN */
    size_t step;
} Mark;

typedef LIST(Mark) MarkList;

/* Closes the marks inside the savepoint, and says whether there is one. */
static bool return_to(MarkList *marks, const char *name) {
    for (size_t i = marks->count; i-- > 0;)
        if (name_equal(marks->items[i].name, name)) {
            marks->count = i + 1;
            return true;
        }
    return false;
}

bool *steps_undone(Arena *arena, const StepList *steps) {
    bool *undone = NEW_ARRAY(arena, bool, steps->count);
    MarkList marks = {0};
    for (size_t i = 0; i < steps->count; i++) {
        const char *sql = steps->items[i].sql ? steps->items[i].sql : "";
        const Token verb = sql_scan(&(Scanner){.next = sql});
        if (!token_in(&verb, "BEGIN SAVEPOINT RELEASE COMMIT END ROLLBACK"))
            continue;
        const Span all = sql_tokens(arena, sql);
        const char *name = token_value(arena, all.end - 1);
        size_t from = i;
        if (token_in(&verb, "BEGIN SAVEPOINT")) {
            PUSH(arena, &marks, (Mark){token_is(&verb, "BEGIN") ? NULL : name, i});
        } else if (token_is(&verb, "RELEASE")) {
            const bool open = return_to(&marks, name);
            marks.count -= open;
        } else if (span_has(all, "TO")) {
            from = return_to(&marks, name) ? marks.items[marks.count - 1].step : i;
        } else {
            from = marks.count && token_is(&verb, "ROLLBACK") ? marks.items[0].step : i;
            marks.count = 0;
        }
        for (size_t step = i; step-- > from;)
            undone[step] = true;
    }
    return undone;
}
