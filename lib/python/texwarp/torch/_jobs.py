"""Implements the operators `resample`, `adjoint` and `position_gradients` on actual tensors, and
allocates their results.

All three take the same description of where each output reads (`Where`): the tensors `field`,
`affine` and `control`, a `Recipe`, and the recipe's numbers. `orders` says how many times the
kernel is differentiated along each axis. With it, each operator's derivatives can be written in
terms of the same three operators.
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from .. import _core
from .._arrays.libraries import Torch, torch_types
from .._arrays.view import ELEMENT_TYPES, Shape
from .._errors import not_numbers

Sizes = Sequence[int]


class Recipe(NamedTuple):
    """The settings of an operator. They are passed through PyTorch's dispatcher as one string."""

    # How the positions are given:
    # "warp": `affine(index + field + deformation)`; the numbers are the control points' spacing.
    # "points": `field` holds positions in samples.
    # "grid": `field` holds positions from -1 to 1 with x first, as in `grid_sample`.
    # "resize": the numbers are scale factors, or 0 to derive them from the sizes.
    # "knots": the image is a deformation's control points, evaluated at the output's indices.
    frame: str
    kernel: str
    # Empty for the library's default.
    boundary: str = ""
    # Any of: "corners", as `align_corners`; "antialias"; "cut", to cut the kernel off at the
    # image's edges and renormalise it; "flat", for a gradient of 0 at the first and last samples;
    # "kept", to copy an axis whose length does not change.
    flags: str = ""

    def text(self) -> str:
        return f"{self.frame};{self.kernel};{self.boundary};{self.flags}"


@functools.lru_cache(256)
def recipe_of(text: str) -> Recipe:
    return Recipe(*text.split(";"))


@functools.lru_cache(256)
def options_of(
    text: str, rank: int, fill: float, device: torch.device, threads: int
) -> _core.Options:
    recipe = recipe_of(text)

    def per_axis(names: str) -> str | list[str]:
        return names.split("|") if "|" in names else names

    settings = {
        "kernel": per_axis(recipe.kernel),
        "boundary": per_axis(recipe.boundary) or None,
        "fill": fill,
        "antialias": "antialias" in recipe.flags,
        "prefilter": recipe.frame != "knots",
        "device": device,
        "threads": threads,
    }
    return _core.Options(rank, settings)


def image_of(
    tensor: Tensor, axes: str, geometry: _core.Geometry | None = None, turned: int | None = None
) -> _core.Image:
    """The library's view of `tensor`. The axis `turned`, if given, is reversed."""
    element = ELEMENT_TYPES.get(torch_types().get(tensor.dtype))  # type: ignore[arg-type]
    if element is None:
        raise not_numbers("a tensor", tensor.dtype)
    size, address = tensor.element_size(), tensor.data_ptr()
    strides = [size * stride for stride in tensor.stride()]
    if turned is not None:
        address += (tensor.shape[turned] - 1) * strides[turned]
        strides[turned] *= -1
    return _core.Image(address, element, tuple(tensor.shape), tuple(strides), axes, geometry)


def batch_of(tensor: Tensor, turned: int | None = None) -> _core.Image:
    return image_of(tensor, "icsss"[: tensor.ndim], None, turned)


def vectors_of(
    tensor: Tensor, geometry: _core.Geometry | None = None, turned: int | None = None
) -> _core.Image:
    return image_of(tensor, "isss"[: tensor.ndim - 1] + "c", geometry, turned)


@functools.lru_cache(256)
def scaling(factors: tuple[float, ...], offsets: tuple[float, ...]) -> _core.Chain:
    return _core.Affines(np.column_stack([np.diag(factors), offsets])).chain


@functools.lru_cache(256)
def control_grid(shape: Shape, spacing: tuple[float, ...]) -> _core.Geometry:
    return _core.Geometry(shape, spacing, [-step for step in spacing], np.eye(len(shape)))


def spacing_of(given: Sequence[float], controls: Sizes, outputs: Sizes) -> tuple[float, ...]:
    """The control points' spacing: `given`, or else such that they just cover the outputs."""
    return tuple(given) or tuple(
        max(n - 1, 1) / (m - 3) for m, n in zip(controls, outputs, strict=True)
    )


def grid_scales(recipe: Recipe, lengths: Sizes) -> list[Any]:
    """For each axis, the number of samples that one unit of `field` stands for."""
    if recipe.frame != "grid":
        return [1.0] * len(lengths)
    return [(n - 1 if "corners" in recipe.flags else n) / 2 for n in lengths]


def resize_line(recipe: Recipe, old: int, new: int, factor: float) -> tuple[float, float]:
    """The scale and offset from output to input indices on one axis, as in `interpolate`."""
    if old == new and "kept" in recipe.flags:
        return 1, 0
    if "corners" not in recipe.flags:
        scale = 1 / factor if factor else old / new
        return scale, (scale - 1) / 2
    scale = (old - 1) / (new - 1) if new > 1 else 0
    # PyTorch's antialiased kernels keep the half-pixel offset even with `align_corners`.
    return scale, (scale - 1) / 2 if "cut" in recipe.flags else 0


class Where(NamedTuple):
    field: Tensor | None
    affine: Tensor | None
    control: Tensor | None
    text: str
    numbers: Sequence[float]

    def items(self, *others: int) -> int:
        counts = [*others, *(t.shape[0] for t in self[:3] if t is not None)]
        return next((count for count in counts if count != 1), 1)

    def chain(self, recipe: Recipe, lengths: Shape, outputs: Shape) -> _core.Chain:
        if recipe.frame == "resize":
            axes = zip(lengths, outputs, self.numbers, strict=True)
            return scaling(*zip(*(resize_line(recipe, *axis) for axis in axes), strict=True))
        if recipe.frame == "knots":
            spacing = spacing_of(self.numbers, lengths, outputs)
            return scaling(tuple(1 / step for step in spacing), (1,) * len(lengths))
        chain = _core.Chain()
        field = (
            None
            if self.field is None
            else vectors_of(self.field, turned=-1 if recipe.frame == "grid" else None)
        )
        if self.control is not None:
            controls = tuple(self.control.shape[1:-1])
            control = vectors_of(
                self.control, control_grid(controls, spacing_of(self.numbers, controls, outputs))
            )
            chain.add_control_points(control) if field is None else chain.add_summed(control, field)
        elif field is not None:
            chain.add_displacements(field) if recipe.frame == "warp" else chain.add_coordinates(
                field
            )
        if recipe.frame == "grid":
            chain.append(
                scaling(tuple(grid_scales(recipe, lengths)), tuple((n - 1) / 2 for n in lengths))
            )
        if self.affine is not None:
            chain.add_held_affine(image_of(self.affine, "iss"))
        return chain

    def arguments(
        self, image: Tensor, values: Tensor, fill: float, orders: Sizes
    ) -> tuple[Any, ...]:
        """The chain, the options, the kernel's variant and the context."""
        recipe, place = recipe_of(self.text), Torch(image.device)
        threads = 0 if image.is_cuda else torch.get_num_threads()
        return (
            self.chain(recipe, tuple(image.shape[2:]), tuple(values.shape[2:])),
            options_of(self.text, image.ndim - 2, fill, image.device, threads),
            _core.KernelVariant(orders, "cut" in recipe.flags),
            (place.stream(), place.lend),
        )


def channels_last(like: Tensor, shape: Sizes) -> Tensor:
    strides, step = [0] * len(shape), 1
    for axis in (1, *range(len(shape) - 1, 1, -1), 0):
        strides[axis], step = step, step * shape[axis]
    return like.new_empty_strided(shape, strides)


def new_values(image: Tensor, where: Where, shape: Sizes) -> Tensor:
    """Allocates the result of `resample`. As in PyTorch, that of `grid_sample` is contiguous, and
    the others are channels-last if the input is."""
    size = where.items(image.shape[0]), image.shape[1], *shape
    is_last = (
        image.ndim > 3 and image.stride(1) == 1 and image.shape[1] > 1 and not image.is_contiguous()
    )
    return (
        channels_last(image, size)
        if is_last and not where.text.startswith("grid")
        else image.new_empty(size)
    )


def new_gradients(values: Tensor, where: Where) -> Tensor:
    """Allocates the position gradients, of shape `(N, r, *space)`. If they are the gradient of
    `field`, they get its memory layout."""
    size = values.shape[0], values.ndim - 2, *values.shape[2:]
    is_last = where.field is not None and where.affine is None and where.field.stride(-1) == 1
    return channels_last(values, size) if is_last else values.new_empty(size)


def resample(image: Tensor, where: Where, shape: Sizes, fill: float, orders: Sizes) -> Tensor:
    values = new_values(image, where, shape)
    if values.numel():
        chain, *rest = where.arguments(image, values, fill, orders)
        _core.resample_variant(batch_of(image), chain, batch_of(values), *rest)
    return values


def adjoint(values: Tensor, where: Where, size: Sizes, orders: Sizes) -> Tensor:
    if not values.numel():
        return values.new_zeros(size)
    image = values.new_empty(size)
    chain, *rest = where.arguments(image, values, 0.0, orders)
    _core.adjoint(batch_of(values), chain, batch_of(image), *rest)
    return image


def position_gradients(
    image: Tensor, values: Tensor, where: Where, fill: float, orders: Sizes
) -> Tensor:
    """The gradient of <values, resample(image)> with respect to each output's position, in the
    units of `field` and in the order of its components."""
    gradients, recipe = new_gradients(values, where), recipe_of(where.text)
    if not values.numel():
        return gradients.zero_()
    chain, *rest = where.arguments(image, values, fill, orders)
    to = batch_of(gradients, 1 if recipe.frame == "grid" else None)
    scales, is_flat = grid_scales(recipe, image.shape[2:]), "flat" in recipe.flags
    _core.position_gradients(batch_of(image), chain, batch_of(values), to, scales, is_flat, *rest)
    return gradients
