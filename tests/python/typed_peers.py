"""test_types.py has mypy check this file against the real annotations of other libraries."""

from typing import Any, assert_type

import dask.array
import nibabel
import PIL.Image
import SimpleITK
import zarr
from nibabel.spatialimages import SpatialImage
from numpy.typing import NDArray

import texwarp
from texwarp import io, sitk


def arrays(picture: PIL.Image.Image, stored: zarr.Array[Any], lazy: dask.array.Array) -> None:
    assert_type(texwarp.resize(picture, (2, 2)), NDArray[Any])
    assert_type(texwarp.resize(stored, (2, 2)), NDArray[Any])
    assert_type(texwarp.resize(lazy, (2, 2)), NDArray[Any])


def images(image: SimpleITK.Image, nifti: nibabel.Nifti2Image, scan: io.Scan) -> None:
    assert_type(sitk.Resample(image), SimpleITK.Image)
    assert_type(sitk.ResampleImageFilter().Execute(image), SimpleITK.Image)
    assert_type(io.resample(image), SimpleITK.Image)
    assert_type(io.resample(nifti), nibabel.Nifti2Image)
    assert_type(io.resample(nibabel.load("a.mgz")), SpatialImage)
    assert_type(io.resample(scan), io.Scan[NDArray[Any]])
