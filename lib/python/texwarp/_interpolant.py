"""A continuous function made from an array."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np

from . import _core
from ._arrays.numbers import axis_number, whole_number
from ._arrays.places import view_of
from ._arrays.results import Result
from ._arrays.transfer import apart_from, fill_with, real_view, run, table_of
from ._arrays.view import Array, Shape, View, compute_type
from ._coefficients import Coefficients
from ._device_value import DeviceValue, image_sampler
from ._errors import ArgumentError, UnsupportedError
from ._geometry import Geometry
from ._layout import Grid, Layout
from ._options import (
    Boundaries,
    Kernels,
    Listener,
    for_parts,
    result_for,
    result_type,
    settings_among,
)
from ._outside_graphs import methods_outside_graphs
from ._transforms import Chain, Transform
from .names import Outside, Precision, Rounding


@methods_outside_graphs
class Interpolant:
    """A continuous function made from an array of 1 to 3 axes: prefilter once, sample many times.

    It owns its coefficients, so `array` may change or go. All methods but `update` are thread-safe.

    Args:
        array: An array of NumPy, CuPy, PyTorch or Numba, nested lists, or `Coefficients`, which
            bring their own kernel, boundary, fill, channel axis and geometry. Those that were
            made with no boundary take a `fill` from here, and are mirrored if a boundary is named.
        kernel: One name, or one an axis: "nearest", "linear", "bspline2" to "bspline5", "keys",
            "keys(-0.6)", "catmull-rom", "mitchell", "lanczos2" to "lanczos5", "label" and more.
        boundary: How the samples continue, for all axes or for each: "mirror", "reflect",
            "clamp", "wrap" or "constant". By default the kernel sees them mirrored.
        outside: What a point outside gives: "extend", "fill", "fill-centres", "nearest" or "keep".
            By default "fill", or "extend" if a boundary is named.
        fill: One value, or one a channel.
        precision: "exact", "hardware" (the texture unit's linear filter) or "fast".
        device: "auto", "cpu", "cuda" or "cuda:N".
        channel_axis: An axis that is carried along and not interpolated.
        extent: The coordinates of the first and the last sample of each axis.
        geometry: Places the array in space. With neither of the two, a point is its index.
        antialias: Low-passes wherever a transform shrinks the array.
        clip: Keeps results within the range of the samples, and under "constant" of the fill.
        argmax: Gives the number of the largest channel in place of the channels.
        prefilter: False takes the samples as ready-made B-spline coefficients.
        rounding: To integers: "nearest", "half-away" or "truncate". All saturate.
        threads: The most CPU threads to use; 0 is all.
        memory_budget: The most bytes that a call allocates on its device; a larger job is done in
            tiles. 0 follows TEXWARP_MEMORY_BUDGET, and without that what is free.
        progress: Gets the share of a job that is done, about every 20 ms, and 1 at the end. It
            cancels the job by raising an exception, or by returning False.

    >>> f = Interpolant([[0.0, 1.0], [10.0, 11.0]], kernel="linear")
    >>> f([[0.5, 0.25]])
    array([5.25])
    >>> f.gradient([0.5, 0.25])
    array([10.,  1.])
    """

    def __init__(
        self,
        array: Array,
        *,
        kernel: Kernels = "bspline3",
        boundary: Boundaries | None = None,
        outside: Outside | None = None,
        fill: Array = 0.0,
        precision: Precision = "exact",
        device: Any = "auto",
        channel_axis: int | None = None,
        extent: Array = None,
        geometry: Geometry | None = None,
        antialias: bool = False,
        clip: bool = False,
        argmax: bool = False,
        prefilter: bool = True,
        rounding: Rounding = "nearest",
        threads: int = 0,
        memory_budget: int = 0,
        progress: Listener = None,
    ) -> None:
        settings = self._settings = settings_among(locals())
        if isinstance(array, Coefficients):
            source = view_of(array.values, "values")
            settings.update(array._settings(boundary, fill))
            stored = Layout.of(source, "values", {"channel_axis": array.channel_axis})
            self._layout = replace(stored, shape=array.geometry.shape, geometry=array.geometry)
            if not array.geometry._space == self.ndim == len(stored.shape):
                raise ArgumentError(f"{array.geometry} does not fit values of {stored.shape}")
            load = functools.partial(_core.Interpolant.from_coefficients, array.geometry._native)
        else:
            source = view_of(array, "array")
            self._layout = stored = Layout.of(source, "array", settings)
            load = functools.partial(_core.Interpolant.from_image)
        options = for_parts(settings, source, self.ndim)
        # One for a real array; for a complex one, one for each part.
        self._natives = [
            run(load, (stored.image(part), each), part)
            for part, each in zip(source.parts(), options, strict=True)
        ]
        self._place, self._nominal = source.place, source.nominal
        self._real = source.dtype if source.is_complex else compute_type(source.dtype)
        self._grid_type = result_type(settings, source, self._layout.channels)
        keeps_type = argmax or source.dtype.kind in "fc" or options[0].carries_values
        self._point_type = self._grid_type if keeps_type else self._real
        self._channels: Shape = (stored.channels,) if "c" in stored.axes and not argmax else ()

    @property
    def ndim(self) -> int:
        """The number of coordinates of a point."""
        return len(self._layout.shape)

    @property
    def geometry(self) -> Geometry:
        return self._layout.geometry or Geometry(self._layout.shape)

    @property
    def device(self) -> str:
        """Where the coefficients are: "cpu" or "cuda:N"."""
        return self._natives[0].device()

    def path(self) -> str:
        """What the latest call on this object ran, as text for people."""
        return self._natives[0].path()

    def __call__(
        self, points: Array, out: Array = None, dtype: Any = None, *, indices: bool = False
    ) -> Array:
        """The values at `points`, of the shape (..., ndim), as (...) or (..., channels).

        Integer samples give floating-point values, except under "nearest" and "label". With
        `indices`, the geometry is ignored.
        """
        return self._sample(points, 0, indices, out, dtype)[0]

    def gradient(self, points: Array, *, indices: bool = False) -> Array:
        """The derivatives along each coordinate, as (..., ndim) or (..., channels, ndim)."""
        return self._derivative(points, 1, indices)

    def hessian(self, points: Array, *, indices: bool = False) -> Array:
        """The second derivatives, with one more axis of length ndim. For B-splines from order 2."""
        return self._derivative(points, 2, indices)

    def derivatives(
        self, points: Array, order: int = 1, *, indices: bool = False
    ) -> tuple[Array, ...]:
        """In one pass: the values, the gradients and, for `order` 2, the Hessians."""
        if whole_number(order, "order") not in (1, 2):
            raise ArgumentError(f"order is {order!r}; it must be 1 or 2")
        return tuple(self._sample(points, order, indices))

    def _derivative(self, points: Array, order: int, indices: bool) -> Array:
        *others, wanted = self._sample(points, order, indices)
        view_of(wanted, "the result").place.keep_beside(wanted, others)
        return wanted

    def _sample(
        self, points: Array, order: int, indices: bool, out: Array = None, dtype: Any = None
    ) -> list[Array]:
        given, rank = real_view(points, "points"), self.ndim
        if given.shape[-1:] != (rank,):
            raise ArgumentError(f"points has the shape {given.shape}; it must be (..., {rank})")
        table = table_of(given)
        place = self._place if isinstance(points, list | tuple) else given.place
        shape = given.shape[:-1] + self._channels
        if order == 0:
            results = [result_for(self._settings, place, shape, self._point_type, out, dtype)]
        else:
            results = [Result.new(place, shape + (rank,) * n, self._real) for n in range(order + 1)]
        if len(self._natives) > 1:
            table = apart_from(table, results[0].view)
        tables = [self._table_of(result, n) for n, result in enumerate(results)]
        for number, native in enumerate(self._natives):
            outputs = [each.parts()[number] for each in tables]
            if order > 0 and self._settings["outside"] == "keep":
                for output in outputs:
                    fill_with(np.nan, output)
            images = [output.image(1 + n) for n, output in enumerate(outputs)]
            run(native.sample, (table.image(1), bool(indices), images), *outputs, table)
        return [result.finish() for result in results]

    def _table_of(self, result: Result, order: int) -> View:
        """(points, coordinates..., channels), with x as the first coordinate."""
        table = result.flat(len(self._channels) + order)
        if order > 0 and self._channels:
            table = table.with_last(1)
        for axis in range(order):
            table = table.flipped(1 + axis)
        return table

    def resample(
        self,
        transform: Transform,
        shape_or_geometry: Grid = None,
        *,
        out: Array = None,
        dtype: Any = None,
        batch_axis: int | None = None,
    ) -> Array:
        """As `texwarp.resample`. The grid may have fewer axes than the array, as a slice does.

        A transform with a leading axis gives a result for each entry, along their `batch_axis`.
        """
        written = out if len(self._natives) > 1 else None
        chain = Chain(transform, written, None if batch_axis is None else 1)
        target = self._layout.on_grid(shape_or_geometry, self._settings["argmax"], chain.items)
        if batch_axis is not None:
            axis = axis_number(batch_axis, len(target.axes) + 1, "batch_axis")
            target.axes = f"{target.axes[:axis]}i{target.axes[axis:]}"
        fields = [view for view in chain.views if view.stream is not None]
        place = fields[0].place if fields and self._place.device == "cpu" else self._place
        result = result_for(self._settings, place, target.array_shape, self._grid_type, out, dtype)
        for native, into in zip(self._natives, result.view.parts(), strict=True):
            run(native.resample, (chain.native, target.image(into)), into, *chain.views)
        return result.finish()

    def update(self, array: Array, *, geometry: Geometry | None = None) -> None:
        """Takes new samples of the same shape and type into the same storage.

        The geometry stays, unless another is given.
        """
        source, old = view_of(array, "array"), self._layout
        if source.shape != old.array_shape or source.nominal != self._nominal:
            raise ArgumentError(
                f"array has the shape {source.shape} and the type {source.nominal}, "
                f"but must keep {old.array_shape} and {self._nominal}"
            )
        placing = {"extent": None, "geometry": geometry or old.geometry}
        layout = Layout.of(source, "array", {**self._settings, **placing})
        for native, part in zip(self._natives, source.parts(), strict=True):
            run(native.update, (layout.image(part),), part)
        self._layout = layout

    def sampler(self) -> DeviceValue:
        """An argument for your own CUDA kernel, which keeps the coefficients alive.

        In the kernel, `s(x, y)` is `array[y, x]`, whatever the geometry. `ctype` is its C++ type,
        and `to_numba()` makes a device function of it. It stays valid through `update`.

        With `antialias`, the position is followed by its derivative along each axis of your output:
        `s(x, y, dx_du, dy_du, dx_dv, dy_dv)`.
        """
        if len(self._natives) > 1:
            raise UnsupportedError("a sampler is real; give the array's two parts as channels")
        native = self._natives[0]
        return image_sampler(*native.sampler(), native, self.ndim, channels=self._channels != ())

    def __repr__(self) -> str:
        kernel = self._settings["kernel"]
        return f"<Interpolant of {self._layout.array_shape}, {kernel}, on {self.device}>"
