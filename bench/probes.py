"""Checks a peer's output at a few places, against SciPy and NumPy in double on the host."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import ndimage

# A cut this far off changes a prefiltered value by less than 1e-7.
REACH = 14


def _around(volume: Any, point: Any) -> tuple[Any, Any]:
    """The samples near a point of a mirrored device array, and the point among them."""
    first = np.floor(point).astype(int) - REACH
    last = np.array(volume.shape) - 1
    lattice = first[:, None] + np.arange(2 * REACH + 2)
    folded = last[:, None] - abs(lattice % (2 * last[:, None]) - last[:, None])
    return volume[np.ix_(*folded)].get().astype(float), point - first


def spline_at(volume: Any, point: Any, order: int = 3, *, prefilter: bool = True) -> float:
    part, place = _around(volume, np.asarray(point, float))
    return float(ndimage.map_coordinates(part, place[:, None], order=order, prefilter=prefilter)[0])


def lanczos_at(volume: Any, point: Any) -> float:
    part, place = _around(volume, np.asarray(point, float))
    distance = place[:, None] - np.arange(len(part))
    weights = np.where(abs(distance) < 3, np.sinc(distance) * np.sinc(distance / 3), 0)
    return float(np.einsum("zyx,z,y,x", part, *(weights / weights.sum(1, keepdims=True))))


def largest_error(shape: tuple[int, ...], error_at: Callable[[Any], Any]) -> float:
    """`error_at` takes an index, as a tuple."""
    places = np.random.default_rng(3).integers(0, shape, (24, len(shape)))
    return float(np.max([abs(float(error_at(tuple(place.tolist())))) for place in places]))
