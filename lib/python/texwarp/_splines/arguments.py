"""Argument parsing and array reshaping that `CubicSpline` and `SplineSet` share."""

import math
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._arrays.masks import REFUSE_MASK, Mask
from .._arrays.numbers import name_of, whole_number
from .._arrays.places import HOST, dtype_of, view_of
from .._arrays.transfer import dense_copy, to_host
from .._arrays.view import FLOAT32, FLOAT64, Array, DType, Samples, Shape, View
from .._errors import ArgumentError, ArgumentTypeError

# A name, (order, derivative), or a pair of those.
Ends: TypeAlias = Any
End: TypeAlias = tuple[int, Samples]
NativeEnd: TypeAlias = tuple[int, list[float]]
Extrapolate: TypeAlias = bool | str | None

# The values of texwarp::SplineEnd::Kind. An end that fixes derivative n has the value n - 1.
NAMED_ENDS = {"natural": 1, "clamped": 0, "not-a-knot": 2, "periodic": 3}
# In the order of texwarp::SplineOutside.
OUTSIDE_RULES = "extrapolate", "clamp", "fill", "periodic"
# A cubic's derivatives of this order and higher are 0.
FIRST_ZERO_DERIVATIVE = 4


def host_copy(value: Array, name: str, mask: Mask = REFUSE_MASK) -> Samples:
    """Copies real values to float64 on the host. Float32 and complex values keep their type, since
    it sets the tolerance within which periodic ends must match."""
    view = view_of(value, name, mask)
    return to_host(view, view.dtype if view.is_complex or view.dtype == FLOAT32 else FLOAT64)


def curve_of(value: Array, name: str, mask: Mask = REFUSE_MASK) -> Samples:
    numbers = host_copy(value, name, mask)
    if numbers.dtype.kind == "c":
        raise ArgumentTypeError(f"{name} is complex; it must be real")
    if numbers.ndim != 1:
        raise ArgumentError(f"{name} has the shape {numbers.shape}; it must be 1-D")
    return numbers


def image_of(numbers: Samples) -> _core.Image:
    """A view of `numbers`, of shape (knots,) or (knots, channels). The caller must keep it
    alive."""
    return HOST.view(numbers, "the spline").image(1)


def is_pair(value: object) -> bool:
    return isinstance(value, list | tuple) and len(value) == 2


def ends_of(bc_type: Ends, shape: Shape = (), mask: Mask = REFUSE_MASK) -> list[End]:
    """Parses `bc_type` into its two ends. `shape` is the shape of one value of the spline."""
    apart = is_pair(bc_type) and isinstance(bc_type[0], str | list | tuple)
    return [end_of(each, shape, mask) for each in (bc_type if apart else [bc_type] * 2)]


def end_of(end: Any, shape: Shape, mask: Mask) -> End:
    if isinstance(end, str) and end in NAMED_ENDS:
        return NAMED_ENDS[end], np.zeros(1)
    if not (is_pair(end) and isinstance(end[0], int | np.integer) and end[0] in (1, 2)):
        raise ArgumentError(
            f"bc_type has {end!r}; an end is {', '.join(map(repr, NAMED_ENDS))}, "
            "(1, first derivative) or (2, second derivative)"
        )
    derivative = host_copy(end[1], "the derivative in bc_type", mask)
    if derivative.shape not in ((), shape):
        raise ArgumentError(
            f"the derivative in bc_type has the shape {derivative.shape}, but a value has {shape}"
        )
    return int(end[0]) - 1, derivative.ravel()


def native_ends(ends: list[End], part: str = "real") -> tuple[NativeEnd, NativeEnd]:
    first, last = ((kind, getattr(derivative, part).tolist()) for kind, derivative in ends)
    return first, last


def outside_of(extrapolate: Extrapolate, outside: str | None) -> int | None:
    if extrapolate is not None:
        if outside is not None:
            raise ArgumentError("extrapolate and outside say the same thing; give only one")
        if not np.isscalar(extrapolate) or extrapolate not in (True, False, "periodic"):
            raise ArgumentError(
                f"extrapolate is {extrapolate!r}; it must be True, False or 'periodic'"
            )
        outside = {True: "extrapolate", False: "fill", "periodic": "periodic"}[extrapolate]
    if outside is not None and name_of(outside, "outside") not in OUTSIDE_RULES:
        raise ArgumentError(f"unknown outside {outside!r}; choose from {', '.join(OUTSIDE_RULES)}")
    return None if outside is None else OUTSIDE_RULES.index(outside)


def extrapolate_of(outside: int | None, ends: list[End]) -> bool | str:
    """The value of SciPy's `extrapolate` that is closest to the outside rule."""
    default = "periodic" if ends[0][0] == NAMED_ENDS["periodic"] else "extrapolate"
    name = default if outside is None else OUTSIDE_RULES[outside]
    return name if name == "periodic" else name == "extrapolate"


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


def derivative_of(nu: int) -> int:
    order = whole_number(nu, "nu")
    if order < 0:
        raise ArgumentError(f"nu is {order}; it must be 0 or more")
    return min(order, FIRST_ZERO_DERIVATIVE)


def as_table(view: View, value_axes: int) -> View | None:
    """Reshapes to (queries, channels), where the last `value_axes` axes are the channels. Returns
    None if the strides do not allow it."""
    rows = view.flattened(value_axes)
    columns = rows and rows.with_last(0).flattened(1)
    return columns and columns.transposed([1, 0])


def query_table(queries: View, value_axes: int = 0) -> View:
    return as_table(queries, value_axes) or query_table(dense_copy(queries), value_axes)
