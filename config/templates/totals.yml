summary: Each group keeps its aggregates.
parameters:
  table: {type: table, help: the table to aggregate}
  of: {type: sql, default: count(*), help: "the aggregates, such as `sum(amount)`"}
  by: {type: columns, optional: true, help: the columns that make the groups}
  where: {type: sql, optional: true, help: a condition on the rows that the promise is about}
same: |
  SELECT {by}, {of} FROM {table} {where: WHERE $} GROUP BY {by}
