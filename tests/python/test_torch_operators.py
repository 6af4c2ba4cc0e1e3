"""`warp` and `sample`, and that the operators behave as PyTorch's own."""

import functools

import numpy as np
import pytest
from backends import need_gpu
from scipy import ndimage as scipy_ndimage
from torch_devices import assert_near, drawn, torch, with_gradients

import texwarp
from texwarp import cv, ndimage
from texwarp.torch import grid_sample, interpolate, sample, warp

SPACE, OUTPUT = (5, 7, 6), (4, 3, 5)


def warp_tensors(
    device, rank, dtype=torch.float64, items=(2, 2, 2, 2), space=SPACE, output=OUTPUT, channels=2
):
    affine = drawn(items[1], rank, rank + 1, device=device, dtype=dtype, scale=0.3).detach()
    return (
        drawn(items[0], channels, *space[:rank], device=device, dtype=dtype),
        (affine + torch.eye(rank, rank + 1, device=device)).requires_grad_(),
        drawn(items[2], *output[:rank], rank, device=device, dtype=dtype, scale=1.5),
        drawn(items[3], *(4, 5, 4)[:rank], rank, device=device, dtype=dtype, scale=1.5),
    )


def warp_by_all(image, affine, displacement, control_points, **options):
    return warp(
        image, affine=affine, displacement=displacement, control_points=control_points, **options
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("spacing", [None, 4.5])
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_warp_reads_where_scipy_does(device, rank, spacing, dtype):
    tensors = warp_tensors(device, rank, dtype)
    ours = warp_by_all(*tensors, control_spacing=spacing, boundary="mirror")
    index = np.indices(OUTPUT[:rank], float)
    for item, got in enumerate(ours):
        image, matrix, shifts, control = (t[item].detach().cpu().double().numpy() for t in tensors)
        steps = spacing or (np.array(OUTPUT[:rank]) - 1) / (np.array(control.shape[:-1]) - 3)
        knots = (index.T / steps).T + 1
        bent = [
            scipy_ndimage.map_coordinates(control[..., a], knots, prefilter=False, mode="nearest")
            for a in range(rank)
        ]
        points = (
            (index + np.moveaxis(shifts, -1, 0) + bent).T @ matrix[:, :-1].T + matrix[:, -1]
        ).T
        expected = [
            scipy_ndimage.map_coordinates(channel, points, mode="mirror") for channel in image
        ]
        assert_near([got], [torch.tensor(np.array(expected))])


def test_each_part_of_a_warp_may_be_left_out_or_be_for_all_items(device):
    image, affine, shifts, control = warp_tensors(device, 3, items=(1, 2, 1, 2))
    neutral = {
        "affine": torch.eye(4, device=device),
        "displacement": shifts * 0,
        "control_points": control * 0,
    }
    for name, tensor in ("affine", affine), ("displacement", shifts), ("control_points", control):
        expected = warp(image.expand(2, -1, -1, -1, -1), **neutral | {name: tensor})
        assert_near([warp(image, **{name: tensor}, shape=OUTPUT).expand_as(expected)], [expected])
    assert_near(
        [warp(image, displacement=shifts.movedim(-1, 1)), warp(image)],
        [warp(image, displacement=shifts), image],
    )


CHECKS = [
    (1, "bspline3", None),
    (2, "bspline3", "mirror"),
    (2, "keys", "constant"),
    (2, "lanczos3", "wrap"),
    (2, "bspline4", "clamp"),
    (3, "linear", "reflect"),
    (3, "bspline3", None),
]


@pytest.mark.parametrize("items", [(2, 2, 2, 2), (1, 2, 1, 1)])
@pytest.mark.parametrize(("rank", "kernel", "boundary"), CHECKS)
def test_first_and_second_derivatives_of_warp(device, rank, kernel, boundary, items):
    function = functools.partial(warp_by_all, kernel=kernel, boundary=boundary, fill=0.3)
    tensors = warp_tensors(device, rank, items=items)
    assert torch.autograd.gradcheck(function, tensors, fast_mode=rank > 1)
    assert torch.autograd.gradgradcheck(function, tensors, fast_mode=rank > 1)


def other_calls(device, dtype=torch.float64):
    image = drawn(2, 2, 5, 7, device=device, dtype=dtype)
    grid = drawn(2, 3, 4, 2, device=device, dtype=dtype, scale=1.3)
    return {
        "sample": (sample, (image, drawn(1, 6, 2, device=device, dtype=dtype, scale=5))),
        "grid_sample": (
            functools.partial(grid_sample, mode="bspline3", padding_mode="reflection"),
            (image, grid),
        ),
        "bilinear": (grid_sample, (image, grid)),
        "interpolate": (
            functools.partial(interpolate, size=(9, 3), mode="bicubic", antialias=True),
            (image,),
        ),
        "warp": (warp_by_all, warp_tensors(device, 3, dtype)),
    }


CALLS = "sample", "grid_sample", "bilinear", "interpolate", "warp"


@pytest.mark.parametrize("name", CALLS[:-1])
def test_first_and_second_derivatives_of_the_others(device, name):
    assert torch.autograd.gradcheck(*other_calls(device)[name], check_batched_grad=True)
    assert torch.autograd.gradgradcheck(*other_calls(device)[name], fast_mode=True)


@pytest.mark.parametrize("boundary", [None, "mirror", "constant", "wrap", "clamp"])
@pytest.mark.parametrize("kernel", ["linear", "bspline3", "lanczos3", "nearest"])
@pytest.mark.parametrize(("rank", "channels"), [(2, 11), (3, 2)])
def test_float32_agrees_with_float64(device, rank, channels, kernel, boundary):
    """They take different kernels, and those in float64 pass `gradcheck`."""
    narrow = warp_tensors(
        device, rank, torch.float32, (2, 2, 1, 2), (30, 41, 25), (35, 37, 18), channels
    )
    wide = [t.detach().cpu().double().requires_grad_() for t in narrow]
    function = functools.partial(warp_by_all, kernel=kernel, boundary=boundary)
    assert_near(with_gradients(function, *narrow), with_gradients(function, *wide))


def test_opcheck(device):
    image, affine, shifts, control = warp_tensors(device, 2)
    where = shifts, affine, control, "warp;bspline3;;", [], [0, 0]
    values = drawn(2, 2, *OUTPUT[:2], device=device, dtype=torch.float64)
    operators = torch.ops.texwarp
    torch.library.opcheck(operators.resample, (image, *where, OUTPUT[:2], 0.0))
    torch.library.opcheck(operators.adjoint, (values, *where, image.shape))
    torch.library.opcheck(operators.position_gradients, (image, values, *where, 0.0))
    last = image.detach().contiguous(memory_format=torch.channels_last)
    torch.library.opcheck(
        operators.resample, (last, shifts, None, None, *where[3:], OUTPUT[:2], 0.0)
    )


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("name", CALLS)
def test_compiles_as_one_graph(device, name, dynamic):
    torch.compiler.reset()
    function, tensors = other_calls(device, torch.float32)[name]
    compiled = torch.compile(function, fullgraph=True, dynamic=dynamic, backend="aot_eager")
    assert_near(with_gradients(compiled, *tensors), with_gradients(function, *tensors))


@pytest.mark.slow
def test_compiles_with_inductor(device):
    tensors = warp_tensors(device, 2, torch.float32)
    compiled = torch.compile(warp_by_all, fullgraph=True)
    assert_near(with_gradients(compiled, *tensors), with_gradients(warp_by_all, *tensors))


@pytest.mark.parametrize("name", CALLS)
def test_vmap_of_values_and_of_gradients(device, name):
    function, tensors = other_calls(device)[name]
    gradients = torch.func.grad(
        lambda *given: function(*given).square().sum(), tuple(range(len(tensors)))
    )
    for mapped in range(len(tensors)):
        dims = tuple(-1 if n == mapped else None for n in range(len(tensors)))
        cases = [
            [t * scale if n == mapped else t for n, t in enumerate(tensors)]
            for scale in (1, 0.7, 0.9)
        ]
        stacked = [
            torch.stack([case[n] for case in cases], -1) if n == mapped else t
            for n, t in enumerate(tensors)
        ]
        assert_near(torch.vmap(function, dims)(*stacked), [function(*case) for case in cases])
        for ours, case in zip(
            zip(*torch.vmap(gradients, dims)(*stacked), strict=True), cases, strict=True
        ):
            assert_near(ours, torch.autograd.grad(function(*case).square().sum(), case))


def test_deterministic_algorithms(device):
    tensors = warp_tensors(device, 3, torch.float32, space=(40, 41, 42), output=(50, 51, 52))
    torch.use_deterministic_algorithms(True)
    try:
        first, second = (with_gradients(warp_by_all, *tensors) for _ in range(2))
    finally:
        torch.use_deterministic_algorithms(False)
    assert all(map(torch.equal, first, second))


@pytest.mark.parametrize(("wanted", "expected"), [(0, {"adjoint"}), (1, {"position_gradients"})])
def test_a_gradient_that_is_not_asked_for_is_not_computed(device, wanted, expected):
    called = set()

    class Watch(torch.utils._python_dispatch.TorchDispatchMode):
        def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
            called.update([function._opname] if function.namespace == "texwarp" else [])
            return function(*arguments, **keywords or {})

    function, tensors = other_calls(device)["bilinear"]
    total = function(*(t.requires_grad_(n == wanted) for n, t in enumerate(tensors))).sum()
    with Watch():
        total.backward()
    assert called == expected


def test_a_cuda_graph_reads_new_numbers():
    need_gpu("torch")
    tensors = warp_tensors("cuda", 3, torch.float32)

    def step():
        values = warp_by_all(*tensors)
        return values, *torch.autograd.grad(values.square().sum(), tensors)

    with torch.cuda.stream(torch.cuda.Stream()):
        step()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        replayed = step()
    with torch.no_grad():
        for tensor in tensors:
            tensor.mul_(0.9)
    graph.replay()
    assert all(map(torch.equal, replayed, step()))


def test_labels_and_a_matrix_that_is_not_finite(device):
    labels = torch.randint(0, 2**40, (1, 1, 6, 7), device=device)
    shifted = warp(labels, affine=[[1, 0, 1], [0, 1, 0]], kernel="label", fill=-1)
    assert (
        torch.equal(shifted[..., :-1, :], labels[..., 1:, :]) and (shifted[..., -1, :] == -1).all()
    )
    wild = torch.full((2, 3), torch.nan, device=device)
    assert (warp(labels.float(), affine=wild, fill=4) == 4).all()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"affine": torch.eye(2)}, "affine has the shape"),
        ({"affine": torch.zeros(3, 2, 3)}, "affine has 3 items"),
        ({"displacement": torch.zeros(2, 5, 7, 3)}, "displacement has the shape"),
        ({"displacement": torch.zeros(2, 5, 7, 2), "shape": (4, 4)}, "displacement is for"),
        ({"control_points": torch.zeros(2, 3, 5, 2)}, "needs 4"),
        ({"control_points": torch.zeros(2, 4, 5, 2), "control_spacing": 2}, "do not cover"),
        ({"shape": (4,)}, "2 lengths"),
    ],
)
def test_bad_arguments(options, words):
    with pytest.raises(texwarp.Error, match=words):
        warp(torch.zeros(2, 1, 5, 7), **options)


OTHERS = {
    "zoom": lambda x: ndimage.zoom(x, 1.5),
    "resize": lambda x: texwarp.resize(x, (3, 4)),
    "cv": lambda x: cv.resize(x, (3, 4)),
    "Interpolant": lambda x: texwarp.Interpolant(x)(x[:, :2]),
}


@pytest.mark.parametrize("name", OTHERS)
def test_the_other_calls_break_a_graph_and_refuse_the_rest(device, name):
    call, image, graphs = OTHERS[name], torch.rand(6, 8, device=device), []
    torch.compiler.reset()
    compiled = torch.compile(
        lambda x: call(x + 1) * 2, backend=lambda graph, _: graphs.append(graph) or graph
    )
    for x in (image, image / 2):
        assert torch.equal(compiled(x), call(x + 1) * 2)
    assert len(graphs) == 2 or name == "Interpolant"
    if hasattr(torch.jit, "trace"):
        with pytest.raises(texwarp.Error, match=r"texwarp\.torch"):
            torch.jit.trace(call, image)
    with pytest.raises(texwarp.Error, match=r"texwarp\.torch"):
        call(image.requires_grad_())


@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="this PyTorch cannot trace")
@pytest.mark.filterwarnings("ignore:Converting a tensor to a Python")  # The checks of shapes.
def test_a_trace_is_refused_since_it_would_keep_the_sizes(device):
    _, tensors = other_calls(device)["bilinear"]
    with pytest.raises(texwarp.Error, match="trace cannot record"):
        torch.jit.trace(lambda x, g: grid_sample(x, g), tensors)


def test_a_tangent_is_refused_and_never_dropped(device):
    image, forward_ad = torch.ones(1, 1, 6, 6, device=device), torch.autograd.forward_ad
    with forward_ad.dual_level(), torch.no_grad(), pytest.raises(NotImplementedError, match="jvp"):
        interpolate(forward_ad.make_dual(image, image), size=6, mode="bicubic")


def test_a_tangent_is_refused_under_compile_and_for_a_subclass(device):
    class Tagged(torch.Tensor):
        pass

    def tangent(x):
        with torch.autograd.forward_ad.dual_level():
            dual = torch.autograd.forward_ad.make_dual(x, x)
            total = interpolate(dual, size=6, mode="bicubic") + dual
            return torch.autograd.forward_ad.unpack_dual(total).tangent

    image = torch.ones(1, 1, 6, 6, device=device)
    with pytest.raises(NotImplementedError, match="jvp"):
        tangent(image.as_subclass(Tagged))
    with pytest.raises(NotImplementedError, match="jvp"):
        torch.compile(tangent, backend="aot_eager")(image)


def test_a_tangent_is_refused_by_an_exported_program(device):
    class Zoom(torch.nn.Module):
        def forward(self, x):
            return interpolate(x, size=4, mode="bicubic")

    image = torch.ones(1, 1, 6, 6, device=device)
    exported = torch.export.export(Zoom(), (image,)).module()
    with pytest.raises(NotImplementedError, match="jvp"):
        torch.func.jvp(exported, (image,), (image,))


def test_a_gradient_that_cannot_flow_is_refused(device):
    image, affine, *_ = warp_tensors(device, 2)
    labels = (4 * image).to(torch.int16)
    with pytest.raises(texwarp.Error, match="float"):
        warp(labels, affine=affine)
    with pytest.raises(texwarp.Error, match="fill"):
        warp(image, fill=torch.zeros((), requires_grad=True))
    for kernel in "nearest", "label", "multi-label", ("nearest", "bspline0"):
        moved = warp(labels, affine=affine, kernel=kernel)
        assert torch.equal(moved, warp(labels, affine=affine.detach(), kernel=kernel))


def test_a_field_with_two_axes_of_length_three_is_read_by_the_images_shape(device):
    image, field = drawn(1, 1, 8, 8, 3, device=device), drawn(1, 8, 8, 3, 3, device=device)
    assert torch.equal(*(warp(image, displacement=f) for f in (field, field.movedim(-1, 1))))
    image, field = image[:, :, :3, :3], field[:, :3, :3]
    assert torch.equal(*(warp(image, displacement=f) for f in (field, field[0])))


def test_vmap_compiles_as_one_graph(device):
    images, grid = drawn(3, 1, 2, 6, 6, device=device), drawn(1, 4, 4, 2, device=device)
    each = torch.vmap(lambda x, g: grid_sample(x, g), (0, None))
    compiled = torch.compile(each, backend="aot_eager", fullgraph=True)
    assert_near(*(with_gradients(f, images, grid) for f in (compiled, each)))


def test_vmap_around_a_compiled_call_and_around_one_with_nothing_mapped(device):
    images, grid = drawn(3, 1, 2, 6, 6, device=device), drawn(1, 4, 4, 2, device=device)
    each = torch.stack([grid_sample(image, grid) for image in images])
    compiled = torch.compile(lambda x: grid_sample(x, grid), backend="aot_eager")
    assert_near([torch.vmap(compiled)(images)], [each])
    shared = torch.vmap(lambda factor: factor * grid_sample(images[0], grid))
    assert_near([shared(torch.ones(2, device=device))[1]], [each[0]])


def test_a_control_spacing_that_changes_compiles_as_one_graph(device):
    image, _, _, control = warp_tensors(device, 2)

    def bent(spacing):
        return warp(image, control_points=control, control_spacing=spacing)

    compiled = torch.compile(bent, backend="aot_eager", fullgraph=True)
    for spacing in 5.0, 6.0, 7.5:
        assert_near([compiled(spacing)], [bent(spacing)])


def test_a_functional_gradient_compiles(device):
    image = drawn(1, 1, 6, 6, device=device).detach()
    slope = torch.func.grad(lambda x: interpolate(x, size=4, mode="bilinear").square().sum())
    assert_near([torch.compile(slope, backend="aot_eager")(image)], [slope(image)])


@pytest.mark.parametrize("spoilt", [1, 3])
def test_a_transform_that_has_diverged_shows_in_its_gradient(device, spoilt):
    tensors = warp_tensors(device, 2, torch.float32)
    tensors[spoilt].data.fill_(torch.nan)
    warp_by_all(*tensors, control_spacing=np.array([3.0, 3.0])).sum().backward()
    assert tensors[spoilt].grad.isnan().all()
