"""The peers' side of each GPU row, on the same shapes and with their best settings."""

import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cupy as cp
import numpy as np
from cupyx.scipy import interpolate, ndimage

LENGTH = 512
POINTS = 10_485_760

Job = Callable[[], object]


def median_ms(job: Job, repeats: int = 7) -> float:
    """Warm, by events on the default stream, as our own rows are timed."""
    times = []
    for _ in range(2 + repeats):
        start, stop = cp.cuda.Event(), cp.cuda.Event()
        start.record()
        job()
        stop.record()
        stop.synchronize()
        times.append(cp.cuda.get_elapsed_time(start, stop))
    return float(statistics.median(times[2:]))


def oblique() -> tuple[Any, list[float]]:
    """Half a radian about (1, 2, 3) through the centre, in NumPy's axis order."""
    axis = np.array([1.0, 2.0, 3.0]) / np.sqrt(14)
    cross = np.cross(np.eye(3), axis)
    matrix = (np.eye(3) + np.sin(0.5) * cross + (1 - np.cos(0.5)) * cross @ cross)[::-1, ::-1]
    centre = np.full(3, (LENGTH - 1) / 2)
    return cp.asarray(matrix.copy()), list(centre - matrix @ centre)


def plain_lanczos(volume: Any, points: Any, values: Any) -> Job:
    """No peer has a 3-D Lanczos sampler, so this is the kernel that a user would write."""
    kernel = cp.RawKernel(Path(__file__).with_name("plain_lanczos.cu").read_text(), "lanczos3")
    interleaved = cp.ascontiguousarray(points.T)
    return lambda: kernel((POINTS // 256,), (256,), (volume, np.int32(LENGTH), interleaved, values))


def class_scores() -> Job | None:
    try:
        import torch
    except ImportError:
        return None
    scores = torch.rand(1, 25, 134, 133, 160, device="cuda")
    resize = torch.nn.functional.interpolate
    return lambda: resize(scores, (321, 512, 512), mode="trilinear").argmax(1)


def cubic_spline() -> Job:
    knots = cp.cumsum(cp.random.rand(1000) + 0.01)
    spline = interpolate.CubicSpline(knots, cp.random.rand(1000), bc_type="natural")
    queries = knots[0] + cp.random.rand(100_000_000) * (knots[-1] - knots[0])
    return lambda: spline(queries)


def jobs() -> Iterator[tuple[str, str, Job | None]]:
    """Each row's name, its peer's name, and the peer's job."""
    volume = cp.random.rand(LENGTH, LENGTH, LENGTH, dtype=cp.float32)
    small = cp.ascontiguousarray(volume[:256, :256, :256])
    output = cp.empty_like(volume)
    points = cp.random.rand(3, POINTS, dtype=cp.float32) * (LENGTH - 1)
    values = cp.empty(POINTS, cp.float32)
    matrix, offset = oblique()
    mirror: dict[str, Any] = {"mode": "mirror"}

    def affine(**options: Any) -> Job:
        return lambda: ndimage.affine_transform(
            volume, matrix, offset, output=output, **mirror, **options
        )

    yield "G1", "CuPy spline_filter", lambda: ndimage.spline_filter(volume, 3, output=cp.float32)
    yield "G2", "CuPy affine_transform", affine(order=3, prefilter=False)
    yield "G3", "CuPy affine_transform", affine(order=3)
    yield (
        "G4",
        "CuPy map_coordinates",
        lambda: ndimage.map_coordinates(volume, points, values, prefilter=False, **mirror),
    )
    yield "G5", "a plain CUDA kernel", plain_lanczos(volume, points, values)
    yield "G6", "CuPy zoom", lambda: ndimage.zoom(small, 2, output=output, **mirror)
    yield "G11", "CuPy CubicSpline", cubic_spline()
    yield "G13", "CuPy affine_transform", affine(order=1)
    yield "G14", "PyTorch interpolate, argmax", class_scores()


def measure() -> dict[str, tuple[str, float]]:
    return {row: (peer, median_ms(job)) for row, peer, job in jobs() if job is not None}
