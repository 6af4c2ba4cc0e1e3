"""Checks that an installed wheel is whole, needs nothing but NumPy, and resamples."""

import sys
from pathlib import Path

import numpy as np

import texwarp

package = Path(texwarp.__file__).resolve().parent
assert not package.match("lib/python/texwarp")
for name in ("py.typed", "_core.pyi"):
    assert (package / name).is_file(), name
assert Path(texwarp.get_include(), "texwarp/device.cuh").is_file()
assert texwarp.get_include().endswith(texwarp.__version__)

# A cubic B-spline reproduces a quadratic, far enough from the edges.
y, x = np.indices((60, 70))
moved = texwarp.resample(0.5 * x * x + 3.0 * y, texwarp.Affine.translation([0.25, 0.5]))
assert abs(moved[30, 35] - (0.5 * 35.5**2 + 3 * 30.25)) < 1e-9
assert texwarp.cv.resize(np.uint8([[0, 40]]), (4, 1)).tolist() == [[0, 10, 30, 40]]
assert not {"scipy", "cv2", "SimpleITK"} & sys.modules.keys()

maps = Path("/proc/self/maps").read_text().splitlines()
for library in {Path(line.split(maxsplit=5)[-1]) for line in maps if ".so" in line}:
    assert not library.name.lower().startswith(("libitk", "libopencv", "libcudart")), library
    assert library.parent == package or not library.name.startswith(("libtexwarp", "libhwy")), (
        library
    )
print(f"the wheel ran on {texwarp.path()}")
