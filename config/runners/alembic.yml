title: Alembic
rank: "53"
detect:
  - {manifest: '^alembic\.ini$', contains: '^sqlalchemy\.url.*sqlite', content: '^down_revision'}
  - content: '^down_revision'
    source: {under: '^alembic\.ini$', file: '(env|config|settings|db|database)\.py$', contains: 'sqlite'}
dialect: sqlite
runs_code: true
files: '^[^/_][^/]*\.py$'
any_order: .
script: presets/python_tools.py
command: python3 "$SQLWITNESS_SCRIPT" alembic
table: alembic_version
hint: In `env.py`, run `PRAGMA foreign_keys=OFF` on the connection before the migrations.
