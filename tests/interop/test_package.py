"""The packages hold a binary that works away from the checkout, and its man page."""

import subprocess
import tarfile

from helpers.program import ROOT, environment


def test_the_package_and_the_install_give_a_working_binary_and_a_man_page(tmp_path):
    subprocess.run([ROOT / "dev", "package"], check=True)
    (archive,) = (ROOT / "build").glob("sqlwitness-*.tar.gz")
    with tarfile.open(archive) as package:
        package.extractall(tmp_path)
    subprocess.run(["cmake", "--install", ROOT / "build", "--prefix", tmp_path / "usr"], check=True)

    for prefix in tmp_path / archive.name.removesuffix(".tar.gz"), tmp_path / "usr":
        options = {"cwd": tmp_path, "env": environment(), "capture_output": True, "text": True}
        demo = subprocess.run([prefix / "bin" / "sqlwitness", "demo"], **options)
        assert demo.returncode == 0 and "Verdict: held" in demo.stdout
        page = prefix / "share" / "man" / "man1" / "sqlwitness.1"
        manual = subprocess.run(["man", "--warnings", "--local-file", page], **options)
        assert manual.stderr == "" and "--foreign-keys on|off" in manual.stdout
