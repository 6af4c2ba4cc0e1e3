"""The `Place` classes for CuPy and PyTorch. Neither library is imported until it is needed."""

import contextlib
import functools
import importlib
import math
import weakref
from collections.abc import Hashable
from types import SimpleNamespace
from typing import Any

import numpy as np

from .._errors import OutOfMemoryError, UnsupportedError, not_numbers, not_traced
from .protocols import canonical_stream
from .view import FLOAT32, READ_AS, UINT8, Array, DType, KnownPlace, Shape, View


def no_room(shape: Shape, dtype: Any) -> OutOfMemoryError:
    size = math.prod(max(length, 1) for length in shape) * dtype.itemsize
    return OutOfMemoryError(
        f"an array of the shape {shape} and the type {dtype} would need {size} bytes of host memory"
    )


def not_cuda(name: str, device: str) -> UnsupportedError:
    return UnsupportedError(f"{name} is on a device of {device}; copy it to the host or to CUDA")


@functools.cache
class CuPy(KnownPlace):
    def __init__(self, ordinal: int | None) -> None:
        self._cupy = importlib.import_module("cupy")
        if getattr(self._cupy.cuda.runtime, "is_hip", False):
            raise not_cuda("a CuPy array", "ROCm")
        self._ordinal = ordinal
        self.device = "cuda" if ordinal is None else f"cuda:{ordinal}"
        self.kind, self.lend = self._cupy.ndarray, self._from_pool

    def view(self, array: Array, name: str) -> View:
        nominal, memory = array.dtype, array.data
        dtype = READ_AS.get(nominal)
        if dtype is None:
            raise not_numbers(name, nominal)
        stream = canonical_stream(self._cupy.cuda.get_current_stream(memory.device_id).ptr)
        return View(memory.ptr, dtype, array.shape, array.strides, self, array, nominal, stream)

    def layout(self, array: Array) -> Hashable:
        return array.shape, array.strides, array.dtype, array.data.device_id

    def address(self, array: Array) -> int:
        address: int = array.data.ptr
        return address

    def stream(self) -> int:
        return canonical_stream(self._cupy.cuda.get_current_stream(self._ordinal).ptr)

    def empty(self, shape: Shape, dtype: Any) -> Array:
        if self._ordinal in (None, self._cupy.cuda.runtime.getDevice()):
            return self._cupy.empty(shape, dtype)
        with self._cupy.cuda.Device(self._ordinal):
            return self._cupy.empty(shape, dtype)

    def keep_beside(self, array: Array, others: list[Array]) -> None:
        # Unlike PyTorch, CuPy has no separate memory pool for a captured CUDA graph, so it could
        # reuse freed arrays that the graph still writes.
        if self._cupy.cuda.get_current_stream(self._ordinal).is_capturing():
            weakref.finalize(array, others.clear)

    def _from_pool(self, size: int, ordinal: int, stream: int) -> tuple[int, Any] | None:
        cuda = self._cupy.cuda
        try:
            with cuda.Device(ordinal), self._on_stream(stream):
                block = cuda.alloc(size)
        except MemoryError:
            return None
        return block.ptr, block

    def _on_stream(self, stream: int) -> Any:
        cuda = self._cupy.cuda
        if canonical_stream(cuda.get_current_stream().ptr) == stream:
            return contextlib.nullcontext()
        if hasattr(cuda.Stream, "from_external"):
            return cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, stream)))
        return cuda.ExternalStream(stream)

    def assign(self, array: Array, stand_in: View) -> bool:
        with array.device:
            array[...] = array.view(UINT8) != 0
        return True


@functools.cache
def torch_types() -> dict[Any, DType]:
    torch = importlib.import_module("torch")
    return {getattr(torch, t.name): t for t in READ_AS if hasattr(torch, t.name)}


@functools.cache
class Torch(KnownPlace):
    def __init__(self, device: Any) -> None:
        self._torch = importlib.import_module("torch")
        self.kind, self._device = self._torch.Tensor, self._torch.device(device)
        self._tracing_state = self._torch._C._get_tracing_state
        self._types = {ours: theirs for theirs, ours in torch_types().items()}
        self.device, self._on_gpu = str(device), self._device.type == "cuda"
        if self._on_gpu:
            if getattr(self._torch.version, "hip", None):
                raise not_cuda("a tensor", "ROCm")
            self.lend = self._from_cache
            # The public function builds a Stream, which takes longer than the rest of `view`.
            self._current_stream = getattr(
                self._torch._C,
                "_cuda_getCurrentRawStream",
                lambda ordinal: self._torch.cuda.current_stream(ordinal).cuda_stream,
            )

    def view(self, array: Array, name: str) -> View:
        torch = self._torch
        if array.requires_grad and torch.is_grad_enabled():
            raise UnsupportedError(
                f"{name} requires gradients, which this call does not compute; use the functions "
                f"of texwarp.torch, pass {name}.detach(), or call under torch.no_grad()"
            )
        if self._tracing_state() is not None:
            raise not_traced()
        if array.layout != torch.strided or not (self._on_gpu or self._device.type == "cpu"):
            raise UnsupportedError(
                f"{name} is a {array.layout} tensor on {self._device}; "
                "it must be dense, and on the CPU or a CUDA device"
            )
        if array.is_conj() or array.is_neg():
            array = array.resolve_conj().resolve_neg()
        nominal: Any = torch_types().get(array.dtype)
        if array.dtype == torch.bfloat16:
            array, nominal = array.float(), array.dtype
        elif nominal is None:
            raise not_numbers(name, array.dtype)
        dtype = READ_AS.get(nominal, FLOAT32)
        strides = tuple([stride * dtype.itemsize for stride in array.stride()])
        view = View(array.data_ptr(), dtype, tuple(array.shape), strides, self, array, nominal)
        if self._on_gpu:
            view.stream = canonical_stream(self._current_stream(array.get_device()))
        return view

    def layout(self, array: Array) -> Hashable:
        is_tracked = (
            array.requires_grad and self._torch.is_grad_enabled()
        ) or self._tracing_state()
        return array.shape, array.stride(), array.dtype, array.device, is_tracked, array.is_neg()

    def address(self, array: Array) -> int:
        address: int = array.data_ptr()
        return address

    def stream(self) -> int:
        return canonical_stream(self._current_stream(self._device.index)) if self._on_gpu else 0

    def empty(self, shape: Shape, dtype: Any) -> Array:
        if isinstance(dtype, np.dtype):
            if dtype not in self._types:
                raise not_numbers("the output", dtype)
            dtype = self._types[dtype]
        try:
            return self._torch.empty(shape, dtype=dtype, device=self._device)
        except RuntimeError as error:
            if self._on_gpu:
                raise
            raise no_room(shape, dtype) from error

    def empty_like(self, array: Array, shape: Shape) -> Array:
        # PyTorch parses the arguments of `new_empty` in half the time of those of `torch.empty`.
        return array.new_empty(*shape) if self._on_gpu else super().empty_like(array, shape)

    def _from_cache(self, size: int, ordinal: int, stream: int) -> tuple[int, Any] | None:
        # A tensor owns the memory because freeing it runs no Python code. A KeyboardInterrupt
        # raised in a Python finaliser would be lost.
        try:
            with self._on_stream(ordinal, stream):
                block = self._torch.empty(size, dtype=self._torch.uint8, device=ordinal)
        except self._torch.cuda.OutOfMemoryError:
            return None
        return block.data_ptr(), block

    def _on_stream(self, ordinal: int, stream: int) -> Any:
        cuda = self._torch.cuda
        if canonical_stream(self._current_stream(ordinal)) == stream:
            return contextlib.nullcontext()
        given = cuda.ExternalStream(stream, ordinal) if stream else cuda.default_stream(ordinal)
        return cuda.stream(given)

    def assign(self, array: Array, stand_in: View) -> bool:
        is_bool = array.dtype == self._torch.bool
        array.copy_(array.view(self._torch.uint8) != 0 if is_bool else stand_in.owner)
        return True

    def mark_written(self, array: Array) -> None:
        # Autograd uses the version counter to detect that a saved tensor has been overwritten.
        if not array.is_inference():
            self._torch.autograd.graph.increment_version(array)
