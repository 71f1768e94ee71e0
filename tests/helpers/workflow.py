"""Plays GitHub Actions: checks out what an event would, and runs `ci` in its environment."""

import json
from dataclasses import dataclass
from pathlib import Path

from helpers.forge import SLUG, TOKEN
from helpers.program import Result, environment, run


@dataclass
class Job(Result):
    summary: str
    outputs: dict
    evidence: Path


class Workflow:
    def __init__(self, folder, origin, forge):
        self.folder, self.origin, self.forge = folder, origin, forge
        forge.origin = origin
        self.jobs = 0

    def push(self, files):
        """Commits to the pull request's branch."""
        if self.origin.git("branch", "--show-current") != "feature":
            exists = self.origin.git("branch", "--list", "feature")
            self.origin.git("checkout", "--quiet", *([] if exists else ["-b"]), "feature")
        head = self.origin.commit(files)
        self.forge.pull = {
            "number": 1,
            "head": {"sha": head, "ref": "feature", "repo": {"full_name": "fork/shop"}},
            "base": {"sha": self.origin.git("rev-parse", "main"), "ref": "main"},
            "merge_commit_sha": self.origin.merge_commit(),
        }
        return head

    def pull_request(self, *options, pull=None, event="pull_request", **job):
        pull = pull or self.forge.pull
        sha = pull["base"]["sha"] if event == "pull_request_target" else pull["merge_commit_sha"]
        return self.run(event, {"number": 1, "pull_request": pull}, sha, *options, **job)

    def nightly(self, *options, event="schedule", **job):
        head = self.origin.git("rev-parse", "main")
        return self.run(event, {}, head, *options, **{"checkout": self.origin, **job})

    def run(self, event, payload, sha, *options, checkout=None, env=None):
        self.jobs += 1
        folder = self.folder / f"job-{self.jobs}"
        folder.mkdir()
        workspace = checkout or self.origin.checkout(folder / "workspace", sha)
        payload = {"repository": {"default_branch": "main"}, **payload}
        (folder / "event.json").write_text(json.dumps(payload))
        summary, outputs = folder / "summary.md", folder / "outputs"
        summary.touch()
        outputs.touch()
        variables = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": self.forge.url,
            "GITHUB_SERVER_URL": self.forge.url,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": folder / "event.json",
            "GITHUB_OUTPUT": outputs,
            "GITHUB_REF": "refs/heads/main",
            "GITHUB_REPOSITORY": SLUG,
            "GITHUB_RUN_ID": 1000 + self.jobs,
            "GITHUB_SHA": sha,
            "GITHUB_STEP_SUMMARY": summary,
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_WORKSPACE": workspace.path,
            **(env or {}),
        }
        if event == "push" or sha == payload.get("pull_request", {}).get("head", {}).get("sha"):
            # Slow, but leaks.supp can name git_merge_base only in a whole stack trace.
            variables["ASAN_OPTIONS"] = environment()["ASAN_OPTIONS"] + ":fast_unwind_on_malloc=0"
        result = run("ci", "--out", folder / "evidence", *options, cwd=folder, env=variables)
        assert TOKEN not in result.out + result.err + summary.read_text()
        values = dict(line.split("=", 1) for line in outputs.read_text().splitlines())
        return Job(*vars(result).values(), summary.read_text(), values, folder / "evidence")
