"""A small billing application with one promise, for the tests of contracts/."""

SCHEMA = """\
CREATE TABLE customers (id INTEGER PRIMARY KEY, contact TEXT NOT NULL, fax TEXT);
CREATE TABLE chargebacks (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customers (id),
  cents INTEGER NOT NULL
);
"""
FIRST = "migrations/0001_billing.sql"
NEXT = "migrations/0002_change.sql"
SETTINGS = "runner: plain\ntransaction: per-file\nforeign_keys: off\n"
PATH = "contracts/kept.yml"
APPROVAL = "contracts/approvals/kept.json"
PROMISE = "promise: No chargeback is ever deleted.\nrows:\n  table: chargebacks\n"
BROKEN = "promise-broken:kept"
# It states what it does, so only the promise objects.
PURGE = "DELETE FROM chargebacks WHERE cents < 100;\n"
HARMLESS = "ALTER TABLE customers ADD COLUMN note TEXT;\n"
DROP_FAX = "ALTER TABLE customers DROP COLUMN fax;\n"


def succeed(repo, *arguments, **options):
    result = repo.run(*arguments, **options)
    assert result.code == 0, result.err
    return result


def approve(repo, name="kept", text=None):
    if text is not None:
        repo.write({f"contracts/{name}.yml": text})
    return succeed(repo, "approve", name, "--yes")


def ship(repo, promise=PROMISE, files=None):
    """Commits the schema and the approved promise to main, and starts a branch."""
    repo.commit({FIRST: SCHEMA, "sqlwitness.yml": SETTINGS, **(files or {})})
    if promise:
        approve(repo, text=promise)
        repo.commit(message="Promise")
    repo.branch()


def merge(repo, branch="next"):
    """Makes what the working tree holds the new main, and starts another branch."""
    repo.commit(message="Merge")
    repo.git("branch", "--force", "main", "HEAD")
    repo.branch(branch)


def open_findings(result):
    findings = result.json["findings"]
    return sorted(f"{each['kind']}:{each['subject']}" for each in findings if not each["accepted"])


def messages(result, section):
    return " ".join(each["message"] for each in result.json[section])


def changes(result):
    """Each kind of change, with the lists of owners that it needs."""
    found = {}
    for change in result.json["changes"]:
        found.setdefault(change["kind"], []).append(change.get("owners", []))
    return found
