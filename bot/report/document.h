/* A report as people read it. The wording and order are decided once, in layout.c and entry.c;
 * markdown.c and text.c only draw the blocks. */
#ifndef SQLWITNESS_REPORT_DOCUMENT_H
#define SQLWITNESS_REPORT_DOCUMENT_H

#include "sqlwitness/lookup.h"
#include "sqlwitness/report.h"

typedef enum { TONE_PLAIN, TONE_GOOD, TONE_WARNING, TONE_BAD } Tone;

typedef struct {
    const char *text;
    bool code; /* a name or value; otherwise a sentence */
    Tone tone;
} Cell;

typedef LIST(Cell) CellList;

typedef enum {
    BLOCK_TITLE,
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_QUOTE,
    BLOCK_ITEM,
    BLOCK_CODE, /* `label` is its language */
    BLOCK_TABLE,
    BLOCK_FOLD, /* what follows is closed at first, up to BLOCK_UNFOLD */
    BLOCK_UNFOLD,
} BlockKind;

typedef struct {
    BlockKind kind;
    Tone tone;
    const char *label; /* our own words, set in bold before the text; or NULL */
    const char *text;  /* an untrusted sentence, or code; or NULL */
    CellList cells;    /* row after row, the header first */
    size_t columns;
} Block;

/* How much to show: of the entries, so many get each part. */
typedef struct {
    size_t entries, witnesses, regressions, repairs, replays;
    size_t items; /* of each list, and rows of each table */
} Detail;

typedef struct {
    Arena *arena;
    const Report *report;
    Detail detail;
    bool shed;      /* `detail` kept something out */
    Lookup repairs; /* those shown so far */
    LIST(Block) blocks;
} Document;

/* Findings with one cause. */
typedef const ReportFinding *FindingRef;
typedef LIST(FindingRef) Entry;
typedef LIST(Entry) EntryList;

/* The findings that gate: faults first, and then drops to confirm. */
EntryList entries_gather(Arena *arena, const Report *report);

Document document_build(Arena *arena, const Report *report, const EntryList *entries,
                        Detail detail);

void document_add(Document *document, BlockKind kind, const char *label, const char *text);
void document_head(Document *document, BlockKind kind, Tone tone, const char *text);
/* Whether item `index` of `count` is to be shown. The first that is not says how many are left. */
bool document_admits(Document *document, size_t index, size_t count);
/* `rank` counts the entries before it. */
void document_add_entry(Document *document, const Entry *entry, size_t rank);
/* Whether the verdict is for one real database. */
bool document_has_real_data(const Document *document);
void document_add_scope(Document *document);
void document_add_versions(Document *document);

/* The pieces of a sentence: prose and code in turn, starting with prose. */
StringList sentence_split(Arena *arena, const char *sentence);
/* Between backticks, with any of its own turned into apostrophes. */
const char *sentence_code(Arena *arena, const char *name);
/* "`a`, `b` and 3 more". */
const char *sentence_names(Arena *arena, const StringList *names, size_t most);
/* A migration as a sentence names it: without its database's folder, if there is only one. */
const char *sentence_file(Arena *arena, const Report *report, const char *path);
/* Under which of the migration's setups something holds, or NULL where it holds under all. */
const char *sentence_conditions(Arena *arena, const Report *report, const char *path,
                                const SetupList *setups);

#endif
