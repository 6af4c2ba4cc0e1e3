"""Converts between texwarp's transform objects and the tuples that the extension module uses.
Points here are (x, y, z) in LPS."""

import os
from typing import Any

import numpy as np

from .._affine import Affine
from .._arrays.places import is_instance
from .._arrays.transfer import real_view, to_host
from .._errors import ArgumentTypeError, UnsupportedError
from .._geometry import Geometry
from .._transforms import BSplineDeformation, CoordinateMap, DisplacementField, Step, steps_of
from ._native import five_axes, is_file_name, with_axes
from ._scan import geometry_of, homogeneous

FIELDS = {kind.__name__: kind for kind in (DisplacementField, CoordinateMap, BSplineDeformation)}


def step_of(rank: int, kind: str, samples: Any, rows: Any) -> Step:
    if samples is None:
        return Affine(homogeneous(rows)[np.ix_(*[[*range(rank), 3]] * 2)])
    return FIELDS[kind](with_axes(samples, "xyz"[:rank] + "c"), geometry_of(samples, rank, rows))


def rows_of(matrix: Any) -> Any:
    """Embeds a homogeneous matrix of any rank in a 3-D one, and returns its top three rows."""
    rank, whole = len(matrix) - 1, np.eye(4)
    whole[np.ix_(*[[*range(rank), 3]] * 2)] = matrix
    return whole[:3].tolist()


def parts_of(step: Any) -> tuple[str, Any, int, Any]:
    if isinstance(step, Affine) and step.matrix.ndim == 2:
        return "Affine", None, len(step.matrix) - 1, rows_of(step.matrix)
    for name, kind in FIELDS.items():
        if isinstance(step, kind):
            view = real_view(step.field, "field")
            field = np.moveaxis(to_host(view, view.dtype), step.channel_axis, -1)
            grid = step.geometry or Geometry(field.shape[:-1])
            rank = len(grid.shape)
            return name, five_axes(field, "xyz"[:rank] + "c"), rank, rows_of(grid.affine)
    raise ArgumentTypeError(
        f"transforms holds a {type(step).__name__}; it takes the names of files, SimpleITK's "
        "transforms, and texwarp's Affine and fields in LPS. A bare matrix does not say which "
        "coordinates it is in"
    )


def from_sitk(transform: Any) -> list[Step]:
    from ..sitk._transforms import steps_of as sitk_steps

    steps = sitk_steps(transform)
    if steps is None:
        raise UnsupportedError(
            f"{transform.GetName()} is supported only as a file; write it to one"
        )
    # These steps take points in NumPy's order (z, y, x), so reverse the axes around them.
    reverse = Affine.from_linear(np.eye(transform.GetDimension())[::-1])
    return [reverse, *steps, reverse]


def native_transforms(transforms: Any) -> list[Any]:
    """Converts each transform to a file name as -t takes it, or to a list of `parts_of` tuples."""
    entries: list[Any] = []
    for each in steps_of(transforms):
        if is_file_name(each):
            entries.append(os.fsdecode(each))
        else:
            steps = from_sitk(each) if is_instance(each, "SimpleITK", "Transform") else [each]
            entries.append([parts_of(step) for step in steps])
    return entries
