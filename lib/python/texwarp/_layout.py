"""An array as the library sees it: what each of its axes is, and the grid that it lies on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arrays.numbers import axis_number, shape_of
from ._arrays.view import ELEMENT_TYPES, MAX_RANK, Shape, View
from ._errors import ArgumentError, ArgumentTypeError, AxisError
from ._geometry import Geometry

Grid: TypeAlias = Geometry | Sequence[int] | int | None


@dataclass(slots=True)
class Layout:
    # A letter for each axis of the array: "s" for space, "c" for channels, "i" for items.
    axes: str
    # The lengths of the spatial axes.
    shape: Shape
    # If this is None, sample i is at coordinate i.
    geometry: Geometry | None = None
    channels: int = 1
    items: int | None = None

    @classmethod
    def of(cls, view: View, name: str, settings: Mapping[str, Any]) -> Layout:
        """The layout of `view` under the options `channel_axis`, `batch_axis`, `geometry` and
        `extent`."""
        axes, counts = ["s"] * len(view.shape), {"c": 1}
        for letter, option in (("c", "channel_axis"), ("i", "batch_axis")):
            if (given := settings.get(option)) is not None:
                axis = axis_number(given, len(axes), option)
                if axes[axis] != "s":
                    raise AxisError(f"channel_axis and batch_axis are both axis {axis} of {name}")
                axes[axis], counts[letter] = letter, view.shape[axis]
        shape = tuple([n for n, letter in zip(view.shape, axes, strict=True) if letter == "s"])
        if not 1 <= len(shape) <= MAX_RANK or 0 in view.shape:
            raise ArgumentError(
                f"{name} has the shape {view.shape}; it must not be empty, and must have 1 to 3 "
                "axes besides those of channels and items"
            )
        geometry, extent = settings.get("geometry"), settings.get("extent")
        if extent is not None:
            if geometry is not None:
                raise ArgumentError("extent and geometry both place the array; give only one")
            geometry = Geometry.from_extent(shape, extent)
        if geometry is not None:
            if not isinstance(geometry, Geometry):
                raise ArgumentTypeError(f"geometry is {geometry!r}; it must be a Geometry")
            if geometry.shape != shape or geometry._space != len(shape):
                raise ArgumentError(f"{geometry} does not fit {name}, whose grid is {shape}")
        return cls("".join(axes), shape, geometry, counts["c"], counts.get("i"))

    @property
    def array_shape(self) -> Shape:
        lengths, others = iter(self.shape), {"c": self.channels, "i": self.items}
        return tuple([others.get(letter) or next(lengths) for letter in self.axes])

    def on_grid(self, grid: Grid, argmax: bool, items: int | None) -> Layout:
        """The layout of a result on `grid`, or on this layout's own grid if that is None.

        If `grid` has fewer axes (a slice), the last spatial axes are the ones dropped, so that the
        channel and batch axes stay first, last or at the same axis number.
        """
        geometry = self.geometry if grid is None else grid if isinstance(grid, Geometry) else None
        shape = geometry.shape if geometry else self.shape if grid is None else None
        shape = shape or shape_of(grid, "the output's shape")
        axes, rank = self.axes.replace("c", "") if argmax else self.axes, len(self.shape)
        if len(shape) > rank or (geometry and geometry._space != rank):
            raise ArgumentError(f"the output's grid is {grid}, but the array's has {rank} axes")
        if len(shape) < rank:
            axes = "".join(axes.rsplit("s", rank - len(shape)))
            geometry = geometry or Geometry(shape, direction=np.eye(rank)[:, -len(shape) :])
        return Layout(axes, shape, geometry, 1 if argmax else self.channels, items)

    def image(self, view: View) -> _core.Image:
        """`view` is real, and has the shape `array_shape`."""
        element = ELEMENT_TYPES[view.dtype]
        placing = None if self.geometry is None else self.geometry._native
        return _core.Image(view.address, element, view.shape, view.strides, self.axes, placing)
