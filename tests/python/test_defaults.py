"""What `resample`, `Interpolant` and `resize` do with no option named."""

import pickle

import numpy as np
import pytest
from comparing import assert_agree, noise
from scipy import ndimage as peer

import texwarp
from texwarp import Affine

IMAGE = noise((21, 26)) + 300
TURN = Affine.rotation(0.7, (10, 12.5))
SOURCES = TURN(np.moveaxis(np.indices(IMAGE.shape, float), 0, -1))
INSIDE = ((SOURCES >= -0.5) & (np.subtract(IMAGE.shape, 0.5) > SOURCES)).all(-1)


def turned(mode):
    return peer.map_coordinates(IMAGE, np.moveaxis(SOURCES, -1, 0), mode=mode)


@pytest.mark.parametrize("options", [{}, {"fill": -7.0}])
def test_the_corners_of_a_turn_are_the_fill(backend, options):
    assert not INSIDE[::20, ::25].any()
    image = backend.put(IMAGE)
    coefficients = pickle.loads(pickle.dumps(texwarp.prefilter(IMAGE, **options)))
    for ours in (
        texwarp.resample(image, TURN, **options),
        texwarp.Interpolant(image, **options).resample(TURN),
        texwarp.Interpolant(image, **options)(backend.put(SOURCES)),
    ):
        theirs = np.where(INSIDE, turned("mirror"), options.get("fill", 0))
        assert_agree(backend.get(ours), theirs)
    assert_agree(texwarp.Interpolant(coefficients).resample(TURN), theirs)


@pytest.mark.parametrize(
    ("options", "mode"),
    [
        ({"boundary": "mirror"}, "mirror"),
        ({"boundary": "wrap", "fill": 5.0}, "grid-wrap"),
        ({"outside": "extend"}, "mirror"),
    ],
)
def test_a_named_boundary_or_rule_extends(backend, options, mode):
    assert_agree(backend.get(texwarp.resample(backend.put(IMAGE), TURN, **options)), turned(mode))


def test_coefficients_with_no_boundary_take_the_interpolants_word_on_the_outside():
    coefficients = texwarp.prefilter(IMAGE)
    mirrored = texwarp.Interpolant(coefficients, boundary="mirror")
    assert_agree(mirrored.resample(TURN), turned("mirror"))
    filled = texwarp.Interpolant(coefficients, fill=-7)
    assert_agree(filled.resample(TURN), np.where(INSIDE, turned("mirror"), -7))
    coefficients = texwarp.prefilter(IMAGE, fill=5)
    for given, fill in [({}, 5), ({"fill": 0.0}, 0), ({"fill": 0}, 0)]:
        filled = texwarp.Interpolant(coefficients, **given)
        assert_agree(filled.resample(TURN), np.where(INSIDE, turned("mirror"), fill))


def test_resize_low_passes_only_the_axes_that_shrink_by_more_than_half_again(backend):
    image = noise((30, 60))

    def resized(array, shape, *arguments, **options):
        return backend.get(texwarp.resize(backend.put(array), shape, *arguments, **options))

    plain = peer.zoom(image, (2 / 3, 1 / 4), mode="mirror", grid_mode=True)
    assert_agree(resized(image, (20, 15), "cubic", boundary="mirror"), plain)
    assert_agree(resized(image, (20, 15), antialias=False), resized(image, (20, 15), "cubic"))
    in_two_steps = resized(resized(image, (20, 60), "cubic"), (20, 15), "cubic", antialias=True)
    assert_agree(resized(image, (20, 15)), in_two_steps)


def test_resize_averages_fine_stripes_out(backend):
    stripes = np.tile(np.float32([0, 100, 200]), (8, 40))
    ours = backend.get(texwarp.resize(backend.put(stripes), (8, 24)))
    assert ours[:, 3:-3] == pytest.approx(100, abs=1)


@pytest.mark.parametrize("kernel", ["label", "multi-label(0.5:2)"])
def test_halved_masks_keep_their_volume_under_any_id(backend, kernel):
    mask = peer.gaussian_filter(noise((48, 40, 40)), 1.5) > 5

    def kept(inside, outside, name):
        ids = backend.put(np.where(mask, inside, outside).astype("u2"))
        return backend.get(texwarp.resize(ids, (24, 40, 40), name)) == inside

    assert (kept(9, 0, kernel) == kept(0, 9, kernel)).all()
    if kernel == "label":
        assert 2 * kept(9, 0, kernel).sum() == pytest.approx(mask.sum(), rel=0.02)
        assert (kept(9, 0, "label-smallest") == (mask[::2] & mask[1::2])).all()
