"""libgit2's versions see shallow, sparse and foreign checkouts differently."""

import os
import subprocess
import sys

from helpers import tools
from helpers.program import ROOT


def test_every_event_and_checkout_works_with_the_newest_libgit2(tmp_path):
    prefix = tools.conda("libgit2=1.9.7")
    # Only libgit2 is to come from there.
    (tmp_path / "libgit2.pc").write_text(
        "Name: libgit2\nDescription: git\nVersion: 1.9.7\n"
        f"Cflags: -I{prefix}/include\nLibs: -L{prefix}/lib -lgit2\n"
    )
    build = tmp_path / "build"
    options = ["-GNinja", "-DCMAKE_BUILD_TYPE=None", "-DSQLWITNESS_STATIC=OFF"]
    env = {**os.environ, "PKG_CONFIG_PATH": str(tmp_path)}
    subprocess.run(["cmake", "-S", ROOT, "-B", build, *options], env=env, check=True)
    subprocess.run(["cmake", "--build", build], check=True)
    assert b"libgit2.so.1.9" in (build / "sqlwitness").read_bytes()

    env = {**os.environ, "SQLWITNESS": str(build / "sqlwitness")}
    tests = ["tests/e2e/test_ci_events.py", "tests/e2e/test_demo.py"]
    pytest = [sys.executable, "-m", "pytest", "-q", f"--basetemp={tmp_path / 'runs'}"]
    subprocess.run([*pytest, *tests], cwd=ROOT, env=env, check=True)
