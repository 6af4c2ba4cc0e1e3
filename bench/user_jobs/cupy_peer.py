"""CuPy's side of a job. It has neither channels nor batches, and a loop over them is no rival."""

from collections.abc import Iterator

import cupy as cp
import numpy as np
from cupyx.scipy import ndimage

import texwarp

from .job import Call, Job, Peer
from .torch_peer import positions

ORDERS = {"nearest": 0, "linear": 1, "bspline3": 3}


def peers(job: Job) -> Iterator[Peer]:
    if job.kernel not in ORDERS or job.antialias or job.array.ndim != len(job.grid):
        return
    array, out = cp.from_dlpack(job.array), cp.from_dlpack(job.new_output())
    order, grid, step = ORDERS[job.kernel], job.output_grid, job.chain[0]

    def peer(how: str, call: Call) -> Peer:
        out.fill(0)  # Or the check would pass on what the peer before has left.
        return Peer(f"CuPy {cp.__version__}, {how}", call, job, cp.from_dlpack)

    # Throughout, the mode is "constant": it skips what lies outside, and pads nothing to prefilter.
    if not isinstance(step, texwarp.Affine):
        points = cp.from_dlpack(positions(job)[0].to(job.array.dtype).movedim(-1, 0).contiguous())
        yield peer("ready points", lambda: ndimage.map_coordinates(array, points, out, order))
        return
    matrix = cp.asarray(np.ascontiguousarray(step.matrix, np.float32))
    arguments = array, matrix, 0.0, grid, out, order
    yield peer("affine_transform", lambda: ndimage.affine_transform(*arguments))
    if order < 2:
        yield peer("texture", lambda: ndimage.affine_transform(*arguments, texture_memory=True))
    if not job.steps:
        zoom = np.divide(grid, job.grid).tolist()
        yield peer("zoom", lambda: ndimage.zoom(array, zoom, out, order, "nearest", grid_mode=True))
