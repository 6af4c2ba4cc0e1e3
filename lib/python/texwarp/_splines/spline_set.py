"""Many 1-D cubic splines in one table."""

import math
from collections.abc import Iterable, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._arrays.kinds import Given, Kind
from .._arrays.numbers import whole_number
from .._arrays.places import view_of
from .._arrays.results import Result
from .._arrays.transfer import fill_with, real_view, run, to_host
from .._arrays.view import ELEMENT_TYPES, Array, Floats
from .._device_value import DeviceValue
from .._errors import ArgumentError, ArgumentTypeError, Error
from .._outside_graphs import methods_outside_graphs
from .._pickles import Pickled
from . import arguments
from .arguments import End, Ends, Extrapolate
from .samplers import set_sampler


class Member(NamedTuple):
    x: Floats
    y: Floats
    bc_type: Ends


def member_of(member: Any, number: int, bc_type: Ends) -> tuple[Member, list[End]]:
    try:
        if not hasattr(member, "__len__") or len(member) not in (2, 3):
            raise ArgumentTypeError("it must be (x, y) or (x, y, bc_type)")
        bc_type = deepcopy(member[2] if len(member) == 3 else bc_type)
        ends = arguments.ends_of(bc_type)
        if any(np.iscomplexobj(derivative) for _, derivative in ends):
            raise ArgumentTypeError("the derivative in bc_type is complex; it must be real")
        x, y = arguments.curve_of(member[0], "x"), arguments.curve_of(member[1], "y")
        return Member(x, y, bc_type), ends
    except Error as error:
        raise type(error)(f"spline {number}: {error}") from None


def targets_of(targets: Array, count: int) -> list[int]:
    if targets is None:
        return list(range(count))
    view = view_of(targets, "targets")
    if view.shape != (count,) or (count and view.nominal.kind not in "iu"):
        raise ArgumentError(
            f"targets has the shape {view.shape} and the type {view.nominal}; "
            f"it must be an integer for each of the {count} splines"
        )
    return list(to_host(view, np.dtype(np.int64)).tolist())


@methods_outside_graphs
class SplineSet(Pickled):
    """Many real cubic splines, each with its own knots, that are evaluated in one kernel launch.

    Each of `splines` is `(x, y)` or `(x, y, bc_type)`. Spline `i` writes column `targets[i]` of
    the result, by default column `i`. The options are those of `CubicSpline`.

    >>> lines = SplineSet([([0, 1], [0, 10]), ([0, 2, 4], [5, 3, 1])], targets=[2, 0])
    >>> lines([0.5, 1.0])
    array([[ 4.5,  0. ,  5. ],
           [ 4. ,  0. , 10. ]])
    """

    def __init__(
        self,
        splines: Iterable[Sequence[Any]],
        targets: Array = None,
        *,
        bc_type: Ends = "natural",
        extrapolate: Extrapolate = None,
        outside: str | None = None,
        fill: Array = math.nan,
        dtype: Any = None,
        device: Any = "auto",
        threads: int = 0,
    ) -> None:
        if not np.iterable(splines):
            raise ArgumentTypeError(f"splines is {splines!r}; it must be a list of (x, y)")
        members = [member_of(member, number, bc_type) for number, member in enumerate(splines)]
        rule = arguments.outside_of(extrapolate, outside)
        self._extrapolate = [arguments.extrapolate_of(rule, ends) for _, ends in members]
        self._targets = tuple(targets_of(targets, len(members)))
        self._dtype = arguments.real_type_of(dtype)
        filling = arguments.fill_of(fill, is_complex=False).real
        placement = _core.Options(1, {"device": device, "threads": threads})
        self._native = _core.SplineSet(
            [arguments.image_of(member.x) for member, _ in members],
            [arguments.image_of(member.y) for member, _ in members],
            [arguments.native_ends(ends) for _, ends in members],
            self._targets,
            (rule, filling, ELEMENT_TYPES[self._dtype], placement),
        )
        self._given: dict[str, Any] = {"splines": [tuple(member) for member, _ in members]}
        self._given |= {"targets": self._targets, "extrapolate": extrapolate, "outside": outside}
        self._given |= {"fill": filling, "dtype": self._dtype.name}
        self._given |= {"device": str(device), "threads": threads}

    def __call__(
        self,
        x: Given[Kind] | float,
        nu: int = 0,
        extrapolate: Extrapolate = None,
        *,
        per_spline: bool = False,
        outside: str | None = None,
        out: Array = None,
    ) -> Kind:
        """Evaluates all splines, or their derivatives of order `nu`, at the points `x`.

        The result is the same kind of array as `x`, with the shape `(*x.shape, columns)`. With
        `per_spline`, spline `i` is evaluated at `x[..., i]`, and the columns replace that last
        axis. A column that no spline writes is 0 in a new result, and is left unchanged in `out`.
        `out` may have extra columns.
        """
        call = arguments.derivative_of(nu), arguments.outside_of(extrapolate, outside)
        queries = real_view(x, "x")
        if per_spline and queries.shape[-1:] != (len(self),):
            raise ArgumentError(
                f"x has the shape {queries.shape}; with per_spline it must be (..., {len(self)})"
            )
        leading = queries.shape[:-1] if per_spline else queries.shape
        if out is None:
            result = Result.new(queries.place, (*leading, self.columns), self._dtype)
            if self.columns > len(self):
                fill_with(0.0, result.view)
        else:
            result = Result.given(out, "out")
            result.checked((*leading, max([self.columns, *result.view.shape[-1:]])), self._dtype)
        queries, table = arguments.query_table(queries, int(bool(per_spline))), result.flat(1)
        run(self._native.sample, (queries.image(1), table.image(1), *call), table, queries)
        return result.finish()

    def sampler(self) -> DeviceValue:
        """Returns a sampler to pass to your own CUDA kernel. It keeps the splines' data alive.

        In the kernel it has `s(i, x)`, `s.derivative(i, x)`, `s.second_derivative(i, x)`,
        `s.target(i)` and `s.size()`.
        """
        return set_sampler(self._native, self._dtype)

    def __len__(self) -> int:
        return len(self._targets)

    @property
    def targets(self) -> tuple[int, ...]:
        return self._targets

    @property
    def columns(self) -> int:
        """The number of columns of a result, which is the largest target plus 1."""
        return self._native.columns()

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    def knots(self, spline: int) -> Floats:
        """The knots of one spline, in increasing order."""
        return np.frombuffer(self._native.knots(self._number(spline)))

    def coefficients(self, spline: int) -> Floats:
        """The polynomial coefficients of one spline, laid out as in `CubicSpline.c`."""
        return np.frombuffer(self._native.coefficients(self._number(spline))).reshape(4, -1)

    def to_ppoly(self, spline: int) -> Any:
        """Converts one spline to a `scipy.interpolate.PPoly`, as `CubicSpline.to_ppoly` does."""
        from scipy.interpolate import PPoly

        coefficients, knots = self.coefficients(spline), self.knots(spline)
        return PPoly(coefficients.copy(), knots.copy(), self._extrapolate[spline])

    def _number(self, spline: int) -> int:
        number = whole_number(spline, "spline")
        if not -len(self) <= number < len(self):
            raise ArgumentError(f"spline is {number}, but the set has {len(self)}")
        return number % len(self)

    def _arguments(self) -> dict[str, Any]:
        return self._given

    def __repr__(self) -> str:
        return f"<SplineSet of {len(self)} splines in {self.columns} columns>"
