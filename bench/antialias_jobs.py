"""A 4K frame seen as a floor, antialiased, beside a kernel that takes 48 x 48 samples a pixel."""

from collections.abc import Callable, Iterator
from typing import Any

import cupy
import numpy as np
import torch
from results import Result
from user_jobs.timing import timed

import texwarp
from texwarp import cv

WIDTH, HEIGHT, OUTPUT = 3840, 2160, (1920, 1080)
# From the output to the frame. The nearest rows shrink ten times, and the farthest are magnified.
SLOPE = 4 / OUTPUT[1]
FLOOR = np.array([[1.9, 1920 * SLOPE, 96], [0, 2640 * SLOPE, 40], [0, SLOPE, 1]])
LEAST_DECIBELS = {"hardware": 38, "exact": 45}

SUPERSAMPLER = r"""
extern "C" __global__ void supersample(cudaTextureObject_t frame, const float* m, int width,
                                       float4* out) {
  const int column = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
  const float depth = 1 / (m[6] * column + m[7] * row + m[8]);
  const float x = (m[0] * column + m[1] * row + m[2]) * depth;
  const float y = (m[3] * column + m[4] * row + m[5]) * depth;
  const float xu = (m[0] - x * m[6]) * depth, xv = (m[1] - x * m[7]) * depth;
  const float yu = (m[3] - y * m[6]) * depth, yv = (m[4] - y * m[7]) * depth;
  const float a = xu * xu + xv * xv, b = xu * yu + xv * yv, c = yu * yu + yv * yv;
  const float apart = hypotf((a - c) / 2, b), angle = atan2f(2 * b, a - c) / 2;
  const float major = sqrtf(fmaxf((a + c) / 2 + apart - 1, 0)) / 2;
  const float minor = sqrtf(fmaxf((a + c) / 2 - apart - 1, 0)) / 2;
  const float cosine = cosf(angle), sine = sinf(angle);
  float4 sum{};
  for (int j = 0; j < 48; ++j) {
    for (int i = 0; i < 48; ++i) {
      const float u = (i - 23.5f) / 7, v = (j - 23.5f) / 7, w = __expf(-(u * u + v * v) / 2);
      const float4 t = tex2D<float4>(frame, x + 0.5f + u * major * cosine - v * minor * sine,
                                     y + 0.5f + u * major * sine + v * minor * cosine);
      sum = {sum.x + w * t.x, sum.y + w * t.y, sum.z + w * t.z, sum.w + w};
    }
  }
  out[row * width + column] = {sum.x / sum.w, sum.y / sum.w, sum.z / sum.w, 0};
}"""


def patterns() -> Any:
    """Noise, a checkerboard and a zone plate."""
    y, x = cupy.indices((HEIGHT, WIDTH))
    rings = 127.5 + 127 * cupy.cos(((x - WIDTH / 2) ** 2 + (y - HEIGHT / 2) ** 2) * 6e-4)
    noise = cupy.asarray(np.random.default_rng(1).integers(0, 256, x.shape))
    return cupy.stack([noise, (x // 7 + y // 7) % 2 * 255, rings], -1).astype(np.uint8)


def supersampler(frame: Any) -> Callable[[], Any]:
    texture, runtime = cupy.cuda.texture, cupy.cuda.runtime
    array = texture.CUDAarray(
        texture.ChannelFormatDescriptor(8, 8, 8, 8, runtime.cudaChannelFormatKindUnsigned),
        WIDTH,
        HEIGHT,
    )
    array.copy_from(cupy.ascontiguousarray(frame[..., [0, 1, 2, 2]]).reshape(HEIGHT, -1))
    handle = texture.TextureObject(
        texture.ResourceDescriptor(runtime.cudaResourceTypeArray, array),
        texture.TextureDescriptor(
            (runtime.cudaAddressModeClamp,) * 2,
            runtime.cudaFilterModeLinear,
            runtime.cudaReadModeNormalizedFloat,
        ),
    )
    kernel, matrix = cupy.RawKernel(SUPERSAMPLER, "supersample"), cupy.asarray(FLOOR, np.float32)
    out = cupy.empty((*OUTPUT[::-1], 4), np.float32)

    def call() -> Any:
        kernel(
            (OUTPUT[0] // 16, OUTPUT[1] // 8), (16, 8), (handle, matrix, np.int32(OUTPUT[0]), out)
        )
        return out

    return call


def floor(row: str, precision: str) -> Result:
    """The error is the root mean square in the half that shrinks, as a share of the range."""
    frame, device = patterns(), torch.device("cuda")
    peer, truth = timed("48² samples a pixel", supersampler(frame), device)
    flags, border = cv.INTER_LINEAR | cv.WARP_INVERSE_MAP, cv.BORDER_REPLICATE
    ours, output = timed(
        "texwarp",
        lambda: cv.warpPerspective(
            frame, FLOOR, OUTPUT, None, flags, border, antialias=True, precision=precision
        ),
        device,
    )
    ours.error = float(cupy.sqrt(((output / 255 - truth[..., :3])[: OUTPUT[1] // 2] ** 2).mean()))
    decibels = -20 * np.log10(ours.error)
    fault = "" if decibels >= LEAST_DECIBELS[precision] else "the output is wrong"
    return Result(row, ours, peer, texwarp.path(), fault=fault, notes=[f"{decibels:.1f} dB"])


def measure(wanted: Callable[[str], object]) -> Iterator[Result]:
    for row, precision in ("A1", "hardware"), ("A1/exact", "exact"):
        if wanted(row):
            yield floor(row, precision)
