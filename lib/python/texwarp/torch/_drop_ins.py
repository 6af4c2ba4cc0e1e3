"""`grid_sample` and `interpolate`, with the signatures, defaults and results of PyTorch's."""

import operator
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._errors import ArgumentError, PeerError
from ._calls import as_under_autocast, check_items, coordinates_of, is_narrow, rank_of, read
from ._jobs import Recipe

KERNELS = {"bilinear": "linear", "trilinear": "linear", "bicubic": "keys"}
# With `antialias`, PyTorch uses Pillow's kernels.
PILLOW_KERNELS = {"bilinear": "linear", "bicubic": "catmull-rom", "lanczos": "lanczos3"}
# These modes are passed on to PyTorch. They pick or average whole samples, at indices that it
# rounds in float32.
LEFT_TO_PYTORCH = "nearest", "nearest-exact", "area"


def nearest_points(
    grid: Tensor, lengths: Sequence[int], padding_mode: str, corners: bool
) -> Tensor:
    """The indices that PyTorch's mode "nearest" reads, in the order of the tensor's axes. PyTorch
    reflects a position first, and then rounds halves to even."""
    axes = []
    for unit, n in zip(grid.unbind(-1)[::-1], lengths, strict=True):
        x = (unit + 1) / 2 * (n - 1) if corners else ((unit + 1) * n - 1) / 2
        if padding_mode == "reflection":
            rim, span = (0.0, max(n - 1, 1)) if corners else (0.5, n)
            x = (x + rim).abs() % (2 * span)
            x = torch.minimum(x, 2 * span - x) - rim
        axes.append(x.round())
    return torch.stack(axes, -1)


def grid_sample(
    input: Tensor,
    grid: Tensor,
    mode: str = "bilinear",
    padding_mode: str = "zeros",
    align_corners: bool | None = None,
) -> Tensor:
    """A drop-in replacement for `torch.nn.functional.grid_sample`.

    `mode` may also be a kernel such as "bspline3" or "lanczos3", and "bicubic" works on volumes
    too. If `input` or `grid` has a batch size of 1, it is broadcast.
    """
    rank, corners = rank_of(input), bool(align_corners)
    field = coordinates_of(grid, "grid", input)
    if field.ndim != rank + 2 or field.shape[-1] != rank:
        raise PeerError(
            f"grid has the shape {tuple(field.shape)}; "
            f"it must be (N, *space, {rank}), with {rank} axes in space"
        )
    check_items({"input": input, "grid": field})
    boundaries = {
        "zeros": "constant",
        "border": "clamp",
        "reflection": "mirror" if corners else "reflect",
    }
    if padding_mode not in boundaries:
        raise ArgumentError(
            f"padding_mode is {padding_mode!r}; it must be 'zeros', 'border' or 'reflection'"
        )
    if mode == "nearest":
        field = nearest_points(field, input.shape[2:], padding_mode, corners)
        recipe = Recipe("points", mode, "constant" if padding_mode == "zeros" else "clamp")
    else:
        kernel = KERNELS.get(mode, mode)
        is_flat = kernel == "linear" and padding_mode != "zeros"
        recipe = Recipe(
            "grid", kernel, boundaries[padding_mode], "corners," * corners + "flat" * is_flat
        )
    return as_under_autocast(
        read(input, (field, None, None), recipe, field.shape[1:-1]), input, grid
    )


def for_each_axis(given: Any, name: str, rank: int) -> list[Any]:
    if not isinstance(given, list | tuple):
        return [given] * rank
    if len(given) != rank:
        raise ArgumentError(f"{name} is {tuple(given)}, but input has {rank} axes in space")
    return list(given)


def interpolate(
    input: Tensor,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
    antialias: bool = False,
) -> Tensor:
    """A drop-in replacement for `torch.nn.functional.interpolate`.

    `mode` may also be a kernel such as "bspline3" or "lanczos3"; these repeat the edge samples.
    Such kernels, "bicubic" and `antialias` all work on 1 to 3 spatial axes.
    """
    if mode in LEFT_TO_PYTORCH:
        arguments = size, scale_factor, mode, align_corners, recompute_scale_factor, antialias
        return torch.nn.functional.interpolate(input, *arguments)
    rank = rank_of(input)
    if (size is None) == (scale_factor is None):
        raise ArgumentError("give either size or scale_factor")
    factors = [0.0] * rank
    if size is not None:
        if recompute_scale_factor:
            raise ArgumentError("recompute_scale_factor has no meaning with a size")
        shape = [
            n if isinstance(n, int | torch.SymInt) else operator.index(n)
            for n in for_each_axis(size, "size", rank)
        ]
    else:
        given = [float(factor) for factor in for_each_axis(scale_factor, "scale_factor", rank)]
        shape = [
            torch.sym_int(n * factor) for n, factor in zip(input.shape[2:], given, strict=True)
        ]
        factors = factors if recompute_scale_factor else given
    if any(length < 1 for length in shape):
        raise PeerError(
            f"the output would have the size {tuple(shape)}; each length must be 1 or more"
        )
    is_pillow = bool(antialias) and mode in (*PILLOW_KERNELS, "trilinear", "linear")
    kernel = (PILLOW_KERNELS if is_pillow else {}).get(mode, KERNELS.get(mode, mode))
    flags = "corners," * bool(align_corners) + "antialias," * bool(antialias) + "cut," * is_pillow
    recipe = Recipe("resize", kernel, "clamp", flags + "kept" * (kernel == "linear" or is_pillow))
    values = read(input, (None, None, None), recipe, shape, factors)
    is_widened = is_narrow(input) and input.is_cuda and torch.is_autocast_enabled("cuda")
    return values if is_widened else values.to(input.dtype)
