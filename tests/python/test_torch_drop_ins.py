"""`grid_sample` and `interpolate`, beside PyTorch's."""

import functools
import inspect

import numpy as np
import pytest
from scipy import ndimage as scipy_ndimage
from torch_devices import assert_near, drawn, torch, with_gradients

import texwarp
from texwarp.torch import grid_sample, interpolate

F = torch.nn.functional
PADDINGS = "zeros", "border", "reflection"
pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize("ours", [grid_sample, interpolate])
def test_signatures(ours):
    def parameters(function):
        return [(p.name, p.default) for p in inspect.signature(function).parameters.values()]

    assert parameters(ours) == parameters(getattr(F, ours.__name__))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("corners", [False, True])
@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize(
    ("mode", "rank"),
    [("bilinear", 2), ("bilinear", 3), ("nearest", 2), ("nearest", 3), ("bicubic", 2)],
)
def test_grid_sample(device, mode, rank, padding, corners, dtype):
    for space, channels, reach in ((7, 10, 9), 3, 1.3), ((2, 1, 3), 9, 4):
        image = drawn(2, channels, *space[-rank:], device=device, dtype=dtype)
        grid = drawn(2, *(5, 6, 37)[-rank:], rank, device=device, dtype=dtype, scale=reach)
        options = {"mode": mode, "padding_mode": padding, "align_corners": corners}
        ours, theirs = (
            with_gradients(functools.partial(f, **options), image, grid)
            for f in (grid_sample, F.grid_sample)
        )
        assert_near(ours, theirs)
        assert ours[0].is_contiguous()


@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize(
    ("mode", "space"),
    [("bilinear", (610, 900)), ("bicubic", (900, 70)), ("bilinear", (9, 70, 700))],
)
@pytest.mark.parametrize("is_smooth", [True, False])
def test_float32_loses_nothing_on_long_axes(device, mode, space, padding, is_smooth):
    rank = len(space)
    image = drawn(2, 2, *space, device=device, dtype=torch.float32)
    turns = torch.eye(rank, rank + 1) + 0.2 * torch.randn(2, rank, rank + 1)
    grid = F.affine_grid(turns.to(device), (2, 2, *(7, 90, 130)[-rank:]), False)
    grid = (grid if is_smooth else 3 * torch.rand_like(grid) - 1.5).requires_grad_()
    wide = [t.detach().cpu().double().requires_grad_() for t in (image, grid)]
    options = {"mode": mode, "padding_mode": padding, "align_corners": False}
    assert_near(
        with_gradients(functools.partial(grid_sample, **options), image, grid),
        with_gradients(functools.partial(F.grid_sample, **options), *wide),
    )
    grid_sample(image, grid, **options)
    assert device == "cpu" or "by walks" in texwarp.path()


@pytest.mark.parametrize(
    "shape", [(2100, 1), (700, 3), (1, 2100), (1100, 1, 1), (1, 1100, 1), (300, 3, 2), (5, 1, 90)]
)
def test_thin_grids(device, shape):
    rank = len(shape)
    image = drawn(2, 3, *(9, 20, 80)[-rank:], device=device)
    grid = drawn(2, *shape, rank, device=device, scale=1.2)
    wide = [t.detach().cpu().double().requires_grad_() for t in (image, grid)]
    assert_near(
        with_gradients(functools.partial(grid_sample, align_corners=True), image, grid),
        with_gradients(functools.partial(F.grid_sample, align_corners=True), *wide),
    )


@pytest.mark.parametrize("padding", PADDINGS)
@pytest.mark.parametrize("mode", ["bilinear", "nearest"])
def test_grid_sample_on_knots_ties_and_edges(device, mode, padding):
    line = torch.linspace(-1, 1, 17, device=device)
    grid = torch.cartesian_prod(line, line).reshape(1, 17, 17, 2).requires_grad_()
    image, options = (
        drawn(1, 2, 9, 5, device=device),
        {"mode": mode, "padding_mode": padding, "align_corners": True},
    )
    assert_near(
        *(
            with_gradients(functools.partial(f, **options), image, grid)
            for f in (grid_sample, F.grid_sample)
        )
    )


@pytest.mark.parametrize(("side", "corners"), [(25, False), (99, True)])
def test_reflection_makes_no_ties_of_its_own(device, side, corners):
    image, identity = drawn(1, 1, 50, 50, device=device), torch.eye(2, 3, device=device)[None]
    grid = F.affine_grid(identity, (1, 1, side, side), corners)
    ours, theirs = (
        f(image.float(), grid, "nearest", "reflection", corners)
        for f in (grid_sample, F.grid_sample)
    )
    assert torch.equal(ours, theirs)


@pytest.mark.parametrize("rank", [2, 3])
def test_grid_sample_takes_our_kernels(device, rank):
    image, grid = (
        drawn(1, 1, *(6, 7, 8)[:rank], device=device),
        drawn(1, *(3, 4, 5)[:rank], rank, device=device, scale=1.4),
    )
    points = (grid[0].detach().cpu().numpy()[..., ::-1] + 1) / 2 * (np.array(image.shape[2:]) - 1)
    expected = scipy_ndimage.map_coordinates(
        image[0, 0].detach().cpu(), np.moveaxis(points, -1, 0), mode="mirror"
    )
    assert_near(
        [grid_sample(image, grid, "bspline3", "reflection", True)[0, 0]], [torch.tensor(expected)]
    )


SIZES = [
    {"size": 13},
    {"size": 3},
    {"size": 1},
    {"scale_factor": 1.7},
    {"scale_factor": 0.43},
    {"scale_factor": 0.43, "recompute_scale_factor": True},
]
MODES = [
    ("linear", 1, False),
    ("bilinear", 2, False),
    ("bicubic", 2, False),
    ("trilinear", 3, False),
    ("bilinear", 2, True),
    ("bicubic", 2, True),
]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("corners", [False, True])
@pytest.mark.parametrize(("mode", "rank", "antialias"), MODES)
def test_interpolate(device, mode, rank, antialias, corners, dtype):
    image = drawn(2, 3, *(6, 13, 22)[-rank:], device=device, dtype=dtype)
    for size in SIZES:
        if antialias and size.get("size") == 1:
            continue  # PyTorch's own kernels read past their table there.
        options = {**size, "mode": mode, "align_corners": corners, "antialias": antialias}
        theirs = with_gradients(
            functools.partial(F.interpolate, **options), image.detach().cpu().requires_grad_()
        )
        assert_near(with_gradients(functools.partial(interpolate, **options), image), theirs)


@pytest.mark.parametrize("mode", ["nearest", "nearest-exact", "area"])
def test_interpolate_in_the_modes_that_do_not_blend(device, mode):
    image = drawn(1, 2, 9, 14, device=device)
    assert_near(
        *(
            with_gradients(functools.partial(f, size=(6, 21), mode=mode), image)
            for f in (interpolate, F.interpolate)
        )
    )


def test_interpolate_takes_our_kernels_bytes_and_channels_last(device):
    image = torch.randint(0, 256, (2, 3, 40, 50), dtype=torch.uint8, device=device)
    ours = interpolate(
        image.contiguous(memory_format=torch.channels_last),
        (9, 70),
        mode="lanczos3",
        antialias=True,
    )
    expected = texwarp.resize(
        image.double(), (9, 70), "lanczos3", True, channel_axis=1, batch_axis=0
    )
    assert ours.dtype == torch.uint8 and ours.is_contiguous(memory_format=torch.channels_last)
    assert (ours - expected.clamp(0, 255)).abs().max() < 0.51


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_narrow_types_and_autocast(device, dtype):
    image, grid = drawn(2, 3, 8, 9, device=device, dtype=dtype), drawn(2, 5, 6, 2, device=device)
    ours = with_gradients(grid_sample, image, grid)
    assert [each.dtype for each in ours] == [dtype, dtype, torch.float32]
    assert_near(
        ours,
        with_gradients(functools.partial(F.grid_sample, align_corners=False), image.float(), grid),
        1e-2,
    )
    with torch.autocast(device, dtype):
        for x, g in (image, grid), (image, grid.to(dtype)), (image.float(), grid):
            assert grid_sample(x, g).dtype == F.grid_sample(x, g, align_corners=False).dtype
            assert (
                interpolate(x, 4, mode="bicubic").dtype == F.interpolate(x, 4, mode="bicubic").dtype
            )


def test_empty_batches(device):
    image, grid = drawn(0, 3, 8, 9, device=device), drawn(0, 5, 6, 2, device=device)
    assert [each.shape for each in with_gradients(grid_sample, image, grid)] == [
        (0, 3, 5, 6),
        image.shape,
        grid.shape,
    ]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda x: grid_sample(x, x.new_zeros(2, 4, 4, 3)), "grid has the shape"),
        (lambda x: grid_sample(x, x.new_zeros(3, 4, 4, 2)), "grid has 3 items"),
        (lambda x: grid_sample(x, x.new_zeros(2, 4, 4, 2), padding_mode="wrap"), "padding_mode"),
        (lambda x: grid_sample(x, x.new_zeros(2, 4, 4, 2), mode="cubik"), "cubik"),
        (lambda x: interpolate(x, mode="bilinear"), "either size or scale_factor"),
        (lambda x: interpolate(x, (1, 2, 3), mode="bilinear"), "2 axes"),
        (lambda x: interpolate(x, scale_factor=0.01, mode="bilinear"), "1 or more"),
        (lambda x: interpolate(x[0, 0], 3, mode="bilinear"), "input has the shape"),
    ],
)
def test_bad_arguments(device, call, words):
    with pytest.raises(texwarp.Error, match=words):
        call(drawn(2, 3, 8, 9, device=device))
