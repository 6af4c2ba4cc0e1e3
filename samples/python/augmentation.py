#!/usr/bin/env python3
"""Augments a PyTorch batch where it lies: each volume and its labels get one random rotation, zoom
and elastic deformation, in a single interpolation and with no grid of coordinates."""

from typing import Any

import numpy as np
import torch

import texwarp


def random_transform(shape: tuple[int, ...], random: np.random.Generator) -> list[Any]:
    last = np.subtract(shape, 1)
    turn = texwarp.Affine.rotation(random.uniform(-0.4, 0.4), last / 2, axis=random.normal(size=3))
    zoom = texwarp.Affine.from_linear(np.eye(3) * random.uniform(0.85, 1.15), centre=last / 2)
    # Four cells span the volume, and a cubic needs one more control point at each end.
    cell = last / 4
    control_points = random.normal(0, 0.15, (7, 7, 7, 3)) * cell
    elastic = texwarp.BSplineDeformation(control_points, texwarp.Geometry((7, 7, 7), cell, -cell))
    return [elastic, turn, zoom]


def augment(images: Any, labels: Any, random: np.random.Generator) -> tuple[Any, Any]:
    """`images` is (batch, channels, z, y, x), and `labels` is (batch, z, y, x)."""
    new_images, new_labels = torch.empty_like(images), torch.empty_like(labels)
    for n in range(len(images)):
        transform = random_transform(labels.shape[1:], random)
        texwarp.resample(images[n], transform, out=new_images[n], channel_axis=0, outside="fill")
        texwarp.resample(labels[n], transform, out=new_labels[n], kernel="label", outside="fill")
    return new_images, new_labels


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    images = torch.rand(2, 2, 48, 48, 48, device=device)
    labels = (images[:, 0] > 0.5).to(torch.uint8)
    images, labels = augment(images, labels, np.random.default_rng())
    print(f"{tuple(images.shape)} images and their labels on {images.device}, by {texwarp.path()}")


if __name__ == "__main__":
    main()
