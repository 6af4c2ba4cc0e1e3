"""CV-CUDA's side of a job, on wrapped tensors and into a ready output."""

import importlib
from collections.abc import Iterator
from typing import Any

import numpy as np

import texwarp

from .job import Job, Peer

cvcuda: Any = importlib.import_module("cvcuda")

FILTERS = {
    "nearest": cvcuda.Interp.NEAREST,
    "linear": cvcuda.Interp.LINEAR,
    "keys": cvcuda.Interp.CUBIC,
    "catmull-rom": cvcuda.Interp.CUBIC,
    "lanczos3": cvcuda.Interp.LANCZOS,
    "area": cvcuda.Interp.AREA,
}


def wrapped(job: Job, tensor: Any) -> Any:
    """Interleaved; planes are taken as items of one channel."""
    planar = job.planar(tensor)
    items = planar.movedim(1, -1) if job.channel_axis == -1 else planar.flatten(0, 1)[..., None]
    # A view by its shape alone has dense strides on the axes of one element too.
    dense = items.view(-1).view(items.shape)
    return cvcuda.as_tensor(dense, "NHWC" if len(job.grid) == 2 else "NDHWC")


def peers(job: Job) -> Iterator[Peer]:
    is_flat, step = len(job.grid) == 2, job.chain[0]
    if job.kernel not in FILTERS or (job.steps and (not is_flat or hasattr(step, "field"))):
        return
    out, interpolation = job.new_output(), FILTERS[job.kernel]
    images = wrapped(job, out), wrapped(job, job.array)

    def peer(how: str, does: Job, function: Any, *arguments: Any, **options: Any) -> Peer:
        def call() -> Any:
            function(*images, *arguments, **options)
            return out

        out.zero_()  # Or the check would pass on what the peer before has left.
        return Peer(f"CV-CUDA {cvcuda.__version__}, {how}", call, does)

    if not job.steps:
        if is_flat and not job.antialias:
            yield peer("resize", job, cvcuda.resize_into, interpolation)
        if job.kernel != "area":
            filtering = {"antialias": job.antialias, "interpolation": interpolation}
            yield peer("hq_resize", job, cvcuda.hq_resize_into, **filtering)
        return
    first = np.reshape(step.matrix, (-1, 3, 3))[0]
    matrix = np.ascontiguousarray(first[np.ix_([1, 0, 2], [1, 0, 2])], np.float32)
    flags = int(interpolation) | int(cvcuda.Interp.WARP_INVERSE_MAP)
    border = {"border_mode": cvcuda.Border.CONSTANT, "border_value": np.zeros(4, np.float32)}
    if isinstance(step, texwarp.Projective):
        yield peer("warp_perspective", job, cvcuda.warp_perspective_into, matrix, flags, **border)
    else:
        does = job.but(steps=(texwarp.Affine(first),))
        yield peer("one matrix", does, cvcuda.warp_affine_into, matrix[:2], flags, **border)
