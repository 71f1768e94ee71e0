"""Whole processes side by side, as ratios from one run: speed.py [SECTION...]"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
os.environ.setdefault("SQLWITNESS", str(HERE.parents[1] / "build" / "sqlwitness"))

from helpers.cases import CASES  # noqa: E402
from helpers.program import BINARY, environment, write_files  # noqa: E402
from helpers.repository import Repository  # noqa: E402

PER_FILE = ["--transaction", "per-file", "--foreign-keys", "on"]


def measure(command, folder, repeats=5, stdin=os.devnull):
    """Median seconds, the exit code, and peak megabytes."""
    seconds = []
    for _ in range(repeats):
        with open(stdin) as source:
            start = time.perf_counter()
            process = subprocess.Popen(
                [*map(str, command)],
                cwd=folder,
                env=environment(),
                stdin=source,
                stdout=subprocess.DEVNULL,
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds.append(time.perf_counter() - start)
        process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in (0, 1), command
    return statistics.median(seconds), process.returncode, usage.ru_maxrss / 1024


def check_files(folder, schema, migration, options=PER_FILE, promises=None):
    promises = {f"{name}.yml": text for name, text in (promises or {}).items()}
    write_files(folder, {"schema.sql": schema, "migration.sql": migration, **promises})
    named = [f"--promise={name}" for name in promises]
    return measure(
        [BINARY, "check", "--schema=schema.sql", "--migration=migration.sql", *named, *options],
        folder,
    )


def peer(folder):
    """Every case that has a correction, faulty and corrected."""
    ours, theirs, we_found, they_found = [], [], 0, 0
    cases = [case for case in CASES if case.fix]
    for case in cases:
        write_files(folder, {"correct.sql": case.fixed})
        for sql in (case.migration, case.fixed):
            own = check_files(folder, case.schema, sql, case.options, case.promises)
            files = ["schema.sql", "migration.sql", "correct.sql", case.foreign_keys]
            other = measure([sys.executable, HERE / "peer.py", *files], folder, repeats=1)
            ours.append(own[0])
            theirs.append(other[0])
            we_found += sql == case.migration and own[1]
            they_found += sql == case.migration and other[1]
    print(f"peer: {sum(theirs) / sum(ours):.0f} times faster over {len(ours)} migrations", end=" ")
    print(
        f"({sum(ours):.2f} s against {sum(theirs):.0f} s;"
        f" median {statistics.median(ours) * 1000:.0f} ms)"
    )
    print(f"      faults found, of {len(cases)}: {we_found} against {they_found}")


def table(name, columns=6):
    more = "".join(f", c{number} TEXT" for number in range(columns))
    return f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE{more});\n"


def rebuild(name, columns=6):
    return table("rebuilt", columns) + (
        f"INSERT INTO rebuilt SELECT * FROM {name}; DROP TABLE {name};"
        f" ALTER TABLE rebuilt RENAME TO {name};\n"
    )


def compare(label, small, large):
    print(
        f"{label}: {large[0] / small[0]:.1f} times"
        f" ({small[0] * 1000:.0f} ms to {large[0] * 1000:.0f} ms)"
    )


def width(folder):
    schema = (
        table("users")
        + "CREATE TABLE orders (user_id INTEGER REFERENCES users ON DELETE CASCADE);\n"
    )
    unrelated = "".join(table(f"t{number}") for number in range(200))
    small = check_files(folder, schema, rebuild("users"))
    compare(
        "200 unrelated tables", small, check_files(folder, schema + unrelated, rebuild("users"))
    )
    compare(
        "10 times the columns",
        *(check_files(folder, table("t", n), rebuild("t", n)) for n in (10, 100)),
    )
    promise = "promise: Rows stay.\nsame:\n  before: SELECT id, name, {} FROM users\n"
    promises = [{f"p{i}": promise.format(i) for i in range(count)} for count in (3, 30)]
    compare(
        "10 times the promises",
        *(check_files(folder, table("users"), rebuild("users"), promises=p) for p in promises),
    )
    print(f"memory of an ordinary check: at most {small[2]:.0f} MB")


def history_of(count):
    """Tables are added, altered and rebuilt; the schema stops growing at 40 of them."""
    files = {}
    for number in range(count):
        name = f"t{number // 3 % 40}"
        steps = [
            table(name) if number < 120 else rebuild(name),
            rebuild(name),
            f"CREATE INDEX i{number} ON {name} (c1);",
        ]
        files[f"migrations/{number + 1:04}_step.sql"] = steps[number % 3]
    return files


def repository(folder, name, count, other_files=0):
    repo = Repository.create(folder / name)
    repo.commit(
        {**history_of(count), **{f"src/{n % 100}/{n}.txt": str(n) for n in range(other_files)}}
    )
    repo.branch("change")
    repo.commit(
        {"migrations/9999_add.sql": table("added") + "ALTER TABLE t0 ADD COLUMN note TEXT;"}
    )
    return folder / name


def history(folder):
    check = [BINARY, "check", "--base=main", "--head=change", *PER_FILE]
    path = repository(folder, "usual", 140)
    write_files(folder, {"all.sql": "\n".join(history_of(140).values())})
    usual = measure(check, path)
    compare(
        "an additive change on 140 migrations, against the shell",
        measure(["sqlite3", ":memory:"], folder, stdin=folder / "all.sql"),
        usual,
    )
    compare("10 times the migrations", usual, measure(check, repository(folder, "long", 1400)))
    compare(
        "10 times the files",
        *(measure(check, repository(folder, f"files{n}", 140, n)) for n in (2000, 20000)),
    )
    repo = Repository.create(folder / "whole")
    for name, sql in history_of(140).items():
        repo.commit({name: sql})
    compare(
        "--all on one core, against two",
        *(
            measure([BINARY, "check", "--all", f"--jobs={n}", *PER_FILE], folder / "whole", 3)
            for n in (2, 1)
        ),
    )


if __name__ == "__main__":
    for section in (width, history, peer):
        if section.__name__ in (sys.argv[1:] or [section.__name__]):
            with tempfile.TemporaryDirectory() as scratch:
                section(Path(scratch))
