"""The options of a job, and the type and the shape of its result."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypedDict, cast

import numpy as np

from . import _core
from ._arrays.places import dtype_of, view_of
from ._arrays.results import Result
from ._arrays.transfer import to_host
from ._arrays.view import FLOAT64, UINT8, Array, Place, Shape, View
from ._errors import ArgumentError, ArgumentTypeError, UnsupportedError
from ._geometry import Geometry
from .names import Boundary, Kernel, Outside, Precision, Rounding

Kernels: TypeAlias = Kernel | Sequence[Kernel]
Boundaries: TypeAlias = Boundary | Sequence[Boundary]
Listener: TypeAlias = Callable[[float], object] | None


class Options(TypedDict, total=False):
    """The keywords of `resample`, which `Interpolant` explains."""

    kernel: Kernels
    boundary: Boundaries | None
    outside: Outside | None
    fill: Array
    precision: Precision
    device: Any
    channel_axis: int | None
    extent: Array
    geometry: Geometry | None
    antialias: bool
    clip: bool
    argmax: bool
    prefilter: bool
    rounding: Rounding
    threads: int
    memory_budget: int
    batch_axis: int | None
    progress: Listener


class Settings(Options, total=False):
    """`Options`, plus those that only the package sets. `_core.Options` reads this dict
    directly."""

    antialias_above: float


def settings_of(options: Options) -> Settings:
    for name in options.keys() - Options.__optional_keys__:
        known = ", ".join(Options.__annotations__)
        raise ArgumentTypeError(f"unknown option '{name}'; choose from {known}")
    return cast(Settings, options)


def settings_among(arguments: dict[str, Any]) -> Settings:
    """Picks the options out of the `locals()` of a function that lists them in its signature."""
    return cast(Settings, {k: v for k, v in arguments.items() if k in Options.__optional_keys__})


def for_parts(settings: Settings, source: View, rank: int) -> list[_core.Options]:
    """The library's options for each of `source.parts()`. The caller must keep the function
    `progress` alive while they are used."""
    if isinstance(settings.get("fill", 0.0), float) and not source.is_complex:
        return [_core.Options(rank, settings)]
    fill = view_of(settings.get("fill", 0.0), "fill")
    if fill.is_complex and not source.is_complex:
        raise ArgumentTypeError("fill is complex, but the array is real")
    fills = [*(to_host(part, FLOAT64).ravel().tolist() for part in fill.parts()), 0.0]
    parts = len(source.parts())
    options = [_core.Options(rank, settings | {"fill": fills[n]}, n, parts) for n in range(parts)]
    if source.is_complex and options[0].compares_values:
        raise UnsupportedError("complex values have no order for clip, argmax or labels")
    return options


def result_type(settings: Settings, source: View, channels: int) -> Any:
    if not settings.get("argmax"):
        return source.nominal
    return UINT8 if channels <= 256 else np.dtype(np.int32)


def result_for(
    settings: Settings, place: Place, shape: Shape, default: Any, out: Array, dtype: Any
) -> Result:
    wanted = default if dtype is None else dtype_of(dtype, "dtype")
    if out is None and settings.get("outside") == "keep":
        raise ArgumentError("outside='keep' leaves parts of the output alone; give out")
    result = Result.new(place, shape, wanted) if out is None else Result.given(out, "out")
    if out is not None and dtype is not None and result.view.nominal != wanted:
        raise ArgumentError(f"out has the type {result.view.nominal}, but dtype is {dtype}")
    return result.checked(shape, default)
