summary: It holds.
parameters:
  table: {type: table, help: a table}
  by: {type: columns, default: id, help: keys}
  where: {type: sql, optional: true, help: rows}
same: |
  SELECT {by: t.$} FROM {table} {where: WHERE $}
