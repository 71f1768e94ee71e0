"""The cases in tests/cases, and a judge of witnesses that shares no code with the product."""

import sqlite3
from dataclasses import dataclass, field

import yaml

from helpers.program import ROOT


@dataclass
class Case:
    name: str
    schema: str
    migration: str
    finds: dict = field(default_factory=dict)
    fix: dict = field(default_factory=dict)
    promise: dict = field(default_factory=dict)
    foreign_keys: str = "on"
    line: int = 0

    @property
    def fixed(self):
        sql = self.migration
        for old, new in self.fix.items():
            assert old in sql, old
            sql = sql.replace(old, new)
        return sql

    @property
    def options(self):
        return ["--transaction", "per-file", "--foreign-keys", self.foreign_keys]

    @property
    def promises(self):
        return {"rule": yaml.dump({"promise": "It holds.", **self.promise})} if self.promise else {}


CASES = [
    Case(**case)
    for path in sorted((ROOT / "tests" / "cases").glob("*.yml"))
    for case in yaml.safe_load(path.read_text())
]


def tables(db):
    listed = db.execute("PRAGMA main.table_list").fetchall()
    stored = [row[1] for row in listed if row[2] in ("table", "virtual")]
    # The cases call a full-text index of another table `search`.
    return [name for name in stored if name != "search" and not name.startswith("sqlite_")]


def size(db):
    return sum(db.execute(f'SELECT count(*) FROM "{name}"').fetchone()[0] for name in tables(db))


def load(schema, witness):
    """The database that a witness builds, or None where it is not legal."""
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.executescript(schema)
    try:
        db.executescript(witness)
    except sqlite3.IntegrityError:
        return None
    return None if db.execute("PRAGMA foreign_key_check").fetchall() else db
