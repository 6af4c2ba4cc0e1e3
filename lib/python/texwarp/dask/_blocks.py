"""What the tasks of texwarp.dask compute: one block of output from a region of the input."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .. import ndimage
from .._arrays.masks import refuse_mask
from .._arrays.places import view_of
from .._arrays.view import FLOAT64, MAX_RANK, Array, DType, Floats, Samples, Shape, View
from .._regions import AxisRegion, Region, input_region, worker_device
from ..ndimage import _arguments as arguments
from ..ndimage._modes import MODES, Sampling, options_of
from ..ndimage._sampling import at_points, on_grid, zoom_nearest


@dataclass(frozen=True)
class Form:
    """The input's shape and dtype, and the checked arguments that all the functions share."""

    shape: Shape
    dtype: DType
    output: DType
    sampling: Sampling
    cval: complex

    def region(self, low: Floats, high: Floats) -> Region | None:
        """The input region that positions from `low` to `high` read. None if all give `cval`."""
        sampling = self.sampling
        misses = (high < -1).any() or (low > self.shape).any()
        if 0 in self.shape or (low > high).any() or (misses and sampling.mode == MODES["constant"]):
            return None
        if sampling.folds_ties:
            # A tie rounds to the higher array index, so the region must not be a reversed copy of
            # the array. Making the bounds reach into the array ensures that.
            low, high = np.minimum(low, np.subtract(self.shape, 1)), np.maximum(high, 0)
        # The axes are independent here, so they are passed to the library in groups of up to 3.
        axes: list[AxisRegion] = []
        for first in range(0, len(self.shape), MAX_RANK):
            some = slice(first, first + MAX_RANK)
            # The bounds are clipped so that `end - start` is exact in double.
            start, end = np.clip([np.floor(low[some]), np.ceil(high[some])], -1e15, 1e15)
            axes += input_region(
                self.shape[some],
                np.column_stack([np.diag(end - start), start]),
                (2,) * len(start),
                options_of(sampling, (True,) * len(start)),
                (self.dtype, self.output),
                sampling.mode.repeats,
            )
        return Region(axes)

    def run(
        self, samples: Samples | None, shape: Shape, job: Callable[[View, View, Sampling], None]
    ) -> Samples:
        """Runs `job` on the real part, and then on any imaginary part. If `samples` is None, the
        whole result is `cval`."""
        source = view_of(np.empty(0, self.dtype) if samples is None else samples, "input")
        result = arguments.result_of(self.output, source, shape, source.place)
        sampling = self.sampling._replace(device=worker_device())
        for part, into, each in arguments.jobs(source, result.view, sampling, self.cval):
            job(part, into, each)
        return np.asarray(result.finish())


def copied_block(samples: Samples, output: DType) -> Samples:
    """Computes one block of a zoom by 1."""
    refuse_mask(samples, "input")
    return ndimage.zoom(samples, 1, output)


def affine_block(
    form: Form,
    matrix: Floats,
    shape: Shape,
    zoomed: Sequence[Floats] | None,
    samples: Samples | None,
) -> Samples:
    """Computes one block through an affine. For a zoom of order 0, `zoomed` has SciPy's positions
    on each axis."""

    def job(source: View, target: View, sampling: Sampling) -> None:
        if zoomed is None or samples is None:
            on_grid(source, matrix, target, sampling)
        else:
            zoom_nearest(source, matrix, target, sampling, zoomed)

    return form.run(samples, shape, job)


def positions_of(coordinates: Samples, start: Shape | None) -> Floats:
    """Returns positions of shape (ndim, count). If `start` is given, `coordinates` are
    displacements for the output block that starts there."""
    refuse_mask(coordinates, "coordinates" if start is None else "displacements")
    positions = np.array(coordinates, FLOAT64, order="C")
    for axis, first in enumerate(start or ()):
        along = np.moveaxis(positions[axis], axis, -1)
        along += np.arange(first, first + along.shape[-1])
    return positions.reshape(len(positions), -1)


def bounds_of(positions: Floats) -> Floats:
    """The least and the greatest finite coordinate on each axis."""
    if positions.size:
        bounds = np.stack([positions.min(1), positions.max(1)])
        if np.isfinite(bounds).all():
            return bounds
    finite = np.isfinite(positions).all(axis=0)
    low = positions.min(1, where=finite, initial=np.inf)
    return np.stack([low, positions.max(1, where=finite, initial=-np.inf)])


def block_bounds(coordinates: Samples, start: Shape | None) -> Floats:
    return bounds_of(positions_of(coordinates, start))


def values_at(
    form: Form, positions: Floats, region: Region | None, samples: Samples | None
) -> Samples:
    table = view_of((positions - region.origin[:, None] if region else positions).T, "coordinates")
    shape = positions.shape[1:]
    return form.run(samples, shape, lambda source, into, how: at_points(source, table, into, how))


def planned_block(
    form: Form,
    coordinates: Samples,
    start: Shape | None,
    region: Region | None,
    samples: Samples | None,
) -> Samples:
    """Computes a block whose input region was found when the graph was built."""
    values = values_at(form, positions_of(coordinates, start), region, samples)
    return values.reshape(coordinates.shape[1:])


def fetching_block(
    form: Form,
    coordinates: Samples,
    start: Shape | None,
    fetch: Callable[[Region], Samples],
    chunk: Shape,
) -> Samples:
    """Computes a block, and fetches the input that its coordinates turn out to need.

    Scattered coordinates are split in half recursively until each group reads a compact region. So
    the gaps between them cost neither memory nor chunk reads.
    """
    count = coordinates[0].size
    middle = np.divide(form.shape, 2)
    halo = np.array((form.region(middle, middle) or form).shape)

    def touched(lengths: Array) -> float:
        """About how many samples the chunks under a region hold."""
        return float(np.minimum(np.add(lengths, chunk), form.shape).prod(dtype=FLOAT64))

    # These limits let a rotated block through whole: it spans up to 1.75 times its side, and reads
    # 5 times its size.
    most_samples = max(8 * count, 8 * math.prod(halo.tolist()), 2 * math.prod(chunk))
    most_touched = touched(halo + 1.75 * count ** (1 / len(chunk)) + np.divide(chunk, 4))

    def is_compact(region: Region) -> bool:
        return region.size <= most_samples and touched(region.shape) <= most_touched

    def sample(positions: Floats) -> Samples:
        low, high = bounds_of(positions)
        region = form.region(low, high)
        if region is None or is_compact(region) or (low == high).all():
            return values_at(form, positions, region, fetch(region) if region else None)
        axis = max(np.flatnonzero(low < high), key=lambda a: region[a].size)
        half = positions.shape[1] // 2
        values = np.empty(positions.shape[1], form.output)
        for group in np.split(np.argpartition(positions[axis], half), [half]):
            values[group] = sample(positions[:, group])
        return values

    return sample(positions_of(coordinates, start)).reshape(coordinates.shape[1:])
