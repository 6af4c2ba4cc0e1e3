"""Runs the command on files that other libraries write, and reads its results with them.

`TEXWARP_COMMAND` names the program, and each test runs in a folder of its own.
"""

import os
import shlex
import subprocess
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Command:
    def __init__(self, program):
        self.program = program

    def run(self, line, **options):
        variables = {"TEXWARP_DEVICE": "cpu"} | dict(os.environ)
        words = [self.program, *shlex.split(line)]
        return subprocess.run(
            words, capture_output=True, text=True, errors="replace", env=variables, **options
        )

    def __call__(self, line):
        """It must succeed."""
        done = self.run(line)
        assert done.returncode == 0, f"status {done.returncode}: {done.stderr}"
        return done

    def fails(self, line, *words, status=1):
        """It must end with one line of error that holds all `words`, and change no file."""
        before = folder_content()
        done = self.run(line)
        assert done.returncode == status, f"status {done.returncode}: {done.stderr}"
        lines = [each for each in done.stderr.splitlines() if not each.startswith(ASIDES)]
        assert len(lines) == 1 and lines[0].startswith("texwarp: error: "), done.stderr
        assert all(word in lines[0] for word in words), lines[0]
        assert folder_content() == before
        return done


ASIDES = ("texwarp: warning: ", "texwarp: note: ")


def folder_content():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.fixture(scope="session")
def texwarp():
    return Command(Path(os.environ.get("TEXWARP_COMMAND", ROOT / "build/bin/texwarp")).resolve())


@pytest.fixture(scope="session")
def scans():
    """The folder of real scans."""
    folder = Path(os.environ.get("TEXWARP_TEST_DATA", ROOT.parent / "shared/data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"the real scans are not in {folder}")
    return folder


@pytest.fixture(autouse=True)
def own_folder(texwarp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def series(scans):
    def unpack(name):
        with tarfile.open(scans / f"{name.split('/')[0]}.tar.xz") as archive:
            archive.extractall(filter="data")
        return name

    return unpack
