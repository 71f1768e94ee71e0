format: 1
promise: It holds.
keeps: {before: SELECT a FROM t;, after: SELECT b FROM t}
migration: 2.sql
assume:
  - {table: t, where: a > 0}
owners: [ada]
hints:
  - {table: t, column: a, values: [1, null, x]}
origin: {source: model}
