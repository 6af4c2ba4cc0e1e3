"""The rate of a plain copy, which no resampler of the same data can beat."""

import importlib
import importlib.util
import time
from collections.abc import Callable

import numpy as np
from targets import Memory

BYTES = 1 << 28


def memories(*, with_gpu: bool) -> list[Memory]:
    return ["device", "bus", "host"] if with_gpu and importlib.util.find_spec("cupy") else ["host"]


def _quickest_ms(copy: Callable[[], object]) -> float:
    times = []
    for _ in range(4):
        start = time.perf_counter()
        copy()
        times.append(1e3 * (time.perf_counter() - start))
    return min(times)


def rate(memory: Memory) -> float:
    """Bytes read or written in a millisecond. On the host it is that of one thread."""
    if memory == "host":
        source, target = np.ones(BYTES, np.uint8), np.ones(BYTES, np.uint8)
        return 2 * BYTES / _quickest_ms(lambda: np.copyto(target, source))
    cupy = importlib.import_module("cupy")
    if memory == "bus":
        pinned = importlib.import_module("cupyx").zeros_pinned(BYTES, np.uint8)
        device = cupy.empty(BYTES, np.uint8)
        return 2 * BYTES / _quickest_ms(lambda: (device.set(pinned), device.get(out=pinned)))
    first, second = cupy.zeros(8 * BYTES, np.uint8), cupy.zeros(8 * BYTES, np.uint8)
    wait = cupy.cuda.runtime.deviceSynchronize
    milliseconds = _quickest_ms(
        lambda: (second.data.copy_from_device(first.data, 8 * BYTES), wait())
    )
    return 16 * BYTES / milliseconds
