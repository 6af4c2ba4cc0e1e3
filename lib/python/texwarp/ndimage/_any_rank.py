"""Interpolation along more than three axes. It runs on the CPU in double, even for GPU arrays."""

from collections.abc import Callable

import numpy as np

from .. import _core
from .._arrays.places import HOST, view_of
from .._arrays.transfer import copy, to_host
from .._arrays.view import FLOAT64, Floats, View
from ._modes import PADDING, Sampling, filter_axes, options_of
from ._ties import nudged_points

POINTS_AT_ONCE = 1 << 16


def evaluate(
    source: View, points_in: Callable[[int, int], Floats], target: View, sampling: Sampling
) -> None:
    """`points_in(begin, end)` gives the points of a range of the flattened target."""
    filters = sampling.prefilter and sampling.order >= 2
    start = PADDING if filters and sampling.mode.is_padded else 0
    coefficients, view = HOST.new(tuple(n + 2 * start for n in source.shape), FLOAT64)
    copy(source, view.laid_out(source.shape, view.strides, start * sum(view.strides)))
    for axis in range(source.ndim if start else 0):
        planes = np.moveaxis(coefficients, axis, 0)
        for k in range(start):
            ends = planes[start], planes[-1 - start]
            planes[k], planes[-1 - k] = (
                ends if sampling.mode.taps == "clamp" else [sampling.cval] * 2
            )
    if filters:
        filter_axes(view, view, sampling.order, sampling.mode.ends, tuple(range(view.ndim)))
    options = options_of(sampling, (True,))
    values = HOST.new((target.size,), FLOAT64)[0]
    for begin in range(0, target.size, POINTS_AT_ONCE):
        part = values[begin : begin + POINTS_AT_ONCE]
        points = np.ascontiguousarray(points_in(begin, begin + len(part)) + start, FLOAT64)
        points = nudged_points(view_of(points, "coordinates"), source.shape, sampling).numpy()
        _core.sample_any_rank(coefficients, options, sampling.mode.repeats, points, part)
    copy(view_of(values.reshape(target.shape), "output"), target, sampling.rounding)


def sample_any_rank(source: View, table: View, values: View, sampling: Sampling) -> None:
    points = to_host(table, FLOAT64)
    evaluate(source, lambda begin, end: points[begin:end], values, sampling)


def on_grid_of_any_rank(source: View, matrix: Floats, target: View, sampling: Sampling) -> None:
    def points_in(begin: int, end: int) -> Floats:
        indices = np.column_stack(np.unravel_index(np.arange(begin, end), target.shape))
        return np.asarray(indices @ matrix[:, :-1].T + matrix[:, -1])

    evaluate(source, points_in, target, sampling)
