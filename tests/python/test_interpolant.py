"""Interpolant, beside SciPy and beside polynomials that a spline reproduces."""

import numpy as np
import pytest
from comparing import assert_agree, noise
from scipy import ndimage as peer

import texwarp
from texwarp import Affine, Geometry, Interpolant

SHAPES = [(30,), (13, 17), (9, 11, 14)]


def points_in(shape, batch=(6, 7), margin=-2):
    return np.random.default_rng(1).uniform(
        margin, np.subtract(shape, 1 + margin), (*batch, len(shape))
    )


def spline_at(image, points, order=3, mode="mirror", **options):
    return peer.map_coordinates(
        image, np.moveaxis(points, -1, 0), order=order, mode=mode, **options
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8"])
def test_values(backend, shape, dtype):
    image, points = noise(shape, dtype), points_in(shape)
    f = Interpolant(backend.put(image), boundary="mirror")
    assert_agree(backend.get(f(backend.put(points))), spline_at(image, points), image)
    assert f.device.startswith(backend.device) and f.path().startswith(f.device)
    assert_agree(backend.get(f(points[0].tolist())), spline_at(image, points[0]), image)
    assert_agree(f(points), spline_at(image, points), image)


def test_a_kernel_and_a_boundary_an_axis():
    image, points = noise((6, 9)), points_in((6, 9))
    f = Interpolant(image, kernel=("nearest", "bspline4"), boundary=("clamp", "wrap"))
    rounded = np.stack([points[..., 0].round().clip(0, 5), points[..., 1]], -1)
    assert_agree(f(points), spline_at(image, rounded, 4, "grid-wrap"), image)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_channels_and_their_fill_values(backend, axis):
    planes, points = noise((3, 8, 10), "f4"), points_in((8, 10))
    image = backend.put(np.moveaxis(planes, 0, axis))
    f = Interpolant(image, channel_axis=axis, outside="fill-centres", fill=[1, 2, 3])
    theirs = [spline_at(p, points, mode="constant", cval=1 + c) for c, p in enumerate(planes)]
    assert_agree(backend.get(f(backend.put(points))), np.stack(theirs, -1), planes)
    assert_agree(backend.get(f.resample(None)), np.moveaxis(planes, 0, axis), planes)


def test_derivatives_are_in_the_order_and_the_units_of_the_points(backend):
    grid = Geometry((60, 62, 64), spacing=(2, 0.5, 1), origin=(-60, -15, -32))
    z, y, x = np.moveaxis(grid.point_at(np.moveaxis(np.indices(grid.shape), 0, -1)), -1, 0)
    image = np.stack([z * y + 3 * x * x, 5 * z - x * y], -1)
    f = Interpolant(backend.put(image), geometry=grid, channel_axis=-1)
    points = noise((4, 5, 3)) / 50
    z, y, x = np.moveaxis(points, -1, 0)
    values, gradients, hessians = map(backend.get, f.derivatives(backend.put(points), 2))
    assert_agree(values, np.stack([z * y + 3 * x * x, 5 * z - x * y], -1), image)
    slopes = [np.stack([y, z, 6 * x], -1), np.stack([5 + 0 * z, -x, -y], -1)]
    assert_agree(gradients, np.stack(slopes, -2), image)
    bends = [[[0, 1, 0], [1, 0, 0], [0, 0, 6.0]], [[0, 0, 0], [0, 0, -1], [0, -1, 0]]]
    assert_agree(hessians, np.broadcast_to(bends, (4, 5, 2, 3, 3)), image)
    assert_agree(f.gradient(points), gradients, image)
    assert_agree(f.hessian(points), hessians, image)


def test_extent_and_indices():
    f = Interpolant([[0.0, 1, 2], [10, 11, 12]], kernel="linear", extent=[(5, 1), (0, 1)])
    assert f([[2, 0.25]]) == pytest.approx([8])
    assert f.gradient([2, 0.25]) == pytest.approx([-2.5, 2])
    assert f([[1, 2]], indices=True) == pytest.approx([12])


def test_types_of_results(backend):
    ids = np.array([[1, 2**62 + 1], [3, 9]])
    point = backend.put(np.array([[0.1, 0.8]]))
    assert backend.get(Interpolant(backend.put(ids), kernel="label")(point)) == [2**62 + 1]
    f = Interpolant(backend.put(np.uint8([[0, 11], [0, 11]])), kernel="linear")
    assert_agree(backend.get(f(point)), np.float32([8.8]))
    assert_agree(backend.get(f(point, dtype="u1")), np.uint8([9]), exact=True)
    assert backend.get(f.resample(None)).dtype == np.uint8


def test_out_is_filled_and_kept_outside(backend):
    f = Interpolant(backend.put(np.ones((4, 4), "f4")), outside="keep")
    out = backend.put(np.full(2, 7, "f4"))
    assert f(backend.put(np.array([[1.0, 1], [9, 9]])), out) is out
    assert backend.get(out) == pytest.approx([1, 7])
    assert np.isnan(f.gradient(np.array([9.0, 9]))).all()


def test_points_and_outputs_whose_strides_do_not_flatten():
    image, points = noise((8, 9)), points_in((8, 9)).transpose(1, 0, 2)[::2]
    out = np.zeros((6, 8)).T[::2]
    assert Interpolant(image, boundary="mirror")(points, out) is out
    assert_agree(out, spline_at(image, points), image)
    assert Interpolant(image)(np.zeros((0, 5, 2))).shape == (0, 5)
    assert Interpolant(image)([1, 2]) == pytest.approx(image[1, 2])


def test_it_owns_its_coefficients_and_takes_new_samples(backend):
    first, second = noise((7, 8), "f4"), noise((7, 8), "f4", seed=2)
    f = Interpolant(backend.put(first))
    f.update(backend.put(second))
    assert_agree(backend.get(f.resample(None)), second)
    f.update(backend.put(first), geometry=Geometry((7, 8), origin=(1, 0)))
    assert_agree(backend.get(f.resample(Affine.translation([1, 0]), (7, 8))), first)
    with pytest.raises(ValueError, match=r"must keep \(7, 8\)"):
        f.update(backend.put(first.T))


@pytest.mark.parametrize("boundary", ["mirror", "reflect", "clamp", "wrap", "constant"])
def test_coefficients_give_what_the_image_gives(backend, boundary):
    image, points = noise((2, 8, 9), "f4"), points_in((8, 9))
    options = {"boundary": boundary, "fill": 3, "channel_axis": 0, "extent": [(0, 7), (1, 5)]}
    coefficients = texwarp.prefilter(backend.put(image), **options)
    assert backend.is_mine(coefficients.values)
    f, g = Interpolant(coefficients), Interpolant(image, **options)
    assert_agree(f(points), g(points), image)
    assert_agree(backend.get(f.resample(None)), image)


def test_hardware_precision(backend):
    image, points = noise((20, 20), "f4"), points_in((20, 20), margin=0)
    if backend.device == "cpu":
        with pytest.raises(texwarp.Error, match="hardware needs a GPU"):
            Interpolant(backend.put(image), precision="hardware")
        return
    f = Interpolant(backend.put(image), precision="hardware", kernel="linear")
    # Weights of 8 bits move each of two coordinates by at most 1/256 sample.
    assert abs(f(points) - spline_at(image, points, 1)).max() <= 2 / 256 * np.ptp(image)
    assert "hardware" in f.path()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "sharp"}, "sharp"),
        ({"kernel": 3}, "kernel is 3"),
        ({"kernel": ("linear",) * 3}, "one for 2 axes"),
        ({"boundary": "edge"}, "unknown boundary 'edge'"),
        ({"device": "gpu"}, "unknown device 'gpu'"),
        ({"device": "cuda:99"}, "cuda:99"),
        ({"fill": [1, 2]}, "fill has 2 values"),
        ({"fill": 1j}, "fill is complex"),
        ({"fill": None}, "fill has the element type"),
        ({"channel_axis": 2}, "channel_axis is 2"),
        ({"extent": [(0, 0), (0, 1)]}, "extent on axis y runs from 0 to 0"),
        ({"geometry": Geometry((5, 4))}, "does not fit"),
        ({"geometry": Geometry((4, 5), direction=np.ones((2, 2)))}, "singular"),
        ({"rounding": "up"}, "rounding is 'up'"),
        ({"threads": -1}, "threads is -1"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(texwarp.Error, match=message):
        Interpolant(np.ones((4, 5)), **options)


@pytest.mark.parametrize(
    ("rounding", "wanted"), [("nearest", [2, -4]), ("half-away", [3, -4]), ("truncate", [2, -3])]
)
def test_roundings(rounding, wanted):
    f = Interpolant(np.array([2.5, -3.5]), kernel="linear", rounding=rounding)
    assert f([[0], [1]], np.zeros(2, "i2")).tolist() == wanted


def test_bad_calls_are_named():
    f = Interpolant(np.ones((4, 5)))
    for call, message in [
        (lambda: f(np.ones((2, 7))), r"must be \(..., 2\)"),
        (lambda: f([[1, 1]], np.zeros(2)), r"out has the shape \(2,\)"),
        (lambda: f([[1, 1]], [0.0]), "out is a list"),
        (lambda: f([[1, 1]], np.broadcast_to(0.0, 1)), "read-only"),
        (lambda: f([[1, 1]], dtype="c8"), "complex"),
        (lambda: f.resample(np.eye(3)), "ndarray"),
        (lambda: f.resample(Affine(np.eye(4))), "rank 3"),
        (lambda: f.resample(None, (2, 2, 2)), "has 2 axes"),
        (lambda: Interpolant(np.ones((2, 2, 2, 2))), "1 to 3 axes"),
        (lambda: Interpolant([[1, 2], [3]]), "not an array"),
        (lambda: Interpolant("scan.nii"), "element type"),
    ]:
        with pytest.raises(texwarp.Error, match=message) as caught:
            call()
        assert caught.value.code == "invalid_argument"
