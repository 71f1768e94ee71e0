"""`log`."""

import json

import pytest

from helpers.contracts import (
    APPROVAL,
    BROKEN,
    DROP_FAX,
    HARMLESS,
    NEXT,
    PATH,
    PROMISE,
    PURGE,
    approve,
    merge,
    ship,
    succeed,
)

DRAFT = "contracts/drafts/chargebacks-rows.yml"


@pytest.fixture(autouse=True)
def shipped(repo):
    ship(repo)
    repo.commit({NEXT: PURGE})


def story(repo, name="kept"):
    (found,) = succeed(repo, "log", name, "--format", "json").json["promises"]
    return found


def kinds(found):
    return [event["kind"] for event in found["events"]]


def test_from_witness_to_repair(repo):
    succeed(repo, "export")
    repo.commit()
    assert story(repo)["events"][-1]["today"] == "fails"
    fix = repo.commit({NEXT: HARMLESS}, "Keep small chargebacks")
    merge(repo)
    found = story(repo)
    assert (found["state"], kinds(found)) == ("in force", ["approved", "witness", "repaired"])
    assert (found["events"][1]["today"], found["events"][2]["commit"]) == ("passes", fix)
    assert f"repaired  Keep small chargebacks (Test, {fix[:7]})" in succeed(repo, "log").out


def test_from_witness_to_decision(repo):
    succeed(repo, "export")
    succeed(repo, "accept", NEXT, BROKEN, "--reason", "Too small to chase")
    _, witness, decision = story(repo)["events"]
    assert (witness["today"], decision["kind"]) == ("accepted", "accepted")
    assert "Too small to chase" in decision["detail"]
    repo.write({NEXT: PURGE + HARMLESS})
    _, witness, decision = story(repo)["events"]
    assert witness["today"] == "fails"
    assert "lapsed" in decision["detail"]


def test_git_remembers_a_promise_that_is_gone(repo):
    succeed(repo, "export")
    approve(repo, text=PROMISE + "owners: [ada]\n")
    repo.commit()
    succeed(repo, "accept", "--retire", "kept", "--reason", "Moved out")
    repo.write({PATH: None, APPROVAL: None})
    merge(repo)
    found = story(repo)
    assert kinds(found) == ["approved", "edited", "approved", "removed", "witness", "retired"]
    assert (found["state"], found["events"][4]["today"]) == ("retired", "not run")


def test_built_in_promises_have_stories_too(repo):
    repo.write({NEXT: "-- sqlwitness: accept data-dropped:customers.fax Unused\n" + DROP_FAX})
    assert kinds(story(repo, "data-dropped:customers.fax")) == ["accepted"]
    assert "did you mean `kept`?" in repo.run("log", "kpet").err


def test_corrections_are_kept_and_exported(repo):
    repo.write({PATH: PROMISE + "  where: cents > 0\n"})
    succeed(repo, "propose")
    found = story(repo, "chargebacks-rows")
    assert (found["state"], kinds(found)) == ("draft", ["proposed"])
    proposed = (repo.path / DRAFT).read_text()
    corrected = proposed.replace("origin:", "  where: cents >= 100\norigin:")
    repo.write({DRAFT: corrected})
    approve(repo, "chargebacks-rows")
    approve(repo, "chargebacks-cents-total")
    assert kinds(story(repo, "chargebacks-rows")) == ["proposed", "approved"]
    untouched, edited = map(json.loads, succeed(repo, "log", "--corrections").out.splitlines())
    assert (edited["proposed"], edited["approved"]) == (proposed, corrected)
    assert (edited["corrected"], untouched["corrected"]) == (True, False)
