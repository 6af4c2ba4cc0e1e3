"""What cannot fit is refused with its size, and what has gone leaves nothing behind."""

import contextlib
import ctypes
import gc
import os
import resource
import sys
from pathlib import Path

import numpy as np
import pytest
from backends import MockDeviceArray
from comparing import noise

import texwarp
from texwarp import cv, ndimage

IMAGE, KNOTS = noise((6, 6), "f4"), np.arange(6.0)
SIDE = 40_000  # 6.4 GB of float32


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setenv("TEXWARP_DEVICE", "cpu")


@pytest.fixture
def one_more_gigabyte():
    if "san.so" in os.environ.get("LD_PRELOAD", ""):
        pytest.skip("a sanitizer needs its address space")
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (used + 10**9, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, limits)


def through_simpleitk():
    sitk = pytest.importorskip("SimpleITK")
    texwarp.sitk.Resample(sitk.GetImageFromArray(IMAGE), (SIDE, SIDE), sitk.BSplineTransform(2, 2))


def vast(*shape, dtype="f4"):
    return np.broadcast_to(np.zeros((), dtype), shape)


@pytest.mark.parametrize(
    ("call", "size"),
    [
        (lambda: texwarp.resize(IMAGE, (SIDE, SIDE)), 4 * SIDE**2),
        (lambda: texwarp.resample(IMAGE, None, (2**40, 2**40)), 2**82),
        (lambda: texwarp.resize(vast(SIDE, SIDE, dtype=">f4"), (2, 2)), 4 * SIDE**2),
        (lambda: texwarp.Interpolant(IMAGE)(vast(SIDE**2, 2)), 4 * SIDE**2),
        (lambda: ndimage.zoom(IMAGE, SIDE / 6), 4 * SIDE**2),
        (lambda: ndimage.shift(np.ones((1,) * 9), 0.5, mode="nearest"), 8 * 25**9),
        (lambda: cv.resize(IMAGE, (SIDE, SIDE)), 4 * SIDE**2),
        (through_simpleitk, 4 * SIDE**2),
        (lambda: texwarp.CubicSpline(KNOTS, IMAGE)(vast(SIDE**2)), 48 * SIDE**2),
        (lambda: texwarp.SplineSet([(KNOTS, KNOTS)], [SIDE**2 - 1])(0), 8 * SIDE**2),
    ],
)
def test_an_array_that_cannot_fit(call, size, one_more_gigabyte):
    with pytest.raises(MemoryError, match=f"would need {size} bytes") as refusal:
        call()
    assert refusal.value.code == "out_of_memory"


def submit_a_frame(image):
    warper = cv.Warper.fromMaps(IMAGE, IMAGE)
    warper.submit(image)
    return warper.wait()


# Each also runs on an image that it refuses.
CYCLES = [
    lambda image: texwarp.Interpolant(image, kernel="cubic").gradient(IMAGE[:, :2]),
    lambda image: texwarp.resample(IMAGE, texwarp.DisplacementField(image[:2, :2, None] + [0, 0])),
    lambda image: texwarp.resize(MockDeviceArray(image), (6, 6), out=np.empty((6, 6))),
    lambda image: ndimage.shift(image, (0.5, 0.5)),
    lambda image: texwarp.CubicSpline(KNOTS, image)(KNOTS),
    lambda image: texwarp.SplineSet([(KNOTS, KNOTS), (image[0], KNOTS)])(KNOTS),
    submit_a_frame,
]


class Heap(ctypes.Structure):
    """glibc's `struct mallinfo2`."""

    _fields_ = (("counts", ctypes.c_size_t * 10),)


def bytes_in_use():
    heap = ctypes.CFUNCTYPE(Heap)(("mallinfo2", ctypes.CDLL(None)))()
    return heap.counts[4] + heap.counts[7]


# Enough cycles that a leak stands out from the few kilobytes by which malloc's caches vary.
@pytest.mark.parametrize("count", [7000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_cycles_leave_memory_flat(count):
    images = IMAGE, np.zeros((1, 2, 2, 2), "f4")

    def held_after(cycles):
        for number in range(cycles):
            cycle = CYCLES[number % len(CYCLES)]
            cycle(images[0])
            with contextlib.suppress(texwarp.Error):
                cycle(images[1])
                pytest.fail(f"cycle {number} was not refused")
        gc.collect()
        # It holds on to some thousand names of attributes.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        references = [sys.getrefcount(each) for each in (*images, KNOTS, IMAGE.dtype)]
        return references, sys.getallocatedblocks(), bytes_in_use()

    before, after = held_after(70), held_after(count)
    assert after[0] == before[0]
    # One object, or one smallest block of 32 bytes, from each cycle of just one kind would show.
    assert after[1] - before[1] < count / len(CYCLES)
    assert after[2] - before[2] < 32 * count / len(CYCLES)
