"""Real builds of SQLite, named by library and by number."""

import pytest

from helpers import tools
from helpers.runners import ADD_COLUMN, CREATE, pull_request

OLD, NEW = "3.32.3", "3.50.4"


def store_of(version):
    return {"SQLWITNESS_SQLITE_DIR": tools.sqlite(version).parents[2]}


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("CREATE TABLE exact (a INTEGER) STRICT;", "`STRICT` table needs SQLite 3.37"),
        ("UPDATE parents SET name = concat(name, '');", "`concat` needs SQLite 3.44"),
        (
            "CREATE TABLE log (at NOT NULL DEFAULT (datetime('now', 'subsec')));",
            "needs SQLite 3.42",
        ),
        ("UPDATE parents SET name = p.name FROM parents p WHERE p.id = parents.id;", "SQLite 3.33"),
    ],
)
def test_what_an_old_version_lacks_is_named_and_is_no_finding(repo, sql, words):
    pull_request(repo, "plain", [sql])
    result = repo.check("--sqlite", tools.sqlite(OLD), "--sqlite", tools.sqlite(NEW))
    assert result.findings == []
    assert result.json["migrations"][0]["versions"] == {OLD: "incomplete", NEW: "held"}
    assert [words in gap["message"] for gap in result.json["gaps"]] == [True]


def test_a_pull_request_pins_the_version_that_it_needs(repo):
    pull_request(repo, "plain", ["UPDATE parents SET name = concat(name, '');"])
    repo.write({"sqlwitness.yml": 'sqlite: "3.50"'})
    result = repo.check(env=store_of(NEW))
    assert result.json["migrations"][0]["versions"] == {NEW: "held"}


def test_shards_split_versions(repo, run, tmp_path):
    pull_request(repo, "plain", ADD_COLUMN, merged=(CREATE,))
    options = ["--all", "--sqlite", tools.sqlite(OLD), "--sqlite", tools.sqlite(NEW)]
    parts = [tmp_path / f"{shard}.json" for shard in (1, 2, 3)]
    for shard, part in enumerate(parts, 1):
        part.write_text(repo.check(*options, "--shard", f"{shard}/3").out)
    assert run("merge", "--format", "json", *parts).out == repo.check(*options).out
