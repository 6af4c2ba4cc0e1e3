"""Parses the arguments that scipy.ndimage's functions share, and raises SciPy's exception types."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._arrays.masks import IGNORE_MASK, is_masked
from .._arrays.numbers import finite_numbers, one_number, whole_number
from .._arrays.places import dtype_of, is_array, view_of
from .._arrays.results import Result
from .._arrays.transfer import apart_from, fill_with, to_host
from .._arrays.view import BOOL, FLOAT64, Array, Floats, Place, Shape, View
from .._errors import ArgumentError, ArgumentTypeError, PeerError
from .._outside_graphs import warn_caller
from ._modes import MODES, Mode, Sampling


def order_of(order: int, lowest: int = 0) -> int:
    number = whole_number(order, "order")
    if not lowest <= number <= 5:
        raise PeerError(f"spline order not supported: order is {number}, not {lowest} to 5")
    return number


def mode_of(mode: str) -> Mode:
    if not isinstance(mode, str) or mode not in MODES:
        raise PeerError(f"boundary mode not supported: {mode!r}; choose from {', '.join(MODES)}")
    return MODES[mode]


def sampling_of(order: int, mode: str, prefilter: bool) -> Sampling:
    return Sampling(order_of(order), mode_of(mode), 0.0, bool(prefilter))


def check_ranks(source: View, shape: Shape) -> None:
    if not source.shape or not shape:
        raise PeerError(f"input and output rank must be > 0, not {source.ndim} and {len(shape)}")


def per_axis(value: Array, ndim: int, name: str) -> Floats:
    values = finite_numbers(value, name)
    if values.shape not in ((), (ndim,)):
        raise PeerError(
            f"sequence argument must have length equal to input rank: {name} has the shape "
            f"{values.shape}, and the input has {ndim} axes"
        )
    return np.full(ndim, values)


def affine_matrix(matrix: Array, offset: Array, rows: int, columns: int) -> Floats:
    """Combines SciPy's `matrix` and `offset` into one matrix, whose last column is the offset."""
    linear = finite_numbers(matrix, "matrix", IGNORE_MASK)
    if linear.ndim not in (1, 2) or len(linear) < 1:
        raise PeerError(f"no proper affine matrix provided: its shape is {linear.shape}")
    if linear.shape in ((rows, rows + 1), (rows + 1, rows + 1)):
        if len(linear) > rows and (linear[rows] != np.eye(rows + 1)[rows]).any():
            raise ArgumentError(
                f"matrix is homogeneous, so its bottom row must be {[0] * rows + [1]}, "
                f"not {linear[rows].tolist()}"
            )
        linear, offset = linear[:rows, :rows], linear[:rows, rows]
    linear = np.diag(linear) if linear.ndim == 1 else linear
    if len(linear) != rows:
        raise PeerError(f"affine matrix has wrong number of rows: {len(linear)}, not {rows}")
    if linear.shape[1] != columns:
        raise PeerError(
            f"affine matrix has wrong number of columns: {linear.shape[1]}, not {columns}"
        )
    return np.column_stack([linear, per_axis(offset, rows, "offset")])


def carried_axes(source: Shape, matrix: Floats, target: Shape) -> list[int]:
    """The axes that `matrix`, whose last column is the offset, leaves unchanged. These "carried"
    axes need no interpolation."""
    if len(source) != len(target):
        return []
    same = matrix == np.eye(*matrix.shape)
    lone = same.all(axis=1) & same.all(axis=0)[:-1]
    return [a for a in range(len(source)) if lone[a] and source[a] == target[a]]


class Zoom(NamedTuple):
    """The grid of `zoom`."""

    shape: Shape
    steps: list[float]
    # 0.5 if the outer voxel faces stay in place, and 0 if the end samples do.
    half: float
    is_identity: bool

    @classmethod
    def of(cls, source: Shape, zoom: Array, grid_mode: bool) -> "Zoom":
        factors = per_axis(zoom, len(source), "zoom").tolist()
        lengths = [n * factor for n, factor in zip(source, factors, strict=True)]
        if not all(-0.5 <= length < 2**63 for length in lengths):
            raise ArgumentError(
                f"zoom is {factors}, which gives the lengths {lengths}; "
                "none may be negative, or past 2^63 - 1"
            )
        shape = tuple(map(round, lengths))
        trim, half = (0, 0.5) if grid_mode else (1, 0.0)
        steps = [
            (old - trim) / (new - trim) if new != trim else 1.0
            for old, new in zip(source, shape, strict=True)
        ]
        return cls(shape, steps, half, all(factor == 1 for factor in factors))

    def advise(self, mode: str) -> None:
        if self.half and mode in ("constant", "wrap"):
            advice = f"It is recommended to use mode = grid-{mode} instead of {mode}"
            warn_caller(f"{advice} when grid_mode is True.")

    def matrix(self) -> Floats:
        return np.column_stack(
            [np.diag(self.steps), [self.half * s - self.half for s in self.steps]]
        )

    def positions(self) -> list[Floats]:
        """The input positions along each axis, with the same rounding errors as SciPy's."""
        axes = zip(self.shape, self.steps, strict=True)
        return [(np.arange(n) + self.half) * step - self.half for n, step in axes]


def result_of(output: Any, source: View, shape: Shape, place: Place) -> Result:
    """`output` is None, an element type or an array."""
    if output is None:
        return Result.new(place, shape, source.nominal)
    if is_array(output):
        result = Result.given(output, "output", IGNORE_MASK)
        if result.view.shape != shape:
            raise PeerError(f"output shape not correct: it is {result.view.shape}, not {shape}")
    else:
        dtype = dtype_of(output, "output")
        kind = getattr(dtype, "kind", "f")
        if kind not in "biufc":
            raise PeerError(f"output must have numeric dtype, not {dtype}")
        if source.is_complex and kind != "c" and not isinstance(output, str):
            warn_caller("promoting specified output dtype to complex")
            dtype = np.promote_types(dtype if isinstance(dtype, np.dtype) else "f4", np.complex64)
        result = Result.new(place, shape, dtype)
    if source.is_complex and not result.view.is_complex:
        raise PeerError(f"output must have complex dtype, not {result.view.nominal}")
    return result


def paired_parts(source: View, target: View) -> Iterator[tuple[View, View]]:
    """Yields the real parts of both views, and then the imaginary parts. If only `target` is
    complex, its imaginary part is set to 0."""
    if not target.is_complex:
        yield source, target
    elif source.is_complex:
        yield from zip(apart_from(source, target).parts(), target.parts(), strict=True)
    else:
        yield source, target.parts()[0]
        fill_with(0.0, target.parts()[1])


def cval_of(cval: Any, source: View) -> Any:
    if not isinstance(cval, float | complex | np.number):
        # SciPy reads a masked number as NaN.
        parts = view_of(np.nan if is_masked(cval) else cval, "cval").parts()
        cval = complex(*(one_number(to_host(part, FLOAT64), "cval") for part in parts))
        cval = cval if cval.imag else cval.real
    if cval.imag and not source.is_complex:
        raise ArgumentTypeError(f"cval is {cval}, but the input is real")
    return cval


def jobs(
    source: View, target: View, sampling: Sampling, cval: Any
) -> Iterator[tuple[View, View, Sampling]]:
    """Like `paired_parts`, but also yields a `Sampling` with the matching part of `cval`."""
    cval = cval_of(cval, source)
    order, mode, _, prefilter, rounding, device = sampling
    if target.nominal is not target.dtype and target.nominal == BOOL:
        rounding = "truncate"
    for (part, into), value in zip(
        paired_parts(source, target), (cval.real, cval.imag), strict=False
    ):
        yield part, into, Sampling(order, mode, float(value), prefilter, rounding, device)
