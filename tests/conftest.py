import pytest

from helpers import program
from helpers.forge import Forge
from helpers.repository import Repository
from helpers.samples import BASE
from helpers.workflow import Workflow


@pytest.fixture(scope="session")
def binary():
    """build-test/sqlwitness, or the one that $SQLWITNESS names."""
    return program.BINARY


@pytest.fixture
def run(tmp_path):
    """run("check", ..., env={}, stdin="") in the test's own folder, or in `cwd`."""

    def run_there(*arguments, cwd=tmp_path, **options):
        return program.run(*arguments, cwd=cwd, **options)

    return run_there


@pytest.fixture
def repo(tmp_path):
    """An empty repository on the branch main."""
    return Repository.create(tmp_path / "repo")


@pytest.fixture
def check_sql(tmp_path, run):
    """Checks one migration without git. `promises` maps names to YAML."""

    def check(schema, migration, *options, promises=None, output="json"):
        files = {f"{name}.yml": text for name, text in (promises or {}).items()}
        program.write_files(tmp_path, {"schema.sql": schema, "migration.sql": migration, **files})
        named = [f"--promise={name}" for name in files]
        inputs = ["--schema", "schema.sql", "--migration", "migration.sql", *named]
        return run("check", *inputs, "--format", output, *options)

    return check


@pytest.fixture
def forge():
    """A stand-in for GitHub's API."""
    forge = Forge()
    yield forge
    forge.close()


@pytest.fixture
def workflow(tmp_path, repo, forge):
    """Runs `ci` as GitHub Actions would, on a repository whose main holds the sample schema."""
    repo.commit(BASE)
    return Workflow(tmp_path, repo, forge)
