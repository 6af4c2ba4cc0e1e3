"""Differentiable resampling for PyTorch, on the CPU and on CUDA. Its gradients have the same bits
on every run.

`grid_sample` and `interpolate` take the place of PyTorch's, and their `mode` may also be any kernel
of `texwarp.Interpolant`. `warp` and `sample` count in samples, in the order of the tensor's axes.
"""

from ._drop_ins import grid_sample, interpolate
from ._warps import sample, warp

__all__ = ["grid_sample", "interpolate", "sample", "warp"]
__dir__ = __all__.copy
