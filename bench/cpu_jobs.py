"""Everyday CPU calls from Python, on one thread and on all: those of OpenCV, and slow corners."""

import functools
import importlib
import itertools
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from results import Result, Timing

import texwarp
from texwarp import cv

Call = Callable[[], Any]

SIZES = {"224": (224, 224), "1080p": (1080, 1920)}
TYPES = {"8UC3": (np.uint8, (3,)), "32FC1": (np.float32, ())}
# The scale of a resize, or None for a turn; and the interpolation.
CALLS = {
    "warp_linear": (None, cv.INTER_LINEAR),
    "warp_cubic": (None, cv.INTER_CUBIC),
    "resize_linear": (0.6, cv.INTER_LINEAR),
    "resize_area": (0.3, cv.INTER_AREA),
    "resize_nearest": (1.7, cv.INTER_NEAREST),
    "resize_cubic": (1.7, cv.INTER_CUBIC),
}
SCAN = 160, 192, 224
RUNS = 5
SECONDS_A_RUN = 0.02
# A little over one level in 255.
MOST_DIFFERENCE = 5e-3


def timed(name: str, call: Call) -> Timing:
    def ms_a_call(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        return 1e3 * (time.perf_counter() - start) / calls

    call()
    calls = max(1, round(1e3 * SECONDS_A_RUN / ms_a_call(1)))
    times = [ms_a_call(calls) for _ in range(RUNS)]
    while not Timing.of(name, times[-RUNS:]).is_settled and len(times) < 3 * RUNS:
        times.append(ms_a_call(calls))
    return Timing.of(name, times[-RUNS:])


def checked(row: str, ours: Call, peer: Timing, error: float) -> Result:
    result = Result(row, timed("texwarp", ours), peer, path=texwarp.path())
    assert result.ours
    result.ours.error = error
    result.fault = "" if error <= MOST_DIFFERENCE else "the output is wrong"
    return result


def beside_opencv(row: str, size: str, kind: str, name: str) -> Result:
    cv2 = importlib.import_module("cv2")
    cv2.setNumThreads(texwarp.get_num_threads())
    (height, width), (dtype, channels), (scale, flags) = SIZES[size], TYPES[kind], CALLS[name]
    image = np.random.default_rng(1).uniform(0, 255, (height, width, *channels)).astype(dtype)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 10, 1.1)

    def call(module: Any, **extras: Any) -> Any:
        if scale is None:
            return module.warpAffine(image, matrix, (width, height), flags=flags, **extras)
        to = round(width * scale), round(height * scale)
        return module.resize(image, to, interpolation=flags, **extras)

    ours, theirs = functools.partial(call, cv, device="cpu"), functools.partial(call, cv2)
    error = np.abs(ours().astype(float) - theirs()).max() / 255
    return checked(row, ours, timed(f"OpenCV {cv2.__version__}", theirs), error)


def derivatives(row: str, order: int) -> Result:
    """Beside the values alone, and checked against their differences."""
    random, step = np.random.default_rng(1), 0.01
    function = texwarp.Interpolant(random.random(SCAN, np.float32), device="cpu")
    points = np.indices(SCAN, float)[:, 4:36, 4:-4, 4:-4].reshape(3, -1).T
    points = points + random.uniform(-1, 1, points.shape)
    ours = functools.partial(function.derivatives, points, order)
    some, along = points[::997], np.array([step, 0, 0])
    slopes = (function(some + along) - function(some - along)) / (2 * step)
    error = np.abs(ours()[1][::997, 0] - slopes).max()
    return checked(row, ours, timed("texwarp, values", lambda: function(points)), error)


def labels(row: str, across: int) -> Result:
    """Beside the cubic, and checked against the arg-max of each label's linear share."""
    coarse = np.random.default_rng(1).integers(0, 8, [n // across for n in SCAN], np.uint8)
    ids = texwarp.resize(coarse, SCAN, "nearest")
    turn = texwarp.Affine.rotation(0.5, np.array(SCAN) / 2, axis=(3, 2, 1))
    warp = functools.partial(texwarp.resample, transform=turn, boundary="mirror", device="cpu")
    each = (ids[..., None] == np.arange(8)).astype(np.float32)
    expected = warp(each, kernel="linear", channel_axis=-1, argmax=True)
    ours, values = functools.partial(warp, ids, kernel="label"), ids.astype(np.float32)
    peer = timed("texwarp, cubic", lambda: warp(values))
    return checked(row, ours, peer, np.mean(ours() != expected))


ROWS: dict[str, Callable[[str], Result]] = {
    **{
        f"P1/{size}/{kind}/{name}": functools.partial(
            beside_opencv, size=size, kind=kind, name=name
        )
        for size, kind, name in itertools.product(SIZES, TYPES, CALLS)
    },
    "corners/gradients": functools.partial(derivatives, order=1),
    "corners/hessians": functools.partial(derivatives, order=2),
    "corners/label_regions_of_16": functools.partial(labels, across=16),
    "corners/label_regions_of_4": functools.partial(labels, across=4),
}


def measure(wanted: Callable[[str], object]) -> Iterator[Result]:
    for suffix, threads in ("one", 1), ("all", 0):
        texwarp.set_num_threads(threads)
        for name, run in ROWS.items():
            if wanted(row := f"{name}/{suffix}"):
                yield run(row)
