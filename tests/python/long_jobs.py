"""Runs long jobs while its parent sends SIGINT again and again, and prints those that it stops.

Signals that wait for a call's end run their handler once. So the handler raises only when it is run
twice at one instruction of the package, which shows that the compiled job itself looks for them.
"""

import os
import signal
import sys

import numpy as np

import texwarp
from texwarp import cv, ndimage

# Broadcast arrays and outputs that are never finished take next to no memory.
SMALL = np.random.default_rng(0).random((40, 40, 40), "f4")
LARGE = np.broadcast_to(SMALL.ravel()[:512], (512, 512, 512))
POINTS = np.broadcast_to(np.float32(7.3), (10**8, 3))
TURN = texwarp.Affine.rotation(0.3, axis=(1, 2, 3))
SLOW = {"kernel": "bspline5", "boundary": "mirror"}
SLOW_CV = {"flags": cv.INTER_LANCZOS4, "borderMode": cv.BORDER_WRAP}
# Few enough for NumPy to copy, so that only the fit can look for signals.
SHUFFLED = np.random.default_rng(0).permutation(4 * 10**6).astype(float)
TILT = [[1, 0.1, 0], [0.2, 1, 0]]


def simple_itk():
    import SimpleITK as sitk

    image, turn = sitk.GetImageFromArray(SMALL), sitk.Euler3DTransform((0, 0, 0), 0.1, 0.2, 0.3)
    spacing = [0.1] * 3
    texwarp.sitk.Resample(image, [400] * 3, turn, sitk.sitkBSpline5, outputSpacing=spacing)


def a_frame_in_the_queue():
    warper = cv.Warper.fromMatrix(TILT, (6000, 6000), **SLOW_CV)
    warper.submit(SMALL[0])
    try:
        warper.wait()
    finally:
        assert warper.pending() == 1


JOBS = {
    "resample": lambda: texwarp.resample(SMALL, TURN, LARGE.shape, **SLOW),
    "batch": lambda: texwarp.resample(
        np.broadcast_to(SMALL, (2000, *SMALL.shape)), TURN, batch_axis=0, **SLOW
    ),
    "resize": lambda: texwarp.resize(LARGE, (500, 500, 500), "lanczos5"),
    "Plan": lambda: texwarp.Plan(SMALL, TURN, LARGE.shape, **SLOW)(SMALL),
    "prefilter": lambda: texwarp.prefilter(LARGE, kernel="bspline5", dtype="f8"),
    "Interpolant": lambda: texwarp.Interpolant(LARGE, **SLOW),
    "points": lambda: texwarp.Interpolant(SMALL, **SLOW)(POINTS),
    "grid": lambda: texwarp.Interpolant(SMALL, **SLOW).resample(TURN, LARGE.shape),
    "transform_points": lambda: texwarp.transform_points(
        texwarp.BSplineDeformation(np.ones((12, 12, 12, 3))), POINTS[: 4 * 10**7]
    ),
    "map_coordinates": lambda: ndimage.map_coordinates(SMALL, POINTS.T, order=5, mode="wrap"),
    "any_rank": lambda: ndimage.shift(np.ones((7,) * 6), 0.3, order=5, mode="mirror"),
    "cv": lambda: cv.warpAffine(SMALL[0], TILT, (12000, 12000), **SLOW_CV),
    "Warper": a_frame_in_the_queue,
    "sitk": simple_itk,
    "CubicSpline": lambda: texwarp.CubicSpline(range(4), range(4), dtype="f4")(POINTS[:, :2]),
    "fit": lambda: texwarp.CubicSpline(SHUFFLED, SHUFFLED),
}
latest = None


def on_sigint(number, frame):
    global latest
    previous, latest = latest, (frame, frame.f_lasti)
    if previous == latest and frame.f_globals["__name__"].startswith("texwarp."):
        raise KeyboardInterrupt


if __name__ == "__main__":
    # With many cores, the jobs would need to be far larger.
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    signal.signal(signal.SIGINT, on_sigint)
    print("ready", flush=True)
    for name in sys.argv[1:]:
        try:
            JOBS[name]()
        except KeyboardInterrupt:
            print(name, flush=True)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
