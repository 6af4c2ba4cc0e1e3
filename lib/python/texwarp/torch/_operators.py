"""Registers the operators with PyTorch: their kernels, shapes, derivatives and rules for `vmap`.

Each operator takes its data tensors first, then `field`, `affine`, `control`, the recipe's text,
its numbers and the kernel's derivative orders, and last any arguments of its own.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch._functorch.pyfunctorch import retrieve_current_functorch_interpreter

from .._errors import not_traced
from .._outside_graphs import outside_graphs
from . import _jobs as jobs
from ._jobs import Recipe, Sizes, Where, grid_scales, recipe_of

WHERE = "Tensor? field, Tensor? affine, Tensor? control, str recipe, float[] numbers, int[] orders"
LIBRARY = torch.library.Library("texwarp", "DEF")
NO_GRADIENTS = (None,) * 3
Gradients = tuple[Tensor | None, ...]


def define(
    schema: str, kernel: Callable[..., Tensor], fake: Callable[..., Tensor], rules: Any
) -> Callable[..., Tensor]:
    """Registers an operator, and returns a function that calls it. `rules` has the static methods
    `setup_context`, `backward` and `vmap`."""
    name = LIBRARY.define(schema, tags=torch.Tag.pt2_compliant_tag)

    def guarded(*arguments: Any) -> Tensor:
        # An exported program calls the operator itself, and PyTorch would drop its tangents.
        if torch.autograd.forward_ad._current_level >= 0 and torch._C._is_fwd_grad_enabled():
            raise NotImplementedError(f"texwarp::{name} has no forward-mode derivative (jvp)")
        return kernel(*arguments)

    for device in ("CPU", "CUDA"):
        LIBRARY.impl(name, guarded, device)
    operator = getattr(torch.ops.texwarp, name).default
    torch.library.register_fake(operator, fake, lib=LIBRARY)
    torch.library.register_autograd(
        operator, rules.backward, setup_context=rules.setup_context, lib=LIBRARY
    )
    torch.library.register_vmap(operator, lambda *given: rules.vmap(operator, *given), lib=LIBRARY)
    members = {
        "forward": staticmethod(lambda *arguments: operator(*arguments)),
        "generate_vmap_rule": True,
    }
    members |= {step: staticmethod(getattr(rules, step)) for step in ("setup_context", "backward")}
    function: Any = type(rules.__name__, (torch.autograd.Function,), members)

    def forward(ctx: Any, *arguments: Any) -> Tensor:
        output = kernel(*arguments)
        rules.setup_context(ctx, arguments, output)
        return output

    steps = {"forward": staticmethod(forward), "backward": staticmethod(rules.backward)}
    direct: Any = type(rules.__name__, (torch.autograd.Function,), steps)

    @outside_graphs
    def transformed(*arguments: Any) -> Any:
        return function.apply(*arguments)

    def call(*arguments: Any) -> Tensor:
        way: Callable[..., Tensor] = operator
        if needs_function():
            way = transformed
        elif not torch.compiler.is_compiling() and are_plain(arguments[:5]):
            # Bypass the dispatcher, which would take as long as the rest of the call.
            way = direct.apply if torch.is_grad_enabled() else kernel
        return way(*arguments)

    return call


def needs_function() -> bool:
    """Whether the call must go through an autograd.Function, which torch.compile cannot trace here.
    The bare operator cannot serve `torch.func.grad`, and would drop a tangent of forward mode
    silently. It does serve a single `vmap`, which can thus be compiled."""
    if torch.autograd.forward_ad._current_level >= 0:
        return True
    if not torch._C._are_functorch_transforms_active():
        return False
    if not torch.compiler.is_compiling():
        return True
    transform = retrieve_current_functorch_interpreter()
    return bool(transform.level() > 1 or transform.key() != torch._C._functorch.TransformType.Vmap)


def are_plain(arguments: Sequence[Any]) -> bool:
    """Whether the dispatcher can be bypassed: all tensors are ordinary ones with real storage, and
    no dispatch mode is active."""
    if torch._C._get_tracing_state() is not None:
        raise not_traced()
    return not torch._C._len_torch_dispatch_stack() and all(
        type(t) in (Tensor, torch.nn.Parameter)
        and torch._C._has_storage(t)
        and not (t.is_meta or t.is_neg() or t.is_conj() or t._is_zerotensor())
        for t in arguments
        if isinstance(t, Tensor)
    )


def raised(orders: Sizes, axis: int) -> list[int]:
    return [order + (a == axis) for a, order in enumerate(orders)]


def keep(ctx: Any, tensors: Sequence[Tensor | None], rest: Sequence[Any]) -> None:
    ctx.save_for_backward(*tensors)
    ctx.text, ctx.numbers, ctx.orders = rest[:3]


def through_positions(slopes: Tensor, where: Where, needs: Sequence[bool]) -> Gradients:
    """Applies the chain rule, from `slopes`, the gradients with respect to the positions, to those
    of `field`, `affine` and `control`."""
    field, affine, control, _, numbers = where
    rank = slopes.shape[1]

    def before_affine(vectors: Tensor) -> Tensor:
        if affine is None:
            return vectors
        rows = affine[:, :, :rank].to(vectors.dtype).reshape(-1, rank, rank, *(1,) * rank)
        total = rows[:, 0] * vectors[:, :1]
        for a in range(1, rank):
            total = torch.addcmul(total, rows[:, a], vectors[:, a : a + 1])
        return total

    def for_tensor(vectors: Tensor, tensor: Tensor | None, is_needed: bool) -> Tensor | None:
        return (
            before_affine(vectors).movedim(1, -1).sum_to_size(tensor.shape)
            if is_needed and tensor is not None
            else None
        )

    on_knots = slopes
    if control is not None and (needs[1] or needs[2]):
        size = [slopes.shape[0], rank, *control.shape[1:-1]]
        on_knots = adjoint(
            slopes,
            None,
            None,
            None,
            Recipe("knots", "bspline3", "clamp").text(),
            numbers,
            [0] * rank,
            size,
        )
    of_affine = None
    if affine is not None and needs[1]:
        of_affine = moments(slopes, [(slopes, field), (on_knots, control)]).sum_to_size(
            affine.shape
        )
        # A non-finite position reads the fill value, which would hide a diverged optimisation.
        # Adding 0 * affine makes the gradient NaN wherever the parameter is not finite.
        of_affine = of_affine + 0 * affine
    of_control = for_tensor(on_knots, control, needs[2])
    if control is not None and of_control is not None:
        of_control = of_control + 0 * control
    return for_tensor(slopes, field, needs[0]), of_affine, of_control


def moments(slopes: Tensor, shifts: list[tuple[Tensor, Tensor | None]]) -> Tensor:
    """The gradient of the affine: the sum over all outputs of the outer product of the slope and
    (point, 1), where the point is the output's index plus the shifts."""
    space, columns = list(range(2, slopes.ndim)), []
    for b, axis in enumerate(space):
        others = [a for a in space if a != axis]
        profile = slopes.sum(others) if others else slopes
        index = torch.arange(slopes.shape[axis], dtype=slopes.dtype, device=slopes.device)
        column = (profile * index).sum(-1)
        for gradients, vectors in shifts:
            if vectors is not None:
                column = column + (gradients * vectors[:, None, ..., b]).sum(space)
        columns.append(column)
    return torch.stack([*columns, profile.sum(-1)], -1)


def batched(
    info: Any, dims: Sequence[int | None], tensors: Sequence[Tensor | None]
) -> tuple[list[Tensor | None], int]:
    """Merges the axis that `vmap` maps over into the batch axis. Returns the tensors, and the batch
    size of one unmapped call."""
    apart = [
        t if t is None else t[None] if d is None else t.movedim(d, 0)
        for t, d in zip(tensors, dims, strict=False)
    ]
    items = next((t.shape[1] for t in apart if t is not None and t.shape[1] != 1), 1)

    def folded(t: Tensor) -> Tensor:
        is_shared = t is not apart[0] and t.shape[0] * t.shape[1] == 1
        return t[0] if is_shared else t.expand(info.batch_size, items, *t.shape[2:]).flatten(0, 1)

    return [None if t is None else folded(t) for t in apart], items


class Resample:
    @staticmethod
    def setup_context(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        image, *tensors = inputs[:4]
        moves = any(t is not None for t in tensors)
        keep(ctx, [image if moves else None, *tensors], inputs[4:])
        ctx.size, ctx.fill = list(image.shape), inputs[8]

    @staticmethod
    def backward(ctx: Any, values: Tensor) -> Gradients:
        (image, *tensors), needs = ctx.saved_tensors, ctx.needs_input_grad
        where = Where(*tensors, ctx.text, ctx.numbers)  # type: ignore[call-arg]
        of_image = adjoint(values, *where, ctx.orders, ctx.size) if needs[0] else None
        moved: Gradients = NO_GRADIENTS
        if any(needs[1:4]):
            moved = through_positions(
                position_gradients(image, values, *where, ctx.orders, ctx.fill), where, needs[1:4]
            )
        return of_image, *moved, *NO_GRADIENTS, None, None

    @staticmethod
    def vmap(
        operator: Any, info: Any, dims: Sequence[int | None], *arguments: Any
    ) -> tuple[Tensor, int]:
        tensors, items = batched(info, dims, arguments[:4])
        return operator(*tensors, *arguments[4:]).unflatten(0, (info.batch_size, items)), 0


class Adjoint:
    @staticmethod
    def setup_context(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        keep(ctx, inputs[:4], inputs[4:])

    @staticmethod
    def backward(ctx: Any, image: Tensor) -> Gradients:
        (values, *tensors), needs = ctx.saved_tensors, ctx.needs_input_grad
        where = Where(*tensors, ctx.text, ctx.numbers)  # type: ignore[call-arg]
        of_values = None
        if needs[0]:
            of_values = resample(image, *where, ctx.orders, list(values.shape[2:]), 0.0).expand_as(
                values
            )
        moved: Gradients = NO_GRADIENTS
        if any(needs[1:4]):
            moved = through_positions(
                position_gradients(image, values, *where, ctx.orders, 0.0), where, needs[1:4]
            )
        return of_values, *moved, *NO_GRADIENTS, None

    @staticmethod
    def vmap(
        operator: Any, info: Any, dims: Sequence[int | None], *arguments: Any
    ) -> tuple[Tensor, int]:
        (tensors, items), size = batched(info, dims, arguments[:4]), arguments[7]
        images = operator(*tensors, *arguments[4:7], [info.batch_size * items, *size[1:]])
        return images.unflatten(0, (info.batch_size, items)).sum_to_size(info.batch_size, *size), 0


class PositionGradients:
    @staticmethod
    def setup_context(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
        keep(ctx, inputs[:5], inputs[5:])
        ctx.fill = inputs[8]

    @staticmethod
    def backward(ctx: Any, changes: Tensor) -> Gradients:
        (image, values, *tensors), needs = ctx.saved_tensors, ctx.needs_input_grad
        where, recipe = Where(*tensors, ctx.text, ctx.numbers), recipe_of(ctx.text)  # type: ignore[call-arg]
        rank = image.ndim - 2
        of_image, of_values, slopes = [], [], []
        for axis, scale in enumerate(grid_scales(recipe, image.shape[2:])):
            change = changes[:, rank - 1 - axis if recipe.frame == "grid" else axis, None] * scale
            orders = raised(ctx.orders, axis)
            if needs[0]:
                of_image.append(adjoint(change * values, *where, orders, list(image.shape)))
            if needs[1]:
                of_values.append(
                    change * resample(image, *where, orders, list(values.shape[2:]), ctx.fill)
                )
            if any(needs[2:5]):
                slopes.append(position_gradients(image, change * values, *where, orders, ctx.fill))
        totals = [
            sum(terms[1:], terms[0]) if terms else None for terms in (of_image, of_values, slopes)
        ]
        moved = (
            NO_GRADIENTS if totals[2] is None else through_positions(totals[2], where, needs[2:5])
        )
        return *totals[:2], *moved, *NO_GRADIENTS, None

    @staticmethod
    def vmap(
        operator: Any, info: Any, dims: Sequence[int | None], *arguments: Any
    ) -> tuple[Tensor, int]:
        # `batched` always expands its first tensor, and `values` must have the full batch size.
        (values, image, *tensors), items = batched(
            info, (dims[1], dims[0], *dims[2:]), (arguments[1], arguments[0], *arguments[2:5])
        )
        return operator(image, values, *tensors, *arguments[5:]).unflatten(
            0, (info.batch_size, items)
        ), 0


resample = define(
    f"resample(Tensor image, {WHERE}, SymInt[] shape, float fill) -> Tensor",
    lambda image, *rest: jobs.resample(image, Where(*rest[:5]), rest[6], rest[7], rest[5]),
    lambda image, *rest: jobs.new_values(image, Where(*rest[:5]), rest[6]),
    Resample,
)
adjoint = define(
    f"adjoint(Tensor values, {WHERE}, SymInt[] size) -> Tensor",
    lambda values, *rest: jobs.adjoint(values, Where(*rest[:5]), rest[6], rest[5]),
    lambda values, *rest: values.new_empty(rest[6]),
    Adjoint,
)
position_gradients = define(
    f"position_gradients(Tensor image, Tensor values, {WHERE}, float fill) -> Tensor",
    lambda image, values, *rest: jobs.position_gradients(
        image, values, Where(*rest[:5]), rest[6], rest[5]
    ),
    lambda image, values, *rest: jobs.new_gradients(values, Where(*rest[:5])),
    PositionGradients,
)
