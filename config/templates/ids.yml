summary: An AUTOINCREMENT table never hands out an id again.
parameters:
  table: {type: table, help: the table whose ids must not be reused}
  key: {type: columns, default: id, help: its INTEGER PRIMARY KEY}
  where: {type: sql, optional: true, help: a condition on the highest id handed out}
# The old counter must be among the values that the new one has just passed.
keeps:
  before: |
    SELECT {key} FROM (
      SELECT seq AS {key} FROM sqlite_sequence
      WHERE name = {table: '$'} COLLATE NOCASE
        AND seq > 0 AND seq >= (SELECT coalesce(max({key}), 0) FROM {table})
    ) {where: WHERE $}
  after: |
    WITH RECURSIVE used (id, steps) AS (
      SELECT max(seq, (SELECT coalesce(max({key}), 0) FROM {table})), 0 FROM sqlite_sequence
      WHERE name = {table: '$'} COLLATE NOCASE
      UNION ALL
      SELECT id - 1, steps + 1 FROM used WHERE id > 1 AND steps < 1000
    )
    SELECT id FROM used
