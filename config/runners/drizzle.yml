title: Drizzle
rank: "20"
detect:
  - file: '^meta/_journal\.json$'
dialect: {file: '^meta/_journal\.json$', named: '"dialect" *: *"([a-z]+)'}
files: '^[^/]+\.sql$'
order: journal
by_version: true
late: skips
breakpoint: "--> statement-breakpoint"
transaction: all
table: __drizzle_migrations
table_sql: >-
  CREATE TABLE __drizzle_migrations (id SERIAL PRIMARY KEY, hash text NOT NULL, created_at numeric)
hint: >-
  Turn foreign keys off on the connection before calling `migrate()`, and set `foreign_keys: off`
  in sqlwitness.yml.
# Where a package has several, the first is the one that loses more.
drivers:
  better-sqlite3:
    detect: {manifest: '^package\.json$', contains: '"better-sqlite3" *:'}
    foreign_keys: on
    double_quoted_strings: off
    defensive: true
    split: strict
  node-sqlite:
    foreign_keys: on
    double_quoted_strings: off
    defensive: true
    split: first
  libsql:
    detect: {manifest: '^package\.json$', contains: '"@libsql/client(-wasm)?" *:'}
    foreign_keys: on
    double_quoted_strings: off
    suspends_foreign_keys: true
    alter_column: true
    split: first
  expo-sqlite:
    detect: {manifest: '^package\.json$', contains: '"expo-sqlite" *:'}
  bun-sqlite:
    detect: {manifest: '^package\.json$', contains: '"(bun-types|@types/bun)" *:|"bun@'}
    split: first
  unknown: {}
