"""The warps of AFNI, MRtrix and NiftyReg, beside what those tools or nitransforms make of them."""

from pathlib import Path

import nibabel
import nitransforms
import numpy as np
import pytest
from scipy import ndimage
from warps import TO_LPS, assert_near, landed, placed, ras_points, save, save_ends, tool, wobble


def save_afni(displacements, extension):
    image = save("warp.nii", displacements[..., None, :], nibabel.load("fixed.nii").affine)
    if extension:
        image.header.extensions.append(
            nibabel.nifti1.Nifti1Extension("afni", b"<AFNI_attributes/>")
        )
        image.to_filename("warp.nii")


@pytest.mark.parametrize("extension", [False, True])
def test_afni(texwarp, extension):
    save_ends(-2, 1.5, turn=(0, 0, 0))
    points = ras_points("fixed.nii")
    save_afni(wobble(points), extension)
    peer = nitransforms.nonlinear.DenseFieldTransform.from_filename("warp.nii", fmt="afni")
    expected = peer.map(points.reshape(-1, 3)).reshape(points.shape)
    assert_near(expected, points + TO_LPS * wobble(points))
    assert_near(landed(texwarp, "-t warp.nii" if extension else "-t afni:warp.nii"), expected)
    if not extension:
        texwarp.fails("resample -i moving.nii -t warp.nii -o out.nii", "afni:")


def test_on_oblique_grids_afnis_warp_means_what_its_matrix_does(texwarp):
    save_ends(turn=(0.02, 0.03, -0.04))
    save_afni(np.zeros((18, 20, 16, 3)) + np.array([1.5, -2, 0.5]), extension=True)
    Path("shift.aff12.1D").write_text("1 0 0 1.5 0 1 0 -2 0 0 1 0.5\n")
    expected = landed(texwarp, "-t shift.aff12.1D")
    assert abs(expected - ras_points("fixed.nii") - [-1.5, 2, 0.5]).max() > 1
    assert_near(landed(texwarp, "-t warp.nii"), expected)


def test_mrtrix(texwarp):
    save_ends(-2)
    points = ras_points("fixed.nii")
    save("moves.nii", wobble(points), nibabel.load("fixed.nii").affine)
    tool("warpconvert -quiet moves.nii displacement2deformation warp.nii")
    tool("mrtransform -quiet moving.nii -warp warp.nii -interp linear -reorient_fod no peer.nii")
    peer = nibabel.as_closest_canonical(nibabel.load("peer.nii")).get_fdata()[::-1]
    assert_near(landed(texwarp, "-t mrtrix:warp.nii"), peer)
    assert_near(landed(texwarp, "-t ras:moves.nii"), peer)
    tool("mrconvert -quiet warp.nii warp.mif")
    texwarp.fails("resample -i moving.nii -t warp.mif -o out.nii", "warp.mif", "mrconvert")


def save_niftyreg(values, affine, kind):
    image = save("warp.nii", values[..., None, :], affine, intent=1007)
    image.header["intent_name"], image.header["intent_p1"] = b"NREG_TRANS", kind
    image.to_filename("warp.nii")


def test_niftyreg_by_its_definition(texwarp):
    save_ends(-2)
    points, affine = ras_points("fixed.nii"), nibabel.load("fixed.nii").affine
    for kind, values in enumerate([points + wobble(points), wobble(points)]):
        save_niftyreg(values, affine, kind)
        assert_near(landed(texwarp, "-t warp.nii"), points + wobble(points))
    grid = placed((9, 9, 9), (10, 10, 10), (0.1, -0.05, 0.2))
    save("warp.nii", np.zeros((9, 9, 9)), grid)
    knots = ras_points("warp.nii") + np.random.default_rng(0).normal(size=(9, 9, 9, 3)) * 3
    save_niftyreg(knots, grid, 2)
    at = np.moveaxis(nibabel.affines.apply_affine(np.linalg.inv(grid), points), -1, 0)
    expected = [ndimage.map_coordinates(knots[..., c], at, prefilter=False) for c in range(3)]
    assert_near(landed(texwarp, "-t warp.nii"), np.stack(expected, -1))
    save_niftyreg(knots, grid, 5)
    texwarp.fails("resample -i moving.nii -t warp.nii -o out.nii", "reg_transform -def")


def test_niftyreg_itself(texwarp):
    save_ends(-2)
    for name, end in ("a.nii", "fixed.nii"), ("b.nii", "moving.nii"):
        points = ras_points(end)
        blobs = np.cos((points + (name == "b.nii") * wobble(points)) / 4).prod(-1)
        save(name, 100 * blobs, nibabel.load(end).affine)
    tool("reg_f3d -ref a.nii -flo b.nii -cpp cpp.nii -res r.nii -ln 1 -maxit 20 -voff")
    tool("reg_transform -ref a.nii -def cpp.nii def.nii")
    tool("reg_transform -ref a.nii -disp cpp.nii disp.nii")
    expected = nibabel.load("def.nii").get_fdata()[..., 0, :]
    assert abs(expected - ras_points("fixed.nii")).max() > 1
    for name in "cpp", "def", "disp":
        assert_near(landed(texwarp, f"-t {name}.nii"), expected)


@pytest.mark.parametrize("prefix", ["afni:", "mrtrix:", "niftyreg:", "fsl:"])
def test_a_warp_that_is_cut_off(texwarp, prefix):
    save_ends()
    save_afni(np.zeros((18, 20, 16, 3)), extension=False)
    Path("warp.nii").write_bytes(Path("warp.nii").read_bytes()[:9000])
    texwarp.fails(f"resample -i moving.nii -r fixed.nii -t {prefix}warp.nii -o out.nii", "warp.nii")
