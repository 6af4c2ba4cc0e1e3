"""Zooms an image with a bicubic sampler inside a CuPy kernel."""

import cupy as cp

import texwarp

image = cp.random.default_rng(0).random((120, 200), dtype=cp.float32)
f = texwarp.Interpolant(image, kernel="bicubic", boundary="clamp")
s = f.sampler()

source = f"""
#include <texwarp/device.cuh>

extern "C" __global__ void zoom({s.ctype} s, float* zoomed) {{
  const int x = threadIdx.x, y = blockIdx.x;
  zoomed[y * blockDim.x + x] = s((x + 0.5f) / 2 - 0.5f, (y + 0.5f) / 2 - 0.5f);
}}
"""
zoom = cp.RawKernel(source, "zoom", options=(f"-I{texwarp.get_include()}",))
zoomed = cp.empty((240, 400), cp.float32)
zoom((240,), (400,), (s, zoomed))

expected = texwarp.resize(image, zoomed.shape, kernel="bicubic", boundary="clamp")
print(f"largest difference from texwarp.resize: {abs(zoomed - expected).max():.1e}")
