"""The transforms that are not affine, and chains. All map output points to input points."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TypeAlias

from . import _core
from ._affine import Affine
from ._arrays.numbers import finite_numbers
from ._arrays.places import view_of
from ._arrays.transfer import apart_from, real_view
from ._arrays.view import Array, View
from ._errors import ArgumentTypeError
from ._geometry import Geometry
from ._layout import Layout
from ._pickles import Pickled


@dataclass(frozen=True, eq=False)
class Projective(Pickled):
    """A homography: an (R + 1) x (R + 1) matrix acts on (p, 1); the last entry divides the rest."""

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
    the identity past its outer voxel faces, as in ITK.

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

    A job in several steps names its output as `written`, so that a field there is copied.
    """

    def __init__(self, transform: Transform, written: Array = None) -> None:
        self._written = written
        self.native = _core.Chain()
        self.views: list[View] = []
        self._add(transform)

    def _add(self, step: Transform) -> None:
        if isinstance(step, Affine):
            self.native.add_affines(step._native)
        elif isinstance(step, list | tuple):
            for member in step:
                self._add(member)
        elif isinstance(step, VectorField):
            self._add_field(step)
        elif isinstance(step, Projective):
            self.native.add_projectives(finite_numbers(step.matrix, "the projective matrix"))
        elif isinstance(step, SlicePositions):
            self.native.add_slices(finite_numbers(step.positions, "positions").ravel().tolist())
        elif step is not None:
            raise ArgumentTypeError(
                f"transform is or holds a {type(step).__name__}; it takes an Affine(matrix), "
                "a DisplacementField(field) or another of texwarp's transforms, or a list of them"
            )

    def _add_field(self, step: VectorField) -> None:
        view = real_view(step.field, "field")
        if self._written is not None:
            view = apart_from(view, view_of(self._written, "out"))
        image = Layout.of(view, "field", vars(step)).image(view)
        self.views.append(view)
        if isinstance(step, BSplineDeformation):
            self.native.add_control_points(image)
        elif isinstance(step, CoordinateMap):
            self.native.add_coordinates(image)
        else:
            self.native.add_displacements(image)
