title: TypeORM
rank: "49"
detect:
  - manifest: '^package\.json$'
    contains: '["/](better-sqlite3|sqlite3)"[[:blank:]]*:'
    content: 'queryRunner'
dialect: sqlite
runs_code: true
files: '^[0-9][^/]*\.[cm]?[jt]s$'
skip: '\.(d|test|spec)\.'
order: lexical
script: presets/node.cjs
command: node "$SQLWITNESS_SCRIPT" typeorm
table: migrations
other_tables: [typeorm_metadata]
