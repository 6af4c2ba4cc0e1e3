"""Samples a real view as scipy.ndimage does, at given points or on an affine grid."""

from collections.abc import Sequence

import numpy as np

from .. import _core
from .._affine import Affine
from .._arrays.transfer import apart_from, copy, dense_copy, fill_with, run
from .._arrays.view import FLOAT64, MAX_RANK, Floats, View, merge_last, paired_planes
from .._regions import reach_of
from .._transforms import Chain
from ._any_rank import on_grid_of_any_rank, sample_any_rank
from ._arguments import carried_axes
from ._modes import TIE_TOLERANCE, Sampling, options_of, padded_coefficients, placed
from ._ties import grid_nudges, nudged_points

# A host job with at most this many samples plus outputs is as quick in double as in float, so it is
# done in double, as in SciPy.
MOST_ALWAYS_IN_DOUBLE = 256


def goes_in_double(source: View, target: View, sampling: Sampling) -> bool:
    """Whether `source` is first copied to float64."""
    on_host = source.stream is None and target.stream is None
    is_small = source.size + target.size <= MOST_ALWAYS_IN_DOUBLE
    return on_host and is_small and sampling.order >= 2 and source.dtype != FLOAT64


def prepared(
    source: View, target: View, sampling: Sampling, active: tuple[bool, ...]
) -> tuple[View, _core.Image, _core.Options]:
    """Returns the view to sample (`source`, or a copy in double or with padding), the library's
    image of it, and the options."""
    if goes_in_double(source, target, sampling):
        source = dense_copy(source, FLOAT64)
    if not sampling.needs_padding(source, target):
        return source, source.image(len(active)), options_of(sampling, active)
    padded, starts = padded_coefficients(source, target, sampling, active)
    options = options_of(sampling._replace(prefilter=False), active)
    return padded, placed(padded, [-start for start in starts]), options


def at_points(source: View, table: View, values: View, sampling: Sampling) -> None:
    """`table` is (count, source.ndim), and `values` is (count,)."""
    if 0 in source.shape or 0 in values.shape:
        fill_with(sampling.cval, values, sampling.rounding)
    elif len(source.shape) > MAX_RANK:
        sample_any_rank(source, table, values, sampling)
    else:
        table = nudged_points(table, source.shape, sampling)
        source, image, options = prepared(source, values, sampling, (True,) * len(source.shape))
        sample = _core.sample_repeating if sampling.mode.repeats else _core.sample
        run(sample, (image, table.image(1), values.image(1), options), values, source, table)


def on_grid(
    source: View, matrix: Floats, target: View, sampling: Sampling, carried: Sequence[int] = ()
) -> None:
    """Resamples `source` into `target`. `matrix` maps (index of `target`, 1) to an index of
    `source`. The `carried` axes are not interpolated, even if the kernel would smooth them."""
    if source.size == 0 or target.size == 0:
        fill_with(sampling.cval, target, sampling.rounding)
        return
    if sampling.meets_samples:
        carried = carried_axes(source.shape, matrix, target.shape)
    rows = [a for a in range(source.ndim) if a not in carried]
    columns = [a for a in range(target.ndim) if a not in carried]
    if not rows:
        copy(source, target, sampling.rounding)
        return
    if carried:
        matrix = matrix[np.ix_(rows, [*columns, -1])]
        source, target = merge_last(
            source.transposed([*rows, *carried]),
            target.transposed([*columns, *carried]),
            len(carried),
        )
    rank = max(len(rows), len(columns))
    extra = source.ndim - len(rows)
    # `native` counts the carried axes that one job can take; Python loops over the rest. A job
    # takes one as its channels, and a 1-D job takes another as a second image axis.
    native = 0 if rank > MAX_RANK else min(extra, 2 if rank == 1 else 1)
    if extra > native:
        source = apart_from(source, target)
    for image, output in paired_planes(source, target, rank, extra - native):
        if rank > MAX_RANK:
            on_grid_of_any_rank(image, matrix, output, sampling)
        else:
            on_one_grid(image, matrix, output, sampling)


def on_one_grid(source: View, matrix: Floats, target: View, sampling: Sampling) -> None:
    """Runs one job. Trailing axes that `matrix` does not cover are not interpolated."""
    rows, columns = len(matrix), matrix.shape[1] - 1
    rank = max(rows, columns)
    active = (False,) * (rank - rows) + (True,) * rows
    square = np.zeros((rank, rank + 1))
    square[rank - rows :, rank - columns :] = matrix
    source = source.with_ndim(source.ndim + rank - rows)
    target = target.with_ndim(target.ndim + rank - columns)
    if rank == 1 and source.ndim > 1:
        # A stack of 1-D signals is slow as channels, so it is resampled as the rows or the columns
        # of a 2-D image.
        scale, offset = square[0]
        square, active = np.array([[scale, 0, offset], [0, 1, 0]]), (True, False)
        if abs(target.strides[0]) < abs(target.strides[1]):
            axes = [1, 0, *range(2, source.ndim)]
            source, target = source.transposed(axes), target.transposed(axes)
            square, active = np.array([[1, 0, 0], [0, scale, offset]]), (False, True)
    repeats = sampling.mode.repeats and leaves_image(source, square, target)
    nudges = grid_nudges(source.shape[: len(active)], square, target.shape[: len(active)], sampling)
    source, image, options = prepared(source, target, sampling, active)
    chain = Chain([Affine(square), nudges])
    job = _core.resample_repeating if repeats else _core.resample
    run(job, (image, chain.native, target.image(len(active)), options), target, source)


def leaves_image(source: View, matrix: Floats, target: View) -> bool:
    rank = len(matrix)
    low, high = reach_of(matrix, target.shape[:rank])
    last = np.subtract(source.shape[:rank], 1)
    return bool((low < -TIE_TOLERANCE).any() or (high > last + TIE_TOLERANCE).any())


def zoom_nearest(
    source: View, matrix: Floats, target: View, sampling: Sampling, positions: Sequence[Floats]
) -> None:
    """Zooms at order 0, picking the same samples as SciPy, whose `positions` are given per axis.

    Where rounding error leaves a position just below a tie, SciPy takes the lower sample and the
    library the upper. Such an axis is zoomed first, alone, and its wrong planes are overwritten.
    """
    matrix = matrix.copy()
    for axis, x in enumerate(positions):
        theirs = np.floor(x + 0.5)
        wrong = np.flatnonzero(theirs != np.floor(x + (0.5 + TIE_TOLERANCE)))
        if len(wrong) == 0 or source.size == 0 or target.size == 0:
            continue
        shape = (*source.shape[:axis], len(x), *source.shape[axis + 1 :])
        zoomed = target.place.new(shape, target.dtype)[1]
        alone = np.eye(*matrix.shape)
        alone[axis], matrix[axis] = matrix[axis], alone[axis].copy()
        on_grid(source, alone, zoomed, sampling)
        for k in wrong.tolist():
            copy(source.plane(axis, int(theirs[k])), zoomed.plane(axis, k), sampling.rounding)
        source = zoomed
    on_grid(source, matrix, target, sampling)
