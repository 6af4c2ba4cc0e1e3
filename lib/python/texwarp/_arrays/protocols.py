"""Makes a `View` of a GPU array through `__cuda_array_interface__` or DLPack."""

import operator
from dataclasses import replace
from typing import Any

import numpy as np

from .. import _core
from .._errors import ArgumentError, ArgumentTypeError, UnsupportedError, not_numbers
from .view import COMPLEX_PARTS, READ_AS, Array, Place, View, dense_strides

# DLPack's device types. CUDA's device and managed memory are listed; its pinned memory counts as
# host memory.
CUDA_DEVICES = 2, 13
ROCM_DEVICES = 10, 11
# NumPy dtypes, keyed by DLPack's type code, bits and lanes.
DLPACK_TYPES = {
    ({"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}[dtype.kind], 8 * dtype.itemsize, 1): dtype
    for dtype in READ_AS
}
LEGACY_STREAM = 1


def canonical_stream(handle: int | None) -> int:
    """Returns 0 for CUDA's legacy default stream, whose handle may be 0 or 1."""
    return 0 if handle is None or handle == LEGACY_STREAM else handle


def has_dlpack(array: Array) -> bool:
    return hasattr(array, "__dlpack__") and hasattr(array, "__dlpack_device__")


def by_interface(interface: Any, owner: Array, name: str, place: Place) -> View:
    try:
        dtype = np.dtype(interface["typestr"])
        shape = tuple(map(operator.index, interface["shape"]))
        strides = interface.get("strides") or dense_strides(shape, dtype.itemsize)
        address, read_only = interface["data"]
        if len(strides) != len(shape) or min(shape, default=0) < 0:
            raise ValueError(f"the shape {shape} with the strides {strides}")
    except (KeyError, TypeError, ValueError) as error:
        raise ArgumentError(f"{name} has a faulty __cuda_array_interface__: {error!r}") from None
    if interface.get("mask") is not None:
        raise UnsupportedError(f"{name} has a mask, which texwarp cannot take")
    if dtype not in READ_AS:
        raise not_numbers(name, dtype)
    unit = COMPLEX_PARTS.get(dtype, dtype).itemsize
    if any(length > 1 and step % unit for length, step in zip(shape, strides, strict=True)):
        raise ArgumentError(f"{name} has the strides {strides}, which split its elements")
    memory = address or 0, READ_AS[dtype], shape, tuple(strides)
    return View(
        *memory, place, owner, dtype, canonical_stream(interface.get("stream")), not read_only
    )


def by_dlpack(array: Array, name: str, place: Place) -> View:
    # DLPack's producer makes the stream that is passed wait for its pending work on the array.
    try:
        try:
            capsule = array.__dlpack__(stream=LEGACY_STREAM, max_version=(1, 0))
        except TypeError:
            # The producer predates DLPack 1.0, and does not take `max_version`.
            capsule = array.__dlpack__(stream=LEGACY_STREAM)
        tensor = _core.Tensor(capsule)
    except (BufferError, ArgumentError) as error:
        raise ArgumentError(f"{name} cannot be taken through DLPack: {error}") from error
    address, element, shape, steps, writable = tensor.describe()
    dtype = DLPACK_TYPES.get(element)
    if dtype is None:
        raise ArgumentTypeError(
            f"{name} has DLPack's type code, bits and lanes {element}, which texwarp cannot take"
        )
    strides = tuple(step * dtype.itemsize for step in steps)
    return View(address, READ_AS[dtype], tuple(shape), strides, place, tensor, dtype, 0, writable)


def view_by_protocol(array: Array, name: str, place: Place) -> View:
    interface = getattr(array, "__cuda_array_interface__", None)
    if interface is None:
        return by_dlpack(array, name, place)
    view = by_interface(interface, array, name, place)
    if "stream" in interface or not has_dlpack(array):
        return view
    # Before version 3 the interface has no stream (JAX's is such a one), so DLPack is used to wait
    # for pending work.
    ordered = by_dlpack(array, name, place)
    return replace(ordered, writable=ordered.writable and view.writable)
