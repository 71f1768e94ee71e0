/* Finding rows by a value, so that judging a table with thousands of seeded rows takes no longer
 * than reading it. */
#ifndef SQLWITNESS_JUDGE_ROW_INDEX_H
#define SQLWITNESS_JUDGE_ROW_INDEX_H

#include "sqlwitness/db.h"

typedef struct RowIndex RowIndex;

/* Borrows the rows, and indexes a column when it is first asked for. */
RowIndex *row_index_new(Arena *arena, const Rows *rows);
/* Lists are ascending, and borrowed from the index. */
IndexList row_index_all(const RowIndex *index);
/* Replaces `rows` with a shorter list, if there is one, that has every row whose cell equals
 * `value` or differs only by what an affinity does. It may have others too. */
void row_index_narrow(RowIndex *index, size_t column, Value value, IndexList *rows);

#endif
