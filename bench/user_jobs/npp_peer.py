"""NPP's side of a job on one 8-bit colour frame, through ctypes and into a ready output."""

import ctypes
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from .job import Job, Peer

try:
    npp = ctypes.CDLL(f"libnppig.so.{str(torch.version.cuda).partition('.')[0]}")
except OSError as error:
    raise ImportError(error) from error

MODES = {"linear": 2, "keys": 4, "area": 8}


def structure(*types: Any) -> Any:
    fields = [(f"_{number}", kind) for number, kind in enumerate(types)]
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})


INT = ctypes.c_int
Size, Rect = structure(INT, INT), structure(INT, INT, INT, INT)
StreamContext = structure(ctypes.c_void_p, INT, INT, INT, INT, ctypes.c_size_t, INT, INT, INT, INT)


def default_stream() -> Any:
    gpu = torch.cuda.get_device_properties(0)
    threads = gpu.multi_processor_count, gpu.max_threads_per_multi_processor, 1024
    return StreamContext(None, 0, *threads, gpu.shared_memory_per_block, gpu.major, gpu.minor)


def frame_of(tensor: Any) -> tuple[Any, int, Any, Any]:
    height, width = tensor.shape[:2]
    address = ctypes.c_void_p(tensor.data_ptr())
    return address, tensor.stride(0), Size(width, height), Rect(0, 0, width, height)


def peers(job: Job) -> Iterator[Peer]:
    if job.kernel not in MODES or job.antialias or job.batch_axis is not None:
        return
    if job.array.dtype != torch.uint8 or job.array.shape[2:] != (3,):
        return
    out = job.new_output()
    arguments: tuple[Any, ...]
    function, arguments = npp.nppiResize_8u_C3R_Ctx, (*frame_of(job.array), *frame_of(out))
    if job.steps:
        source, step, size, whole, target, target_step, _, all_outputs = arguments
        x_first = np.asarray(job.steps[0].matrix)[np.ix_([1, 0, 2], [1, 0, 2])]
        matrix = (ctypes.c_double * 9)(*x_first.ravel())
        function = npp.nppiWarpPerspectiveBack_8u_C3R_Ctx
        arguments = source, size, step, whole, target, target_step, all_outputs, matrix
    arguments += MODES[job.kernel], default_stream()

    def call() -> Any:
        if (status := function(*arguments)) < 0:
            raise RuntimeError(f"the status {status}")
        return out

    yield Peer("NPP", call, job)
