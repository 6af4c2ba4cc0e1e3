"""The transforms that are not affine, and chains. All map output points to input points."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from . import _core
from ._affine import Affine
from ._arrays.numbers import axis_number, finite_numbers, numbers
from ._arrays.places import view_of
from ._arrays.repeats import UNKNOWN, is_used_as_given, layout_of, learn
from ._arrays.transfer import apart_from, real_view
from ._arrays.view import Array, KnownPlace, Place, View
from ._errors import ArgumentError, ArgumentTypeError
from ._geometry import Geometry
from ._layout import Layout
from ._pickles import Pickled


@dataclass(frozen=True, eq=False)
class Projective(Pickled):
    """A homography: an (R + 1) x (R + 1) matrix acts on (p, 1); the last entry divides the rest.

    With a leading axis, it has a matrix for each item of a batch.
    """

    matrix: Array


@dataclass(frozen=True, eq=False)
class VectorField(Pickled):
    field: Array
    geometry: Geometry | None = None
    _: KW_ONLY
    channel_axis: int = -1


class DisplacementField(VectorField):
    """p -> p + field(p).

    `field` has a vector at each point of a grid of its own, which `geometry` places, along
    `channel_axis`. It is read where it lies at each call. It is linear between its samples, and
    the identity past its outer voxel faces, as in ITK. With one more axis in front, it has a field
    for each item of a batch, and so have `BSplineDeformation` and `CoordinateMap`.

    >>> field = np.full((2, 2, 2), [0.0, 0.5])
    >>> texwarp.transform_points(DisplacementField(field), [[1.0, 0.0], [9.0, 9.0]])
    array([[1. , 0.5],
           [9. , 9. ]])
    """


class BSplineDeformation(VectorField):
    """p -> p + the cubic B-spline whose control points are `field`.

    It acts wherever the grid's index is within [1, n - 2] on each axis, as in ITK.
    """

    @classmethod
    def over(cls, grid: Geometry | Sequence[int], field: Array, *, channel_axis: int = -1) -> Self:
        """Lays the control points evenly over a grid, which is a shape or a `Geometry`.

        The second and the last but one of each axis lie on the grid's end samples.

        >>> BSplineDeformation.over((101, 41), np.zeros((8, 7, 2))).geometry.spacing
        array([20., 10.])
        """
        placed = grid if isinstance(grid, Geometry) else Geometry(grid)
        lengths, rank = list(view_of(field, "field").shape), len(placed.shape)
        del lengths[axis_number(channel_axis, len(lengths), "channel_axis")]
        counts = lengths[-rank:]
        if len(lengths) - rank not in (0, 1) or min(counts) < 4:
            raise ArgumentError(
                f"field has {tuple(lengths)} control points; it needs at least 4 on each of "
                f"{rank} axes"
            )
        steps = np.maximum(np.subtract(placed.shape, 1), 1) / np.subtract(counts, 3)
        geometry = Geometry(
            counts, placed.spacing * steps, placed.point_at(-steps), placed.direction
        )
        return cls(field, geometry, channel_axis=channel_axis)


class CoordinateMap(VectorField):
    """p -> field(p), linear between samples. Past its faces the output gets the fill value."""


@dataclass(frozen=True, eq=False)
class SlicePositions(Pickled):
    """For a volume whose slices are unevenly spaced along axis 0: takes that coordinate to the
    number of the slice there. `positions` increase."""

    positions: Array


Step: TypeAlias = Affine | Projective | VectorField | SlicePositions
# A list is a chain, applied in the order listed. None is the identity.
Transform: TypeAlias = Step | Sequence["Transform"] | None


# Adds a step to a chain, if the step has the outline of the one that it was made for.
Adder: TypeAlias = Callable[[_core.Chain, Any], None]


def steps_of(transform: Transform) -> list[Any]:
    if isinstance(transform, list | tuple):
        return [step for member in transform for step in steps_of(member)]
    return [] if transform is None else [transform]


def outline_of(step: Any) -> int | tuple[Any, ...] | None:
    """All of a step but its numbers. None if that cannot be told quickly."""
    if isinstance(step, Affine):
        return step._native.items
    try:
        if isinstance(step, VectorField):
            axis = step.channel_axis
            return type(step), layout_of(step.field), step.geometry, type(axis), axis
        return np.shape(step.matrix) if isinstance(step, Projective) else None
    except UNKNOWN:
        return None


def add_affine(chain: _core.Chain, step: Affine) -> None:
    chain.append(step._native.chain)


def add_projective(chain: _core.Chain, step: Projective) -> None:
    chain.add_projectives(numbers(step.matrix, "the projective matrix"))


class Chain:
    """A transform in the library's form, with the views that it borrows.

    A job in several steps names its output as `written`, so that a field there is copied. `items`
    is the number of the array's, or None without a batch; after broadcasting, it is the result's.
    """

    def __init__(
        self, transform: Transform, written: Array = None, items: int | None = None
    ) -> None:
        self.items = items
        self._written = written
        self.native = _core.Chain()
        self.views: list[View] = []
        self._adders = [self._add(step) for step in steps_of(transform)]

    def maker(self, place: Place) -> Callable[[list[Any]], _core.Chain] | None:
        """Makes the native chain of other steps with the same outlines, and keeps no field alive.
        None unless all fields are read where they lie, in `place`."""
        adders = list(filter(None, self._adders))
        if len(adders) < len(self._adders) or any(view.place is not place for view in self.views):
            return None
        if adders == [add_affine]:
            return lambda steps: steps[0]._native.chain

        def make(steps: list[Any]) -> _core.Chain:
            chain = _core.Chain()
            for add, step in zip(adders, steps, strict=True):
                add(chain, step)
            return chain

        return make

    def _add(self, step: Step) -> Adder | None:
        if isinstance(step, Affine):
            add_affine(self.native, step)
            if step._native.items:
                self._broadcast(step, step._native.items)
            return add_affine
        if isinstance(step, VectorField):
            return self._add_field(step)
        if isinstance(step, Projective):
            matrices = numbers(step.matrix, "the projective matrix")
            self.native.add_projectives(matrices)
            if matrices.ndim == 3:
                self._broadcast(step, len(matrices))
            return add_projective
        if isinstance(step, SlicePositions):
            self.native.add_slices(finite_numbers(step.positions, "positions").ravel().tolist())
            return None
        raise ArgumentTypeError(
            f"transform is or holds a {type(step).__name__}; it takes an Affine(matrix), "
            "a DisplacementField(field) or another of texwarp's transforms, or a list of them"
        )

    def _broadcast(self, step: Step, count: int) -> None:
        kind = type(step).__name__
        if self.items is None:
            raise ArgumentError(
                f"the {kind} has a leading axis of {count} item(s), so it is only for a call that "
                "has a batch_axis"
            )
        if len({count, self.items} - {1}) > 1:
            raise ArgumentError(
                f"the {kind} has {count} items, but the batch has {self.items}; "
                "it must have as many, or 1"
            )
        self.items = max(self.items, count)

    def _add_field(self, step: VectorField) -> Adder | None:
        view = real_view(step.field, "field")
        if self._written is not None:
            view = apart_from(view, view_of(self._written, "out"))
        # A vector has a component for each axis in space, so a further axis is that of the items.
        axis = axis_number(step.channel_axis, view.ndim, "channel_axis")
        placing: dict[str, Any] = {"channel_axis": axis, "geometry": step.geometry}
        if axis > 0 and view.ndim == view.shape[axis] + 2:
            placing["batch_axis"] = 0
            self._broadcast(step, view.shape[0])
        image = Layout.of(view, "field", placing).image(view)
        self.views.append(view)
        add = _core.Chain.add_displacements
        if isinstance(step, BSplineDeformation):
            add = _core.Chain.add_control_points
        elif isinstance(step, CoordinateMap):
            add = _core.Chain.add_coordinates
        add(self.native, image)
        place = view.place
        if not isinstance(place, KnownPlace) or not is_used_as_given(view, step.field):
            return None
        learn(place)
        return lambda chain, other: add(chain, image.at(place.address(other.field)))
