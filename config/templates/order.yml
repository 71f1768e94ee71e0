summary: Every row keeps its place in an order. The key breaks ties.
parameters:
  table: {type: table, help: the table that is ordered}
  by: {type: sql, help: the terms of an ORDER BY}
  within: {type: columns, optional: true, help: the columns that make each list}
  key: {type: columns, default: id, help: the columns that identify a row}
  where: {type: sql, optional: true, help: a condition on the rows that the promise is about}
keeps: |
  SELECT {key}, row_number() OVER (PARTITION BY {within} ORDER BY {by}, {key})
  FROM {table} {where: WHERE $}
