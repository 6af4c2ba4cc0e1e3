"""mypy checks this file. In its strict mode, an `ignore` that is not needed is an error."""

from pathlib import Path
from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import texwarp
from texwarp import cv, io, ndimage
from texwarp.names import KernelText


class Tensor:
    """Has the members of a PyTorch tensor that tell its kind, or that other kinds have too."""

    def data_ptr(self) -> int:
        raise NotImplementedError

    def __array__(self) -> NDArray[Any]:
        raise NotImplementedError


class Picture:
    """Stands for a PIL image."""

    __array_interface__: dict[str, Any]


class Stored:
    """Stands for a Zarr array."""

    chunks: tuple[int, ...]


def results_have_the_kind_of_the_input(image: NDArray[np.uint8], tensor: Tensor) -> None:
    assert_type(texwarp.resize(image, (2, 2), dtype="f4"), NDArray[Any])
    assert_type(texwarp.resize([[1.0, 2.0]], (2, 2)), NDArray[Any])
    assert_type(texwarp.resize(tensor, (2, 2)), Tensor)
    assert_type(texwarp.resample(array=tensor, transform=None), Tensor)
    assert_type(ndimage.zoom(image, 2), NDArray[Any])
    assert_type(ndimage.rotate(tensor, 30), Tensor)


def other_inputs_come_back_as_numpy(picture: Picture, stored: Stored) -> None:
    assert_type(texwarp.resize(picture, (2, 2)), NDArray[Any])
    assert_type(ndimage.zoom(stored, 2), NDArray[Any])
    assert_type(cv.resize(picture, (2, 2)), NDArray[Any])
    assert_type(texwarp.Interpolant(stored).resample(None), NDArray[Any])


def no_kind_is_guessed(untyped: Any, unknown: object, function: texwarp.Interpolant) -> None:
    assert_type(texwarp.resize(untyped, (2, 2)), Any)
    assert_type(texwarp.Interpolant(untyped).resample(None), Any)
    assert_type(function.resample(None), Any)
    assert_type(function(untyped), Any)
    texwarp.resize(unknown, (2, 2))  # type: ignore[arg-type]


def an_interpolant_follows_its_points_or_its_array(
    image: NDArray[np.uint8], tensor: Tensor
) -> None:
    of_image, of_tensor = texwarp.Interpolant(image), texwarp.Interpolant(tensor)
    assert_type(of_image([[0.5, 1.0]]), NDArray[Any])
    assert_type(of_image(tensor), Tensor)
    assert_type(of_tensor([[0.5, 1.0]]), Tensor)
    assert_type(of_tensor(image), NDArray[Any])
    assert_type(of_tensor.gradient((0.5, 1.0)), Tensor)
    assert_type(of_tensor.hessian(image), NDArray[Any])
    assert_type(of_image.derivatives(tensor, 2), tuple[Tensor, ...])
    assert_type(of_image.resample(None), NDArray[Any])
    assert_type(of_tensor.resample(None), Tensor)
    assert_type(texwarp.prefilter(image).values, NDArray[Any])
    assert_type(texwarp.Interpolant(texwarp.prefilter(image)).resample(None), NDArray[Any])
    assert_type(texwarp.Interpolant(texwarp.prefilter(tensor)).resample(None), Tensor)


def points_and_fields(image: NDArray[np.uint8], tensor: Tensor) -> None:
    shift, field = texwarp.Affine.translation([1, 2]), texwarp.DisplacementField(tensor)
    assert_type(shift(tensor), NDArray[np.float64])
    assert_type(texwarp.transform_points(shift, [[0, 0]]), NDArray[Any])
    assert_type(texwarp.inverse_points(shift, tensor), Tensor)
    assert_type(texwarp.displacement_field(shift, (2, 2)).field, NDArray[Any])
    assert_type(texwarp.inverse_field([shift, field], (2, 2), dtype="f4").field, Tensor)
    assert_type(texwarp.jacobian_determinant(field, (2, 2)), Tensor)
    assert_type(texwarp.jacobian_determinant(texwarp.CoordinateMap(image), (2, 2)), NDArray[Any])
    steps = [shift, field]
    assert_type(texwarp.jacobian_determinant(steps, (2, 2)), Any)


def splines(curve: texwarp.CubicSpline, curves: texwarp.SplineSet, tensor: Tensor) -> None:
    assert_type(curve(0.5), NDArray[Any])
    assert_type(curves(tensor), Tensor)


def opencv(image: NDArray[np.uint8], tensor: Tensor, warper: cv.Warper) -> None:
    assert_type(cv.remap(tensor, tensor, None, cv.INTER_LINEAR), Tensor)
    assert_type(cv.warpAffine(image, image, None), NDArray[Any])
    assert_type(cv.warpPerspective(tensor, image, None), Tensor)
    assert_type(cv.warpPolar(tensor, None, (1, 1), 1, 0), Tensor)
    assert_type(cv.undistort(tensor, image, None), Tensor)
    assert_type(cv.warpBatch([tensor], [image], None), list[Tensor])
    assert_type(warper.apply(tensor), Tensor)
    assert_type(warper.applyBatch([image]), list[NDArray[Any]])


def files() -> None:
    scan = io.read("a.nii")
    assert_type(scan.array, NDArray[Any])
    assert_type(io.resample("a.nii", spacing=2).array, NDArray[Any])
    assert_type(io.resample(scan), io.Scan[NDArray[Any]])
    assert_type(io.resample(scan, output="b.nii"), Path)


def names_are_checked(image: NDArray[np.uint8]) -> None:
    texwarp.Interpolant(image, kernel=["lanczos4", KernelText("keys(-0.6)")], boundary="wrap")
    texwarp.Interpolant(image, kernel="lanczoz")  # type: ignore[arg-type]
    texwarp.resize(image, (2, 2), boundary="edge")  # type: ignore[arg-type]
    texwarp.resample(image, None, precision="quick")  # type: ignore[arg-type]


def a_chain_of_unlike_steps(array: np.ndarray) -> None:
    steps = [texwarp.DisplacementField(array), texwarp.Affine.translation([1, 2])]
    texwarp.resample(array, steps)
