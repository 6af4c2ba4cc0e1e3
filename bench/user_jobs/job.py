"""A job as data, from which texwarp's call, each peer's and the reference are made."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

import texwarp
from texwarp import cv
from texwarp.names import KernelText

Call = Callable[[], Any]


@dataclass(frozen=True, eq=False)
class Job:
    # A tensor, as are the fields of the steps.
    array: Any
    # A chain of texwarp's transforms. With none, the job is a resize.
    steps: tuple[Any, ...] = ()
    # The output's grid, if it is not the array's.
    to: tuple[int, ...] = ()
    # One of texwarp's, or OpenCV's "area".
    kernel: str = "linear"
    antialias: bool = False
    batch_axis: int | None = None
    channel_axis: int | None = None
    boundary: str | None = None
    outside: str | None = None
    precision: str = "exact"
    # The last two sample an Interpolant at the points of the one step, a CoordinateMap.
    through: Literal["function", "plan", "values", "derivatives"] = "function"

    def but(self, **changes: Any) -> "Job":
        return dataclasses.replace(self, **changes)

    def planar(self, tensor: Any) -> Any:
        """The array or an output, seen as (items, channels, *grid)."""
        if self.channel_axis is None:
            return tensor[None, None] if self.batch_axis is None else tensor[:, None]
        if self.batch_axis is None:
            return tensor.movedim(self.channel_axis, 0)[None]
        return tensor.movedim(self.channel_axis, 1)

    @property
    def grid(self) -> tuple[int, ...]:
        return tuple(self.planar(self.array).shape[2:])

    @property
    def output_grid(self) -> tuple[int, ...]:
        return self.to or self.grid

    def new_output(self) -> Any:
        shape = list(self.array.shape)
        first = int(self.batch_axis is not None) + int(self.channel_axis in (0, 1))
        shape[first : first + len(self.grid)] = self.output_grid
        return self.array.new_zeros(shape)

    @property
    def chain(self) -> tuple[Any, ...]:
        """The steps, or the affine that a resize is."""
        scale = np.divide(self.grid, self.output_grid)
        return self.steps or (texwarp.Affine.scaling(scale, (scale - 1) / 2),)


@dataclass(frozen=True)
class Peer:
    name: str
    call: Call
    # What the call computes, which for some is a little less than the row's job.
    job: Job
    # Makes an array of the peer's library from a tensor.
    array_of: Callable[[Any], Any] = lambda tensor: tensor
    # Makes (items, channels, *grid) of the call's result, if it is not laid out as the array is.
    planar: Callable[[Any], Any] | None = None


def texwarp_call(job: Job, array_of: Callable[[Any], Any]) -> Call:
    array, grid = array_of(job.array), job.output_grid
    chain = [
        dataclasses.replace(step, field=array_of(step.field)) if hasattr(step, "field") else step
        for step in job.chain
    ]
    if job.kernel == "area":
        size = grid[::-1]
        return lambda: cv.resize(array, size, interpolation=cv.INTER_AREA)
    if job.through in ("values", "derivatives"):
        function, points = texwarp.Interpolant(array, kernel=KernelText(job.kernel)), chain[0].field
        method = function if job.through == "values" else function.derivatives
        return lambda: method(points)

    # Only what a user would name, because each keyword adds to the cost of a call.
    names = "antialias", "batch_axis", "channel_axis", "boundary", "outside", "precision"
    options = {
        name: getattr(job, name) for name in names if getattr(job, name) != getattr(Job, name)
    }
    options["kernel"] = job.kernel
    transform = chain[0] if len(chain) == 1 else chain
    if job.through == "plan":
        out, numbers = array_of(job.new_output()), transform if job.steps else None
        edges: dict[str, Any] = {} if job.steps else {"boundary": "clamp"}
        plan = texwarp.Plan(array, transform, grid, out=out, **edges | options)
        return lambda: plan(array, numbers, out)
    if job.outside == "keep":
        options["out"] = array_of(job.new_output())
    if job.steps:
        return lambda: texwarp.resample(array, transform, grid, **options)
    return lambda: texwarp.resize(array, grid, **options)
