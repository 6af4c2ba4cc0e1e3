"""Zooms an image with a bicubic sampler inside a Numba kernel."""

import numpy as np
from numba import cuda

import texwarp

image = np.random.default_rng(0).random((120, 200), dtype=np.float32)
f = texwarp.Interpolant(image, kernel="bicubic", boundary="clamp", device="cuda")
sample = f.sampler().to_numba()


def zoom(zoomed: np.ndarray) -> None:
    x, y = cuda.threadIdx.x, cuda.blockIdx.x
    zoomed[y, x] = sample((x + 0.5) / 2 - 0.5, (y + 0.5) / 2 - 0.5)


zoomed = cuda.device_array((240, 400), np.float32)
cuda.jit(zoom)[240, 400](zoomed)

expected = texwarp.resize(image, zoomed.shape, kernel="bicubic", boundary="clamp")
print(f"largest difference from texwarp.resize: {abs(zoomed.copy_to_host() - expected).max():.1e}")
