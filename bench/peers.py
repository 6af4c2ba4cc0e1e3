"""The peers' side of each GPU row, on the same shapes and with their best settings."""

import functools
import importlib
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cupy as cp
import numpy as np
from cupyx.scipy import interpolate, ndimage
from probes import lanczos_at, largest_error, spline_at
from results import Timing
from scipy import interpolate as scipy_interpolate

LENGTH = 512
POINTS = 10_485_760
CUPY = f"CuPy {cp.__version__}"


def timed(name: str, job: Callable[[], Any], error_at: Callable[[Any, Any], Any]) -> Timing:
    """Warm, by events on the default stream, as our own rows are timed.

    `error_at` takes the job's result and an index into it.
    """
    times = []
    for _ in range(9):
        start, stop = cp.cuda.Event(), cp.cuda.Event()
        start.record()
        result = job()
        stop.record()
        stop.synchronize()
        times.append(cp.cuda.get_elapsed_time(start, stop))
    return Timing.of(name, times[2:], largest_error(result.shape, lambda i: error_at(result, i)))


@functools.cache
def noise(*shape: int) -> Any:
    return cp.random.rand(*shape, dtype=cp.float32)


def cube() -> Any:
    return noise(LENGTH, LENGTH, LENGTH)


def prefilter() -> Timing:
    return timed(
        CUPY,
        lambda: ndimage.spline_filter(cube(), 3, output=cp.float32),
        lambda result, i: spline_at(result, i, prefilter=False) - cube()[i],
    )


def turn() -> tuple[Any, Any]:
    """Half a radian about (1, 2, 3) through the centre, in NumPy's axis order."""
    cross = np.cross(np.eye(3), np.array([1.0, 2.0, 3.0]) / np.sqrt(14))
    matrix = (np.eye(3) + np.sin(0.5) * cross + (1 - np.cos(0.5)) * cross @ cross)[::-1, ::-1]
    centre = np.full(3, (LENGTH - 1) / 2)
    return matrix, centre - matrix @ centre


def oblique(order: int, *, prefilter: bool = True) -> Timing:
    matrix, offset = turn()
    arguments = (cube(), cp.asarray(matrix.copy()), list(offset), None, cp.empty_like(cube()))
    return timed(
        CUPY,
        lambda: ndimage.affine_transform(*arguments, order, "mirror", prefilter=prefilter),
        lambda result, i: (
            result[i] - spline_at(cube(), matrix @ i + offset, order, prefilter=prefilter)
        ),
    )


def oblique_grid_sample() -> Timing:
    """With its grid made beforehand. Reflection about aligned corners is the mirror boundary."""
    torch = importlib.import_module("torch")
    (matrix, offset), volume = turn(), torch.from_dlpack(cube())[None, None]
    # It takes x first, and -1 and 1 for the edge samples, so a turn about the centre has no offset.
    theta = volume.new_tensor(np.c_[matrix[::-1, ::-1], np.zeros(3)])[None]
    functional = torch.nn.functional
    grid = functional.affine_grid(theta, list(volume.shape), align_corners=True)
    return timed(
        f"PyTorch {torch.__version__.split('+')[0]}, ready grid",
        lambda: functional.grid_sample(volume, grid, "bilinear", "reflection", True)[0, 0],
        lambda result, i: float(result[i]) - spline_at(cube(), matrix @ i + offset, 1),
    )


def at_points() -> Timing:
    points, values = noise(3, POINTS) * (LENGTH - 1), cp.empty(POINTS, cp.float32)
    return timed(
        CUPY,
        lambda: ndimage.map_coordinates(cube(), points, values, mode="mirror", prefilter=False),
        lambda result, i: result[i] - spline_at(cube(), points[:, i[0]].get(), prefilter=False),
    )


def plain_lanczos() -> Timing:
    """No peer has a 3-D Lanczos sampler, so this is the kernel that a user would write."""
    kernel = cp.RawKernel(Path(__file__).with_name("plain_lanczos.cu").read_text(), "lanczos3")
    points, values = 3 + noise(POINTS, 3) * (LENGTH - 7), cp.empty(POINTS, cp.float32)

    def job() -> Any:
        kernel((POINTS // 256,), (256,), (cube(), np.int32(LENGTH), points, values))
        return values

    return timed(
        "a plain kernel",
        job,
        lambda result, i: result[i] - lanczos_at(cube(), points[i].get()[::-1]),
    )


def zoom() -> Timing:
    small, output = noise(256, 256, 256), cp.empty_like(cube())
    return timed(
        CUPY,
        lambda: ndimage.zoom(small, 2, output=output, mode="mirror"),
        lambda result, i: result[i] - spline_at(small, np.multiply(i, 255 / 511)),
    )


def host_frame() -> Timing:
    """OpenCV's newest, which is quicker than the one that the C++ benchmark may be built with."""
    cv2 = importlib.import_module("cv2")
    frame = np.random.default_rng(1).integers(0, 256, (2160, 3840, 3), np.uint8)
    matrix = np.array([[0.9848, -0.1736, 200], [0.1736, 0.9848, -300], [1e-6, 2e-6, 1]])
    output, times = np.empty_like(frame), []
    for _ in range(12):
        start = time.perf_counter()
        cv2.warpPerspective(
            frame, matrix, (3840, 2160), output, cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        )
        times.append(1e3 * (time.perf_counter() - start))
    return Timing.of(f"OpenCV {cv2.__version__}, {cv2.getNumThreads()} threads", times[1:])


def cubic_spline() -> Timing:
    knots, values = cp.cumsum(cp.random.rand(1000) + 0.01), cp.random.rand(1000)
    spline = interpolate.CubicSpline(knots, values, bc_type="natural")
    reference = scipy_interpolate.CubicSpline(knots.get(), values.get(), bc_type="natural")
    queries = knots[0] + cp.random.rand(100_000_000) * (knots[-1] - knots[0])
    return timed(
        CUPY,
        lambda: spline(queries),
        lambda result, i: float(result[i]) - reference(float(queries[i])),
    )


def class_scores() -> Timing:
    """The error is how far the chosen channel's score is from the best."""
    torch = importlib.import_module("torch")
    scores, shape = noise(25, 134, 133, 160), (321, 512, 512)
    tensor, sizes = torch.from_dlpack(scores)[None], np.array(scores.shape[1:])

    def error_at(labels: Any, i: Any) -> float:
        point = np.clip(np.add(i, 0.5) * sizes / shape - 0.5, 0, sizes - 1)
        values = [spline_at(channel, point, 1) for channel in scores]
        return max(values) - values[int(labels[i])]

    resize = torch.nn.functional.interpolate
    return timed(
        f"PyTorch {torch.__version__.split('+')[0]}",
        lambda: resize(tensor, shape, mode="trilinear").argmax(1)[0],
        error_at,
    )


PEERS: list[tuple[str, Callable[[], Timing]]] = [
    ("G1", prefilter),
    ("G2", lambda: oblique(3, prefilter=False)),
    ("G3", lambda: oblique(3)),
    ("G4", at_points),
    ("G5", plain_lanczos),
    ("G6", zoom),
    ("G9", host_frame),
    ("G11", cubic_spline),
    ("G13", lambda: oblique(1)),
    ("G13", oblique_grid_sample),
    ("G14", class_scores),
]


def measure(rows: list[str]) -> Iterator[tuple[str, Timing]]:
    for row, peer in (each for each in PEERS if each[0] in rows):
        try:
            yield row, peer()
        except ImportError as error:
            print(f"a peer of {row} is absent: {error}", file=sys.stderr)
