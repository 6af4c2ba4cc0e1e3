"""Affine transforms."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ._errors import ArgumentError, ArgumentTypeError
from ._numbers import finite_numbers, points_of, vector_of
from ._pickles import Pickled
from ._view import MAX_RANK, Array, Floats


class Affine(Pickled):
    """Takes an output point p to the input point `linear @ p + offset`, in NumPy's order.

    `matrix` is R x (R + 1), or homogeneous, for R axes. Its last column is the offset.

    >>> Affine.scaling([2, 2]).then(Affine.translation([1, 0]))([3, 4])
    array([7., 8.])
    """

    __slots__ = ("_matrix",)

    def __init__(self, matrix: Array) -> None:
        given = finite_numbers(matrix, "matrix")
        rank = given.shape[1] - 1 if given.ndim == 2 else 0
        if not 1 <= rank <= MAX_RANK or len(given) not in (rank, rank + 1):
            raise ArgumentError(
                f"matrix has the shape {given.shape}; for R = 1 to 3 axes it must be "
                "(R, R + 1) or (R + 1, R + 1)"
            )
        self._matrix = np.eye(rank + 1)
        if len(given) > rank and (given[rank] != self._matrix[rank]).any():
            raise ArgumentError(
                f"matrix is square, so its last row must be {self._matrix[rank].tolist()}, not "
                f"{given[rank].tolist()}; see Affine.from_linear and Projective"
            )
        self._matrix[:rank] = given[:rank]

    @classmethod
    def from_linear(cls, linear: Array, offset: Array = 0.0, centre: Array = 0.0) -> Affine:
        """p -> linear @ (p - centre) + centre + offset"""
        matrix = finite_numbers(linear, "linear")
        if matrix.ndim != 2 or len(matrix) != matrix.shape[1]:
            raise ArgumentError(f"linear has the shape {matrix.shape}; it must be square")
        about = vector_of(centre, len(matrix), "centre")
        shift = vector_of(offset, len(matrix), "offset") + (about - matrix @ about)
        return cls(np.column_stack([matrix, shift]))

    @classmethod
    def translation(cls, offset: Array) -> Affine:
        """`offset` has a number an axis."""
        return cls.from_linear(np.eye(finite_numbers(offset, "offset").size), offset)

    @classmethod
    def scaling(cls, factors: Array, offset: Array = 0.0) -> Affine:
        """`factors` has a number an axis."""
        return cls.from_linear(np.diag(finite_numbers(factors, "factors").ravel()), offset)

    @classmethod
    def rotation(cls, radians: float, centre: Array = 0.0, *, axis: Array = None) -> Affine:
        """In 2-D from axis 0 toward axis 1; in 3-D right-handed about `axis`."""
        angle = float(vector_of(radians, 1, "radians")[0])
        cos, sin = math.cos(angle), math.sin(angle)
        if axis is None:
            return cls.from_linear([[cos, -sin], [sin, cos]], centre=centre)
        direction = vector_of(axis, 3, "axis")
        if not direction.any():
            raise ArgumentError("axis is zero")
        cross = np.cross(np.eye(3), direction / math.hypot(*direction))
        return cls.from_linear(np.eye(3) + sin * cross + (1 - cos) * cross @ cross, centre=centre)

    @property
    def matrix(self) -> Floats:
        """Homogeneous."""
        return self._matrix.copy()

    def __call__(self, points: Array) -> Floats:
        """Moves points of the shape (..., R), on the host."""
        linear, offset = self._matrix[:-1, :-1], self._matrix[:-1, -1]
        return points_of(points, len(offset), "points") @ linear.T + offset

    def then(self, following: Affine) -> Affine:
        """This transform, and then `following`."""
        if not isinstance(following, Affine):
            raise ArgumentTypeError(
                f"following is a {type(following).__name__}; chain other transforms in a list"
            )
        ranks = len(self._matrix) - 1, len(following._matrix) - 1
        if ranks[0] != ranks[1]:
            raise ArgumentError(f"a transform of {ranks[1]} axes cannot follow one of {ranks[0]}")
        return Affine(following._matrix @ self._matrix)

    def inverse(self) -> Affine:
        linear, offset = self._matrix[:-1, :-1], self._matrix[:-1, -1]
        lengths = np.hypot.reduce(abs(linear), axis=0)
        # Columns of length 1, so that the units of the axes do not matter.
        if not lengths.all() or np.linalg.matrix_rank(linear / lengths) < len(linear):
            raise ArgumentError(f"the matrix {linear.tolist()} is singular")
        inverse = np.linalg.inv(linear)
        return Affine.from_linear(inverse, -inverse @ offset)

    def _arguments(self) -> dict[str, Any]:
        return {"matrix": self._matrix.tolist()}

    def __repr__(self) -> str:
        return f"Affine({self._matrix[:-1].tolist()})"
