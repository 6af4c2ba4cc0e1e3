"""Reads, resamples and writes files, through the code of the `texwarp` command."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

from .._arrays.view import Samples
from .._errors import ArgumentError
from .._transforms import Step, steps_of
from ._native import FileName, call, existing, files, is_file_name, words_of
from ._peers import like, native_image
from ._scan import Metadata, Scan, scan_of
from ._steps import native_transforms, step_of

if TYPE_CHECKING:
    import SimpleITK
    from nibabel.filebasedimages import FileBasedImage
    from nibabel.nifti1 import Nifti1Pair
    from nibabel.spatialimages import SpatialImage

    _Nifti = TypeVar("_Nifti", bound=Nifti1Pair)

__all__ = ["Metadata", "Scan", "read", "read_transform", "resample", "write"]
__dir__ = __all__.copy


def read(
    path: FileName,
    *,
    series: str | int | None = None,
    xform: str | None = None,
    external_data: bool = False,
) -> Scan[Samples]:
    """Reads an image file or a folder of DICOM slices, and applies the file's value scaling.

    An affine cannot describe unevenly spaced slices, so these are resampled onto the even grid that
    `resample` would choose. To interpolate them only once, pass their path to `resample` instead.
    """
    words = words_of({"series": series, "xform": xform, "external_data": external_data})
    header, samples = call(files.read, existing(path), words)
    if not header.is_even:
        header, samples = call(files.resample, header.with_samples(samples), None, [], [], None)
    return scan_of(header, samples)


def write(path: FileName, image: Any, *, format: str | None = None) -> None:
    """Writes a `Scan`, or a nibabel or SimpleITK image. The file appears complete or not at all.

    The extension of `path` selects the format. With `format="dicom"`, `path` is a new folder, and
    the image must be a `Scan` that came from DICOM.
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
    """Reads a transform file, or a list of them, as a list of texwarp's transforms.

    `file` takes the same values as the command's -t flag. The result maps points of `fixed` to
    points of `moving`. Points are (x, y, z) in LPS millimetres, as in the geometry of a `Scan`.

    `moving` and `fixed` are paths or images, as in `resample`. They are needed only for FSL and
    AFNI transforms and for 2-D ones. The inverse of a warp needs `fixed`, and is valid only within
    its grid.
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


@overload
def resample(
    image: Any,
    reference: Any = None,
    transforms: Any = (),
    spacing: float | Sequence[float] | None = None,
    *,
    output: FileName,
    **options: Any,
) -> Path: ...
@overload
def resample(
    image: FileName | Scan,
    reference: Any = None,
    transforms: Any = (),
    spacing: float | Sequence[float] | None = None,
    *,
    output: None = None,
    **options: Any,
) -> Scan[Samples]: ...
@overload
def resample(
    image: _Nifti,
    reference: Any = None,
    transforms: Any = (),
    spacing: float | Sequence[float] | None = None,
    *,
    output: None = None,
    **options: Any,
) -> _Nifti: ...
# To a checker that lacks a peer its classes are `Any`, so an earlier form may hide these two.
@overload
def resample(  # type: ignore[overload-cannot-match, unused-ignore]
    image: SimpleITK.Image,
    reference: Any = None,
    transforms: Any = (),
    spacing: float | Sequence[float] | None = None,
    *,
    output: None = None,
    **options: Any,
) -> SimpleITK.Image: ...
@overload
def resample(  # type: ignore[overload-cannot-match, unused-ignore]
    image: FileBasedImage,
    reference: Any = None,
    transforms: Any = (),
    spacing: float | Sequence[float] | None = None,
    *,
    output: None = None,
    **options: Any,
) -> SpatialImage: ...
def resample(
    image: Any,
    reference: Any = None,
    transforms: Any = (),
    spacing: float | Sequence[float] | None = None,
    *,
    output: FileName | None = None,
    **options: Any,
) -> Any:
    """Resamples an image as the command `texwarp resample` does, with the same defaults.

    `image` and `reference` are paths, `Scan` objects, or nibabel or SimpleITK images. The result is
    the same kind of object as `image`, or a `Scan` if that is a path. If `output` is given, the
    result is written to that path a few volumes at a time, and the path is returned.

    Each of `transforms` is a file name as the command's -t flag takes it, a SimpleITK transform, or
    a result of `read_transform`. They are applied in the order listed to a point of the output.

    The options are the command's flags, with `_` for `-`: `size`, `orient`, `kernel`, `fill`,
    `modulate`, `format`, `device` and so on. Use `dtype` for --type, and `antialias=False` for
    --no-antialias. As in the command, per-axis values have x first.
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
