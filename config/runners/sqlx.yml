title: sqlx
rank: "41"
detect:
  - {manifest: '^Cargo\.toml$', contains: '^[[:blank:]]*(\[.*dependencies\.)?"?sqlx[]"[:blank:].=]'}
files: '^[0-9]+_[^/]*\.sql$'
skip: '\.down\.sql$'
version: '^([0-9]+)'
by_version: true
edited: refuses
removed: refuses
transaction: per-file
reopens: true
foreign_keys: on
table: _sqlx_migrations
table_sql: >-
  CREATE TABLE _sqlx_migrations (version BIGINT PRIMARY KEY, description TEXT NOT NULL,
  installed_on TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP, success BOOLEAN NOT NULL,
  checksum BLOB NOT NULL, execution_time BIGINT NOT NULL)
drivers:
  "0.9":
    detect:
      manifest: '^Cargo\.toml$'
      contains: >-
        ^[[:blank:]]*["']?sqlx["']?[[:blank:]]*=[^#]*["'][=^~]?(0\.9|0\.[1-9][0-9]|[1-9])[."'-]
    no_transaction: '^-- no-transaction'
    opt_out: "-- no-transaction"
    opt_out_leads: true
    hint: Start the file with `-- no-transaction`, then `PRAGMA foreign_keys=OFF;`.
  # It ignores `-- no-transaction` on SQLite.
  "0.8":
    hint: >-
      Start the file with `COMMIT; PRAGMA foreign_keys=OFF; BEGIN;` and end it with
      `COMMIT; PRAGMA foreign_keys=ON; BEGIN;`.
