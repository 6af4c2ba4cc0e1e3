"""What the public functions share: checking tensors, and choosing the type to compute in."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .._errors import ArgumentTypeError, PeerError
from ._jobs import Recipe
from ._operators import resample


def rank_of(input: Tensor) -> int:
    if not isinstance(input, Tensor):
        raise ArgumentTypeError(f"input is a {type(input).__name__}; it must be a tensor")
    if not 3 <= input.ndim <= 5 or any(length == 0 for length in input.shape[2:]):
        raise PeerError(
            f"input has the shape {tuple(input.shape)}; it must be (N, C, *space), "
            "with 1 to 3 axes in space, none of them empty"
        )
    return int(input.ndim) - 2


def is_narrow(tensor: Tensor) -> bool:
    return tensor.dtype in (torch.float16, torch.bfloat16)


def coordinates_of(tensor: Tensor, name: str, input: Tensor) -> Tensor:
    """Checks a tensor of coordinates, and converts it to float32 unless it is float32 or
    float64."""
    if not isinstance(tensor, Tensor) or tensor.is_complex():
        raise ArgumentTypeError(f"{name} must be a real tensor")
    if tensor.device != input.device:
        raise PeerError(f"{name} is on {tensor.device}, but input is on {input.device}")
    return tensor if tensor.dtype in (torch.float32, torch.float64) else tensor.float()


def check_items(tensors: dict[str, Tensor | None]) -> None:
    counts = [
        (name, t.shape[0]) for name, t in tensors.items() if t is not None and t.shape[0] != 1
    ]
    for name, count in counts[1:]:
        if count != counts[0][1]:
            raise PeerError(
                f"{name} has {count} items, but {counts[0][0]} has {counts[0][1]}; "
                "each must have as many, or 1"
            )


def read(
    input: Tensor,
    tensors: Sequence[Tensor | None],
    recipe: Recipe,
    shape: Sequence[int],
    numbers: Sequence[float] = (),
    fill: float = 0.0,
) -> Tensor:
    """Calls the `resample` operator. Float16 and bfloat16 inputs are computed and returned in
    float32."""
    if (
        not (input.is_floating_point() or input.is_complex())
        and not all("label" in k or k in ("nearest", "bspline0") for k in recipe.kernel.split("|"))
        and torch.is_grad_enabled()
        and any(t is not None and t.requires_grad for t in tensors)
    ):
        raise ArgumentTypeError(
            f"input is {input.dtype}, so the result cannot pass a gradient to the positions; "
            "convert it with .float(), or detach them"
        )
    image = (
        input.float()
        if is_narrow(input)
        else input.to(torch.uint8)
        if input.dtype == torch.bool
        else input
    )
    return resample(
        image, *tensors, recipe.text(), list(numbers), [0] * len(shape), list(shape), fill
    )


def as_under_autocast(values: Tensor, input: Tensor, *others: Tensor | None) -> Tensor:
    """Casts `values` to the dtype of `input`, unless autocast would make PyTorch's `grid_sample`
    return float32."""
    is_mixed = any(t is not None and t.dtype != input.dtype for t in others)
    if (
        is_narrow(input)
        and (input.is_cpu or is_mixed)
        and torch.is_autocast_enabled(input.device.type)
    ):
        return values
    return values.to(input.dtype)
