"""Caches the most common calls, whose time is mostly Python overhead. A repeated call skips the
parsing of its arguments."""

from typing import Any

from .. import _core
from .._arrays.repeats import UNKNOWN, Repeats, is_used_as_given, layout_of
from .._arrays.results import Result
from .._arrays.view import MAX_RANK, Array, Floats, KnownPlace, Shape, View
from ._modes import Sampling, options_of
from ._sampling import goes_in_double

POINTS, GRIDS = Repeats(), Repeats()


def options_if_direct(source: View, target: View, sampling: Sampling, cval: Any) -> Any:
    """The library's options if one job can use the arrays without copies, and otherwise None."""
    is_direct = (
        (type(cval) is float or (type(cval) is int and abs(cval) < 2**63))
        and source.ndim <= MAX_RANK
        and source.size * target.size > 0
        and not (source.is_complex or sampling.folds_ties or sampling.needs_padding(source, target))
        and not goes_in_double(source, target, sampling)
    )
    return (
        options_of(sampling._replace(cval=float(cval)), (True,) * source.ndim)
        if is_direct
        else None
    )


def again_at_points(arguments: Any, array: Array, coordinates: Array) -> Array:
    try:
        layout = layout_of(coordinates)
    except UNKNOWN:
        return None
    return POINTS.run(arguments, layout, array, None, coordinates)


def keep_at_points(
    arguments: tuple[Any, ...],
    given: tuple[Array, Array],
    views: tuple[View, View, View],
    result: Result,
    sampling: Sampling,
) -> None:
    """Caches a call of `map_coordinates`. The last of `arguments` is `cval`. `views` are of the
    input, the coordinates, and the coordinates as a (count, ndim) table."""
    (array, coordinates), (source, points, table) = given, views
    options, place = options_if_direct(source, result.view, sampling, arguments[-1]), source.place
    if not (
        options
        and isinstance(place, KnownPlace)
        and points.place is place
        and is_used_as_given(table, coordinates)
    ):
        return
    sample = _core.sample_repeating if sampling.mode.repeats else _core.sample
    image, listed, values = source.image(source.ndim), table.image(1), result.flat().image(1)
    address_of = place.address

    def job(address: int, to: int, where: Array, context: tuple[int, Any]) -> None:
        sample(image.at(address), listed.at(address_of(where)), values.at(to), options, context)

    layout: Any = type(coordinates), place.layout(coordinates)
    POINTS.keep(arguments, layout, (array, None), (source, result.view), job)


def moves_every_axis(matrix: Floats) -> bool:
    """Whether `matrix` is square and leaves no axis unchanged. Other calls are not cached, since
    `on_grid` rearranges their axes."""
    rows = matrix.tolist()
    return len(rows[0]) == len(rows) + 1 and not any(
        row[a] == 1 and row.count(0) == len(rows) and sum(abs(r[a]) for r in rows) == 1
        for a, row in enumerate(rows)
    )


def again_on_grid(
    array: Array, matrix: Floats, shape: Shape, sampling: Sampling, cval: Any
) -> Array:
    return GRIDS.run((shape, cval), sampling, array, None, matrix)


def keep_on_grid(array: Array, source: View, target: View, sampling: Sampling, cval: Any) -> None:
    options = options_if_direct(source, target, sampling, cval)
    if not options or sampling.mode.repeats:
        return
    image, output = source.image(source.ndim), target.image(target.ndim)

    def job(address: int, to: int, matrix: Floats, context: tuple[int, Any]) -> None:
        chain = _core.Affines(matrix).chain
        _core.resample(image.at(address), chain, output.at(to), options, context)

    GRIDS.keep((target.shape, cval), sampling, (array, None), (source, target), job)
