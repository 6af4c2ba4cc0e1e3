"""PyTorch's side of a job. It has no 8-bit interpolation on a GPU, so those go through float."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

import texwarp

from .data import indices
from .job import Job, Peer
from .weights import cubic_bspline

NAME = f"PyTorch {torch.__version__.split('+')[0]}"
functional = torch.nn.functional


def positions(job: Job) -> Any:
    """As (items or 1, *grid, rank). For matrices, and fields on the output's grid."""
    points = indices(job.output_grid, job.array.device)[None]
    for step in job.chain:
        if isinstance(step, texwarp.DisplacementField):
            points = points + step.field
            continue
        rank = points.shape[-1]
        matrices = points.new_tensor(np.array(step.matrix)).view(
            -1, *[1] * rank, rank + 1, rank + 1
        )
        rows = matrices[..., -1] + sum(matrices[..., k] * points[..., k, None] for k in range(rank))
        points = rows[..., :-1] / rows[..., -1:]
    return points


def to_unit_cube(grid: tuple[int, ...]) -> Any:
    """The matrix from indices to grid_sample's coordinates: x first, -1 and 1 at the ends."""
    matrix = np.diag([*2 / (np.array(grid) - 1), 1])
    matrix[:-1, -1] = -1
    return np.vstack([matrix[-2::-1], matrix[-1]])


def grid_maker(job: Job) -> Callable[[], Any]:
    """For a deformation and then an affine: affine_grid, plus the spline by three products."""
    (deformation, affine), array, grid = job.steps, job.array, job.output_grid
    from_indices = to_unit_cube(job.grid) @ affine.matrix
    theta = array.new_tensor((from_indices @ np.linalg.inv(to_unit_cube(grid)))[:, :-1])
    linear, geometry = array.new_tensor(from_indices[:, :-1, :-1]), deformation.geometry
    bases = []
    for axis, length in enumerate(grid):
        at = (np.arange(length) - geometry.origin[axis]) / geometry.spacing[axis]
        bases.append(array.new_tensor(cubic_bspline(at[:, None] - np.arange(geometry.shape[axis]))))

    def make() -> Any:
        vectors = bases[2] @ torch.einsum("nzyxj,nij->nzyxi", deformation.field, linear)
        vectors = bases[0] @ (bases[1] @ vectors.flatten(3)).flatten(2)
        result = functional.affine_grid(theta, [len(theta), 1, *grid], align_corners=True)
        return result.add_(vectors.view_as(result))

    return make


def warp(job: Job, mode: str) -> tuple[str, Callable[[Any], Any]]:
    if isinstance(job.steps[0], texwarp.BSplineDeformation):
        make = grid_maker(job)
        return ", making its grid", lambda x: functional.grid_sample(x, make(), mode, "zeros", True)
    points = positions(job)
    points = points * points.new_tensor(2 / (np.array(job.grid) - 1)) - 1
    grid = points.flip(-1).float().contiguous()
    return ", ready grid", lambda x: functional.grid_sample(x, grid, mode, "zeros", True)


def resize(job: Job, mode: str) -> tuple[str, Callable[[Any], Any]]:
    to, antialias = job.output_grid, job.antialias
    if len(to) == 2:
        return "", lambda x: functional.interpolate(x, to, mode=mode, antialias=antialias)
    if not antialias:
        return "", lambda x: functional.interpolate(x, to, mode="trilinear")

    def planes_then_columns(x: Any) -> Any:
        x = functional.interpolate(x[0], to[1:], mode=mode, antialias=True).flatten(2)[None]
        x = functional.interpolate(x, (to[0], to[1] * to[2]), mode=mode, antialias=True)
        return x.unflatten(3, to[1:])

    return ", two passes", planes_then_columns


def mode_of(job: Job) -> str | None:
    match job.kernel:
        case "linear":
            return "bilinear"
        case "nearest" if job.steps:
            return "nearest"
        case "keys" | "catmull-rom" if len(job.grid) == 2 or job.antialias:
            return "bicubic"
        # Its means are over whole pixels.
        case "area" if not np.mod(job.grid, job.output_grid).any():
            return "area"
    return None


def peers(job: Job) -> Iterator[Peer]:
    if not (mode := mode_of(job)):
        return
    how, function = warp(job, mode) if job.steps else resize(job, mode)
    x = job.planar(job.array)

    def through_float() -> Any:
        result = function(x.float())
        return (result.clamp_(0, 255) if mode == "bicubic" else result).round_().to(torch.uint8)

    if x.is_floating_point():
        yield Peer(NAME + how, lambda: function(x), job, planar=lambda result: result)
    else:
        yield Peer(f"{NAME}{how}, through float", through_float, job, planar=lambda result: result)
