"""A 1-D cubic spline on uneven knots."""

import functools
import math
from copy import deepcopy
from typing import Any

import numpy as np

from .. import _core
from .._arrays.kinds import Given, Kind
from .._arrays.masks import IGNORE_MASK
from .._arrays.numbers import axis_number
from .._arrays.results import Result
from .._arrays.transfer import apart_from, copy, real_view, run
from .._arrays.view import ELEMENT_TYPES, Array, Floats, Samples
from .._device_value import DeviceValue
from .._errors import ArgumentError, UnsupportedError
from .._outside_graphs import methods_outside_graphs
from .._pickles import Pickled
from . import arguments
from .arguments import Ends, Extrapolate
from .samplers import spline_sampler


@methods_outside_graphs
class CubicSpline(Pickled):
    """A cubic spline through the values `y` at the knots `x`, like SciPy's, on the CPU or a GPU.

    It copies its arguments, and is immutable, thread-safe and picklable.

    Args:
        x: Two or more distinct knots, in any order.
        y: Real or complex values, with the knots along `axis`.
        bc_type: The end conditions: "natural", "clamped", "not-a-knot", "periodic",
            `(1, first derivative)` or `(2, second derivative)`. A pair of those sets the ends at
            the smallest and the largest knot separately.
        outside: What a query outside the knots gives: "extrapolate", "clamp", "fill" or
            "periodic". By default "periodic" with periodic ends, and "extrapolate" with others.
        extrapolate: SciPy's alternative to `outside`. True means "extrapolate", False means "fill",
            and "periodic" is the same in both.
        fill: The result outside the knots under "fill", and for queries that are not finite.
        dtype: The type in which the spline is stored and evaluated: float64 (default) or float32.
        device: "auto", "cpu", "cuda" or "cuda:N". With "auto", each call runs where its arrays are.
        threads: The most CPU threads to use; 0 is all.

    >>> cube = CubicSpline([0, 1, 3, 4], [0, 1, 27, 64], bc_type="not-a-knot")
    >>> cube([2, 5]).round(9), cube([2, 5], nu=1).round(9)
    (array([  8., 125.]), array([12., 75.]))
    """

    def __init__(
        self,
        x: Array,
        y: Array,
        bc_type: Ends = "natural",
        *,
        axis: int = 0,
        extrapolate: Extrapolate = None,
        outside: str | None = None,
        fill: Array = math.nan,
        dtype: Any = None,
        device: Any = "auto",
        threads: int = 0,
    ) -> None:
        knots = arguments.curve_of(x, "x", IGNORE_MASK)
        values = arguments.host_copy(y, "y", IGNORE_MASK)
        self._axis = axis_number(axis, values.ndim, "axis")
        if values.shape[self._axis] != len(knots) or (len(knots) and not values.size):
            raise ArgumentError(
                f"y has the shape {values.shape}; it must not be empty, and its axis {self._axis} "
                f"must have a value for each of the {len(knots)} knots"
            )
        self._given: dict[str, Any] = {
            "x": knots,
            "y": values,
            "bc_type": deepcopy(bc_type),
            "axis": self._axis,
        }
        values = np.moveaxis(values, self._axis, 0)
        self._value_shape = values.shape[1:]
        values = values.reshape(len(knots), math.prod(self._value_shape) or 1)

        ends = arguments.ends_of(bc_type, self._value_shape, IGNORE_MASK)
        is_complex = any(map(np.iscomplexobj, (values, ends[0][1], ends[1][1])))
        rule = arguments.outside_of(extrapolate, outside)
        self._extrapolate = arguments.extrapolate_of(rule, ends)
        real, filling = arguments.real_type_of(dtype), arguments.fill_of(fill, is_complex)
        self._dtype = np.promote_types(real, np.complex64) if is_complex else real
        self._given |= {"extrapolate": extrapolate, "outside": outside, "dtype": real.name}
        self._given |= {"fill": filling if is_complex else filling.real}
        self._given |= {"device": str(device), "threads": threads}
        placement = _core.Options(1, {"device": device, "threads": threads})
        # Complex values need two native splines, for their real and imaginary parts.
        self._natives = []
        for part in ("real", "imag")[: 1 + is_complex]:
            images = arguments.image_of(knots), arguments.image_of(getattr(values, part))
            how = rule, getattr(filling, part), ELEMENT_TYPES[real], placement
            self._natives.append(_core.CubicSpline(*images, arguments.native_ends(ends, part), how))

    def __call__(
        self,
        x: Given[Kind] | float,
        nu: int = 0,
        extrapolate: Extrapolate = None,
        *,
        outside: str | None = None,
        out: Array = None,
    ) -> Kind:
        """Evaluates the spline, or its derivative of order `nu`, at the points `x`.

        The result is the same kind of array as `x`. Its shape is that of `y`, with the knots' axis
        replaced by the axes of `x`.
        """
        call = arguments.derivative_of(nu), arguments.outside_of(extrapolate, outside)
        queries, axis, each = real_view(x, "x", IGNORE_MASK), self._axis, self._value_shape
        shape = (*each[:axis], *queries.shape, *each[axis:])
        if out is None:
            result = Result.new(queries.place, shape, self._dtype)
        else:
            result = Result.given(out, "out").checked(shape, self._dtype)
        end = axis + queries.ndim
        target = result.view.transposed([*range(axis, end), *range(axis), *range(end, len(shape))])
        work, table = target, arguments.as_table(target, len(each))
        if table is None:
            work = target.place.new(target.shape, target.dtype)[1]
            table = arguments.query_table(work, len(each))
        queries = arguments.query_table(queries)
        if table.is_complex:
            queries = apart_from(queries, table)
        for native, into in zip(self._natives, table.parts(), strict=True):
            run(native.sample, (queries.image(1), into.image(1), *call), into, queries)
        if work is not target:
            copy(work, target)
        return result.finish()

    def sampler(self) -> DeviceValue:
        """Returns a sampler to pass to your own CUDA kernel. It keeps the spline's data alive.

        In the kernel, call `s(x)`, `s.derivative(x)` or `s.second_derivative(x)`. Each takes an
        optional channel number after `x`, which indexes the other axes of `y` flattened in C order.
        """
        if self._dtype.kind == "c":
            raise UnsupportedError("a sampler is real; give y's two parts as channels")
        return spline_sampler(self._natives[0], self._dtype, channels=self._value_shape != ())

    @property
    def dtype(self) -> np.dtype[Any]:
        """The dtype of the results."""
        return self._dtype

    @property
    def axis(self) -> int:
        return self._axis

    @functools.cached_property
    def x(self) -> Floats:
        """The knots, in increasing order."""
        return np.frombuffer(self._natives[0].knots())

    @functools.cached_property
    def c(self) -> Samples:
        """The polynomial coefficients, as in SciPy's `PPoly`.

        `c[k, i]` multiplies `(x - self.x[i]) ** (3 - k)`.
        """
        real, *imaginary = (np.frombuffer(native.coefficients()) for native in self._natives)
        coefficients = real + 1j * imaginary[0] if imaginary else real
        coefficients.flags.writeable = False
        return coefficients.reshape(4, -1, *self._value_shape)

    def to_ppoly(self) -> Any:
        """Converts the spline to a `scipy.interpolate.PPoly`.

        If `outside` is "clamp" or "fill", the `PPoly` gives NaN outside the knots.
        """
        from scipy.interpolate import PPoly

        coefficients = np.moveaxis(self.c, (0, 1), (self._axis, self._axis + 1))
        return PPoly(coefficients.copy(), self.x.copy(), self._extrapolate, self._axis)

    def _arguments(self) -> dict[str, Any]:
        return self._given

    def __repr__(self) -> str:
        return f"<CubicSpline of {len(self.x)} knots from {self.x[0]} to {self.x[-1]}>"
