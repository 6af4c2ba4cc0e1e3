"""Linear affine warps of frames that are wide enough for whole vectors of pixels."""

import numpy as np
import pytest
from scipy import ndimage

from texwarp import cv

LINEAR_INVERSE = 1 | 16
SIZE = (203, 90)
MATRICES = {
    "shift": [[1, 0, 3.25], [0, 1, -2.5]],
    "turn": [[0.89, -0.31, 21.3], [0.31, 0.89, -17.9]],
    "quarter turn": [[0, 1.5, 0.1], [0.45, 0, 0.2]],
    "mirror": [[-2, 0.01, 260.7], [0.02, -1, 95.1]],
}


def expected(image, matrix):
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    at = np.tensordot(matrix, [x, y, np.ones_like(x)], 1)[::-1]
    planes = np.moveaxis(np.atleast_3d(image).astype(float), -1, 0)
    values = [ndimage.map_coordinates(p, at, order=1, mode="grid-constant") for p in planes]
    return np.stack(values, -1).squeeze()


def warp(image, matrix):
    return cv.warpAffine(image, np.array(matrix, float), SIZE, flags=LINEAR_INVERSE, device="cpu")


@pytest.mark.parametrize("name", MATRICES)
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_bytes_round_to_the_nearest_level(name, channels):
    whole = np.random.default_rng(channels).integers(0, 256, (101, 240, channels), np.uint8)
    for image in whole, whole[1:, 3:-6]:
        error = warp(image, MATRICES[name]).squeeze() - expected(image, MATRICES[name])
        assert np.abs(error).max() < 0.502


@pytest.mark.parametrize("name", MATRICES)
def test_floats_agree_with_scipy(name):
    image = np.random.default_rng(0).random((101, 240), np.float32)
    error = warp(image, MATRICES[name]) - expected(image, MATRICES[name])
    assert np.abs(error).max() < 4e-6


def test_a_whole_shift_keeps_each_value_beside_a_nan():
    image = np.random.default_rng(0).random((101, 240), np.float32)
    image[40, 100], image[50, 70] = np.nan, np.inf
    np.testing.assert_array_equal(warp(image, [[1, 0, 5], [0, 1, 2]]), image[2:92, 5:208])
