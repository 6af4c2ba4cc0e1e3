"""resample, resize and the transforms, beside positions that NumPy works out."""

import functools
import pickle
from contextlib import nullcontext

import numpy as np
import pytest
from comparing import assert_agree, noise
from scipy import ndimage as peer

import texwarp
from texwarp import Affine, Geometry

IMAGE = noise((9, 11, 13))
TURN = Affine.rotation(0.3, (4, 5, 6), axis=(1, 2, 3))


def indices_of(shape):
    return np.moveaxis(np.indices(shape, float), 0, -1)


def spline_at(image, indices, order=3, mode="mirror"):
    return peer.map_coordinates(image, np.moveaxis(indices, -1, 0), order=order, mode=mode)


def check(backend, transform, grid, indices, **options):
    theirs, image = spline_at(IMAGE, indices), backend.put(IMAGE)
    options["boundary"] = "mirror"
    assert_agree(backend.get(texwarp.resample(image, transform, grid, **options)), theirs, IMAGE)
    f = texwarp.Interpolant(image, **options)
    assert_agree(backend.get(f.resample(transform, grid)), theirs, IMAGE)


def test_affine_algebra():
    assert Affine.rotation(np.pi / 2, (1, 1))([2, 1]) == pytest.approx([1, 2])
    assert Affine.rotation(np.pi / 2, axis=(0, 0, 2))([1, 0, 5]) == pytest.approx([0, 1, 5])
    assert TURN.then(TURN.inverse()).matrix == pytest.approx(np.eye(4))
    assert pickle.loads(pickle.dumps(TURN)).matrix == pytest.approx(TURN.matrix)
    with pytest.raises(ValueError, match="singular"):
        Affine.from_linear([[1, 2], [2, 4]]).inverse()
    with pytest.raises(ValueError, match="from_linear"):
        Affine([[0, 1], [1, 0]])
    with pytest.raises(ValueError, match="finite"):
        Affine.translation([np.nan])


def test_one_meaning_of_singular():
    """The units of the axes do not matter, and all who invert a matrix agree."""
    for linear, is_singular in (([[1e-20, 1], [0, 1]], False), ([[1, 1], [1, 1 + 1e-15]], True)):
        grid = Geometry((2, 2), direction=linear)
        for invert in (
            Affine.from_linear(linear).inverse,
            functools.partial(grid.index_at, [0, 0]),
            functools.partial(texwarp.Interpolant, np.ones((2, 2)), geometry=grid),
        ):
            with pytest.raises(ValueError, match="singular") if is_singular else nullcontext():
                invert()


def test_the_nearest_index_in_a_slice():
    direction, points = noise((3, 2)), noise((5, 3))
    plane = Geometry((6, 7), (2, 0.5), (1, 2, 3), direction)
    nearest = np.linalg.lstsq(direction * (2, 0.5), (points - (1, 2, 3)).T)[0]
    assert plane.index_at(points) == pytest.approx(nearest.T)


def test_grids_in_space(backend):
    affine = np.eye(4)
    affine[:3] += noise((3, 4)) / 500
    source = Geometry.from_affine(IMAGE.shape, affine)
    target = Geometry((5, 6, 7), (2, 1.5, 1), (0.5, 1, 2), TURN.matrix[:3, :3].T)
    points = TURN(indices_of(target.shape) * (2, 1.5, 1) @ TURN.matrix[:3, :3] + (0.5, 1, 2))
    indices = (points - affine[:3, 3]) @ np.linalg.inv(affine[:3, :3]).T
    assert source.index_at(points) == pytest.approx(indices)
    check(backend, TURN, target, indices, geometry=source)


def test_a_slice_of_a_volume(backend):
    direction = np.array([[0.6, 0], [0.8, 0], [0, 1]])
    plane = Geometry((6, 7), origin=(1, 2, 3), direction=direction)
    check(backend, None, plane, indices_of((6, 7)) @ direction.T + (1, 2, 3))
    check(backend, Affine.translation([4, 0, 0]), (11, 13), indices_of(IMAGE.shape)[4])


@pytest.mark.parametrize("axis", [0, -1])
def test_a_chain_acts_in_the_order_listed(backend, axis):
    shifts = noise((*IMAGE.shape, 3)) / 100
    field = texwarp.DisplacementField(backend.put(np.moveaxis(shifts, -1, axis)), channel_axis=axis)
    moved = TURN(indices_of(IMAGE.shape) + shifts)
    check(backend, [field, [TURN]], None, moved)
    points = backend.put(indices_of(IMAGE.shape))
    assert_agree(backend.get(texwarp.transform_points([field, TURN], points)), moved)


def test_a_coordinate_map(backend):
    indices = noise((4, 5, 6, 3)) / 10
    check(backend, texwarp.CoordinateMap(backend.put(indices)), (4, 5, 6), indices)


def test_a_bspline_deformation(backend):
    control, grid = noise((7, 7, 8, 3)) / 100, Geometry((7, 7, 8), 3, -4)
    points = indices_of(IMAGE.shape)
    at = np.moveaxis(grid.index_at(points), -1, 0)
    shifts = [peer.map_coordinates(control[..., a], at, prefilter=False) for a in range(3)]
    deformation = texwarp.BSplineDeformation(backend.put(control), grid)
    check(backend, deformation, None, points + np.stack(shifts, -1))


def test_a_homography(backend):
    matrix = np.eye(4) + noise((4, 4)) / 10000
    moved = indices_of(IMAGE.shape) @ matrix[:, :3].T + matrix[:, 3]
    check(backend, texwarp.Projective(matrix), None, moved[..., :3] / moved[..., 3:])


def test_uneven_slices(backend):
    positions = [0, 0.5, 2, 2.2, 3, 5, 6, 7.5, 9]
    indices = indices_of(IMAGE.shape)
    indices[..., 0] = np.interp(indices[..., 0], positions, np.arange(9))
    check(backend, texwarp.SlicePositions(positions), None, indices)


def zoomed(image, shape, order, mode="nearest"):
    return peer.zoom(image, np.divide(shape, image.shape), order=order, mode=mode, grid_mode=True)


def test_resize_with_a_kernel_an_axis(backend):
    image = IMAGE.astype("f4")
    ours = texwarp.resize(backend.put(image), (27, 20, 7), ("nearest", "cubic", "cubic"))
    theirs = zoomed(zoomed(image, (9, 20, 7), 3), (27, 20, 7), 0)
    assert_agree(backend.get(ours), theirs, image)


def test_resize_to_the_largest_class(backend):
    scores = noise((5, 6, 7, 8), "f4")
    ours = texwarp.resize(backend.put(scores), (9, 15, 11), "linear", channel_axis=0, argmax=True)
    ours, resized = backend.get(ours), zoomed(scores, (5, 9, 15, 11), 1)
    assert ours.dtype == np.uint8
    assert_agree(np.take_along_axis(resized, ours[np.newaxis], 0)[0], resized.max(0), scores)


def test_resize_clips_and_antialiases(backend):
    mask = backend.put(noise((12, 12), bool).astype("f4"))
    assert backend.get(texwarp.resize(mask, (30, 30))).max() > 1
    clipped = backend.get(texwarp.resize(mask, (30, 30), clip=True))
    assert (clipped.min(), clipped.max()) == (0, 1)
    stripes = backend.put(np.tile([0.0, 1.0], 45))
    assert np.ptp(backend.get(texwarp.resize(stripes, (30,), "linear"))) == pytest.approx(1)
    # The triangle, three samples wide, weighs the stripes as 4/9 or 5/9.
    smooth = backend.get(texwarp.resize(stripes, (30,), "linear", antialias=True))
    assert smooth[1:-1] == pytest.approx(np.tile([4 / 9, 5 / 9], 14))


def test_an_unknown_option_is_named():
    with pytest.raises(TypeError, match="unknown option 'order'"):
        texwarp.resample(IMAGE, None, order=3)
