"""How the tasks of texwarp.dask get a region of the input."""

import bisect
import functools
import itertools
import math
import operator
import sys
from collections.abc import Iterator
from typing import Any, TypeAlias

import dask
import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.core import flatten
from dask.optimization import cull
from dask.task_spec import DataNode, Task, TaskRef

from .._arrays.masks import refuse_mask
from .._arrays.view import Array
from .._errors import ArgumentError
from .._regions import AxisRegion, Region, Slices, assemble, move

Graph: TypeAlias = dict[Any, Any]
Chunks: TypeAlias = tuple[tuple[int, ...], ...]

# When a task needs only a small part of a large chunk, a separate task cuts that part out, so that
# the whole chunk need not move between workers.
LEAST_BYTES_TO_CUT = 1 << 20
MOST_SHARE_TO_CUT = 1 / 8


def as_dask(array: Array, name: str) -> da.Array:
    refuse_mask(array, name)
    lazy: da.Array = da.asarray(array)
    if any(map(math.isnan, lazy.shape)):
        raise ArgumentError(f"{name} has chunks of unknown size; call compute_chunk_sizes() first")
    return lazy


def edges_of(chunks: Chunks) -> list[list[int]]:
    return [[0, *itertools.accumulate(lengths)] for lengths in chunks]


def split_at(edges: list[int], axis: AxisRegion) -> Iterator[tuple[int, slice, slice]]:
    """For each chunk that overlaps `axis`, yields its index, the slice to read from it, and the
    slice of the region to write."""
    for to, run in axis.placed_runs():
        while run:
            chunk = bisect.bisect_right(edges, run[0]) - 1
            first = run[0] - edges[chunk]
            room = edges[chunk + 1] - run[0] if run.step > 0 else first + 1
            count = min(room, len(run))
            yield chunk, *move(range(first, first + count * run.step, run.step), to)
            to, run = to + count, run[count:]


def copy_of(chunk: Array, part: Slices) -> Array:
    return np.array(chunk[part], subok=True)


def gather(shape: tuple[int, ...], moves: list[tuple[Slices, Slices]], *chunks: Array) -> Array:
    pieces = (chunk[source] for chunk, (source, _) in zip(chunks, moves, strict=True))
    return assemble(shape, [target for _, target in moves], *pieces)


class Chunked:
    """The chunks of a Dask array, as the dependencies of tasks."""

    def __init__(self, array: da.Array) -> None:
        self.name, self.edges, self.itemsize = array.name, edges_of(array.chunks), array.itemsize

    def task(self, region: Region, graph: Graph) -> Task:
        """Returns a task that gathers the samples of `region`, and adds its helpers to `graph`."""
        moves, chunks = [], []
        for parts in itertools.product(*map(split_at, self.edges, region)):
            index, source, target = zip(*parts, strict=True)
            key = (self.name, *index)
            size = math.prod(e[i + 1] - e[i] for e, i in zip(self.edges, index, strict=True))
            share = math.prod(each.stop - each.start for each in source) / size
            if size * self.itemsize >= LEAST_BYTES_TO_CUT and share <= MOST_SHARE_TO_CUT:
                ends = (end for each in source for end in (each.start, each.stop))
                whole, key = key, (f"halo-{self.name}", *index, *ends)
                graph[key] = Task(key, copy_of, TaskRef(whole), source)
                source = ()
            moves.append((source, target))
            chunks.append(TaskRef(key))
        return Task(None, gather, region.shape, DataNode(None, moves), *chunks)


class ChunkRecipe:
    """A Dask array's graph, wrapped as one value, from which a task computes chunks on demand.

    Ordinary dependencies would not do, since those must be known before the task runs.
    """

    def __init__(self, array: da.Array) -> None:
        self.chunks = Chunked(array)
        self.graph = dict(array.__dask_optimize__(array.dask, list(flatten(array.__dask_keys__()))))

    def __call__(self, region: Region) -> Array:
        graph: Graph = {}
        graph["region"] = self.chunks.task(region, graph)
        needed = {key for task in graph.values() for key in task.dependencies} - graph.keys()
        return dask.get(cull(self.graph, list(needed))[0] | graph, "region", callbacks=[])


class Source:
    """The input of a lazy function."""

    def __init__(self, array: Array) -> None:
        self.array = as_dask(array, "input")
        is_stored = not dask.is_dask_collection(array) and hasattr(array, "chunks")
        # Each task reads a stored array, such as a Zarr array, directly.
        self._read_stored = functools.partial(Region.read, array=array) if is_stored else None
        self._chunks = Chunked(self.array)
        self._key = f"input-{tokenize(self.array)}"
        # The Dask arrays whose graphs the result's graph must include.
        self.dependencies: list[da.Array] = []

    @property
    def is_on_cluster(self) -> bool:
        """Whether the input depends on futures held by workers, which a task cannot recompute."""
        distributed = sys.modules.get("distributed")
        return distributed is not None and bool(distributed.futures_of(self.array))

    def reader(self, graph: Graph) -> TaskRef:
        """Adds to `graph` a function that reads a region's samples, and returns its reference."""
        if self._key not in graph:
            graph[self._key] = DataNode(self._key, self._read_stored or ChunkRecipe(self.array))
        return TaskRef(self._key)

    def samples(self, region: Region | None, graph: Graph) -> Task | None:
        if region is None:
            return None
        if self._read_stored:
            return Task(None, operator.call, self.reader(graph), region)
        self.dependencies = [self.array]
        return self._chunks.task(region, graph)
