"""Creates the output's arrays, and says in their attributes where the grids lie."""

from typing import Any

import numpy as np
import zarr

from ._errors import ArgumentError
from ._view import Array, Shape
from ._zarr_input import KINDS, Grid, Image, Json, axis_names


def plain_attributes(grid: Grid) -> Json:
    return {"spacing": grid.spacing.tolist(), "origin": grid.origin.tolist()}


def output_axes(image: Image) -> list[Json]:
    if image.ome:
        return list(image.ome["multiscales"][0]["axes"])
    names, carried = axis_names(image.array), image.array.ndim - image.rank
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


def chunk_layout(image: Image, grid: Grid, chunks: Shape | None) -> Json:
    model, rank = image.array, image.rank
    shape = (*model.shape[:-rank], *grid.shape)
    layout: Json = {"chunks": (*model.chunks[:-rank], *(chunks or model.chunks[-rank:]))}
    if model.shards and not chunks:
        layout["shards"] = model.shards
    else:
        layout["chunks"] = tuple(
            max(min(c, n), 1) for c, n in zip(layout["chunks"], shape, strict=True)
        )
    return layout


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
    layout = chunk_layout(image, grid, chunks)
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
