"""Lazy versions of `texwarp.ndimage`'s functions, for Dask arrays. It needs `texwarp[dask]`.

The arguments and the results are those of `texwarp.ndimage`, except that `output` can only be an
element type. An input may also be a NumPy or Zarr array. Each task reads the chunks that its block
of output needs, and uses its worker's GPU if there is one.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from operator import getitem
from typing import Any

import numpy as np

try:
    import dask.array as da
    from dask.base import compute, tokenize
    from dask.delayed import delayed
    from dask.highlevelgraph import HighLevelGraph
    from dask.task_spec import DataNode, Task, TaskRef
except ImportError as error:
    raise ImportError("texwarp.dask needs Dask: pip install 'texwarp[dask]'") from error


from .._arrays.numbers import lengths_of
from .._arrays.places import is_array, view_of
from .._arrays.view import Array, Floats, Shape
from .._errors import ArgumentError, ArgumentTypeError, PeerError, UnsupportedError
from .._regions import AxisRegion, Region, from_block, reach_of
from ..ndimage import _arguments as arguments
from . import _blocks as blocks
from ._sources import Chunks, Graph, Source, as_dask, edges_of

__all__ = ["affine_transform", "map_coordinates", "warp", "zoom"]
__dir__ = __all__.copy

# Each block adds a few kilobytes to the task graph, which the client and the scheduler both hold.
_MOST_BLOCKS = 10**7


def _form_of(
    source: Source, output: Any, order: int, mode: str, cval: Any, prefilter: bool
) -> blocks.Form:
    sampling = arguments.sampling_of(order, mode, prefilter)
    if source.array.ndim == 0:
        raise PeerError("input and output rank must be > 0, but the input has no axes")
    if is_array(output):
        raise ArgumentTypeError("output is an array, but a lazy result takes only an element type")
    empty = view_of(np.empty(0, source.array.dtype), "input")
    dtype = arguments.result_of(output, empty, (0,), empty.place).finish().dtype
    cval = arguments.cval_of(cval, empty)
    return blocks.Form(source.array.shape, source.array.dtype, dtype, sampling, cval)


def _blocks(chunks: Chunks) -> Iterator[tuple[Shape, Shape, Shape]]:
    """Yields the index, the first sample and the shape of each block."""
    edges = edges_of(chunks)
    for index in itertools.product(*(range(len(axis)) for axis in chunks)):
        yield index, tuple(map(getitem, edges, index)), tuple(map(getitem, chunks, index))


def _array(
    name: str, graph: Graph, chunks: Chunks, form: blocks.Form, inputs: list[da.Array]
) -> da.Array:
    layers = HighLevelGraph.from_collections(name, graph, inputs)
    return da.Array(layers, name, chunks, meta=np.empty((0,) * len(chunks), form.output))


def _check_blocks(shape: Shape, counts: list[float]) -> None:
    count = math.prod(max(math.ceil(n), 1) for n in counts)
    if count > _MOST_BLOCKS:
        raise UnsupportedError(
            f"an output of the shape {shape} would need {count:.3g} blocks, and the limit is "
            f"{_MOST_BLOCKS:.0e}; give larger output_chunks"
        )


def _output_chunks(source: Source, matrix: Floats, shape: Shape, chunks: Any) -> Chunks:
    if chunks is None:
        # By default a block is no longer than an input chunk, and reads a span of about one chunk.
        sizes = np.maximum(source.array.chunksize, 1)
        steps = abs(matrix[:, :-1])
        along = steps.argmax(axis=0)
        lengths = sizes[along] / np.maximum(steps.max(axis=0), 1)
        chunks = tuple(max(round(n), 1) for n in lengths)
    # Dask builds a list of each axis's blocks, so refuse too many before it does.
    sizes = chunks if isinstance(chunks, list | tuple) else [chunks] * len(shape)
    is_size = [isinstance(size, int | np.integer) and size > 0 for size in sizes]
    _check_blocks(
        shape, [n / c for n, c, known in zip(shape, sizes, is_size, strict=False) if known]
    )
    listed: Chunks = da.core.normalize_chunks(chunks, shape, dtype=source.array.dtype)
    _check_blocks(shape, [len(axis) for axis in listed])
    return listed


def _on_grid(
    source: Source,
    matrix: Floats,
    shape: Shape,
    form: blocks.Form,
    output_chunks: Any,
    zoom: arguments.Zoom | None = None,
) -> da.Array:
    chunks, sampling = _output_chunks(source, matrix, shape, output_chunks), form.sampling
    zoomed = zoom.positions() if zoom and sampling.order == 0 and math.prod(shape) else None
    name = f"affine_transform-{tokenize(source.array, matrix, chunks, form, zoomed is None)}"
    carried = arguments.carried_axes(form.shape, matrix, shape) if sampling.meets_samples else []
    graph: Graph = {}
    for index, start, size in _blocks(chunks):
        moved = from_block(matrix, start)
        region = form.region(*reach_of(moved, size)) if math.prod(size) else None
        positions = None
        if region is not None:
            region = Region(
                AxisRegion.of(start[a], start[a] + size[a]) if a in carried else axis
                for a, axis in enumerate(region)
            )
            moved = region.localised(moved)
            if zoomed is not None:
                parts = zip(zoomed, start, size, region, strict=True)
                positions = [x[i : i + n] - axis.origin for x, i, n, axis in parts]
        key, samples = (name, *index), source.samples(region, graph)
        given = form, moved, size, DataNode(None, positions), samples
        graph[key] = Task(key, blocks.affine_block, *given)
    return _array(name, graph, chunks, form, source.dependencies)


def affine_transform(
    input: Array,
    matrix: Array,
    offset: Array = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
    *,
    output_chunks: Any = None,
) -> da.Array:
    """Gives output index `o` the value of `input` at `matrix @ o + offset`.

    By default the output's chunks are as long as the input's, or shorter on axes that shrink.

    >>> ramp = da.arange(4.0, chunks=2)
    >>> affine_transform(ramp, [0.5], 1, output_shape=(6,), order=1).compute()
    array([1. , 1.5, 2. , 2.5, 3. , 0. ])
    """
    source = Source(input)
    form = _form_of(source, output, order, mode, cval, prefilter)
    shape = form.shape if output_shape is None else lengths_of(output_shape, "output_shape")
    if not shape:
        raise PeerError("input and output rank must be > 0, but output_shape has no axes")
    affine = arguments.affine_matrix(matrix, offset, len(form.shape), len(shape))
    return _on_grid(source, affine, shape, form, output_chunks)


def zoom(
    input: Array,
    zoom: Array,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
    output_chunks: Any = None,
) -> da.Array:
    """Scales the lengths of `input` by `zoom`: one number, or one per axis.

    >>> zoom(da.from_array(np.array([0.0, 30.0]), 1), 2, order=1).compute()
    array([ 0., 10., 20., 30.])
    """
    source = Source(input)
    form = _form_of(source, output, order, mode, cval, prefilter)
    grid = arguments.Zoom.of(form.shape, zoom, grid_mode)
    if prefilter and grid.is_identity:
        whole = source.array if output_chunks is None else source.array.rechunk(output_chunks)
        meta = np.empty((0,) * whole.ndim, form.output)
        copied: da.Array = whole.map_blocks(blocks.copied_block, form.output, meta=meta)
        return copied
    grid.advise(mode)
    return _on_grid(source, grid.matrix(), grid.shape, form, output_chunks, grid)


def _at_coordinates(
    source: Source, given: Array, name: str, form: blocks.Form, relative: bool
) -> da.Array:
    vectors = as_dask(given, name)
    if vectors.ndim < 2 or vectors.shape[0] != len(form.shape):
        raise PeerError(
            f"invalid shape for {name}: it is {vectors.shape}, but needs a first axis of length "
            f"{len(form.shape)}, as the input has that many axes, and at least one more"
        )
    if vectors.dtype.kind not in "biuf":
        raise ArgumentTypeError(f"{name} has the type {vectors.dtype}; it must be real")
    if relative and vectors.ndim != len(form.shape) + 1:
        raise ArgumentError(
            f"{name} has the shape {vectors.shape}, but the input has {len(form.shape)} axes"
        )
    vectors = vectors.rechunk({0: -1})
    chunks = vectors.chunks[1:]
    layer = f"map_coordinates-{tokenize(source.array, vectors, form, relative)}"
    listed = [(index, start if relative else None) for index, start, _ in _blocks(chunks)]
    graph: Graph = {}
    if source.is_on_cluster:
        parts = vectors.to_delayed()[0]
        bounds = compute(*(delayed(blocks.block_bounds)(parts[i], start) for i, start in listed))
        regions = [form.region(*each) for each in bounds]
        rest: list[tuple[Any, ...]] = [
            (blocks.planned_block, r, source.samples(r, graph)) for r in regions
        ]
    else:
        rest = [(blocks.fetching_block, source.reader(graph), source.array.chunksize)] * len(listed)
    for (index, start), (function, *others) in zip(listed, rest, strict=True):
        key = (layer, *index)
        graph[key] = Task(key, function, form, TaskRef((vectors.name, 0, *index)), start, *others)
    return _array(layer, graph, chunks, form, [vectors, *source.dependencies])


def map_coordinates(
    input: Array,
    coordinates: Array,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> da.Array:
    """The values of `input` at `coordinates`, whose first axis runs over the axes of `input`.

    The result has the same chunks as the coordinates. Each task computes the chunks of `input` that
    it needs by itself, so store or persist an input that is costly to compute. If `input` is
    persisted on a cluster, this call is not fully lazy: it computes the bounds of each block of
    coordinates immediately.

    >>> image = da.arange(12.0).reshape(4, 3).rechunk(2)
    >>> map_coordinates(image, [[0.5, 2], [0.5, 1]], order=1).compute()
    array([2., 7.])
    """
    source = Source(input)
    form = _form_of(source, output, order, mode, cval, prefilter)
    return _at_coordinates(source, coordinates, "coordinates", form, relative=False)


def warp(
    input: Array,
    displacements: Array,
    output: Any = None,
    order: int = 3,
    mode: str = "constant",
    cval: Any = 0.0,
    prefilter: bool = True,
) -> da.Array:
    """Gives output index `o` the value of `input` at `o + displacements[:, *o]`, in samples.

    This is `map_coordinates` without a full array of coordinates. Each index is added to its
    displacement in double precision.

    >>> warp(da.arange(4.0, chunks=2), da.full((1, 4), 0.5), order=1, mode="nearest").compute()
    array([0.5, 1.5, 2.5, 3. ])
    """
    source = Source(input)
    form = _form_of(source, output, order, mode, cval, prefilter)
    return _at_coordinates(source, displacements, "displacements", form, relative=True)
