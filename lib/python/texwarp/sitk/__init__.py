"""Drop-in replacements for SimpleITK's `Resample` and `ResampleImageFilter`.

They take SimpleITK's images and transforms, so SimpleITK must be installed.
"""

import re
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from SimpleITK import Image as _Image

from .._arrays.numbers import lengths_of, numbers, one_number, whole_number
from .._arrays.places import HOST
from .._errors import ArgumentError, ArgumentTypeError, Error, PeerError, UnsupportedError
from .._geometry import Geometry
from .._one_call import resample
from .._options import Options
from ..names import KernelText, Precision
from ._transforms import chain_of, geometry_from, geometry_of
from ._transforms import sitk as _sitk

__all__ = ["Resample", "ResampleImageFilter"]
__dir__ = __all__.copy

_BY_NAME: dict[str, Options] = {
    "sitkNearestNeighbor": {"kernel": "nearest"},
    "sitkLinear": {"kernel": "linear"},
    "sitkGaussian": {"kernel": KernelText("gaussian(0.8:4)")},
    "sitkLabelGaussian": {"kernel": KernelText("multi-label-smallest(1:1)")},
    "sitkLabelLinear": {"kernel": "label-smallest"},
}
for _window in ("Hamming", "Cosine", "Welch", "Lanczos", "Blackman"):
    _kernel = KernelText(f"{_window.lower()}5-unnormalised")
    _BY_NAME[f"sitk{_window}WindowedSinc"] = {"kernel": _kernel}
for _order in range(1, 6):
    _kernel = KernelText(f"bspline{_order}")
    _spline = _BY_NAME[f"sitkBSpline{_order}"] = Options(kernel=_kernel, boundary="mirror")
    _BY_NAME[f"sitkBSplineResamplerOrder{_order}"] = _spline | {"prefilter": False}
_INTERPOLATORS = {
    getattr(_sitk, name): how for name, how in _BY_NAME.items() if hasattr(_sitk, name)
}


def Resample(
    image1: _Image,
    *args: Any,
    referenceImage: _Image | None = None,
    size: Sequence[int] | None = None,
    device: Any = "auto",
    precision: Precision = "exact",
    threads: int | None = None,
    **kwargs: Any,
) -> _Image:
    """Resamples a SimpleITK image of 2 or 3 dimensions, in the three forms of SimpleITK's call::

        Resample(image1, transform, interpolator, defaultPixelValue, outputPixelType,
                 useNearestNeighborExtrapolator)
        Resample(image1, referenceImage, transform, interpolator, ...)
        Resample(image1, size, transform, interpolator, outputOrigin, outputSpacing,
                 outputDirection, defaultPixelValue, ...)

    `device` and `precision` are those of `texwarp.Interpolant`; `threads` defaults to SimpleITK's.

    >>> import SimpleITK as sitk
    >>> image = sitk.GetImageFromArray(np.float32([[0, 10, 20]]))
    >>> sitk.GetArrayFromImage(Resample(image, sitk.TranslationTransform(2, (0.5, 0))))
    array([[ 5., 15.,  0.]], dtype=float32)
    """
    if not isinstance(image1, _sitk.Image):
        raise ArgumentTypeError(f"image1 is a {type(image1).__name__}, not a SimpleITK image")
    if image1.GetDimension() not in (2, 3):
        raise UnsupportedError(f"image1 has {image1.GetDimension()} dimensions, not 2 or 3")
    if threads is None:
        threads = _sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
    options: Options = {"device": device, "precision": precision, "threads": threads}
    if args and isinstance(args[0], _sitk.Image):
        referenceImage, args = args[0], args[1:]
    elif args and not isinstance(args[0], _sitk.Transform) and np.iterable(args[0]):
        size, args, referenceImage = tuple(args[0]), args[1:], None
    if referenceImage is None and size is not None:
        return _to_size(image1, options, size, *args, **kwargs)
    for name in kwargs.keys() & {"outputOrigin", "outputSpacing", "outputDirection"}:
        raise ArgumentTypeError(f"{name} goes with a size, and with no referenceImage")
    grid = geometry_of(image1 if referenceImage is None else referenceImage)
    return _to_grid(image1, options, grid, *args, **kwargs)


class ResampleImageFilter(_sitk.ResampleImageFilter):  # type: ignore[misc]
    """A subclass of SimpleITK's filter, with all its settings, whose `Execute` runs on texwarp.

    Callbacks added with `AddCommand` are not called. Set `device` and `precision` as attributes.

    >>> import SimpleITK as sitk
    >>> image = sitk.GetImageFromArray(np.float32([[0, 10, 20]]))
    >>> resampler = ResampleImageFilter()
    >>> resampler.SetReferenceImage(image)
    >>> resampler.SetOutputOrigin((0.5, 0))
    >>> sitk.GetArrayFromImage(resampler.Execute(image))
    array([[ 5., 15.,  0.]], dtype=float32)
    """

    device: Any = "auto"
    precision: Precision = "exact"

    def Execute(self, image1: _Image) -> _Image:
        return Resample(
            image1,
            self.GetSize(),
            self.GetTransform(),
            self.GetInterpolator(),
            self.GetOutputOrigin(),
            self.GetOutputSpacing(),
            self.GetOutputDirection(),
            self.GetDefaultPixelValue(),
            self.GetOutputPixelType(),
            self.GetUseNearestNeighborExtrapolator(),
            device=self.device,
            precision=self.precision,
            threads=self.GetNumberOfThreads(),
        )


def _to_size(
    image: Any,
    options: Options,
    size: Sequence[int],
    /,
    transform: Any = None,
    interpolator: int = _sitk.sitkLinear,
    outputOrigin: Sequence[float] = (0.0, 0.0, 0.0),
    outputSpacing: Sequence[float] = (1.0, 1.0, 1.0),
    outputDirection: Sequence[float] = (),
    *args: Any,
    **kwargs: Any,
) -> _Image:
    lengths = lengths_of(size, "size")[: image.GetDimension()]
    origin = numbers(outputOrigin, "outputOrigin").ravel().tolist()
    spacing = numbers(outputSpacing, "outputSpacing").ravel().tolist()
    direction = numbers(outputDirection, "outputDirection").ravel().tolist()
    grid = geometry_from(lengths, origin, spacing, direction)
    # ITK can hang while it inverts a matrix with such extreme entries.
    if max(abs(grid.direction).max(), grid.spacing.max()) > 1e50 or grid.spacing.min() < 1e-50:
        raise ArgumentError(f"outputDirection or outputSpacing is out of range in {grid}")
    return _to_grid(image, options, grid, transform, interpolator, *args, **kwargs)


def _to_grid(
    image: Any,
    options: Options,
    grid: Geometry,
    /,
    transform: Any = None,
    interpolator: int = _sitk.sitkLinear,
    defaultPixelValue: float = 0.0,
    outputPixelType: int = _sitk.sitkUnknown,
    useNearestNeighborExtrapolator: bool = False,
) -> _Image:
    rank = image.GetDimension()
    if len(grid.shape) != rank:
        raise ArgumentError(f"the output has {len(grid.shape)} dimensions, but image1 has {rank}")
    if whole_number(interpolator, "interpolator") not in _INTERPOLATORS:
        raise ArgumentError(f"interpolator is {interpolator!r}, which is none of SimpleITK's")
    if transform is not None and not isinstance(transform, _sitk.Transform):
        raise ArgumentTypeError(f"transform is a {type(transform).__name__}, not SimpleITK's")
    is_vector = "vector" in image.GetPixelIDTypeAsString()
    dtype = _element_type(image.GetPixelID(), "image1's pixel type")
    if whole_number(outputPixelType, "outputPixelType") != _sitk.sitkUnknown:
        dtype = _element_type(outputPixelType, "outputPixelType")
    array = _sitk.GetArrayViewFromImage(image)
    options = {
        "boundary": "clamp",
        "outside": "nearest" if useNearestNeighborExtrapolator else "fill",
        "fill": one_number(defaultPixelValue, "defaultPixelValue"),
        "rounding": "truncate" if dtype.kind in "iu" else "nearest",
        "geometry": geometry_of(image),
        "channel_axis": -1 if is_vector else None,
        **_INTERPOLATORS[interpolator],
        **options,
    }
    if is_vector:
        array = array.reshape(*image.GetSize()[::-1], -1)
    # Allocate first, so that a grid too large for memory is refused before a field is computed.
    values = HOST.new(grid.shape + array.shape[rank:], dtype)[0]
    try:
        chain = chain_of(transform, grid)
        if useNearestNeighborExtrapolator and _smooths(options):
            # Outside the image, ITK takes the nearest sample itself, without smoothing it.
            resample(array, chain, grid, out=values, **(options | {"kernel": "nearest"}))
            options["outside"] = "keep"
        resample(array, chain, grid, out=values, **options)
        result = _sitk.GetImageFromArray(values, isVector=is_vector)
        result.SetOrigin(grid.origin[::-1].tolist())
        result.SetSpacing(grid.spacing[::-1].tolist())
        result.SetDirection(grid.direction[::-1, ::-1].ravel().tolist())
    except RuntimeError as error:
        if isinstance(error, Error):
            raise
        cause = re.sub(r"(?s).*ERROR: [^:]*: ", "", str(error))
        raise PeerError(f"SimpleITK refuses the transform or {grid}: {cause}") from error
    return cast(_Image, result)


def _smooths(options: Options) -> bool:
    is_gaussian = str(options["kernel"]).startswith(("gaussian", "multi-label"))
    return is_gaussian or not options.get("prefilter", True)


def _element_type(pixel_type: int, name: str) -> Any:
    try:
        return _sitk.GetArrayFromImage(_sitk.Image([1, 1], int(pixel_type))).dtype
    except (RuntimeError, KeyError, TypeError, OverflowError):
        raise PeerError(f"{name} is {pixel_type!r}, which is no type of array") from None
