"""The flags that shape the grid: --fit, --size with auto, --input-spacing and --deskew."""

import re
from pathlib import Path

import cv2
import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from PIL import Image
from scipy import ndimage
from warps import placed, ras_points, save, wobble

NOISE = np.random.default_rng(0).random((9, 20, 24), "f4")


@pytest.mark.parametrize(
    ("size", "expected"), [("60,auto", (60, 45)), ("auto,10", (13, 10)), ("1,auto", (1, 1))]
)
def test_auto_keeps_the_aspect(texwarp, size, expected):
    Image.new("L", (40, 30)).save("in.png")
    texwarp(f"resample -i in.png --size {size} -o out.png")
    assert Image.open("out.png").size == expected


def test_a_fitted_grid_follows_a_shift_exactly(texwarp):
    save("in.nii", NOISE, np.diag([2.0, 2, 3, 1]))
    sitk.WriteTransform(sitk.TranslationTransform(3, (40, -60, 9)), "far.tfm")
    texwarp("resample -i in.nii -t far.tfm --fit -o out.nii")
    found = nibabel.load("out.nii")
    np.testing.assert_array_equal(found.get_fdata(), NOISE)
    np.testing.assert_allclose(found.affine[:3, 3], [40, -60, -9])


@pytest.mark.parametrize("flags", ["-t turn.tfm", "-t warp.nii -t turn.tfm", ""])
def test_a_fitted_grid_holds_everything_and_little_more(texwarp, flags):
    save("in.nii", np.ones((20, 24, 16)), placed((20, 24, 16), (1, 1, 1.5), (0.2, 0, 0)))
    sitk.WriteTransform(sitk.Euler3DTransform((0, 0, 0), 0.3, 0.2, 0.7, (9, 0, 2)), "turn.tfm")
    grid = placed((70, 70, 70), (1, 1, 1))
    save("warp.nii", np.zeros((70, 70, 70)), grid)
    save("warp.nii", wobble(ras_points("warp.nii"))[..., None, :], grid, 1007)
    texwarp(f"resample -i in.nii -r warp.nii {flags} -n linear -o wide.nii")
    texwarp(f"resample -i in.nii -r warp.nii {flags} -n linear --fit -o out.nii")
    values = nibabel.load("out.nii").get_fdata()
    assert np.count_nonzero(values) == np.count_nonzero(nibabel.load("wide.nii").dataobj) > 11000
    inside = np.argwhere(values)
    assert inside.min(0).max() <= 2 and (values.shape - inside.max(0)).max() <= 3


def test_a_finer_fitted_grid_reaches_the_outer_faces(texwarp):
    Image.new("L", (40, 30), 9).save("in.png")
    texwarp("resample -i in.png --homography 4,0,1.5,0,4,1.5,0,0,1 --fit -o out.png")
    np.testing.assert_array_equal(Image.open("out.png"), np.full((120, 160), 9))


@pytest.mark.parametrize("letters", ["RAS", "ASR", "SLP"])
def test_a_turn_is_fitted_in_any_orientation(texwarp, letters):
    save("in.nii", NOISE, np.eye(4))
    texwarp(f"resample -i in.nii --rotate 90 --fit --orient {letters} -o out.nii")
    assert nibabel.load("out.nii").get_fdata().sum() == pytest.approx(NOISE.sum())


def test_what_no_grid_can_hold_gets_a_warning(texwarp):
    save("in.nii", NOISE, np.eye(4))
    save("shift.nii", np.full((*NOISE.shape, 1, 3), [0, 0, 6]), np.eye(4), 1007)
    warning = texwarp("resample -i in.nii -t shift.nii --fit -o out.nii").stderr
    assert int(re.search(r"about (\d+)% of it", warning)[1]) == pytest.approx(100 * 6 / 24, abs=1)


def test_a_fitted_homography_is_opencvs_on_a_shifted_canvas(texwarp):
    picture = ndimage.gaussian_filter(NOISE[0], 2)
    tifffile.imwrite("in.tif", picture)
    matrix = np.array([[1.5, 0.4, -20.3], [-0.3, 1.2, 5.6], [0.004, 0.002, 1]])
    np.savetxt("h.txt", matrix)
    texwarp("resample -i in.tif --homography h.txt --fit -n linear --outside extend -o out.tif")
    corners = cv2.perspectiveTransform(
        np.float64([[[0, 0], [24, 0], [0, 20], [24, 20]]]) - 0.5, matrix
    )[0]
    low, high = np.ceil(corners.min(0)), np.floor(corners.max(0))
    shifted = nibabel.affines.from_matvec(np.eye(2), -low) @ matrix
    size = tuple(map(int, high - low + 1))
    expected = cv2.warpPerspective(picture, shifted, size, borderValue=np.nan)
    found, known = tifffile.imread("out.tif"), np.isfinite(expected)
    assert found.shape == size[::-1] and known.mean() > 0.4
    np.testing.assert_allclose(found[known], expected[known], atol=1e-5)
    texwarp.fails("resample -i in.tif --homography 1,0,0,0,1,0,-0.1,0,1 --fit -o o.tif", "horizon")


@pytest.mark.parametrize(("degrees", "axis"), [(31.8, "y"), (45, "x"), (148.2, "y")])
def test_deskewing_shifts_each_plane_and_blends_none(texwarp, degrees, axis):
    tifffile.imwrite(
        "in.tif",
        NOISE,
        imagej=True,
        resolution=(10, 10),
        metadata={"axes": "ZYX", "unit": "um", "spacing": 0.4},
    )
    texwarp(f"resample -i in.tif --deskew {degrees} --deskew-axis {axis} -f nan -o out.tif")
    found, along = tifffile.imread("out.tif"), "yx".index(axis)
    shifts = np.arange(9) * 4 * np.cos(np.radians(degrees))
    shifts -= np.floor(shifts.min())
    assert found.shape[1 + along] == NOISE.shape[1 + along] + np.ceil(shifts.max())
    for plane, stored, shift in zip(found, NOISE, shifts, strict=True):
        offset = -shift * np.eye(2)[along]
        expected = ndimage.affine_transform(stored, np.eye(2), offset, plane.shape, mode="mirror")
        known = np.isfinite(plane)
        assert known.sum() == stored.size
        np.testing.assert_allclose(plane[known], expected[known], atol=1e-5)
    with tifffile.TiffFile("out.tif") as file:
        assert file.imagej_metadata["spacing"] == pytest.approx(0.4 * np.sin(np.radians(degrees)))


@pytest.mark.parametrize("name", ["out.tif", "out.ome.tif"])
@pytest.mark.parametrize("kind", [{}, {"imagej": True}, {"ome": True}])
def test_a_tiff_keeps_the_spacing_that_it_was_given(texwarp, kind, name):
    tifffile.imwrite("in.tif", NOISE, metadata={"axes": "ZYX"}, **kind)
    texwarp(f"resample -i in.tif --deskew 30 --input-spacing 1e-4,1e-4,3e-4 -o {name}")
    texwarp(f"resample -i {name} -o out.nrrd")
    assert sitk.ReadImage("out.nrrd").GetSpacing() == pytest.approx([1e-4, 1e-4, 1.5e-4])


def test_a_step_is_not_invented(texwarp):
    sizes = {"axes": "ZYX", "PhysicalSizeX": 0.1, "PhysicalSizeY": 0.1}
    tifffile.imwrite("in.tif", NOISE, ome=True, metadata=sizes)
    texwarp.fails("resample -i in.tif --deskew 30 -o out.tif", "--input-spacing")


def test_a_plain_stack_needs_its_spacing(texwarp):
    tifffile.imwrite("in.tif", NOISE, photometric="minisblack")
    texwarp.fails("resample -i in.tif --deskew 60 -o out.nii", "--input-spacing")
    texwarp("resample -i in.tif --deskew 60 --input-spacing 1,1,4 -o out.nii")
    found = nibabel.load("out.nii")
    assert found.header.get_zooms() == pytest.approx([1, 1, 12**0.5])
    np.testing.assert_allclose(found.get_fdata()[:, 6:26, 3].T, NOISE[3], atol=1e-6)
    texwarp("resample -i in.tif --input-spacing 1,1,4 --spacing 1 -o out.nii")
    assert nibabel.load("out.nii").shape == (24, 20, 36)


@pytest.mark.parametrize(
    ("flags", "word"),
    [
        ("--size auto", "needs a number"),
        ("--fit", "needs --rotate"),
        ("-t in.tfm --fit --size 9", "--size"),
        ("--deskew 180", "angle"),
        ("--deskew-axis x", "needs --deskew"),
        ("--deskew 30 --spacing 1", "afterwards"),
    ],
)
def test_bad_usage(texwarp, flags, word):
    Path("in.tfm").touch()
    save("in.nii", NOISE, np.eye(4))
    texwarp.fails(f"resample -i in.nii {flags} -o out.nii", word, status=2)
