title: goose
rank: "30"
detect:
  - content: '^-- *\+goose +Up'
files: '^[0-9]+_[^/]*\.sql$'
code: '^[0-9]+_[^/]*\.go$'
skip: '_test\.go$'
version: '^([0-9]+)'
by_version: true
late: refuses
up: '^-- *\+goose +Up'
down: '^-- *\+goose +Down'
split: lines
block_begin: '^-- *\+goose +StatementBegin'
block_end: '^-- *\+goose +StatementEnd'
substitutes: '^-- *\+goose +ENVSUB +ON'
requires:
  - {pattern: '^-- *\+goose +Up', error: "The file has no `-- +goose Up` at the start of a line."}
transaction: per-file
no_transaction: '^-- *\+goose +NO +TRANSACTION'
opt_out: "-- +goose NO TRANSACTION"
table: goose_db_version
table_sql: >-
  CREATE TABLE goose_db_version (id INTEGER PRIMARY KEY AUTOINCREMENT, version_id INTEGER NOT NULL,
  is_applied INTEGER NOT NULL, tstamp TIMESTAMP DEFAULT (datetime('now')))
hint: >-
  Add `-- +goose NO TRANSACTION` to the file, and `PRAGMA foreign_keys=OFF;` before the rebuild.
drivers:
  libsql:
    detect: {manifest: '^go\.mod$', contains: 'tursodatabase/go-libsql'}
    alter_column: true
  allow-missing:
    late: ignores
  default: {}
