"""The grids of the output and of its pyramid. Matrices are homogeneous and act on points."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from .._affine import Affine
from .._arrays.view import Floats, Shape
from .._errors import ArgumentError
from .._regions import reach_of
from ._image import AlignedGrid

# The relative error of a ratio of two spacings that were stored as float32.
FLOAT32_ROUNDING = 2.0**-22


def _slack(counts: Floats) -> Floats:
    """A tolerance in samples, so that float32 rounding of spacings does not change a grid's
    size."""
    return np.asarray(np.clip(counts * FLOAT32_ROUNDING, 1e-6, 0.1))


def grid_of(lengths: Iterable[Any], spacing: Floats, origin: Floats) -> AlignedGrid:
    shape = [float(length) for length in lengths]
    if not (
        max(shape) <= 2**53 and np.isfinite([*shape, *spacing, *origin]).all() and spacing.all()
    ):
        raise ArgumentError(
            f"the output would have the size {shape}, the spacing {spacing.tolist()} and the "
            f"origin {origin.tolist()}, which is out of range"
        )
    return AlignedGrid(tuple(map(int, shape)), spacing, origin)


def skew(grid: AlignedGrid, degrees: float, axis: int) -> Floats:
    """The matrix from upright (deskewed) points to those of a light-sheet stage scan.

    The planes lie at `degrees` to the stage's travel, and slide along `axis`. The grid's first
    spacing is the stage's step.
    """
    sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    matrix = np.eye(4)
    matrix[0, 0], matrix[axis, 0] = np.divide([1, -cos], sin)
    # The first plane stays where it is.
    matrix[:3, 3] = (np.eye(3) - matrix[:3, :3]) @ grid.origin
    return matrix


def upright_spacing(grid: AlignedGrid, skew: Floats) -> Floats:
    return np.asarray(grid.spacing / np.diag(skew)[:-1])


def upright(source: AlignedGrid, skew: Floats, output: AlignedGrid) -> AlignedGrid:
    """The intermediate grid of a deskew, which has the same planes as `source`. Within the planes
    its samples line up with those of `output`, so that equal spacings need no second
    interpolation."""
    grid = fitted(source, skew, upright_spacing(source, skew))
    slides = (skew[:-1, :-1] != np.diag(np.diag(skew)[:-1])).any(axis=1)
    lead = slides * ((grid.origin - output.origin) % grid.spacing)
    return grid_of(grid.shape + slides, grid.spacing, grid.origin - lead)


def fitted(source: AlignedGrid, to_source: Floats, spacing: Floats) -> AlignedGrid:
    """The smallest grid with `spacing` that holds all samples of `source`."""
    try:
        from_source = Affine(to_source).inverse().matrix
    except ArgumentError:
        raise ArgumentError("the matrix is singular, so no grid holds the whole input") from None
    low, high = reach_of((from_source @ source.to_point())[:-1], source.shape)
    steps = (high - low) / spacing
    return grid_of(np.ceil(steps - _slack(steps)) + 1, spacing, low)


def respaced(grid: AlignedGrid, spacing: Floats) -> AlignedGrid:
    """The grid with a new spacing and the same centre of the field of view."""
    old = np.array(grid.shape)
    counts = old * grid.spacing / spacing
    new = np.maximum(np.floor(counts + 0.5 + _slack(counts)), 1)
    origin = grid.origin + ((old - 1) * grid.spacing - (new - 1) * spacing) / 2
    return grid_of(new, spacing, origin)


def resized(grid: AlignedGrid, lengths: list[int]) -> AlignedGrid:
    """The grid with new lengths and the same field of view. An axis whose length is given as 0 is
    scaled by the same factor as the last axis whose length is given."""
    old, given = np.array(grid.shape), np.array(lengths, float)
    factor = (given / old)[given > 0][-1]
    new = np.where(given > 0, given, np.floor(old * factor + 0.5).clip(1))
    spacing = grid.spacing * old / new
    return grid_of(new, spacing, grid.origin + (spacing - grid.spacing) / 2)


def coarser(grid: AlignedGrid, factors: Floats) -> AlignedGrid:
    """The grid with its spacing multiplied by `factors`, and its first voxel's outer faces in the
    same place."""
    shape = np.ceil(grid.shape / factors - 1e-6).clip(1)
    return grid_of(shape, grid.spacing * factors, grid.origin + grid.spacing * (factors - 1) / 2)


def coarsened(grid: AlignedGrid, factors: list[Floats]) -> list[AlignedGrid]:
    return list(itertools.accumulate(factors, coarser, initial=grid))


def factors_of(levels: list[AlignedGrid]) -> list[Floats]:
    return [(b.spacing / a.spacing).round(12) for a, b in itertools.pairwise(levels)]


def halved(grid: AlignedGrid) -> AlignedGrid:
    """Halves the finest axes, so that the levels tend to cubic voxels."""
    long = np.array(grid.shape) > 1
    is_fine = grid.spacing <= 1.5 * (1 + FLOAT32_ROUNDING) * grid.spacing[long].min()
    return coarser(grid, np.where(long & is_fine, 2.0, 1.0))


def pyramid(grid: AlignedGrid, levels: int | None, chunk: Shape) -> list[AlignedGrid]:
    """The grids of a pyramid, finest first. Without `levels`, the last is the first that has no
    more samples than a chunk."""
    grids = [grid]
    while len(grids) != levels and math.prod(grids[-1].shape) > (1 if levels else math.prod(chunk)):
        grids.append(halved(grids[-1]))
    return grids


def index_matrix(source: AlignedGrid, to_source: Floats, target: AlignedGrid) -> Floats:
    """From the target's indices to the source's, with the offset as its last column."""
    matrix = (np.linalg.inv(source.to_point()) @ to_source @ target.to_point())[:-1]
    # Beyond this, a double cannot tell one sample from the next.
    if not (abs(matrix) @ [*np.subtract(target.shape, 1), 1] <= 2**53).all():
        raise ArgumentError(
            f"the matrix from OUT's indices to IN's is {matrix.tolist()}, which is out of range"
        )
    # Rounding must not make a plain copy of an axis look like a tilt or a shrink.
    return np.where(abs(matrix - matrix.round()) < 1e-12, matrix.round(), matrix)


def misses(source: Shape, matrix: Floats, target: Shape) -> bool:
    """Whether on some axis all outputs lie to one side of the source. `matrix` is of indices."""
    low, high = reach_of(matrix, target)
    return bool(((high < -0.5) | (low + 0.5 > source)).any())
