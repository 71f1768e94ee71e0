"""Seeded properties of the search, on schemas that nobody wrote."""

import random
import re
import sqlite3

import pytest

from helpers.cases import load, size

# A definition, and what makes its values unique or checked. {} is the column's name.
COLUMNS = [
    "TEXT",
    "TEXT NOT NULL",
    "TEXT NOT NULL UNIQUE COLLATE NOCASE",
    "VARCHAR(8) NOT NULL DEFAULT 'x'",
    "INTEGER",
    "INTEGER NOT NULL CHECK ({} BETWEEN 5000 AND 5100)",
    "INTEGER UNIQUE CHECK (typeof({}) IN ('integer', 'null'))",
    "REAL NOT NULL CHECK ({} > 0 AND {} < 1)",
    "DECIMAL(8, 2)",
    "BLOB NOT NULL CHECK (length({}) = 16)",
    "BOOLEAN NOT NULL DEFAULT 0",
    "DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP",
    "TEXT NOT NULL CHECK ({} IN ('red', 'green'))",
    "TEXT NOT NULL CHECK ({} GLOB '[A-Z][A-Z]-[0-9][0-9]*')",
    "TEXT NOT NULL UNIQUE CHECK (length({}) = 36)",
    "TEXT NOT NULL CHECK ({} IS date({}))",
    "TEXT NOT NULL CHECK (json_valid({}) AND json_type({}, '$.a.b') IS 'array')",
    "TEXT NOT NULL CHECK ({} LIKE '%_@_%.__%' AND {} = lower({}))",
]
GROUPS = [
    (["lo INTEGER NOT NULL", "hi INTEGER NOT NULL"], "CHECK (lo < hi)"),
    (
        ["net INTEGER NOT NULL", "tax INTEGER NOT NULL", "gross INTEGER NOT NULL"],
        "CHECK (gross = net + tax)",
    ),
    (
        ["doc TEXT NOT NULL", "tag TEXT NOT NULL"],
        "CHECK (json_valid(doc) AND tag IS json_extract(doc, '$.tag'))",
    ),
    (
        ["sort TEXT NOT NULL", "url TEXT", "body TEXT", "bytes INTEGER"],
        "CHECK (sort = 'link' AND url NOT NULL AND body IS NULL AND bytes IS NULL"
        " OR sort = 'file' AND url IS NULL AND body NOT NULL AND bytes > 0)",
    ),
    (["x TEXT", "y INTEGER"], "UNIQUE (x, y)"),
]
KEYS = {"rowid": ["id"], "counter": ["id"], "text": ["id"], "pair": ["id", "part"], "none": []}


class Table:
    def __init__(self, rng, name, kind):
        self.name, self.key = name, KEYS[kind]
        self.type = "TEXT" if kind == "text" else "INTEGER"
        self.columns = [f"{column} {self.type} NOT NULL" for column in self.key]
        self.constraints = [f"PRIMARY KEY ({', '.join(self.key)})"] if self.key else []
        if kind == "counter":
            self.columns, self.constraints = ["id INTEGER PRIMARY KEY AUTOINCREMENT"], []
        self.suffix = " WITHOUT ROWID" if kind in ("text", "pair") and rng.random() < 0.5 else ""
        for number in range(rng.randint(1, 4)):
            self.columns.append(f"c{number} " + rng.choice(COLUMNS).replace("{}", f"c{number}"))
        if rng.random() < 0.6:
            columns, constraint = rng.choice(GROUPS)
            self.columns += columns
            self.constraints.append(constraint)
        self.generated = ["twice AS (c0 || c0)"] if rng.random() < 0.3 else []
        self.objects = rng.sample(
            [
                f"CREATE INDEX {name}_a ON {name} (c0)",
                f"CREATE INDEX {name}_b ON {name} (lower(c0)) WHERE c0 NOT NULL",
                f"CREATE TRIGGER {name}_c AFTER INSERT ON {name}"
                f" BEGIN INSERT INTO log VALUES ('{name}'); END",
                f"CREATE TRIGGER {name}_d BEFORE INSERT ON {name} WHEN new.c0 = ''"
                " BEGIN SELECT RAISE(ABORT, 'no'); END",
            ],
            rng.randint(0, 3),
        )

    def refer(self, rng, parent):
        names = [f"{parent.name}_{column}" for column in parent.key]
        required = " NOT NULL" if rng.random() < 0.5 else ""
        action = rng.choice(
            ["CASCADE", "RESTRICT", "NO ACTION", "CASCADE" if required else "SET NULL"]
        )
        self.columns += [f"{name} {parent.type}{required}" for name in names]
        self.constraints.append(
            f"FOREIGN KEY ({', '.join(names)}) REFERENCES {parent.name} ON DELETE {action}"
            " DEFERRABLE INITIALLY DEFERRED"
        )

    def create(self, name, columns):
        parts = ", ".join(columns + self.generated + self.constraints)
        return f"CREATE TABLE {name} ({parts}){self.suffix};\n"

    def rebuild(self, rng, where=""):
        columns = rng.sample(self.columns, len(self.columns))
        names = ", ".join(column.split()[0] for column in columns)
        return (
            "PRAGMA foreign_keys = OFF;\nBEGIN;\n"
            + self.create("rebuilt", [*columns, "extra TEXT"])
            + f"INSERT INTO rebuilt ({names}) SELECT {names} FROM {self.name}{where};\n"
            + f"DROP TABLE {self.name};\nALTER TABLE rebuilt RENAME TO {self.name};\n"
            + "".join(f"{sql};\n" for sql in self.objects)
            + "COMMIT;\nPRAGMA foreign_keys = ON;\n"
        )


def generate(seed):
    rng = random.Random(seed)
    tables = [
        Table(rng, f"t{number}", rng.choice(list(KEYS))) for number in range(rng.randint(2, 5))
    ]
    parents = [table for table in tables if table.key]
    for table in tables:
        for parent in rng.sample(parents, min(len(parents), rng.randint(0, 2))):
            table.refer(rng, parent)
    schema = "CREATE TABLE log (name TEXT);\n" + "".join(
        table.create(table.name, table.columns) + "".join(f"{sql};\n" for sql in table.objects)
        for table in tables
    )
    return rng, schema, rng.choice(tables)


OPTIONS = ["--transaction", "none", "--foreign-keys", "on"]


@pytest.mark.parametrize("seed", range(60))
def test_correct_rebuild_gives_no_finding(seed, check_sql):
    rng, schema, table = generate(seed)
    result = check_sql(schema, table.rebuild(rng), *OPTIONS, "--seed", seed + 1)
    assert (result.findings, result.json["gaps"]) == ([], []), schema


def loses_rows(schema, witness, migration, table):
    db = load(schema, witness)
    if not db:
        return False
    count = f"SELECT count(*) FROM {table}"
    before = db.execute(count).fetchone()
    db.execute("PRAGMA foreign_keys = ON")
    try:
        db.executescript(migration)
    except sqlite3.Error:
        return False
    return db.execute(count).fetchone() < before


@pytest.mark.parametrize("seed", range(100, 140))
def test_witness_is_legal_replays_and_needs_every_row(seed, check_sql):
    rng, schema, table = generate(seed)
    where = rng.choice([" LIMIT 1", " LIMIT 2", " WHERE 0"])
    migration = table.rebuild(rng, where)
    result = check_sql(schema, migration, *OPTIONS, "--seed", seed)
    lost = [each for each in result.json["findings"] if each["kind"] == "rows-lost"]
    assert [each["subject"] for each in lost] == [table.name], schema
    witness = lost[0]["witness"]
    assert size(load(schema, witness["sql"])) == witness["rows"]
    assert loses_rows(schema, witness["sql"], migration, table.name)
    statements = re.findall(r".*\n", witness["sql"])
    for left_out in range(len(statements)):
        rest = "".join(statements[:left_out] + statements[left_out + 1 :])
        assert not loses_rows(schema, rest, migration, table.name), witness["sql"]
