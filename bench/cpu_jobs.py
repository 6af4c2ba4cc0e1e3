"""Everyday CPU calls from Python beside their peers, on one thread and on all; and slow corners."""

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
    result.ours.error = float(error)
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


def beside(row: str, ours: Call, peer: tuple[str, Call], output: Any, scale: float) -> Result:
    """`output` is the peer's. It is compared away from the edges, as a share of `scale`."""
    difference = np.abs(np.asarray(ours(), float) - output)
    inner = (slice(3, -3),) * min(difference.ndim, 2)
    return checked(row, ours, timed(*peer), difference[inner].max() / scale)


def pytorch() -> Any:
    torch = importlib.import_module("torch")
    torch.set_num_threads(texwarp.get_num_threads())
    return torch


def thumbnail(row: str, peer: str) -> Result:
    image = np.random.default_rng(1).integers(0, 256, (3000, 4000, 3), np.uint8)
    ours = functools.partial(
        texwarp.resize, image, (600, 800), "catmull-rom", True, channel_axis=-1, device="cpu"
    )
    call: Call
    if peer == "PyTorch":
        torch = pytorch()
        tensor = torch.from_numpy(image).permute(2, 0, 1)[None]
        call = functools.partial(
            torch.nn.functional.interpolate, tensor, (600, 800), mode="bicubic", antialias=True
        )
        output = call()[0].permute(1, 2, 0).numpy()
    elif peer == "Pillow":
        call = functools.partial(
            importlib.import_module("PIL.Image").fromarray(image).resize, (800, 600)
        )
        output = np.asarray(call())
    else:
        rust = importlib.import_module("cykooz_resizer")
        source = rust.ImageData(4000, 3000, rust.PixelType.U8x3, image.tobytes())
        target = rust.ImageData(800, 600, rust.PixelType.U8x3)
        threads = texwarp.get_num_threads()
        options = rust.ResizeOptions(
            resize_alg=rust.ResizeAlg.convolution(rust.FilterType.catmull_rom),
            thread_pool=rust.ResizerThreadPool(threads) if threads > 1 else None,
        )
        call = functools.partial(rust.Resizer().resize, source, target, options)
        call()
        output = np.frombuffer(target.get_buffer(), np.uint8).reshape(600, 800, 3)
    return beside(row, ours, (peer, call), output, 255)


def through_a_field(row: str) -> Result:
    torch, random = pytorch(), np.random.default_rng(1)
    volume, coarse = (
        random.random(SCAN, np.float32),
        random.normal(0, 4, (11, 13, 15, 3)).astype(np.float32),
    )
    field = texwarp.resize(coarse, SCAN, "linear", channel_axis=-1, device="cpu")
    points = np.moveaxis(np.indices(SCAN, np.float32), 0, -1) + field
    grid = torch.from_numpy(points / (np.array(SCAN, "f4") - 1) * 2 - 1).flip(-1)[None].contiguous()
    theirs = functools.partial(
        torch.nn.functional.grid_sample,
        torch.from_numpy(volume)[None, None],
        grid,
        align_corners=True,
    )
    ours = functools.partial(
        texwarp.resample,
        volume,
        texwarp.DisplacementField(field),
        kernel="linear",
        boundary="constant",
        device="cpu",
    )
    return beside(row, ours, ("PyTorch", theirs), theirs()[0, 0].numpy(), 1)


def small_call(row: str, name: str, argument: Any) -> Result:
    image = np.random.default_rng(1).random((32, 32))
    modules = texwarp.ndimage, importlib.import_module("scipy.ndimage")
    ours, theirs = (
        functools.partial(getattr(each, name), image, argument, order=1) for each in modules
    )
    return beside(row, ours, ("SciPy", theirs), theirs(), 1)


def perspective(row: str, flags: int) -> Result:
    """C3's job. The frame is smooth, since OpenCV's Lanczos rounds positions to 1/32."""
    cv2 = importlib.import_module("cv2")
    cv2.setNumThreads(texwarp.get_num_threads())
    coarse = np.random.default_rng(1).integers(0, 256, (135, 240, 3), np.uint8)
    frame, size = texwarp.resize(coarse, (2160, 3840), channel_axis=-1, device="cpu"), (3840, 2160)
    matrix = np.array([[0.95, 0.08, 40], [-0.05, 1.02, 30], [1e-5, 2e-5, 1]])
    arguments = frame, matrix, size, None, flags, cv.BORDER_REPLICATE
    theirs = functools.partial(cv2.warpPerspective, *arguments)
    ours = functools.partial(cv.warpPerspective, *arguments, device="cpu")
    return beside(row, ours, (f"OpenCV {cv2.__version__}", theirs), theirs(), 255)


def crops(row: str) -> Result:
    """Turned and halved from one frame. Beside the same without `antialias`, and checked against
    single calls."""
    random = np.random.default_rng(1)
    frame = random.integers(0, 256, (1080, 1920, 3), np.uint8)
    moves = [
        texwarp.Affine.rotation(random.uniform(-0.3, 0.3)).then(
            texwarp.Affine.scaling([2, 2], random.uniform(100, 700, 2))
        )
        for _ in range(32)
    ]
    matrices = [move.inverse().matrix[:2] for move in moves]
    plain = functools.partial(cv.warpBatch, [frame], matrices, (112, 112), device="cpu")
    ours = functools.partial(plain, antialias=True)
    single = cv.warpAffine(frame, matrices[-1], (112, 112), antialias=True, device="cpu")
    return checked(
        row,
        ours,
        timed("texwarp, plain", plain),
        np.abs(ours()[-1] - single.astype(float)).max() / 255,
    )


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
    **{
        f"P2/{peer}": functools.partial(thumbnail, peer=peer)
        for peer in ("PyTorch", "cykooz.resizer", "Pillow")
    },
    "P3": through_a_field,
    "P4/points": functools.partial(
        small_call, name="map_coordinates", argument=np.linspace([1, 30], [29, 2], 10).T.copy()
    ),
    "P4/shift": functools.partial(small_call, name="shift", argument=(0.3, 1.2)),
    "C3_cubic/cv2": functools.partial(perspective, flags=cv.INTER_CUBIC),
    "C3_lanczos4/cv2": functools.partial(perspective, flags=cv.INTER_LANCZOS4),
    "corners/antialiased_crops": crops,
    "corners/gradients": functools.partial(derivatives, order=1),
    "corners/hessians": functools.partial(derivatives, order=2),
    "corners/label_regions_of_16": functools.partial(labels, across=16),
    "corners/label_regions_of_4": functools.partial(labels, across=4),
}


# By the start of a row's name.
TARGETS = {"P1": 0.9, "P2/PyTorch": 1.5, "P2/cykooz": 1, "P3": 4, "P4": 1, "C3": 2}


def attempt(row: str, run: Callable[[str], Result]) -> Result:
    try:
        result = run(row)
    except ImportError as error:
        return Result(row, skipped=f"{error.name} is absent")
    result.target = next((ratio for start, ratio in TARGETS.items() if row.startswith(start)), None)
    return result


def measure(wanted: Callable[[str], object]) -> Iterator[Result]:
    for suffix, threads in ("one", 1), ("all", 0):
        texwarp.set_num_threads(threads)
        for name, run in ROWS.items():
            if wanted(row := f"{name}/{suffix}"):
                yield attempt(row, run)
