"""What a stranger installs works away from the checkout, and carries its licences."""

import re
import shutil
import subprocess
import tarfile

import pytest

from helpers.program import ROOT, environment
from helpers.samples import BASE, CASCADES, SECOND

BUILD = ROOT / "build"


@pytest.fixture(scope="module")
def packages():
    subprocess.run([ROOT / "dev", "package"], check=True)


def from_tarball(folder):
    (archive,) = BUILD.glob("sqlwitness-*.tar.gz")
    with tarfile.open(archive) as package:
        package.extractall(folder)
    return folder / archive.name.removesuffix(".tar.gz")


def from_deb(folder):
    if not shutil.which("dpkg-deb"):
        pytest.skip("only Debian and its kin build a .deb")
    (package,) = BUILD.glob("sqlwitness_*.deb")
    subprocess.run(["dpkg-deb", "--extract", package, folder], check=True)
    assert "MIT" in (folder / "usr/share/doc/sqlwitness/copyright").read_text()
    return folder / "usr"


def from_cmake(folder):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder], check=True)
    return folder


@pytest.mark.usefixtures("packages")
@pytest.mark.parametrize("install", [from_tarball, from_deb, from_cmake])
def test_it_does_the_main_job_and_has_its_manual_and_licences(repo, tmp_path, install):
    prefix = install(tmp_path / "installed")
    repo.commit(BASE)
    repo.branch()
    repo.write({SECOND: CASCADES})
    options = {"cwd": repo.path, "capture_output": True, "text": True}
    alone = environment({"PATH": "/nonexistent"})
    check = subprocess.run([prefix / "bin" / "sqlwitness", "check"], env=alone, **options)
    assert check.returncode == 1 and "deletes rows in `orders`" in check.stdout

    page = prefix / "share" / "man" / "man1" / "sqlwitness.1"
    manual = subprocess.run(["man", "--warnings", "-l", page], env=environment(), **options)
    assert manual.stderr == "" and "--foreign-keys on|off" in manual.stdout

    notices = (prefix / "share" / "doc" / "sqlwitness" / "THIRD-PARTY-NOTICES").read_text()
    linked = re.findall(
        r"(?m)^ARCHIVE_(.*):FILEPATH=.*\.a$", (BUILD / "CMakeCache.txt").read_text()
    )
    assert {"git2", "jansson", "yaml", "crypto"} <= set(linked)
    assert [name for name in linked if f"======== lib{name}: " not in notices] == []
    assert "linking exception" in notices.lower() and "Apache License" in notices
