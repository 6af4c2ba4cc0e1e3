"""Batches, beside a loop of single calls and beside SciPy."""

import pickle

import numpy as np
import pytest
from comparing import assert_agree, noise
from scipy import ndimage as peer

import texwarp
from texwarp import Affine, Geometry

ITEMS = 3
GRIDS = {1: (17,), 2: (9, 11), 3: (7, 9, 8)}


def matrices(rank, seed=1):
    """Affine, and near the identity."""
    stack = np.tile(np.eye(rank + 1), (ITEMS, 1, 1))
    stack[:, :-1] += noise((ITEMS, rank, rank + 1), seed=seed) / 500
    return stack


def homogeneous(matrix, points):
    moved = points @ matrix[:, :-1].T + matrix[:, -1]
    return moved[..., :-1] / moved[..., -1:]


def deformed(control, points):
    at = np.moveaxis((points + 4) / 3, -1, 0)
    parts = np.moveaxis(control, -1, 0)
    return points + np.stack([peer.map_coordinates(c, at, prefilter=False) for c in parts], -1)


def kinds(name, shape):
    """The numbers of all items, what makes a step of them, and where one item's take a grid."""
    rank = len(shape)
    field = noise((ITEMS, *shape, rank), seed=2) / 50
    control_grid = Geometry((10,) * rank, 3, -4)
    return {
        "affine": (matrices(rank), Affine, homogeneous),
        "projective": (
            matrices(rank) + noise((ITEMS, rank + 1, rank + 1)) / 2e4,
            texwarp.Projective,
            homogeneous,
        ),
        "field": (field, texwarp.DisplacementField, np.add),
        "map": (4 * abs(field), texwarp.CoordinateMap, lambda given, points: given),
        "bspline": (
            noise((ITEMS, *control_grid.shape, rank), seed=3) / 50,
            lambda control: texwarp.BSplineDeformation(control, control_grid),
            deformed,
        ),
    }[name]


each_kind = pytest.mark.parametrize("kind", ["affine", "projective", "field", "map", "bspline"])


def grid_points(shape):
    return np.moveaxis(np.indices(shape, float), 0, -1)


def spline_at(image, points):
    return peer.map_coordinates(image, np.moveaxis(points, -1, 0), mode="mirror")


@each_kind
@pytest.mark.parametrize("rank", GRIDS)
def test_a_transform_an_item(backend, kind, rank):
    images = noise((ITEMS, *GRIDS[rank]), "f4")
    numbers, step, move = kinds(kind, GRIDS[rank])
    transform = step(backend.put(numbers))
    ours = texwarp.resample(backend.put(images), transform, batch_axis=0, boundary="mirror")
    for image, own, result in zip(images, numbers, backend.get(ours), strict=True):
        alone = texwarp.resample(backend.put(image), step(backend.put(own)), boundary="mirror")
        assert_agree(result, backend.get(alone), image)
        assert_agree(result, spline_at(image, move(own, grid_points(image.shape))), image)


@each_kind
def test_shared_steps_and_axes_of_one_item_are_broadcast(backend, kind):
    images, turn = noise((ITEMS, 9, 11)), Affine.rotation(0.2, (4, 5))
    numbers, step, move = kinds(kind, (9, 11))
    points, each = grid_points((9, 11)), matrices(2, seed=4)

    def check(given, transform, positions):
        ours = texwarp.resample(backend.put(given), transform, batch_axis=0, boundary="mirror")
        pairs = zip(np.broadcast_to(given, images.shape), positions, strict=True)
        assert_agree(backend.get(ours), np.stack([spline_at(*pair) for pair in pairs]), images)

    first = move(numbers[0], points)
    check(images, [step(backend.put(numbers)), turn], [turn(move(n, points)) for n in numbers])
    check(images[:1], step(backend.put(numbers)), [move(n, points) for n in numbers])
    for shared in (numbers[0], numbers[:1]):
        check(images, step(backend.put(shared)), [first] * ITEMS)
        moved = [homogeneous(matrix, first) for matrix in each]
        check(images, [step(backend.put(shared)), Affine(each)], moved)


@pytest.mark.parametrize("axes", [(0, 1), (0, -1), (1, 0), (-1, 1), (2, -1)])
def test_items_and_channels_on_any_axes(backend, axes):
    images, each = noise((ITEMS, 2, 9, 11)), matrices(2)
    given = backend.put(np.moveaxis(images, (0, 1), axes))
    options = {"batch_axis": axes[0], "channel_axis": axes[1], "boundary": "mirror"}
    ours = backend.get(texwarp.resample(given, Affine(each[:, :-1]), (6, 7), **options))
    theirs = [
        [peer.affine_transform(channel, m, output_shape=(6, 7), mode="mirror") for channel in item]
        for item, m in zip(images, each, strict=True)
    ]
    assert_agree(ours, np.moveaxis(theirs, (0, 1), axes), images)


def test_fields_with_their_components_first_as_pytorch_has_them(backend):
    images, fields = noise((ITEMS, 9, 11)), noise((ITEMS, 2, 9, 11)) / 50
    transform = texwarp.DisplacementField(backend.put(fields), channel_axis=1)
    ours = texwarp.resample(backend.put(images), transform, batch_axis=0, boundary="mirror")
    positions = np.moveaxis(np.indices((9, 11)) + fields, 1, -1)
    assert_agree(backend.get(ours), np.stack(list(map(spline_at, images, positions))), images)


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("c8", {"fill": 1 + 2j}),
        ("bool", {"kernel": "nearest"}),
        ("i8", {"kernel": "label"}),
        ("u1", {"kernel": "linear", "fill": 7}),
        ("f4", {"clip": True, "extent": [(0, 8), (1, 11)]}),
    ],
)
def test_types_and_options_in_place(backend, dtype, options):
    images, each = noise((ITEMS, 9, 11), dtype), matrices(2)
    # Each item has a range of its own.
    images[1] = images[1, 0, 0]
    alone = [texwarp.resample(backend.put(images[n]), Affine(each[n]), **options) for n in range(3)]
    given = backend.put(images)
    assert texwarp.resample(given, Affine(each), out=given, batch_axis=0, **options) is given
    theirs = np.stack([backend.get(result) for result in alone])
    assert_agree(backend.get(given), theirs, images, exact=dtype in ("bool", "i8"))


def test_resize(backend):
    scores = noise((ITEMS, 4, 9, 20), "f4")
    for options in ({}, {"kernel": "linear", "argmax": True}):
        ours = texwarp.resize(backend.put(scores), (13, 7), batch_axis=0, channel_axis=1, **options)
        alone = [texwarp.resize(backend.put(s), (13, 7), channel_axis=0, **options) for s in scores]
        theirs = np.stack([backend.get(result) for result in alone])
        assert_agree(backend.get(ours), theirs, scores, exact=bool(options))
    last = backend.put(np.moveaxis(scores[:, 0], 0, -1))
    ours = backend.get(texwarp.resize(last, (18, 30), "linear", batch_axis=-1))
    theirs = peer.zoom(scores[:, 0], (1, 2, 1.5), order=1, mode="nearest", grid_mode=True)
    assert_agree(ours, np.moveaxis(theirs, 0, -1), scores)


@pytest.mark.parametrize("axis", [0, -1])
def test_many_slices_of_one_interpolant(backend, axis):
    volume, each = noise((7, 9, 8)), matrices(3)
    f = texwarp.Interpolant(backend.put(volume), boundary="mirror")
    ours = backend.get(f.resample(Affine(each), (5, 6), batch_axis=axis))
    plane = grid_points((1, 5, 6))[0]
    assert_agree(ours, np.stack([spline_at(volume, homogeneous(m, plane)) for m in each], axis))


def test_the_algebra_is_that_of_each_item():
    first, second, points = matrices(3), matrices(3, seed=5), noise((ITEMS, 4, 3))
    assert Affine(first).then(Affine(second)).matrix == pytest.approx(second @ first)
    assert Affine(first[0]).then(Affine(second)).matrix == pytest.approx(second @ first[0])
    assert Affine(first).then(Affine(second[:1])).matrix == pytest.approx(second[:1] @ first)
    assert Affine(first[:1]).inverse().matrix == pytest.approx(np.linalg.inv(first[:1]))
    assert Affine(first).inverse().matrix == pytest.approx(np.linalg.inv(first))
    assert Affine(first)(points) == pytest.approx(np.stack(list(map(homogeneous, first, points))))
    assert Affine(first)(points[0, :1]).shape == (ITEMS, 3)


@each_kind
def test_pickles_keep_the_items(kind):
    numbers, step, _ = kinds(kind, (9, 11))
    images, twin = noise((ITEMS, 9, 11)), pickle.loads(pickle.dumps(step(numbers)))
    ours, theirs = (texwarp.resample(images, each, batch_axis=0) for each in (twin, step(numbers)))
    assert_agree(ours, theirs, exact=True)


@each_kind
def test_items_that_do_not_match_are_named(kind):
    numbers, step, _ = kinds(kind, (9, 11))
    images = noise((2, 9, 11))
    for call in (
        lambda: texwarp.resample(images[0], step(numbers)),
        lambda: texwarp.resample(images, step(numbers[:1]), channel_axis=0),
        lambda: texwarp.Interpolant(images[0]).resample(step(numbers)),
        lambda: texwarp.transform_points(step(numbers), [[0.0, 0.0]]),
    ):
        with pytest.raises(texwarp.Error, match=r"leading axis of \d item.*batch_axis"):
            call()
    with pytest.raises(texwarp.Error, match="has 3 items, but the batch has 2"):
        texwarp.resample(images, step(numbers), batch_axis=0)


def test_bad_batches_are_named():
    flat = matrices(2)
    flat[2, 0] = 0
    for call, message in [
        (lambda: Affine(flat).inverse(), "item 2: .*singular"),
        (lambda: Affine(flat[:, ::-1]), "item 0: .*last row"),
        (lambda: Affine(flat[:0]), r"shape \(0, 3, 3\)"),
        (lambda: Affine(flat[np.newaxis]), r"shape \(1, 3, 3, 3\)"),
        (lambda: Affine(flat).then(Affine(flat[:2])), "2 items cannot follow 3"),
        (lambda: Affine(flat)(np.ones((2, 2))), "3 items, or 1"),
        (lambda: texwarp.resize(flat, (2, 2), batch_axis=3), "batch_axis is 3"),
        (lambda: texwarp.resize(flat, 2, batch_axis=0, channel_axis=-3), "both axis 0"),
        (lambda: texwarp.resize(flat[:0], (2, 2), batch_axis=0), "must not be empty"),
    ]:
        with pytest.raises(texwarp.Error, match=message):
            call()
