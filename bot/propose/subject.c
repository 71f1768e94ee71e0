#include "sqlwitness/propose.h"

#include "sqlwitness/shape.h"

bool subject_trace(Arena *arena, Subject *subject, const SearchTask *task, const char **failure,
                   Error *error) {
    SearchTask trace = *task;
    trace.budget = trace.rules.count = trace.saved.count = 0;
    SearchResult result;
    if (!search_run(arena, &trace, &result, error))
        return false;
    *failure = result.empty_failure;
    subject->flows = result.flows;
    EACH (const Step, step, &task->arm.steps) {
        const Shape shape = shape_read(arena, step->sql);
        if (shape.verb == VERB_DELETE && !span_empty(shape.where))
            names_add(arena, &subject->thinned, shape.name);
    }
    return true;
}
