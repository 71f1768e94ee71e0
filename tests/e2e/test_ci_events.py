"""What `ci` checks on each event and checkout, and what it publishes there."""

import json
import os

import pytest

from helpers.samples import CASCADES, HOLDS, SECOND

ZEROS = "0" * 40
THIRD = "migrations/0003_index.sql"
INDEX = "CREATE INDEX orders_by_user ON orders (user_id);\n"


def checked(job):
    report = json.loads((job.evidence / "report.json").read_text())
    return [migration["path"] for migration in report["migrations"]]


def test_a_stale_base_in_the_payload_blames_nobody_else(workflow, forge):
    workflow.push({THIRD: INDEX})
    workflow.origin.git("checkout", "--quiet", "main")
    workflow.origin.commit({SECOND: CASCADES})
    forge.pull["merge_commit_sha"] = workflow.origin.merge_commit()
    job = workflow.pull_request()
    assert (job.code, checked(job)) == (0, [THIRD])


def test_without_a_test_merge_it_compares_with_the_merge_base(workflow, forge):
    head = workflow.push({THIRD: INDEX})
    workflow.origin.git("checkout", "--quiet", "main")
    forge.pull["base"]["sha"] = workflow.origin.commit({SECOND: HOLDS})
    forge.pull["merge_commit_sha"] = head
    job = workflow.pull_request()
    assert (job.code, checked(job)) == (0, [THIRD])


@pytest.mark.parametrize("kind", ["partial", "sparse", "linked", "foreign", "complete"])
def test_every_kind_of_checkout_finds_the_fault(workflow, forge, tmp_path, kind):
    workflow.origin.commit({"docs/page.md": "Words.\n"})
    workflow.push({SECOND: CASCADES, "sqlwitness.yml": None})
    merge, path = forge.pull["merge_commit_sha"], tmp_path / "clone"
    clone = type(workflow.origin).create(path)
    clone.git("remote", "add", "origin", workflow.origin.path.as_uri())
    depth = [] if kind == "complete" else ["--depth=1"]
    filters = ["--filter=blob:none"] if kind in ("partial", "sparse") else []
    clone.git("fetch", "--quiet", *depth, *filters, "origin", merge)
    if kind == "sparse":
        clone.git("sparse-checkout", "set", "docs")
    clone.git("checkout", "--quiet", merge)
    if kind == "linked":
        clone.git("worktree", "add", "--quiet", tmp_path / "linked", merge)
        clone.path = tmp_path / "linked"
    if kind == "foreign":
        if os.geteuid() != 0:
            pytest.skip("only root can give files away")
        for each in path, *path.rglob("*"):
            os.chown(each, 12345, 12345)
    job = workflow.pull_request(checkout=clone)
    assert (job.code, checked(job)) == (1, [SECOND])
    assert (path / ".git" / "shallow").exists() == (kind != "complete")


def test_a_base_that_cannot_be_fetched_is_an_error_and_never_green(workflow, forge, tmp_path):
    workflow.push({SECOND: HOLDS})
    clone = workflow.origin.checkout(tmp_path / "clone", forge.pull["merge_commit_sha"])
    clone.git("remote", "set-url", "origin", (tmp_path / "gone").as_uri())
    job = workflow.pull_request(checkout=clone)
    assert job.code == 2 and "fetch-depth" in job.err
    assert job.outputs["verdict"] == "incomplete"


def test_a_merge_group_is_checked_against_its_parent_and_gets_no_comment(workflow, forge):
    workflow.push({SECOND: CASCADES})
    base, head = forge.pull["base"]["sha"], forge.pull["merge_commit_sha"]
    job = workflow.run("merge_group", {"merge_group": {"base_sha": base, "head_sha": head}}, head)
    assert (job.code, checked(job), forge.requests) == (1, [SECOND], [])


def test_a_push_checks_every_commit_that_it_brings(workflow):
    before = workflow.origin.git("rev-parse", "HEAD")
    workflow.origin.commit({SECOND: CASCADES})
    after = workflow.origin.commit({THIRD: INDEX})
    job = workflow.run("push", {"before": before, "after": after}, after)
    assert (job.code, checked(job)) == (1, [SECOND, THIRD])


@pytest.mark.parametrize("is_new", [True, False])
def test_a_push_to_a_branch_stays_red_until_the_branch_is_fixed(workflow, is_new):
    before = workflow.push({SECOND: CASCADES})
    after = workflow.push({"README.md": "Words.\n"})
    payload = {"before": ZEROS if is_new else before, "after": after}
    job = workflow.run("push", payload, after, env={"GITHUB_REF": "refs/heads/feature"})
    assert (job.code, checked(job)) == (1, [SECOND])


def test_the_first_push_checks_the_whole_history(workflow):
    after = workflow.origin.commit({SECOND: CASCADES})
    assert workflow.run("push", {"before": ZEROS, "after": after}, after).code == 1


def test_pull_request_target_checks_the_pull_request_and_not_its_checkout(workflow, forge):
    workflow.push({SECOND: CASCADES})
    assert workflow.pull_request(event="pull_request_target").code == 1
    assert len(forge.comments) == 1


def test_pull_request_target_runs_no_command(workflow, tmp_path):
    workflow.push({SECOND: HOLDS})
    command = ["--dir", "migrations", "--command", f"touch {tmp_path}/ran"]
    assert workflow.pull_request(*command, event="pull_request_target").code == 3
    assert not (tmp_path / "ran").exists()


def test_a_command_does_not_inherit_the_token(workflow, tmp_path):
    workflow.push({SECOND: HOLDS})
    workflow.pull_request("--dir", "migrations", "--command", f"env >{tmp_path}/seen")
    assert "GITHUB_TOKEN" not in (tmp_path / "seen").read_text()


@pytest.mark.parametrize("event", ["schedule", "workflow_dispatch"])
def test_one_nightly_issue_is_open_while_the_history_fails(workflow, forge, event):
    forge.add(forge.issues, "someone", state="open", body=None, title="Unrelated")
    assert workflow.nightly(event=event).code == 0
    assert len(forge.issues) == 1

    workflow.origin.commit({SECOND: CASCADES})
    forge.fail("POST", "/issues", acts=True)
    assert [workflow.nightly(event=event).code for _ in range(2)] == [1, 1]
    _, issue = forge.issues
    assert issue["state"] == "open" and "deletes rows in `orders`" in issue["body"]

    settings = (workflow.origin.path / "sqlwitness.yml").read_text()
    workflow.origin.commit({"sqlwitness.yml": f"{settings}since: 0002_rebuild_users.sql\n"})
    assert workflow.nightly(event=event).code == 0
    assert [each["state"] for each in forge.issues] == ["open", "closed"]
    assert "Shipped before" in issue["body"]


def test_a_nightly_run_works_on_the_default_shallow_checkout(workflow):
    workflow.origin.commit({SECOND: CASCADES})
    workflow.origin.commit({THIRD: INDEX})
    job = workflow.nightly(checkout=None)
    assert (job.code, len(checked(job))) == (1, 3)


def test_a_run_on_a_branch_leaves_the_nightly_issue_alone(workflow, forge):
    workflow.origin.commit({SECOND: CASCADES})
    job = workflow.nightly(event="workflow_dispatch", env={"GITHUB_REF": "refs/heads/other"})
    assert (job.code, forge.requests) == (1, [])


def test_shards_post_nothing_and_their_merge_opens_the_issue(workflow, forge):
    workflow.origin.commit({SECOND: CASCADES})
    shards = [workflow.nightly("--shard", f"{index}/2").evidence for index in (1, 2)]
    assert forge.requests == []
    assert workflow.nightly(*(f"--report={folder}" for folder in shards)).code == 1
    assert len(forge.issues) == 1


@pytest.fixture
def companion(workflow, forge):
    """A fork's run, and then a function that runs the workflow_run companion on its report."""
    head = workflow.push({SECOND: CASCADES})
    forge.read_only = True
    evidence = workflow.pull_request().evidence
    forge.read_only = False

    def publish(*options, **changes):
        run = {"id": 7, "run_attempt": 1, "event": "pull_request", "head_sha": head}
        run |= {"head_branch": "feature", "head_repository": {"full_name": "fork/shop"}, **changes}
        return workflow.run(
            "workflow_run", {"workflow_run": run}, forge.pull["base"]["sha"], *options
        )

    return evidence, publish


def test_the_companion_comments_for_a_fork_from_the_report_alone(companion, forge):
    evidence, publish = companion
    (evidence / "report.md").write_text("Planted by the fork")
    assert publish("--report", evidence).code == 0
    (comment,) = forge.comments
    assert "deletes rows in `orders`" in comment["body"] and "Planted" not in comment["body"]


@pytest.mark.parametrize(
    "change", [{"head_sha": "1" * 40}, {"head_repository": {"full_name": "other/shop"}}]
)
def test_the_companion_comments_only_on_the_pull_request_of_that_run(companion, forge, change):
    evidence, publish = companion
    assert publish("--report", evidence, **change).code == 0
    assert forge.comments == []


def test_the_companion_refuses_a_bad_report_and_never_checks(companion, forge):
    evidence, publish = companion
    report = evidence / "report.json"
    report.write_text(report.read_text().replace('"rows-lost"', '"<b>"'))
    assert '"kind" must be' in publish("--report", evidence).err
    assert "only publishes" in publish().err
    assert forge.comments == []


def test_outside_a_workflow_it_points_to_check(run):
    result = run("ci")
    assert result.code == 2 and "sqlwitness check" in result.err
