"""Resamples a block in memory. A matrix has one row per spatial axis, and the offset last."""

import numpy as np

from .. import _core
from .._affine import Affine
from .._arrays.places import view_of
from .._arrays.transfer import copy
from .._arrays.view import Array, DType, Floats, Samples, Shape, compute_type
from .._layout import Layout
from .._one_call import resample_view
from .._options import Settings
from .._regions import Region, input_region, worker_device


def carries_values(settings: Settings) -> bool:
    """Whether the kernel only picks among the samples."""
    kernel = settings["kernel"]
    return _core.Options(1 if isinstance(kernel, str) else len(kernel), settings).carries_values


def low_passes(settings: Settings, shrink: float) -> bool:
    return settings.get("antialias") or shrink > settings.get("antialias_above", np.inf)


def without_low_pass(settings: Settings) -> Settings:
    return settings | {"antialias": False, "antialias_above": np.inf}


def region_for(
    source: Array, matrix: Floats, shape: Shape, settings: Settings, dtype: DType
) -> Region:
    """The region of the spatial axes of `source` that outputs of `shape` and `dtype` read."""
    rank = len(matrix)
    types = source.dtype, dtype
    return input_region(source.shape[-rank:], matrix, shape, _core.Options(rank, settings), types)


def _resample(samples: Samples, matrix: Floats, out: Samples, settings: Settings) -> Samples:
    view = view_of(samples, "IN")
    layout = Layout.of(view, "IN", {})
    resample_view(view, layout, Affine(matrix), out.shape, settings, out, None)[0].finish()
    return out


def _around_gaps(samples: Samples, matrix: Floats, out: Samples, settings: Settings) -> None:
    """Resamples a block with missing (non-finite) samples. An output is missing only if its nearest
    sample is. Where the kernel reaches a missing sample, the output is the linearly weighted mean
    of the samples that are present."""

    def values_of(array: Samples, changes: Settings) -> Samples:
        values = np.empty(out.shape, compute_type(samples.dtype))
        return _resample(array, matrix, values, settings | changes)

    values = values_of(samples, {})
    nearest = values_of(samples, {"kernel": "nearest", "antialias": False})
    known = np.isfinite(samples)
    sums = values_of(np.where(known, samples, 0), {"kernel": "linear"})
    weights = values_of(known, {"kernel": "linear"})
    with np.errstate(all="ignore"):
        np.divide(sums, weights, out=values, where=~np.isfinite(values))
    np.copyto(values, nearest, where=~np.isfinite(nearest))
    copy(view_of(values, "the values"), view_of(out, "OUT"))


def resample_block(samples: Samples, matrix: Floats, out: Samples, settings: Settings) -> None:
    """Resamples the trailing spatial axes, once for each index of the leading axes."""
    if settings["device"] == "auto":
        settings = settings | {"device": worker_device()}
    blends_floats = samples.dtype.kind == "f" and not carries_values(settings)
    for index in np.ndindex(out.shape[: -len(matrix)]):
        has_gaps = blends_floats and not np.isfinite(samples[index]).all()
        (_around_gaps if has_gaps else _resample)(samples[index], matrix, out[index], settings)
