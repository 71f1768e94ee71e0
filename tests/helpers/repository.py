"""Git repositories, made with git itself."""

import subprocess
from pathlib import Path

from helpers.program import environment, run, write_files

DATE = "2025-01-01T00:00:00Z"


class Repository:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def create(cls, path):
        repository = cls(path)
        repository.path.mkdir(parents=True, exist_ok=True)
        repository.git("init", "--quiet", "--initial-branch=main", "--template=")
        with (repository.path / ".git" / "config").open("a") as config:
            config.write("[user]\nname = Test\nemail = test@example.com\n")
            config.write("[uploadpack]\nallowAnySHA1InWant = true\nallowFilter = true\n")
        return repository

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *map(str, arguments)],
            cwd=self.path,
            env=environment({"GIT_AUTHOR_DATE": DATE, "GIT_COMMITTER_DATE": DATE}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        write_files(self.path, files)

    def commit(self, files=None, message="Change"):
        """Commits `files` and whatever else is uncommitted, and returns the id."""
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")

    def branch(self, name="feature"):
        self.git("checkout", "--quiet", "-b", name)

    def run(self, *arguments, **options):
        return run(*arguments, cwd=self.path, **options)

    def check(self, *arguments, **options):
        return self.run("check", "--format", "json", *arguments, **options)

    def merge_commit(self, branch="feature", base="main"):
        """The test merge that GitHub makes for a pull request, as refs/pull/1/merge."""
        tree = self.git("merge-tree", "--write-tree", base, branch)
        merge = self.git("commit-tree", tree, "-p", base, "-p", branch, "-m", "Merge")
        self.git("update-ref", "refs/pull/1/merge", merge)
        return merge

    def checkout(self, path, commit, *fetch_options):
        """One commit at depth 1, with the commands of actions/checkout."""
        clone = Repository.create(path)
        clone.git("remote", "add", "origin", self.path.as_uri())
        clone.git("fetch", "--quiet", "--no-tags", "--depth=1", *fetch_options, "origin", commit)
        clone.git("checkout", "--quiet", "--force", commit)
        return clone
