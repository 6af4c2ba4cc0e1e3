"""The arguments that scipy.ndimage's functions share. Faults raise the types that SciPy's do."""

import operator
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _core
from ._errors import ArgumentTypeError, ScipyError
from ._geometry import Floats
from ._places import BOOL, Place, dtype_of, is_array
from ._results import Result
from ._scipy_spline import MODES, Mode, Spline
from ._transfer import apart_from, fill, finite_numbers, numbers
from ._view import Array, Shape, View


def order_of(order: int, lowest: int = 0) -> int:
    if not lowest <= order <= 5:
        raise ScipyError(f"spline order not supported: order is {order}, not {lowest} to 5")
    try:
        return operator.index(order)
    except TypeError:
        raise ArgumentTypeError(f"order is {order!r}; it must be an integer") from None


def mode_of(mode: str) -> Mode:
    if not isinstance(mode, str) or mode not in MODES:
        raise ScipyError(f"boundary mode not supported: {mode!r}; choose from {', '.join(MODES)}")
    return MODES[mode]


def spline_of(order: int, mode: str, prefilter: bool, cval: float = 0.0) -> Spline:
    return Spline(order_of(order), mode_of(mode), cval, bool(prefilter))


def check_ranks(source: View, shape: Shape) -> None:
    if not source.shape or not shape:
        raise ScipyError(f"input and output rank must be > 0, not {source.ndim} and {len(shape)}")


def per_axis(value: Array, ndim: int, name: str) -> Floats:
    values = finite_numbers(value, name)
    if values.shape not in ((), (ndim,)):
        raise ScipyError(
            f"sequence argument must have length equal to input rank: {name} has the shape "
            f"{values.shape}, and the input has {ndim} axes"
        )
    return np.full(ndim, values)


def result_of(output: Any, source: View, shape: Shape, place: Place) -> Result:
    """`output` is None, an element type or an array."""
    if output is None:
        return Result.new(place, shape, source.nominal)
    if is_array(output):
        result = Result.given(output, "output")
        if result.view.shape != shape:
            raise ScipyError(f"output shape not correct: it is {result.view.shape}, not {shape}")
    else:
        dtype = dtype_of(output, "output")
        kind = getattr(dtype, "kind", "f")
        if kind not in "biufc":
            raise ScipyError(f"output must have numeric dtype, not {dtype}")
        if source.is_complex and kind != "c" and not isinstance(output, str):
            warnings.warn("promoting specified output dtype to complex", stacklevel=3)
            dtype = np.promote_types(dtype if isinstance(dtype, np.dtype) else "f4", np.complex64)
        result = Result.new(place, shape, dtype)
    if source.is_complex and not result.view.is_complex:
        raise ScipyError(f"output must have complex dtype, not {result.view.nominal}")
    return result


def paired_parts(source: View, target: View) -> Iterator[tuple[View, View]]:
    """The real parts, and then the imaginary ones."""
    if not target.is_complex:
        yield source, target
    elif source.is_complex:
        yield from zip(apart_from(source, target).parts(), target.parts(), strict=True)
    else:
        yield source, target.parts()[0]
        fill(target.parts()[1], 0)


def jobs(
    source: View, target: View, spline: Spline, cval: Any
) -> Iterator[tuple[View, View, Spline]]:
    """As `paired_parts`, each with its part of `cval`."""
    if not isinstance(cval, float | int | complex | np.number):
        cval = complex(cval) if source.is_complex else numbers(cval, "cval").item()
    if cval.imag and not source.is_complex:
        raise ArgumentTypeError(f"cval is {cval}, but the input is real")
    order, mode, _, prefilter, rounding = spline
    if target.nominal is not target.dtype and target.nominal == BOOL:
        rounding = _core.Rounding.truncate
    for (part, into), value in zip(
        paired_parts(source, target), (cval.real, cval.imag), strict=False
    ):
        yield part, into, Spline(order, mode, float(value), prefilter, rounding)
