"""The transforms that are not affine, and chains. All map output points to input points."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, Self, TypeAlias

import numpy as np

from . import _core
from ._affine import Affine
from ._affine import Step as Step
from ._arrays.kinds import Given, Held, Kind
from ._arrays.numbers import axis_number, finite_numbers, numbers
from ._arrays.places import view_of
from ._arrays.repeats import UNKNOWN, is_used_as_given, layout_of, learn
from ._arrays.transfer import apart_from, real_view
from ._arrays.view import Array, KnownPlace, Place, View
from ._errors import ArgumentError, ArgumentTypeError
from ._geometry import Geometry
from ._layout import Layout


@dataclass(frozen=True, eq=False)
class Projective(Step):
    """A homography: `matrix` multiplies (p, 1), and the product is divided by its last entry.

    For R axes, `matrix` is (R + 1) x (R + 1). With an extra leading axis, it holds a matrix for
    each item of a batch.
    """

    matrix: Array


@dataclass(frozen=True, eq=False)
class VectorField(Step, Generic[Held]):
    field: Held
    geometry: Geometry | None = None
    _: KW_ONLY
    channel_axis: int = -1


class DisplacementField(VectorField[Held]):
    """Maps a point p to `p + field(p)`.

    `field` holds a vector at each point of its own grid, with the components along `channel_axis`.
    `geometry` places that grid in space. This object keeps no copy, so each call reads the array's
    current contents. The field is interpolated linearly, and past its outer voxel faces the
    displacement is zero, as in ITK.

    With an extra leading axis, `field` holds a field for each item of a batch. The same goes for
    `BSplineDeformation` and `CoordinateMap`.

    >>> field = np.full((2, 2, 2), [0.0, 0.5])
    >>> texwarp.transform_points(DisplacementField(field), [[1.0, 0.0], [9.0, 9.0]])
    array([[1. , 0.5],
           [9. , 9. ]])
    """


class BSplineDeformation(VectorField[Held]):
    """Displaces a point by the cubic B-spline whose control points are `field`.

    As in ITK, a point moves only if its index in the control grid is within [1, n - 2] on every
    axis, where n is the number of control points on that axis.
    """

    @classmethod
    def over(cls, grid: Geometry | Sequence[int], field: Array, *, channel_axis: int = -1) -> Self:
        """Spaces the control points `field` evenly over `grid`, which is a shape or a `Geometry`.

        On each axis, the second and the second-to-last control points lie on the grid's first and
        last samples.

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


class CoordinateMap(VectorField[Held]):
    """Maps a point p to `field(p)`, which is interpolated linearly.

    Past the field's outer voxel faces, the output gets the fill value.
    """


@dataclass(frozen=True, eq=False)
class SlicePositions(Step):
    """Maps the coordinate along axis 0 to a slice index, for a volume with uneven slice spacing.

    `positions` has the coordinate of each slice, in increasing order.
    """

    positions: Array


# A list is a chain, applied in the order listed. None is the identity.
Transform: TypeAlias = Step | Sequence["Transform"] | None
# A transform whose fields, if it has any, are known to give results of the kind `Kind`.
TransformOf: TypeAlias = (
    Affine
    | Projective
    | SlicePositions
    | VectorField[Given[Kind]]
    | Sequence["TransformOf[Kind]"]
    | None
)


# Appends a step to a native chain. The step must have the same `outline_of` as the step that the
# adder was made for.
Adder: TypeAlias = Callable[[_core.Chain, Any], None]


def steps_of(transform: Transform) -> list[Any]:
    if isinstance(transform, list | tuple):
        return [step for member in transform for step in steps_of(member)]
    return [] if transform is None else [transform]


def outline_of(step: Any) -> int | tuple[Any, ...] | None:
    """A cache key for a step: its kind and layout, without its values. None if the step cannot be
    described quickly."""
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

    A job that runs in several passes gives its output as `written`, so that a field which overlaps
    it is copied first. The argument `items` is the input's batch size, or None without a batch. The
    attribute `items` is the result's batch size, after broadcasting with the steps.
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
        """Returns a function that builds a native chain from new steps with the same outlines.

        That function keeps no field alive. Returns None if a step cannot be rebuilt in this way, or
        if a field was copied or is not in `place`.
        """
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
        # A vector has one component per spatial axis, so one more axis than that is a batch axis.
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
