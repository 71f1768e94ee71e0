summary: Every row survives, under the same key.
parameters:
  table: {type: table, help: the table whose rows must survive}
  key: {type: columns, default: id, help: the columns that identify a row}
  where: {type: sql, optional: true, help: a condition on the old rows that the promise is about}
keeps:
  before: |
    SELECT {key} FROM {table} {where: WHERE $}
  after: |
    SELECT {key} FROM {table}
