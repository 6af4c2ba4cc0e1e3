"""mypy checks this file. In its strict mode, an `ignore` that is not needed is an error."""

from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import texwarp
from texwarp import ndimage
from texwarp.names import KernelText


class Tensor:
    """Stands for the array of any other library."""


def results_have_the_kind_of_the_input(image: NDArray[np.uint8], tensor: Tensor) -> None:
    assert_type(texwarp.resize(image, (2, 2), dtype="f4"), NDArray[Any])
    assert_type(texwarp.resize([[1.0, 2.0]], (2, 2)), NDArray[Any])
    assert_type(texwarp.resize(tensor, (2, 2)), Tensor)
    assert_type(texwarp.resample(array=tensor, transform=None), Tensor)
    assert_type(ndimage.zoom(image, 2), NDArray[Any])
    assert_type(ndimage.rotate(tensor, 30), Tensor)


def names_are_checked(image: NDArray[np.uint8]) -> None:
    texwarp.Interpolant(image, kernel=["lanczos4", KernelText("keys(-0.6)")], boundary="wrap")
    texwarp.Interpolant(image, kernel="lanczoz")  # type: ignore[arg-type]
    texwarp.resize(image, (2, 2), boundary="edge")  # type: ignore[arg-type]
    texwarp.resample(image, None, precision="quick")  # type: ignore[arg-type]


def a_chain_of_unlike_steps(array: np.ndarray) -> None:
    steps = [texwarp.DisplacementField(array), texwarp.Affine.translation([1, 2])]
    texwarp.resample(array, steps)
