title: dbmate
rank: "31"
detect:
  - content: '^--[[:blank:]]*migrate:up'
files: '^[0-9][^/]*\.sql$'
order: lexical
version: '^([0-9]+.)'
by_version: true
up: '^--[[:blank:]]*migrate:up'
down: '^--[[:blank:]]*migrate:down'
requires:
  - {pattern: '^--[[:blank:]]*migrate:up', error: "The file has no `-- migrate:up` line."}
  - {pattern: '^--[[:blank:]]*migrate:down', error: "The file has no `-- migrate:down` line."}
schema_files: '^schema\.sql$'
schema_root: '^(.*)/migrations$'
transaction: per-file
no_transaction: '^--[[:blank:]]*migrate:up.*transaction:false'
opt_out: "transaction:false"
table: schema_migrations
table_sql: CREATE TABLE schema_migrations (version varchar(128) PRIMARY KEY)
hint: >-
  Start the file with `-- migrate:up transaction:false`, and put `PRAGMA foreign_keys=OFF;` before
  the rebuild.
