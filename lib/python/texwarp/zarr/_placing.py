"""Turns the flags into output grids and matrices, for an image and each of its label images."""

from argparse import Namespace
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._arrays.view import Floats, Shape
from .._errors import ArgumentError
from . import _grids as grids
from ._image import AlignedGrid, StoredImage
from ._messages import say
from ._ome import in_unit, metres_of


@dataclass(frozen=True)
class Placement:
    image: StoredImage
    # The output's grids, finest first.
    levels: list[AlignedGrid]
    # From upright points to the image's. It is the identity unless the image is deskewed.
    skew: Floats
    # From the output's points to upright ones.
    affine: Floats
    chunks: Shape | None


def _per_axis(values: list[Any], rank: int, flag: str) -> list[Any]:
    if len(values) not in (1, rank):
        raise ArgumentError(f"{flag} has {len(values)} numbers, but IN has {rank} axes in space")
    return values * (rank // len(values))


def _lengths(values: list[float], image: StoredImage, flag: str) -> Floats:
    """Converts a flag's lengths from each axis's own unit to the unit of the grid."""
    if len(values) == 1 and np.ptp(image.units):
        units = [axis.get("unit") for axis in image.axes[-image.rank :]]
        raise ArgumentError(f"IN's axes have the units {units}; give {flag} a number for each")
    return np.asarray(_per_axis(values, image.rank, flag) * image.units)


def _check_placing(image: StoredImage, name: str) -> None:
    if not (image.grid.spacing > 0).all() or not np.isfinite(image.grid.to_point()).all():
        raise ArgumentError(
            f"{name} has the spacing {image.scale.tolist()} and the origin "
            f"{image.translation.tolist()}; both must be finite, and the spacing positive"
        )


def _skew(image: StoredImage, flags: Namespace) -> Floats:
    if not flags.deskew:
        return np.eye(image.rank + 1)
    if image.rank != 3:
        raise ArgumentError(f"--deskew needs 3 axes in space, but IN has {image.rank}")
    if any(
        name in ("x", "y", "z") and name != due
        for name, due in zip(image.names, "zyx", strict=True)
    ):
        raise ArgumentError(f"--deskew needs the axes z, y, x, but IN has {image.names}")
    # Programs write a scale of 1 when they were given none.
    has_unit = any(axis.get("unit") for axis in image.axes[-image.rank :])
    has_spacing = flags.input_spacing or has_unit or (image.scale[-image.rank :] != 1).any()
    if not has_spacing:
        say(
            "warning",
            "IN has no spacing, so the stage's step is taken to be one pixel; "
            "give --input-spacing if it is not",
        )
    return grids.skew(image.grid, flags.deskew, 2 if flags.deskew_axis == "x" else 1)


def _affine(image: StoredImage, numbers: list[float] | None) -> Floats:
    rank = image.rank
    if not numbers:
        return np.eye(rank + 1)
    last_row, count = [0] * rank + [1], rank * (rank + 1)
    if len(numbers) < count or numbers[count:] not in ([], last_row):
        raise ArgumentError(
            f"--affine has {len(numbers)} numbers, but {rank} axes need {count}, "
            f"which only the row {last_row} may follow"
        )
    matrix = np.array(numbers[:count] + last_row, float).reshape(rank + 1, rank + 1)
    matrix[:-1, -1] *= image.units
    return matrix


def _moved(grid: AlignedGrid, skew: Floats, affine: Floats, flags: Namespace) -> AlignedGrid:
    if not (flags.deskew or flags.fit):
        return grid
    return grids.fitted(grid, skew @ affine, grids.upright_spacing(grid, skew))


def place_image(image: StoredImage, flags: Namespace) -> Placement:
    if flags.input_spacing:
        spacing = _lengths(flags.input_spacing, image, "--input-spacing")
        image = image.placed(spacing, image.grid.origin)
    _check_placing(image, "IN")
    skew, affine = _skew(image, flags), _affine(image, flags.affine)
    grid = _moved(image.grid, skew, affine, flags)
    if flags.spacing:
        grid = grids.respaced(grid, _lengths(flags.spacing, image, "--spacing"))
    if flags.size:
        grid = grids.resized(grid, _per_axis(flags.size, image.rank, "--size"))
    chunks = flags.chunks and tuple(_per_axis(flags.chunks, image.rank, "--chunks"))
    if flags.pyramid is None:
        levels = grids.coarsened(grid, image.level_factors)
    else:
        chunk = chunks or image.array.chunks[-image.rank :]
        levels = grids.pyramid(grid, flags.pyramid or None, chunk)
    return Placement(image, levels, skew, affine, chunks)


def _axes_in(image: StoredImage, label: StoredImage, name: str) -> list[int]:
    """For each spatial axis of the label image, the index of the image's matching axis."""
    if len(set(label.names) & set(image.names)) == label.rank:
        return [image.names.index(each) for each in label.names]
    if label.rank != image.rank:
        raise ArgumentError(f"{name} has the axes {label.names}, but IN has {image.names}")
    return list(range(image.rank))


def _beside(
    label: StoredImage, name: str, axes: list[int], stored: StoredImage, image: StoredImage
) -> StoredImage:
    """Returns `label` in the unit of `image`. If --input-spacing changed `stored` into `image`, the
    label image is rescaled with it."""
    own, theirs = label.axes[-label.rank :], image.axes[-image.rank :]
    ratios = [in_unit(axis, metres_of(theirs[a])) for axis, a in zip(own, axes, strict=True)]
    label = replace(label, units=ratios * image.units[axes])
    grid, old, new = label.grid, stored.grid.of_axes(axes), image.grid.of_axes(axes)
    is_same = np.array_equal(grid.to_point(), old.to_point())
    # Programs write a scale of 1 when they were given none.
    is_unplaced = (label.scale[-label.rank :] == 1).all() and not grid.origin.any()
    covers = all(n in (1, m) for n, m in zip(grid.shape, old.shape, strict=True))
    if is_unplaced and covers and not is_same:
        say("note", f"{name} has IN's shape and no scale of its own, so it gets IN's")
    if is_same or (is_unplaced and covers):
        return label.placed(new.spacing, new.origin)
    if stored is image:
        return label
    stretch = new.spacing / old.spacing
    return label.placed(grid.spacing * stretch, new.origin + (grid.origin - old.origin) * stretch)


def place_label(
    label: StoredImage, name: str, stored: StoredImage, placement: Placement, flags: Namespace
) -> Placement:
    """Places a label image in the output. It gets the image's output grid if --spacing or --size is
    given, and otherwise keeps its own spacing."""
    axes = _axes_in(placement.image, label, name)
    label = _beside(label, name, axes, stored, placement.image)
    _check_placing(label, name)
    # If the label image lacks an axis, or has one sample on it where the image has more, its labels
    # apply along the whole of that axis.
    is_flat = (np.array(label.grid.shape) == 1) & (np.take(stored.grid.shape, axes) > 1)
    kept = np.compress(~is_flat, axes)
    if np.delete((placement.skew @ placement.affine)[kept, :-1], kept, axis=1).any():
        raise ArgumentError(f"{name} lacks an axis of IN that is turned into those which it has")
    skew, affine = (
        each[np.ix_([*axes, -1], [*axes, -1])] for each in (placement.skew, placement.affine)
    )
    flat = np.flatnonzero(is_flat)
    skew[flat] = affine[flat] = np.eye(len(skew))[flat]
    own, grid = _moved(label.grid, skew, affine, flags), placement.levels[0].of_axes(axes)
    takes_own = is_flat | (not flags.spacing and not flags.size)
    grid = grids.grid_of(
        np.where(takes_own, own.shape, grid.shape),
        np.where(takes_own, own.spacing, grid.spacing),
        np.where(takes_own, own.origin, grid.origin),
    )
    factors = [np.where(is_flat, 1, each[axes]) for each in grids.factors_of(placement.levels)]
    chunks = placement.chunks and tuple(placement.chunks[a] for a in axes)
    return Placement(label, grids.coarsened(grid, factors), skew, affine, chunks)
