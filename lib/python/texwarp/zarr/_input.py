"""Opens the input: a Zarr array, or an OME-Zarr image with its labels."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import zarr

from .._arrays.view import MAX_RANK, Array
from .._errors import ArgumentError, Error
from ._image import KINDS, Json, StoredImage, axis_names, checked_array, vector
from ._messages import say
from ._ome import metadata_of, ome_image, other_attributes

# The attributes that place a plain array, and what other programs call them.
SYNONYMS = {"spacing": ["voxel_size", "resolution"], "origin": ["offset"]}


@dataclass(frozen=True)
class Input:
    image: StoredImage
    # The label images, keyed by their paths in the group `labels`.
    labels: dict[str, StoredImage] = field(default_factory=dict)
    # The OME metadata and the other attributes of that group.
    labels_ome: Json = field(default_factory=dict)
    labels_others: Json = field(default_factory=dict)

    @property
    def array_paths(self) -> list[str]:
        return [path for each in (self.image, *self.labels.values()) for path in each.array_paths]


def placing_keys(array: Array, rank: int, key: str) -> list[str]:
    """The names of the attributes of `array` that hold `key`, which is "spacing" or "origin"."""

    def is_vector(value: object) -> bool:
        return isinstance(value, list | tuple) and len(value) == rank

    synonyms = [name for name in SYNONYMS[key] if is_vector(array.attrs.get(name))]
    return [key] * (key in array.attrs) + synonyms


def _plain_image(array: Array) -> StoredImage:
    names = [name.lower() for name in axis_names(array)]
    named = max((a + 1 for a, name in enumerate(names) if name in KINDS), default=0)
    if named == array.ndim or {"x", "y", "z"} & set(names[:named]):
        raise ArgumentError(
            f"the input's axes are {axis_names(array)}; time and channels must precede space"
        )
    rank = min(array.ndim - named, MAX_RANK)
    scale, translation = np.ones(array.ndim), np.zeros(array.ndim)
    for key, numbers in (("spacing", scale), ("origin", translation)):
        for name in placing_keys(array, rank, key)[:1]:
            numbers[-rank:] = vector(array.attrs[name], rank, f"the attribute {name}")
    return StoredImage(array, scale, translation, np.ones(rank))


@contextlib.contextmanager
def _naming_faults(location: str) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise ArgumentError(f"there is no Zarr store at {location}") from None
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        if isinstance(error, Error):
            raise
        raise ArgumentError(f"the metadata of {location} is faulty: {error!r}") from None


def _labels(group: Any, location: str, folder: Path | None) -> dict[str, StoredImage]:
    """Opens the label images: those that the group lists, and any others in its local `folder`."""
    listed = metadata_of(group).get("labels", [])
    if not isinstance(listed, list):
        raise ArgumentError(f"{location} has the labels {listed!r}; they must be a list of names")
    present = sorted(path.name for path in folder.glob("*/")) if folder else []
    labels = {}
    for name in dict.fromkeys(listed + present):
        with _naming_faults(f"{location}/{name}"):
            member = group.get(name)
            if member is None and name in listed:
                say("warning", f"{location} lists {name}, which is not there")
            elif member is not None and (name in listed or "multiscales" in metadata_of(member)):
                path = member.path.removeprefix(f"{group.path}/")
                labels[path] = ome_image(member, f"{location}/{name}")
    return labels


def open_input(location: str, folder: Path | None) -> Input:
    """Opens the store at `location`. `folder` is its local folder, or None if it has none."""
    with _naming_faults(location):
        node = zarr.open(location, mode="r")
        if isinstance(node, zarr.Array):
            return Input(_plain_image(checked_array(node)))
        if node.metadata.consolidated_metadata is not None:
            # Consolidated metadata is often older than the labels, and would not list them.
            node = zarr.open_group(node.store_path, mode="r", use_consolidated=False)
        if "multiscales" not in metadata_of(node):
            members = ", ".join(sorted(node.keys())[:10]) or "none"
            raise ArgumentError(
                f"{location} is a group but no OME-Zarr image; name one of its members ({members})"
            )
        image, group = ome_image(node, location), node.get("labels")
        if not isinstance(group, zarr.Group):
            return Input(image)
        labels = _labels(group, f"{location}/labels", folder and folder / "labels")
        return Input(image, labels, metadata_of(group), other_attributes(group))


def left_out(source: Input, folder: Path | None) -> list[str]:
    """What an OME-Zarr image's group holds besides its first pyramid and its labels."""
    if not source.image.ome:
        return []
    first, *more = source.image.ome["multiscales"]
    taken = {level["path"].strip("/").split("/")[0] for level in first["datasets"]}
    taken |= {"labels"} if source.labels_ome or source.labels else set()
    others = {path.name for path in folder.glob("*/")} if folder else set()
    others |= {level["path"] for each in more for level in each["datasets"]}
    return sorted(name for name in others - taken if not name.endswith(".partial"))
