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

# A host job with no more samples and outputs than this takes as long in double as in float, so it
# gets SciPy's precision.
MOST_ALWAYS_IN_DOUBLE = 256


def goes_in_double(source: View, target: View, sampling: Sampling) -> bool:
    """Whether `source` is first copied to float64."""
    on_host = source.stream is None and target.stream is None
    is_small = source.size + target.size <= MOST_ALWAYS_IN_DOUBLE
    return on_host and is_small and sampling.order >= 2 and source.dtype != FLOAT64


def prepared(
    source: View, target: View, sampling: Sampling, active: tuple[bool, ...]
) -> tuple[View, _core.Image, _core.Options]:
    """What to sample, and how."""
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
    """`matrix` takes an index of `target`, and then 1, to one of `source`. The `carried` axes are
    not interpolated even where that would smooth them."""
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
    # One carried axis becomes the channels, and next to a single active axis one more joins it.
    native = 0 if rank > MAX_RANK else min(extra, 2 if rank == 1 else 1)
    if extra > native:
        source = apart_from(source, target)
    for image, output in paired_planes(source, target, rank, extra - native):
        if rank > MAX_RANK:
            on_grid_of_any_rank(image, matrix, output, sampling)
        else:
            on_one_grid(image, matrix, output, sampling)


def on_one_grid(source: View, matrix: Floats, target: View, sampling: Sampling) -> None:
    """Axes that `matrix` has no rows and columns for are carried."""
    rows, columns = len(matrix), matrix.shape[1] - 1
    rank = max(rows, columns)
    active = (False,) * (rank - rows) + (True,) * rows
    square = np.zeros((rank, rank + 1))
    square[rank - rows :, rank - columns :] = matrix
    source = source.with_ndim(source.ndim + rank - rows)
    target = target.with_ndim(target.ndim + rank - columns)
    if rank == 1 and source.ndim > 1:
        # Lines are slow as channels, so they become the rows or the columns of an image.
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
    """`positions` are SciPy's for each axis. Where one falls short of a tie by rounding, SciPy
    takes the lower sample and the library the upper, so that axis goes first and is mended."""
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
