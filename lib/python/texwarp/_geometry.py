"""Grids in space."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core
from ._affine import Affine
from ._arrays.numbers import finite_numbers, numbers, points_of, shape_of, vector_of
from ._arrays.view import MAX_RANK, Array, Floats, Shape
from ._errors import ArgumentError
from ._pickles import Pickled


class Geometry(Pickled):
    """Places a grid in space: point = origin + direction @ (spacing * index).

    Indices are in NumPy's axis order. Column `a` of `direction` is the direction of axis `a`, and
    the columns need not be orthogonal. For a grid with fewer axes than its space, such as a slice
    of a volume, `direction` has fewer columns than rows.

    >>> Geometry((4, 8), spacing=(2, 0.5), origin=(10, 0)).point_at([1, 2])
    array([12.,  1.])
    """

    __slots__ = ("_native", "_shape", "_space")

    def __init__(
        self,
        shape: Sequence[int],
        spacing: Array = 1.0,
        origin: Array = 0.0,
        direction: Array = None,
    ) -> None:
        self._shape = shape_of(shape, "shape")
        rank = len(self._shape)
        matrix = np.eye(rank) if direction is None else finite_numbers(direction, "direction")
        if matrix.ndim != 2 or not matrix.shape[1] == rank <= matrix.shape[0] <= MAX_RANK:
            raise ArgumentError(
                f"direction has the shape {matrix.shape}; it must have {rank} column(s), "
                "and a row for each axis of the space"
            )
        # The number of coordinates of a point.
        self._space = len(matrix)
        steps, first = vector_of(spacing, rank, "spacing"), vector_of(origin, len(matrix), "origin")
        self._native = _core.Geometry(self._shape, steps.tolist(), first.tolist(), matrix)

    @classmethod
    def from_extent(cls, shape: Sequence[int], extent: Array) -> Geometry:
        """An axis-aligned grid. `extent` has the coordinates of each axis's first and last
        sample."""
        lengths, ends = shape_of(shape, "shape"), np.atleast_2d(numbers(extent, "extent"))
        if ends.shape != (len(lengths), 2):
            raise ArgumentError(
                f"extent is {ends.tolist()}; it must be two ends for each of {len(lengths)} axes"
            )
        return cls(shape, *_core.Geometry.from_extent(lengths, *ends.T).placing(len(lengths)))

    @classmethod
    def from_affine(cls, shape: Sequence[int], affine: Array) -> Geometry:
        """A grid placed by `affine`, a homogeneous matrix from indices to points, as in nibabel."""
        matrix = finite_numbers(affine, "affine")
        if matrix.ndim != 2 or matrix.size == 0 or matrix[-1, :-1].any() or matrix[-1, -1] != 1:
            raise ArgumentError(f"affine is {matrix.tolist()}; its last row must be 0, ..., 0, 1")
        spacing = np.hypot.reduce(abs(matrix[:-1, :-1]), axis=0)
        direction = matrix[:-1, :-1] / np.where(spacing == 0, 1, spacing)
        return cls(shape, spacing, matrix[:-1, -1], direction)

    @property
    def shape(self) -> Shape:
        return self._shape

    @property
    def spacing(self) -> Floats:
        return np.array(self._native.placing(self._space)[0])

    @property
    def origin(self) -> Floats:
        return np.array(self._native.placing(self._space)[1])

    @property
    def direction(self) -> Floats:
        return np.array(self._native.placing(self._space)[2])

    @property
    def affine(self) -> Floats:
        """The homogeneous matrix from indices to points."""
        matrix = np.zeros((self._space + 1, len(self._shape) + 1))
        matrix[:-1, :-1] = self.direction * self.spacing
        matrix[:, -1] = [*self.origin, 1]
        return matrix

    def point_at(self, indices: Array) -> Floats:
        """Converts indices of shape (..., ndim), which may be fractional, to points in space."""
        scaled = points_of(indices, len(self._shape), "indices") * self.spacing
        return scaled @ self.direction.T + self.origin

    def index_at(self, points: Array) -> Floats:
        """Converts points in space to fractional indices.

        If the grid is a slice, each point is first projected onto it.
        """
        # For a slice, `direction` is made square by adding axes at right angles to its own.
        normals = np.linalg.svd(self.direction).U[:, len(self._shape) :]
        to_index = Affine.from_linear(np.hstack([self.direction, normals])).inverse()
        moved = points_of(points, self._space, "points") - self.origin
        return to_index(moved)[..., : len(self._shape)] / self.spacing

    def _arguments(self) -> dict[str, Any]:
        names = "shape", "spacing", "origin", "direction"
        return dict(zip(names, (self._shape, *self._native.placing(self._space)), strict=True))

    def __repr__(self) -> str:
        return "Geometry({}, spacing={}, origin={}, direction={})".format(
            *self._arguments().values()
        )
