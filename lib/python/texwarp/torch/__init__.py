"""Differentiable resampling for PyTorch, on the CPU and on CUDA. Gradients are bitwise the same on
every run.

`grid_sample` and `interpolate` are drop-in replacements for PyTorch's, and their `mode` may also be
any kernel of `texwarp.Interpolant`. `warp` and `sample` take coordinates in samples (pixels or
voxels), in the order of the tensor's axes.
"""

from ._drop_ins import grid_sample, interpolate
from ._warps import sample, warp

__all__ = ["grid_sample", "interpolate", "sample", "warp"]
__dir__ = __all__.copy
