"""The Hypothesis test that a careful user would write instead.

    peer.py SCHEMA MIGRATION CORRECT on|off

Rows come from the schema, seeded with the SQL's literals. The correct migration is the oracle. It
exits 1 with a shrunk witness, or 0 after 1,000 examples.
"""

import re
import sqlite3
import sys
from collections import Counter
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

SCHEMA, MIGRATION, CORRECT = (Path(name).read_text() for name in sys.argv[1:4])
FOREIGN_KEYS = sys.argv[4]
EMPTY = sqlite3.connect(":memory:", isolation_level=None)
EMPTY.executescript(SCHEMA)
TEXTS = re.findall(r"'([^']*)'", SCHEMA + MIGRATION) or ["a"]
NUMBERS = [
    int(n) + step for n in re.findall(r"\b\d+\b", SCHEMA + MIGRATION) for step in (-1, 0, 1)
] or [1]


def tables(db):
    listed = db.execute("PRAGMA main.table_list").fetchall()
    return sorted(
        row[1] for row in listed if row[2] == "table" and not row[1].startswith("sqlite_")
    )


def cell(declared, required):
    if "BOOL" in declared:
        values = st.integers(0, 1)
    elif "DATE" in declared:
        values = st.datetimes().map(lambda moment: moment.isoformat(" ", "seconds"))
    elif "INT" in declared:
        values = st.integers(1, 3) | st.sampled_from(NUMBERS) | st.integers(-(2**62), 2**62)
    elif "REAL" in declared:
        values = st.floats(allow_nan=False, allow_infinity=False)
    else:
        values = st.sampled_from(TEXTS) | st.text("aA0 -_", max_size=4) | st.text("abcxyz{}/@.")
    return values if required else st.none() | values


def rows(table):
    columns = EMPTY.execute("SELECT * FROM pragma_table_info(?)", [table]).fetchall()
    return st.lists(st.tuples(*(cell(c[2].upper(), c[3] or c[5]) for c in columns)), max_size=4)


def copy(source):
    db = sqlite3.connect(":memory:", isolation_level=None)
    source.backup(db)
    return db


def migrated(before, sql):
    db = copy(before)
    db.executescript(f"PRAGMA foreign_keys = {FOREIGN_KEYS}; BEGIN; {sql}; COMMIT")
    objects = db.execute("SELECT name FROM sqlite_master WHERE sql NOT NULL ORDER BY 1").fetchall()
    return objects, [Counter(db.execute(f'SELECT * FROM "{table}"')) for table in tables(db)]


@settings(
    max_examples=1000,
    deadline=None,
    database=None,
    derandomize=True,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
)
@given(st.fixed_dictionaries({table: rows(table) for table in tables(EMPTY)}))
def test_migration(data):
    db = copy(EMPTY)
    db.execute("PRAGMA foreign_keys = ON")
    for (table,) in EMPTY.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
        for row in data.get(table, []):
            try:
                db.execute(f'INSERT INTO "{table}" VALUES ({", ".join("?" * len(row))})', row)
            except sqlite3.Error:
                continue
    assert migrated(db, MIGRATION) == migrated(db, CORRECT)


if __name__ == "__main__":
    try:
        test_migration()
    except (AssertionError, sqlite3.Error):
        sys.exit(1)
