"""What the tests of operations, interruption, rollback and locks share."""

import subprocess

import yaml


def promise(**rule):
    return {"rule": yaml.dump({"promise": "It holds.", **rule}, sort_keys=False)}


def broken(result):
    """The one finding of the promise."""
    assert result.code == 1, result.out + result.err
    (finding,) = (f for f in result.json["findings"] if f["kind"] == "promise-broken")
    return finding


def notices(result, kind):
    return [notice["message"] for notice in result.json["notices"] if notice["kind"] == kind]


def gaps(result):
    assert result.code == 3, result.out + result.err
    return " ".join(gap["message"] for gap in result.json["gaps"])


def shell_error(script):
    """What the sqlite3 shell says of a replay; empty where the fault does not show."""
    done = subprocess.run(
        ["sqlite3", ":memory:"], input=script, capture_output=True, text=True, check=False
    )
    return done.stderr if done.returncode else ""
