"""Strided memory on the host or a GPU, rearranged without the array library that owns it."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .. import _core

# An array of any library, or nested lists. They share no static type.
Array: TypeAlias = Any
DType: TypeAlias = np.dtype[Any]
Floats: TypeAlias = NDArray[np.float64]
Samples: TypeAlias = NDArray[Any]
Shape: TypeAlias = tuple[int, ...]

# A result is of the `Kind` of array that is `Given`. For NumPy's and for lists no kind is inferred,
# so it is the default, which leaves the dtype open.
if TYPE_CHECKING:
    from typing_extensions import TypeVar

    Kind = TypeVar("Kind", default=Samples)
else:
    from typing import TypeVar

    Kind = TypeVar("Kind")
Given: TypeAlias = Samples | Sequence[Any] | Kind

MAX_RANK = 3
BOOL, UINT8, FLOAT32, FLOAT64 = np.dtype(bool), np.dtype("u1"), np.dtype("f4"), np.dtype("f8")
# The numbers of texwarp::ElementType.
ELEMENT_TYPES: dict[DType, int] = {np.dtype(code): n for n, code in enumerate("BbHhIiLlefd")}
COMPLEX_PARTS: dict[DType, DType] = {np.dtype("c8"): FLOAT32, np.dtype("c16"): FLOAT64}
# The types that are read where they lie, and as what.
READ_AS: dict[DType, DType] = {t: t for t in (*ELEMENT_TYPES, *COMPLEX_PARTS)} | {BOOL: UINT8}
# As in `Layout.axes`, by the rank.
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
    # Whether the library keeps freed memory from other use until its stream has got that far.
    frees_in_order = True
    # From bytes, a GPU's ordinal and a stream to an address and its owner, or to None if there is
    # no room. Without it, a job's scratch memory comes from texwarp's own pool.
    lend: Callable[[int, int, int], tuple[int, Any] | None] | None = None
    # The array API namespace that takes the arrays from `new`, if they are not the caller's kind.
    namespace: Any = None

    @abstractmethod
    def view(self, array: Array, name: str) -> View:
        """`name` is the argument's, for errors."""

    @abstractmethod
    def new(self, shape: Shape, dtype: Any) -> tuple[Array, View]:
        """An array that is not initialised, and its view."""

    def assign(self, array: Array, stand_in: View) -> bool:
        """Casts the view's values into the array that it came from. False if it cannot."""
        return False

    def mark_written(self, array: Array) -> None:
        """Tells the array's library that its memory is written to behind its back."""
        return

    def keep_beside(self, array: Array, others: list[Array]) -> None:
        """The caller gets only `array`, but a graph under capture will write the others too."""
        return

    def hand_over(self, array: Array) -> Array:
        """Makes a finished array from `new` one of the caller's kind."""
        return array if self.namespace is None else self.namespace.from_dlpack(array)


class KnownPlace(Place):
    """A library whose arrays tell their layout quickly, so that a call can be repeated."""

    kind: type

    @abstractmethod
    def layout(self, array: Array) -> Hashable:
        """All that `view` depends on but the address, for an array on any device."""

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
        """An axis after the first `rank` holds the channels."""
        axes, element = SPACE_THEN_CHANNELS[rank], ELEMENT_TYPES[self.dtype]
        return _core.Image(self.address, element, self.shape, self.strides, axes, geometry)

    def numpy(self) -> NDArray[Any]:
        """The same memory, which must be the host's."""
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
        """An axis that is left out stays at index 0."""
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
        """One axis for all but the last `kept`, or None if the strides do not allow it."""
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
    """Joins those of the last `count` axes, which `a` and `b` share, that both can step as one."""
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
    """Each pair of planes across the `count` axes from `axis`, which `a` and `b` share."""
    if count <= 0:
        yield a, b
        return
    for index in range(a.shape[axis]):
        yield from paired_planes(a.plane(axis, index), b.plane(axis, index), axis, count - 1)
