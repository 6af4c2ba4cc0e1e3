"""Affine transforms. The C++ library computes their products and inverses."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core
from ._arrays.numbers import finite_numbers, numbers, points_of, vector_of
from ._arrays.view import Array, Floats
from ._errors import ArgumentError, ArgumentTypeError
from ._pickles import Pickled


class Step(Pickled):
    """One step of a chain. With this base, a list of unlike steps passes a type checker."""

    __slots__ = ()


class Affine(Step):
    """Maps an output point p to the input point `linear @ p + offset`, in NumPy's axis order.

    For R axes, `matrix` is R x (R + 1), or (R + 1) x (R + 1) in homogeneous form. Its last column
    is the offset. With an extra leading axis, it holds a matrix for each item of a batch.

    >>> Affine.scaling([2, 2]).then(Affine.translation([1, 0]))([3, 4])
    array([7., 8.])
    """

    __slots__ = ("_native",)

    def __init__(self, matrix: Array) -> None:
        self._native = _core.Affines(numbers(matrix, "matrix"))

    @classmethod
    def from_linear(cls, linear: Array, offset: Array = 0.0, centre: Array = 0.0) -> Affine:
        """The transform that maps p to `linear @ (p - centre) + centre + offset`."""
        matrix = numbers(linear, "linear")
        rank = len(matrix) if matrix.ndim else 0
        shift, about = vector_of(offset, rank, "offset"), vector_of(centre, rank, "centre")
        return cls(_core.Affines.from_linear(matrix, shift.tolist(), about.tolist()))

    @classmethod
    def translation(cls, offset: Array) -> Affine:
        """The transform that adds `offset`, which has one number per axis, to each point."""
        return cls.from_linear(np.eye(numbers(offset, "offset").size), offset)

    @classmethod
    def scaling(cls, factors: Array, offset: Array = 0.0) -> Affine:
        """The transform that maps p to `factors * p + offset`, with one factor per axis."""
        return cls.from_linear(np.diag(finite_numbers(factors, "factors").ravel()), offset)

    @classmethod
    def rotation(cls, radians: float, centre: Array = 0.0, *, axis: Array = None) -> Affine:
        """A rotation about the point `centre`.

        Without `axis` it is 2-D, and turns points from axis 0 toward axis 1. With `axis` it is 3-D,
        and right-handed about that vector.
        """
        about = vector_of(centre, 2 if axis is None else 3, "centre").tolist()
        direction = None if axis is None else vector_of(axis, 3, "axis").tolist()
        return cls(_core.Affines.rotation(vector_of(radians, 1, "radians")[0], about, direction))

    @property
    def matrix(self) -> Floats:
        """The homogeneous matrix, of shape (R + 1, R + 1), or (items, R + 1, R + 1) for a batch."""
        return self._native.matrix()

    def __call__(self, points: Array) -> Floats:
        """Transforms points of shape (..., R) on the CPU, and returns a NumPy array.

        If there is a matrix per item, the points must have the shape (items, ..., R), or (1, ...,
        R) to be shared by all items.
        """
        matrix = self.matrix
        linear, offset = matrix[..., :-1, :-1].mT, matrix[..., :-1, -1]
        given = points_of(points, offset.shape[-1], "points")
        if matrix.ndim == 2:
            return given @ linear + offset
        if given.ndim < 2 or len({len(given), len(matrix)} - {1}) > 1:
            raise ArgumentError(
                f"points has the shape {given.shape}; it must start with {len(matrix)} items, or 1"
            )
        moved = given.reshape(len(given), -1, given.shape[-1]) @ linear + offset[:, np.newaxis]
        return moved.reshape(len(moved), *given.shape[1:])

    def then(self, following: Affine) -> Affine:
        """The transform that applies this one to a point first, and then `following`."""
        if not isinstance(following, Affine):
            raise ArgumentTypeError(
                f"following is a {type(following).__name__}; chain other transforms in a list"
            )
        return Affine(self._native.then(following._native))

    def inverse(self) -> Affine:
        """The inverse transform. A singular matrix raises an error."""
        return Affine(self._native.inverse())

    def _arguments(self) -> dict[str, Any]:
        return {"matrix": self.matrix.tolist()}

    def __repr__(self) -> str:
        return f"Affine({self.matrix[..., :-1, :].tolist()})"
