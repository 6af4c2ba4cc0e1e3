"""Runs jobs on the caller's stream, and copies between views on any device."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from .. import _core
from .._errors import ArgumentTypeError
from .masks import REFUSE_MASK, Mask
from .places import HOST, view_of
from .view import FLOAT32, FLOAT64, MAX_RANK, Array, DType, Samples, View, merge_last, paired_planes

T = TypeVar("T")

# In elements. NumPy has less overhead than the library, but uses one thread and ignores Ctrl-C.
MOST_COPIED_BY_NUMPY = 1 << 22

IDENTITY = _core.Chain()
# Maps every output outside an image of one sample, so that it gets the fill value.
PAST_THE_END = _core.Affines(np.column_stack([np.eye(MAX_RANK), [2, 2, 2]])).chain


def run(job: Callable[..., T], arguments: tuple[Any, ...], *views: View) -> T:
    """Calls `job(*arguments, context)` with the stream and the allocator of the first GPU view.

    The call synchronises if the views are on different streams, or if a view's library might reuse
    its memory before the job has finished.
    """
    leader = None
    waits = False
    for view in views:
        if view.stream is not None:
            leader = leader or view
            if view.stream != leader.stream:
                wait_for(view)
                waits = True
            waits = waits or not view.place.frees_in_order
    result = job(*arguments, (leader.stream, leader.place.lend) if leader else (0, None))
    if waits and leader:
        wait_for(leader)
    return result


def wait_for(view: View) -> None:
    """Waits for the view's stream, by copying one element to the host."""
    if view.size:
        element = view.parts()[0].laid_out((1,), (0,))
        fetched = HOST.new((1,), element.dtype)[1]
        context = view.stream or 0, None
        _core.resample(element.image(1), IDENTITY, fetched.image(1), copying(), context)


@functools.cache
def copying(rounding: str = "nearest") -> _core.Options:
    return _core.Options(MAX_RANK, {"kernel": "nearest", "outside": "extend", "rounding": rounding})


def copy(source: View, target: View, rounding: str = "nearest") -> None:
    """Copies between views of the same shape. Conversion to an integer type saturates."""
    if target.size == 0:
        return
    on_host = source.stream is None and target.stream is None
    if on_host and target.size <= MOST_COPIED_BY_NUMPY and np.can_cast(source.dtype, target.dtype):
        target.numpy()[...] = source.numpy()
        return
    source, target = merge_last(source, target, target.ndim)
    rank = min(max(target.ndim, 1), MAX_RANK)
    loops = target.ndim - rank
    if loops > 0 or source.is_complex:
        source = apart_from(source, target)
    for part, into in zip(source.parts(), target.parts(), strict=True):
        for a, b in paired_planes(part, into, 0, loops):
            images = a.with_ndim(rank).image(rank), b.with_ndim(rank).image(rank)
            run(_core.resample, (images[0], IDENTITY, images[1], copying(rounding)), b, a)


def fill_with(value: float, target: View, rounding: str = "nearest") -> None:
    """Fills the real view `target` without a copy from the host, which a CUDA graph could not
    replay."""
    if target.size == 0:
        return
    options = _core.Options(MAX_RANK, {"kernel": "nearest", "fill": value, "rounding": rounding})
    target = merge_last(target, target, target.ndim)[0]
    target = target.with_ndim(max(target.ndim, MAX_RANK))
    for plane, _ in paired_planes(target, target, 0, target.ndim - MAX_RANK):
        unread = plane.laid_out((1,) * MAX_RANK, (0,) * MAX_RANK).image(MAX_RANK)
        run(_core.resample, (unread, PAST_THE_END, plane.image(MAX_RANK), options), plane)


def dense_copy(view: View, dtype: DType | None = None) -> View:
    duplicate = view.place.new(view.shape, view.dtype if dtype is None else dtype)[1]
    copy(view, duplicate)
    return duplicate


def apart_from(source: View, target: View) -> View:
    """Returns `source`, or a copy of it if it may overlap `target`. A job in several steps needs
    this, since one step might overwrite what a later one reads."""
    return dense_copy(source) if source.may_overlap(target) else source


def to_host(view: View, dtype: DType) -> Samples:
    """Returns a dense NumPy copy, even if the view is already on the host."""
    array, host = HOST.new(view.shape, dtype)
    copy(view, host)
    return np.asarray(array)


def real_view(value: Array, name: str, mask: Mask = REFUSE_MASK) -> View:
    """A float32 or float64 view of `value`. Other real types are copied to float64."""
    view = view_of(value, name, mask)
    if view.dtype is FLOAT32 or view.dtype is FLOAT64:
        return view
    if view.is_complex:
        raise ArgumentTypeError(f"{name} is complex; it must be real")
    return dense_copy(view, FLOAT64)


def table_of(points: View) -> View:
    """Reshapes points from (..., rank) to (count, rank), with a copy if the strides need one."""
    return points.flattened(1) or table_of(dense_copy(points))
