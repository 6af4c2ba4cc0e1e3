"""Forward and backward passes through `texwarp.torch`, beside PyTorch's and torch-interpol's."""

import functools
import importlib
import runpy
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from results import Result, Timing
from user_jobs import guarded
from user_jobs.data import Data, indices
from user_jobs.timing import timed

import texwarp
import texwarp.torch
from texwarp.names import KernelText

F = torch.nn.functional
SCAN = 160, 192, 224
# Of the largest value. The peers find their positions in float32.
MOST_DIFFERENCE = 2e-4
# Where a position rounds across a knot, the linear kernel's slope is the next cell's.
MOST_OUTLIERS = 1e-3
SAMPLE = Path(__file__).parents[1] / "samples/python/registration.py"
BRAIN = "/usr/share/mricron/templates/ch2.nii.gz"


def with_gradients(function: Callable[..., Any], *tensors: Any) -> Callable[[], tuple[Any, ...]]:
    leaves = [tensor.clone().requires_grad_() for tensor in tensors]
    weights = (
        torch.rand(
            function(*tensors).shape,
            device=leaves[0].device,
            generator=torch.Generator(leaves[0].device).manual_seed(3),
        )
        - 0.5
    )

    def call() -> tuple[Any, ...]:
        values = function(*leaves)
        return values, *torch.autograd.grad(values, leaves, weights)

    return call


def beside(
    row: str, ours: Callable[..., Any], peer: tuple[str, Callable[..., Any]], *tensors: Any
) -> Result:
    device = tensors[0].device
    timing, results = timed("texwarp", with_gradients(ours, *tensors), device)
    peer_timing, expected = timed(peer[0], with_gradients(peer[1], *tensors), device)
    errors = [(a - b).abs() / b.abs().max() for a, b in zip(results, expected, strict=True)]
    timing.error = max(error.max().item() for error in errors[:2])
    is_right = (
        timing.error < MOST_DIFFERENCE
        and (errors[2] > MOST_DIFFERENCE).float().mean() < MOST_OUTLIERS
    )
    return Result(row, timing, peer_timing, fault="" if is_right else "the output is wrong")


def unit_grid(points: Any) -> Any:
    """As `grid_sample` takes it with `align_corners`."""
    last = points.new_tensor(points.shape[1:-1]) - 1
    return (points * (2 / last) - 1).flip(-1).contiguous()


def beside_grid_sample(
    row: str, data: Data, batch: tuple[int, int], space: tuple[int, ...], mode: str
) -> Result:
    points = data.coordinates(*space).field
    image = torch.rand(*batch, *points.shape[:-1], device=data.device)
    grid = unit_grid(points.expand(batch[0], *points.shape))
    ours, theirs = (
        functools.partial(f, mode=mode, align_corners=True)
        for f in (texwarp.torch.grid_sample, F.grid_sample)
    )
    return beside(row, ours, (f"PyTorch {torch.__version__}", theirs), image, grid)


def on_one_thread(row: str, data: Data) -> Result:
    """Without the hand-over to the thread that PyTorch keeps for backward passes."""
    with torch.autograd.set_multithreading_enabled(False):
        return ROWS[row.removeprefix("gradients/one_thread/")](row, data)


def beside_interpol(row: str, data: Data) -> Result:
    pull = importlib.import_module("interpol").grid_pull
    theirs = functools.partial(
        pull, interpolation=3, bound="dct2", extrapolate=True, prefilter=True
    )
    ours = functools.partial(texwarp.torch.sample, boundary="reflect")
    return beside(
        row,
        ours,
        ("torch-interpol", theirs),
        data.noise(*SCAN)[None, None],
        data.coordinates(*SCAN).field[None],
    )


def beside_interpolate(row: str, data: Data, space: tuple[int, int], **options: Any) -> Result:
    image = torch.rand(16, 16, *data.sized(*space), device=data.device)
    calls = [
        with_gradients(functools.partial(f, **options), image)
        for f in (texwarp.torch.interpolate, F.interpolate)
    ]
    (ours, results), (peer, expected) = (
        timed(name, call, image.device)
        for name, call in zip(("texwarp", "PyTorch"), calls, strict=True)
    )
    ours.error = max(
        ((a - b).abs().max() / b.abs().max()).item() for a, b in zip(results, expected, strict=True)
    )
    return Result(
        row, ours, peer, fault="" if ours.error < MOST_DIFFERENCE else "the output is wrong"
    )


def warp_by_grid_sample(image: Any, affine: Any, control_points: Any) -> Any:
    """The sample's `warp`, as a user of PyTorch alone writes it."""
    points = indices(image.shape[2:], image.device).float()
    if control_points is not None:
        bends = control_points[0]
        for length, count in zip(image.shape[2:], bends.shape[:3], strict=True):
            knots = torch.linspace(1, count - 2, length, device=image.device)
            away = (knots[:, None] - torch.arange(count, device=image.device)).abs()
            weights = ((2 - away).relu() ** 3 - 4 * (1 - away).relu() ** 3) / 6
            bends = torch.einsum("nk,kabc->abnc", weights, bends)
        points = points + bends
    moved = points @ affine[:3, :3].T + affine[:3, 3]
    return F.grid_sample(image, unit_grid(moved[None]), align_corners=True)


def registration(row: str, data: Data, kernel: str) -> Result:
    """The error is the mean distance from a known warp within the head, in voxels."""
    steps, sample = 100 // data.divisor, runpy.run_path(str(SAMPLE))
    moving = sample["load_pair"](BRAIN, BRAIN, data.divisor)[0]
    centre = [(n - 1) / 2 for n in moving.shape[2:]]
    bends = torch.randn(1, 5, 5, 5, 3, generator=torch.Generator().manual_seed(0)) * (
        6 / data.divisor
    )
    known: dict[str, Any] = {
        "affine": texwarp.Affine.rotation(0.06, centre, axis=(1, 2, 3)).matrix,
        "control_points": bends.to(moving),
    }
    fixed = texwarp.torch.warp(moving, kernel="bspline5", **known)
    index = indices(moving.shape[2:], moving.device).float().movedim(-1, 0)[None]
    notes = []

    def run(name: str, warp: Callable[..., Any]) -> Timing:
        sample["register"](fixed, moving, 2, warp)
        if fixed.is_cuda:
            torch.cuda.reset_peak_memory_stats()
        held, start = torch.cuda.memory_allocated(), time.perf_counter()
        found = sample["register"](fixed, moving, steps, warp)
        found["affine"].cpu()
        ms = 1e3 * (time.perf_counter() - start) / (2 * steps)
        if fixed.is_cuda:
            notes.append(
                f"{name} peaks at {(torch.cuda.max_memory_allocated() - held) / 1e6:.0f} MB"
            )
        ours, true = (
            texwarp.torch.warp(index, kernel="linear", boundary="clamp", **each)
            for each in (found, known)
        )
        return Timing(name, ms, error=(ours - true).norm(dim=1)[fixed[:, 0] > 0.5].mean().item())

    timings = (
        run("texwarp", functools.partial(texwarp.torch.warp, kernel=KernelText(kernel))),
        run("PyTorch, linear", warp_by_grid_sample),
    )
    return Result(row, *timings, notes=notes)


ROWS: dict[str, Callable[[str, Data], Result]] = {
    "D1": functools.partial(beside_grid_sample, batch=(1, 1), space=SCAN, mode="bilinear"),
    "D2": beside_interpol,
    "D3/bilinear": functools.partial(
        beside_grid_sample, batch=(16, 64), space=(128, 128), mode="bilinear"
    ),
    "D3/bicubic": functools.partial(
        beside_grid_sample, batch=(16, 64), space=(128, 128), mode="bicubic"
    ),
    "gradients/one_thread/D1": on_one_thread,
    "gradients/one_thread/D3/bilinear": on_one_thread,
    "gradients/one_thread/D3/bicubic": on_one_thread,
    "gradients/many_items": functools.partial(
        beside_grid_sample, batch=(4096, 1), space=(16, 16), mode="bilinear"
    ),
    "gradients/upsample": functools.partial(
        beside_interpolate, space=(128, 128), scale_factor=2, mode="bilinear"
    ),
    "gradients/shrink": functools.partial(
        beside_interpolate, space=(512, 512), size=224, mode="bicubic", antialias=True
    ),
    "gradients/registration/linear": functools.partial(registration, kernel="linear"),
    "gradients/registration/cubic": functools.partial(registration, kernel="bspline3"),
}


def measure(wanted: Callable[[str], object], *, small: bool) -> Iterator[Result]:
    on_gpu = torch.cuda.is_available() and not texwarp.why_no_gpu()
    data = Data("cuda" if on_gpu else "cpu", 4 if small else 1)
    for row in filter(wanted, ROWS if on_gpu or small else []):
        yield guarded(row, ROWS[row], data)
