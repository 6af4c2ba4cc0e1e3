"""Reads and writes what a Zarr array or an OME-Zarr image says about its grid."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import zarr

from ._errors import ArgumentError
from ._geometry import Floats
from ._view import MAX_RANK, Array, Shape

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


def _axis_names(array: Array) -> list[str]:
    """Empty for an axis that has none. Format 2 has them in an attribute of xarray's."""
    names = getattr(array.metadata, "dimension_names", None) or array.attrs.get("_ARRAY_DIMENSIONS")
    if not isinstance(names, list | tuple) or len(names) != array.ndim:
        return [""] * array.ndim
    return [str(name or "") for name in names]


def _plain_image(array: Array) -> Image:
    if array.ndim == 0:
        raise ArgumentError("the input is an array with no axes")
    names = [name.lower() for name in _axis_names(array)]
    named = max((a + 1 for a, name in enumerate(names) if name in KINDS), default=0)
    if named == array.ndim or {"x", "y", "z"} & set(names[:named]):
        raise ArgumentError(
            f"the input's axes are {_axis_names(array)}; time and channels must precede space"
        )
    rank = min(array.ndim - named, MAX_RANK)
    carried = array.ndim - rank
    spacing = _vector(array.attrs.get("spacing", [1] * rank), rank, "the attribute spacing")
    origin = _vector(array.attrs.get("origin", [0] * rank), rank, "the attribute origin")
    return Image(array, rank, np.r_[[1.0] * carried, spacing], np.r_[[0.0] * carried, origin], {})


def _axes(multiscale: Json, ndim: int) -> list[Json]:
    """Before version 0.4 they were names, or not given."""
    return [
        {"name": axis, "type": KINDS.get(axis, "space")} if isinstance(axis, str) else axis
        for axis in multiscale.get("axes", list("tczyx")[-ndim:])
    ]


def _ome_image(group: Any, ome: Json) -> Image:
    multiscale = ome["multiscales"][0]
    finest = multiscale["datasets"][0]
    array = group[finest["path"]]
    paths = [level["path"].strip("/") for each in ome["multiscales"] for level in each["datasets"]]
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
    ome = ome | {"multiscales": [multiscale | {"axes": axes}]}
    others = {key: value for key, value in group.attrs.items() if key not in ("ome", "multiscales")}
    return Image(array, rank, scale, translation, ome, paths, others)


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
    names, carried = _axis_names(image.array), image.array.ndim - image.rank
    if image.rank < 2 or carried > 2:
        raise ArgumentError(
            "a pyramid is OME-Zarr, which has 2 or 3 axes in space and up to 2 others, "
            f"not {image.rank} and {carried}"
        )
    usual = ["time", "channel"][2 - carried :]
    kinds = [KINDS.get(name.lower(), kind) for name, kind in zip(names, usual, strict=False)]
    if carried == 2 and kinds != usual:
        raise ArgumentError(f"a pyramid is OME-Zarr, which has time before channels, not {names}")
    if not all(names) or len(set(names)) < len(names):
        names = [kind[0] for kind in kinds] + list("zyx")[-image.rank :]
    kinds += ["space"] * image.rank
    return [{"name": name, "type": kind} for name, kind in zip(names, kinds, strict=True)]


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
        return image.others | {"multiscales": [multiscale | {"version": "0.4"}], **kept}
    return image.others | {"ome": {"version": "0.5", "multiscales": [multiscale], **kept}}


def can_hold(dtype: Any, fill_value: Any) -> bool:
    """A floating-point type may round it. Format 2 allows None."""
    if fill_value is None:
        return True
    value = np.asarray(fill_value)
    with np.errstate(all="ignore"):
        cast = (value if dtype.kind == "c" else value.real).astype(dtype)
    if dtype.kind in "fc":
        return bool(np.isfinite(cast) == np.isfinite(value))
    return bool(cast == value)


def create_like(
    image: Image,
    path: str,
    grid: Grid,
    dtype: Any,
    fill_value: Any,
    chunks: Shape | None,
    names: list[str] | None,
) -> Array:
    """With the input's format, compression, attributes, and by default its chunks and shards."""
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
        fill_value=None if fill_value is None else dtype.type(fill_value),
        attributes={k: v for k, v in model.attrs.items() if k not in plain_attributes(grid)},
        **layout,
    )
