"""Events, saved reports and API replies that are broken or hostile get a clear refusal."""

import json

import pytest

from helpers.samples import CASCADES, SCHEMA, SECOND


@pytest.fixture
def report(check_sql):
    return check_sql(SCHEMA, CASCADES, "--foreign-keys=on", "--transaction=per-file").json


@pytest.fixture
def merge(run, tmp_path):
    def merge_reports(*reports, output="text"):
        for number, report in enumerate(reports):
            (tmp_path / f"{number}.json").write_text(json.dumps(report))
        return run("merge", *(f"{n}.json" for n in range(len(reports))), "--format", output)

    return merge_reports


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "event.json:1: not an event"),
        ("[]", "not an event: no JSON object"),
        ('{"a":' * 100_000, "maximum parsing depth"),
        ('{"pull_request": {"head": {"sha": "--upload-pack=x"}}}', "no pull_request.head.sha"),
        (" " * 40_000_000, "larger than the limit"),
    ],
    ids=["empty", "list", "deep", "option", "huge"],
)
def test_an_event_that_is_none_is_bad_input(run, tmp_path, text, message):
    (tmp_path / "event.json").write_text(text)
    result = run("ci", env={"GITHUB_EVENT_NAME": "pull_request", "GITHUB_EVENT_PATH": "event.json"})
    assert result.code == 2 and message in result.err


@pytest.mark.parametrize("key", ["migrations", "findings", "gaps", "changes", "databases"])
def test_a_report_with_too_long_a_list_is_refused(merge, report, key):
    result = merge({**report, key: [{}] * 10_001})
    assert result.code == 2
    assert f'0.json: "{key}" must be a list of at most 10,000 items' in result.err


def test_a_shard_that_does_not_exist_cannot_stand_in_for_one_that_is_missing(merge, report):
    def shard(index):
        scope = {**report["scope"], "shard_count": 2, "shards": [{"index": index}]}
        return {**report, "findings": [], "scope": scope}

    assert merge(shard(1), shard(2)).code == 0
    result = merge(shard(1), shard(3))
    assert result.code == 2 and "1.json: there is no shard 3 of 2" in result.err


def test_merging_does_not_lose_what_an_audit_misses(merge, report):
    held = {**report, "findings": []}
    audit = {"stages": [], "missing": ["No explicit promise ran."], "hypotheses": [], "mutants": []}
    assert merge({**held, "audit": audit}).code == 3
    result = merge(held, {**held, "audit": audit})
    assert result.code == 2 and "audit can't be merged" in result.err


def test_replay_names_what_is_wrong_with_a_damaged_report(run, report, tmp_path):
    report["findings"][0]["line"] = -1
    (tmp_path / "report.json").write_text(json.dumps(report))
    result = run("replay", "report.json")
    assert result.code == 2 and '"line" must be a whole number' in result.err


@pytest.mark.parametrize(
    ("page", "message", "requests"),
    [(lambda _: 2, "lead in a circle", 2), (lambda number: number, "at most 1000 requests", 1000)],
    ids=["circle", "endless"],
)
def test_pages_that_never_end_are_given_up(workflow, forge, page, message, requests):
    def endless(request, _):
        address = f"{forge.url}{request.path}?page={page(len(forge.requests))}"
        return 200, [], {"Link": f'<{address}>; rel="next"'}

    forge.page = endless
    workflow.push({SECOND: CASCADES})
    job = workflow.pull_request()
    assert (job.code, len(forge.requests)) == (1, requests)
    assert message in job.err and "deletes rows" in job.summary


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"id": 1}, "the reply is not a list"),
        (["x" * 40_000_000], "larger than the limit"),
    ],
    ids=["object", "huge"],
)
def test_a_reply_of_the_wrong_shape_or_size_changes_no_verdict(workflow, forge, reply, message):
    forge.page = lambda *_: (200, reply, {})
    workflow.push({SECOND: CASCADES})
    job = workflow.pull_request()
    assert (job.code, len(forge.requests)) == (1, 1) and message in job.err


def test_the_words_of_a_server_forge_no_workflow_command(workflow, forge):
    forge.fail("GET", "/comments", 400, message="x\n::error::forged\r\x1b[2J ##[error]")
    workflow.push({SECOND: CASCADES})
    (line,) = workflow.pull_request().err.splitlines()
    assert line.startswith("::warning ") and "\x1b" not in line and "##[" not in line
