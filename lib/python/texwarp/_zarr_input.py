"""Reads what a Zarr array or an OME-Zarr image says about its grid."""

import math
import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import zarr

from ._errors import ArgumentError, Error
from ._view import MAX_RANK, Array, Floats, Shape

Json = dict[str, Any]

# The names of axes that are not in space, and their types in OME-Zarr.
KINDS = dict.fromkeys(["t", "time", "times", "timepoint", "timepoints"], "time") | dict.fromkeys(
    ["c", "ch", "channel", "channels", "band", "bands"], "channel"
)


@dataclass(frozen=True)
class Grid:
    """Of the axes in space. Sample `i` lies at `spacing * i + origin`."""

    shape: Shape
    spacing: Floats
    origin: Floats

    def to_point(self) -> Floats:
        """Homogeneous."""
        matrix = np.diag([*self.spacing, 1.0])
        matrix[:-1, -1] = self.origin
        return matrix


@dataclass(frozen=True)
class Image:
    array: Array
    # The axes in space come last. Those before them, such as time and channels, are carried.
    rank: int
    # For all axes.
    scale: Floats
    translation: Floats
    # The OME metadata; empty for a plain array.
    ome: Json
    # Of its arrays within the store, first the one that is read.
    array_paths: list[str] = field(default_factory=lambda: [""])
    # The attributes of its group besides the OME metadata.
    others: Json = field(default_factory=dict)

    @property
    def grid(self) -> Grid:
        space = slice(-self.rank, None)
        return Grid(self.array.shape[space], self.scale[space], self.translation[space])

    @property
    def names(self) -> list[str]:
        """Of the axes in space, in lower case."""
        axes = self.ome["multiscales"][0]["axes"] if self.ome else ()
        names = [axis["name"] for axis in axes] or axis_names(self.array)
        return [name.lower() for name in names[-self.rank :]]

    @property
    def holds_labels(self) -> bool:
        return "image-label" in self.ome

    def with_spacing(self, spacing: Floats) -> "Image":
        return replace(self, scale=np.concatenate([self.scale[: -self.rank], spacing]))


def _vector(value: Any, length: int, what: str) -> Floats:
    try:
        vector = np.array(value, float)
    except (TypeError, ValueError, OverflowError):
        vector = np.empty(0)
    if vector.shape != (length,) or not np.isfinite(vector).all():
        raise ArgumentError(f"{what} is {value!r}; it must be {length} finite numbers")
    return vector


def axis_names(array: Array) -> list[str]:
    """Empty for an axis that has none. Format 2 has them in an attribute of xarray's."""
    names = getattr(array.metadata, "dimension_names", None) or array.attrs.get("_ARRAY_DIMENSIONS")
    if not isinstance(names, list | tuple) or len(names) != array.ndim:
        return [""] * array.ndim
    return [str(name or "") for name in names]


def _checked(array: Array) -> Array:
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


def _plain_image(array: Array) -> Image:
    names = [name.lower() for name in axis_names(array)]
    named = max((a + 1 for a, name in enumerate(names) if name in KINDS), default=0)
    if named == array.ndim or {"x", "y", "z"} & set(names[:named]):
        raise ArgumentError(
            f"the input's axes are {axis_names(array)}; time and channels must precede space"
        )
    rank = min(array.ndim - named, MAX_RANK)
    carried = array.ndim - rank
    spacing = _vector(array.attrs.get("spacing", [1] * rank), rank, "the attribute spacing")
    origin = _vector(array.attrs.get("origin", [0] * rank), rank, "the attribute origin")
    return Image(array, rank, np.r_[[1.0] * carried, spacing], np.r_[[0.0] * carried, origin], {})


def _axes(multiscale: Json, ndim: int) -> list[Json]:
    """Before version 0.4 they were names, or not given. Since then a type is only advised."""
    axes = []
    for given in multiscale.get("axes", list("tczyx")[-ndim:]):
        axis = {"name": given} if isinstance(given, str) else given
        name = axis["name"].lower()
        usual = KINDS.get(
            name, "space" if isinstance(given, str) or name in ("x", "y", "z") else None
        )
        axes.append(axis | {"type": usual} if usual and not axis.get("type") else axis)
    return axes


def _ome_image(group: Any, ome: Json) -> Image:
    multiscale = ome["multiscales"][0]
    finest = multiscale["datasets"][0]
    array = _checked(group[finest["path"]])
    paths = [level["path"].strip("/") for each in ome["multiscales"] for level in each["datasets"]]
    axes = _axes(multiscale, array.ndim)
    in_space = [axis.get("type") == "space" for axis in axes]
    rank = sum(in_space)
    # One that is carried although its name says space has a misspelt type.
    strays = {"x", "y", "z"} & {axis["name"].lower() for axis in axes[:-rank]}
    if len(axes) != array.ndim or not 1 <= rank <= MAX_RANK or not all(in_space[-rank:]) or strays:
        raise ArgumentError(
            f"the input's axes are {axes}; there must be {array.ndim}, ending with 1 to 3 of the "
            "type 'space', which x, y and z must have"
        )
    scale, translation = np.ones(array.ndim), np.zeros(array.ndim)
    for holder in (finest, multiscale):
        for step in holder.get("coordinateTransformations", []):
            kind = step["type"]
            if kind == "scale":
                factors = _vector(step.get(kind), array.ndim, "the input's scale")
                scale, translation = scale * factors, translation * factors
            elif kind == "translation":
                translation += _vector(step.get(kind), array.ndim, "the input's translation")
            elif kind != "identity":
                raise ArgumentError(f"the input has a coordinate transformation of type {kind}")
    ome = ome | {"multiscales": [multiscale | {"axes": axes}]}
    others = {key: value for key, value in group.attrs.items() if key not in ("ome", "multiscales")}
    return Image(array, rank, scale, translation, ome, paths, others)


def _image(location: str) -> Image:
    node = zarr.open(location, mode="r")
    if isinstance(node, zarr.Array):
        return _plain_image(_checked(node))
    ome = dict(node.attrs.get("ome", node.attrs))
    if "multiscales" not in ome:
        members = ", ".join(sorted(node.keys())[:10]) or "none"
        raise ArgumentError(
            f"{location} is a group but no OME-Zarr image; name one of its members ({members})"
        )
    # Up to 0.4 each multiscale had its own.
    version = str(ome.get("version") or ome["multiscales"][0].get("version", "0.5"))
    if [int(part) for part in re.findall("[0-9]+", version)[:2]] > [0, 5]:
        raise ArgumentError(f"{location} is OME-Zarr {version}; up to 0.5 is supported")
    return _ome_image(node, ome)


def open_image(location: str) -> Image:
    try:
        return _image(location)
    except (FileNotFoundError, NotADirectoryError):
        raise ArgumentError(f"there is no Zarr store at {location}") from None
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        if isinstance(error, Error):
            raise
        raise ArgumentError(f"the metadata of {location} is faulty: {error!r}") from None
