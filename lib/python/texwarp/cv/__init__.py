"""OpenCV's geometric transforms, with the signatures, constants and results of `cv2`.

OpenCV need not be installed. Images and maps may be NumPy, CuPy, PyTorch or Numba arrays, with
their channels last. Each function also takes the keywords `kernel`, `antialias`, `precision`,
`device` and `threads` of `texwarp.Interpolant`. `hint` is accepted and has no effect.
"""

from collections.abc import Sequence
from typing import Any, Unpack

from .. import _core
from .._arrays.kinds import Given, Kind
from .._arrays.numbers import one_number, vector_of
from .._arrays.view import Array
from .._outside_graphs import outside_graphs
from . import _calls as calls
from ._calls import Extras
from ._warper import Warper, warp_many

INTER_NEAREST = 0
INTER_LINEAR = 1
INTER_CUBIC = 2
INTER_AREA = 3
INTER_LANCZOS4 = 4
INTER_LINEAR_EXACT = 5
INTER_NEAREST_EXACT = 6

WARP_FILL_OUTLIERS = 8
WARP_INVERSE_MAP = 16
WARP_RELATIVE_MAP = 32
WARP_POLAR_LINEAR = 0
WARP_POLAR_LOG = 256

BORDER_CONSTANT = 0
BORDER_REPLICATE = 1
BORDER_REFLECT = 2
BORDER_WRAP = 3
BORDER_REFLECT_101 = BORDER_REFLECT101 = BORDER_DEFAULT = 4
BORDER_TRANSPARENT = 5

ALGO_HINT_DEFAULT = 0
ALGO_HINT_ACCURATE = 1
ALGO_HINT_APPROX = 2

__all__ = ["Warper", "remap", "resize", "undistort"]
__all__ += ["warpAffine", "warpBatch", "warpPerspective", "warpPolar"]
__all__ += [name for name in dir() if name.isupper()]
__dir__ = __all__.copy


@outside_graphs
def remap(
    src: Given[Kind],
    map1: Array,
    map2: Array,
    interpolation: int,
    dst: Array = None,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Array = 0,
    hint: int = ALGO_HINT_DEFAULT,
    **extras: Unpack[Extras],
) -> Kind:
    """Gives each pixel the value of `src` at the x and y that the maps hold for it.

    >>> x, y = np.float32([[0.25, 1]]), np.float32([[0, 0]])
    >>> remap(np.float32([[0, 100]]), x, y, INTER_LINEAR)
    array([[ 25., 100.]], dtype=float32)
    """
    source = calls.picture_of(src, "src")
    maps = calls.maps_of(map1, map2, dst)
    settings = calls.cv_settings(interpolation, borderMode, borderValue, extras)
    call = _core.describe_remap(source.image(2), calls.native_maps(maps), settings)
    return calls.run_call(call, dst, source, *maps)


@outside_graphs
def warpAffine(
    src: Given[Kind],
    M: Array,
    dsize: Sequence[int] | None,
    dst: Array = None,
    flags: int = INTER_LINEAR,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Array = 0,
    hint: int = ALGO_HINT_DEFAULT,
    **extras: Unpack[Extras],
) -> Kind:
    """Warps `src` by the 2 x 3 matrix `M`, which acts on (x, y, 1). `dsize` is (width, height).

    >>> warpAffine(np.uint8([[5, 6, 7]]), [[1, 0, 1], [0, 1, 0]], (4, 1))
    array([[0, 5, 6, 7]], dtype=uint8)
    """
    return _warp(src, M, dst, ("affine", dsize, flags, borderMode, borderValue, extras))


@outside_graphs
def warpPerspective(
    src: Given[Kind],
    M: Array,
    dsize: Sequence[int] | None,
    dst: Array = None,
    flags: int = INTER_LINEAR,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Array = 0,
    hint: int = ALGO_HINT_DEFAULT,
    **extras: Unpack[Extras],
) -> Kind:
    """As `warpAffine`, for a 3 x 3 homography."""
    return _warp(src, M, dst, ("perspective", dsize, flags, borderMode, borderValue, extras))


def _warp(src: Array, matrix: Array, dst: Array, arguments: tuple[Any, ...]) -> Array:
    if (again := calls.REPEATS.run(arguments, None, src, dst, matrix)) is not None:
        return again
    kind, dsize, *others = arguments
    settings, size = calls.cv_settings(*others), calls.dsize_of(dsize)
    shape = _core.MatrixShape[kind]

    def describe(image: _core.Image, numbers: Array) -> _core.CvCall:
        return _core.describe_warp(image, calls.matrix_of(numbers, "M"), shape, size, settings)

    return calls.run_and_keep(arguments, src, dst, matrix, describe)


@outside_graphs
def warpBatch(
    srcs: Sequence[Given[Kind]],
    matrices: Sequence[Array],
    dsize: Sequence[int] | None,
    dsts: Sequence[Array] | None = None,
    flags: int = INTER_LINEAR,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Array = 0,
    **extras: Unpack[Extras],
) -> list[Kind]:
    """Warps each frame by its own 2 x 3 or 3 x 3 matrix, or a single frame by each of `matrices`.

    Each of `dsts` must have the shape and dtype of its result. On a GPU, frames of the same size
    and dtype share one kernel launch.
    """
    settings = calls.cv_settings(flags, borderMode, borderValue, extras)
    size, either = calls.dsize_of(dsize), _core.MatrixShape.either
    return warp_many(
        srcs, dsts, matrices, lambda image, m: _core.describe_warp(image, m, either, size, settings)
    )


@outside_graphs
def resize(
    src: Given[Kind],
    dsize: Sequence[int] | None,
    dst: Array = None,
    fx: float = 0,
    fy: float = 0,
    interpolation: int = INTER_LINEAR,
    **extras: Unpack[Extras],
) -> Kind:
    """Resizes `src` to `dsize`, which is (width, height), or else by the factors `fx` and `fy`.

    >>> resize(np.uint8([[0, 40]]), (4, 1))
    array([[ 0, 10, 30, 40]], dtype=uint8)
    """
    arguments = "resize", dsize, fx, fy, interpolation, extras
    if (again := calls.REPEATS.run(arguments, None, src, dst, None)) is not None:
        return again
    settings = calls.cv_settings(interpolation, BORDER_REPLICATE, None, extras)
    factors = [0.0 if f is None else one_number(f, name) for f, name in ((fx, "fx"), (fy, "fy"))]
    size = calls.dsize_of(dsize)
    return calls.run_and_keep(
        arguments,
        src,
        dst,
        None,
        lambda image, _: _core.describe_resize(image, size, factors, settings),
    )


@outside_graphs
def warpPolar(
    src: Given[Kind],
    dsize: Sequence[int] | None,
    center: Sequence[float],
    maxRadius: float,
    flags: int,
    dst: Array = None,
    **extras: Unpack[Extras],
) -> Kind:
    """Warps `src` to polar coordinates, with one row per angle. WARP_INVERSE_MAP warps back."""
    source = calls.picture_of(src, "src")
    settings = calls.cv_settings(flags, BORDER_CONSTANT, None, extras)
    centre, size = vector_of(center, 2, "center").tolist(), calls.dsize_of(dsize)
    radius = one_number(maxRadius, "maxRadius")
    call = _core.describe_polar(source.image(2), size, centre, radius, settings)
    return calls.run_call(call, dst, source)


@outside_graphs
def undistort(
    src: Given[Kind],
    cameraMatrix: Array,
    distCoeffs: Array,
    dst: Array = None,
    newCameraMatrix: Array = None,
    **extras: Unpack[Extras],
) -> Kind:
    """Removes a lens's distortion. For many frames, see `Warper.fromCamera`."""
    source = calls.picture_of(src, "src")
    camera = calls.camera_of(cameraMatrix, distCoeffs, newCameraMatrix)
    settings = calls.cv_settings(INTER_LINEAR, BORDER_CONSTANT, None, extras)
    return calls.run_call(_core.describe_undistort(source.image(2), camera, settings), dst, source)
