"""`warp` and `sample`, whose coordinates are in samples. Both are differentiable with respect to
the image and the positions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._errors import ArgumentError
from .._options import Boundaries, Kernels
from ._calls import as_under_autocast, check_items, coordinates_of, rank_of, read
from ._jobs import Recipe


def recipe_for(frame: str, kernel: Kernels, boundary: Boundaries | None) -> Recipe:
    names = [each if isinstance(each, str) else "|".join(each) for each in (kernel, boundary or "")]
    return Recipe(frame, *names)


def fill_of(given: float) -> float:
    if isinstance(given, Tensor) and given.requires_grad:
        raise ArgumentError("fill requires a gradient, but gets none; pass a number")
    return float(given)


def vectors_last(
    given: Tensor | None, name: str, input: Tensor, likely: Sequence[int] = ()
) -> Tensor | None:
    """If the components could be on either axis, the `likely` spatial shape decides."""
    if given is None:
        return None
    vectors, rank = coordinates_of(given, name, input), input.ndim - 2
    if vectors.ndim == rank + 1 and vectors.shape[-1] == rank:
        return vectors[None]
    is_first = tuple(vectors.shape[2:]) == tuple(likely) != tuple(vectors.shape[1:-1])
    for axis in (1, -1) if is_first else (-1, 1):
        if vectors.ndim == rank + 2 and vectors.shape[axis] == rank:
            return vectors.movedim(axis, -1)
    raise ArgumentError(
        f"{name} has the shape {tuple(given.shape)}; "
        f"it must be (N, *space, {rank}), with {rank} axes in space"
    )


def matrices_of(given: Tensor | None, input: Tensor) -> Tensor | None:
    if given is None:
        return None
    rank = input.ndim - 2
    is_tensor = isinstance(given, Tensor)
    matrices = coordinates_of(
        torch.as_tensor(given, dtype=None if is_tensor else torch.float64, device=input.device),
        "affine",
        input,
    )
    if (
        matrices.ndim not in (2, 3)
        or matrices.shape[-1] != rank + 1
        or not rank <= matrices.shape[-2] <= rank + 1
    ):
        raise ArgumentError(
            f"affine has the shape {tuple(matrices.shape)}; "
            f"it must be (N, {rank}, {rank + 1}) or (N, {rank + 1}, {rank + 1})"
        )
    return (matrices if matrices.ndim == 3 else matrices[None])[:, :rank]


def spacing_for(
    control: Tensor, given: float | Sequence[float] | None, shape: Sequence[int]
) -> list[float]:
    counts = control.shape[1:-1]
    if any(count < 4 for count in counts):
        raise ArgumentError(f"control_points has {tuple(counts)} points; it needs 4 on each axis")
    if given is None:
        return []
    listed: Any = given.tolist() if isinstance(given, Tensor | np.ndarray) else given
    steps = listed if isinstance(listed, Sequence) else [listed] * len(shape)
    spacing = [float(step) for step in steps]
    if len(spacing) != len(shape) or not all(0 < step < 1e300 for step in spacing):
        raise ArgumentError(
            f"control_spacing is {given}; it must be one number above 0, or one an axis"
        )
    for count, step, length in zip(counts, spacing, shape, strict=True):
        if (count - 3 + 1e-9) * step < length - 1:
            raise ArgumentError(
                f"{count} control points that are {step} apart do not cover {length} outputs; "
                "an axis of n outputs needs ceil((n - 1) / spacing) + 3"
            )
    return spacing


def warp(
    input: Tensor,
    *,
    affine: Tensor | None = None,
    displacement: Tensor | None = None,
    control_points: Tensor | None = None,
    control_spacing: float | Sequence[float] | None = None,
    shape: Sequence[int] | None = None,
    kernel: Kernels = "bspline3",
    boundary: Boundaries | None = None,
    fill: float = 0.0,
) -> Tensor:
    """Gives each output index the value of `input` at `affine(index + displacement + deformation)`.

    No grid of coordinates is stored. The result is differentiable with respect to `input`,
    `affine`, `displacement` and `control_points`. A tensor with a batch size of 1 is broadcast.

    Args:
        input: `(N, C, *space)`, with r = 1 to 3 spatial axes.
        affine: (N, r, r + 1), with the offset as the last column. An extra last row is ignored.
        displacement: `(N, *shape, r)`, or `(N, r, *shape)`.
        control_points: The control points of a cubic B-spline deformation, with axes as for
            `displacement`. Point k of an axis lies at the output index (k - 1) * spacing.
        control_spacing: The distance between control points, in output samples: one number, or one
            per axis. By default the points just cover the output.
        shape: The output's spatial shape. By default it is that of `displacement`, or of `input`.
        kernel: As for `texwarp.Interpolant`, and so are `boundary` and `fill`.
    """
    rank = rank_of(input)
    field = vectors_last(
        displacement, "displacement", input, input.shape[2:] if shape is None else shape
    )
    control = vectors_last(control_points, "control_points", input)
    matrices = matrices_of(affine, input)
    check_items(
        {"input": input, "affine": matrices, "displacement": field, "control_points": control}
    )
    if shape is None:
        shape = input.shape[2:] if field is None else field.shape[1:-1]
    if len(shape) != rank or any(length < 0 for length in shape):
        raise ArgumentError(f"shape is {tuple(shape)}; it must be {rank} lengths")
    if field is not None and tuple(field.shape[1:-1]) != tuple(shape):
        raise ArgumentError(
            f"displacement is for the shape {tuple(field.shape[1:-1])}, not {tuple(shape)}"
        )
    spacing = [] if control is None else spacing_for(control, control_spacing, shape)
    values = read(
        input,
        (field, matrices, control),
        recipe_for("warp", kernel, boundary),
        shape,
        spacing,
        fill_of(fill),
    )
    return as_under_autocast(values, input, field, matrices, control)


def sample(
    input: Tensor,
    points: Tensor,
    *,
    kernel: Kernels = "bspline3",
    boundary: Boundaries | None = None,
    fill: float = 0.0,
) -> Tensor:
    """Interpolates `input`, of shape `(N, C, *space)`, at `points`, of shape (N, ..., r).

    r is the number of spatial axes. The result has the shape (N, C, ...), and is differentiable
    with respect to both tensors. A tensor with a batch size of 1 is broadcast.
    """
    rank = rank_of(input)
    given = coordinates_of(points, "points", input)
    if given.ndim < 2 or given.shape[-1] != rank:
        raise ArgumentError(
            f"points has the shape {tuple(given.shape)}; it must be (N, ..., {rank})"
        )
    check_items({"input": input, "points": given})
    field = given
    if given.ndim != rank + 2:
        field = given[:, None].flatten(1, -2)[(slice(None), *(None,) * (rank - 1))]
    values = read(
        input,
        (field, None, None),
        recipe_for("points", kernel, boundary),
        field.shape[1:-1],
        fill=fill_of(fill),
    )
    return as_under_autocast(values.reshape(*values.shape[:2], *given.shape[1:-1]), input, points)
