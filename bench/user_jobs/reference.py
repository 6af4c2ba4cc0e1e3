"""What a job should give at random outputs, computed by NumPy in double with none of texwarp."""

from typing import Any

import numpy as np
import torch

import texwarp

from .data import RANGES
from .job import Job
from .weights import RADII, folded, taps

PROBES = 32
# Of the central differences, in samples. They are then right to about 1e-8.
STEP = 1e-4


def fetch(tensor: Any, *index: Any) -> Any:
    on_device = tuple(torch.from_numpy(np.array(each)).to(tensor.device) for each in index)
    return tensor[on_device].cpu().numpy().astype(float)


def interpolated(
    planar: Any, planes: Any, points: Any, kernel: str, boundary: str, stretch: Any = 1.0
) -> Any:
    """`planes` has the item and the channel of each point."""
    rank = points.shape[1]
    index, weights = [each.reshape(-1, *[1] * rank) for each in planes], []
    for axis, factor in enumerate(np.broadcast_to(stretch, rank)):
        length = planar.shape[2 + axis]
        lattice, along = taps(kernel, points[:, axis], factor)
        if boundary == "constant":
            along = along * (lattice >= 0) * (lattice < length)
        shape = [len(points), *(-1 if each == axis else 1 for each in range(rank))]
        index.append(folded(lattice, length, boundary).reshape(shape))
        weights.append(along)

    def weighed(samples: Any) -> Any:
        for along in reversed(weights):
            samples = np.einsum("p...t,pt->p...", samples, along)
        return samples

    samples = fetch(planar, *index)
    if kernel != "label":
        return weighed(samples)
    ids = np.unique(samples)
    return ids[np.argmax([weighed(1.0 * (samples == each)) for each in ids], axis=0)]


def within(points: Any, grid: Any, margin: Any) -> Any:
    """Whether each is at least `margin` inside the edge samples."""
    return ((points >= margin) & (points <= np.array(grid) - 1 - margin)).all(1)


def moved(step: Any, items: Any, points: Any) -> Any:
    rank = points.shape[1]
    if isinstance(step, texwarp.Affine | texwarp.Projective):
        matrices = step.matrix if step.matrix.ndim == 2 else step.matrix[items]
        result = (matrices @ np.c_[points, np.ones(len(points))][..., None])[..., 0]
        return result[:, :-1] / result[:, -1:]
    planar = (step.field if step.field.ndim == rank + 2 else step.field[None]).movedim(-1, 1)
    at = (points - step.geometry.origin) / step.geometry.spacing if step.geometry else points
    is_spline = isinstance(step, texwarp.BSplineDeformation)
    kernel, margin = ("control points", 1) if is_spline else ("linear", -0.5)
    planes = np.repeat(items % len(planar), rank), np.tile(np.arange(rank), len(points))
    vectors = interpolated(planar, planes, np.repeat(at, rank, 0), kernel, "clamp")
    vectors = vectors.reshape(-1, rank)
    if isinstance(step, texwarp.CoordinateMap):
        return vectors
    return points + vectors * within(at, planar.shape[2:], margin)[:, None]


class Probes:
    """Random outputs of a job, with its first and its last. Errors are shares of the range."""

    def __init__(self, job: Job) -> None:
        self.job, self.array = job, job.planar(job.array)
        shape = np.array([*self.array.shape[:2], *job.output_grid])
        self.index = np.random.default_rng(3).integers(0, shape, (PROBES, len(shape))).T
        self.index[:, 0], self.index[:, 1] = 0, shape - 1
        self.points = self.index[2:].T.astype(float)
        for step in job.chain:
            self.points = moved(step, self.index[0], self.points)
        self.range = RANGES.get(self.array.dtype, (0, 1))[1]
        self.stretch: Any = 1.0
        if job.antialias or job.kernel == "area":
            self.stretch = np.maximum(np.divide(job.grid, job.output_grid), 1)

    def values(self, points: Any) -> Any:
        job, planes = self.job, self.index[:2]
        named = job.boundary or (None if job.steps else "clamp")
        outside = job.outside or ("extend" if named else "fill")
        values = interpolated(
            self.array, planes, points, job.kernel, named or "mirror", self.stretch
        )
        if not self.array.is_floating_point():
            limits = torch.iinfo(self.array.dtype)
            values = np.clip(values, limits.min, limits.max)
        if outside == "extend":
            return values
        # The fill is 0, and so is what "keep" leaves.
        beyond = 0
        if outside == "nearest":
            beyond = interpolated(self.array, planes, points, "nearest", "clamp")
        inside = within(points, job.grid, 0 if outside == "fill-centres" else -0.5)
        return np.where(inside, values, beyond)

    def errors(self, planar: Any) -> Any:
        return abs(fetch(planar, *self.index) - self.values(self.points)) / self.range

    def gradient_errors(self, gradients: Any) -> Any:
        steps = STEP * np.eye(self.points.shape[1])
        rises = [
            self.values(self.points + step) - self.values(self.points - step) for step in steps
        ]
        return abs(fetch(gradients, *self.index[2:]) - np.transpose(rises) / (2 * STEP))

    def undisputed(self) -> Any:
        """Those away from edges and ties, where the libraries' rules differ."""
        kernel = self.job.kernel
        radius = 2 if kernel == "bspline3" else RADII.get(kernel, 1)
        inside = within(self.points, self.job.grid, radius * self.stretch)
        return inside & ((abs(self.points % 1 - 0.5) > 1e-3).all(1) | (kernel != "nearest"))
