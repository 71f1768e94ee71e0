"""A small schema, and one migration for each verdict."""

FIRST = "migrations/0001_users.sql"
SECOND = "migrations/0002_rebuild_users.sql"

SCHEMA = """\
CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT NOT NULL);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  user_id INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE
);
"""
BASE = {FIRST: SCHEMA, "sqlwitness.yml": "transaction: per-file\nforeign_keys: on\n"}

# Line 4 cascades into `orders`, since the pragma does nothing inside a transaction.
CASCADES = """\
PRAGMA foreign_keys=OFF;
CREATE TABLE new_users (id INTEGER PRIMARY KEY, email TEXT NOT NULL, name TEXT);
INSERT INTO new_users (id, email) SELECT id, email FROM users;
DROP TABLE users;
ALTER TABLE new_users RENAME TO users;
"""
HOLDS = "ALTER TABLE users ADD COLUMN name TEXT;\n"
NEEDS_A_FUNCTION = "UPDATE users SET email = normalise(email);\n"
