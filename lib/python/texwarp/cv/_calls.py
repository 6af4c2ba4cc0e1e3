"""What every call of `texwarp.cv` does: read its arguments, size the output, and run."""

from collections.abc import Callable, Sequence
from typing import Any, TypedDict

import numpy as np

from .. import _core
from .._arrays.masks import IGNORE_MASK
from .._arrays.numbers import name_of, numbers, one_number, whole_number
from .._arrays.places import view_of
from .._arrays.repeats import Repeats
from .._arrays.results import Result, place_for
from .._arrays.transfer import apart_from, dense_copy, fill_with, run
from .._arrays.view import FLOAT32, FLOAT64, Array, Shape, View
from .._errors import ArgumentError, ArgumentTypeError

LINEAR, CONSTANT = 1, 0  # cv2's INTER_LINEAR and BORDER_CONSTANT
NO_MATRIX = _core.Numbers(np.empty((0, 0)))

REPEATS = Repeats()


class Extras(TypedDict, total=False):
    """The keywords that texwarp adds to cv2's. `kernel` overrides the interpolation flag."""

    kernel: str | None
    antialias: bool
    precision: str
    device: Any
    threads: int


def cv_settings(
    flags: int | None, border: int | None, value: Array, extras: Extras
) -> _core.CvSettings:
    """Parses the arguments that all calls share. As in cv2, None selects the default."""
    for name in extras.keys() - Extras.__optional_keys__:
        raise ArgumentTypeError(f"unexpected keyword argument '{name}'")
    if isinstance(value, int | float):
        values = [one_number(value, "borderValue")]
    else:
        values = [] if value is None else numbers(value, "borderValue").ravel().tolist()
    if len(values) > 4:
        raise ArgumentError(f"borderValue has {len(values)} numbers; it takes at most 4")
    flags = int32_of(LINEAR if flags is None else flags, "flags")
    border = int32_of(CONSTANT if border is None else border, "borderMode")
    padded = [*values, 0.0, 0.0, 0.0, 0.0][:4]
    kernel = None if extras.get("kernel") is None else name_of(extras["kernel"], "kernel")
    options = _core.Options(2, {**extras, "kernel": "linear"})
    return _core.CvSettings(flags, border, padded, kernel, options)


def int32_of(value: Any, name: str) -> int:
    number = whole_number(value, name)
    if abs(number) >= 2**31:
        raise ArgumentError(f"{name} has {number}, which is past 2^31 - 1")
    return number


def dsize_of(dsize: Sequence[int] | None) -> _core.Extent:
    if dsize is None:
        return _core.Extent(0, 0)
    if not hasattr(dsize, "__len__") or len(dsize) != 2:
        raise ArgumentError(f"dsize is {dsize!r}; it must be (width, height)")
    return _core.Extent(int32_of(dsize[0], "dsize"), int32_of(dsize[1], "dsize"))


def matrix_of(matrix: Array, name: str) -> _core.Numbers:
    if matrix is None:
        return NO_MATRIX
    values = numbers(matrix, name, IGNORE_MASK)
    if values.ndim > 2:
        raise ArgumentError(f"{name} has the shape {values.shape}; it must be a matrix")
    return _core.Numbers(np.atleast_2d(values))


def camera_of(
    matrix: Array, distortion: Array, new: Array, rotation: Array = None, fisheye: bool = False
) -> _core.Camera:
    lens = matrix_of(matrix, "cameraMatrix"), matrix_of(distortion, "distCoeffs")
    model = _core.LensModel.fisheye if fisheye else _core.LensModel.pinhole
    return _core.Camera(*lens, model, matrix_of(rotation, "R"), matrix_of(new, "newCameraMatrix"))


def picture_of(array: Array, name: str) -> View:
    view = view_of(array, name, IGNORE_MASK)
    if view.is_complex:
        raise ArgumentTypeError(f"{name} is complex; view it as two channels")
    if view.ndim not in (1, 2, 3) or view.size == 0:
        raise ArgumentError(
            f"{name} has the shape {view.shape}; it must be (rows, columns) or "
            "(rows, columns, channels), and not empty"
        )
    # As in cv2, a 1-D array is an image of one row.
    return view.with_ndim(2) if view.ndim == 1 else view


def maps_of(map1: Array, map2: Array, dst: Array = None) -> list[View]:
    maps = [picture_of(map1, "map1")]
    if map2 is not None and view_of(map2, "map2", IGNORE_MASK).size:
        maps.append(picture_of(map2, "map2"))
    maps = [dense_copy(view, FLOAT32) if view.dtype == FLOAT64 else view for view in maps]
    return (
        maps
        if dst is None
        else [apart_from(view, view_of(dst, "dst", IGNORE_MASK)) for view in maps]
    )


def native_maps(maps: list[View]) -> _core.Maps:
    return _core.Maps(*[view.image(2) for view in maps])


def result_shape(call: _core.CvCall, source: View) -> Shape:
    width, height = call.size
    return (height, width, *(source.shape[2:] if source.shape[2:] != (1,) else ()))


def fits(dst: View, call: _core.CvCall, source: View) -> bool:
    shape = result_shape(call, source)
    one_channel = len(shape) == 2 and dst.shape == (*shape, 1)
    return dst.nominal == source.nominal and (dst.shape == shape or one_channel)


def check_fits(dst: Array, name: str, call: _core.CvCall, source: View) -> None:
    """Refuses a `dst` of the wrong shape or dtype, for the calls that cv2 lacks. Their callers read
    `dst` itself, so it must not be replaced by a new array as in `output_for`."""
    if dst is not None and not fits(given := view_of(dst, name, IGNORE_MASK), call, source):
        raise ArgumentError(
            f"{name} has the shape {given.shape} and the type {given.nominal}, but the result has "
            f"the shape {result_shape(call, source)} and the type {source.nominal}"
        )


def output_for(call: _core.CvCall, dst: Array, source: View, *maps: View) -> Result:
    """As in cv2, a `dst` of another size or type is left alone, and a new array takes its place."""
    if dst is not None and fits(view_of(dst, "dst", IGNORE_MASK), call, source):
        return Result.given(dst, "dst", IGNORE_MASK)
    result = Result.new(place_for(source, *maps), result_shape(call, source), source.nominal)
    if call.transparent:
        fill_with(0.0, result.view)
    return result


def run_call(call: _core.CvCall, dst: Array, source: View, *maps: View) -> Array:
    result = output_for(call, dst, source, *maps)
    run(_core.run_calls, ([call], [result.view.image(2)]), result.view, source, *maps)
    return result.finish()


def run_and_keep(
    arguments: Any,
    src: Array,
    dst: Array,
    matrix: Array,
    describe: Callable[[_core.Image, Array], _core.CvCall],
) -> Array:
    """Runs the call that `describe(image, matrix)` returns, and caches it. `describe` may depend
    only on its parameters and on `arguments`, which is the cache key."""
    source = picture_of(src, "src")
    image = source.image(2)
    call = describe(image, matrix)
    result = output_for(call, dst, source)
    output = result.view.image(2)
    run(_core.run_calls, ([call], [output]), result.view, source)

    def job(address: int, to: int, numbers: Array, context: tuple[int, Any]) -> None:
        _core.run_calls([describe(image.at(address), numbers)], [output.at(to)], context)

    if not call.transparent:
        REPEATS.keep(arguments, None, (src, dst), (source, result.view), job)
    return result.finish()
