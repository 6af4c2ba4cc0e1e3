#!/usr/bin/env python3
"""Registers one scan to another by gradient descent: first an affine, then a B-spline deformation.
It runs on a GPU if PyTorch has one, and draws the difference before and after."""

import argparse
from collections.abc import Callable
from typing import Any

import matplotlib.figure
import nibabel
import numpy as np
import torch

import texwarp
import texwarp.torch

CONTROL_POINTS = 9


def register(
    fixed: Any, moving: Any, steps: int, warp: Callable[..., Any] = texwarp.torch.warp
) -> dict[str, Any]:
    """Both are (1, 1, z, y, x). With the arguments returned, `warp` takes `moving` to `fixed`."""
    half = (fixed.new_tensor(fixed.shape[2:]) - 1) / 2
    # In half lengths of the grid, so that one step size suits them all.
    change = fixed.new_zeros(3, 4, requires_grad=True)
    bends = fixed.new_zeros(1, *(CONTROL_POINTS,) * 3, 3, requires_grad=True)

    def transform(deforms: bool) -> dict[str, Any]:
        linear = torch.eye(3, device=half.device) + change[:, :3] * half[:, None] / half
        offset = half + change[:, 3] * half - (linear * half).sum(1)
        return {
            "affine": torch.column_stack([linear, offset]),
            "control_points": bends * half if deforms else None,
        }

    for deforms in (False, True):
        optimiser = torch.optim.Adam([change, bends], lr=0.01)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
        for _ in range(steps):
            optimiser.zero_grad()
            loss = (warp(moving, **transform(deforms)) - fixed).square().mean()
            (loss + 0.01 * bends.square().mean()).backward()
            optimiser.step()
            schedule.step()
    with torch.no_grad():
        return transform(True)


def load_pair(fixed: str, moving: str, spacing: float) -> list[Any]:
    """On one grid, with their middles together and their mean intensities alike."""
    scans = [nibabel.load(path) for path in (fixed, moving)]
    placed = [texwarp.Geometry.from_affine(scan.shape, scan.affine) for scan in scans]
    middles = [each.point_at(np.subtract(each.shape, 1) / 2) for each in placed]
    shape = np.ceil(placed[0].spacing * placed[0].shape / spacing).astype(int).tolist()
    grid = texwarp.Geometry(shape, spacing, placed[0].origin, placed[0].direction)
    volumes = []
    for scan, geometry, middle in zip(scans, placed, middles, strict=True):
        shift = texwarp.Affine.translation(middle - middles[0])
        values = texwarp.resample(
            scan.get_fdata(dtype="f4"), shift, grid, geometry=geometry, antialias=True
        )
        volumes.append(torch.from_numpy(values / values[values > values.mean()].mean())[None, None])
    return [volume.cuda() if torch.cuda.is_available() else volume for volume in volumes]


def draw(fixed: Any, stages: dict[str, Any], path: str) -> None:
    """Through the middle: the fixed scan in magenta, and the moving one in green."""
    figure = matplotlib.figure.Figure((8, 4.6), layout="constrained")
    for axes, (title, moved) in zip(figure.subplots(1, len(stages)), stages.items(), strict=True):
        pair = [v[0, 0, :, :, v.shape[-1] // 2].T.cpu() / 1.6 for v in (fixed, moved)]
        axes.imshow(
            torch.stack([pair[0], pair[1], pair[0]], -1).clamp(0, 1).numpy(), origin="lower"
        )
        axes.set_title(f"{title}: rms {(moved - fixed).square().mean().sqrt():.3f}")
        axes.set_axis_off()
        print(axes.get_title())
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fixed")
    parser.add_argument("moving")
    parser.add_argument("picture")
    parser.add_argument("--spacing", type=float, default=2, help="of the grid, in millimetres")
    parser.add_argument("--steps", type=int, default=100, help="for each of the two stages")
    arguments = parser.parse_args()
    fixed, moving = load_pair(arguments.fixed, arguments.moving, arguments.spacing)
    moved = texwarp.torch.warp(moving, **register(fixed, moving, arguments.steps))
    draw(fixed, {"Before": moving, "After": moved}, arguments.picture)


if __name__ == "__main__":
    main()
