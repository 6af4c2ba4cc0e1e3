"""The transforms that are not affine, and chains. All map output points to input points."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

from . import _core
from ._affine import Affine
from ._arrays.numbers import axis_number, finite_numbers, numbers
from ._arrays.places import view_of
from ._arrays.transfer import apart_from, real_view
from ._arrays.view import Array, View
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
        self._add(transform)

    def _add(self, step: Transform) -> None:
        if isinstance(step, Affine):
            self.native.add_affines(step._native)
            if step._native.items:
                self._broadcast(step, step._native.items)
        elif isinstance(step, list | tuple):
            for member in step:
                self._add(member)
        elif isinstance(step, VectorField):
            self._add_field(step)
        elif isinstance(step, Projective):
            matrices = numbers(step.matrix, "the projective matrix")
            self.native.add_projectives(matrices)
            if matrices.ndim == 3:
                self._broadcast(step, len(matrices))
        elif isinstance(step, SlicePositions):
            self.native.add_slices(finite_numbers(step.positions, "positions").ravel().tolist())
        elif step is not None:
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

    def _add_field(self, step: VectorField) -> None:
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
        if isinstance(step, BSplineDeformation):
            self.native.add_control_points(image)
        elif isinstance(step, CoordinateMap):
            self.native.add_coordinates(image)
        else:
            self.native.add_displacements(image)
