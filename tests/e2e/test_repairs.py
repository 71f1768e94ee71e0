"""A repair is the whole corrected file for the runner, and is offered only where it holds."""

import re
import sqlite3

import pytest

from helpers.rebuilds import PAIR, PAIR_ROWS, REBUILDS, TEAMS_REBUILT, state, the_repair
from helpers.runners import CREATE, LAYOUTS, REBUILD, pull_request, script

D1 = ("--runner", "d1")
WAYS = {
    "goose": "-- +goose NO TRANSACTION\n-- +goose Up\n",
    "dbmate": "-- migrate:up transaction:false\n",
    "sql-migrate": "-- +migrate Up notransaction\n",
    "drizzle": "COMMIT;--> statement-breakpoint\nPRAGMA foreign_keys = OFF;",
    "drizzle-v1": "COMMIT;--> statement-breakpoint\nPRAGMA foreign_keys = OFF;",
    "sqlx": "COMMIT;\nPRAGMA foreign_keys = OFF;",
    "golang-migrate": "COMMIT;\nPRAGMA foreign_keys = OFF;",
    "prisma": "transaction.\nPRAGMA foreign_keys = OFF;\nBEGIN;",
    **dict.fromkeys(
        ["d1", "plain", "diesel", "refinery", "rusqlite_migration", "flyway", "yoyo"],
        "CREATE TABLE _saved_children",
    ),
}


def migrated(schema, rows, migration, foreign_keys="ON"):
    """The state before and after a run in one transaction."""
    db = sqlite3.connect(":memory:", isolation_level=None)
    db.executescript(f"{script(schema)}{rows}; PRAGMA foreign_keys = {foreign_keys};")
    before = state(db)
    db.executescript(f"BEGIN;\n{migration}\nCOMMIT;")
    return before, state(db)


@pytest.mark.parametrize("runner", WAYS)
def test_each_runner_gets_its_own_way_out(repo, runner):
    pull_request(repo, runner, REBUILD[1:5])
    repair = the_repair(repo.check("--foreign-keys", "on"))
    [(path, text)] = repair.items()
    assert WAYS[runner] in text
    if "Down" in LAYOUTS[runner](CREATE, REBUILD)[path]:
        assert text.endswith("Down\nDROP TABLE parents;\n")
    repo.write(repair)
    assert repo.check("--foreign-keys", "on").code == 0


@pytest.mark.parametrize("runner", ["d1", "sqlx"])
@pytest.mark.parametrize("name", REBUILDS)
def test_repair_keeps_the_whole_database(check_sql, name, runner):
    case = REBUILDS[name]
    found = check_sql(script(case.schema), script(case.migration), "--runner", runner)
    [text] = the_repair(found).values()
    for foreign_keys in ("ON", "OFF"):
        before, after = migrated(case.schema, case.rows, text, foreign_keys)
        assert after == before


@pytest.mark.parametrize("runner", ["drizzle", "goose", "d1"])
def test_lost_index_and_trigger_are_created_again(repo, runner):
    trigger = "CREATE TRIGGER t AFTER UPDATE ON tags BEGIN\n  SELECT NEW.label; -- why\nEND;"
    if runner == "goose":
        trigger = f"-- +goose StatementBegin\n{trigger}\n-- +goose StatementEnd"
    schema = ["CREATE TABLE tags (label TEXT);", "CREATE INDEX i ON tags (label);", trigger]
    rebuild = [
        "CREATE TABLE new_tags (name TEXT);",
        "INSERT INTO new_tags (name) SELECT label FROM tags;",
        "DROP TABLE tags;",
        "ALTER TABLE new_tags RENAME TO tags;",
    ]
    pull_request(repo, runner, rebuild, merged=(schema,))
    found = repo.check()
    assert found.findings == ["schema-lost:i", "schema-lost:t"]
    [text] = the_repair(found).values()
    assert "CREATE INDEX i ON tags (name);" in text
    assert "SELECT NEW.name;" in text
    repo.write(the_repair(found))
    assert repo.check().code == 0


def test_table_renamed_aside_keeps_its_references(check_sql):
    migration = [
        "ALTER TABLE teams RENAME TO old_teams;",
        PAIR[0],
        "INSERT INTO teams SELECT * FROM old_teams;",
        "DROP TABLE old_teams;",
    ]
    found = check_sql(script(PAIR), script(migration), "--runner", "sqlx")
    [text] = the_repair(found).values()
    before, after = migrated(PAIR, PAIR_ROWS, text)
    assert after == before


@pytest.mark.parametrize("rows", [PAIR_ROWS, PAIR_ROWS + "DELETE FROM members; DELETE FROM teams"])
def test_notice_says_how_to_keep_the_counter(check_sql, rows):
    found = check_sql(script(PAIR), script(TEAMS_REBUILT), "--foreign-keys", "off")
    [notice] = [each for each in found.json["notices"] if each["kind"] == "counter-reset"]
    [(sql, line)] = re.findall(r"`([^`]*)` before line (\d+)", notice["message"])
    lines = list(TEAMS_REBUILT)
    lines.insert(int(line) - 1, sql)
    before, after = migrated(PAIR, rows, script(lines), "OFF")
    assert after["counters"] == before["counters"] == [("teams", 9)]


def test_repair_that_would_break_something_else_is_withheld(check_sql):
    """The copy leaves parents out, so their children would dangle."""
    migration = script(REBUILD).replace("FROM parents", "FROM parents WHERE name <> 'x'")
    for runner in ("d1", "sqlx"):
        found = check_sql(script(CREATE), migration, "--runner", runner)
        assert found.findings == ["rows-lost:children", "rows-lost:parents"]
        assert not any(each.get("repair") for each in found.json["findings"])


def test_finding_that_remains_gets_no_repair(check_sql):
    schema = script(CREATE).replace("name TEXT NOT NULL", "name TEXT NOT NULL, fax TEXT")
    found = check_sql(schema, script(REBUILD), *D1).json["findings"]
    assert {each["subject"]: bool(each.get("repair")) for each in found} == {
        "children": True,
        "parents.fax": False,
    }


def test_comments_and_odd_saving_survive(check_sql):
    plain = "-- Adds a note.\n" + script(REBUILD[1:5]).replace("DROP", "/* ; */ DROP")
    odd = ("\ufeff" + plain.rstrip(";\n")).replace("\n", "\r\n")
    repairs = [
        the_repair(check_sql(script(CREATE), sql, "--runner", "sqlx")) for sql in (plain, odd)
    ]
    assert repairs[0] == repairs[1]
    assert "-- Adds a note.\n" in repairs[0]["migration.sql"]
    assert "/* ; */ DROP TABLE parents;\n" in repairs[0]["migration.sql"]


def test_cascade_that_another_hides_gets_its_repair_next(repo):
    again = [sql.replace("(id, name) SELECT id, name", "SELECT *") for sql in REBUILD]
    pull_request(repo, "d1", REBUILD, again)
    for path in ("migrations/0002_step.sql", "migrations/0003_step.sql"):
        repair = the_repair(repo.check())
        assert list(repair) == [path]
        repo.write(repair)
    assert repo.check().code == 0
