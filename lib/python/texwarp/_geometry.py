"""Grids in space."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._errors import ArgumentError
from ._numbers import finite_numbers, points_of, shape_of, vector_of
from ._pickles import Pickled
from ._view import MAX_RANK, Array, Floats, Shape


class Geometry(Pickled):
    """Places a grid in space: point = origin + direction @ (spacing * index).

    Indices are in NumPy's order. Column `a` of `direction` is where axis `a` points; it may be
    sheared. A grid with fewer axes than the space, such as a slice, has fewer columns than rows.

    >>> Geometry((4, 8), spacing=(2, 0.5), origin=(10, 0)).point_at([1, 2])
    array([12.,  1.])
    """

    __slots__ = ("_direction", "_origin", "_shape", "_spacing")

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
        self._direction = matrix
        self._spacing = vector_of(spacing, rank, "spacing")
        self._origin = vector_of(origin, len(matrix), "origin")
        if not self._spacing.all():
            raise ArgumentError(f"spacing is {self._spacing.tolist()}; it must not be zero")

    @classmethod
    def from_extent(cls, shape: Sequence[int], extent: Array) -> Geometry:
        """`extent` has the coordinates of the first and the last sample of each axis."""
        steps = np.array(shape_of(shape, "shape")) - 1
        ends = finite_numbers(extent, "extent")
        ends = ends[np.newaxis] if ends.shape == (2,) else ends
        if ends.shape != (len(steps), 2) or ((ends[:, 0] == ends[:, 1]) & (steps > 0)).any():
            raise ArgumentError(
                f"extent is {ends.tolist()}; it must be two ends that differ for each of "
                f"{len(steps)} axes"
            )
        step = np.where(steps > 0, (ends[:, 1] - ends[:, 0]) / np.maximum(steps, 1), 1)
        return cls(shape, abs(step), ends[:, 0], np.diag(np.sign(step)))

    @classmethod
    def from_affine(cls, shape: Sequence[int], affine: Array) -> Geometry:
        """`affine` is a homogeneous matrix from indices to points, such as nibabel's."""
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
        return self._spacing.copy()

    @property
    def origin(self) -> Floats:
        return self._origin.copy()

    @property
    def direction(self) -> Floats:
        return self._direction.copy()

    @property
    def affine(self) -> Floats:
        """The homogeneous matrix from indices to points."""
        matrix = np.zeros(np.add(self._direction.shape, 1))
        matrix[:-1, :-1] = self._direction * self._spacing
        matrix[:, -1] = [*self._origin, 1]
        return matrix

    def point_at(self, indices: Array) -> Floats:
        scaled = points_of(indices, len(self._shape), "indices") * self._spacing
        return scaled @ self._direction.T + self._origin

    def index_at(self, points: Array) -> Floats:
        """For a slice, the index of the nearest point in it."""
        if np.linalg.matrix_rank(self._direction) < len(self._shape):
            raise ArgumentError(f"direction is {self._direction.tolist()}, which is singular")
        moved = points_of(points, len(self._origin), "points") - self._origin
        return moved @ np.linalg.pinv(self._direction).T / self._spacing

    def _arguments(self) -> dict[str, Any]:
        placing = {"spacing": self._spacing, "origin": self._origin, "direction": self._direction}
        return {"shape": self._shape} | {name: each.tolist() for name, each in placing.items()}

    def __repr__(self) -> str:
        return (
            f"Geometry({self._shape}, spacing={self._spacing.tolist()}, "
            f"origin={self._origin.tolist()}, direction={self._direction.tolist()})"
        )
