summary: Every row still leads to the same rows over several references.
parameters:
  table: {type: table, help: the table to start from}
  through: {type: hops, help: "each hop, as `column -> table` or `column -> table.key`"}
  key: {type: columns, default: id, help: the columns that identify a row}
  by: {type: columns, default: id, help: the columns by which to recognise the row at the end}
  where: {type: sql, optional: true, help: a condition on the old rows that the promise is about}
keeps:
  before: |
    SELECT {key: start.$}, {by: goal.$}
    FROM (SELECT * FROM {table} {where: WHERE $}) AS start
    {through}
  after: |
    SELECT {key: start.$}, {by: goal.$}
    FROM (SELECT * FROM {table}) AS start
    {through}
