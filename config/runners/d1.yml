title: Cloudflare D1
rank: "10"
detect:
  - wrangler: true
dialect: sqlite
files: '^([^/]+|[0-9][^/]*/migration)\.sql$'
version: '^([0-9]+)'
transaction: per-file
foreign_keys: on
double_quoted_strings: on
defensive: true
strips: '^(BEGIN TRANSACTION|COMMIT)$'
final_semicolon: true
columns: 100
compound_terms: 5
trigger_depth: 10
like_pattern: 50
statement_bytes: 100000
refuses:
  - pattern: '^(BEGIN|END|COMMIT|ROLLBACK|SAVEPOINT|RELEASE)( |$)'
    error: D1 refuses statements that control transactions.
  - pattern: '^CREATE (TEMP|TEMPORARY) |^CREATE (TABLE|VIEW|TRIGGER) (IF NOT EXISTS )?temp \.'
    error: D1 refuses temporary tables, views and triggers.
  - pattern: '^(ATTACH|DETACH|VACUUM)( |$)'
    error: D1 refuses `ATTACH`, `DETACH` and `VACUUM`.
  - pattern: ' sqlite_(version|source_id) \('
    error: D1 refuses this function.
  - pattern: >-
      ^PRAGMA (main \. )?(user_version|schema_version|application_id|writable_schema|journal_mode|synchronous|auto_vacuum|incremental_vacuum|busy_timeout|cache_size|temp_store|mmap_size|locking_mode|encoding|wal_checkpoint|wal_autocheckpoint|integrity_check|secure_delete|trusted_schema|analysis_limit)( |$)
    error: D1 refuses this pragma.
table: d1_migrations
table_sql: >-
  CREATE TABLE d1_migrations (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE,
  applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)
other_tables: [_cf_KV, _cf_METADATA]
hint: >-
  D1 can't turn foreign keys off. Copy the rows of every dependent table aside before the
  `DROP TABLE`, and put them back afterwards.
