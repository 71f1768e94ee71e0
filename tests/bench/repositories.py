"""What ten times the repository costs each command: repositories.py [DIMENSION...]"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
os.environ.setdefault("SQLWITNESS", str(HERE.parents[1] / "build" / "sqlwitness"))

from helpers.program import BINARY, environment  # noqa: E402
from helpers.repository import Repository  # noqa: E402

RUNS = 3
USERS = "CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT NOT NULL, fax TEXT);\n"
PROMISE = "promise: User {0} stays.\nrows: {{table: users, where: id <> {0}}}\n"
REGRESSION = (
    "-- format: 1\n-- kind: rows-lost\n-- subject: users\n-- migration: {1}\n\n"
    "INSERT INTO users (id, email) VALUES ({0}, 'a');\n"
)
MERGED = "migrations/00002_merged.sql"
NEW = "migrations/99999_drop_fax.sql"
START = {
    "migrations/00001_users.sql": USERS,
    MERGED: "UPDATE users SET email = trim(email);\n",
    "package.json": "{}",
}
COMMANDS = {
    "check": ["check", "--foreign-keys=on"],
    "check --head": ["check", "--foreign-keys=on", "--head=HEAD"],
    "check --all": ["check", "--foreign-keys=on", "--all"],
    "approve": ["approve", "fresh", "--yes"],
    "accept": ["accept", NEW, "data-dropped:users.fax", "--reason=Unused", "--foreign-keys=on"],
    "log": ["log", "--foreign-keys=on"],
    "init": ["init", "--yes"],
}


def record(**fields):
    return json.dumps({"format": 1, "by": "Test", "at": "2025-01-01T00:00:00Z", **fields})


def promise(n):
    text = PROMISE.format(n)
    approval = record(digest=hashlib.sha256(text.encode()).hexdigest())
    return {f"contracts/p{n}.yml": text, f"contracts/approvals/p{n}.json": approval}


def decision(n):
    text = record(migration=MERGED, accepts=[f"rows-lost:t{n}"], digest="0", reason="Intended")
    return {f"contracts/decisions/d{n}.json": text}


def regression(n):
    return {f"contracts/regressions/r{n}.sql": REGRESSION.format(n, MERGED)}


def source(n):
    return {f"src/p{n % 50}/m{n // 1000}/f{n}.ts": f"export const n = {n};\n"}


def together(part):
    return lambda size: [{path: text for n in range(size) for path, text in part(n).items()}]


def one_a_commit(part):
    return lambda size: [part(n) for n in range(size)]


# The smaller size, and the commits that a size adds to main.
DIMENSIONS = {
    "files": (10_000, together(source)),
    "folders": (200, together(lambda n: {f"reports/r{n}/totals.sql": "SELECT 1;\n"})),
    "commits": (2_000, one_a_commit(lambda n: {f"src/f{n % 100}.ts": f"{n}\n"})),
    "migrations": (300, one_a_commit(lambda n: {f"migrations/{n + 3:05}_a.sql": f"SELECT {n};"})),
    "promises": (100, one_a_commit(promise)),
    "decisions": (400, one_a_commit(decision)),
    "regressions": (200, one_a_commit(regression)),
}


def build(path, commits):
    repo = Repository.create(path)
    stream = []
    for files in [START, *commits]:
        stream.append("commit refs/heads/main\ncommitter T <t@example.com> 0 +0000\ndata 0\n")
        for name, text in files.items():
            stream.append(f"M 644 inline {name}\ndata {len(text)}\n{text}\n")
    importer = ["git", "fast-import", "--quiet"]
    subprocess.run(importer, cwd=path, input="".join(stream), text=True, check=True)
    repo.git("reset", "--quiet", "--hard")
    repo.git("repack", "-adfq")
    repo.branch()
    drop = "ALTER TABLE users DROP COLUMN fax;\n"
    repo.commit({NEW: drop, "contracts/drafts/fresh.yml": PROMISE.format(-1)})
    return repo


def cost(repo, words):
    """Milliseconds of processor time, workers included."""
    process = subprocess.Popen(
        [BINARY, *words], cwd=repo.path, env=environment(), stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1, 3), words
    repo.git("clean", "-dfq")
    repo.git("checkout", "--quiet", "contracts")
    return 1000 * (usage.ru_utime + usage.ru_stime)


def main():
    print("| Ten times the | Command | Before, ms | After, ms | Ratio |\n" + "|---" * 5 + "|")
    for name in sys.argv[1:] or DIMENSIONS:
        size, commits = DIMENSIONS[name]
        with tempfile.TemporaryDirectory() as folder:
            repos = [build(Path(folder) / str(n), commits(n)) for n in (size, 10 * size)]
            for title, words in COMMANDS.items():
                small, large = (min(cost(each, words) for _ in range(RUNS)) for each in repos)
                print(
                    f"| {name} ({size:,}) | `{title}` | {small:.0f} | {large:.0f} "
                    f"| {large / small:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
