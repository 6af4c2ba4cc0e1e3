"""What `CubicSpline` and `SplineSet` share: their arguments, and their tables of values."""

import math
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._arrays.numbers import name_of, whole_number
from .._arrays.places import HOST, dtype_of, view_of
from .._arrays.transfer import dense_copy, to_host
from .._arrays.view import ELEMENT_TYPES, FLOAT32, FLOAT64, Array, DType, Samples, Shape, View
from .._errors import ArgumentError, ArgumentTypeError

# A name, (order, derivative), or a pair of those.
Ends: TypeAlias = Any
End: TypeAlias = tuple[_core.EndKind, Samples]
Extrapolate: TypeAlias = bool | str | None

NAMED_ENDS = {
    "natural": _core.EndKind.second_derivative,
    "clamped": _core.EndKind.first_derivative,
    "not-a-knot": _core.EndKind.not_a_knot,
    "periodic": _core.EndKind.periodic,
}
END_DERIVATIVES = {1: _core.EndKind.first_derivative, 2: _core.EndKind.second_derivative}
# Every derivative of a cubic from this one on is 0.
FIRST_ZERO_DERIVATIVE = 4


def host_copy(value: Array, name: str) -> Samples:
    """Single precision stays, since it says how nearly periodic ends must meet."""
    view = view_of(value, name)
    return to_host(view, view.dtype if view.is_complex or view.dtype == FLOAT32 else FLOAT64)


def curve_of(value: Array, name: str) -> Samples:
    numbers = host_copy(value, name)
    if numbers.dtype.kind == "c":
        raise ArgumentTypeError(f"{name} is complex; it must be real")
    if numbers.ndim != 1:
        raise ArgumentError(f"{name} has the shape {numbers.shape}; it must be 1-D")
    return numbers


def image_of(numbers: Samples) -> _core.Image:
    """The caller keeps `numbers`, which is (knots,) or (knots, channels), alive."""
    return HOST.view(numbers, "the spline").image(1)


def is_pair(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2


def ends_of(bc_type: Ends, shape: Shape = ()) -> list[End]:
    """`shape` is that of one value of the spline."""
    apart = is_pair(bc_type) and isinstance(bc_type[0], str | list | tuple)
    return [end_of(each, shape) for each in (bc_type if apart else [bc_type] * 2)]


def end_of(end: Any, shape: Shape) -> End:
    if isinstance(end, str) and end in NAMED_ENDS:
        return NAMED_ENDS[end], np.zeros(1)
    if not (is_pair(end) and isinstance(end[0], int | np.integer) and end[0] in END_DERIVATIVES):
        raise ArgumentError(
            f"bc_type has {end!r}; an end is {', '.join(map(repr, NAMED_ENDS))}, "
            "(1, first derivative) or (2, second derivative)"
        )
    derivative = host_copy(end[1], "the derivative in bc_type")
    if derivative.shape not in ((), shape):
        raise ArgumentError(
            f"the derivative in bc_type has the shape {derivative.shape}, but a value has {shape}"
        )
    return END_DERIVATIVES[int(end[0])], derivative.ravel()


def native_ends(ends: list[End], part: str = "real") -> _core.SplineEnds:
    first, last = ((kind, getattr(derivative, part).tolist()) for kind, derivative in ends)
    return _core.SplineEnds(first, last)


def outside_of(extrapolate: Extrapolate, outside: str | None) -> _core.SplineOutside | None:
    if extrapolate is not None:
        if outside is not None:
            raise ArgumentError("extrapolate and outside say the same thing; give only one")
        if not np.isscalar(extrapolate) or extrapolate not in (True, False, "periodic"):
            raise ArgumentError(
                f"extrapolate is {extrapolate!r}; it must be True, False or 'periodic'"
            )
        outside = {True: "extrapolate", False: "fill", "periodic": "periodic"}[extrapolate]
    names = _core.SplineOutside.__members__
    if outside is not None and name_of(outside, "outside") not in names:
        raise ArgumentError(f"unknown outside {outside!r}; choose from {', '.join(names)}")
    return None if outside is None else names[outside]


def extrapolate_of(outside: _core.SplineOutside | None, ends: list[End]) -> bool | str:
    """The nearest that SciPy has."""
    if outside is None:
        return "periodic" if ends[0][0] == _core.EndKind.periodic else True
    return "periodic" if outside.name == "periodic" else outside.name == "extrapolate"


def real_type_of(dtype: Any) -> DType:
    wanted: DType = FLOAT64 if dtype is None else dtype_of(dtype, "dtype")
    if wanted not in (FLOAT32, FLOAT64):
        raise ArgumentTypeError(f"dtype is {wanted}; a spline is float32 or float64")
    return wanted


def fill_of(fill: Array, is_complex: bool) -> complex:
    value = host_copy(fill, "fill")
    if value.size != 1 or (value.dtype.kind == "c" and not is_complex):
        raise ArgumentError(f"fill is {fill!r}; it must be one number, and real if the values are")
    number = complex(value.item())
    return complex(math.nan, math.nan) if math.isnan(number.real) else number


def native_options(
    outside: _core.SplineOutside | None, fill: float, dtype: DType, device: Any, threads: int
) -> _core.SplineOptions:
    placement = _core.Options(1, {"device": device, "threads": threads})
    return _core.SplineOptions(outside, fill, ELEMENT_TYPES[dtype], placement)


def derivative_of(nu: int) -> int:
    order = whole_number(nu, "nu")
    if order < 0:
        raise ArgumentError(f"nu is {order}; it must be 0 or more")
    return min(order, FIRST_ZERO_DERIVATIVE)


def as_table(view: View, value_axes: int) -> View | None:
    """As (queries, channels), or None if the strides do not allow it."""
    rows = view.flattened(value_axes)
    columns = rows and rows.with_last(0).flattened(1)
    return columns and columns.transposed([1, 0])


def query_table(queries: View, value_axes: int = 0) -> View:
    return as_table(queries, value_axes) or query_table(dense_copy(queries), value_axes)
