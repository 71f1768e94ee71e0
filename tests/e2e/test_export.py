"""`export`. The Node tests run in tests/interop."""

import subprocess
import sys

import pytest

from helpers.contracts import BROKEN, DROP_FAX, HARMLESS, NEXT, PURGE, ship, succeed
from helpers.exports import CASES, red_then_green
from helpers.program import environment


def passes(test):
    command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", test]
    extra = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
    done = subprocess.run(command, cwd=test.parents[3], env=environment(extra), check=False)
    assert done.returncode in (0, 1)
    return done.returncode == 0


@pytest.mark.parametrize("name", CASES)
def test_the_pytest_file_is_red_on_the_fault_and_green_on_the_fix(repo, name):
    red_then_green(repo, name, "pytest", passes)


def test_it_saves_the_regression_that_is_named_and_replaces_no_file(repo):
    ship(repo)
    repo.write({NEXT: PURGE + DROP_FAX})
    succeed(repo, "export", BROKEN)
    (saved,) = repo.path.glob("contracts/regressions/*")
    saved.write_text(saved.read_text() + "-- Mine\n")
    succeed(repo, "export")
    assert saved.read_text().endswith("-- Mine\n")
    assert len(repo.check().json["scope"]["regressions"]) == 2


def test_after_the_fix_it_takes_the_faulty_commit(repo):
    ship(repo)
    faulty = repo.commit({NEXT: PURGE})
    repo.commit({NEXT: HARMLESS})
    assert repo.run("export", "--as", "pytest").code == 2
    succeed(repo, "export", "--as", "pytest", "--head", faulty)
    assert passes(next(repo.path.glob("contracts/regressions/test_*.py")))


@pytest.mark.parametrize(
    ("migration", "options", "message"),
    [
        (PURGE, ["promise-broken:kpet"], f"did you mean `{BROKEN}`?"),
        (PURGE, ["--as=node", "--to=../out"], "takes a folder of the repository"),
        ("DROP TABLE nothing;", ["--as=node"], "fails with no rows at all"),
    ],
)
def test_it_says_why_it_cannot(repo, migration, options, message):
    ship(repo)
    repo.write({NEXT: migration})
    result = repo.run("export", *options)
    assert result.code == 2
    assert message in result.err
