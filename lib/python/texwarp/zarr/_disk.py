"""Syncs and swaps folders, so that a power cut leaves them whole."""

import ctypes
import errno
import itertools
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SYNCS_AT_ONCE = 16


def swap(new: Path, old: Path) -> None:
    """Replaces the folder `old` with `new`, atomically if the file system can."""
    at_fdcwd, rename_exchange = -100, 2
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    if rename and rename(at_fdcwd, bytes(new), at_fdcwd, bytes(old), rename_exchange) == 0:
        return
    aside = new.with_name("replaced")
    try:
        old.rename(aside)
        new.rename(old)
    finally:
        if not old.exists():
            aside.rename(old)


def sync(path: Path) -> None:
    file = os.open(path, os.O_RDONLY)
    try:
        os.fsync(file)
    except OSError as error:
        # Some file systems cannot sync a folder.
        if error.errno != errno.EINVAL:
            raise
    finally:
        os.close(file)


def sync_all(store: Path) -> None:
    """Syncs all files and folders of `store`, many at a time so that their waits overlap."""
    paths = itertools.chain([store], store.rglob("*"))
    with ThreadPoolExecutor(SYNCS_AT_ONCE) as threads:
        while some := list(itertools.islice(paths, 64 * SYNCS_AT_ONCE)):
            list(threads.map(sync, some))
