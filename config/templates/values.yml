summary: Every row keeps these values, exactly or under a stated conversion.
parameters:
  table: {type: table, help: the table that holds the values}
  columns: {type: columns, help: the columns whose values must be preserved}
  key: {type: columns, default: id, help: the columns that identify a row}
  convert:
    type: sql
    default: "{columns}"
    once: true
    help: what each new value must be, as an expression over the old row
  where: {type: sql, optional: true, help: a condition on the old rows that the promise is about}
keeps:
  before: |
    SELECT {key}, {convert} FROM {table} {where: WHERE $}
  after: |
    SELECT {key}, {columns} FROM {table}
