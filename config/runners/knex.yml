title: Knex
rank: "50"
detect:
  - manifest: '^package\.json$'
    contains: '["/](better-sqlite3|sqlite3)"[[:blank:]]*:'
    content: 'knex'
dialect: sqlite
runs_code: true
files: '^[0-9][^/]*\.[cm]?[jt]s$'
skip: '\.(d|test|spec)\.'
order: lexical
script: presets/node.cjs
command: node "$SQLWITNESS_SCRIPT" knex
removed: refuses
foreign_keys: on
table: knex_migrations
other_tables: [knex_migrations_lock]
hint: >-
  Export `config = { transaction: false }` from the migration, so that foreign keys can be turned
  off.
