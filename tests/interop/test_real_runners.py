"""The real runners, on our witnesses, leave the databases that our replays leave."""

import contextlib
import shutil
import sqlite3
import subprocess

import pytest

from helpers.real_runners import REAL_RUNNERS
from helpers.repository import Repository
from helpers.runners import CREATE, REBUILD

BASE = [*CREATE, "ALTER TABLE children ADD COLUMN fax TEXT;"]
# So that there is a witness with a parent and a child, even where the rest keeps both.
DROP_FAX = "ALTER TABLE children DROP COLUMN fax;"
# Each is one deploy: a list of files, each a list of statements.
DEPLOYS = {
    "rebuild": [[*REBUILD, DROP_FAX]],
    "abort in the second file": [
        ["CREATE TABLE one (a);"],
        ["CREATE TABLE two (a);", "CREATE UNIQUE INDEX by_name ON parents (name);"],
    ],
    "double quotes": [
        [REBUILD[1], *(each.replace("name FROM", '"nom" FROM') for each in REBUILD[2:5])]
    ],
    "leaving the transaction": [["COMMIT;", REBUILD[0], "BEGIN;", *REBUILD[1:5], DROP_FAX]],
    "two statements in one piece": [[DROP_FAX + "\nCREATE TABLE one (a);"]],
    "temporary table": [["CREATE TEMP TABLE aside (a);", "DROP TABLE aside;", DROP_FAX]],
    "trigger on several lines": [
        ["CREATE TRIGGER noop AFTER INSERT ON parents BEGIN\n  SELECT 1;\nEND;", DROP_FAX]
    ],
    "no final semicolon": [[DROP_FAX[:-1]]],
    "only a comment": [["-- Nothing yet."], [DROP_FAX]],
}
OURS = "('parents', 'children', 'new_parents', 'one', 'two')"


def contents(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        listing = f"SELECT type, name FROM sqlite_master WHERE tbl_name IN {OURS}"
        return {
            name: kind == "table"
            and (
                db.execute(f"PRAGMA table_info({name})").fetchall(),
                db.execute(f"PRAGMA foreign_key_list({name})").fetchall(),
                db.execute(f"SELECT * FROM {name}").fetchall(),
            )
            for kind, name in db.execute(listing).fetchall()
        }


def replayed(finding, path):
    """Whether the migration ran to its end, and what it left."""
    migration = finding["replay"].partition("\n-- The test")[0]
    done = subprocess.run(["sqlite3", path], input=migration, capture_output=True, text=True)
    return done.returncode == 0, contents(path)


def really_run(runner, project, finding):
    with contextlib.closing(sqlite3.connect(runner.database_in(project))) as db:
        db.executescript(finding["witness"]["sql"])
    done = runner.migrate(project)
    print(done.stdout)
    return done.returncode == 0, contents(runner.database_in(project))


@pytest.fixture(scope="module", params=REAL_RUNNERS)
def released(request, tmp_path_factory):
    """A runner, and a project whose database it has brought up to the base."""
    runner = REAL_RUNNERS[request.param]
    repo = Repository.create(tmp_path_factory.mktemp("released"))
    runner.install(repo.path)
    repo.commit(runner.layout(BASE))
    done = runner.migrate(repo.path)
    assert done.returncode == 0, done.stdout
    return runner, repo.path


@pytest.fixture
def project(released, tmp_path):
    return Repository(shutil.copytree(released[1], tmp_path / "project", symlinks=True))


@pytest.mark.parametrize("deploy", DEPLOYS)
def test_the_same_database_is_left(released, project, tmp_path, deploy):
    runner = released[0]
    project.write(runner.layout(BASE, *DEPLOYS[deploy]))
    findings = project.check().json["findings"]
    finding = max(findings, key=lambda each: each["witness"]["rows"])
    ran, left = really_run(runner, project.path, finding)
    # A replay leaves out a table that has no part in its fault.
    if "CREATE TABLE children" not in finding["replay"]:
        assert left.pop("children")[2] == []
    assert (ran, left) == replayed(finding, tmp_path / "ours.db")
