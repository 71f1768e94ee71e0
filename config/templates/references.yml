summary: Every reference still resolves to the same row.
parameters:
  table: {type: table, help: the table that refers}
  columns: {type: columns, help: the columns that hold the reference}
  parent: {type: table, help: the table that is referred to}
  key: {type: columns, default: id, help: the columns that identify a row}
  parent_key: {type: columns, default: id, help: the columns that the reference matches}
  by: {type: columns, default: "{parent_key}", help: the columns by which to recognise the parent}
  where: {type: sql, optional: true, help: a condition on the old rows that the promise is about}
keeps:
  before: |
    SELECT {key: child.$}, {by: parent.$}
    FROM (SELECT * FROM {table} {where: WHERE $}) AS child
    JOIN {parent} AS parent ON ({parent_key: parent.$}) = ({columns: child.$})
  after: |
    SELECT {key: child.$}, {by: parent.$}
    FROM (SELECT * FROM {table}) AS child
    JOIN {parent} AS parent ON ({parent_key: parent.$}) = ({columns: child.$})
