"""What --out saves, and what each piece proves."""

import hashlib
import json
import shutil
import subprocess

import pytest

from helpers.program import ROOT
from helpers.samples import BASE, CASCADES, HOLDS, SECOND

CONTACTS = "CREATE TABLE customers (id INTEGER PRIMARY KEY, contact TEXT NOT NULL);"
LOWERCASE = "UPDATE customers SET contact = lower(contact);"


@pytest.fixture
def faulty(repo):
    repo.commit(BASE)
    repo.branch()
    repo.commit({SECOND: CASCADES})
    return repo


@pytest.fixture
def evidence(faulty, tmp_path):
    assert faulty.check("--out", tmp_path / "out").code == 1
    return tmp_path / "out" / "findings" / "1-rows-lost-orders"


def digest(part):
    text = json.dumps(part, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return hashlib.sha256(text.encode()).hexdigest()


def test_the_same_sql_gets_the_verdict_that_its_promise_decides(check_sql):
    def under(column):
        promise = f"promise: Contacts stay.\nkeeps:\n  before: SELECT id, {column} FROM customers\n"
        return check_sql(CONTACTS, LOWERCASE, promises={"contacts": promise})

    exactly, up_to_case = under("contact"), under("lower(contact)")
    assert (exactly.code, exactly.findings) == (1, ["promise-broken:contacts"])
    assert (up_to_case.code, up_to_case.findings) == (0, [])


def test_the_replay_fails_in_the_stock_shell_because_of_the_migration(evidence):
    def shell(script):
        return subprocess.run(["sqlite3"], input=script, capture_output=True, text=True)

    script = (evidence / "replay.sql").read_text()
    assert shell(script).returncode != 0
    assert shell(script.replace("foreign_keys = ON", "foreign_keys = OFF")).returncode == 0


def test_the_regression_file_fails_until_the_migration_is_fixed(faulty, evidence):
    shutil.copytree(evidence / "regressions", faulty.path / "contracts" / "regressions")
    (finding,) = faulty.check().json["findings"]
    assert finding["from_regression"]
    faulty.write({SECOND: HOLDS})
    fixed = faulty.check()
    assert fixed.code == 0 and len(fixed.json["scope"]["regressions"]) == 1


def test_a_receipt_holds_a_digest_of_each_part_and_verifies_anywhere(run, faulty, evidence):
    shutil.rmtree(faulty.path)
    receipt = json.loads((evidence / "receipt.json").read_text())
    parts = "schema", "migration", "promise", "approval", "witness", "result"
    assert receipt["sha256"] == {part: digest(receipt[part]) for part in parts}
    assert receipt["seed"] == 1 and receipt["sqlite"] in run("--version").out
    out = evidence.parents[1]
    for path in evidence / "receipt.json", evidence, out, out / "report.json":
        result = run("replay", path)
        assert result.code == 0 and "verified" in result.out


@pytest.mark.parametrize(
    ("rehashed", "message"),
    [(False, "Altered since it was made: migration"), (True, "does not give the recorded result")],
)
def test_an_edited_receipt_does_not_hold(run, evidence, rehashed, message):
    path = evidence / "receipt.json"
    receipt = json.loads(path.read_text())
    receipt["migration"]["foreign_keys"] = False
    if rehashed:
        receipt["sha256"]["migration"] = digest(receipt["migration"])
    path.write_text(json.dumps(receipt))
    result = run("replay", path)
    assert result.code == 1 and message in result.out


def test_a_receipt_runs_no_command(run, evidence, tmp_path):
    path = evidence / "receipt.json"
    receipt = json.loads(path.read_text())
    receipt["migration"]["command"] = f"touch {tmp_path}/ran"
    receipt["sha256"]["migration"] = digest(receipt["migration"])
    path.write_text(json.dumps(receipt))
    assert run("replay", path).code == 3
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"format": 1,\n', "receipt.json:3: not a receipt"),
        ("[]", 'has no "format"'),
        ('{"format": 2}', "upgrade it"),
        ('{"format": 1, "sha256": {}}', '"sqlite" must be text'),
    ],
)
def test_what_is_no_receipt_is_bad_input(run, tmp_path, text, message):
    (tmp_path / "receipt.json").write_text(text)
    result = run("replay", "receipt.json")
    assert result.code == 2 and message in result.err


def test_out_never_overwrites_earlier_results(faulty, evidence):
    out = evidence.parents[1]
    earlier = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    faulty.write({SECOND: HOLDS})
    assert f"{out}/run-2" in faulty.check("--out", out).err
    assert f"{out}/run-3" in faulty.run("check", "--out", out).out
    assert {path: path.read_bytes() for path in earlier} == earlier
    assert json.loads((out / "run-2" / "report.json").read_text())["verdict"] == "held"


def test_a_name_cannot_lead_the_evidence_out_of_its_folder(check_sql, tmp_path):
    result = check_sql('CREATE TABLE "/../../../x" (a);', 'DROP TABLE "/../../../x";', "--out=o/ut")
    assert result.code == 1
    (folder,) = (tmp_path / "o" / "ut" / "findings").iterdir()
    assert (folder / "witness.sql").exists()
    assert [path.name for path in (tmp_path / "o").iterdir()] == ["ut"]


def test_a_fault_that_takes_a_limit_of_the_runner_replays(check_sql, run):
    """D1 stops a cascade after ten levels, and SQLite alone after a thousand."""
    schema = "CREATE TABLE t0 (id INTEGER PRIMARY KEY);" + "".join(
        f"CREATE TABLE t{n} (id INTEGER PRIMARY KEY, up NOT NULL REFERENCES t{n - 1}"
        " ON DELETE CASCADE);"
        for n in range(1, 13)
    )
    result = check_sql(schema, "DELETE FROM t0 WHERE id > 0;", "--runner=d1", "--out=out")
    assert "too many levels of trigger recursion" in result.out
    replayed = run("replay", "out")
    assert replayed.code == 0, replayed.out


def test_a_receipt_whose_sql_never_ends_is_not_verified(run, evidence):
    path = evidence / "receipt.json"
    receipt = json.loads(path.read_text())
    receipt["schema"] += "WITH r AS (SELECT 1 UNION ALL SELECT 1 FROM r) SELECT count(*) FROM r;"
    receipt["sha256"]["schema"] = digest(receipt["schema"])
    path.write_text(json.dumps(receipt))
    result = run("replay", path)
    assert result.code == 3 and "its schema does not load" in result.out


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="macOS may lack sha256sum")
def test_the_command_in_the_manual_gives_a_digest_of_the_receipt(evidence):
    manual = (ROOT / "docs" / "evidence.md").read_text().splitlines()
    (command,) = (line for line in manual if line.startswith("jq "))
    printed = subprocess.check_output(command, shell=True, cwd=evidence, text=True)
    receipt = json.loads((evidence / "receipt.json").read_text())
    assert printed.split()[0] == receipt["sha256"]["schema"]
