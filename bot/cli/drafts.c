#include "drafts.h"

const char *draft_write(const Desk *desk, const char *name, const char *text, const char *source) {
    Arena *arena = desk->arena;
    const char *path = string_format(arena, DRAFTS "/%s.yml", name);
    const Proposal record = {text, source, desk_stamp(desk).at};
    const bool written =
        desk_write(desk, proposal_path(arena, name), proposal_text(arena, &record)) &&
        desk_write(desk, path, text);
    return written ? path : NULL;
}
