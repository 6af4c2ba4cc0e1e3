#!/usr/bin/env python3
"""Augments a PyTorch batch where it lies: each volume and its labels get one random rotation, zoom
and elastic deformation, in a single interpolation and with no grid of coordinates."""

from typing import Any

import numpy as np
import torch

import texwarp


def random_affine(last: Any, random: np.random.Generator) -> Any:
    turn = texwarp.Affine.rotation(random.uniform(-0.4, 0.4), last / 2, axis=random.normal(size=3))
    zoom = texwarp.Affine.from_linear(np.eye(3) * random.uniform(0.85, 1.15), centre=last / 2)
    return turn.then(zoom).matrix


def augment(images: Any, labels: Any, random: np.random.Generator) -> tuple[Any, Any]:
    """`images` is (items, channels, z, y, x), and `labels` is (items, z, y, x)."""
    items, last = len(labels), np.subtract(labels.shape[1:], 1)
    # Four cells span the volume, and a cubic needs one more control point at each end.
    control_points = random.normal(0, 0.15, (items, 7, 7, 7, 3)) * last / 4
    elastic = texwarp.BSplineDeformation.over(labels.shape[1:], control_points)
    affine = texwarp.Affine([random_affine(last, random) for _ in range(items)])
    return (
        texwarp.resample(images, [elastic, affine], batch_axis=0, channel_axis=1),
        texwarp.resample(labels, [elastic, affine], batch_axis=0, kernel="label"),
    )


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    images = torch.rand(2, 2, 48, 48, 48, device=device)
    labels = (images[:, 0] > 0.5).to(torch.uint8)
    images, labels = augment(images, labels, np.random.default_rng())
    print(f"{tuple(images.shape)} images and their labels on {images.device}, by {texwarp.path()}")


if __name__ == "__main__":
    main()
