/* What a deploy makes of a value may be there already, in another row. */
#include "court.h"

#include <string.h>

/* Nobody could have stored in advance what chance, the clock or a made-up key goes into. */
static bool is_foreseeable(const Hearing *hearing, const Route *route, const Place *place,
                           const Value *row, Value made) {
    if (place->origin->step >= hearing->study->statements.count)
        return false;
    const Statement *statement = &hearing->study->statements.items[place->origin->step];
    if (span_has(statement->shape.all, "random randomblob CURRENT_TIMESTAMP") ||
        name_contains(statement->step->sql, "'now'"))
        return false;
    for (size_t c = 0; made.type == VALUE_TEXT && c < route->table->columns.count; c++)
        if (route_is_surrogate(route, c) && row[c].type == VALUE_TEXT &&
            strstr(made.bytes, row[c].bytes))
            return false;
    return true;
}

/* It may stand in any table whose values reach the same column unchanged. */
static void add_echoes(const Hearing *hearing, const Route *route, Echo echo, EchoList *echoes) {
    PUSH(hearing->arena, echoes, echo);
    EACH (const Origin, origin,
          &route->successor->live->columns.items[route->places[echo.column].to].origins)
        if (origin->table != route->index && origin->kind <= FLOW_FILLED)
            PUSH(hearing->arena, echoes, (Echo){origin->table, origin->column, NULL, echo.value});
}

void echoes_gather(const Hearing *hearing, const Route *route, EchoList *echoes) {
    const Track *track = &hearing->tracks[route->index];
    for (size_t c = 0; track->after && c < route->table->columns.count; c++) {
        const Place *place = &route->places[c];
        if (!place->origin || place->exact || !table_has_unique(route->successor->table, place->to))
            continue;
        for (size_t row = 0; row < track->before->count; row++) {
            const Value *before = rows_at(track->before, row);
            const Value made = track->match[row] == NONE
                                   ? before[c]
                                   : rows_at(track->after, track->match[row])[place->to];
            if (made.type == before[c].type && !value_identical(made, before[c]) &&
                is_foreseeable(hearing, route, place, before, made))
                add_echoes(hearing, route, (Echo){route->index, c, before, made}, echoes);
        }
    }
}
