"""The part of a large array that a block of output reads, as the library finds it for tiles."""

import itertools
import math
import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from . import _core
from ._affine import Affine
from ._arrays.view import ELEMENT_TYPES, FLOAT32, FLOAT64, Array, DType, Floats, Shape, compute_type

Slices = tuple[slice, ...]


class AxisRegion(NamedTuple):
    """One axis of a smaller array that stands in for the whole, under the same options."""

    # An index of the whole, less this, is the same place in the smaller array.
    origin: int
    # Its samples in order. There are two runs across a seam that wraps.
    runs: tuple[range, ...]

    @classmethod
    def of(cls, start: int, stop: int) -> "AxisRegion":
        return cls(start, (range(start, stop),))

    @property
    def size(self) -> int:
        return sum(map(len, self.runs))

    def placed_runs(self) -> Iterator[tuple[int, range]]:
        """Each with the index at which it starts in the smaller array."""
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
        """The affine `matrix`, giving indices of this region."""
        return np.column_stack([matrix[:, :-1], matrix[:, -1] - self.origin])

    def behind(self, carried: Slices) -> "Region":
        """With those axes in front."""
        return Region([*(AxisRegion.of(each.start, each.stop) for each in carried), *self])

    def read(self, array: Array) -> Array:
        """From anything that takes slices, such as a Zarr array."""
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
    """For up to three axes. The last column of `matrix` is the offset. `types` are those of the
    input and the output, which decide how far the prefilter must reach."""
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
    """The least and the greatest coordinates to which the affine `matrix` takes a grid."""
    spans = matrix[:, :-1] * np.subtract(shape, 1)
    return matrix[:, -1] + spans.clip(max=0).sum(axis=1), matrix[:, -1] + spans.clip(0).sum(axis=1)


def from_block(matrix: Floats, start: Sequence[int]) -> Floats:
    """The affine `matrix`, for a block of output that has its index 0 at `start`."""
    moved = matrix.copy()
    moved[:, -1] += matrix[:, :-1] @ np.array(start, FLOAT64)
    return moved


def move(run: range, to: int) -> tuple[slice, slice]:
    """An ascending slice of the samples of `run`, and where they go if it starts at `to`."""
    low = min(run[0], run[-1])
    end = to + len(run)
    target = slice(to, end) if run.step > 0 else slice(end - 1, to - 1 if to else None, -1)
    return slice(low, low + len(run)), target


def assemble(shape: Shape, targets: Sequence[Slices], *pieces: Array) -> Array:
    if len(pieces) == 1:
        return np.asarray(pieces[0])[tuple(slice(None, None, each.step) for each in targets[0])]
    whole = np.empty(shape, pieces[0].dtype)
    for target, piece in zip(targets, pieces, strict=True):
        whole[target] = piece
    return whole


def worker_device() -> str:
    """`auto` would weigh each block alone against all cores, which the other blocks are using."""
    chosen = os.environ.get("TEXWARP_DEVICE", "") not in ("", "auto")
    return "auto" if chosen or _core.why_no_gpu() else "cuda"
