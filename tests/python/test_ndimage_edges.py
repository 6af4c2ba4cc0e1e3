"""The cases where resamplers go wrong, and the deliberate differences from SciPy."""

import numpy as np
import pytest
from comparing import assert_agree, noise
from scipy import ndimage as peer

import texwarp
from texwarp import ndimage


def test_ties_go_up(backend):
    image = backend.put(np.arange(12).reshape(4, 3))
    assert backend.get(ndimage.map_coordinates(image, [[0.5], [0.5]], order=0)) == [4]


@pytest.mark.parametrize("mode", ["constant", "wrap"])
def test_a_last_coordinate_outside_only_by_rounding_is_inside(backend, mode):
    old, new = next(
        (n, m) for n in range(2, 99) for m in range(2, 99) if (m - 1) * ((n - 1) / (m - 1)) > n - 1
    )
    ramp = np.arange(1.0, old + 1)
    ours = backend.get(ndimage.zoom(backend.put(ramp), new / old, mode=mode))
    assert ours[-1] == pytest.approx(old, abs=1e-9)


@pytest.mark.parametrize("order", range(6))
def test_zoom_of_an_axis_of_length_one(backend, order):
    image = noise((1, 8, 1), "f4")
    ours = backend.get(ndimage.zoom(backend.put(image), (3, 2, 0.9), order=order))
    assert_agree(ours, peer.zoom(image, (3, 2, 0.9), order=order), image)


@pytest.mark.parametrize("grid_mode", [False, True])
def test_order_0_zoom_picks_scipys_indices(backend, grid_mode):
    """At these lengths, a position that should be a tie is just short of one."""
    trim, half = (0, 0.5) if grid_mode else (1, 0)

    def falls_short(old, new):
        x = (np.arange(new) + half) * ((old - trim) / (new - trim)) - half
        return (np.floor(x + 0.5) != np.floor(x + 0.5 + 1e-9)).any()

    pairs = [(n, m) for n in range(2, 50) for m in range(2, 99) if falls_short(n, m)]
    assert len(pairs) > 10
    options = {"order": 0, "mode": "nearest", "grid_mode": grid_mode}
    for (a, new_a), (b, new_b) in zip(pairs[:8], pairs[-8:], strict=True):
        image, zoom = noise((a, 3, b), "i2"), (new_a / a, 2, new_b / b)
        ours = backend.get(ndimage.zoom(backend.put(image), zoom, **options))
        assert_agree(ours, peer.zoom(image, zoom, **options), exact=True)


@pytest.mark.parametrize("dtype", ["u1", "i2", "i8"])
def test_halves_round_away_from_zero(backend, dtype):
    image = (np.arange(64).reshape(8, 8) - (0 if dtype == "u1" else 30)).astype(dtype)
    ours = backend.get(ndimage.shift(backend.put(image), (1, 0.5), order=1))
    assert_agree(ours, peer.shift(image, (1, 0.5), order=1), exact=True)


@pytest.mark.parametrize("order", [0, 1])
def test_booleans(backend, order):
    mask = noise((9, 11), bool)
    ours = backend.get(ndimage.shift(backend.put(mask), (0.25, 1.75), order=order, cval=5))
    theirs = peer.shift(mask, (0.25, 1.75), order=order, cval=1)
    assert ours.dtype == bool
    np.testing.assert_array_equal(ours.view("u1"), theirs.view("u1"))


@pytest.mark.parametrize("mode", ["mirror", "nearest", "grid-constant"])
def test_a_nan_stays_local(backend, mode):
    image = np.ones((64, 64))
    image[30, 40] = np.nan
    spoilt = np.isnan(backend.get(ndimage.shift(backend.put(image), 0.5, mode=mode)))
    assert spoilt.sum() == 16 and spoilt[29:33, 39:43].all()


@pytest.mark.parametrize("rank", [2, 4])
@pytest.mark.parametrize("mode", ["constant", "nearest", "wrap", "grid-wrap"])
def test_a_coordinate_that_is_not_finite_gives_cval(backend, mode, rank):
    points = np.ones((rank, 4))
    points[0, :3] = np.nan, np.inf, -np.inf
    image = backend.put(np.ones((3,) * rank))
    ours = ndimage.map_coordinates(image, backend.put(points), order=1, mode=mode, cval=7)
    assert backend.get(ours).tolist() == [7, 7, 7, 1]


def test_output_may_be_the_input_or_overlap_it():
    for dtype in ("f4", "c16"):
        image = noise((3, 4, 5, 6, 7), dtype)[:, ::2]
        theirs = peer.shift(image, (0, 0, 0.3, 0, 0.4))
        for flip in (1, -1):
            work = np.repeat(image, 2, axis=1)[:, ::2]
            output = work[::flip]
            assert ndimage.shift(work, (0, 0, 0.3, 0, 0.4), output) is output
            assert_agree(output, theirs, image)


def test_outputs_of_other_types(backend):
    image = noise((6, 7), "i2")
    for dtype in ("f8", "f4", "u1", "c16"):
        output = backend.put(np.ones((9, 10), dtype))
        assert ndimage.zoom(backend.put(image), 1.5, output) is output
        theirs = peer.zoom(image, 1.5, "f8" if dtype == "c16" else dtype).astype(dtype)
        assert_agree(backend.get(output), theirs, image)


def test_a_tiny_host_job_has_scipys_precision():
    image = noise((8, 9), "f4")
    np.testing.assert_array_max_ulp(ndimage.shift(image, 0.3), peer.shift(image, 0.3))


def test_empty_arrays():
    assert ndimage.map_coordinates(np.ones((3, 3)), np.ones((2, 0, 4))).shape == (0, 4)
    assert ndimage.zoom(np.ones((3, 3)), (0.01, 2), order=0).shape == (0, 6)
    assert ndimage.spline_filter(np.ones((0, 3))).shape == (0, 3)
    assert ndimage.map_coordinates(np.ones((0, 3)), [[0], [0]], cval=2) == [2]


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("shift", (1,), {"order": 6}, "order is 6"),
        ("shift", (1,), {"mode": "edge"}, "'edge'"),
        ("shift", ((1, 2, 3),), {}, "shift has the shape"),
        ("shift", (1,), {"output": np.zeros((2, 2))}, r"\(2, 2\)"),
        ("shift", (1,), {"output": "U1"}, "numeric"),
        ("zoom", (-1,), {}, "zoom is"),
        ("rotate", (10, (0, 2)), {}, "axes is"),
        ("map_coordinates", ([[1.0]],), {}, "coordinate array"),
        ("map_coordinates", ([[1j], [1]],), {}, "complex"),
        ("affine_transform", (np.eye(4),), {}, "rows"),
        ("affine_transform", (np.ones((3, 3)),), {}, "bottom row"),
        ("spline_filter", (1,), {}, "order is 1"),
    ],
)
def test_bad_arguments_raise_what_scipy_raises(name, arguments, options, message):
    image = np.ones((4, 4))
    with pytest.raises((RuntimeError, ValueError, TypeError)) as theirs:
        getattr(peer, name)(image, *arguments, **options)
    with pytest.raises(theirs.type, match=message) as ours:
        getattr(ndimage, name)(image, *arguments, **options)
    assert isinstance(ours.value, texwarp.Error)
