"""Runs jobs on the caller's stream, and copies between views wherever they lie."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import ArgumentTypeError
from ._places import HOST, view_of
from ._view import FLOAT32, FLOAT64, MAX_RANK, Array, DType, View, merge_last, paired_planes

T = TypeVar("T")

IDENTITY = _core.Chain()


def run(job: Callable[..., T], arguments: tuple[Any, ...], *views: View) -> T:
    """Calls `job(*arguments, stream)` with the stream of the first view that is on a GPU.

    Arrays on other streams, or of a library that may reuse memory early, make the call wait.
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
    result = job(*arguments, leader.stream if leader else 0)
    if waits and leader:
        wait_for(leader)
    return result


def wait_for(view: View) -> None:
    """Fetches one element, which waits for the view's stream."""
    if view.size:
        element = view.parts()[0].laid_out((1,), (0,))
        fetched = HOST.new((1,), element.dtype)[1]
        options = copy_options(_core.Rounding.nearest)
        _core.resample(element.image(1), IDENTITY, fetched.image(1), options, view.stream or 0)


def copy_options(rounding: _core.Rounding) -> _core.Options:
    options = _core.Options()
    options.name(["nearest"] * MAX_RANK, [], "extend", "exact", "auto")
    options.rounding = rounding
    return options


def copy(source: View, target: View, rounding: _core.Rounding = _core.Rounding.nearest) -> None:
    """The shapes are equal. Integers saturate."""
    if target.size == 0:
        return
    on_host = source.stream is None and target.stream is None
    if on_host and np.can_cast(source.dtype, target.dtype):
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
            run(_core.resample, (images[0], IDENTITY, images[1], copy_options(rounding)), b, a)


def fill(target: View, value: float, rounding: _core.Rounding = _core.Rounding.nearest) -> None:
    """`target` is real."""
    constant = view_of(np.array(value, FLOAT64), "the fill value")
    copy(constant.laid_out(target.shape, (0,) * target.ndim), target, rounding)


def dense_copy(view: View, dtype: DType | None = None) -> View:
    duplicate = view.place.new(view.shape, view.dtype if dtype is None else dtype)[1]
    copy(view, duplicate)
    return duplicate


def apart_from(source: View, target: View) -> View:
    """For a job in several steps, of which one might overwrite what a later one reads."""
    return dense_copy(source) if source.may_overlap(target) else source


def to_host(view: View, dtype: DType) -> NDArray[Any]:
    """Always a dense copy."""
    array, host = HOST.new(view.shape, dtype)
    copy(view, host)
    return np.asarray(array)


def real_view(value: Array, name: str) -> View:
    """Of float32 or float64, which takes a copy of any other type."""
    view = view_of(value, name)
    if view.dtype is FLOAT32 or view.dtype is FLOAT64:
        return view
    if view.is_complex:
        raise ArgumentTypeError(f"{name} is complex; it must be real")
    return view if view.dtype in (FLOAT32, FLOAT64) else dense_copy(view, FLOAT64)


def table_of(points: View) -> View:
    """From (..., rank) to (count, rank)."""
    return points.flattened(1) or table_of(dense_copy(points))
