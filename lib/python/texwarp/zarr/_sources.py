"""What a stage reads its samples from. Each takes slices, as a Zarr array does."""

import contextlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from .._arrays.view import Array, DType, Floats, Samples, Shape, compute_type
from .._errors import ArgumentError
from .._options import Settings
from .._regions import Slices, from_block
from ..names import KernelText
from ._blocks import carries_values, region_for, resample_block, without_low_pass
from ._grids import misses


@contextlib.contextmanager
def naming(fault: str) -> Iterator[None]:
    """Prefixes a codec's error with `fault`. Codecs raise types of their own, and do not say what
    they were working on."""
    try:
        yield
    except Exception as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        raise ArgumentError(f"{fault}: {error}") from error


def range_of(dtype: DType, settings: Settings, source: DType) -> tuple[float, float]:
    """The range of input values, of dtype `source`, that an output of `dtype` can hold."""
    if dtype.kind != "f":
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    # Label ids must stay distinct, so they are limited to the integers that the type holds exactly.
    are_ids = source.kind in "iu" and carries_values(settings)
    most = 2 ** (np.finfo(dtype).nmant + 1) if are_ids else float(np.finfo(dtype).max)
    return -most, most


class Checked:
    """Wraps a Zarr array, to name it in read errors and to refuse values that the output's type
    cannot hold."""

    def __init__(self, array: Array, name: str) -> None:
        self.array, self.name = array, name
        self.shape, self.chunks, self.dtype = array.shape, array.chunks, array.dtype
        # The output's type and its range, if that may be too narrow.
        self.narrow: tuple[DType, float, float] | None = None

    def __getitem__(self, box: Slices) -> Samples:
        first, last = tuple(each.start for each in box), tuple(each.stop - 1 for each in box)
        with naming(f"{self.name} has a faulty chunk or codec between {first} and {last}"):
            samples = np.asarray(self.array[box])
        if self.narrow:
            dtype, low, high = self.narrow
            counts = np.isfinite(samples) if dtype.kind == "f" else True
            ends = samples.min(where=counts, initial=0), samples.max(where=counts, initial=0)
            for value in (end.item() for end in ends):
                if not (low <= value <= high or low - 0.5 < value < high + 0.5):
                    raise ArgumentError(
                        f"{self.name} has the value {value}, which {dtype} cannot hold; choose "
                        "another type with -u, or add --saturate to cut the range off"
                    )
        return samples


class Deskewed:
    """A light-sheet stage scan, with each plane shifted in-plane to its place in the specimen.

    Samples with the same index in neighbouring stored planes lie far apart in the specimen, so a
    kernel may interpolate between planes only after this shift. Past a plane's ends, the samples
    continue by the boundary rule.
    """

    def __init__(self, scan: Checked, matrix: Floats, space: Shape, settings: Settings) -> None:
        """`matrix` maps spatial indices of this array, whose spatial shape is `space`, to those of
        `scan`. `settings` are the job's."""
        self.scan, self.matrix = scan, matrix
        self.shape, self.chunks = (*scan.shape[: -len(space)], *space), scan.chunks
        picks = carries_values(settings)
        self.dtype = scan.dtype if picks or scan.dtype.kind == "c" else compute_type(scan.dtype)
        # The planes are stacked along the axis `depth`, and slide along the axis `along`.
        along, self.depth = np.argwhere(matrix[:, :-1] != np.eye(len(space)))[0].tolist()
        kernel = "nearest" if picks else str(settings["kernel"])
        # This shift must not smooth, since the job's main pass applies the smoothing kernel.
        kernel = "bspline3" if kernel.startswith(("gaussian", "mitchell")) else kernel
        kernels = [KernelText(kernel if a == along else "nearest") for a in range(len(space))]
        self.settings = without_low_pass(settings) | {"kernel": kernels, "outside": "extend"}

    def __getitem__(self, box: Slices) -> Samples:
        rank, depth, settings = len(self.matrix), self.depth, self.settings
        values = np.empty([each.stop - each.start for each in box], self.dtype)
        start = [each.start for each in box[-rank:]]
        # Read one chunk's depth of planes at a time, since the bounding box of all planes would be
        # much wider.
        first, count, step = start[depth], values.shape[depth - rank], self.chunks[depth - rank]
        cuts = list(range(step - first % step, count, step))
        for begin, part in zip([0, *cuts], np.split(values, cuts, depth - rank), strict=True):
            start[depth] = first + begin
            matrix = from_block(self.matrix, start)
            region = region_for(self.scan, matrix, part.shape[-rank:], settings, self.dtype)
            samples = region.behind(box[:-rank]).read(self.scan)
            resample_block(samples, region.localised(matrix), part, settings)
        return values

    def _to_scan(self, matrix: Floats) -> Floats:
        return np.asarray(self.matrix @ np.vstack([matrix, np.eye(len(matrix) + 1)[-1]]))

    def misses(self, matrix: Floats, shape: Shape) -> bool:
        """Whether all outputs of `shape` lie more than a voxel outside the scan. `matrix` maps
        their indices to this array's."""
        to_scan = self._to_scan(matrix)
        to_scan[:, -1] += 1
        return misses(tuple(n + 2 for n in self.scan.shape[-len(shape) :]), to_scan, shape)

    def covers(self, matrix: Floats, shape: Shape) -> NDArray[np.bool_]:
        """A mask of the outputs that lie within the scan. The arguments are as for `misses`."""
        lengths = np.array(self.scan.shape[-len(shape) :])[:, np.newaxis]
        to_scan = self._to_scan(matrix)
        # A single voxel stands in for the whole scan.
        to_scan[:, -1:] -= (lengths - 1) / 2
        inside = np.empty(shape, bool)
        settings = Settings(kernel="nearest", device="cpu", threads=self.settings["threads"])
        resample_block(np.ones((1,) * len(shape), bool), to_scan / lengths, inside, settings)
        return inside
