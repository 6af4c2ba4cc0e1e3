"""Finds and reads the region of a large input that a block of output needs. It uses the same
library code as tiling does."""

import itertools
import math
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from . import _core
from ._affine import Affine
from ._arrays.masks import refuse_mask
from ._arrays.view import ELEMENT_TYPES, FLOAT32, FLOAT64, Array, DType, Floats, Shape, compute_type

Slices = tuple[slice, ...]


class AxisRegion(NamedTuple):
    """One axis of a region. A region is a small array that can replace the whole input for one
    block of output, under the same options."""

    # Subtract this from an index of the whole input to get the index in the region.
    origin: int
    # The input indices that the region holds, in order. There are two runs where it wraps around.
    runs: tuple[range, ...]

    @classmethod
    def of(cls, start: int, stop: int) -> "AxisRegion":
        return cls(start, (range(start, stop),))

    @property
    def size(self) -> int:
        return sum(map(len, self.runs))

    def placed_runs(self) -> Iterator[tuple[int, range]]:
        """Yields the index in the region at which each run starts, and the run."""
        return zip((0, len(self.runs[0])), self.runs, strict=False)


class Region(tuple[AxisRegion, ...]):
    @property
    def shape(self) -> Shape:
        return tuple(axis.size for axis in self)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def origin(self) -> Floats:
        return np.array([axis.origin for axis in self], FLOAT64)

    def localised(self, matrix: Floats) -> Floats:
        """Shifts the affine `matrix` so that it gives indices of this region, not of the input."""
        return np.column_stack([matrix[:, :-1], matrix[:, -1] - self.origin])

    def behind(self, carried: Slices) -> "Region":
        """This region, with the slices `carried` as extra leading axes."""
        return Region([*(AxisRegion.of(each.start, each.stop) for each in carried), *self])

    def read(self, array: Array) -> Array:
        """Reads the region from anything that can be sliced, such as a Zarr array."""
        moves = [[move(run, to) for to, run in axis.placed_runs()] for axis in self]
        parts = (zip(*part, strict=True) for part in itertools.product(*moves))
        sources, targets = zip(*parts, strict=True)
        return assemble(self.shape, targets, *(array[source] for source in sources))


def input_region(
    shape: Shape,
    matrix: Floats,
    output_shape: Shape,
    options: _core.Options,
    types: Sequence[DType],
    repeats: bool = False,
) -> Region:
    """The region of an input of `shape` (up to three axes) that `output_shape` outputs read.

    The last column of `matrix` is the offset. `types` are the dtypes of the input and the output,
    which decide how far the prefilter must reach. `repeats` selects SciPy's mode `wrap`.
    """
    chain = Affine(matrix)._native.chain
    is_wide = any(t != np.complex64 and compute_type(t) == FLOAT64 for t in types)
    find = _core.input_region_repeating if repeats else _core.input_region
    axes = find(shape, chain, output_shape, options, ELEMENT_TYPES[FLOAT64 if is_wide else FLOAT32])
    return Region(
        AxisRegion(
            origin, tuple(range(i, i - n, -1) if back else range(i, i + n) for i, n, back in runs)
        )
        for origin, runs in axes
    )


def reach_of(matrix: Floats, shape: Shape) -> tuple[Floats, Floats]:
    """The bounding box (low, high) of the positions to which the affine `matrix` maps a grid."""
    spans = matrix[:, :-1] * np.subtract(shape, 1)
    return matrix[:, -1] + spans.clip(max=0).sum(axis=1), matrix[:, -1] + spans.clip(0).sum(axis=1)


def from_block(matrix: Floats, start: Sequence[int]) -> Floats:
    """Shifts the affine `matrix` so that it takes indices of the output block at `start`."""
    moved = matrix.copy()
    moved[:, -1] += matrix[:, :-1] @ np.array(start, FLOAT64)
    return moved


def move(run: range, to: int) -> tuple[slice, slice]:
    """Returns the source and target slices that copy `run` into a region at index `to`. The source
    always ascends, so the target descends if the run does."""
    low = min(run[0], run[-1])
    end = to + len(run)
    target = slice(to, end) if run.step > 0 else slice(end - 1, to - 1 if to else None, -1)
    return slice(low, low + len(run)), target


def assemble(shape: Shape, targets: Sequence[Slices], *pieces: Array) -> Array:
    for piece in pieces:
        refuse_mask(piece, "input")
    if len(pieces) == 1:
        return np.asarray(pieces[0])[tuple(slice(None, None, each.step) for each in targets[0])]
    whole = np.empty(shape, pieces[0].dtype)
    for target, piece in zip(targets, pieces, strict=True):
        whole[target] = piece
    return whole


def worker_device() -> str:
    """The device for a block: a GPU if there is one, unless TEXWARP_DEVICE chooses.

    `auto` would compare the GPU with all CPU cores, but other blocks are using those cores.
    """
    chosen = os.environ.get("TEXWARP_DEVICE", "") not in ("", "auto")
    return "auto" if chosen or _core.why_no_gpu() else "cuda"
