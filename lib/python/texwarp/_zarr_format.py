"""Reads and writes what a Zarr array or an OME-Zarr image says about its grid."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import zarr

from ._errors import ArgumentError
from ._geometry import Floats
from ._view import MAX_RANK, Array, Shape

Json = dict[str, Any]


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

    @property
    def grid(self) -> Grid:
        space = slice(-self.rank, None)
        return Grid(self.array.shape[space], self.scale[space], self.translation[space])

    @property
    def holds_labels(self) -> bool:
        return "image-label" in self.ome

    def with_spacing(self, spacing: Floats) -> "Image":
        return replace(self, scale=np.concatenate([self.scale[: -self.rank], spacing]))


def _vector(value: Any, length: int, what: str) -> Floats:
    try:
        vector = np.array(value, float)
    except (TypeError, ValueError):
        vector = np.empty(0)
    if vector.shape != (length,) or not np.isfinite(vector).all():
        raise ArgumentError(f"{what} is {value!r}; it must be {length} finite numbers")
    return vector


def _plain_image(array: Array) -> Image:
    rank = min(array.ndim, MAX_RANK)
    if rank == 0:
        raise ArgumentError("the input is an array with no axes")
    carried = array.ndim - rank
    spacing = _vector(array.attrs.get("spacing", [1] * rank), rank, "the attribute spacing")
    origin = _vector(array.attrs.get("origin", [0] * rank), rank, "the attribute origin")
    return Image(array, rank, np.r_[[1.0] * carried, spacing], np.r_[[0.0] * carried, origin], {})


def _axes(multiscale: Json, ndim: int) -> list[Json]:
    """Before version 0.4 they were names, or not given."""
    kinds = {"t": "time", "c": "channel"}
    return [
        {"name": axis, "type": kinds.get(axis, "space")} if isinstance(axis, str) else axis
        for axis in multiscale.get("axes", list("tczyx")[-ndim:])
    ]


def _ome_image(group: Any, ome: Json) -> Image:
    multiscale = ome["multiscales"][0]
    finest = multiscale["datasets"][0]
    array = group[finest["path"]]
    axes = _axes(multiscale, array.ndim)
    in_space = [axis.get("type") == "space" for axis in axes]
    rank = sum(in_space)
    if len(axes) != array.ndim or not 1 <= rank <= MAX_RANK or not all(in_space[-rank:]):
        raise ArgumentError(
            f"the input's axes are {axes}; there must be {array.ndim}, ending with 1 to 3 in space"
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
    return Image(
        array, rank, scale, translation, ome | {"multiscales": [multiscale | {"axes": axes}]}
    )


def open_image(location: str) -> Image:
    try:
        node = zarr.open(location, mode="r")
    except (FileNotFoundError, NotADirectoryError):
        raise ArgumentError(f"there is no Zarr store at {location}") from None
    if isinstance(node, zarr.Array):
        return _plain_image(node)
    ome = dict(node.attrs.get("ome", node.attrs))
    if "multiscales" not in ome:
        members = ", ".join(sorted(node.keys())[:10]) or "none"
        raise ArgumentError(
            f"{location} is a group but no OME-Zarr image; name one of its members ({members})"
        )
    if str(ome.get("version", "0.5"))[:3] > "0.5":
        raise ArgumentError(f"{location} is OME-Zarr {ome['version']}; up to 0.5 is supported")
    try:
        return _ome_image(node, ome)
    except (KeyError, IndexError, TypeError, AttributeError) as error:
        raise ArgumentError(f"the OME metadata of {location} is faulty: {error!r}") from None


def plain_attributes(grid: Grid) -> Json:
    return {"spacing": grid.spacing.tolist(), "origin": grid.origin.tolist()}


def output_axes(image: Image) -> list[Json]:
    if image.ome:
        return list(image.ome["multiscales"][0]["axes"])
    if not 2 <= image.array.ndim <= 5:
        raise ArgumentError(f"a pyramid is OME-Zarr, which has 2 to 5 axes, not {image.array.ndim}")
    return _axes({}, image.array.ndim)


def ome_attributes(image: Image, grids: list[Grid], method: str) -> Json:
    """Of version 0.4 in a store of Zarr format 2, and 0.5 in one of format 3."""

    def dataset(level: int, grid: Grid) -> Json:
        steps = {
            "scale": (image.scale, grid.spacing),
            "translation": (image.translation, grid.origin),
        }
        transformations = [
            {"type": kind, kind: [*old[: -image.rank].tolist(), *new.tolist()]}
            for kind, (old, new) in steps.items()
        ]
        return {"path": str(level), "coordinateTransformations": transformations}

    multiscale: Json = {
        "name": image.ome.get("multiscales", [{}])[0].get("name", "image"),
        "axes": output_axes(image),
        "datasets": [dataset(level, grid) for level, grid in enumerate(grids)],
        "type": method,
    }
    kept: Json = {key: image.ome[key] for key in ("omero", "image-label") if key in image.ome}
    if image.array.metadata.zarr_format == 2:
        return {"multiscales": [multiscale | {"version": "0.4"}], **kept}
    return {"ome": {"version": "0.5", "multiscales": [multiscale], **kept}}


def create_like(
    image: Image, path: str, grid: Grid, dtype: Any, chunks: Shape | None, names: list[str] | None
) -> Array:
    """With the input's format, compression, and unless `chunks` is given its chunks and shards."""
    model, rank = image.array, image.rank
    shape = (*model.shape[:-rank], *grid.shape)
    layout: Json = {"chunks": (*model.chunks[:-rank], *(chunks or model.chunks[-rank:]))}
    if model.shards and not chunks:
        layout["shards"] = model.shards
    else:
        layout["chunks"] = tuple(
            max(min(c, n), 1) for c, n in zip(layout["chunks"], shape, strict=True)
        )
    if model.metadata.zarr_format == 2:
        layout["chunk_key_encoding"] = {"name": "v2", "separator": "/"}
    else:
        layout["dimension_names"] = names or model.metadata.dimension_names
    return zarr.create_array(
        path,
        shape=shape,
        dtype=dtype,
        zarr_format=model.metadata.zarr_format,
        compressors=model.compressors or None,
        fill_value=0,
        **layout,
    )
