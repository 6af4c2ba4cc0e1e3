"""The kinds of array that the tests run on."""

import contextlib
import functools
import importlib
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

import texwarp


def need_gpu(module="numpy"):
    try:
        if not texwarp.why_no_gpu():
            return importlib.import_module(module)
        reason = f"no GPU: {texwarp.why_no_gpu()}"
    except ImportError as error:
        reason = str(error)
    return (pytest.fail if os.environ.get("TEXWARP_REQUIRE_GPU") == "1" else pytest.skip)(reason)


@dataclass
class Backend:
    put: Callable
    fetch: Callable
    is_mine: Callable
    device: str = "cuda"

    def get(self, array):
        assert self.is_mine(array), f"the result is a {type(array)}"
        return self.fetch(array)


def numpy_on(device, monkeypatch):
    if device == "cuda":
        need_gpu()
    monkeypatch.setenv("TEXWARP_DEVICE", device)
    yield Backend(np.array, np.asarray, lambda a: type(a) is np.ndarray, device)


class MockDeviceArray:
    """Host memory behind `__cuda_array_interface__`: the library finds out where an address is, so
    this runs all that the package does for GPU arrays."""

    def __init__(self, host, stream=0):
        self.host, self.stream = host, stream

    @property
    def __cuda_array_interface__(self):
        return {**self.host.__array_interface__, "stream": self.stream or None}


class MockNumbaArray(MockDeviceArray):
    __cuda_ndarray__ = True


def mock_numba(monkeypatch):
    def device_array(shape, dtype, stream):
        return MockNumbaArray(np.empty(shape, dtype), stream)

    monkeypatch.setitem(sys.modules, "numba.cuda", SimpleNamespace(device_array=device_array))
    monkeypatch.setenv("TEXWARP_DEVICE", "cpu")
    yield Backend(
        lambda a: MockNumbaArray(np.array(a)),
        lambda a: a.host,
        lambda a: type(a) is MockNumbaArray,
        "cpu",
    )


def cupy_on(own_stream, monkeypatch):
    cupy = need_gpu("cupy")
    monkeypatch.delenv("TEXWARP_DEVICE", raising=False)
    with cupy.cuda.Stream(non_blocking=True) if own_stream else contextlib.nullcontext():
        yield Backend(cupy.asarray, lambda a: a.get(order="A"), lambda a: type(a) is cupy.ndarray)


def torch_on(device, own_stream, monkeypatch):
    torch = need_gpu("torch") if device == "cuda" else pytest.importorskip("torch")
    monkeypatch.setenv("TEXWARP_DEVICE", "cpu" if device == "cpu" else "auto")
    with torch.cuda.stream(torch.cuda.Stream()) if own_stream else contextlib.nullcontext():
        yield Backend(
            lambda a: torch.from_numpy(np.array(a)).to(device),
            lambda a: a.cpu().numpy(),
            lambda a: type(a) is torch.Tensor and a.device.type == device,
            device,
        )


def numba_on(own_stream, monkeypatch):
    cuda = need_gpu("numba.cuda")
    monkeypatch.delenv("TEXWARP_DEVICE", raising=False)
    stream = cuda.stream() if own_stream else 0

    def fetch(array):
        host = array.copy_to_host(stream=stream)
        if stream:
            stream.synchronize()
        return host

    yield Backend(
        lambda a: cuda.to_device(np.array(a, order="C"), stream=stream),
        fetch,
        lambda a: getattr(a, "__cuda_ndarray__", False) and a.stream == stream,
    )


BACKENDS = {
    "numpy": functools.partial(numpy_on, "cpu"),
    "mock": mock_numba,
    "torch-cpu": functools.partial(torch_on, "cpu", False),
    "numpy-cuda": functools.partial(numpy_on, "cuda"),
    "cupy": functools.partial(cupy_on, False),
    "cupy-stream": functools.partial(cupy_on, True),
    "torch-cuda": functools.partial(torch_on, "cuda", False),
    "torch-stream": functools.partial(torch_on, "cuda", True),
    "numba": functools.partial(numba_on, False),
    "numba-stream": functools.partial(numba_on, True),
}
