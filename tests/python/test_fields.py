"""A transform as one field, its inverse and its Jacobian, beside SciPy and SimpleITK."""

import numpy as np
import pytest
from comparing import assert_agree
from scipy import ndimage as scipy_ndimage

import texwarp
from texwarp import (
    Affine,
    BSplineDeformation,
    CoordinateMap,
    DisplacementField,
    Geometry,
    Projective,
    SlicePositions,
)

# In units of the smallest spacing here, which is 0.8.
INVERSE_TOLERANCE = 1e-6
# Their results on a grid are NumPy's arrays.
WITHOUT_FIELDS = "affine", "projective", "slices"


def grid_of(rank):
    turn = np.linalg.qr(np.eye(rank) + 0.3 * np.random.default_rng(1).random((rank, rank))).Q
    return Geometry((31, 26, 29)[:rank], (1.5, 0.8, 2)[:rank], (-9, 4, 30)[:rank], turn)


def points_of(grid):
    return grid.point_at(np.moveaxis(np.indices(grid.shape), 0, -1))


def flow(grid, strength):
    """Displacements that do not fold, however strong: 64 small steps along smooth velocities."""
    rank = len(grid.shape)
    noise = np.random.default_rng(2).normal(size=(rank, *grid.shape))
    velocities = np.array([scipy_ndimage.gaussian_filter(each, 4) for each in noise])
    velocities *= strength / abs(velocities).max() / 64
    at = np.indices(grid.shape).astype(float)
    for _ in range(64):
        at += [scipy_ndimage.map_coordinates(v, at, order=1, mode="nearest") for v in velocities]
    return grid.point_at(np.moveaxis(at, 0, -1)) - points_of(grid)


def chains(rank, put):
    grid = grid_of(rank)
    shear = np.eye(rank + 1)
    shear[:rank] += 0.1 * np.random.default_rng(3).normal(size=(rank, rank + 1))
    tilt = shear.copy()
    tilt[rank, :rank] = 0.002
    field = DisplacementField(put(flow(grid, 5)), grid)
    knots = np.random.default_rng(4).normal(size=(7,) * rank + (rank,))
    spline = BSplineDeformation.over(grid, put(knots))
    positions = Affine(shear)(points_of(grid) + flow(grid, 3))[..., ::-1].copy()
    every = {
        "affine": Affine(shear),
        "projective": [Projective(tilt), Affine.scaling([-2] * rank)],
        "field": field,
        "spline": [spline, Affine(shear)],
        "map": CoordinateMap(put(positions), grid),
        "chain": [spline, field, Projective(tilt)],
    }
    if rank == 3:
        every["slices"] = [Affine(shear), SlicePositions([-40, -30, -26, -11, -10])]
    return every


def inner_points(grid, count=3000):
    shares = np.random.default_rng(5).uniform(0.2, 0.8, (count, len(grid.shape)))
    return grid.point_at(shares * np.subtract(grid.shape, 1))


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_the_inverse_undoes_each_kind(backend, rank):
    points = inner_points(grid_of(rank))
    for name, chain in chains(rank, backend.put).items():
        moved = texwarp.transform_points(chain, backend.put(points))
        found = backend.get(texwarp.inverse_points(chain, moved))
        assert abs(found - points).max() < INVERSE_TOLERANCE, name


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_fields_are_the_points_of_their_grid(backend, rank):
    grid = grid_of(rank)
    points = points_of(grid)
    for name, chain in chains(rank, backend.put).items():
        for as_field, at_points in (
            (texwarp.displacement_field, texwarp.transform_points),
            (texwarp.inverse_field, texwarp.inverse_points),
        ):
            found = as_field(chain, grid)
            values = found.field if name in WITHOUT_FIELDS else backend.get(found.field)
            expected = backend.get(at_points(chain, backend.put(points))) - points
            assert found.geometry is grid
            np.testing.assert_allclose(values, expected, atol=INVERSE_TOLERANCE, err_msg=name)


@pytest.mark.parametrize("rank", [1, 2, 3])
def test_the_jacobian_is_that_of_small_differences(backend, rank):
    whole = grid_of(rank)
    grid = Geometry((5,) * rank, whole.spacing * 2, whole.point_at([8.4] * rank), whole.direction)
    points = points_of(grid)
    for name, chain in chains(rank, backend.put).items():
        columns = [
            backend.get(texwarp.transform_points(chain, backend.put(points + side * 1e-5 * axis)))
            for axis in np.eye(rank)
            for side in (1, -1)
        ]
        expected = np.linalg.det(np.stack(np.subtract(columns[::2], columns[1::2]), -1) / 2e-5)
        found = texwarp.jacobian_determinant(chain, grid)
        found = found if name in WITHOUT_FIELDS else backend.get(found)
        first = chain[0] if name == "chain" else None
        index = whole.index_at(backend.get(texwarp.transform_points(first, backend.put(points))))
        # The slopes of a field jump at its samples.
        smooth = (abs(index - index.round()) > 0.03).all(-1)
        assert smooth.mean() > 0.5
        np.testing.assert_allclose(found[smooth], expected[smooth], rtol=1e-6, err_msg=name)


def test_on_its_samples_a_field_has_central_differences(backend):
    grid = grid_of(3)
    moved = points_of(grid) + flow(grid, 8)
    slopes = np.stack(np.gradient(moved, axis=(0, 1, 2)), -1)
    expected = np.linalg.det(slopes) / np.linalg.det(grid.affine)
    assert 0 < expected.min() < 0.4 and expected.max() > 2
    for step in (
        DisplacementField(backend.put(flow(grid, 8)), grid),
        CoordinateMap(backend.put(moved), grid),
    ):
        assert_agree(backend.get(texwarp.jacobian_determinant(step, grid)), expected)


def test_beside_a_nan_the_slope_is_one_sided(backend):
    positions = np.moveaxis(np.indices((7, 8)), 0, -1) * [2.0, 3.0]
    positions[3, 4] = positions[0] = np.nan
    found = backend.get(texwarp.jacobian_determinant(CoordinateMap(backend.put(positions)), (7, 8)))
    known = np.isfinite(positions[..., 0])
    np.testing.assert_allclose(found[known], 6, rtol=1e-9)
    assert np.isnan(found[~known]).all()


def test_simpleitk_has_the_same_jacobian():
    sitk = pytest.importorskip("SimpleITK")
    grid = Geometry((20, 21, 22), (1.5, 0.8, 2))
    field = flow(grid, 4)
    image = sitk.GetImageFromArray(field[..., ::-1], isVector=True)
    image.SetSpacing(grid.spacing[::-1].tolist())
    expected = sitk.GetArrayFromImage(sitk.DisplacementFieldJacobianDeterminant(image))
    found = texwarp.jacobian_determinant(DisplacementField(field, grid), grid)
    # On the faces ITK takes half of the slope.
    inner = (slice(1, -1),) * 3
    np.testing.assert_allclose(found[inner], expected[inner], rtol=1e-5)


def test_a_warp_that_folds_still_has_an_inverse_nearly_everywhere(backend):
    noise = np.random.default_rng(6).normal(size=(2, 80, 80))
    field = np.stack([scipy_ndimage.gaussian_filter(each, 3) for each in noise], -1) * 30
    warp = DisplacementField(backend.put(field))
    assert backend.get(texwarp.jacobian_determinant(warp, (80, 80))).min() < -0.5
    targets = inner_points(Geometry((80, 80)))
    found = texwarp.inverse_points(warp, backend.put(targets))
    errors = abs(backend.get(texwarp.transform_points(warp, found)) - targets).max(-1)
    assert np.nanmax(errors) < 10 * INVERSE_TOLERANCE
    assert np.isnan(errors).mean() < 0.01


def test_past_the_edges(backend):
    def inverse(step, *targets):
        points = backend.put(np.array(targets, float)[:, None])
        return backend.get(texwarp.inverse_points(step, points)).ravel()

    shift = DisplacementField(backend.put(np.full((10, 1), 3.0)))
    np.testing.assert_allclose(inverse(shift, -5, 1, 5, 11, 14, np.nan), [-5, -2, 2, 8, 14, np.nan])
    stretch = CoordinateMap(backend.put(100 + 2 * np.arange(10.0)[:, None]))
    np.testing.assert_allclose(
        inverse(stretch, 90, 99.5, 107, 118, 120), [np.nan, -0.25, 3.5, 9, np.nan]
    )
    assert backend.get(texwarp.jacobian_determinant(shift, (12,))).tolist() == [1] * 12
    found = backend.get(texwarp.jacobian_determinant(stretch, (11,)))
    np.testing.assert_allclose(found, [2] * 10 + [np.nan])


def test_types_and_refusals():
    narrow = DisplacementField(np.zeros((3, 4, 2), "f4"))
    assert texwarp.inverse_field(narrow, (2, 2)).field.dtype == "f4"
    assert texwarp.jacobian_determinant(narrow, (2, 2), dtype="f8").dtype == "f8"
    with pytest.raises(texwarp.Error, match="float32 or float64"):
        texwarp.displacement_field(narrow, (2, 2), dtype="i2")
    with pytest.raises(texwarp.Error, match="singular"):
        texwarp.inverse_field([narrow, Affine.scaling([1, 0])], (2, 2))
    with pytest.raises(texwarp.Error, match="rank"):
        texwarp.jacobian_determinant(narrow, (2, 2, 2))


def hard_maps():
    """Positions on a grid, which are one to one but far from the identity, or are masked."""
    index = np.moveaxis(np.indices((40, 90), float), 0, -1)
    i, j = index[..., 0], index[..., 1]
    gentle = 1.1 * index + np.stack([np.sin(j / 10), 0 * j], -1)
    radius = np.hypot((i - 20) / 18, (j - 45) / 40)[..., None]
    maps = {
        "mirror": [0, 89] + index * [1, -1],
        "distant_mirror": [300, 0] + index[..., ::-1],
        "hole": np.where(radius < 0.2, np.nan, gentle),
        "mask": np.where(radius > 1, np.nan, gentle),
    }
    for degrees in 180, 340:
        angle = np.radians(degrees) * j / 89
        maps[f"polar_{degrees}"] = (5 + i[..., None]) * np.stack([np.cos(angle), np.sin(angle)], -1)
    return index, maps


@pytest.mark.parametrize("displaces", [False, True])
@pytest.mark.parametrize("name", hard_maps()[1])
def test_an_inverse_within_the_field_is_found(backend, name, displaces):
    index, maps = hard_maps()
    step = DisplacementField(maps[name] - index) if displaces else CoordinateMap(maps[name])
    points = np.random.default_rng(0).random((1000, 2)) * [39, 89]
    moved = texwarp.transform_points(step, points, device="cpu")
    known = np.isfinite(moved[:, 0])
    found = backend.fetch(texwarp.inverse_points(step, backend.put(moved[known])))
    if displaces and "polar" in name:
        # A point outside a displacement field is also its own inverse.
        kept = (found == moved[known]).all(1)
        assert ((found[kept] < -0.5) | (found[kept] >= [39.5, 89.5])).any(1).all()
        found[kept] = points[known][kept]
    np.testing.assert_allclose(found, points[known], rtol=0, atol=1e-5)


@pytest.mark.parametrize("inner", [0.5, 50])
@pytest.mark.parametrize("degrees", [180, 270, 358])
@pytest.mark.parametrize("shape", [(400, 30), (40, 90), (20, 60, 9)])
def test_a_polar_map_of_any_proportions_has_its_inverse(backend, shape, degrees, inner):
    radius, turn, *height = np.indices(shape, float)
    angle = np.radians(degrees) * turn / turn.max()
    positions = [(inner + radius) * np.cos(angle), (inner + radius) * np.sin(angle), *height]
    step = CoordinateMap(np.stack(positions, -1))
    points = np.random.default_rng(0).random((500, len(shape))) * np.subtract(shape, 1)
    moved = texwarp.transform_points(step, points, device="cpu")
    found = backend.fetch(texwarp.inverse_points(step, backend.put(moved)))
    np.testing.assert_allclose(found, points, rtol=0, atol=1e-5)


@pytest.mark.parametrize(("height", "waves"), [(10, 4), (20, 2)])
def test_a_map_that_is_affine_only_at_its_corners_has_its_inverse(backend, height, waves):
    y, x = np.indices((129, 129), float)
    y = y + height * np.sin(2 * np.pi * waves * x / 128)
    step = CoordinateMap(np.stack([y, x + height * np.sin(2 * np.pi * waves * y / 128)], -1))
    points = np.random.default_rng(0).random((1000, 2)) * 128
    moved = texwarp.transform_points(step, points, device="cpu")
    found = backend.fetch(texwarp.inverse_points(step, backend.put(moved)))
    np.testing.assert_allclose(found, points, rtol=0, atol=1e-5)
