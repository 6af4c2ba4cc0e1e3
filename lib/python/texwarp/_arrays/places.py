"""Makes a `View` of any array. Also has the `Place` classes for NumPy, for Numba, and for GPU
arrays that are known only through a protocol."""

import importlib
import importlib.util
import sys
from collections.abc import Hashable
from typing import Any

import numpy as np

from .. import _core
from .._errors import ArgumentError, ArgumentTypeError, UnsupportedError, not_numbers
from .libraries import CuPy, Torch, no_room, not_cuda, torch_types
from .masks import REFUSE_MASK, Mask, refuse_mask
from .protocols import CUDA_DEVICES, ROCM_DEVICES, has_dlpack, view_by_protocol
from .view import BOOL, READ_AS, Array, KnownPlace, Place, Samples, Shape, View

MOST_AXES = 64


def on_host(array: Array) -> Samples:
    """Converts to a NumPy array, which has a mask if `array` or its `__array__` has one."""
    only_dlpack = has_dlpack(array) and not hasattr(array, "__array__")
    return np.asanyarray(np.from_dlpack(array) if only_dlpack else array)


class NumPy(KnownPlace):
    kind = np.ndarray

    def __init__(self, namespace: Any = None) -> None:
        self.namespace = namespace

    def view(self, array: Array, name: str) -> View:
        dtype = READ_AS.get(array.dtype)
        nominal, flags = array.dtype, array.flags
        if dtype is None or not flags.aligned:
            if nominal.kind not in "biufc":
                raise not_numbers(name, nominal)
            nominal = nominal.newbyteorder("=")
            dtype = READ_AS.get(nominal, np.dtype("c16" if nominal.kind == "c" else "f8"))
            given, array = array, self.empty(array.shape, dtype)
            with np.errstate(all="ignore"):
                array[...] = given
        address, shape, strides = _core.address_of(array), array.shape, array.strides
        return View(address, dtype, shape, strides, self, array, nominal, None, flags.writeable)

    def layout(self, array: Array) -> Hashable:
        return array.shape, array.strides, array.dtype, array.flags.num

    def address(self, array: Array) -> int:
        return _core.address_of(array)

    def empty(self, shape: Shape, dtype: Any) -> Array:
        if getattr(dtype, "kind", "?") not in "biufc":
            raise not_numbers("the output", dtype)
        if len(shape) > MOST_AXES:
            raise ArgumentError(f"the output would have {len(shape)} axes; NumPy takes {MOST_AXES}")
        try:
            return np.empty(shape, dtype)
        except (MemoryError, ValueError):
            raise no_room(shape, dtype) from None

    def assign(self, array: Array, stand_in: View) -> bool:
        target, values = np.asarray(on_host(array)), stand_in.numpy()
        if target.ctypes.data == stand_in.address:
            # The job wrote to the array's own memory, as for a subclass or wrapper of ndarray.
            if stand_in.nominal == BOOL:
                np.minimum(values, 1, out=values)
        elif np.may_share_memory(target, on_host(array)):
            target[...] = values.astype(stand_in.nominal)
        elif values.size:
            # Converting this array to NumPy makes a copy, as for an array stored in a file.
            array[...] = values.astype(stand_in.nominal)
        return True


HOST = NumPy()


class Foreign(Place):
    """GPU arrays known only by `__cuda_array_interface__` or DLPack. Results are made by the first
    of CuPy, PyTorch and Numba that is installed."""

    frees_in_order = False

    def __init__(self, namespace: Any = None, ordinal: int | None = None) -> None:
        self.namespace = namespace
        self._ordinal = ordinal
        self.device = "cuda" if ordinal is None else f"cuda:{ordinal}"

    def view(self, array: Array, name: str) -> View:
        return view_by_protocol(array, name, self)

    def new(self, shape: Shape, dtype: Any) -> tuple[Array, View]:
        def installed(name: str) -> bool:
            return sys.modules.get(name) is not None or importlib.util.find_spec(name) is not None

        if installed("cupy"):
            return CuPy(self._ordinal).new(shape, dtype)
        if installed("torch"):
            return Torch(self.device).new(shape, dtype)
        if installed("numba"):
            return Numba(0).new(shape, dtype)
        raise UnsupportedError(
            "a GPU array of this kind needs CuPy, PyTorch or Numba to allocate its result; "
            "install one of them, or pass the output array"
        )


class Numba(Foreign):
    """Numba has no current stream: each array has one, which its results inherit."""

    frees_in_order = True

    def __init__(self, stream: Any) -> None:
        super().__init__()
        self._stream = stream

    def new(self, shape: Shape, dtype: Any) -> tuple[Array, View]:
        cuda = importlib.import_module("numba.cuda")
        array = cuda.device_array(shape, dtype, stream=self._stream)
        return array, self.view(array, "the output")


def is_instance(value: object, module: str, name: str) -> bool:
    kind = getattr(sys.modules.get(module), name, None)
    return kind is not None and isinstance(value, kind)


def is_array(value: object) -> bool:
    return not isinstance(value, type) and (
        hasattr(value, "__array__")
        or hasattr(value, "__cuda_array_interface__")
        or hasattr(value, "__dlpack__")
    )


def view_of(array: Array, name: str, mask: Mask = REFUSE_MASK) -> View:
    if isinstance(array, np.ndarray):
        if type(array) is np.ndarray:
            return HOST.view(array, name)
        if mask is REFUSE_MASK:
            refuse_mask(array, name)
        return HOST.view(np.asarray(array), name)
    if is_instance(array, "cupy", "ndarray"):
        return CuPy(array.data.device_id).view(array, name)
    if is_instance(array, "torch", "Tensor"):
        return Torch(array.device).view(array, name)
    if getattr(array, "__cuda_ndarray__", False):
        return Numba(array.stream).view(array, name)
    namespace, kind, ordinal = None, None, None
    if has_dlpack(array):
        namespace = getattr(array, "__array_namespace__", lambda: None)()
        kind, ordinal = array.__dlpack_device__()
    # ROCm arrays also have `__cuda_array_interface__`, but their addresses are not valid in CUDA.
    if kind in ROCM_DEVICES and hasattr(array, "__cuda_array_interface__"):
        raise not_cuda(name, "ROCm")
    if kind in CUDA_DEVICES or hasattr(array, "__cuda_array_interface__"):
        return Foreign(namespace, ordinal).view(array, name)
    try:
        host = on_host(array)
    except (TypeError, ValueError, BufferError, RuntimeError) as error:
        raise ArgumentError(f"{name} is not an array: {error}") from error
    # A list of masked arrays loses their masks in the conversion.
    if mask is REFUSE_MASK and (host.ndim > 1 or type(host) is not np.ndarray):
        refuse_mask(array if type(host) is np.ndarray else host, name)
    return (HOST if namespace is None else NumPy(namespace)).view(np.asarray(host), name)


def is_type_or_none(dtype: Any) -> bool:
    """Whether `dtype` is a type, a type's name or None. NumPy would also accept any object that has
    a `dtype` attribute."""
    return isinstance(dtype, str | type | np.dtype | None) or is_instance(dtype, "torch", "dtype")


def dtype_of(dtype: Any, name: str) -> Any:
    """Converts to a NumPy dtype. A PyTorch dtype that NumPy lacks is returned unchanged."""
    if is_instance(dtype, "torch", "dtype"):
        return torch_types().get(dtype, dtype)
    try:
        return np.dtype(dtype)
    except (TypeError, ValueError, SyntaxError) as error:
        raise ArgumentTypeError(f"{name} is {dtype!r}, which is no element type") from error
