"""Resolves the input and output paths, and checks that the output cannot overwrite the input."""

import math
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from .._arrays.view import DType, Shape
from .._errors import ArgumentError
from ._draft import draft_folder

# An upper bound on the compression ratio, which even sparse labels do not reach.
MOST_COMPRESSION = 1000


def output_path(text: str) -> Path:
    if "://" in text:
        raise ArgumentError(f"OUT is {text}; it must be a path")
    output = Path(text).resolve()
    if not output.parent.is_dir():
        raise ArgumentError(f"the folder {output.parent} does not exist")
    return output


def check_room(output: Path, shape: Shape, dtype: DType) -> None:
    size, capacity = math.prod(shape) * dtype.itemsize, shutil.disk_usage(output.parent).total
    # Some file systems do not tell their size.
    if size >= 2**63 or size > MOST_COMPRESSION * capacity > 0:
        raise ArgumentError(
            f"OUT would have the shape {shape} and need {size} bytes before compression, "
            f"but its file system holds {capacity}"
        )


def local_path(location: str) -> Path | None:
    """The local path of a path, a file URL, or a chained URL that ends in one of these. None for a
    remote location."""
    last = location.rpartition("::")[2]
    path = re.sub(r"^(file|local):(//)?", "", last) if is_url(location) else last
    if "://" in path:
        return None
    return Path(os.path.expanduser(path) if is_url(location) else path).absolute()


def is_url(location: str) -> bool:
    return "://" in location or "::" in location


def _within(path: Path, folder: Path) -> bool:
    """Whether `path` is inside `folder`, also through symbolic links or another mount of it."""
    if path.resolve().is_relative_to(folder.resolve()):
        return True
    ways = {
        way for end in (path.resolve(), Path(os.path.abspath(path))) for way in (end, *end.parents)
    }
    return folder.exists() and any(way.exists() and way.samefile(folder) for way in ways)


def _links(folder: Path) -> Iterator[Path]:
    if folder.is_dir():
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_symlink():
                    yield Path(entry.path)
                elif entry.is_dir():
                    yield from _links(Path(entry.path))


def check_apart(source: Path, arrays: list[str], output: Path, overwrite: bool) -> None:
    """Refuses an output that holds the input or lies inside one of its `arrays`. The output may lie
    in the input's group, beside those arrays."""
    folders = [source / name for name in arrays]
    held = [source, *folders]
    if overwrite and output.exists():
        held += [link for folder in folders for link in _links(folder)]
        held += [source / "labels"] if (source / "labels").exists() else []
    for written in (output, draft_folder(output)):
        for path in held:
            if _within(path, written):
                raise ArgumentError(f"{written} cannot be written, as it holds the input {path}")
    for folder in folders:
        if _within(output, folder):
            raise ArgumentError(f"OUT is {output}, which lies inside the input's array {folder}")
