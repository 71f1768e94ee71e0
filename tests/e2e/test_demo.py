from helpers.repository import Repository


def test_the_demo_shows_the_whole_job_and_cleans_up(run, tmp_path):
    result = run("demo", env={"TMPDIR": tmp_path, "PATH": "/nonexistent"})
    assert result.code == 0, result.err
    story = [
        "Every chargeback still resolves through its original customer id.",
        "INSERT OR IGNORE",
        "Witness: ",
        "Verdict: broken",
        "### ❌ `0002_unique_contacts.sql`",
        "contracts/regressions/",
        "Verdict: held",
    ]
    rest = result.out
    for part in story:
        rest = rest[rest.index(part) :]
    # Lost rows, dangling references and the broken promise have one cause.
    assert result.out.count("### ❌") == 1 and "It also breaks the promise" in result.out
    assert list(tmp_path.iterdir()) == []


def test_the_demo_leaves_a_real_repository_that_gives_the_same_verdicts(run, tmp_path):
    assert run("demo", "--keep", "kept").code == 0
    repo = Repository(tmp_path / "kept")
    assert repo.git("status", "--porcelain") == ""

    faulty = repo.check("--base", "main", "--head", "HEAD~1")
    assert "promise-broken:chargebacks-resolve" in faulty.findings
    (lost,) = (each for each in faulty.json["findings"] if each["kind"] == "rows-lost")
    (customers,) = lost["witness"]["tables"]
    one, other = (row["cells"][customers["columns"].index("contact")] for row in customers["rows"])
    assert one != other and one.lower() == other.lower()

    repaired = repo.check("--base", "main")
    assert repaired.code == 0 and len(repaired.json["scope"]["regressions"]) == 1
    assert run("demo", "--keep", "kept").code == 2
