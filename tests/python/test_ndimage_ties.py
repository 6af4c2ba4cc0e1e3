"""Order 0 exactly halfway between two samples, inside and outside the array, beside SciPy."""

import numpy as np
import pytest
from comparing import assert_agree, noise
from scipy import ndimage as peer

from texwarp import ndimage
from texwarp.ndimage._modes import MODES

pytestmark = pytest.mark.parametrize("mode", MODES)


def compare(name, image, *arguments, backend=None, **options):
    given = backend.put(image) if backend else image
    ours = getattr(ndimage, name)(given, *arguments, order=0, **options)
    theirs = getattr(peer, name)(image, *arguments, order=0, **options)
    assert_agree(backend.get(ours) if backend else ours, theirs, exact=True)


@pytest.mark.parametrize("shape", [(1,), (2,), (7,), (4, 1), (3, 4, 5), (2, 3, 2, 3)])
def test_points(backend, shape, mode):
    points = np.random.default_rng(0).integers(-60, 60, (len(shape), 300)) / 2
    compare("map_coordinates", noise(shape, "i4"), points, mode=mode, backend=backend)


@pytest.mark.parametrize("shift", [0.5, (-1.5, 0, 0), (0, 0, 20.5), (2.5, -7.5, 3), (0, 4000.5, 1)])
def test_shifts(backend, shift, mode):
    compare("shift", noise((4, 5, 6), "f4"), shift, mode=mode, backend=backend)


def test_a_quarter_turn_of_an_odd_and_an_even_side(mode):
    compare("rotate", noise((4, 9, 2), "u1"), 90, reshape=False, mode=mode)


@pytest.mark.parametrize("rank", [1, 2, 3, 4])
@pytest.mark.parametrize("reach", [4, 400])
def test_matrices_of_quarters(rank, reach, mode):
    random = np.random.default_rng(rank)
    for _ in range(5):
        matrix = random.integers(-reach, reach + 1, (rank, rank + 1)) / 4
        image = noise(tuple(random.integers(1, 6, rank)), "i2")
        compare("affine_transform", image, matrix, output_shape=(6,) * rank, mode=mode)
