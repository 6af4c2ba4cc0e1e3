"""The unfinished output: a folder beside OUT with the store and a record of the finished blocks."""

import contextlib
import fcntl
import json
import os
import re
import shutil
import uuid
from pathlib import Path
from typing import Any, Self

from .. import _core
from .._errors import ArgumentError
from ._disk import swap, sync, sync_all
from ._messages import say
from ._record import Record

# The names of everything that a draft's folder may hold besides its stores.
OWN_NAMES = re.compile(r"job\.json|input|store-name|task-bytes|(done|sums)-[0-9]+|swapped|replaced")


def is_store(path: Path) -> bool:
    return any((path / name).exists() for name in ("zarr.json", ".zarray", ".zgroup"))


def draft_folder(output: Path) -> Path:
    return output.with_name(output.name + ".partial")


def _is_draft_store(path: Path) -> bool:
    return re.fullmatch("store-[0-9a-f]{32}", path.name) is not None


class Draft:
    """The folder OUT.partial, which is not a Zarr store. The store in it becomes OUT at the end.

    A cluster's tasks can outlive their run, and write to its store at any later time. So each new
    draft gives its store a new name, and late tasks may recreate the stores of earlier drafts.

    `job.json` records texwarp's version. No other version resumes the draft, since its blocks and
    values might differ. Everything else in the folder is private to that version.
    """

    def __init__(self, output: Path, job: dict[str, Any], overwrite: bool, form: str = "") -> None:
        """Opens or creates the draft. One with other options than `job` is refused, unless
        `overwrite` is set. One whose input had another `form` (see `Job.form`) is started again."""
        self._output, self._overwrite, self._form = output, overwrite, form
        self._folder = draft_folder(output)
        self._job = self._folder / "job.json"
        self._text = json.dumps({"version": _core.version} | job, indent=1)
        # Restore the old output if a run was killed between the two renames of `swap`.
        if (self._folder / "swapped").exists() and not output.exists():
            with contextlib.suppress(FileNotFoundError):
                (self._folder / "replaced").rename(output)
        self._check_output()
        if os.path.lexists(self._folder) and not self._is_draft():
            raise ArgumentError(f"{self._folder} is in the way")
        self._folder.mkdir(exist_ok=True)
        self._lock = os.open(self._job, os.O_RDWR | os.O_CREAT, 0o666)
        try:
            self._claim()
        except BaseException:
            self.close()
            raise

    def _check_output(self) -> None:
        output = self._output
        if output.exists() and not (self._overwrite and is_store(output)):
            advice = "--overwrite replaces it" if is_store(output) else "it is no Zarr store"
            raise ArgumentError(f"{output} exists; {advice}")

    def _is_draft(self) -> bool:
        """Whether the folder holds only a draft's files. The user did not name this folder, so
        nothing else may be deleted."""
        if not self._folder.is_dir():
            return False
        others = [path for path in self._folder.iterdir() if not _is_draft_store(path)]
        if not all(OWN_NAMES.fullmatch(path.name) and not path.is_symlink() for path in others):
            return False
        if not self._job.is_file():
            return not others
        return self._text[:14].startswith(self._job.read_text(errors="replace")[:14])

    def _claim(self) -> None:
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ArgumentError(f"another run is writing {self._folder}") from None
        except OSError:
            pass  # Some network file systems have no locks.
        earlier = self._job.read_text(errors="replace")
        name = self._folder / "store-name"
        self.resumes = (
            earlier == self._text and name.exists() and (self._folder / name.read_text()).exists()
        )
        # A prefix counts as the same job, since a full disk may have truncated job.json.
        if not self._text.startswith(earlier) and not self._overwrite:
            version = re.search('"version": "(.+)"', earlier)
            cause = "another input or other options"
            if version and version[1] != _core.version:
                cause = f"texwarp {version[1]}, and this is {_core.version}"
            raise ArgumentError(
                f"{self._folder} was begun with {cause}; "
                "resume it in the same way, or add --overwrite to start again"
            )
        form = self._folder / "input"
        if self.resumes and (form.read_text() if form.exists() else "") != self._form:
            say("note", f"IN has changed since {self._folder} was begun, so the job begins again")
            self.resumes = False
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
        """The first run's memory per task. It sets the block shape, so resumed runs reuse it."""
        return float((self._folder / "task-bytes").read_text())

    def begin(self, task_bytes: float) -> None:
        """Makes the draft resumable. Call this once the output's arrays exist."""
        (self._folder / "task-bytes").write_text(repr(task_bytes))
        (self._folder / "input").write_text(self._form)
        sync_all(self._folder)
        self._job.write_text(self._text)

    def record(self, stage: int, blocks: int) -> Record:
        return Record(self._folder / f"done-{stage}", self._folder / f"sums-{stage}", blocks)

    def finish(self) -> None:
        # Zarr writes each chunk to a *.partial file first, which a killed process leaves behind.
        for stray in self.store.rglob("*.partial"):
            if stray.is_file():
                stray.unlink(missing_ok=True)
        sync_all(self.store)
        # OUT may have been created while the job ran.
        self._check_output()
        if self._output.exists():
            # The swap leaves the old output under the store's name. Rename the store first, so that
            # a resumed run cannot mistake the old output for it.
            swap(self.store.rename(self._folder / "swapped"), self._output)
        else:
            self.store.rename(self._output)
        sync(self._output.parent)
        self._remove()

    def _remove(self) -> None:
        self._clear()
        self.close()
        self._job.unlink()
        with contextlib.suppress(OSError):
            self._folder.rmdir()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """Removes the draft if the job failed before it finished any block."""
        with contextlib.closing(self), contextlib.suppress(OSError):
            records = self._folder.glob("done-*")
            if isinstance(error, Exception) and not any(path.stat().st_size for path in records):
                self._remove()

    def close(self) -> None:
        if self._lock >= 0:
            os.close(self._lock)
            self._lock = -1
