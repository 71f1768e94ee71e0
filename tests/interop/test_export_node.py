"""Exported regressions, under Node's own test runner."""

import subprocess

import pytest

from helpers.exports import CASES, red_then_green
from helpers.program import environment
from helpers.tools import node_path


def passes(test):
    env = environment({"PATH": node_path()})
    return subprocess.run(["node", "--test", test], env=env, check=False).returncode == 0


@pytest.mark.parametrize("name", CASES)
def test_it_is_red_on_the_fault_and_green_on_the_fix(repo, name):
    red_then_green(repo, name, "node", passes)
