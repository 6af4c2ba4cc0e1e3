"""The interpolation functions of `scipy.ndimage`, with its signatures, defaults and results.

They take NumPy, CuPy, PyTorch or Numba arrays and return one of the same kind, on the same device.
The environment variable TEXWARP_DEVICE selects the device that processes host arrays.

`order` is 0 to 5. `mode` is "constant", "grid-constant", "nearest", "mirror", "reflect",
"grid-mirror", "wrap" or "grid-wrap". `output` is an array to fill, or an element type.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._arrays.kinds import Given, Kind
from .._arrays.masks import IGNORE_MASK
from .._arrays.numbers import axis_number, lengths_of, numbers, vector_of
from .._arrays.places import is_array, view_of
from .._arrays.results import place_for
from .._arrays.transfer import apart_from, copy, real_view, table_of
from .._arrays.view import Array, Floats, Shape, View
from .._errors import ArgumentError, PeerError
from .._outside_graphs import outside_graphs
from . import _arguments as arguments
from . import _repeats as repeats
from ._modes import Sampling, filter_axes
from ._sampling import at_points, on_grid, zoom_nearest

__all__ = [
    "affine_transform",
    "map_coordinates",
    "rotate",
    "shift",
    "spline_filter",
    "spline_filter1d",
    "zoom",
]
__dir__ = __all__.copy


@outside_graphs
def spline_filter1d(
    input: Given[Kind],
    order: int = 3,
    axis: int = -1,
    output: Any = np.float64,
    mode: str = "mirror",
) -> Kind:
    """The B-spline coefficients along one axis.

    >>> spline_filter1d([0, 6, 0]).round(9)
    array([-6., 12., -6.])
    """
    order, ends = arguments.order_of(order), arguments.mode_of(mode).ends
    source = view_of(input, "input", IGNORE_MASK)
    axes = (axis_number(axis, source.ndim, "axis"),) if order > 1 else ()
    result = arguments.result_of(output, source, source.shape, source.place)
    for part, into in arguments.paired_parts(source, result.view):
        filter_axes(part, into, order, ends, axes)
    return result.finish()


@outside_graphs
def spline_filter(
    input: Given[Kind], order: int = 3, output: Any = np.float64, mode: str = "mirror"
) -> Kind:
    """The B-spline coefficients along all axes, for use with `prefilter=False`.

    >>> coefficients = spline_filter([[1, 4], [2, 8]])
    >>> map_coordinates(coefficients, [[0], [1]], prefilter=False).round(9)
    array([4.])
    """
    order, ends = arguments.order_of(order, lowest=2), arguments.mode_of(mode).ends
    source = view_of(input, "input", IGNORE_MASK)
    result = arguments.result_of(output, source, source.shape, source.place)
    for part, into in arguments.paired_parts(source, result.view):
        filter_axes(part, into, order, ends, tuple(range(source.ndim)))
    return result.finish()


@outside_graphs
def map_coordinates(
    input: Given[Kind],
    coordinates: Array,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> Kind:
    """The values of `input` at `coordinates`, whose first axis runs over the axes of `input`.

    >>> map_coordinates(np.arange(12.0).reshape(4, 3), [[0.5, 2], [0.5, 1]], order=1)
    array([2., 7.])
    """
    given = order, mode, prefilter, cval
    if output is None and (again := repeats.again_at_points(given, input, coordinates)) is not None:
        return again
    sampling = arguments.sampling_of(order, mode, prefilter)
    source = view_of(input, "input", IGNORE_MASK)
    points = real_view(coordinates, "coordinates", IGNORE_MASK)
    shape = points.shape[1:]
    arguments.check_ranks(source, shape)
    if points.shape[0] != len(source.shape):
        raise PeerError(
            f"invalid shape for coordinate array: it is {points.shape}, "
            f"but the input has {source.ndim} axes"
        )
    result = arguments.result_of(output, source, shape, place_for(source, points))
    table = table_of(
        points.laid_out((*shape, points.shape[0]), (*points.strides[1:], points.strides[0]))
    )
    if source.is_complex:
        table = apart_from(table, result.view)
    for part, into, each in arguments.jobs(source, result.flat(), sampling, cval):
        at_points(part, table, into, each)
    if output is None:
        repeats.keep_at_points(
            given, (input, coordinates), (source, points, table), result, sampling
        )
    return result.finish()


def _through(
    matrix: Floats,
    given: tuple[Array, View],
    wanted: tuple[Any, Shape],
    sampling: Sampling,
    cval: Any,
    carried: Sequence[int] = (),
) -> Array:
    """Resamples through the affine `matrix`. `given` is the input and its view, and `wanted` is the
    caller's `output` argument and the output's shape."""
    (array, source), (output, shape) = given, wanted
    is_usual = output is None and repeats.moves_every_axis(matrix)
    if (
        is_usual
        and (again := repeats.again_on_grid(array, matrix, shape, sampling, cval)) is not None
    ):
        return again
    result = arguments.result_of(output, source, shape, source.place)
    for part, into, each in arguments.jobs(source, result.view, sampling, cval):
        on_grid(part, matrix, into, each, carried)
    if is_usual:
        repeats.keep_on_grid(array, source, result.view, sampling, cval)
    return result.finish()


@outside_graphs
def affine_transform(
    input: Given[Kind],
    matrix: Array,
    offset: Array = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> Kind:
    """Gives output index `o` the value of `input` at `matrix @ o + offset`.

    `matrix` may also be a diagonal, or hold the offset as a last column.

    >>> affine_transform([0.0, 10.0, 20.0], [0.5], 1, output_shape=(4,), order=1)
    array([10., 15., 20.,  0.])
    """
    sampling = arguments.sampling_of(order, mode, prefilter)
    source = view_of(input, "input", IGNORE_MASK)
    if output_shape is None:
        like = view_of(output, "output", IGNORE_MASK) if is_array(output) else source
        output_shape = like.shape
    shape = lengths_of(output_shape, "output_shape")
    arguments.check_ranks(source, shape)
    affine = arguments.affine_matrix(matrix, offset, source.ndim, len(shape))
    return _through(affine, (input, source), (output, shape), sampling, cval)


@outside_graphs
def shift(
    input: Given[Kind],
    shift: Array,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> Kind:
    """Moves the contents of `input` by `shift` samples: one number, or one per axis.

    >>> shift([0.0, 10.0, 20.0], 0.5, order=1, mode="nearest")
    array([ 0.,  5., 15.])
    """
    sampling = arguments.sampling_of(order, mode, prefilter)
    source = view_of(input, "input", IGNORE_MASK)
    arguments.check_ranks(source, source.shape)
    matrix = np.eye(source.ndim, source.ndim + 1)
    matrix[:, -1] = -arguments.per_axis(shift, source.ndim, "shift")
    return _through(matrix, (input, source), (output, source.shape), sampling, cval)


@outside_graphs
def zoom(
    input: Given[Kind],
    zoom: Array,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Kind:
    """Scales the lengths of `input` by `zoom`: one number, or one per axis.

    The first and last samples stay in place; with `grid_mode`, the outer voxel faces do.

    >>> zoom([0.0, 30.0], 2, order=1)
    array([ 0., 10., 20., 30.])
    """
    sampling = arguments.sampling_of(order, mode, prefilter)
    source = view_of(input, "input", IGNORE_MASK)
    arguments.check_ranks(source, source.shape)
    grid = arguments.Zoom.of(source.shape, zoom, grid_mode)
    is_copy = prefilter and grid.is_identity
    if not is_copy:
        grid.advise(mode)
    if not is_copy and (sampling.order > 0 or 0 in grid.shape):
        return _through(grid.matrix(), (input, source), (output, grid.shape), sampling, cval)
    result = arguments.result_of(output, source, grid.shape, source.place)
    if is_copy:
        for part, into in arguments.paired_parts(source, result.view):
            copy(part, into, "truncate")
    else:
        for part, into, each in arguments.jobs(source, result.view, sampling, cval):
            zoom_nearest(part, grid.matrix(), into, each, grid.positions())
    return result.finish()


def _cos_sin(degrees: float) -> tuple[float, float]:
    """The cosine and sine of an angle, exact at multiples of 90 degrees."""
    quarters, rest = divmod(math.fmod(degrees, 360) + 45, 90)
    cos, sin = math.cos(math.radians(rest - 45)), math.sin(math.radians(rest - 45))
    return [(cos, sin), (-sin, cos), (-cos, -sin), (sin, -cos)][int(quarters) % 4]


@outside_graphs
def rotate(
    input: Given[Kind],
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> Kind:
    """Rotates each plane of the two `axes` by `angle` degrees about its centre.

    With `reshape` the output is large enough to hold all of the input.

    >>> rotate([[1, 2, 3], [4, 5, 6]], 90)
    array([[3, 6],
           [2, 5],
           [1, 4]])
    """
    sampling = arguments.sampling_of(order, mode, prefilter)
    source = view_of(input, "input", IGNORE_MASK)
    ndim = source.ndim
    if ndim < 2:
        raise ArgumentError(f"input array should be at least 2D, but its shape is {source.shape}")
    given = numbers(axes, "axes")
    plane = sorted({int(a) % ndim for a in given.flat if a in range(-ndim, ndim)})
    if len(plane) != 2 or given.shape != (2,):
        raise ArgumentError(f"axes is {axes}; it must be two different axes of the input's {ndim}")
    cos, sin = _cos_sin(vector_of(angle, 1, "angle").item())
    turn = np.array([[cos, sin], [-sin, cos]])
    shape = np.array(source.shape)
    old = shape[plane]
    new = (abs(turn) @ old + 0.5).astype(int) if reshape else old
    shape[plane] = new
    matrix = np.eye(ndim, ndim + 1)
    matrix[np.ix_(plane, plane)] = turn
    matrix[plane, -1] = (old - 1) / 2 - turn @ ((new - 1) / 2)
    carried = [a for a in range(ndim) if a not in plane]
    return _through(
        matrix, (input, source), (output, tuple(shape.tolist())), sampling, cval, carried
    )
