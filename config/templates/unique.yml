summary: No two rows share these values within a scope.
parameters:
  table: {type: table, help: the table that must hold no duplicates}
  columns: {type: columns, help: the columns that must be unique together}
  within: {type: columns, optional: true, help: the columns that make the scope}
  where: {type: sql, optional: true, help: a condition on the rows that the promise is about}
never: |
  SELECT {within columns} FROM {table}
  WHERE {columns: $ IS NOT NULL & AND} {where: AND ($)}
  GROUP BY {within columns} HAVING count(*) > 1
