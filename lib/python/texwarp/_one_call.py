"""`resample` and `resize`, which do a whole job in one call and keep no reference to an array."""

from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np

from . import _core
from ._affine import Affine
from ._arrays.kinds import Given, Kind
from ._arrays.numbers import shape_of
from ._arrays.places import is_type_or_none, view_of
from ._arrays.repeats import Job, Repeats
from ._arrays.results import Result, place_for
from ._arrays.transfer import apart_from, run
from ._arrays.view import Array, Shape, View
from ._errors import ArgumentError
from ._geometry import Geometry
from ._layout import Grid, Layout
from ._options import (
    Boundaries,
    Kernels,
    Listener,
    Options,
    Settings,
    for_parts,
    result_for,
    result_type,
    settings_among,
    settings_of,
)
from ._outside_graphs import outside_graphs
from ._transforms import Chain, Transform, outline_of, steps_of
from .names import Precision

# An axis that shrinks by no more than this aliases little, and stays sharper without a low-pass.
LARGEST_UNFILTERED_SHRINK = 1.5

RESAMPLES, RESIZES = Repeats(), Repeats()


@outside_graphs
def resample(
    array: Given[Kind],
    transform: Transform,
    shape_or_geometry: Grid = None,
    *,
    out: Array = None,
    dtype: Any = None,
    **options: Unpack[Options],
) -> Kind:
    """Resamples `array` onto a grid: output point p gets the value of `array` at `transform(p)`.

    `shape_or_geometry` is the output's grid. It is a `Geometry`, or a shape, in which case the
    output's points are its indices. By default it is the grid of `array`. The options are those of
    `Interpolant`, and `batch_axis`. The result has the dtype of `array`, unless `dtype` or `out` is
    given. Points outside `array` get `fill`, unless `boundary` or `outside` is given.

    The items along `batch_axis` are resampled in one job. Each step of the transform is either
    shared by all items, or has a leading axis with an entry per item. An axis of length 1 is
    broadcast.

    >>> resample([0.0, 10.0, 40.0], texwarp.Affine.scaling([0.5]), (5,), kernel="linear")
    array([ 0.,  5., 10., 25., 40.])
    """
    grid, steps = shape_or_geometry, steps_of(transform)
    is_placed = isinstance(grid, Geometry)
    arguments = tuple(grid) if isinstance(grid, tuple) else None if is_placed else grid, options
    others = dtype, is_placed and grid, *map(outline_of, steps)
    if (again := RESAMPLES.run(arguments, others, array, out, steps)) is not None:
        return again
    settings, source = settings_of(options), view_of(array, "array")
    layout = Layout.of(source, "array", settings)
    result, job = resample_view(source, layout, steps, grid, settings, out, dtype)
    if job and None not in others[2:]:
        RESAMPLES.keep(arguments, others, (array, out), (source, result.view), job)
    return result.finish()


def resample_view(
    source: View,
    layout: Layout,
    transform: Transform,
    grid: Grid,
    settings: Settings,
    out: Array,
    dtype: Any,
) -> tuple[Result, Job | None]:
    """Runs `resample`. Returns the result, and a job for `Repeats` or None if the call cannot be
    cached. The job's `numbers` are the steps of a transform."""
    chain = Chain(transform, out if source.is_complex else None, layout.items)
    parts_options = for_parts(settings, source, len(layout.shape))
    target = layout.on_grid(grid, bool(settings.get("argmax")), chain.items)
    default = result_type(settings, source, layout.channels)
    place = place_for(source, *chain.views)
    result = result_for(settings, place, target.array_shape, default, out, dtype)
    if source.is_complex:
        source = apart_from(source, result.view)
    make = chain.maker(source.place)
    for part, into, options in zip(source.parts(), result.view.parts(), parts_options, strict=True):
        image, output = layout.image(part), target.image(into)
        run(_core.resample, (image, chain.native, output, options), into, part, *chain.views)
    if make is None or not is_type_or_none(dtype):
        return result, None
    return result, lambda address, to, steps, context: _core.resample(
        image.at(address), make(steps), output.at(to), options, context
    )


def resizing(old: Shape, new: Shape) -> Affine:
    """The affine from indices of the shape `new` to those of `old` that keeps the field of view."""
    if len(new) != len(old):
        raise ArgumentError(f"shape is {new}, but the array's grid is {old}")
    steps = np.divide(old, np.maximum(new, 1))
    return Affine(np.column_stack([np.diag(steps), (steps - 1) / 2]))


def as_resize(settings: Settings, kernel: Kernels | None, antialias: bool | None) -> None:
    """If no kernel is given, sets the default kernel and low-pass threshold of `resize`."""
    if kernel is None:
        settings["kernel"] = "bspline3"
        if antialias is None:
            settings["antialias_above"] = LARGEST_UNFILTERED_SHRINK


@outside_graphs
def resize(
    array: Given[Kind],
    shape: Sequence[int],
    kernel: Kernels | None = None,
    antialias: bool | None = None,
    clip: bool = False,
    channel_axis: int | None = None,
    argmax: bool = False,
    *,
    boundary: Boundaries = "clamp",
    fill: Array = 0.0,
    precision: Precision = "exact",
    device: Any = "auto",
    threads: int = 0,
    memory_budget: int = 0,
    batch_axis: int | None = None,
    progress: Listener = None,
    out: Array = None,
    dtype: Any = None,
) -> Kind:
    """Resizes `array` to `shape`, keeping the field of view.

    `shape` has only the spatial axes, without channel or batch axes. By default the kernel is
    "bspline3", and an axis that shrinks by a factor of more than 1.5 is low-pass filtered. If you
    give `kernel`, as one name or one per axis, there is no low-pass by default. `antialias=True`
    filters every axis that shrinks, and `antialias=False` filters none.

    The edge samples are repeated, as in OpenCV and PyTorch, unless `boundary` says otherwise. With
    `argmax` the result is the index of the largest channel, and the resized channels are never
    stored.

    >>> resize([[0.0, 4.0]], (2, 4), kernel=("nearest", "linear"))
    array([[0., 1., 3., 4.],
           [0., 1., 3., 4.]])
    >>> resize([[0.9, 0.2], [0.1, 0.8]], (4,), "linear", channel_axis=0, argmax=True)
    array([0, 0, 1, 1], dtype=uint8)
    """
    # `torch.Size` is a subclass of tuple, and the cache takes only plain tuples.
    arguments = (
        (tuple(shape) if isinstance(shape, tuple) else shape, channel_axis, batch_axis),
        (kernel, antialias, clip, argmax, boundary, fill, precision),
        (device, threads, memory_budget, progress),
    )
    if (again := RESIZES.run(arguments, dtype, array, out, None)) is not None:
        return again
    settings = settings_among(locals())
    as_resize(settings, kernel, antialias)
    source = view_of(array, "array")
    layout = Layout.of(source, "array", settings)
    lengths = shape_of(shape, "shape")
    steps = [resizing(layout.shape, lengths)]
    result, job = resample_view(source, layout, steps, lengths, settings, out, dtype)
    if job:
        RESIZES.keep(
            arguments,
            dtype,
            (array, out),
            (source, result.view),
            lambda address, to, _, context: job(address, to, steps, context),
        )
    return result.finish()
