"""Interpolation along more than three axes: on the CPU, in double, wherever the arrays lie."""

from collections.abc import Callable

import numpy as np

from . import _core
from ._geometry import Floats
from ._places import view_of
from ._scipy_spline import PADDING, TIE_TOLERANCE, Spline, filter_axes, options_of
from ._transfer import copy, to_host
from ._view import FLOAT64, View

POINTS_AT_ONCE = 1 << 16


def repeated(points: Floats, periods: Floats) -> Floats:
    """SciPy's mode `wrap`, as the library folds it for up to three axes."""
    with np.errstate(all="ignore"):
        turns = np.floor((abs(points) + TIE_TOLERANCE) / periods)
        moved = np.where(points < 0, points + (turns + 1) * periods, points - turns * periods)
    inside = (points >= -TIE_TOLERANCE) & (points <= periods + TIE_TOLERANCE)
    return np.where(inside | (periods == 0), points, moved)


def evaluate(
    source: View, points_in: Callable[[int, int], Floats], target: View, spline: Spline
) -> None:
    """`points_in(begin, end)` gives the points of a range of the flattened target."""
    coefficients, start = to_host(source, FLOAT64), 0
    if spline.prefilter and spline.order >= 2:
        if spline.mode.taps == "clamp":
            coefficients, start = np.pad(coefficients, PADDING, "edge"), PADDING
        elif spline.mode.taps == "constant":
            coefficients = np.pad(coefficients, PADDING, constant_values=spline.cval)
            start = PADDING
        view = view_of(coefficients, "input")
        filter_axes(view, view, spline.order, spline.mode.ends, tuple(range(view.ndim)))
    options = options_of(spline, (True,))
    values = np.empty(target.size)
    for begin in range(0, target.size, POINTS_AT_ONCE):
        part = values[begin : begin + POINTS_AT_ONCE]
        points = points_in(begin, begin + len(part))
        if spline.mode.repeats:
            points = repeated(points, np.subtract(source.shape, 1.0))
        points = np.ascontiguousarray(points + start, FLOAT64)
        _core.sample_any_rank(
            coefficients.ctypes.data,
            coefficients.shape,
            options,
            points.ctypes.data,
            len(part),
            part.ctypes.data,
        )
    copy(view_of(values.reshape(target.shape), "output"), target, spline.rounding)


def sample_any_rank(source: View, table: View, values: View, spline: Spline) -> None:
    points = to_host(table, FLOAT64)
    evaluate(source, lambda begin, end: points[begin:end], values, spline)


def on_grid_of_any_rank(source: View, matrix: Floats, target: View, spline: Spline) -> None:
    def points_in(begin: int, end: int) -> Floats:
        indices = np.column_stack(np.unravel_index(np.arange(begin, end), target.shape))
        return np.asarray(indices @ matrix[:, :-1].T + matrix[:, -1])

    evaluate(source, points_in, target, spline)
