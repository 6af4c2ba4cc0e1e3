"""Reads the metadata of an OME-Zarr image, up to version 0.5.

The package ome-zarr-models cannot take its place. It refuses the versions before 0.4 and axes that
have no type, which are read here, and importing it would add 0.2 s to every job and worker.
"""

import itertools
import re
from typing import Any

import numpy as np

from .._arrays.view import MAX_RANK, Floats
from .._errors import ArgumentError
from ._image import KINDS, Json, StoredImage, checked_array, vector

OME_KEYS = "multiscales", "omero", "image-label", "labels"

_PREFIXES = {"yocto": -24, "zepto": -21, "atto": -18, "femto": -15, "pico": -12, "nano": -9}
_PREFIXES |= {"micro": -6, "milli": -3, "centi": -2, "deci": -1, "": 0, "hecto": 2, "kilo": 3}
_PREFIXES |= {"mega": 6, "giga": 9, "tera": 12, "peta": 15, "exa": 18, "zetta": 21, "yotta": 24}
# The specification's units of length, and the short forms that programs write in their place.
METRES = {f"{prefix}meter": 10.0**power for prefix, power in _PREFIXES.items()}
METRES |= {"angstrom": 1e-10, "inch": 0.0254, "foot": 0.3048, "yard": 0.9144, "mile": 1609.344}
METRES |= {"parsec": 3.0856775814913673e16, "nm": 1e-9, "mm": 1e-3, "cm": 1e-2, "m": 1.0}
METRES |= dict.fromkeys(["micron", "um", "\N{MICRO SIGN}m", "\N{GREEK SMALL LETTER MU}m"], 1e-6)


def metres_of(axis: Json) -> float | None:
    unit = str(axis.get("unit")).lower().removesuffix("s").replace("metre", "meter")
    return METRES.get(unit)


def in_unit(axis: Json, metres: float | None) -> float:
    """The length of the axis's unit, in a unit `metres` long. It is 1 if either is unknown."""
    own = metres_of(axis)
    # The rounding makes a power of ten exact.
    return float(f"{own / metres:.12g}") if own and metres else 1.0


def metadata_of(group: Any) -> Json:
    """A group's OME metadata. Version 0.5 has it under "ome", and earlier ones at the top level."""
    return dict(group.attrs.get("ome", {k: v for k, v in group.attrs.items() if k in OME_KEYS}))


def other_attributes(group: Any) -> Json:
    taken = ("ome", "multiscales") if "ome" in group.attrs else OME_KEYS
    return {key: value for key, value in group.attrs.items() if key not in taken}


def _axes(multiscale: Json, ndim: int) -> list[Json]:
    """The axes, with their types filled in where possible. Before version 0.4 axes were bare names
    or absent, and since then a type is only recommended."""
    axes = []
    for given in multiscale.get("axes", list("tczyx")[-ndim:]):
        axis = {"name": given} if isinstance(given, str) else given
        name = axis["name"].lower()
        usual = KINDS.get(
            name, "space" if isinstance(given, str) or name in ("x", "y", "z") else None
        )
        axes.append(axis | {"type": usual} if usual and not axis.get("type") else axis)
    return axes


def _rank(axes: list[Json], ndim: int) -> int:
    in_space = [axis.get("type") == "space" for axis in axes]
    rank = sum(in_space)
    # An axis named x, y or z that is not among the spatial axes must have a misspelt type.
    strays = {"x", "y", "z"} & {axis["name"].lower() for axis in axes[:-rank]}
    if len(axes) != ndim or not 1 <= rank <= MAX_RANK or not all(in_space[-rank:]) or strays:
        raise ArgumentError(
            f"the input's axes are {axes}; there must be {ndim}, ending with 1 to 3 of the "
            "type 'space', which x, y and z must have"
        )
    return rank


def _placing(group: Any, multiscale: Json, level: Json, ndim: int) -> tuple[Floats, Floats]:
    """The scale and translation of a level, composed with those of the whole pyramid."""
    scale, translation = np.ones(ndim), np.zeros(ndim)
    for holder in (level, multiscale):
        for step in holder.get("coordinateTransformations") or []:
            kind = step["type"]
            if kind == "identity":
                continue
            if kind not in ("scale", "translation"):
                raise ArgumentError(f"the input has a coordinate transformation of type {kind}")
            # The numbers may be in an array of their own.
            is_stored = kind not in step and "path" in step
            given = group[step["path"]][: ndim + 1].tolist() if is_stored else step.get(kind)
            numbers = vector(given, ndim, f"the input's {kind}")
            if kind == "scale":
                scale, translation = scale * numbers, translation * numbers
            else:
                translation += numbers
    return scale, translation


def _factors(group: Any, multiscale: Json, pair: tuple[Json, Json], ndim: int) -> Floats:
    finer, coarser = (_placing(group, multiscale, level, ndim)[0] for level in pair)
    ratios = coarser / finer
    if not (np.isfinite(ratios).all() and (ratios > 1).any()):
        # The scales do not give the factors, as before version 0.4, so use the arrays' shapes.
        ratios = np.divide(*(checked_array(group[level["path"]]).shape for level in pair))
    # Halving an odd length gives a little more or less than 2, and some write that as the scale.
    whole = np.floor(ratios + 0.5)
    return np.asarray(np.where(abs(ratios - whole) <= 0.34, whole, ratios).clip(1))


def ome_image(group: Any, location: str) -> StoredImage:
    """Opens the finest level of an OME-Zarr image. `location` names the image in errors."""
    ome = metadata_of(group)
    # Up to version 0.4, each multiscale had its own version number.
    version = str(ome.get("version") or ome["multiscales"][0].get("version", "0.5"))
    if [int(part) for part in re.findall("[0-9]+", version)[:2]] > [0, 5]:
        raise ArgumentError(f"{location} is OME-Zarr {version}; up to 0.5 is supported")
    multiscale, *more = ome["multiscales"]
    levels = multiscale["datasets"]
    array = checked_array(group[levels[0]["path"]])
    axes = _axes(multiscale, array.ndim)
    space = axes[-_rank(axes, array.ndim) :]
    metres = next(filter(None, map(metres_of, reversed(space))), None)
    return StoredImage(
        array,
        *_placing(group, multiscale, levels[0], array.ndim),
        units=np.array([in_unit(axis, metres) for axis in space]),
        ome=ome | {"multiscales": [multiscale | {"axes": axes}, *more]},
        others=other_attributes(group),
        array_paths=[
            f"{group.path}/{level['path']}".strip("/")
            for each in ome["multiscales"]
            for level in each["datasets"]
        ],
        level_factors=[
            _factors(group, multiscale, pair, array.ndim)[-len(space) :]
            for pair in itertools.pairwise(levels)
        ],
    )
