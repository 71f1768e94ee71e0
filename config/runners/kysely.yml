title: Kysely
rank: "51"
detect:
  - manifest: '^package\.json$'
    contains: '["/](better-sqlite3|sqlite3)"[[:blank:]]*:'
    content: 'kysely|db\.schema|^[[:blank:]]*\.(create|alter)Table'
dialect: sqlite
runs_code: true
files: '^[0-9][^/]*\.[cm]?[jt]s$'
skip: '\.(d|test|spec)\.'
order: lexical
script: presets/node.cjs
command: node "$SQLWITNESS_SCRIPT" kysely
removed: refuses
late: refuses
foreign_keys: on
table: kysely_migration
other_tables: [kysely_migration_lock]
hint: Run `PRAGMA foreign_keys=OFF` before the rebuild, and turn it on again afterwards.
