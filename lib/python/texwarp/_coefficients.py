"""The B-spline prefilter on its own."""

from dataclasses import dataclass, replace
from typing import Any, Generic

from . import _core
from ._arrays.kinds import Given, Held, Kind
from ._arrays.places import dtype_of, view_of
from ._arrays.transfer import run
from ._arrays.view import COMPLEX_PARTS, ELEMENT_TYPES, FLOAT32, FLOAT64, Array, compute_type
from ._errors import ArgumentTypeError
from ._geometry import Geometry
from ._layout import Layout
from ._options import Boundaries, Kernels, Settings, for_parts, result_for, settings_among
from ._outside_graphs import outside_graphs
from ._pickles import Pickled


class _Default(float):
    """A default value that can be told from an equal one that the caller gave."""


NO_FILL_GIVEN = _Default(0)


@dataclass(frozen=True, eq=False)
class Coefficients(Pickled, Generic[Held]):
    """B-spline coefficients, with all that an `Interpolant` needs to know about them.

    `geometry` is that of the image. With the boundaries "clamp" and "constant", `values` has a
    halo, so it is larger than the image by the same number of samples at both ends of an axis. If
    `boundary` is None, the coefficients are those for "mirror", and points outside the image give
    `fill`.
    """

    values: Held
    geometry: Geometry
    kernel: Kernels = "bspline3"
    boundary: Boundaries | None = None
    fill: Array = 0.0
    channel_axis: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.geometry, Geometry):
            raise ArgumentTypeError(f"geometry is {self.geometry!r}; it must be a Geometry")

    def _settings(self, boundary: Boundaries | None, fill: Array) -> Settings:
        """The settings that override those of an `Interpolant` that is built from these
        coefficients. `boundary` and `fill` are the arguments that it was given."""
        own = settings_among(vars(self))
        if self.boundary is None:
            # These are the coefficients of "mirror", and do not depend on what lies outside.
            own["boundary"] = None if boundary is None else "mirror"
            own["fill"] = self.fill if fill is NO_FILL_GIVEN else fill
        return own


@outside_graphs
def prefilter(
    array: Given[Kind],
    *,
    kernel: Kernels = "bspline3",
    boundary: Boundaries | None = None,
    fill: Array = 0.0,
    device: Any = "auto",
    channel_axis: int | None = None,
    extent: Array = None,
    geometry: Geometry | None = None,
    threads: int = 0,
    dtype: Any = None,
) -> Coefficients[Kind]:
    """Computes the coefficients that make a B-spline pass through the samples.

    The options are those of `Interpolant`. The result's `values` is the same kind of array as
    `array`.

    >>> coefficients = prefilter([0.0, 6.0, 0.0])
    >>> coefficients.values.round(9)
    array([-6., 12., -6.])
    >>> texwarp.Interpolant(coefficients)([[1.0]]).round(9)
    array([6.])
    """
    settings, source = settings_among(locals()), view_of(array, "array")
    layout = Layout.of(source, "array", settings)
    options = for_parts(settings, source, len(layout.shape))
    default = source.dtype if source.is_complex else compute_type(source.dtype)
    wanted = default if dtype is None else dtype_of(dtype, "dtype")
    real = COMPLEX_PARTS.get(wanted, wanted)
    if real not in (FLOAT32, FLOAT64):
        raise ArgumentTypeError(f"dtype is {wanted}; coefficients are float32 or float64")
    images = [layout.image(part) for part in source.parts()]
    shape = _core.coefficient_shape(images[0], ELEMENT_TYPES[real], options[0])
    stored = replace(layout, shape=tuple(shape), geometry=None)
    result = result_for(settings, source.place, stored.array_shape, default, None, wanted)
    for image, into, each in zip(images, result.view.parts(), options, strict=True):
        run(_core.prefilter, (image, stored.image(into), each), into, source)
    grid = layout.geometry or Geometry(layout.shape)
    axis = None if channel_axis is None else layout.axes.index("c")
    return Coefficients(result.finish(), grid, kernel, boundary, fill, axis)
