"""A waiver counts once an owner has approved that exact content."""

import pytest

from helpers.samples import BASE, CASCADES, SECOND

WAIVED = "-- sqlwitness: accept rows-lost:orders These are test orders.\n" + CASCADES
PROMISE = """\
promise: Every user keeps an email address.
keeps:
  before: SELECT id, email FROM users
owners: [keeper]
"""


@pytest.fixture
def waiver(workflow):
    """The commit that waives a finding whose kind has owners."""
    settings = BASE["sqlwitness.yml"] + "owners: [Keeper, acme/data]\n"
    workflow.origin.commit({"sqlwitness.yml": settings})
    return workflow.push({SECOND: WAIVED})


def test_a_waiver_waits_for_its_owner(workflow, forge, waiver):
    assert workflow.pull_request().code == 1
    assert "awaits an approving review from one of" in forge.comments[0]["body"]
    forge.review("keeper", "APPROVED", waiver)
    assert workflow.pull_request(event="pull_request_review").code == 0
    assert "Approved by `keeper`" in forge.comments[0]["body"]


@pytest.mark.parametrize(
    ("reviews", "code"),
    [
        ([("stranger", "APPROVED")], 1),
        ([(None, "APPROVED"), ("keeper", "COMMENTED")], 1),
        ([("keeper", "DISMISSED")], 1),
        ([("keeper", "APPROVED"), ("keeper", "CHANGES_REQUESTED")], 1),
        ([("keeper", "APPROVED"), ("keeper", "COMMENTED")], 0),
        ([("keeper", "CHANGES_REQUESTED"), ("keeper", "APPROVED")], 0),
        ([("stranger", "COMMENTED")] * 120 + [("member", "APPROVED")], 0),
    ],
)
def test_only_an_owners_standing_approval_counts(workflow, forge, waiver, reviews, code):
    forge.teams["acme/data"] = ["member"]
    for login, state in reviews:
        forge.review(login, state, waiver)
    assert workflow.pull_request().code == code


def test_an_approval_outlives_other_edits_but_not_one_to_the_migration(workflow, forge, waiver):
    forge.review("keeper", "APPROVED", waiver)
    workflow.push({"README.md": "Words.\n"})
    assert workflow.pull_request().code == 0
    workflow.push({SECOND: WAIVED + "CREATE INDEX users_by_name ON users (name);\n"})
    assert workflow.pull_request().code == 1


def test_reviews_that_cannot_be_read_approve_nothing(workflow, forge, waiver):
    forge.review("keeper", "APPROVED", waiver)
    forge.fail("GET", "/reviews", 403)
    job = workflow.pull_request()
    assert job.code == 1 and "reviews could not be read" in job.err


def test_the_approval_carries_into_the_merge_queue(workflow, forge, waiver):
    base, head = forge.pull["base"]["sha"], forge.pull["merge_commit_sha"]
    ref = f"refs/heads/gh-readonly-queue/main/pr-1-{base}"
    payload = {"merge_group": {"base_sha": base, "head_sha": head, "head_ref": ref}}
    assert workflow.run("merge_group", payload, head).code == 1
    forge.review("keeper", "APPROVED", waiver)
    assert workflow.run("merge_group", payload, head).code == 0


def test_a_saved_report_cannot_claim_an_approval(workflow, forge, waiver):
    forge.review("keeper", "APPROVED", waiver)
    approved = workflow.pull_request("--post", "never")
    forge.reviews.clear()
    assert (approved.code, workflow.pull_request("--report", approved.evidence).code) == (0, 1)


def test_an_approval_from_before_a_promise_existed_cannot_retire_it(workflow, forge):
    origin = workflow.origin
    forge.review("keeper", "APPROVED", workflow.push({"README.md": "Words.\n"}))
    origin.git("checkout", "--quiet", "main")
    origin.write({"contracts/emails.yml": PROMISE})
    assert origin.run("approve", "emails", "--yes").code == 0
    origin.commit()
    origin.git("checkout", "--quiet", "feature")
    origin.git("merge", "--quiet", "main")
    origin.write({"contracts/emails.yml": PROMISE.replace("FROM users", "FROM users WHERE id = 1")})
    assert origin.run("approve", "emails", "--yes").code == 0
    weakened = workflow.push({})

    assert workflow.pull_request().code == 3
    forge.review("keeper", "APPROVED", weakened)
    assert workflow.pull_request().code == 0


def test_a_team_is_asked_about_each_reviewer_once(workflow, forge, waiver):
    second = "-- sqlwitness: accept data-dropped:orders Unused.\nDROP TABLE orders;\n"
    forge.review("stranger", "APPROVED", workflow.push({"migrations/0003_drop.sql": second}))
    workflow.pull_request()
    assert forge.comments[0]["body"].count("awaits an approving review") == 2
    assert sum("/memberships/" in request.path for request in forge.requests) == 1
