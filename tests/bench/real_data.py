"""check --database on a large file, beside the bare migration: real_data.py [MEGABYTES]"""

import hashlib
import json
import os
import pty
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
os.environ.setdefault("SQLWITNESS", str(HERE.parents[1] / "build" / "sqlwitness"))

from helpers.program import BINARY, environment, write_files  # noqa: E402

ROWS_A_MEGABYTE = 4096
SCHEMA = "CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT NOT NULL, bio TEXT);"
MIGRATION = """CREATE TABLE next (id INTEGER PRIMARY KEY, email TEXT NOT NULL UNIQUE, bio TEXT);
INSERT OR IGNORE INTO next SELECT * FROM users;
DROP TABLE users;
ALTER TABLE next RENAME TO users;"""
# Every thousandth row repeats the address before it.
FILL = """WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ?)
INSERT INTO users
SELECT i, printf('%09d@example.com', i - (i % 1000 = 0)), printf('%0220d', i) FROM n"""


def digest(path):
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def drain(terminal):
    drawn = b""
    try:
        while chunk := os.read(terminal, 65536):
            drawn += chunk
    except OSError:  # how Linux ends a terminal
        pass
    return drawn


def check(folder):
    """Seconds, peak megabytes, how often the bar was drawn, and the report."""
    ours, theirs = pty.openpty()
    inputs = ["--schema=schema.sql", "--migration=migration.sql", "--database=real.db"]
    start = time.perf_counter()
    with (folder / "report.json").open("w") as report:
        process = subprocess.Popen(
            [BINARY, "check", *inputs, "--foreign-keys=on", "--format=json"],
            cwd=folder,
            env=environment({"TMPDIR": folder}),
            stdout=report,
            stderr=theirs,
        )
    os.close(theirs)
    draws = drain(ours).count(b"/100")
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    os.close(ours)
    report = json.loads((folder / "report.json").read_text())
    return time.perf_counter() - start, usage.ru_maxrss / 1024, draws, report


def migrate_a_copy(folder):
    start = time.perf_counter()
    shutil.copy(folder / "real.db", folder / "copy.db")
    db = sqlite3.connect(folder / "copy.db")
    db.executescript(f"PRAGMA synchronous = OFF; PRAGMA secure_delete = 0; BEGIN;{MIGRATION}COMMIT")
    db.close()
    return time.perf_counter() - start


def measure(megabytes):
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), megabytes * ROWS_A_MEGABYTE
        path = folder / "real.db"
        write_files(folder, {"schema.sql": SCHEMA, "migration.sql": MIGRATION})
        db = sqlite3.connect(path)
        db.executescript(f"PRAGMA synchronous = OFF; {SCHEMA}")
        db.execute(FILL, [rows])
        db.commit()
        db.close()
        before = digest(path)
        seconds, peak, draws, report = check(folder)
        assert digest(path) == before, "the original changed"
        assert f"loses {rows // 1000:,} rows" in report["findings"][0]["cause"], report
        assert draws, "no progress bar"
        print(
            f"{path.stat().st_size / 2**20:.0f} MB, {rows:,} rows: {seconds:.1f} s, "
            f"{seconds / migrate_a_copy(folder):.1f} times a bare copy and migration; "
            f"peak {peak:.0f} MB; bar drawn {draws} times; original unchanged"
        )


if __name__ == "__main__":
    largest = int(sys.argv[1]) if sys.argv[1:] else 1024
    for size in (max(largest // 8, 1), largest):
        measure(size)
