"""Untrusted SQL reaches no file, and never passes by outlasting a limit."""

import subprocess

import pytest

SCHEMA = "CREATE TABLE t (id INTEGER PRIMARY KEY, a TEXT);"
ENDLESS = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("ATTACH 'out.db' AS other; CREATE TABLE other.x (a)", "ATTACH"),
        ("ATTACH 'file:out.db?vfs=unix' AS other", "ATTACH"),
        ("VACUUM INTO 'out.db'", "VACUUM INTO"),
        ("SELECT load_extension('./out')", "native code"),
        ("PRAGMA temp_store_directory = '.'", "outside the database"),
        ("PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = sql", "writable_schema"),
        (f"{ENDLESS} SELECT count(*) FROM n", "more work"),
        (f"{ENDLESS} UPDATE t SET a = (SELECT max(i) FROM n)", "more work"),
        ("INSERT INTO t (a) VALUES (zeroblob(900000000))", "longer than the limit"),
        (f"{ENDLESS} INSERT INTO t (a) SELECT zeroblob(1000000) FROM n", "the limit allows"),
        ("BEGIN; DROP TABLE t", "inside a transaction"),
    ],
)
def test_is_incomplete_and_writes_nothing(sql, cause, check_sql, tmp_path):
    result = check_sql(SCHEMA, f"\n{sql};", "--transaction", "none", "--foreign-keys", "on")
    assert (result.code, result.findings) == (3, [])
    assert cause in result.json["gaps"][0]["message"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["migration.sql", "schema.sql"]


def test_plain_vacuum_and_journal_mode_are_harmless(check_sql):
    sql = "PRAGMA journal_mode = WAL; VACUUM; ANALYZE;"
    assert check_sql(SCHEMA, sql, "--transaction", "none").code == 0


@pytest.mark.parametrize(
    "sql",
    [".shell touch owned", "SELECT 1 1\ngo\n.shell touch owned", "SELECT 4\n/\n.shell touch owned"],
)
def test_replay_gives_the_shell_no_command(sql, check_sql, tmp_path):
    (finding,) = check_sql(SCHEMA, sql, "--foreign-keys", "on").json["findings"]
    done = subprocess.run(
        ["sqlite3"], input=finding["replay"], text=True, cwd=tmp_path, capture_output=True
    )
    assert done.returncode != 0
    assert not (tmp_path / "owned").exists()


def test_table_that_takes_no_row_is_incomplete(check_sql):
    result = check_sql("CREATE TABLE t (a INTEGER NOT NULL CHECK (a <> a));", "DROP TABLE t;")
    assert result.code == 3
    assert "No legal row could be made for `t`" in result.json["gaps"][0]["message"]


@pytest.mark.parametrize(
    "rule", ["same: {before: SELECT id FROM t WHERE 0}", "rejects: DELETE FROM t WHERE 0"]
)
def test_vacuous_promise_is_incomplete(rule, check_sql):
    result = check_sql(
        SCHEMA, "UPDATE t SET a = 'x';", promises={"p": f"promise: It holds.\n{rule}\n"}
    )
    assert result.code == 3
    assert "was not put to the test" in result.json["gaps"][0]["message"]
