"""Times texwarp.ndimage beside CuPy and SciPy with the same arguments, by the wall clock."""

import dataclasses
import importlib
import importlib.util
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from results import Result, Timing

import texwarp
from texwarp import ndimage

# As a share of the range. CuPy computes these rows in float32, positions too.
MOST_DIFFERENCE_FROM_CUPY = 1e-3
MOST_DIFFERENCE_FROM_SCIPY = 1e-5


@dataclass
class Row:
    # Takes the module whose function to call.
    call: Callable[[Any], Any]
    calls_a_timing: int = 1
    timings: int = 7


def oblique(length: int) -> tuple[Any, list[float]]:
    """Half a radian about (1, 2, 3) through the centre, as in the other benchmarks."""
    turn = texwarp.Affine.rotation(-0.5, (length - 1) / 2, axis=(3, 2, 1)).matrix
    return turn[:3, :3].copy(), turn[:3, 3].tolist()


def affine_row(xp: Any, length: int) -> Row:
    volume = xp.random.rand(length, length, length).astype("f4")
    matrix, offset = oblique(length)
    matrix = xp.asarray(matrix)
    return Row(lambda module: module.affine_transform(volume, matrix, offset, mode="mirror"))


def zoom_row(xp: Any) -> Row:
    volume = xp.random.rand(256, 256, 256).astype("f4")
    return Row(lambda module: module.zoom(volume, 2, mode="mirror"))


def small_row(xp: Any) -> Row:
    image, points = xp.random.rand(64, 64).astype("f4"), (xp.random.rand(2, 100) * 63).astype("f4")
    return Row(
        lambda module: module.map_coordinates(image, points, mode="mirror"), calls_a_timing=200
    )


def timed(name: str, row: Row, module: Any, wait: Callable[[], None]) -> tuple[Timing, Any]:
    """Also returns the last result."""
    times: list[float] = []
    while True:
        wait()
        start = time.perf_counter()
        for _ in range(row.calls_a_timing):
            result = row.call(module)
        wait()
        times.append((time.perf_counter() - start) * 1000 / row.calls_a_timing)
        timing = Timing.of(name, times[-row.timings :])
        if len(times) > row.timings * (1 if timing.is_settled else 3):
            return timing, result


def beside(name: str, row: Row, peer: str) -> Result:
    """The error is the largest difference from the peer's result."""
    package = importlib.import_module(peer.lower())
    on_gpu = peer == "CuPy"
    wait = package.cuda.runtime.deviceSynchronize if on_gpu else lambda: None
    ours, our_output = timed("texwarp", row, ndimage, wait)
    result = Result(name, ours, path=texwarp.path())
    module = importlib.import_module("cupyx.scipy.ndimage" if on_gpu else "scipy.ndimage")
    result.peer, output = timed(f"{peer} {package.__version__}", row, module, wait)
    ours.error = float(abs(our_output - output).max() / (output.max() - output.min()))
    if not ours.error <= (MOST_DIFFERENCE_FROM_CUPY if on_gpu else MOST_DIFFERENCE_FROM_SCIPY):
        result.fault = "the outputs differ"
    return result


def on_one_thread() -> Result:
    """The library uses as many threads as its caller has processors."""
    processors, environment = os.sched_getaffinity(0), dict(os.environ)
    os.environ["TEXWARP_DEVICE"] = "cpu"
    os.sched_setaffinity(0, [max(processors)])
    try:
        return beside("C2", dataclasses.replace(affine_row(np, 256), timings=3), "SciPy")
    finally:
        os.sched_setaffinity(0, processors)
        os.environ.clear()
        os.environ.update(environment)


def measure(wanted: Callable[[str], object]) -> Iterator[Result]:
    gpu_rows: dict[str, Callable[[Any], Row]] = {
        "G12": small_row,
        "G3_from_python": lambda xp: affine_row(xp, 512),
        "G6_from_python": zoom_row,
    }
    if not texwarp.why_no_gpu() and importlib.util.find_spec("cupy"):
        for name in filter(wanted, gpu_rows):
            yield beside(name, gpu_rows[name](importlib.import_module("cupy")), "CuPy")
    if wanted("C2"):
        yield on_one_thread()
