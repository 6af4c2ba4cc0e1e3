"""texwarp's own calls refuse masked entries. The drop-ins read under the mask, like their peers."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import texwarp
from texwarp import cv, ndimage

# A call gets a function that it applies to one of its arrays, to add a mask or not.
Wrap = Callable[[Any], Any]

IMAGE = np.arange(48.0).reshape(6, 8) ** 2
POINTS = np.array([[0.5, 0.25], [3.0, 4.5]])
FIELD = np.full((6, 8, 2), 0.25)
MATRIX = np.array([[1.0, 0.125, 0.5], [0.0, 1.0, 0.25], [0.0, 0.0, 1.0]])
SHIFT = texwarp.Affine(MATRIX)
KNOTS, VALUES = np.arange(8.0), IMAGE[1]
MAP = np.full((2, 3), 0.5, np.float32)
# Both sides compute in double, on values of up to 2209.
ROUNDING = 1e-9


def masked(array: Any) -> Any:
    result = np.ma.masked_array(array, copy=True)
    result[(0,) * result.ndim] = np.ma.masked
    return result


def nothing_masked(array: Any) -> Any:
    return np.ma.masked_array(array, mask=False, copy=True)


class Variable:
    """Converts to a masked array, as a variable of a netCDF file does."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return self.array


def updated(array: Any) -> Any:
    function = texwarp.Interpolant(np.zeros_like(IMAGE))
    function.update(array)
    return function(POINTS)


PLAN = texwarp.Plan(IMAGE, SHIFT)
OWN_CALLS: dict[str, Callable[[Wrap], Any]] = {
    "resample": lambda m: texwarp.resample(m(IMAGE), SHIFT),
    "resize": lambda m: texwarp.resize(m(IMAGE), (4, 5)),
    "rows": lambda m: texwarp.resize([IMAGE[0], m(IMAGE[1])], (4, 5)),
    "__array__": lambda m: texwarp.resize(Variable(m(IMAGE)), (4, 5)),
    "out": lambda m: texwarp.resample(IMAGE, SHIFT, out=m(np.zeros_like(IMAGE))),
    "fill": lambda m: texwarp.resample(IMAGE, SHIFT, fill=m(np.ones(1))),
    "Interpolant": lambda m: texwarp.Interpolant(m(IMAGE))(POINTS),
    "points": lambda m: texwarp.Interpolant(IMAGE).gradient(m(POINTS)),
    "update": lambda m: updated(m(IMAGE)),
    "prefilter": lambda m: texwarp.prefilter(m(IMAGE)).values,
    "Plan": lambda m: PLAN(m(IMAGE)),
    "adjoint": lambda m: texwarp.adjoint(m(IMAGE), SHIFT, IMAGE.shape),
    "field": lambda m: texwarp.resample(IMAGE, texwarp.DisplacementField(m(FIELD))),
    "matrix": lambda m: texwarp.resample(IMAGE, texwarp.Projective(m(MATRIX))),
    "transform_points": lambda m: texwarp.transform_points(SHIFT, m(POINTS)),
    "Affine": lambda m: SHIFT(m(POINTS)),
    "SplineSet": lambda m: texwarp.SplineSet([(KNOTS, m(VALUES))])(POINTS),
    "queries": lambda m: texwarp.SplineSet([(KNOTS, VALUES)])(m(POINTS)),
}


def check_refuses_only_masked_entries(call: Callable[[Wrap], Any]) -> None:
    # The plain call comes first, so that the others find it in the cache of repeated calls.
    expected = call(np.array)
    np.testing.assert_array_equal(call(nothing_masked), expected)
    np.testing.assert_array_equal(call(np.ma.masked_array), expected)
    with pytest.raises(texwarp.Error, match=r"has masked entries.*\.filled\(np\.nan\)"):
        call(masked)


@pytest.mark.parametrize("name", OWN_CALLS)
def test_own_calls(name: str) -> None:
    check_refuses_only_masked_entries(OWN_CALLS[name])


def test_the_advice_keeps_the_hidden_value_out() -> None:
    row = np.ma.masked_equal([1.0] * 8 + [-999.0] + [1.0] * 8, -999)
    result = texwarp.resample(row.filled(np.nan), None)
    assert np.flatnonzero(np.isnan(result)).tolist() == [7, 8, 9]
    assert result[~np.isnan(result)] == pytest.approx(1)


@pytest.mark.parametrize("library", ["texwarp.io", "nibabel"])
@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_files(library: str, dtype: str, tmp_path: Path) -> None:
    io = pytest.importorskip("texwarp.io", exc_type=ImportError)
    make = (
        io.Scan.from_affine if library == "texwarp.io" else pytest.importorskip(library).Nifti1Image
    )
    volume, path = IMAGE.reshape(3, 4, 4).astype(dtype), tmp_path / "volume.nii"

    def written(wrap: Wrap) -> Any:
        path.unlink(missing_ok=True)
        io.write(path, make(wrap(volume), np.eye(4)))
        return io.read(path).array

    check_refuses_only_masked_entries(written)
    assert not path.exists()
    hidden = make(masked(volume), np.eye(4))
    with pytest.raises(texwarp.Error, match="masked entries"):
        io.resample(hidden)
    # Only the grid of a reference is read.
    assert io.resample(io.Scan.from_affine(volume, np.eye(4)), hidden).array.shape == volume.shape


@pytest.mark.parametrize("chunks", [None, 4, 8])
def test_dask(chunks: int | None) -> None:
    da = pytest.importorskip("dask.array")
    from texwarp import dask as lazy

    def held(array: Any) -> Any:
        return array if chunks is None else da.from_array(array, chunks)

    calls: list[Callable[[Wrap], Any]] = [
        lambda m: lazy.zoom(held(m(IMAGE)), 1).compute(),
        lambda m: lazy.zoom(held(m(IMAGE)), 2).compute(),
        lambda m: lazy.map_coordinates(held(m(IMAGE)), POINTS.T).compute(),
        lambda m: lazy.map_coordinates(IMAGE, held(m(POINTS.T))).compute(),
        lambda m: lazy.warp(IMAGE, held(m(np.moveaxis(FIELD, -1, 0)))).compute(),
    ]
    for call in calls:
        check_refuses_only_masked_entries(call)


def test_dask_with_a_small_part_of_a_large_chunk() -> None:
    da = pytest.importorskip("dask.array")
    from texwarp import dask as lazy

    def corner(wrap: Wrap) -> Any:
        whole = da.from_array(wrap(np.ones((512, 512))), -1)
        return lazy.affine_transform(whole, [0.5, 0.5], output_shape=(4, 4)).compute()

    check_refuses_only_masked_entries(corner)


@pytest.mark.parametrize(
    "call",
    [
        lambda n: n.zoom(masked(IMAGE), 1.5, mode="mirror"),
        lambda n: n.rotate(masked(IMAGE), 10),
        lambda n: n.shift(masked(IMAGE), 0.5, masked(IMAGE)),
        lambda n: n.affine_transform(masked(IMAGE), masked(MATRIX), output=masked(IMAGE)),
        lambda n: n.map_coordinates(masked(IMAGE), masked(POINTS.T)),
        lambda n: n.map_coordinates(Variable(masked(IMAGE)), list(masked(POINTS.T))),
        lambda n: n.shift(IMAGE, 1, cval=np.ma.masked),
        lambda n: n.spline_filter(masked(IMAGE)),
        lambda n: n.spline_filter1d(masked(IMAGE)),
    ],
)
@pytest.mark.filterwarnings("ignore:.*converting a masked element")
def test_ndimage_does_what_scipy_does(call: Callable[[Any], Any]) -> None:
    expected = call(pytest.importorskip("scipy.ndimage"))
    np.testing.assert_allclose(np.asarray(call(ndimage)), np.asarray(expected), atol=ROUNDING)


def test_cubic_spline_does_what_scipy_does() -> None:
    theirs = pytest.importorskip("scipy.interpolate").CubicSpline
    given = masked(KNOTS), masked(IMAGE.T)
    ends = (1, masked(np.ones(6))), "natural"
    found = texwarp.CubicSpline(*given, bc_type=ends)(masked(POINTS))
    assert type(found) is np.ndarray
    np.testing.assert_allclose(found, theirs(*given, bc_type=ends)(masked(POINTS)), atol=ROUNDING)


@pytest.mark.parametrize(
    "call",
    [
        lambda c: c.resize(masked(IMAGE), (4, 3)),
        lambda c: c.resize(IMAGE, (8, 6), masked(IMAGE)),
        lambda c: c.warpAffine(masked(IMAGE), masked(np.eye(2, 3)), (8, 6)),
        lambda c: c.remap(masked(IMAGE), masked(MAP), masked(MAP), 1, masked(np.ones((2, 3)))),
    ],
)
def test_cv_does_what_cv2_does(call: Callable[[Any], Any]) -> None:
    found, expected = call(cv), call(pytest.importorskip("cv2"))
    assert type(found) is type(expected)
    np.testing.assert_array_equal(np.ma.getmaskarray(found), np.ma.getmaskarray(expected))
    np.testing.assert_allclose(np.asarray(found), np.asarray(expected), atol=ROUNDING)


def test_the_check_does_not_import_masked_arrays() -> None:
    code = "import sys, texwarp; texwarp.resize([[1.0]], (2, 2)); print('numpy.ma' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
