"""Matches SciPy at ties outside the array, at order 0 in the modes `mirror` and `reflect`.

A tie is a position halfway between two samples. SciPy folds it into the array and then rounds up.
The library rounds up first, so in a mirrored copy of the array it would take the other sample. Such
positions are therefore nudged down before the library sees them.
"""

import numpy as np
from numpy.typing import NDArray

from .._arrays.places import view_of
from .._arrays.transfer import dense_copy
from .._arrays.view import FLOAT64, Floats, Shape, View
from .._fields import transform_points
from .._geometry import Geometry
from .._regions import reach_of
from .._transforms import DisplacementField
from ._modes import TIE_TOLERANCE, Sampling

NUDGE = 2 * TIE_TOLERANCE
# Multiplying by this turns halves, thirds, sevenths and short decimals into integers.
COMMON_DENOMINATOR = 2**6 * 3**2 * 5**3 * 7
# A table of nudges covers ties up to this many samples outside the array.
FARTHEST_TIE = 1 << 12


def _goes_down(ties: Floats, length: int, sampling: Sampling) -> NDArray[np.bool_]:
    if sampling.mode.taps == "reflect":
        return (ties + 0.5) % (2 * length) > length
    turned = ties % max(2 * length - 2, 1)
    # At the upper end, SciPy starts to fold only one whole sample past the last.
    return turned > np.where(ties > 0, length, length - 1)


def _nudge(
    shape: Shape, axis: int, low: float, high: float, sampling: Sampling
) -> DisplacementField:
    """A displacement field that nudges the ties on `axis` between `low` and `high`."""
    first, last = np.clip([low, high], -FARTHEST_TIE, shape[axis] + FARTHEST_TIE)
    ties = np.arange(np.floor(first) - 1, last + 1) + 0.5
    along = np.arange(len(shape)) == axis
    lengths = np.where(along, len(ties), 1).tolist()
    field = np.outer(_goes_down(ties, shape[axis], sampling), -NUDGE * along)
    # On the other axes, a single voxel holds all positions.
    grid = Geometry(lengths, np.where(along, 1, 2.0**53), ties[0] * along)
    return DisplacementField(field.reshape(*lengths, -1), grid)


def grid_nudges(
    source: Shape, matrix: Floats, target: Shape, sampling: Sampling
) -> list[DisplacementField]:
    """The fields to apply after the affine `matrix`. An axis gets one only if its positions leave
    the array and its row has simple fractions; other axes hit a tie only by chance."""
    if not sampling.folds_ties:
        return []
    with np.errstate(all="ignore"):
        low, high = reach_of(matrix, target)
        scaled = matrix * COMMON_DENOMINATOR
        is_simple = abs(scaled - scaled.round()) <= TIE_TOLERANCE * COMMON_DENOMINATOR
    has_fractions = is_simple[:, -1] & (is_simple & (matrix != matrix.round())).any(axis=1)
    leaves = (low <= TIE_TOLERANCE - 0.5) | (high >= source)
    axes = np.flatnonzero(has_fractions & leaves & np.isfinite([low, high]).all(axis=0))
    return [_nudge(source, a, low[a], high[a], sampling) for a in axes.tolist()]


def nudged_points(table: View, shape: Shape, sampling: Sampling) -> View:
    """Returns the points `table`, of shape (count, len(shape)), with their ties nudged. It makes a
    copy if any must change."""
    if not sampling.folds_ties:
        return table
    if table.stream is not None:
        nudges = [_nudge(shape, a, -np.inf, np.inf, sampling) for a in range(len(shape))]
        return view_of(transform_points(nudges, dense_copy(table, FLOAT64).owner), "coordinates")
    nudged = table
    for axis, x in enumerate(table.numpy().T):
        outside = np.flatnonzero((x < 0) | (x > shape[axis]))
        ties = outside[np.modf(abs(x[outside]))[0] == 0.5]
        if len(ties):
            nudged = dense_copy(table, FLOAT64) if nudged is table else nudged
            column = nudged.numpy()[:, axis]
            column[ties] -= 0.25 * _goes_down(column[ties], shape[axis], sampling)
    return nudged
