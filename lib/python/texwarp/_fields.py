"""Evaluates a transform without an image: at points, as a displacement field, as its inverse, or as
its Jacobian determinant."""

from collections.abc import Callable, Sequence
from typing import Any, TypedDict, Unpack, overload

import numpy as np

from . import _core
from ._arrays.kinds import Given, Kind
from ._arrays.places import HOST, dtype_of
from ._arrays.results import Result, place_for
from ._arrays.transfer import real_view, run, table_of
from ._arrays.view import MAX_RANK, Array
from ._errors import ArgumentError
from ._geometry import Geometry
from ._layout import Layout
from ._outside_graphs import outside_graphs
from ._transforms import Chain, DisplacementField, Transform, TransformOf


class FieldOptions(TypedDict, total=False):
    dtype: Any
    device: Any
    threads: int


@outside_graphs
def transform_points(
    transform: Transform, points: Given[Kind], *, device: Any = "auto", threads: int = 0
) -> Kind:
    """Applies a transform, or a list of transforms, to points of shape (..., ndim).

    >>> transform_points(texwarp.Affine.translation([1, 2]), [[0, 0], [5, 5]])
    array([[1., 2.],
           [6., 7.]])
    """
    return at_points(_core.transform_points, transform, points, device, threads)


@outside_graphs
def inverse_points(
    transform: Transform, points: Given[Kind], *, device: Any = "auto", threads: int = 0
) -> Kind:
    """Finds the points that a transform, or a list of transforms, maps to `points`.

    Where a warp folds there are several solutions, and one of them is returned. Where none is
    found, the result is NaN. A displacement drops to zero at the edge of its field, which can leave
    a gap that no point maps to. There the displacement at the edge is taken to continue outward.

    >>> inverse_points(texwarp.DisplacementField([[0.0], [1.0], [2.0]]), [[3.0]])
    array([[1.5]])
    """
    return at_points(_core.inverse_points, transform, points, device, threads)


@overload
def displacement_field(
    transform: TransformOf[Kind], grid: Geometry | Sequence[int], **options: Unpack[FieldOptions]
) -> DisplacementField[Kind]: ...
@overload
def displacement_field(
    transform: Transform, grid: Geometry | Sequence[int], **options: Unpack[FieldOptions]
) -> DisplacementField: ...
@outside_graphs
def displacement_field(
    transform: Transform,
    grid: Geometry | Sequence[int],
    *,
    dtype: Any = None,
    device: Any = "auto",
    threads: int = 0,
) -> DisplacementField:
    """Evaluates a transform, or a list of transforms, as one displacement field on `grid`.

    `grid` is a shape or a `Geometry`. The result's array is of the same kind as the transform's
    fields, or a NumPy array if it has none. Unless `dtype` is given, it is float32 if the transform
    has fields and all are float32, and otherwise float64.

    >>> displacement_field(texwarp.Affine.scaling([2]), (3,)).field.ravel()
    array([0., 1., 2.])
    """
    return DisplacementField(
        *on_grid(_core.displacement_field, "c", transform, grid, dtype, device, threads)
    )


@overload
def inverse_field(
    transform: TransformOf[Kind], grid: Geometry | Sequence[int], **options: Unpack[FieldOptions]
) -> DisplacementField[Kind]: ...
@overload
def inverse_field(
    transform: Transform, grid: Geometry | Sequence[int], **options: Unpack[FieldOptions]
) -> DisplacementField: ...
@outside_graphs
def inverse_field(
    transform: Transform,
    grid: Geometry | Sequence[int],
    *,
    dtype: Any = None,
    device: Any = "auto",
    threads: int = 0,
) -> DisplacementField:
    """Evaluates the inverse of a transform, as `inverse_points` finds it, as a displacement field.

    `grid` lies in the space that the transform maps to. The rest is as for `displacement_field`.

    >>> inverse_field(texwarp.Affine.scaling([2]), (3,)).field.ravel()
    array([ 0. , -0.5, -1. ])
    """
    return DisplacementField(
        *on_grid(_core.inverse_field, "c", transform, grid, dtype, device, threads)
    )


@overload
def jacobian_determinant(
    transform: TransformOf[Kind], grid: Geometry | Sequence[int], **options: Unpack[FieldOptions]
) -> Kind: ...
@overload
def jacobian_determinant(
    transform: Transform, grid: Geometry | Sequence[int], **options: Unpack[FieldOptions]
) -> Array: ...
@outside_graphs
def jacobian_determinant(
    transform: Transform,
    grid: Geometry | Sequence[int],
    *,
    dtype: Any = None,
    device: Any = "auto",
    threads: int = 0,
) -> Array:
    """The determinant of the transform's Jacobian at each point of `grid`.

    This is the volume in the input that one unit of output volume corresponds to. It is negative
    where the transform mirrors or folds. Multiply a resampled density by its absolute value to
    preserve the total. The result's kind and dtype are chosen as for `displacement_field`.

    >>> jacobian_determinant(texwarp.Affine.scaling([2, 3]), (1, 2))
    array([[6., 6.]])
    """
    return on_grid(_core.jacobian_determinant, "", transform, grid, dtype, device, threads)[0]


def at_points(
    call: Callable[..., None], transform: Transform, points: Array, device: Any, threads: int
) -> Array:
    chain = Chain(transform)
    given = real_view(points, "points")
    if given.ndim == 0 or not 1 <= given.shape[-1] <= MAX_RANK:
        raise ArgumentError(f"points has the shape {given.shape}; its last length must be 1 to 3")
    result = Result.new(place_for(given, *chain.views), given.shape, given.dtype)
    table, moved = table_of(given), result.flat(1).flipped(1)
    options = _core.Options(1, {"device": device, "threads": threads})
    run(call, (chain.native, table.image(1), moved.image(2), options), moved, table, *chain.views)
    return result.finish()


def on_grid(
    call: Callable[..., None],
    channels: str,
    transform: Transform,
    grid: Geometry | Sequence[int],
    dtype: Any,
    device: Any,
    threads: int,
) -> tuple[Array, Geometry]:
    """`channels` is "c" for a vector at each point, and empty for a number."""
    chain, placed = Chain(transform), grid if isinstance(grid, Geometry) else Geometry(grid)
    rank = len(placed.shape)
    if placed._space != rank:
        raise ArgumentError(f"{placed} is a slice; it must have an axis for each coordinate")
    layout = Layout("s" * rank + channels, placed.shape, placed, rank)
    place = place_for(*chain.views) if chain.views else HOST
    default = np.result_type(*[view.dtype for view in chain.views] or [np.dtype(float)])
    kind = default if dtype is None else dtype_of(dtype, "dtype")
    if kind not in (np.float32, np.float64):
        raise ArgumentError(f"dtype is {dtype}; it must be float32 or float64")
    result = Result.new(place, layout.array_shape, kind)
    options = _core.Options(1, {"device": device, "threads": threads})
    run(call, (chain.native, layout.image(result.view), options), result.view, *chain.views)
    return result.finish(), placed
