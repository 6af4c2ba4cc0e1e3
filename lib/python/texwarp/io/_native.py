"""Loads the extension module `texwarp._files`, and converts options, messages and arrays for it."""

import importlib
import logging
import os
import re
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeGuard

import numpy as np

from .._arrays.places import dtype_of
from .._errors import ArgumentError, ArgumentTypeError, Error, MissingFileError

PACKAGES = (
    "pkg-config libbz2-dev libcsv-dev libdcmtk-dev libdeflate-dev libeigen3-dev libexif-dev "
    "libhdf5-dev libicu-dev libinsighttoolkit5-dev libisal-dev libjpeg-dev liblcms2-dev "
    "libmatio-dev libnifti2-dev libopenjp2-7-dev libpng-dev libpugixml-dev libteem-dev "
    "libtiff-dev nlohmann-json3-dev zlib1g-dev"
)

try:
    files: Any = importlib.import_module("texwarp._files")
except ImportError as error:
    raise ImportError(
        f"texwarp.io needs the libraries of the file formats ({error}). On Debian or Ubuntu, run "
        f"`apt install {PACKAGES}`, and then install texwarp again with `pip install "
        "--force-reinstall --no-cache-dir`"
    ) from error

# Maps each Python keyword to its command-line flag, and whether that flag is a switch.
FLAGS = {flag[2:].replace("-", "_"): (flag, is_switch) for flag, is_switch in files.flags()}
# In Python these flags are separate arguments, or have another name.
for _name in ("reference", "transform", "no_antialias", "no_prefilter"):
    del FLAGS[_name]
FLAGS["dtype"] = FLAGS.pop("type")

IN_PYTHON = {flag: name for name, (flag, _) in FLAGS.items()} | {
    "--no-antialias": "antialias=False",
    "--reference": "reference",
    "--transform": "transforms",
    "-t": "transforms",
    "-n": "kernel",
    "-u": "dtype",
    "-f": "fill",
    "-o": "output",
}

FileName = str | bytes | os.PathLike[str]


def is_file_name(value: object) -> TypeGuard[FileName]:
    return isinstance(value, str | bytes | os.PathLike)


def words_of(options: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Converts keywords to (flag, value) pairs. A keyword that is None keeps its default."""
    words = []
    for name, value in options.items():
        if name not in FLAGS and name != "prefilter":
            raise ArgumentTypeError(f"{name} is no option; they are {', '.join(sorted(FLAGS))}")
        if value is None:
            continue
        flag, is_switch = FLAGS.get(name, ("", True))
        if name == "volume_transforms" and not is_file_name(value):
            raise ArgumentTypeError(f"{name} must name a file or a folder of transforms")
        if not is_switch:
            words.append(
                (flag, word_of(np.dtype(dtype_of(value, name)).name if name == "dtype" else value))
            )
        elif not isinstance(value, bool | np.bool_):
            raise ArgumentTypeError(f"{name} is {value!r}; it must be True or False")
        elif not value and name in ("antialias", "prefilter"):
            words.append((f"--no-{name}", ""))
        elif value and flag:
            words.append((flag, ""))
    return words


def word_of(value: Any) -> str:
    if is_file_name(value):
        return os.fsdecode(value)
    return ",".join(map(str, np.ravel(value).tolist()))


def existing(name: FileName) -> Path:
    path = Path(os.fsdecode(name))
    if not path.exists():
        raise MissingFileError(f"{path}: no such file or folder")
    return path


def call(function: Callable[..., Any], *arguments: Any, names: Mapping[str, str] = {}) -> Any:
    """Calls a function of the extension module. Its warnings become Python warnings, and its notes
    are logged. Flags that any message names are replaced by their Python keywords."""
    known = {**IN_PYTHON, **names}

    def reworded(line: str) -> str:
        return re.sub(r"(?<![^ (])--?[a-z][a-z-]*", lambda m: known.get(m[0], m[0]), line)

    told: list[tuple[str, str]] = []
    try:
        result = function(told, *arguments)
    except Error as error:
        error.args = (reworded(str(error)),)
        raise
    for kind, line in told:
        if kind == "warning":
            warnings.warn(reworded(line), stacklevel=3)
        else:
            logging.getLogger("texwarp.io").info("%s", reworded(line))
    return result


def five_axes(array: Any, axes: str) -> Any:
    """Converts `array` to a dense array with the axes t, z, y, x and c, as the extension module
    needs. `axes` has one of those letters for each axis of `array`."""
    given = np.asarray(array)
    if given.ndim != len(axes) or given.size == 0:
        raise ArgumentError(f"the array has the shape {given.shape}, but needs the axes {axes}")
    if given.dtype.kind not in "biuf":
        raise ArgumentTypeError(f"the array holds {given.dtype}, where an image holds numbers")
    kind = {"b1": "u1", "f2": "f4"}.get(given.dtype.str[1:], given.dtype.newbyteorder("="))
    every = axes + "".join(letter for letter in "tzyxc" if letter not in axes)
    padded = given.reshape(given.shape + (1,) * (5 - given.ndim))
    return np.ascontiguousarray(padded.transpose([every.index(a) for a in "tzyxc"]), kind)


def with_axes(samples: Any, axes: str) -> Any:
    """The inverse of `five_axes`: a view of `samples` that has only `axes`, in that order."""
    rest = [a for a in "tzyxc" if a not in axes]
    moved = samples.transpose(["tzyxc".index(a) for a in [*axes, *rest]])
    return moved[(..., *[0] * len(rest))]
