"""`adjoint`, beside the transposes of SciPy's matrices, and on hard values."""

import numpy as np
import pytest
from comparing import assert_agree, noise
from scipy import ndimage as scipy_ndimage

import texwarp
from texwarp import Affine, CoordinateMap, DisplacementField, Geometry, adjoint

TURN = Affine.rotation(0.4, (4, 3))
BOUNDARIES = {"mirror": "mirror", "reflect": "reflect", "wrap": "grid-wrap"}


def transposed(forward, shape, values):
    columns = [forward(unit.reshape(shape)).ravel() for unit in np.eye(np.prod(shape))]
    return (np.array(columns) @ values.ravel()).reshape(shape)


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize(("kernel", "order"), [("linear", 1), ("bspline3", 3), ("bspline4", 4)])
def test_is_the_transpose_of_scipys_matrix(backend, kernel, order, boundary):
    values, shape = noise((9, 8)), (17, 16)

    def forward(image):
        return scipy_ndimage.affine_transform(
            image, TURN.matrix, 0, values.shape, None, order, BOUNDARIES[boundary]
        )

    ours = adjoint(backend.put(values), TURN, shape, kernel=kernel, boundary=boundary)
    assert_agree(backend.get(ours), transposed(forward, shape, values))


@pytest.mark.parametrize(
    "options", [{}, {"kernel": "linear"}, {"kernel": "lanczos3", "antialias": True}]
)
def test_of_resize(backend, options):
    values, shape = noise((4, 13)), (11, 6)
    expected = transposed(
        lambda x: texwarp.resize(x, values.shape, device="cpu", **options), shape, values
    )
    assert_agree(backend.get(adjoint(backend.put(values), "resize", shape, **options)), expected)


def test_of_points_with_channels(backend):
    points, values, shape = noise((3, 5, 2)) / 20 + 3, noise((3, 5, 2), seed=1), (2, 6, 7)
    expected = transposed(
        lambda x: texwarp.Interpolant(x, channel_axis=0, device="cpu")(points), shape, values
    )
    for given in (shape, shape[1:]):
        ours = adjoint(backend.put(values), backend.put(points), given, channel_axis=0)
        assert_agree(backend.get(ours), expected)


def test_of_a_slice_between_geometries():
    placed, grid = (
        Geometry((4, 5, 3), (2, 1, 1.5)),
        Geometry((4, 3), 1, (2, 1, 0), np.eye(3)[:, 1:]),
    )
    values = noise(grid.shape)
    expected = transposed(
        lambda x: texwarp.resample(x, None, grid, geometry=placed), placed.shape, values
    )
    assert_agree(adjoint(values, None, placed, grid=grid), expected)


def test_items_have_an_image_each_or_sum_into_one(backend):
    values, turns = (
        noise((3, 2, 9, 8), "f4"),
        [Affine.rotation(a, (4, 4)).matrix for a in (0.1, 1, 2)],
    )
    each = np.stack(
        [
            adjoint(v, Affine(m), (7, 6), channel_axis=0, device="cpu")
            for v, m in zip(values, turns, strict=True)
        ]
    )
    for shape, expected in (
        ((7, 6), each),
        (each.shape, each),
        ((1, 2, 7, 6), each.sum(0, keepdims=True)),
    ):
        ours = adjoint(backend.put(values), Affine(turns), shape, batch_axis=0, channel_axis=1)
        assert_agree(backend.get(ours), expected)


@pytest.mark.parametrize("kernel", ["linear", "bspline3", "lanczos4"])
def test_each_channel_and_item_keeps_its_own_accuracy(backend, kernel):
    scales = np.float32([[1e-20, 1e20], [1, 1e-33]])[..., None, None, None]
    unit, field = noise((2, 2, 18, 20, 22), "f4"), noise((18, 20, 22, 3), "f4") / 40
    options = {"kernel": kernel, "batch_axis": 0, "channel_axis": 1}
    expected = adjoint(
        unit.astype("f8"), DisplacementField(field), unit.shape, device="cpu", **options
    )
    ours = adjoint(
        backend.put(unit * scales), DisplacementField(backend.put(field)), unit.shape, **options
    )
    assert_agree(backend.get(ours) / scales, expected.astype("f4"))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_all_outputs_may_read_one_voxel(backend, dtype):
    values = abs(noise((70, 80, 90), dtype))
    field = CoordinateMap(backend.put(np.full((*values.shape, 3), [2, 3, 1.25], "f4")))
    expected = np.zeros((5, 6, 4))
    expected[2, 3, 1:3] = np.array([0.75, 0.25]) * values.sum(dtype="f8")
    ours = backend.get(adjoint(backend.put(values), field, expected.shape, kernel="linear"))
    np.testing.assert_allclose(ours, expected, rtol=1e-6 if dtype == "f4" else 1e-12)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("move", [Affine.translation([0.5, 0.25]), TURN], ids=["passes", "scatter"])
@pytest.mark.parametrize("wild", [np.nan, np.inf, -np.inf])
def test_what_is_not_finite_comes_through_and_spoils_nothing_else(backend, wild, move, dtype):
    values, marker = noise((30, 30), dtype), np.zeros((30, 30), dtype)
    values[5, 6], marker[5, 6] = 0, 1
    clean, reached = (
        adjoint(v, move, (30, 30), kernel="linear", device="cpu") for v in (values, marker)
    )
    values[5, 6] = wild
    ours = backend.get(adjoint(backend.put(values), move, (30, 30), kernel="linear"))
    assert np.count_nonzero(reached) == 4
    assert_agree(ours, np.where(reached != 0, wild, clean).astype(dtype))
    assert not np.isfinite(backend.get(adjoint(backend.put(values), move, (30, 30)))).all()


def test_the_bits_are_the_same_on_every_run(backend):
    values, field = (
        backend.put(noise((40, 50, 60), "f4")),
        backend.put(noise((40, 50, 60, 3), "f4") / 10),
    )
    runs = [
        adjoint(values, DisplacementField(field), (40, 50, 60), threads=n) for n in (1, 2, 7, 7)
    ]
    assert len({backend.get(each).tobytes() for each in runs}) == 1


def test_no_values_give_zeros_and_integers_give_floats():
    assert_agree(adjoint(np.ones(0), np.ones((0, 2)), (2, 3)), np.zeros((2, 3)), exact=True)
    assert_agree(
        adjoint(np.uint8([200, 200]), Affine.scaling([0]), (2,), kernel="nearest"),
        np.float32([400, 0]),
    )


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"clip": True}, "clip"),
        ({"kernel": "label"}, "label"),
        ({"argmax": True}, "argmax"),
        ({"precision": "hardware"}, "hardware"),
    ],
)
def test_what_is_not_linear_is_refused_by_name(options, name):
    with pytest.raises(texwarp.Error, match=name):
        adjoint(np.ones((4, 4), "f4"), TURN, (4, 4), **options)


def test_an_image_that_is_also_the_values_is_refused():
    values = np.ones((4, 4))
    with pytest.raises(ValueError, match="overlaps"):
        adjoint(values, TURN, (4, 4), out=values)
    assert values.all()


def test_control_points_are_laid_over_a_grid():
    placed = Geometry((9, 21), (2, 0.5), (5, -3), [[0, -1], [1, 0]])
    deformation = texwarp.BSplineDeformation.over(placed, np.ones((5, 7, 2)))
    corners = placed.point_at([[0, 0], [8, 20], [-0.1, 0], [8, 20.1]])
    moved = texwarp.transform_points(deformation, corners) - corners
    np.testing.assert_allclose(moved, [[1, 1], [1, 1], [0, 0], [0, 0]], atol=1e-12)


@pytest.mark.parametrize("grid", [None, (12, 10), texwarp.Geometry((12, 10), 1.5)])
def test_the_grid_means_what_it_does_to_resample(grid):
    x, y = np.random.default_rng(0).random((2, 12, 10))
    placed, turn = {"geometry": texwarp.Geometry((12, 10), (1, 2), (3, 4))}, Affine.rotation(0.1)
    there, back = (
        texwarp.resample(x, turn, grid, **placed),
        adjoint(y, turn, x.shape, grid=grid, **placed),
    )
    assert (there * y).sum() == pytest.approx((x * back).sum(), rel=1e-11)


@pytest.mark.parametrize("boundary", ["mirror", "reflect", "wrap", "clamp", "constant"])
@pytest.mark.parametrize("factor", [2.5, 9])
def test_each_entry_of_an_antialiased_map(boundary, factor):
    where = texwarp.CoordinateMap(np.arange(5)[:, None] * factor + 0.3)
    options = {"boundary": boundary, "antialias": True, "kernel": "linear"}
    columns = [texwarp.resample(unit, where, (5,), **options) for unit in np.eye(47)]
    rows = [adjoint(unit, where, (47,), **options) for unit in np.eye(5)]
    np.testing.assert_allclose(rows, np.transpose(columns), rtol=0, atol=1e-12)
