"""Calls that come again with new data. Their arguments are taken apart only the first time."""

import marshal
from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

from .view import Array, KnownPlace, Shape, View

# Takes the addresses of the array and the output, the call's numbers, and a context as in `run`.
Job: TypeAlias = Callable[[int, int, Any, tuple[int, Any]], None]

MOST_KEPT = 256
# What an argument may raise that is not as those of a kept call.
UNKNOWN = KeyError, AttributeError, TypeError, ValueError, RuntimeError
SCALARS = frozenset({type(None), bool, int, float, str})
# By the exact type of an array, since a subclass may behave in any way.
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
    """Raises one of UNKNOWN for an array of a kind that has not been learnt."""
    return type(array), LAYOUT_READERS[type(array)](array)


def key_of(arguments: Any, others: Hashable, array: Array, out: Array) -> Hashable:
    # Unlike a tuple, its bytes tell 1 from 1.0 and from True, and it takes lists.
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
    """`arguments` are plain Python, and `others` are immutable. With the layouts of the arrays they
    must be all that a call's job depends on, but for its numbers."""

    def __init__(self) -> None:
        self._known: dict[Hashable, tuple[Job, KnownPlace, Shape, Any]] = {}

    def run(
        self, arguments: Any, others: Hashable, array: Array, out: Array, numbers: Any
    ) -> Array:
        """The result, or None if no such call has been kept."""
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
        """After a call has succeeded. `given` is its array and its `out`, and `views` is what it
        read and wrote."""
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
