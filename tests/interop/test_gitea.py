"""`ci` against a real forge, which is not quite GitHub."""

import tempfile
from pathlib import Path

import pytest

from helpers.gitea import Gitea, wait_until
from helpers.samples import BASE, CASCADES, HOLDS, SECOND


@pytest.fixture
def gitea():
    with tempfile.TemporaryDirectory() as folder:
        server = Gitea(Path(folder))
        yield server
        server.close()


def test_ci_comments_updates_and_keeps_the_nightly_issue(gitea, workflow, tmp_path):
    origin, remote = workflow.origin, gitea.create_repository()
    env = {
        "GITHUB_API_URL": gitea.url,
        "GITHUB_SERVER_URL": gitea.server_url,
        "GITHUB_TOKEN": gitea.token,
    }

    def push(migration):
        head = workflow.push({SECOND: migration})
        origin.git("push", "--quiet", remote, "main", "feature")
        return head

    def check(head):
        """At depth 1 and with no stored credentials, so `ci` must fetch the base itself."""
        wait_until(lambda: gitea.api("pulls/1")["head"]["sha"] == head)
        clone = origin.checkout(tmp_path / head, head)
        clone.git("remote", "set-url", "origin", gitea.clone_url)
        payload = {"pull_request": gitea.api("pulls/1")}
        job = workflow.run("pull_request", payload, head, checkout=clone, env=env)
        assert job.err == ""
        return job.code

    head = push(CASCADES)
    wait_until(lambda: gitea.api("branches/feature"))
    gitea.api("pulls", {"title": "Rebuild users", "base": "main", "head": "feature"})
    assert check(head) == 1
    (red,) = gitea.api("issues/1/comments")
    assert "deletes rows in `orders`" in red["body"]
    assert check(push(HOLDS)) == 0
    (green,) = gitea.api("issues/1/comments")
    assert green["id"] == red["id"] and "✅" in green["body"]

    def issue_states():
        return [issue["state"] for issue in gitea.api("issues?state=all&type=issues")]

    origin.git("checkout", "--quiet", "main")
    origin.commit({SECOND: CASCADES})
    assert [workflow.nightly(env=env).code for _ in range(2)] == [1, 1]
    assert issue_states() == ["open"]
    origin.commit({"sqlwitness.yml": BASE["sqlwitness.yml"] + "since: 0002_rebuild_users.sql\n"})
    assert workflow.nightly(env=env).code == 0
    assert issue_states() == ["closed"]
