"""An array as the library sees it: axes in space, then channels, on a grid."""

from dataclasses import dataclass

from . import _core
from ._errors import ArgumentError, ArgumentTypeError
from ._geometry import Geometry
from ._numbers import axis_number
from ._view import MAX_RANK, Array, Shape, View


@dataclass(frozen=True, slots=True)
class Layout:
    """`shape` leaves the channels out. Without a geometry a point is its index."""

    shape: Shape
    geometry: Geometry | None = None
    channel_axis: int | None = None
    channels: int = 1

    @classmethod
    def of(
        cls,
        view: View,
        name: str,
        channel_axis: int | None = None,
        geometry: Geometry | None = None,
        extent: Array = None,
    ) -> "Layout":
        shape, channels = view.shape, 1
        if channel_axis is not None:
            channel_axis = axis_number(channel_axis, view.ndim, "channel_axis")
            channels = shape[channel_axis]
            shape = shape[:channel_axis] + shape[channel_axis + 1 :]
        if not 1 <= len(shape) <= MAX_RANK or view.size == 0:
            raise ArgumentError(
                f"{name} has the shape {view.shape}; it must not be empty, and must have 1 to 3 "
                "axes besides a channel_axis"
            )
        if extent is not None:
            if geometry is not None:
                raise ArgumentError("extent and geometry both place the array; give only one")
            geometry = Geometry.from_extent(shape, extent)
        if geometry is not None:
            if not isinstance(geometry, Geometry):
                raise ArgumentTypeError(f"geometry is {geometry!r}; it must be a Geometry")
            if geometry.shape != shape or len(geometry.origin) != len(shape):
                raise ArgumentError(f"{geometry} does not fit {name}, whose grid is {shape}")
        return cls(shape, geometry, channel_axis, channels)

    @property
    def array_shape(self) -> Shape:
        if self.channel_axis is None:
            return self.shape
        return (*self.shape[: self.channel_axis], self.channels, *self.shape[self.channel_axis :])

    def image(self, view: View) -> _core.Image:
        """`view` is real, and has the shape `array_shape`."""
        if self.channel_axis is not None:
            view = view.with_last(self.channel_axis)
        image = view.image(len(self.shape))
        if self.geometry is not None:
            image.place(self.geometry.affine[:-1].tolist())
        return image
