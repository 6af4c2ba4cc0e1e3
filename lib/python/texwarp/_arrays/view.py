"""`View`, a strided array on the host or a GPU that is reshaped without its array library, and
`Place`, the interface to that library."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _core

# An array of any library, or nested lists. They share no static type.
Array: TypeAlias = Any
DType: TypeAlias = np.dtype[Any]
Floats: TypeAlias = NDArray[np.float64]
Samples: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]

MAX_RANK = 3
BOOL, UINT8, FLOAT32, FLOAT64 = np.dtype(bool), np.dtype("u1"), np.dtype("f4"), np.dtype("f8")
# The value of texwarp::ElementType for each dtype.
ELEMENT_TYPES: dict[DType, int] = {np.dtype(code): n for n, code in enumerate("BbHhIiLlefd")}
COMPLEX_PARTS: dict[DType, DType] = {np.dtype("c8"): FLOAT32, np.dtype("c16"): FLOAT64}
# The dtypes that the library reads without a copy, and the dtype that it reads each as.
READ_AS: dict[DType, DType] = {t: t for t in (*ELEMENT_TYPES, *COMPLEX_PARTS)} | {BOOL: UINT8}
# For each rank, the axis letters (see `Layout.axes`) of an array with its channels last.
SPACE_THEN_CHANNELS = ["s" * rank + "c" for rank in range(MAX_RANK + 1)]


def compute_type(dtype: DType) -> DType:
    """The floating-point type in which the library interpolates elements of `dtype`."""
    return FLOAT32 if dtype == FLOAT32 or dtype.itemsize <= 2 else FLOAT64


def dense_strides(shape: Shape, itemsize: int) -> Shape:
    return tuple(itemsize * math.prod(shape[a + 1 :]) for a in range(len(shape)))


class Place(ABC):
    """An array library and a device: it describes its arrays and makes new ones."""

    # "cpu", "cuda:N", or "cuda" if the arrays do not say which.
    device = "cpu"
    # Whether frees are stream-ordered, so that memory is not reused while queued work needs it.
    frees_in_order = True
    # Allocates scratch memory from the array library's pool. It takes a size in bytes, a GPU's
    # ordinal and a stream, and returns an address and its owner, or None if there is no room. If
    # `lend` itself is None, texwarp uses its own pool.
    lend: Callable[[int, int, int], tuple[int, Any] | None] | None = None
    # The array API namespace that converts arrays from `new` to the caller's kind, if they differ.
    namespace: Any = None

    @abstractmethod
    def view(self, array: Array, name: str) -> View:
        """Describes `array`. `name` is the argument's name, for error messages."""

    @abstractmethod
    def new(self, shape: Shape, dtype: Any) -> tuple[Array, View]:
        """Allocates an uninitialised array, and returns it with its view."""

    def assign(self, array: Array, stand_in: View) -> bool:
        """Casts the values of `stand_in` into `array`, of which it is a view or a converted copy.
        Returns False if this library cannot do that."""
        return False

    def mark_written(self, array: Array) -> None:
        """Tells the array's library that texwarp writes to the array's memory."""
        return

    def keep_beside(self, array: Array, others: list[Array]) -> None:
        """While a CUDA graph is being captured, keeps `others` alive as long as `array`. The caller
        gets only `array`, but the graph will write to all of them."""
        return

    def hand_over(self, array: Array) -> Array:
        """Converts a finished array from `new` to the caller's kind of array."""
        return array if self.namespace is None else self.namespace.from_dlpack(array)


class KnownPlace(Place):
    """A library whose array layouts are quick to read, so that `Repeats` can cache its calls."""

    kind: type

    @abstractmethod
    def layout(self, array: Array) -> Hashable:
        """A cache key with all that `view` depends on except the address. `array` may be on any of
        the library's devices."""

    @abstractmethod
    def address(self, array: Array) -> int: ...

    @abstractmethod
    def empty(self, shape: Shape, dtype: Any) -> Array: ...

    def empty_like(self, array: Array, shape: Shape) -> Array:
        return self.empty(shape, array.dtype)

    def stream(self) -> int:
        return 0

    def new(self, shape: Shape, dtype: Any) -> tuple[Array, View]:
        array = self.empty(shape, dtype)
        return array, self.view(array, "the output")


@dataclass(slots=True, eq=False)
class View:
    address: int
    dtype: DType
    shape: Shape
    strides: Shape  # in bytes
    place: Place
    # Keeps the memory alive: the caller's array, or a copy of a type that the library reads.
    owner: Any
    # The caller's element type: bool, say, where `dtype` is uint8.
    nominal: Any
    # The CUDA stream on which the owner works; None for host memory.
    stream: int | None = None
    writable: bool = True

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def is_complex(self) -> bool:
        return self.dtype.kind == "c"

    def image(self, rank: int, geometry: _core.Geometry | None = None) -> _core.Image:
        """The library's view, in which the first `rank` axes are spatial and a further one holds
        the channels."""
        axes, element = SPACE_THEN_CHANNELS[rank], ELEMENT_TYPES[self.dtype]
        return _core.Image(self.address, element, self.shape, self.strides, axes, geometry)

    def numpy(self) -> NDArray[Any]:
        """A NumPy array that shares this view's memory, which must be on the host."""
        if self.size == 0:
            return np.empty(self.shape, self.dtype)
        interface = {
            "version": 3,
            "data": (self.address, not self.writable),
            "typestr": self.dtype.str,
            "shape": self.shape,
            "strides": self.strides,
        }
        return np.asarray(SimpleNamespace(__array_interface__=interface, view=self))

    def laid_out(self, shape: Shape, strides: Shape, offset: int = 0) -> View:
        kept = self.place, self.owner, self.nominal, self.stream, self.writable
        return View(self.address + offset, self.dtype, shape, strides, *kept)

    def parts(self) -> tuple[View, ...]:
        """The real and imaginary parts, or just this view if it is real."""
        if self.dtype.kind != "c":
            return (self,)
        part = COMPLEX_PARTS[self.dtype]
        parts = tuple(self.laid_out(self.shape, self.strides, at) for at in (0, part.itemsize))
        for view in parts:
            view.dtype = view.nominal = part
        return parts

    def transposed(self, axes: Sequence[int]) -> View:
        """Reorders the axes. An axis that is not listed is dropped, at index 0."""
        shape, strides = self.shape, self.strides
        return self.laid_out(tuple([shape[a] for a in axes]), tuple([strides[a] for a in axes]))

    def with_last(self, axis: int) -> View:
        return self.transposed([*(a for a in range(self.ndim) if a != axis), axis])

    def flipped(self, axis: int) -> View:
        strides = list(self.strides)
        strides[axis] *= -1
        offset = (self.shape[axis] - 1) * self.strides[axis] if self.size else 0
        return self.laid_out(self.shape, tuple(strides), offset)

    def plane(self, axis: int, index: int) -> View:
        rest = self.transposed([a for a in range(self.ndim) if a != axis])
        rest.address += index * self.strides[axis]
        return rest

    def with_ndim(self, ndim: int) -> View:
        """Adds axes of length 1 in front."""
        added = ndim - self.ndim
        return self.laid_out((1,) * added + self.shape, (0,) * added + self.strides)

    def flattened(self, kept: int = 0) -> View | None:
        """Merges all axes but the last `kept` into one. Returns None if the strides forbid it."""
        merged = len(self.shape) - kept
        if merged == 1:
            return self
        length, stride = 1, self.dtype.itemsize
        for axis in range(merged - 1, -1, -1):
            if length == 1:
                stride = self.strides[axis]
            elif self.shape[axis] > 1 and self.strides[axis] != length * stride and self.size:
                return None
            length *= self.shape[axis]
        return self.laid_out((length, *self.shape[merged:]), (stride, *self.strides[merged:]))

    def may_overlap(self, other: View) -> bool:
        (begin, end), (other_begin, other_end) = self.span(), other.span()
        return begin < other_end and other_begin < end

    def span(self) -> tuple[int, int]:
        reaches = [(n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)]
        return (
            self.address + sum(min(reach, 0) for reach in reaches),
            self.address + sum(max(reach, 0) for reach in reaches) + self.dtype.itemsize,
        )


def merge_last(a: View, b: View, count: int) -> tuple[View, View]:
    """Among the last `count` axes, whose lengths `a` and `b` share, merges the neighbours that are
    contiguous in both views, and drops axes of length 1."""
    axes: list[tuple[int, int, int]] = []
    for axis in range(-count, 0):
        length, step_a, step_b = a.shape[axis], a.strides[axis], b.strides[axis]
        if axes and axes[-1][1:] == (length * step_a, length * step_b):
            axes[-1] = (axes[-1][0] * length, step_a, step_b)
        elif length != 1:
            axes.append((length, step_a, step_b))

    def merged(view: View, column: int) -> View:
        first = view.ndim - count
        return view.laid_out(
            view.shape[:first] + tuple(axis[0] for axis in axes),
            view.strides[:first] + tuple(axis[column] for axis in axes),
        )

    return merged(a, 1), merged(b, 2)


def paired_planes(a: View, b: View, axis: int, count: int) -> Iterator[tuple[View, View]]:
    """Yields matching slices of `a` and `b`, one pair for each index of the `count` axes that start
    at `axis`. Both views must have the same lengths on those axes."""
    if count <= 0:
        yield a, b
        return
    for index in range(a.shape[axis]):
        yield from paired_planes(a.plane(axis, index), b.plane(axis, index), axis, count - 1)
