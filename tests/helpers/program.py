"""Runs the sqlwitness binary as a user would."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("SQLWITNESS", ROOT / "build-test" / "sqlwitness")).resolve()
# A sanitizer's default of 1 would pass for the verdict `broken`.
SANITIZER_EXIT = 99


def environment(extra=None):
    """No token, proxy, CI variable or git setting of the machine reaches a test."""
    return {
        "PATH": os.environ["PATH"],
        "HOME": "/nonexistent",
        "GIT_CONFIG_NOSYSTEM": "1",
        "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT}",
        "LSAN_OPTIONS": f'suppressions="{ROOT}/tests/helpers/leaks.supp":print_suppressions=0',
        "UBSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:print_stacktrace=1",
        **{name: str(value) for name, value in (extra or {}).items()},
    }


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out.startswith("{"), self.err
        return json.loads(self.out)

    @property
    def findings(self):
        """As "kind:subject", sorted."""
        return sorted(f"{each['kind']}:{each['subject']}" for each in self.json["findings"])


def run(*arguments, cwd=None, env=None, stdin="", timeout=120):
    """Fails the test on a crash or a sanitizer's report."""
    done = subprocess.run(
        [BINARY, *map(str, arguments)],
        cwd=cwd,
        env=environment(env),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=timeout,
        check=False,
    )
    assert done.returncode in range(4), done.stderr
    return Result(done.returncode, done.stdout, done.stderr)


def write_files(folder, files):
    """Text or bytes by relative path. None removes the file."""
    for name, content in files.items():
        path = Path(folder) / name
        if content is None:
            path.unlink()
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
