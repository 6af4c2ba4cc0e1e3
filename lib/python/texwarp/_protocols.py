"""What `__cuda_array_interface__` and DLPack say of an array on a GPU."""

import operator
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._errors import ArgumentError, ArgumentTypeError, UnsupportedError
from ._view import COMPLEX_PARTS, ELEMENT_TYPES, Array, DType, Shape, dense_strides

# DLPack's numbers. CUDA has device and managed memory; its pinned memory is the host's.
CUDA_DEVICES = 2, 13
ROCM_DEVICES = 10, 11
# By DLPack's code, bits and lanes.
DLPACK_TYPES = {
    ({"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}[dtype.kind], 8 * dtype.itemsize, 1): dtype
    for dtype in (*ELEMENT_TYPES, *COMPLEX_PARTS, np.dtype(bool))
}
LEGACY_STREAM = 1


class Memory(NamedTuple):
    address: int
    dtype: DType
    shape: Shape
    strides: Shape  # in bytes
    owner: Any
    stream: int | None
    writable: bool


def has_dlpack(array: Array) -> bool:
    return hasattr(array, "__dlpack__") and hasattr(array, "__dlpack_device__")


def by_interface(interface: Any, owner: Array, name: str) -> Memory:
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
    stream = interface.get("stream")
    return Memory(address or 0, dtype, shape, tuple(strides), owner, stream, not read_only)


def by_dlpack(array: Array, name: str) -> Memory:
    # The producer orders its pending work before the stream that is named.
    try:
        try:
            capsule = array.__dlpack__(stream=LEGACY_STREAM, max_version=(1, 0))
        except TypeError:
            # It is older than DLPack 1.0.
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
    return Memory(address, dtype, tuple(shape), strides, tensor, LEGACY_STREAM, writable)


def memory_of(array: Array, name: str) -> Memory:
    interface = getattr(array, "__cuda_array_interface__", None)
    if interface is None:
        return by_dlpack(array, name)
    memory = by_interface(interface, array, name)
    if "stream" in interface or not has_dlpack(array):
        return memory
    # An interface before version 3, such as JAX's, says nothing of work that is pending.
    ordered = by_dlpack(array, name)
    return ordered._replace(writable=ordered.writable and memory.writable)
