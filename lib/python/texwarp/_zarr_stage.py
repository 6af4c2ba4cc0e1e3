"""Resamples one Zarr array into another, in blocks that can be done anywhere and in any order."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._affine import Affine
from ._errors import ArgumentError
from ._one_call import resample
from ._options import Options, Settings
from ._regions import (
    AxisRegion,
    Region,
    from_block,
    input_region,
    into_region,
    read_region,
    shape_of,
    size_of,
    worker_device,
)
from ._view import Array, Floats, Shape, compute_type

# So that there is work to share, progress to show, and little to lose.
FEWEST_BLOCKS = 32
# Zarr spends kilobytes and a good part of a millisecond on each, however small it is.
MOST_CHUNKS = 1 << 12


@contextlib.contextmanager
def _naming(fault: str) -> Iterator[None]:
    """A codec's own error does not say what it was working on."""
    try:
        yield
    except (ValueError, TypeError, RuntimeError, OverflowError) as error:
        raise ArgumentError(f"{fault}: {error}") from error


def _chunks_under(array: Array, lengths: Array) -> float:
    """Roughly, for a box with those lengths on the last axes."""
    return float(np.ceil(np.divide(lengths, array.chunks[-len(lengths) :])).prod())


@dataclass(frozen=True)
class Stage:
    source: Array
    target: Array
    # From the target's indices in space to the source's. The axes before those are carried.
    matrix: Floats
    options: Options
    # What a task may hold, roughly.
    task_bytes: float
    # Whole chunks or shards of the target, on all axes.
    block: Shape = ()

    @property
    def rank(self) -> int:
        return len(self.matrix)

    @property
    def counts(self) -> Shape:
        return tuple(-(-n // step) for n, step in zip(self.target.shape, self.block, strict=True))

    def in_blocks(self) -> "Stage":
        """Grows the blocks while they fit, each time so that the least is read twice."""
        written = self.target.shards or self.target.chunks
        carried, unit = written[: -self.rank], written[-self.rank :]
        shape = self.target.shape[-self.rank :]
        chunk = np.array(self.source.chunks[-self.rank :])
        # In the middle, where no edge cuts the halo short.
        halo = np.array([axis.size for axis in self._middle_region()])

        def spans(size: Shape) -> Floats:
            whole = self.source.shape[-self.rank :]
            lengths: Floats = abs(self.matrix[:, :-1]) @ np.subtract(size, 1) + halo
            return np.asarray(np.minimum(lengths, whole))

        def waste(size: Shape) -> float:
            read = np.minimum(spans(size) + chunk, self.source.shape[-self.rank :])
            return float(read.prod()) / math.prod(map(min, size, shape))

        def fits(size: Shape) -> bool:
            held = self._bytes(spans(size).prod(), math.prod(size)) * math.prod(carried)
            count = math.prod(replace(self, block=(*carried, *size)).counts)
            chunks = max(_chunks_under(self.source, spans(size)), _chunks_under(self.target, size))
            return held <= self.task_bytes and count >= FEWEST_BLOCKS and chunks <= MOST_CHUNKS

        def grown(a: int) -> Shape:
            """By about half, in whole units."""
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
        options = Settings.of(self.options).native(self.rank)
        types = self.source.dtype, self.target.dtype
        return input_region(self.source.shape[-self.rank :], matrix, shape, options, types)

    def _bytes(self, samples: float, outputs: float) -> float:
        """Zarr copies what it reads and writes, and antialiasing copies the coefficients."""
        coefficient = compute_type(self.source.dtype).itemsize * (
            2 if self.options.get("antialias") else 1
        )
        read = samples * (2 * self.source.dtype.itemsize + coefficient)
        return float(read + outputs * 2 * self.target.dtype.itemsize)

    def write(self, number: int) -> None:
        start = np.multiply(np.unravel_index(number, self.counts), self.block).tolist()
        stop = np.minimum(np.add(start, self.block), self.target.shape).tolist()
        values = np.empty(np.subtract(stop, start), self.target.dtype)
        carried = tuple(map(AxisRegion.of, start[: -self.rank], stop))
        self._fill(values, carried, start[-self.rank :])
        with _naming("IN's codecs cannot encode OUT"):
            self.target[tuple(map(slice, start, stop))] = values

    def _fill(self, values: NDArray[Any], carried: Region, start: list[int]) -> None:
        shape = values.shape[-self.rank :]
        matrix = from_block(self.matrix, start)
        region = self._region(matrix, shape)
        # A single chunk of a strong shrink may read more than a task can hold.
        size, chunks = size_of(carried + region), _chunks_under(self.source, shape_of(region))
        if (
            (self._bytes(size, 0) > self.task_bytes or chunks > MOST_CHUNKS)
            and size_of(region) > 8 * size_of(self._middle_region())
            and max(shape) > 1
        ):
            axis = int(np.argmax(abs(matrix[:, :-1]).sum(axis=0) * np.subtract(shape, 1)))
            half = shape[axis] // 2
            first, second = np.split(values, [half], axis - self.rank)
            self._fill(first, carried, start)
            self._fill(second, carried, [i + half * (a == axis) for a, i in enumerate(start)])
            return
        corner = tuple(axis.runs[0][0] for axis in carried + region)
        with _naming(
            f"IN has a faulty chunk or codec in the box {shape_of(carried + region)} at {corner}"
        ):
            samples = read_region(self.source, carried + region)
        options = self.options.copy()
        if options["device"] == "auto":
            options["device"] = worker_device()
        for index in np.ndindex(values.shape[: -self.rank]):
            resample(
                samples[index],
                Affine(into_region(matrix, region)),
                shape,
                out=values[index],
                **options,
            )
