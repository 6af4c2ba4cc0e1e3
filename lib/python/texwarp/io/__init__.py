"""Reads, resamples and writes files, through the code of the `texwarp` command."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._errors import ArgumentError
from .._transforms import Step, steps_of
from ._native import FileName, call, existing, files, is_file_name, words_of
from ._peers import like, native_image
from ._scan import Metadata, Scan, scan_of
from ._steps import native_transforms, step_of

__all__ = ["Metadata", "Scan", "read", "read_transform", "resample", "write"]
__dir__ = __all__.copy


def read(
    path: FileName,
    *,
    series: str | int | None = None,
    xform: str | None = None,
    external_data: bool = False,
) -> Scan:
    """Reads an image file, or a folder of DICOM slices. Its scaling is applied.

    No affine describes slices that are unevenly spaced, so those come resampled onto the even grid
    that `resample` gives them. To interpolate them only once, give `resample` their path.
    """
    words = words_of({"series": series, "xform": xform, "external_data": external_data})
    header, samples = call(files.read, existing(path), words)
    if not header.is_even:
        header, samples = call(files.resample, header.with_samples(samples), None, [], [], None)
    return scan_of(header, samples)


def write(path: FileName, image: Any, *, format: str | None = None) -> None:
    """Writes a `Scan`, or an image of nibabel or SimpleITK. It appears whole or not at all.

    The extension names the format. With `format="dicom"`, `path` is a new folder, and the image
    must be a `Scan` that came from DICOM.
    """
    held = native_image(read(image) if is_file_name(image) else image, "image")
    call(files.write, os.fsdecode(path), held, words_of({"format": format}))


def read_transform(
    file: FileName | Sequence[FileName],
    moving: Any = None,
    fixed: Any = None,
    *,
    xform: str | None = None,
    external_data: bool = False,
) -> list[Step]:
    """Reads what the command's -t takes, or a list of such, as a chain from points of `fixed` to
    points of `moving`. Points are (x, y, z) in LPS millimetres, as in a `Scan`'s geometry.

    The images are paths or images, as in `resample`. Only the conventions of FSL and AFNI and 2-D
    transforms need them. The inverse of a warp needs `fixed`, and holds only within its grid.
    """
    ends = [
        None if image is None else native_image(image, name, values=False)
        for name, image in (("moving", moving), ("fixed", fixed))
    ]
    words = words_of({"xform": xform, "external_data": external_data})
    names = [os.fsdecode(each) for each in steps_of(file)]  # type: ignore[arg-type]
    rank, steps = call(
        files.read_transform,
        names,
        *ends,
        words,
        names={"--reference": "fixed", "--input": "moving"},
    )
    return [step_of(rank, *step) for step in steps]


def resample(
    image: Any,
    reference: Any = None,
    transforms: Any = (),
    spacing: float | Sequence[float] | None = None,
    *,
    output: FileName | None = None,
    **options: Any,
) -> Any:
    """Does what `texwarp resample` does, with the same defaults.

    `image` and `reference` are paths, `Scan`s, or images of nibabel or SimpleITK. The result is of
    the kind of `image`, and for a path it is a `Scan`. With `output` it is written there, a few
    volumes at a time, and the result is that path.

    `transforms` has the words that -t takes, SimpleITK's transforms, or chains from
    `read_transform`. The first acts first on a point of the output.

    The options are the command's flags, with `_` for `-`: `size`, `orient`, `kernel`, `fill`,
    `modulate`, `format`, `device` and so on. `dtype` is its --type, and `antialias=False` its
    --no-antialias. A value for each axis has x first, as there.
    """
    if options.get("format") is not None and output is None:
        raise ArgumentError("format is that of output, so it needs one")
    words = words_of({**options, "spacing": spacing})
    keeps = options.get("outside") == "keep"
    result = call(
        files.resample,
        native_image(image, "image"),
        None if reference is None else native_image(reference, "reference", values=keeps),
        native_transforms(transforms),
        words,
        None if output is None else os.fsdecode(output),
    )
    return like(image, *result) if output is None else Path(os.fsdecode(output))
