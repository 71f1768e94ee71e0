/* The parts of a finding that reports and receipts share. */
#include "codec.h"

static void code_row(const Codec *codec, WitnessRow *row) {
    static const char *const FATES[] = {
        [FATE_UNKNOWN] = "unknown",      [FATE_KEPT] = "kept",       [FATE_CHANGED] = "changed",
        [FATE_MOVED] = "moved",          [FATE_DELETED] = "deleted", [FATE_GONE] = "gone",
        [FATE_DUPLICATED] = "duplicated"};
    codec_texts(codec, "cells", &row->cells);
    row->fate = codec_choice(codec, "fate", row->fate, FATES, COUNT_OF(FATES));
    codec_optional(codec, "afterwards", &row->afterwards);
    codec_flag(codec, "at_fault", &row->at_fault);
}

static void code_table(const Codec *codec, WitnessTable *table) {
    codec_text(codec, "name", &table->name);
    codec_texts(codec, "columns", &table->columns);
    CODEC_LIST(codec, "rows", &table->rows, WitnessRow, code_row);
}

void code_kind(const Codec *codec, FindingKind *kind) {
    const char *names[KIND_COUNT];
    for (FindingKind each = 0; each < KIND_COUNT; each++)
        names[each] = kind_name(each);
    *kind = codec_choice(codec, "kind", *kind, names, KIND_COUNT);
}

void code_witness_tables(const Codec *codec, Witness *witness) {
    CODEC_LIST(codec, "tables", &witness->tables, WitnessTable, code_table);
}
