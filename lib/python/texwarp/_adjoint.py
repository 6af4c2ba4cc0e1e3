"""The transpose of `resample`, `resize` and sampling at points."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Unpack

import numpy as np

from . import _core
from ._arrays.kinds import Given, Kind
from ._arrays.numbers import lengths_of
from ._arrays.places import is_array, view_of
from ._arrays.results import Result, place_for
from ._arrays.transfer import dense_copy, real_view, run, table_of
from ._arrays.view import Array, Shape, View, compute_type
from ._errors import ArgumentError
from ._geometry import Geometry
from ._layout import Layout
from ._one_call import as_resize, resizing
from ._options import Options, Settings, for_parts, result_for, settings_of
from ._outside_graphs import outside_graphs
from ._transforms import Chain, Transform


@outside_graphs
def adjoint(
    values: Given[Kind],
    transform: Transform | Literal["resize"] | Array,
    image_shape: Sequence[int] | Geometry,
    *,
    grid: Sequence[int] | Geometry | None = None,
    out: Array = None,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Kind:
    """Applies the transpose of `resample`, which spreads `values` back onto the input's grid.

    For a fill of 0, the dot product of `resample(x)` and `y` equals that of `x` and `adjoint(y)`.

    The options are those of `resample`. `grid` is the grid of `values`, and matters only with a
    geometry. `image_shape` is the `Geometry` of `x`, or its shape with or without the channel and
    batch axes. If that shape has one item and `values` is a batch, the items' results are summed.
    The result is float32, or float64 for element types that are computed in double, and is bitwise
    the same on every run.

    If `transform` is "resize", this is the transpose of `resize`, with that function's defaults. If
    it is an array of points, this is the transpose of `Interpolant(x)(points)`.

    >>> adjoint([4.0, 8.0], texwarp.Affine.translation([0.25]), (3,), kernel="linear")
    array([3., 7., 2.])
    >>> adjoint([1.0], np.array([[1.5]]), (3,), kernel="linear")
    array([0. , 0.5, 0.5])
    """
    settings, given = settings_of(options).copy(), view_of(values, "values")
    settings["fill"] = 0.0
    if isinstance(image_shape, Geometry):
        settings["geometry"], image_shape = image_shape, image_shape.shape
    shape = lengths_of(image_shape, "image_shape")
    if is_array(transform):
        return at_points(given, real_view(transform, "points"), shape, settings, (out, dtype))
    source = Layout.of(given, "values", placing_of(settings))
    target = image_layout(source, shape, given, settings)
    if isinstance(transform, str):
        if transform != "resize":
            raise ArgumentError(f"transform is {transform!r}; the only name is 'resize'")
        transform = resizing(target.shape, source.shape)
        as_resize(settings, settings.get("kernel"), settings.get("antialias"))
        settings.setdefault("boundary", "clamp")
    chain = Chain(transform, None, source.items)
    is_own_grid = grid is None and source.shape == target.shape
    placed = target.on_grid(None if is_own_grid else grid or source.shape, False, None)
    if placed.shape != source.shape:
        raise ArgumentError(f"grid is {grid}, but that of the values is {source.shape}")
    source = replace(source, geometry=placed.geometry)
    result = result_like(given, target.array_shape, chain.views, out, dtype)
    parts = given.parts(), result.view.parts(), for_parts(settings, given, len(target.shape))
    plain = _core.KernelVariant([], False)
    for part, into, each in zip(*parts, strict=True):
        arguments = source.image(part), chain.native, target.image(into), each, plain
        run(_core.adjoint, arguments, into, part, *chain.views)
    return result.finish()


def placing_of(settings: Settings) -> Settings:
    return {"channel_axis": settings.get("channel_axis"), "batch_axis": settings.get("batch_axis")}


def layout_for(shape: Shape, like: View, settings: Settings) -> Layout:
    return Layout.of(like.laid_out(shape, (0,) * len(shape)), "the image", settings)


def image_layout(source: Layout, shape: Shape, values: View, settings: Settings) -> Layout:
    """The layout of the result. `shape` is taken to include the channel and batch axes if it can,
    and otherwise to have only the spatial axes."""
    if len(shape) >= values.ndim:
        whole = layout_for(shape, values, placing_of(settings))
        if whole.channels == source.channels and whole.items in (1, source.items):
            return layout_for(shape, values, settings)
    if len(shape) < len(source.shape):
        raise ArgumentError(f"image_shape is {shape}, but the values' grid is {source.shape}")
    # If the values are a slice of the image, the image's extra spatial axes follow theirs.
    before, _, after = source.axes.rpartition("s")
    axes = before + "s" * (1 + len(shape) - len(source.shape)) + after
    return layout_for(replace(source, axes=axes, shape=shape).array_shape, values, settings)


def result_like(values: View, shape: Shape, fields: list[View], out: Array, dtype: Any) -> Result:
    default = values.dtype if values.is_complex else compute_type(values.dtype)
    return result_for({}, place_for(values, *fields), shape, default, out, dtype)


def at_points(
    values: View, points: View, shape: Shape, settings: Settings, wanted: tuple[Array, Any]
) -> Array:
    """The adjoint of sampling at `points`. `values` has its channels last, as `Interpolant` returns
    them. `wanted` is the caller's `out` and `dtype`."""
    axis = settings.get("channel_axis")
    kept = 0 if axis is None else 1
    if points.ndim == 0 or values.shape[: values.ndim - kept] != points.shape[:-1]:
        raise ArgumentError(f"values of {values.shape} do not fit points of {points.shape}")
    if axis is not None and len(shape) == points.shape[-1]:
        shape = tuple(np.insert(shape, axis % (len(shape) + 1), values.shape[-1]).tolist())
    target = layout_for(shape, values, settings)
    result = result_like(values, shape, [points], *wanted)
    table, listed = table_of(points), values.flattened(kept) or dense_copy(values).flattened(kept)
    assert listed is not None
    parts = listed.parts(), result.view.parts(), for_parts(settings, values, len(target.shape))
    for part, into, each in zip(*parts, strict=True):
        arguments = part.image(1), table.image(1), target.image(into), each
        run(_core.adjoint_at_points, arguments, into, part, table)
    return result.finish()
