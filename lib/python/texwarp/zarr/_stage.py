"""Resamples one Zarr array into another, in blocks that can be done anywhere and in any order."""

import itertools
import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from .._arrays.view import Array, Floats, Samples, Shape, compute_type
from .._errors import ArgumentError
from .._options import Settings
from .._regions import Region, Slices, from_block
from ._blocks import low_passes, region_for, resample_block
from ._sources import Deskewed, naming

# Blocks stop growing before there are fewer than this, so that workers can share them, progress is
# visible, and an interruption loses little.
FEWEST_BLOCKS = 32
# The most chunks per block. Zarr spends kilobytes and a good part of a millisecond on each chunk,
# however small it is.
MOST_CHUNKS = 1 << 12


def _added_to(checksum: int, samples: Samples) -> int:
    return zlib.crc32(np.ascontiguousarray(samples).data, checksum)


def _chunks_under(array: Array, lengths: Array) -> float:
    """About how many chunks a box covers that has `lengths` on the last axes."""
    return float(np.ceil(np.divide(lengths, array.chunks[-len(lengths) :])).prod())


@dataclass(frozen=True)
class Stage:
    source: Array
    target: Array
    # Maps the target's spatial indices to the source's. The axes before those are not resampled.
    matrix: Floats
    settings: Settings
    # The approximate limit on a task's memory.
    task_bytes: float
    # The shape of a block on all axes. It consists of whole chunks or shards of the target.
    block: Shape = ()

    @property
    def rank(self) -> int:
        return len(self.matrix)

    @property
    def counts(self) -> Shape:
        return tuple(-(-n // step) for n, step in zip(self.target.shape, self.block, strict=True))

    @property
    def blocks(self) -> int:
        return math.prod(self.counts)

    def in_blocks(self) -> "Stage":
        """Returns this stage with a block shape. The block grows from one chunk or shard while it
        fits the limits, each time along the axis that leaves the least input read per output."""
        written = self.target.shards or self.target.chunks
        carried, unit = written[: -self.rank], written[-self.rank :]
        shape = self.target.shape[-self.rank :]
        chunk = np.array(self.source.chunks[-self.rank :])
        # The halo is measured in the middle of the source, where no edge cuts it short.
        halo = np.array(self._middle_region().shape)

        def spans(size: Shape) -> Floats:
            whole = self.source.shape[-self.rank :]
            lengths: Floats = abs(self.matrix[:, :-1]) @ np.subtract(size, 1) + halo
            return np.asarray(np.minimum(lengths, whole))

        def waste(size: Shape) -> float:
            read = np.minimum(spans(size) + chunk, self.source.shape[-self.rank :])
            return float(read.prod()) / math.prod(map(min, size, shape))

        def fits(size: Shape) -> bool:
            held = self._bytes(spans(size).prod(), math.prod(size)) * math.prod(carried)
            count = replace(self, block=(*carried, *size)).blocks
            chunks = max(_chunks_under(self.source, spans(size)), _chunks_under(self.target, size))
            return held <= self.task_bytes and count >= FEWEST_BLOCKS and chunks <= MOST_CHUNKS

        def grown(a: int) -> Shape:
            """The block, grown along axis `a` by about half, in whole chunks or shards."""
            more = max(block[a] // unit[a] // 2, 1) * unit[a]
            return (*block[:a], block[a] + more, *block[a + 1 :])

        block = unit
        while True:
            larger = [grown(a) for a in range(self.rank) if block[a] < shape[a]]
            if not any(map(fits, larger)):
                return replace(self, block=(*carried, *block))
            block = min(filter(fits, larger), key=waste)

    def _middle_region(self) -> Region:
        middle = self.matrix.copy()
        middle[:, -1] = np.array(self.source.shape[-self.rank :]) / 2 - 0.25
        return self._region(middle, (1,) * self.rank)

    def _region(self, matrix: Floats, shape: Shape) -> Region:
        return region_for(self.source, matrix, shape, self.settings, self.target.dtype)

    def _bytes(self, samples: float, outputs: float) -> float:
        """Estimates a task's memory. Zarr copies what it reads and writes, and a low-pass copies
        the coefficients."""
        largest_step = np.linalg.norm(self.matrix[:, :-1], axis=1).max()
        copies = 2 if low_passes(self.settings, largest_step) else 1
        coefficient = compute_type(self.source.dtype).itemsize * copies
        read = samples * (2 * self.source.dtype.itemsize + coefficient)
        return float(read + outputs * 2 * self.target.dtype.itemsize)

    def write(self, number: int) -> int:
        """Computes and writes block `number`, and returns its `checksum`."""
        box = self._box(number)
        values = np.empty([each.stop - each.start for each in box], self.target.dtype)
        checksum = 0
        for part, samples, matrix in self._reads(box, values):
            checksum = _added_to(checksum, samples)
            resample_block(samples, matrix, part, self.settings)
        if isinstance(self.source, Deskewed):
            matrix = from_block(self.matrix, [each.start for each in box[-self.rank :]])
            inside = self.source.covers(matrix, values.shape[-self.rank :])
            np.copyto(values, self.settings["fill"], "unsafe", where=~inside)
        # Zarr reads a shard before it writes it, so delete any that a crash left half written.
        for file in self._files(box):
            file.unlink(missing_ok=True)
        with naming("IN's codecs cannot encode OUT"):
            self.target[box] = values
        return _added_to(checksum, values)

    def checksum(self, number: int) -> int | None:
        """A CRC of a block's input samples and stored output, or None if either is unreadable.

        Unlike a file's date, it works for any store, and reveals a write that was lost in a crash.
        """
        box, checksum = self._box(number), 0
        try:
            with naming("OUT"):
                values = np.asarray(self.target[box])
            for _, samples, _ in self._reads(box, values):
                checksum = _added_to(checksum, samples)
        except ArgumentError:
            return None
        return _added_to(checksum, values)

    def _box(self, number: int) -> Slices:
        start = np.multiply(np.unravel_index(number, self.counts), self.block).tolist()
        stop = np.minimum(np.add(start, self.block), self.target.shape).tolist()
        return tuple(map(slice, start, stop))

    def _files(self, box: Slices) -> Iterator[Path]:
        """The files of the target's shards within `box`. There are none if it is not sharded."""
        if shards := self.target.shards:
            spans = (range(a.start // n, -(-a.stop // n)) for a, n in zip(box, shards, strict=True))
            for index in itertools.product(*spans):
                yield self.target.store.root / self.target.metadata.encode_chunk_key(index)

    def _reads(self, box: Slices, values: Samples) -> Iterator[tuple[Samples, Samples, Floats]]:
        """Splits `values`, which starts where `box` does, into parts whose input fits in a task.
        Yields each part, the samples that it reads, and the matrix to their indices."""
        carried, start = box[: -self.rank], [each.start for each in box[-self.rank :]]
        shape, matrix = values.shape[-self.rank :], from_block(self.matrix, start)
        if isinstance(self.source, Deskewed) and self.source.misses(matrix, shape):
            return
        region = self._region(matrix, shape)
        whole = region.behind(carried)
        # When shrinking a lot, even one output chunk may read more than a task can hold.
        too_large = self._bytes(whole.size, 0) > self.task_bytes
        too_many = _chunks_under(self.source, region.shape) > MOST_CHUNKS
        would_split = (too_large or too_many) and max(shape) > 1
        if not (would_split and region.size > 8 * self._middle_region().size):
            yield values, whole.read(self.source), region.localised(matrix)
            return
        axis = int(np.argmax(abs(matrix[:, :-1]).sum(axis=0) * np.subtract(shape, 1))) - self.rank
        half, later = shape[axis] // 2, list(box)
        later[axis] = slice(box[axis].start + half, box[axis].stop)
        first, second = np.split(values, [half], axis)
        yield from self._reads(box, first)
        yield from self._reads(tuple(later), second)
