"""An array of a Zarr store, and where its samples lie."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._arrays.view import Array, Floats, Shape
from .._errors import ArgumentError

Json = dict[str, Any]

# The names of axes that are not in space, and their types in OME-Zarr.
KINDS = dict.fromkeys(["t", "time", "times", "timepoint", "timepoints"], "time") | dict.fromkeys(
    ["c", "ch", "channel", "channels", "band", "bands"], "channel"
)


@dataclass(frozen=True)
class AlignedGrid:
    """The grid of the spatial axes, all in one unit. Sample `i` lies at `spacing * i + origin`."""

    shape: Shape
    spacing: Floats
    origin: Floats

    def to_point(self) -> Floats:
        """The homogeneous matrix from indices to points."""
        matrix = np.diag([*self.spacing, 1.0])
        matrix[:-1, -1] = self.origin
        return matrix

    def of_axes(self, axes: list[int]) -> "AlignedGrid":
        return AlignedGrid(
            tuple(self.shape[a] for a in axes), self.spacing[axes], self.origin[axes]
        )


@dataclass(frozen=True)
class StoredImage:
    array: Array
    # The scale and translation of every axis, each in that axis's own unit.
    scale: Floats
    translation: Floats
    # The length of each spatial axis's unit, in the unit of `grid`. The spatial axes come last. The
    # axes before them, such as time and channels, are "carried": they are not resampled.
    units: Floats
    # The OME metadata; empty for a plain array.
    ome: Json = field(default_factory=dict)
    # The attributes of its group besides the OME metadata.
    others: Json = field(default_factory=dict)
    # The paths of its arrays within the store.
    array_paths: list[str] = field(default_factory=lambda: [""])
    # How much coarser each further level of its pyramid is than the one before, on each axis.
    level_factors: list[Floats] = field(default_factory=list)

    @property
    def rank(self) -> int:
        return len(self.units)

    @property
    def grid(self) -> AlignedGrid:
        space = slice(-self.rank, None)
        placing = self.scale[space] * self.units, self.translation[space] * self.units
        return AlignedGrid(self.array.shape[space], *placing)

    @property
    def axes(self) -> list[Json]:
        """The OME metadata of each axis. The list is empty for a plain array."""
        return list(self.ome["multiscales"][0]["axes"]) if self.ome else []

    @property
    def names(self) -> list[str]:
        """The names of the spatial axes, in lower case."""
        names = [axis["name"] for axis in self.axes] or axis_names(self.array)
        return [name.lower() for name in names[-self.rank :]]

    def placed(self, spacing: Floats, origin: Floats) -> "StoredImage":
        """A copy with a new spacing and origin, both given in the unit of `grid`."""
        return replace(
            self,
            scale=np.r_[self.scale[: -self.rank], spacing / self.units],
            translation=np.r_[self.translation[: -self.rank], origin / self.units],
        )


def vector(value: Any, length: int, what: str) -> Floats:
    try:
        numbers = np.array(value, float)
    except (TypeError, ValueError, OverflowError):
        numbers = np.empty(0)
    if numbers.shape != (length,) or not np.isfinite(numbers).all():
        raise ArgumentError(f"{what} is {value!r}; it must be {length} finite numbers")
    return numbers


def axis_names(array: Array) -> list[str]:
    """The name of each axis, or "" if it has none. Zarr format 2 has them in xarray's attribute."""
    names = getattr(array.metadata, "dimension_names", None) or array.attrs.get("_ARRAY_DIMENSIONS")
    if not isinstance(names, list | tuple) or len(names) != array.ndim:
        return [""] * array.ndim
    return [str(name or "") for name in names]


def checked_array(array: Array) -> Array:
    shape, chunks = array.shape, array.chunks
    if not shape or min(*shape, *chunks) < 1 or max(shape) > 2**53 or math.prod(shape) >= 2**63:
        raise ArgumentError(
            f"the input has the shape {shape}, of {math.prod(shape)} samples, in chunks of "
            f"{chunks}; it must not be empty, nor past 2^53 on an axis or 2^63 in all"
        )
    if not isinstance(array.metadata.attributes, dict):
        raise TypeError("the attributes are no JSON object")
    if array.dtype.kind not in "biufc":
        raise ArgumentError(f"the input has the element type {array.dtype}, which is no number")
    return array
