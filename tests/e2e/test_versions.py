"""Application versions that coexist, through the example's four pull requests."""

import shutil

import pytest

from helpers.drills import broken, promise
from helpers.program import ROOT

EXAMPLE = ROOT / "examples" / "coexisting-versions"
# The folder, the version that it approves, and the one that it retires.
STEPS = [
    ("0-start", "app-v1", None),
    ("1-expand", "app-v2", None),
    ("2-migrate", None, "app-v1"),
    ("3-switch", "app-v3", None),
    ("4-contract", None, "app-v2"),
]


def propose(repo, folder, approves=None, retires=None):
    shutil.copytree(EXAMPLE / folder, repo.path, dirs_exist_ok=True)
    if approves:
        assert repo.run("approve", approves, "--yes").code == 0
    if retires:
        assert repo.run("accept", "--retire", retires, "--reason", "It is off.").code == 0


def merge(repo, steps):
    repo.commit()
    for step in steps:
        propose(repo, *step)
        repo.commit()


def test_each_of_the_four_pull_requests_holds(repo):
    merge(repo, STEPS[:1])
    ran = []
    for step in STEPS[1:]:
        propose(repo, *step)
        result = repo.check("--base", "HEAD")
        assert result.code == 0, result.out
        ran.append(result.json["scope"]["promises"])
        repo.commit()
    assert ran == [["app-v1", "app-v2"], ["app-v2"], [], ["app-v3"]]


@pytest.mark.parametrize("contracts", [{}, {"contracts/app-v2.yml": None}])
def test_column_cannot_go_until_its_reader_is_retired(repo, contracts):
    merge(repo, STEPS[:4])
    propose(repo, "4-contract")
    repo.write(contracts)
    finding = broken(repo.check("--base", "HEAD"))
    assert finding["subject"] == "app-v2"
    assert "`read-user`" in finding["cause"]
    assert "no such column: name" in finding["cause"]


def test_required_column_breaks_the_version_that_does_not_write_it(repo):
    merge(repo, STEPS[:1])
    rebuild = """CREATE TABLE next (id INTEGER PRIMARY KEY, name TEXT, display_name TEXT NOT NULL);
INSERT INTO next SELECT id, name, coalesce(name, '') FROM users;
DROP TABLE users;
ALTER TABLE next RENAME TO users;"""
    repo.write({"migrations/0002_expand.sql": rebuild})
    finding = broken(repo.check("--base", "HEAD"))
    assert (finding["subject"], finding["witness"]["rows"]) == ("app-v1", 0)
    assert "`add-user`" in finding["cause"]
    assert "NOT NULL constraint failed: users.display_name" in finding["cause"]


def test_operation_follows_its_new_form_once_that_has_shipped(repo):
    def stand(before, after):
        operation = {
            "before": f"SELECT {before} AS n FROM users",
            "after": f"SELECT {after} AS n FROM users",
        }
        repo.write({"contracts/rule.yml": promise(operation=operation)["rule"]})
        assert repo.run("approve", "rule", "--yes").code == 0

    def deploy(name, sql):
        repo.write({f"migrations/{name}.sql": sql})
        return repo.check("--base", "HEAD").code

    repo.commit({"migrations/1_a.sql": "CREATE TABLE users (id INTEGER PRIMARY KEY, a TEXT);"})
    assert deploy("2_b", "ALTER TABLE users RENAME a TO b;") == 0
    stand("a", "b")
    assert repo.check("--base", "HEAD").code == 0
    repo.commit()
    assert deploy("3_c", "UPDATE users SET b = upper(b);") == 1
    assert deploy("3_c", "ALTER TABLE users RENAME b TO c;") == 1
    stand("b", "c")
    assert repo.check("--base", "HEAD").code == 0


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TRIGGER t BEFORE INSERT ON users BEGIN SELECT RAISE(ABORT, 'read only'); END;",
        "CREATE UNIQUE INDEX one ON users (name);",
        "ALTER TABLE users RENAME TO people;",
    ],
)
def test_standing_version_notices_what_changes_no_row(repo, sql):
    merge(repo, STEPS[:1])
    repo.write({"migrations/0002_change.sql": sql})
    assert broken(repo.check("--base", "HEAD"))["subject"] == "app-v1"
