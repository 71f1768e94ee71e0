title: sql-migrate
rank: "32"
detect:
  - content: '^-- \+migrate Up'
files: '^[^/]+\.sql$'
version: '^([0-9]+)'
removed: refuses
up: '^-- \+migrate Up'
down: '^-- \+migrate Down'
split: lines
block_begin: '^-- \+migrate StatementBegin'
block_end: '^-- \+migrate StatementEnd'
requires:
  - {pattern: '^-- \+migrate (Up|Down)', error: "The file has no `-- +migrate Up` line."}
transaction: per-file
no_transaction: '^-- \+migrate Up.* notransaction'
opt_out: "notransaction"
table: gorp_migrations
table_sql: CREATE TABLE gorp_migrations (id varchar(255) NOT NULL PRIMARY KEY, applied_at datetime)
hint: >-
  Start the file with `-- +migrate Up notransaction`, and put `PRAGMA foreign_keys=OFF;` before the
  rebuild.
