"""A cache of parsed calls, so that a call that is repeated with new data skips the parsing."""

import marshal
from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

from .view import Array, KnownPlace, Shape, View

# A cached call. It takes the addresses of the input and the output, the values that may change
# between calls (such as a matrix), and the context that `transfer.run` would pass.
Job: TypeAlias = Callable[[int, int, Any, tuple[int, Any]], None]

MOST_KEPT = 256
# The exceptions that a lookup may raise for an unexpected argument. All count as cache misses.
UNKNOWN = KeyError, AttributeError, TypeError, ValueError, RuntimeError
SCALARS = frozenset({type(None), bool, int, float, str})
# Keyed by the array's exact type, since a subclass may behave differently.
LAYOUT_READERS: dict[type, Callable[[Array], Hashable]] = {}


def is_plain(value: Any) -> bool:
    if type(value) is dict:
        return all(map(is_plain, value.values()))
    if type(value) in (tuple, list):
        return SCALARS.issuperset(map(type, value)) or all(map(is_plain, value))
    return type(value) in SCALARS


def learn(place: KnownPlace) -> None:
    LAYOUT_READERS[place.kind] = place.layout


def layout_of(array: Array) -> tuple[Any, Hashable]:
    """The array's part of a cache key. Raises KeyError unless `learn` has seen its exact type."""
    return type(array), LAYOUT_READERS[type(array)](array)


def key_of(arguments: Any, others: Hashable, array: Array, out: Array) -> Hashable:
    # Unlike a tuple as a key, marshalled bytes tell 1 from 1.0 and from True, and can hold lists.
    spelled = marshal.dumps(arguments, 2)
    return spelled, others, layout_of(array), None if out is None else layout_of(out)


def is_used_as_given(view: View, array: Array) -> bool:
    place = view.place
    return (
        view.owner is array
        and isinstance(place, KnownPlace)
        and type(array) is place.kind
        and view.nominal == view.dtype
        and not view.is_complex
    )


class Repeats:
    """Cached jobs, keyed by `arguments`, `others` and the layouts of the input and output arrays.

    `arguments` are plain Python values (see `is_plain`), and `others` are immutable. The key must
    cover all that the job depends on, except the array data and the `numbers` passed to `run`.
    """

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[Job, KnownPlace, Shape, Any]] = {}

    def run(
        self, arguments: Any, others: Hashable, array: Array, out: Array, numbers: Any
    ) -> Array:
        """Runs the cached job and returns its result, or returns None if there is none."""
        try:
            job, place, shape, element = self._known[key_of(arguments, others, array, out)]
        except UNKNOWN:
            return None
        if out is None:
            out = place.empty_like(array, shape) if element is None else place.empty(shape, element)
        else:
            place.mark_written(out)
        job(place.address(array), place.address(out), numbers, (place.stream(), place.lend))
        return out

    def keep(
        self,
        arguments: Any,
        others: Hashable,
        given: tuple[Array, Array],
        views: tuple[View, View],
        job: Job,
    ) -> None:
        """Caches `job` after a successful call, if that call used its arrays without copies.
        `given` is the caller's input and `out`, and `views` are the views that were read and
        written."""
        (array, out), (source, result) = given, views
        place = source.place
        if (
            isinstance(place, KnownPlace)
            and result.place is place
            and is_used_as_given(source, array)
            and is_used_as_given(result, result.owner if out is None else out)
            and is_plain(arguments)
        ):
            if len(self._known) >= MOST_KEPT:
                self._known.clear()
            learn(place)
            element = None if result.dtype == source.dtype else result.dtype
            key = key_of(arguments, others, array, out)
            self._known[key] = job, place, result.shape, element
