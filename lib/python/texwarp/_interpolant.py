"""A continuous function made from an array."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Generic, overload

import numpy as np

from . import _core
from ._arrays.kinds import Given, GivenArray, Held, Kind
from ._arrays.numbers import axis_number, whole_number
from ._arrays.places import view_of
from ._arrays.results import Result
from ._arrays.transfer import apart_from, fill_with, real_view, run, table_of
from ._arrays.view import Array, Shape, View, compute_type
from ._coefficients import NO_FILL_GIVEN, Coefficients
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
class Interpolant(Generic[Held]):
    """A continuous function made from an array of 1 to 3 axes: prefilter once, sample many times.

    It stores its own coefficients, so `array` may be changed or freed afterwards. All methods
    except `update` are thread-safe.

    Args:
        array: A NumPy, CuPy, PyTorch or Numba array, nested lists, or `Coefficients`. Coefficients
            supply their own kernel, boundary, fill, channel axis and geometry. If they were made
            without a boundary, a `fill` given here replaces theirs, and any `boundary`
            given here means "mirror".
        kernel: One name, or one per axis: "nearest", "linear", "bspline2" to "bspline5", "keys",
            "keys(-0.6)", "catmull-rom", "mitchell", "lanczos2" to "lanczos5", "label" and more.
        boundary: How the samples continue past the edges: "mirror", "reflect", "clamp", "wrap" or
            "constant". Give one name, or one per axis. By default, a kernel that reaches over an
            edge reads mirrored samples.
        outside: What a point outside the array gives: "extend" (the array, as `boundary` continues
            it), "fill" (`fill`, past the outer voxel faces), "fill-centres" (`fill`, past the first
            and last samples), "nearest" (the nearest sample) or "keep" (`out` is left unchanged).
            The default is "fill", or "extend" if `boundary` is given.
        fill: The value for points outside, and for the boundary "constant". Give one value, or one
            per channel.
        precision: Whether a GPU may interpolate with its texture unit, which is less accurate:
            "exact" (never), "hardware" (always) or "fast" (where it is quicker).
        device: "auto", "cpu", "cuda" or "cuda:N".
        channel_axis: The axis that holds channels, such as colours. It is not interpolated.
        extent: The coordinates of the first and the last sample of each axis.
        geometry: Places the array in space. Without `geometry` or `extent`, sample `i` is at
            coordinate `i`.
        antialias: Applies a low-pass filter wherever a transform shrinks the array.
        clip: Clamps results to the range of the samples. With the boundary "constant", that range
            includes `fill`.
        argmax: Returns the index of the largest channel instead of the channels' values.
        prefilter: If False, the samples are taken to be B-spline coefficients already.
        rounding: How results are rounded to an integer type: "nearest", "half-away" or "truncate".
            Values beyond the type's range saturate.
        threads: The most CPU threads to use; 0 is all.
        memory_budget: The most bytes that a call may allocate on its device; a larger job is split
            into tiles. With 0, the limit is the environment variable TEXWARP_MEMORY_BUDGET, or else
            the free memory.
        progress: A function that is called with the fraction of the job that is done, about every
            20 ms, and with 1 at the end. It can cancel the job by raising an exception or returning
            False.

    >>> f = Interpolant([[0.0, 1.0], [10.0, 11.0]], kernel="linear")
    >>> f([[0.5, 0.25]])
    array([5.25])
    >>> f.gradient([0.5, 0.25])
    array([10.,  1.])
    """

    def __init__(
        self: "Interpolant[Kind]",
        array: Given[Kind] | Coefficients[Given[Kind]],
        *,
        kernel: Kernels = "bspline3",
        boundary: Boundaries | None = None,
        outside: Outside | None = None,
        fill: Array = NO_FILL_GIVEN,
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
        # A complex array needs two native objects, for its real and imaginary parts.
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
        """The device that holds the coefficients, "cpu" or "cuda:N"."""
        return self._natives[0].device()

    def path(self) -> str:
        """Describes the implementation that ran this object's latest call, for people to read."""
        return self._natives[0].path()

    @overload
    def __call__(
        self, points: Sequence[Any], out: Array = None, dtype: Any = None, *, indices: bool = False
    ) -> Held: ...
    @overload
    def __call__(
        self,
        points: GivenArray[Kind],
        out: Array = None,
        dtype: Any = None,
        *,
        indices: bool = False,
    ) -> Kind: ...
    def __call__(
        self, points: Array, out: Array = None, dtype: Any = None, *, indices: bool = False
    ) -> Array:
        """Interpolates at `points`, which has the shape (..., ndim).

        The result has the shape (...) or (..., channels). Integer samples give floating-point
        values, except with the "nearest" and label kernels. With `indices=True`, the points are
        array indices and the geometry is ignored.
        """
        return self._sample(points, 0, indices, out, dtype)[0]

    @overload
    def gradient(self, points: Sequence[Any], *, indices: bool = False) -> Held: ...
    @overload
    def gradient(self, points: GivenArray[Kind], *, indices: bool = False) -> Kind: ...
    def gradient(self, points: Array, *, indices: bool = False) -> Array:
        """The first derivatives at `points`, of shape (..., ndim) or (..., channels, ndim)."""
        return self._derivative(points, 1, indices)

    @overload
    def hessian(self, points: Sequence[Any], *, indices: bool = False) -> Held: ...
    @overload
    def hessian(self, points: GivenArray[Kind], *, indices: bool = False) -> Kind: ...
    def hessian(self, points: Array, *, indices: bool = False) -> Array:
        """The second derivatives at `points`, of shape (..., ndim, ndim).

        With channels, the shape is (..., channels, ndim, ndim). The kernel must be a B-spline of
        order 2 or more.
        """
        return self._derivative(points, 2, indices)

    @overload
    def derivatives(
        self, points: Sequence[Any], order: int = 1, *, indices: bool = False
    ) -> tuple[Held, ...]: ...
    @overload
    def derivatives(
        self, points: GivenArray[Kind], order: int = 1, *, indices: bool = False
    ) -> tuple[Kind, ...]: ...
    def derivatives(
        self, points: Array, order: int = 1, *, indices: bool = False
    ) -> tuple[Array, ...]:
        """Computes the values, the gradients and, if `order` is 2, the Hessians, in one pass."""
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
        """A view of `result` with the axes that the library writes: points, one axis of coordinates
        (x first) per order of derivative, and channels."""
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
    ) -> Held:
        """Resamples onto a grid, as `texwarp.resample` does.

        The grid may have fewer axes than the array, to take a slice. If the transform has a leading
        axis of items, each item gives a result, and these are stacked along `batch_axis`.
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
        resampled: Held = result.finish()
        return resampled

    def update(self, array: Array, *, geometry: Geometry | None = None) -> None:
        """Replaces the samples with `array`, of the same shape and dtype, and reuses the storage.

        The geometry is unchanged unless a new one is given.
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
        """Returns a sampler to pass to your own CUDA kernel. It keeps the coefficients alive.

        In the kernel, `s(x, y)` interpolates `array[y, x]`: positions are indices with x first,
        whatever the geometry. The sampler's `ctype` is its C++ type, and its `to_numba()` returns a
        Numba device function. It stays valid after `update`.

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
