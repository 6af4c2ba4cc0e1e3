"""SciPy's orders and modes as the library's options, and its prefilter."""

import functools
import math
from typing import NamedTuple

import numpy as np

from .. import _core
from .._arrays.transfer import IDENTITY, copy, dense_copy, run
from .._arrays.view import FLOAT32, FLOAT64, MAX_RANK, View, compute_type, dense_strides

# Before it prefilters in the modes `nearest` and `grid-constant`, SciPy adds this many samples.
PADDING = 12
TIE_TOLERANCE = 1e-9  # samples, as in the library
KERNELS = "nearest", "linear", "bspline2", "bspline3", "bspline4", "bspline5"


class Mode(NamedTuple):
    taps: str  # the boundary for taps past the ends
    ends: str  # the boundary of the prefilter
    outside: str = "extend"
    # Whether a coordinate outside is moved inside by a multiple of n - 1, as in SciPy's `wrap`.
    repeats: bool = False

    @property
    def is_padded(self) -> bool:
        """Whether SciPy adds `PADDING` samples before it prefilters."""
        return self.taps != self.ends


MODES = {
    "constant": Mode("mirror", "mirror", outside="fill-centres"),
    "grid-constant": Mode("constant", "mirror"),
    "nearest": Mode("clamp", "reflect"),
    "mirror": Mode("mirror", "mirror"),
    "reflect": Mode("reflect", "reflect"),
    "grid-mirror": Mode("reflect", "reflect"),
    "wrap": Mode("mirror", "mirror", repeats=True),
    "grid-wrap": Mode("wrap", "wrap"),
}


class Sampling(NamedTuple):
    order: int
    mode: Mode
    cval: float
    prefilter: bool
    # SciPy rounds to integers, but casts to booleans.
    rounding: str = "half-away"
    device: str = "auto"

    @property
    def meets_samples(self) -> bool:
        """Whether the interpolated function passes through the samples, and does not smooth
        them."""
        return self.prefilter or self.order < 2

    @property
    def folds_ties(self) -> bool:
        """Whether ties outside the array need the correction that `_ties.py` describes."""
        return self.order == 0 and self.mode in (MODES["mirror"], MODES["reflect"])

    def needs_padding(self, source: View, target: View) -> bool:
        """Whether SciPy's finite padding must be reproduced.

        The library's boundaries act as an infinite padding. For a cubic that differs from SciPy's
        by 0.268^12 = 1.4e-7 of the range, which does not show in float32.
        """
        if not (self.mode.is_padded and self.prefilter and self.order >= 2):
            return False
        return self.order > 3 or FLOAT64 in (compute_type(source.dtype), target.dtype)


@functools.lru_cache(256)
def options_of(sampling: Sampling, active: tuple[bool, ...]) -> _core.Options:
    """The library's options. An axis that is not `active` is read only at integer positions, so it
    gets the kernel `nearest`."""
    kernel = KERNELS[sampling.order]
    settings = {
        "kernel": [kernel if each else "nearest" for each in active],
        "boundary": [sampling.mode.taps if each else "mirror" for each in active],
        "outside": sampling.mode.outside,
        "fill": sampling.cval,
    }
    return _core.Options(len(active), settings | sampling._asdict())


def filter_axes(source: View, target: View, order: int, ends: str, axes: tuple[int, ...]) -> None:
    """Prefilters along `axes`. The views are real, have one shape, and may be the same."""
    axes = tuple(axis for axis in axes if source.shape[axis] > 1)
    if target.size == 0 or not axes:
        copy(source, target)
        return
    sampling = Sampling(order, Mode(ends, ends), 0.0, True)

    def filter_once(image: View, storage: View, along: tuple[int, ...]) -> None:
        long = [axis for axis, length in enumerate(image.shape) if length > 1]
        images = [view.transposed(long).image(len(long)) for view in (image, storage)]
        options = options_of(sampling, tuple(axis in along for axis in long))
        run(_core.prefilter, (*images, options), storage, image)

    is_real = target.dtype in (FLOAT32, FLOAT64)
    if is_real and sum(length > 1 for length in target.shape) <= MAX_RANK:
        filter_once(source, target, axes)
        return
    work = dense_copy(source, target.dtype if is_real else FLOAT64)
    for axis in axes:
        shape = math.prod(work.shape[:axis]), work.shape[axis], math.prod(work.shape[axis + 1 :])
        lines = work.laid_out(shape, dense_strides(shape, work.dtype.itemsize))
        filter_once(lines, lines, (1,))
    copy(work, target)


def padded_coefficients(
    source: View, target: View, sampling: Sampling, active: tuple[bool, ...]
) -> tuple[View, list[int]]:
    """Pads and prefilters `source` as SciPy does. Returns the coefficients, and the index in them
    at which `source` starts on each spatial axis."""
    rank = len(active)
    starts = [PADDING * each for each in active]
    shape = tuple(length + 2 * start for length, start in zip(source.shape, starts, strict=False))
    dtype = FLOAT64 if target.dtype == FLOAT64 else compute_type(source.dtype)
    padded = source.place.new(shape + source.shape[rank:], dtype)[1]
    storage = padded.image(rank)
    options = options_of(sampling._replace(order=0), active)
    run(_core.resample, (placed(source, starts), IDENTITY, storage, options), padded, source)
    ends = Sampling(sampling.order, Mode(sampling.mode.ends, sampling.mode.ends), 0.0, True)
    run(_core.prefilter, (storage, storage, options_of(ends, active)), padded)
    return padded, starts


def placed(view: View, origin: list[int]) -> _core.Image:
    """The library's view of `view`, with its first sample at the coordinate `origin`."""
    rank = len(origin)
    return view.image(rank, _core.Geometry(view.shape[:rank], [1] * rank, origin, np.eye(rank)))
