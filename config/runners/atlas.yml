title: Atlas
rank: "33"
detect:
  - {file: '^atlas\.sum$'}
files: '^[^/]+\.sql$'
skip: '\.down\.sql$'
checkpoint: '^-- atlas:checkpoint'
order: lexical
version: '^([^_]+.)'
by_version: true
late: refuses
transaction: per-file
no_transaction: '^-- atlas:txmode +none'
suspends_foreign_keys: true
table: atlas_schema_revisions
hint: Put `PRAGMA foreign_keys = off;` before the rebuild.
