"""An output store while it is being written: beside its place, with a record of what is done."""

import contextlib
import fcntl
import json
import os
import re
import shutil
import uuid
from pathlib import Path
from typing import Any

from ._errors import ArgumentError


def is_store(path: Path) -> bool:
    return any((path / name).exists() for name in ("zarr.json", ".zarray", ".zgroup"))


def draft_folder(output: Path) -> Path:
    return output.with_name(output.name + ".partial")


def _is_draft_store(path: Path) -> bool:
    return re.fullmatch("store-[0-9a-f]{32}", path.name) is not None


class Record:
    """A byte for each block of one array, set once the block has been written."""

    def __init__(self, path: Path, blocks: int) -> None:
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
        done = os.pread(self._file, blocks, 0).ljust(blocks, b"\0")
        self.left = [number for number in range(blocks) if not done[number]]

    def mark(self, number: int) -> None:
        os.pwrite(self._file, b"\1", number)

    def close(self) -> None:
        os.close(self._file)


class Draft:
    """The folder OUT.partial, which is no Zarr store. The store inside it is moved to OUT last.

    A cluster's tasks can outlive their run, and write to its store at any later time. So each
    fresh draft has a store of another name, and those of earlier drafts may come back.
    """

    def __init__(self, output: Path, job: dict[str, Any], overwrite: bool) -> None:
        self._output = output
        self._folder = draft_folder(output)
        self._job, self._text = self._folder / "job.json", json.dumps(job, indent=1)
        if output.exists() and not (overwrite and is_store(output)):
            advice = "--overwrite replaces it" if is_store(output) else "it is no Zarr store"
            raise ArgumentError(f"{output} exists; {advice}")
        entries = self._folder.iterdir() if self._folder.exists() else ()
        if not all(map(_is_draft_store, entries)) and not self._job.exists():
            raise ArgumentError(f"{self._folder} is in the way")
        self._folder.mkdir(exist_ok=True)
        self._lock = os.open(self._job, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            self._claim(overwrite)
        except BaseException:
            self.close()
            raise

    def _claim(self, overwrite: bool) -> None:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ArgumentError(f"another run is writing {self._folder}") from None
        except OSError:
            pass  # Some network file systems have no locks.
        earlier = self._job.read_text()
        name = self._folder / "store-name"
        self.resumes = (
            earlier == self._text and name.exists() and (self._folder / name.read_text()).exists()
        )
        if earlier not in ("", self._text) and not overwrite:
            raise ArgumentError(
                f"{self._folder} was begun with another input or other options; "
                "repeat those to resume it, or add --overwrite to start again"
            )
        if not self.resumes:
            self._job.write_text("")
            self._clear()
            name.write_text(f"store-{uuid.uuid4().hex}")
        self.store = self._folder / name.read_text()

    def _clear(self) -> None:
        for path in set(self._folder.iterdir()) - {self._job}:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=_is_draft_store(path))
            else:
                path.unlink()

    @property
    def task_bytes(self) -> float:
        """It decides the blocks, so it stays as it was at first."""
        return float((self._folder / "task-bytes").read_text())

    def begin(self, task_bytes: float) -> None:
        """Once the arrays exist, the draft can be resumed."""
        (self._folder / "task-bytes").write_text(repr(task_bytes))
        self._job.write_text(self._text)

    def record(self, level: int, blocks: int) -> Record:
        return Record(self._folder / f"done-{level}", blocks)

    def finish(self) -> None:
        # Zarr writes a chunk under such a name first, and a killed process leaves it behind.
        for stray in self.store.rglob("*.partial"):
            stray.unlink(missing_ok=True)
        if self._output.exists():
            self._output.rename(self._folder / "replaced")
        self.store.rename(self._output)
        self._clear()
        self.close()
        self._job.unlink()
        with contextlib.suppress(OSError):
            self._folder.rmdir()

    def close(self) -> None:
        if self._lock >= 0:
            os.close(self._lock)
            self._lock = -1
