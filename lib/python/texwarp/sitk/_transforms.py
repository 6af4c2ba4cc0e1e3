"""Converts SimpleITK's grids and transforms to texwarp's, reversing (x, y, z) to NumPy's order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import SimpleITK

from .._affine import Affine
from .._errors import ArgumentError
from .._geometry import Geometry
from .._transforms import BSplineDeformation, DisplacementField, Step

# SimpleITK's own annotations are partial.
sitk: Any = SimpleITK
# SimpleITK presents a transform that it has no class for as a composite that contains itself, so
# the recursion needs a limit.
DEEPEST_NESTING = 8


def geometry_from(
    size: Sequence[int],
    origin: Sequence[float],
    spacing: Sequence[float],
    direction: Sequence[float],
) -> Geometry:
    rank = len(size)
    if len(direction) not in (0, rank * rank):
        raise ArgumentError(f"the direction has {len(direction)} numbers; it needs {rank * rank}")
    matrix = np.reshape(direction, (rank, rank))[::-1, ::-1] if len(direction) else None
    return Geometry(size[::-1], spacing[:rank][::-1], origin[:rank][::-1], matrix)


def geometry_of(image: Any) -> Geometry:
    return geometry_from(
        image.GetSize(), image.GetOrigin(), image.GetSpacing(), image.GetDirection()
    )


def field_of(image: Any) -> DisplacementField:
    return DisplacementField(sitk.GetArrayFromImage(image)[..., ::-1], geometry_of(image))


def chain_of(transform: Any, grid: Geometry) -> list[Step]:
    """Converts `transform` to texwarp's steps. If texwarp has no equivalent, SimpleITK evaluates it
    as a displacement field on `grid`."""
    rank = len(grid.shape)
    if transform is None or transform.GetTransformEnum() == sitk.sitkIdentity:
        return []
    if transform.GetDimension() != rank:
        raise ArgumentError(
            f"the transform has {transform.GetDimension()} dimensions, but the image has {rank}"
        )
    steps = steps_of(transform)
    if steps is not None:
        return steps
    field = sitk.TransformToDisplacementField(
        transform,
        sitk.sitkVectorFloat64,
        grid.shape[::-1],
        grid.origin[::-1].tolist(),
        grid.spacing[::-1].tolist(),
        grid.direction[::-1, ::-1].ravel().tolist(),
    )
    return [field_of(field)]


def steps_of(transform: Any, depth: int = 0) -> list[Step] | None:
    if transform.IsLinear():
        return [affine_of(transform)]
    transform = transform.Downcast()
    if isinstance(transform, sitk.CompositeTransform) and depth < DEEPEST_NESTING:
        return steps_of_members(transform, depth + 1)
    if isinstance(transform, sitk.DisplacementFieldTransform):
        linear = is_interpolated_linearly(transform)
        return [field_of(transform.GetDisplacementField())] if linear else None
    if isinstance(transform, sitk.BSplineTransform) and transform.GetOrder() == 3:
        images = transform.GetCoefficientImages()
        control_points = np.stack([sitk.GetArrayFromImage(each) for each in images[::-1]], -1)
        return [BSplineDeformation(control_points, geometry_of(images[0]))]
    return None


def steps_of_members(composite: Any, depth: int) -> list[Step] | None:
    chain: list[Step] = []
    # The member that was added last acts first.
    for n in reversed(range(composite.GetNumberOfTransforms())):
        try:
            member = composite.GetNthTransform(n)
        except (KeyError, TypeError):
            # SimpleITK can apply some kinds of transform that it cannot return as objects.
            return None
        steps = steps_of(member, depth)
        if steps is None:
            return None
        chain += steps
    return chain


def affine_of(transform: Any) -> Affine:
    """Recovers the matrix by transforming points, which works for any parametrisation."""
    rank = transform.GetDimension()
    # A power of two so large that the offset is lost in rounding, so the matrix comes out exact.
    far = 2.0**100
    columns = [transform.TransformPoint(point) for point in (far * np.eye(rank)).tolist()]
    offset = np.array(transform.TransformPoint((0.0,) * rank))
    return Affine.from_linear(((columns - offset) / far).T[::-1, ::-1], offset[::-1])


def is_interpolated_linearly(transform: Any) -> bool:
    """SimpleITK can set a field's interpolator, but shows it only in the transform's text."""
    return "NearestNeighbor" not in str(transform)
