"""Resamples images and volumes on the GPU or the CPU, for NumPy, CuPy, PyTorch and Numba.

`Interpolant`, `resample`, `resize`, `adjoint` and `Plan` are texwarp's own interface. The modules
`ndimage`, `cv` and `sitk` are drop-in replacements for functions of SciPy, OpenCV and SimpleITK.
`CubicSpline` and `SplineSet` interpolate curves on unevenly spaced knots. `dask` has lazy versions
of the `ndimage` functions, `torch` has differentiable operators, and `io` reads, resamples and
writes files.
"""

import importlib as _importlib
import typing as _typing

from . import _core, ndimage
from . import names as names
from ._adjoint import adjoint
from ._affine import Affine
from ._coefficients import Coefficients, prefilter
from ._device_value import DeviceValue
from ._devices import (
    DeviceInfo,
    devices,
    get_num_threads,
    path,
    release_cached_memory,
    set_num_threads,
    why_no_gpu,
)
from ._errors import Error
from ._fields import (
    displacement_field,
    inverse_field,
    inverse_points,
    jacobian_determinant,
    transform_points,
)
from ._geometry import Geometry
from ._headers import get_include
from ._interpolant import Interpolant
from ._one_call import resample, resize
from ._plan import Plan
from ._splines.cubic_spline import CubicSpline
from ._splines.spline_set import SplineSet
from ._transforms import (
    BSplineDeformation,
    CoordinateMap,
    DisplacementField,
    Projective,
    SlicePositions,
)

__version__: str = _core.version
__all__ = [
    "Affine",
    "BSplineDeformation",
    "Coefficients",
    "CoordinateMap",
    "CubicSpline",
    "DeviceInfo",
    "DeviceValue",
    "DisplacementField",
    "Error",
    "Geometry",
    "Interpolant",
    "Plan",
    "Projective",
    "SlicePositions",
    "SplineSet",
    "adjoint",
    "devices",
    "displacement_field",
    "get_include",
    "get_num_threads",
    "inverse_field",
    "inverse_points",
    "jacobian_determinant",
    "ndimage",
    "path",
    "prefilter",
    "release_cached_memory",
    "resample",
    "resize",
    "set_num_threads",
    "transform_points",
    "why_no_gpu",
]

if _typing.TYPE_CHECKING:
    from . import cv as cv
    from . import dask as dask
    from . import io as io
    from . import sitk as sitk
    from . import torch as torch
else:

    def __getattr__(name: str) -> object:
        """Imports a submodule, and the libraries that it needs, on first use."""
        if name in ("cv", "dask", "io", "sitk", "torch"):
            return _importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
