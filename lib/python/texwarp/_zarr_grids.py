"""The grids of the output and of its pyramid. Matrices are homogeneous and act on points."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ._errors import ArgumentError
from ._view import Floats, Shape
from ._zarr_input import Grid


def grid_of(lengths: Iterable[Any], spacing: Floats, origin: Floats) -> Grid:
    shape = [float(length) for length in lengths]
    if not (
        max(shape) <= 2**53 and np.isfinite([*shape, *spacing, *origin]).all() and spacing.all()
    ):
        raise ArgumentError(
            f"the output would have the size {shape}, the spacing {spacing.tolist()} and the "
            f"origin {origin.tolist()}, which is out of range"
        )
    return Grid(tuple(map(int, shape)), spacing, origin)


def deskewed(grid: Grid, degrees: float, axis: int) -> tuple[Grid, Floats]:
    """For planes that a stage carried past a sheet of light at that angle to its travel.

    The first spacing is the stage's step. Gives the upright grid's spacing, and the matrix from
    upright points to the input's.
    """
    sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    forward = np.eye(4)
    forward[0, 0], forward[axis, 0] = sin, cos
    # The first plane stays where it is.
    forward[:3, 3] = grid.origin - forward[:3, :3] @ grid.origin
    upright = grid_of(grid.shape, grid.spacing * (sin, 1, 1), grid.origin)
    return upright, np.asarray(np.linalg.inv(forward), float)


def fitted(source: Grid, to_source: Floats, spacing: Floats) -> Grid:
    """The smallest grid with `spacing` that holds all samples of `source`."""
    if not np.isfinite(to_source).all() or np.linalg.matrix_rank(to_source[:-1, :-1]) < len(
        spacing
    ):
        raise ArgumentError("the matrix is singular, so no grid holds the whole input")
    corners = np.array(list(itertools.product(*((0, n - 1) for n in source.shape), [1])))
    points = (corners @ (np.linalg.inv(to_source) @ source.to_point()).T)[:, :-1]
    steps = np.ceil(np.ptp(points, axis=0) / spacing - 1e-6)
    return grid_of(steps + 1, spacing, points.min(axis=0))


def respaced(grid: Grid, spacing: Floats) -> Grid:
    """Keeps the centre of the field of view."""
    old = np.array(grid.shape)
    new = np.maximum(np.floor(old * grid.spacing / spacing + 0.5), 1)
    origin = grid.origin + ((old - 1) * grid.spacing - (new - 1) * spacing) / 2
    return grid_of(new, spacing, origin)


def halved(grid: Grid) -> Grid:
    """Halves the finest axes, so that the levels tend to cubic voxels."""
    long = np.array(grid.shape) > 1
    factors = np.where(long & (grid.spacing <= 1.5 * grid.spacing[long].min()), 2, 1)
    shape = tuple(-(-n // int(f)) for n, f in zip(grid.shape, factors, strict=True))
    return grid_of(shape, grid.spacing * factors, grid.origin + grid.spacing * (factors - 1) / 2)


def pyramid(grid: Grid, levels: int | None, chunk: Shape) -> list[Grid]:
    """With no number of levels, down to one that fits a chunk."""
    grids = [grid]
    while len(grids) != levels and math.prod(grids[-1].shape) > (1 if levels else math.prod(chunk)):
        grids.append(halved(grids[-1]))
    return grids


def index_matrix(source: Grid, to_source: Floats, target: Grid) -> Floats:
    """From the target's indices to the source's, with the offset as its last column."""
    matrix = (np.linalg.inv(source.to_point()) @ to_source @ target.to_point())[:-1]
    # Beyond this, a double cannot tell one sample from the next.
    if not (abs(matrix) @ [*np.subtract(target.shape, 1), 1] <= 2**53).all():
        raise ArgumentError(
            f"the matrix from OUT's indices to IN's is {matrix.tolist()}, which is out of range"
        )
    # Rounding must not make a plain copy of an axis look like a tilt or a shrink.
    return np.where(abs(matrix - matrix.round()) < 1e-12, matrix.round(), matrix)
