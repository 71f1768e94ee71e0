summary: The schema still refuses a second row with these values within a scope.
parameters:
  table: {type: table, help: the table that must refuse duplicates}
  columns: {type: columns, help: the columns that must be unique together}
  within: {type: columns, optional: true, help: the columns that make the scope}
  key: {type: columns, default: id, help: the columns that identify a row}
  where: {type: sql, optional: true, help: a condition on the rows that the promise is about}
rejects: |
  UPDATE OR ABORT {table} SET ({within columns}) = (
    SELECT {within columns} FROM {table}
    WHERE {within columns: $ IS NOT NULL & AND} {where: AND ($)} ORDER BY {key} LIMIT 1)
  WHERE ({key}) = (
    SELECT {key} FROM {table}
    WHERE {within columns: $ IS NOT NULL & AND} {where: AND ($)} ORDER BY {key} LIMIT 1 OFFSET 1)
