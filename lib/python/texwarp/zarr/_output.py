"""Creates the output's arrays, and says in their attributes where the grids lie."""

from pathlib import Path
from typing import Any

import numpy as np
import zarr

from .._arrays.view import Shape
from .._errors import ArgumentError
from ._image import KINDS, AlignedGrid, Json, StoredImage, axis_names
from ._input import SYNONYMS, placing_keys

# The filters of Zarr format 2 that change no value. Only these are copied to the output.
CHECKSUMS = "adler32", "crc32", "crc32c", "fletcher32", "jenkins_lookup3"


def plain_attributes(image: StoredImage, grid: AlignedGrid) -> Json:
    placing = {"spacing": grid.spacing.tolist(), "origin": grid.origin.tolist()}
    return placing | {
        name: numbers
        for key, numbers in placing.items()
        for name in placing_keys(image.array, image.rank, key)
    }


def output_axes(image: StoredImage) -> list[Json]:
    if image.ome:
        return image.axes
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


def _display_settings(image: StoredImage, grid: AlignedGrid) -> Json:
    """Rescales OMERO's `defaultZ`, the plane that a viewer shows first, to the new grid."""
    match image.ome:
        case {"omero": {"rdefs": {"defaultZ": int(plane)} as first} as omero} if "z" in image.names:
            z = image.names.index("z")
            old, new = image.grid.shape[z], grid.shape[z]
            plane = min(max((2 * plane + 1) * new // (2 * old), 0), new - 1)
            return {"omero": omero | {"rdefs": first | {"defaultZ": plane}}}
    return {}


def image_metadata(image: StoredImage, grids: list[AlignedGrid], method: str) -> Json:
    def dataset(level: int, grid: AlignedGrid) -> Json:
        placed = image.placed(grid.spacing, grid.origin)
        steps = {"scale": placed.scale, "translation": placed.translation}
        transformations = [{"type": kind, kind: each.tolist()} for kind, each in steps.items()]
        return {"path": str(level), "coordinateTransformations": transformations}

    # Drop the stale keys: the datasets hold all transformations, and `metadata` describes how the
    # input's pyramid was made.
    outdated = ["coordinateTransformations", "version", *["metadata"] * (len(grids) > 1)]
    old: Json = image.ome.get("multiscales", [{"name": "image"}])[0]
    multiscale = {key: value for key, value in old.items() if key not in outdated} | {
        "axes": output_axes(image),
        "datasets": [dataset(level, grid) for level, grid in enumerate(grids)],
        "type": method,
    }
    if image.array.metadata.zarr_format == 2:
        multiscale["version"] = "0.4"
    return image.ome | {"multiscales": [multiscale]} | _display_settings(image, grids[0])


def write_group(store: Path, path: str, zarr_format: int, ome: Json, others: Json) -> None:
    """Writes a group's metadata as OME-Zarr 0.4 in Zarr format 2, or as 0.5 in format 3."""
    group = zarr.open_group(store, path=path, mode="a", zarr_format=zarr_format)
    group.attrs.update(others | (ome if zarr_format == 2 else {"ome": ome | {"version": "0.5"}}))


def can_hold(dtype: Any, fill_value: Any) -> bool:
    """Whether `dtype` can hold `fill_value`. A floating-point type may round it. Zarr format 2
    allows a fill value of None."""
    if fill_value is None:
        return True
    value = np.asarray(fill_value)
    with np.errstate(all="ignore"):
        cast = (value if dtype.kind == "c" else value.real).astype(dtype)
    if dtype.kind in "fc":
        return bool(np.isfinite(cast) == np.isfinite(value))
    return bool(cast == value)


def layout_of(image: StoredImage, grid: AlignedGrid, chunks: Shape | None) -> Json:
    """The shape, chunks and shards of an output; by default the input's chunks and shards."""
    model, rank = image.array, image.rank
    shape = (*model.shape[:-rank], *grid.shape)
    if model.shards and not chunks:
        return {"shape": shape, "chunks": model.chunks, "shards": model.shards}
    wanted = (*model.chunks[:-rank], *(chunks or model.chunks[-rank:]))
    return {"shape": shape, "chunks": tuple(map(min, wanted, shape))}


def create_like(
    image: StoredImage,
    path: Path,
    grid: AlignedGrid,
    dtype: Any,
    chunks: Shape | None,
    names: list[str] | None,
) -> None:
    """Creates an array with the input's format, compression and attributes, and its fill value if
    `dtype` can hold that."""
    model, layout = image.array, layout_of(image, grid, chunks)
    fill_value = model.fill_value if can_hold(dtype, model.fill_value) else 0
    if model.metadata.zarr_format == 2:
        layout["chunk_key_encoding"] = {"name": "v2", "separator": "/"}
        layout["filters"] = [each for each in model.filters if each.codec_id in CHECKSUMS] or None
    else:
        layout["dimension_names"] = names or model.metadata.dimension_names
    placing = [name for key in SYNONYMS for name in placing_keys(model, image.rank, key)]
    zarr.create_array(
        path,
        dtype=dtype,
        zarr_format=model.metadata.zarr_format,
        compressors=model.compressors or None,
        fill_value=None if fill_value is None else dtype.type(fill_value),
        attributes={k: v for k, v in model.attrs.items() if k not in placing},
        **layout,
    )
