"""Zooms an image with a bicubic sampler inside a PyCUDA kernel."""

import numpy as np
import pycuda.autoinit  # noqa: F401 (makes a CUDA context, which texwarp then works in)
from pycuda.compiler import SourceModule
from pycuda.driver import Out

import texwarp

image = np.random.default_rng(0).random((120, 200), dtype=np.float32)
f = texwarp.Interpolant(image, kernel="bicubic", boundary="clamp", device="cuda")
s = f.sampler()

source = f"""
#include <texwarp/device.cuh>

__global__ void zoom(float factor, {s.ctype} s, float* zoomed) {{
  const int x = threadIdx.x, y = blockIdx.x;
  zoomed[y * blockDim.x + x] = s((x + 0.5f) / factor - 0.5f, (y + 0.5f) / factor - 0.5f);
}}
"""
zoom = SourceModule(source, include_dirs=[texwarp.get_include()]).get_function("zoom")
zoomed = np.empty((240, 400), np.float32)
zoom(np.float32(2), s, Out(zoomed), grid=(240, 1), block=(400, 1, 1))

expected = texwarp.resize(image, zoomed.shape, kernel="bicubic", boundary="clamp")
print(f"largest difference from texwarp.resize: {abs(zoomed - expected).max():.1e}")
