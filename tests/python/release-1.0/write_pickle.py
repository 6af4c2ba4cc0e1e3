"""Wrote format-1.pickle. It refuses to write again with any code but that of release 1.0.0."""

import pickle
import sys
from pathlib import Path

import numpy as np

import texwarp as tw

assert not hasattr(tw, "_arrays"), "put the package of release 1.0.0 on PYTHONPATH"
sys.path.insert(0, str(Path(__file__).parents[1]))
from test_promises import Labelled  # noqa: E402

here = Path(__file__).with_name("format-1.pickle")
cubes = [0, 1, 3, 4], np.array([0, 1, 27, 64])
stored = {
    "chain": [
        tw.Affine([[2, 1]]),
        tw.Projective([[2, 0], [0, 2]]),
        tw.DisplacementField(np.ones((2, 1)), tw.Geometry((2,), 10)),
        tw.BSplineDeformation(np.ones((1, 5)), tw.Geometry((5,), 4, -4), channel_axis=0),
        tw.CoordinateMap(np.arange(2.0, 12).reshape(10, 1)),
    ],
    "turn": tw.Affine.rotation(np.pi / 2, (1, 1, 1), axis=(1, 0, 0)),
    "subclass": Labelled("ct"),
    "slices": tw.SlicePositions([0, 2, 4]),
    "grid": tw.Geometry((3, 4), (2, 3), (1, 3), [[0, 1], [1, 0]]),
    "plane": tw.Geometry((3, 4), origin=(1, 2, 3), direction=[[0.6, 0], [0.8, 0], [0, 1]]),
    "coefficients": tw.prefilter([0.0, 6.0, 0.0]),
    "padded": tw.prefilter(
        np.float32([[[1, 2], [3, 4]], [[5, 6], [7, 8]]]),
        kernel=("linear", "bspline3"),
        boundary="constant",
        fill=[-1, -2],
        channel_axis=0,
        extent=[(0, 10), (0, 10)],
    ),
    "spline": tw.CubicSpline(*cubes, "not-a-knot", outside="clamp"),
    "complex spline": tw.CubicSpline(
        cubes[0], [1j * cubes[1]], ((1, 0), (1, 48j)), axis=1, extrapolate=False, fill=2j
    ),
    "splines": tw.SplineSet([([0, 1], [0, 10]), ([0, 1], [1, 3], "clamped")], [2, 0], dtype="f4"),
    "device": tw.DeviceInfo("cpu", "a processor", 1000),
}
here.write_bytes(pickle.dumps(stored, 4))
