"""docs/walkthrough.md, run as it is written."""

import os
import re
import subprocess

from helpers.program import BINARY, ROOT, environment


def test_every_command_runs_and_prints_what_the_page_shows(tmp_path):
    page = (ROOT / "docs" / "walkthrough.md").read_text()
    blocks = re.findall(r"^```(sh|text)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    (tmp_path / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    (tmp_path / "shop").mkdir()
    path = f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"
    output = ""
    for language, block in blocks:
        if language == "text":
            assert [line for line in block.splitlines() if line not in output] == [], output
            continue
        done = subprocess.run(
            ["bash", "-euc", block],
            cwd=tmp_path / "shop",
            env=environment({"PATH": path, "HOME": tmp_path}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        output = done.stdout
        assert done.returncode == 0, block + output + done.stderr
    assert "passes" in output
