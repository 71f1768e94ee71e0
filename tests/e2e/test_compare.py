"""`compare` tells two versions of a migration apart, and only where they differ."""

import re
import sqlite3

import pytest

from helpers.cases import CASES, load, tables
from helpers.program import write_files

SCHEMA = "CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT NOT NULL);\n"
LOWER = "UPDATE users SET email = lower(email);\n"
TRIM = "UPDATE users SET email = lower(trim(email));\n"
EMAIL = "results-differ:changed:users.email"
FIRST, SECOND = "migrations/0001_users.sql", "migrations/0002_email.sql"


@pytest.fixture
def compare(tmp_path, run):
    def compare_texts(schema, first, second, *options, output="json"):
        write_files(tmp_path, {"schema.sql": schema, "a.sql": first, "b.sql": second})
        return run("compare", "--schema=schema.sql", "a.sql", "b.sql", "--format", output, *options)

    return compare_texts


def after(case, witness, migration):
    """All that a migration leaves, or its failure."""
    db = load(case.schema, witness)
    db.execute(f"PRAGMA foreign_keys = {case.foreign_keys}")
    try:
        db.executescript(f"BEGIN;\n{migration}\n;COMMIT")
    except sqlite3.Error:
        return None
    plain = [name for name in tables(db) if "WITHOUT ROWID" not in case.schema + migration]
    rowids = [db.execute(f'SELECT rowid FROM "{name}"').fetchall() for name in sorted(plain)]
    return sorted(db.iterdump()), rowids


def reformatted(sql):
    """Other spacing, case and comments between the same tokens."""
    parts = re.split(r"('[^']*'|--.*\n|\"[^\"]*\")", sql)
    parts[::2] = [
        re.sub(r"\b(SELECT|FROM|TABLE|NULL)\b", lambda word: word[0].lower(), part)
        .replace(",", " ,\r\n\t")
        .replace("(", "( /* ; */ ")
        for part in parts[::2]
    ]
    return "\ufeff-- A copy.\n" + "".join(parts)


@pytest.mark.parametrize("case", [case for case in CASES if case.fix], ids=lambda case: case.name)
def test_fault_is_told_from_its_fix_and_not_from_its_copy(compare, run, case):
    result = compare(case.schema, case.fixed, case.migration, *case.options, "--out=out")
    assert result.code == 1
    replayed = run("replay", "out")
    assert (replayed.code, replayed.out.count(": verified")) == (0, len(result.findings))
    for finding in result.json["findings"]:
        witness = finding["witness"]["sql"]
        assert after(case, witness, case.fixed) != after(case, witness, case.migration)
    copy = compare(case.schema, case.fixed, reformatted(case.fixed), *case.options)
    assert (copy.code, copy.findings) == (0, [])


def test_other_steps_to_the_same_end_are_no_difference(compare):
    rebuild = """CREATE TABLE "new" (`id` integer PRIMARY KEY, email text not null, note TEXT);
        INSERT INTO "new" (id, email) SELECT id, email FROM users;
        DROP TABLE users; ALTER TABLE "new" RENAME TO users;"""
    result = compare(SCHEMA, "ALTER TABLE users ADD note TEXT;", rebuild, output="text")
    assert result.code == 0
    assert "No difference found between `a.sql` and `b.sql`" in result.out


def test_each_difference_has_a_selector(compare):
    first = "CREATE INDEX by_email ON users (email);"
    result = compare(SCHEMA, first, LOWER + "ALTER TABLE users ADD note TEXT;")
    assert {each["subject"]: each["witness"]["rows"] for each in result.json["findings"]} == {
        "removed:by_email": 0,
        "added:users.note": 0,
        "changed:users.email": 1,
    }


@pytest.mark.parametrize(
    ("selector", "code"),
    [
        ("changed:users.email", 0),
        (EMAIL, 0),
        ("changed:*", 0),
        ("added:*", 1),
        ("changed:users", 1),
    ],
)
def test_only_what_is_named_is_intended(compare, selector, code):
    result = compare(SCHEMA, LOWER, TRIM, "--intended-change", selector)
    assert (result.code, result.findings) == (code, [EMAIL])
    assert ("matches nothing" in result.out) == bool(code)


def test_line_in_the_file_marks_a_difference_intended(compare):
    assert compare(SCHEMA, LOWER, f"-- sqlwitness: accept {EMAIL} Trims too\n{TRIM}").code == 0


def test_two_that_cannot_run_are_not_equal(compare):
    for sql in ("UPDATE nobody SET a = 1;", "UPDATE users SET email = normalize(email);"):
        result = compare(SCHEMA, sql, sql)
        assert (result.code, result.json["verdict"]) == (3, "incomplete")


def test_bad_input_is_named(compare, run, repo):
    assert "`email`" in compare(SCHEMA, LOWER, TRIM, "--intended-change", "email").err
    assert "b.sql:1: saved as UTF-16" in compare(SCHEMA, LOWER, TRIM.encode("utf-16")).err
    assert "c.sql" in run("compare", "--schema", "schema.sql", "a.sql", "c.sql").err
    assert "--schema" in run("compare", "a.sql", "b.sql").err
    repo.commit({FIRST: SCHEMA})
    result = repo.run("compare", "main", "mian")
    assert (result.code, result.out) == (2, "")
    assert "`mian` is no file, folder or revision" in result.err


def test_file_is_compared_on_the_migrations_before_it(repo):
    repo.commit({FIRST: SCHEMA})
    repo.branch()
    repo.commit({SECOND: LOWER, "migrations/0003_gone.sql": "DROP TABLE users;"})
    repo.write({SECOND: TRIM, "generated.sql": LOWER})
    for first in ("generated.sql", "HEAD", f"HEAD:{SECOND}"):
        result = repo.run("compare", first, SECOND, "--format=json", "--dry-run")
        assert (result.code, result.findings) == (1, [EMAIL])
    assert not (repo.path / "contracts").exists()


def test_unexpected_difference_is_saved_replayed_and_decided(repo):
    repo.commit({FIRST: SCHEMA})
    repo.branch()
    repo.write({SECOND: TRIM, "generated.sql": LOWER})
    command = ("compare", "generated.sql", SECOND, "--format=json")
    [finding] = repo.run(*command).json["findings"]
    [saved] = (repo.path / "contracts" / "regressions").iterdir()
    assert finding["witness"]["sql"] in saved.read_text()
    assert "still shows it" in repo.run(*command[:3]).out
    assert repo.run("accept", SECOND, EMAIL, "--reason", "Trims too").code == 0
    assert repo.run(*command).code == 0
    assert repo.check().code == 0


@pytest.mark.parametrize(("index", "found"), [("UNIQUE INDEX", []), ("INDEX", ["changed:i"])])
def test_squashed_history_against_the_original(repo, index, found):
    added = "ALTER TABLE users ADD note TEXT; CREATE UNIQUE INDEX i ON users (email);"
    repo.commit({FIRST: SCHEMA, SECOND: added})
    repo.branch()
    squashed = SCHEMA.replace(");", ", note TEXT);") + f"CREATE {index} i ON users (email);"
    repo.commit({FIRST: None, SECOND: None, "migrations/0001_all.sql": squashed})
    for second in ("feature", "."):
        result = repo.run("compare", "main", second, "--format=json", "--dry-run")
        assert [each["subject"] for each in result.json["findings"]] == found
        assert result.code == len(found)


@pytest.mark.parametrize("down", ["10_b.down", "10_b_down", "10_b.rollback", "U10__b", "10/down"])
def test_folders_run_in_the_order_of_their_numbers(tmp_path, run, down):
    files = {"old/9_a.sql": SCHEMA, "old/10_b.up.sql": "ALTER TABLE users ADD note TEXT;"}
    files |= {f"old/{down}.sql": "DROP TABLE users;", "empty.sql": ""}
    write_files(tmp_path, {**files, "new.sql": SCHEMA.replace(");", ", note TEXT);")})
    assert run("compare", "--schema", "empty.sql", "old", "new.sql").code == 0


def test_folders_are_compared_with_rows_in_what_their_shared_files_create(tmp_path, run):
    files = {"a/1.sql": SCHEMA, "b/1.sql": SCHEMA, "a/2.sql": LOWER, "b/2.sql": TRIM}
    write_files(tmp_path, {**files, "empty.sql": ""})
    assert run("compare", "--schema=empty.sql", "a", "b", "--format=json").findings == [EMAIL]
