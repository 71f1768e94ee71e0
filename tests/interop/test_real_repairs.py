"""Under the real runners, a repaired rebuild leaves every row, link and counter as it was."""

import pytest

from helpers.real_runners import REAL_RUNNERS
from helpers.rebuilds import REBUILDS, state_of_file, the_repair


@pytest.mark.parametrize("name", REBUILDS)
@pytest.mark.parametrize("tool", ["drizzle-better-sqlite3", "drizzle-v1-node-sqlite", "wrangler"])
def test_repair_keeps_the_whole_database(repo, tool, name):
    runner, case = REAL_RUNNERS[tool], REBUILDS[name]
    runner.install(repo.path)
    repo.commit(runner.layout(case.schema))
    done = runner.migrate(repo.path)
    assert done.returncode == 0, done.stdout
    before = state_of_file(runner.database_in(repo.path), case.rows)

    repo.write(runner.layout(case.schema, [*case.migration, "CREATE TABLE done (a);"]))
    repo.write(the_repair(repo.check()))
    done = runner.migrate(repo.path)
    assert done.returncode == 0, done.stdout
    assert state_of_file(runner.database_in(repo.path)) == {**before, "done": []}
