"""The kernels and boundaries from their definitions, in double."""

from typing import Any

import numpy as np

POLE = np.sqrt(3) - 2
# In samples. The cubic prefilter's tail is under 1e-13 past its radius.
RADII = {"keys": 2, "catmull-rom": 2, "lanczos3": 3, "bspline3": 24}


def cubic_bspline(distance: Any) -> Any:
    x = abs(distance)
    return (np.maximum(2 - x, 0) ** 3 - 4 * np.maximum(1 - x, 0) ** 3) / 6


def _keys(x: Any, a: float) -> Any:
    outer = a * (x - 1) * (x - 2) ** 2
    return np.where(x < 1, (a + 2) * x**3 - (a + 3) * x**2 + 1, np.where(x < 2, outer, 0))


def _cardinal_spline(distance: Any, stretch: float) -> Any:
    """The B-spline convolved with its prefilter, whose taps are sqrt(3) POLE^|k|."""
    radius = int(np.ceil(2 * stretch))
    knots = np.floor(distance)[..., None] + np.arange(1 - radius, radius + 1)
    return (
        np.sqrt(3) * POLE ** abs(knots) * cubic_bspline((distance[..., None] - knots) / stretch)
    ).sum(-1)


def _weights(kernel: str, distance: Any, stretch: float) -> Any:
    x = abs(distance) / stretch
    match kernel:
        case "nearest":
            return np.floor(distance + 0.5 + 1e-9) == 0
        case "linear" | "label":
            return np.maximum(1 - x, 0)
        case "area":
            return np.clip((stretch + 1) / 2 - abs(distance), 0, 1)
        case "keys" | "catmull-rom":
            return _keys(x, -0.75 if kernel == "keys" else -0.5)
        case "lanczos3":
            return np.sinc(x) * np.sinc(x / 3) * (x < 3)
        case "control points":
            return cubic_bspline(x)
        case "bspline3":
            return _cardinal_spline(distance, stretch)
    raise ValueError(f"the reference has no kernel '{kernel}'")


def taps(kernel: str, positions: Any, stretch: float = 1.0) -> tuple[Any, Any]:
    """The indices and the weights along one axis, each as (positions, taps)."""
    radius = int(np.ceil(RADII.get(kernel, 2) * stretch))
    lattice = np.floor(positions).astype(int)[:, None] + np.arange(1 - radius, radius + 1)
    weights = _weights(kernel, positions[:, None] - lattice, stretch)
    return lattice, weights / weights.sum(1, keepdims=True)


def folded(lattice: Any, length: int, boundary: str) -> Any:
    """Under "constant" it clamps, and the caller drops the taps that lay outside."""
    match boundary:
        case "mirror":
            return length - 1 - abs(lattice % (2 * length - 2) - (length - 1))
        case "reflect":
            return np.minimum(lattice % (2 * length), (-1 - lattice) % (2 * length))
        case "wrap":
            return lattice % length
    return np.clip(lattice, 0, length - 1)
