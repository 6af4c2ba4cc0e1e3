"""FNIRT's fields and coefficients, beside fslpy and files that FSL wrote."""

import shutil
from pathlib import Path

import fsl
import nibabel
import numpy as np
import pytest
from fsl.data.image import Image
from fsl.transform import flirt, fnirt
from warps import assert_near, landed, placed, ras_points, save, save_ends, wobble

BY_FSL = Path(fsl.__path__[0]) / "tests/test_transform/testdata/nonlinear"
HANDS = pytest.mark.parametrize(("fixed_x", "moving_x"), [(2, 1.5), (-2, 1.5), (2, -1.5)])


def fsl_points(name, ras):
    return nibabel.affines.apply_affine(Image(name).getAffine("world", "fsl"), ras)


def save_field(kind, intent=2006, moving="moving.nii"):
    """Returns the RAS points that it leads to."""
    points = ras_points("fixed.nii")
    moved = points + wobble(points)
    values = fsl_points(moving, moved) - (kind == "relative") * fsl_points("fixed.nii", points)
    save("warp.nii", values, nibabel.load("fixed.nii").affine, intent)
    return moved


@HANDS
@pytest.mark.parametrize("kind", ["relative", "absolute"])
def test_a_field(texwarp, kind, fixed_x, moving_x):
    save_ends(fixed_x, moving_x)
    moved = save_field(kind)
    peer = fnirt.fromFnirt(
        fnirt.readFnirt("warp.nii", Image("moving.nii"), Image("fixed.nii"), kind), "voxel", "world"
    )
    assert_near(landed(texwarp, f"-t fsl-{kind}:warp.nii"), moved)
    assert_near(landed(texwarp, "-t warp.nii"), moved)
    voxels = np.moveaxis(np.indices(moved.shape[:3]), 0, -1).reshape(-1, 3)
    assert_near(peer.transform(voxels, "voxel", "world"), moved.reshape(-1, 3))


def test_a_field_without_an_intent_needs_its_prefix(texwarp):
    save_ends()
    moved = save_field("relative", intent=0)
    texwarp.fails("resample -i moving.nii -t warp.nii -o out.nii", "warp.nii", "fsl:", "mrtrix:")
    assert_near(landed(texwarp, "-t fsl:warp.nii"), moved)


def test_a_field_that_could_be_either_is_asked_about(texwarp):
    save_ends()
    fixed = nibabel.load("fixed.nii")
    save("warp.nii", 2 * fsl_points("fixed.nii", ras_points("fixed.nii")), fixed.affine, 2006)
    texwarp.fails("resample -i moving.nii -t warp.nii -o out.nii", "fsl-relative:", "fsl-absolute:")
    texwarp.fails("resample -i moving.nii -t lps:warp.nii -o out.nii", "convention is fsl")


@pytest.mark.parametrize("kind", ["relative", "absolute"])
@pytest.mark.parametrize("scale", [0.1, 0.3, 0.5, 0.8, 1.25, 1.8, 2, 2.3, 10])
def test_a_field_between_images_of_unlike_scale_is_never_misread(texwarp, kind, scale):
    shape, turn = (18, 20, 16), (0, 0, 0)
    save("fixed.nii", np.zeros(shape), placed(shape, (2, 2, 2.5), turn))
    save("moving.nii", np.zeros(shape), placed(shape, scale * np.array([2, 2, 2.5]), turn))
    points, moved = ras_points("fixed.nii"), ras_points("moving.nii")
    values = fsl_points("moving.nii", moved)
    values -= (kind == "relative") * fsl_points("fixed.nii", points)
    save("warp.nii", values, nibabel.load("fixed.nii").affine, 2006)
    line = "transform -r fixed.nii -i moving.nii -o field.nii -t "
    if 0.8 <= scale <= 1.25:
        texwarp(line + "warp.nii")
    else:
        texwarp.fails(line + "warp.nii", "warp.nii", "fsl-relative:", "fsl-absolute:")
        texwarp(line + f"fsl-{kind}:warp.nii")
    assert_near(points + [-1, -1, 1] * nibabel.load("field.nii").get_fdata()[..., 0, :], moved)


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("name", ["coefficientfield", "displacementfield"])
def test_files_of_fnirt(texwarp, name, flipped):
    source, reference = (nibabel.load(BY_FSL / f"{end}.nii.gz") for end in ("src", "ref"))
    field = nibabel.load(BY_FSL / "displacementfield.nii.gz").get_fdata()
    moved = fsl_points(BY_FSL / "ref.nii.gz", ras_points(BY_FSL / "ref.nii.gz")) + field
    expected = nibabel.affines.apply_affine(
        Image(BY_FSL / "src.nii.gz").getAffine("fsl", "world"), moved
    )
    # FSL's coordinates are the same whichever way x is stored.
    step = -1 if flipped else 1
    reference.slicer[::step].to_filename("fixed.nii")
    source.slicer[::step].to_filename("moving.nii")
    texwarp(f"transform -t {BY_FSL}/{name}.nii.gz -r fixed.nii -i moving.nii -o field.nii")
    found = ras_points("field.nii") + [-1, -1, 1] * nibabel.load("field.nii").get_fdata()[..., 0, :]
    assert_near(found[::step], expected)


def test_coefficients_need_their_reference(texwarp):
    save_ends()
    shutil.copy(BY_FSL / "coefficientfield.nii.gz", "coef.nii.gz")
    line = "resample -i moving.nii -t coef.nii.gz -o out.nii"
    texwarp.fails(line, "coef.nii.gz", "--reference", status=2)
    texwarp.fails(f"{line} -r fixed.nii", "18x54x23", "via:")
    image = nibabel.load("coef.nii.gz")
    for field, value, word in [
        ("intent_code", 2009, "cubic"),
        ("intent_code", 2016, "TOPUP"),
        ("qoffset_x", 4000, "cover"),
        ("intent_p2", np.nan, "cover"),
    ]:
        header = image.header.copy()
        header[field] = value
        nibabel.Nifti1Image(image.dataobj, None, header).to_filename("bad.nii")
        texwarp.fails("resample -i moving.nii -r fixed.nii -t bad.nii -o out.nii", "bad.nii", word)


@HANDS
def test_chains_through_an_image_in_between(texwarp, fixed_x, moving_x):
    save_ends(fixed_x, moving_x)
    between = placed((40, 44, 30), (1.5, 1.5, 2), (0, 0.2, 0))
    save("between.nii", np.zeros((40, 44, 30)), between)
    moved = save_field("relative", moving="between.nii")
    shift = nibabel.affines.from_matvec(np.eye(3) * 0.95, [1, -2, 3])
    np.savetxt("shift.txt", shift)
    np.savetxt(
        "premat.mat",
        flirt.toFlirt(
            np.linalg.inv(shift), Image("moving.nii"), Image("between.nii"), "world", "world"
        ),
    )
    expected = nibabel.affines.apply_affine(shift, moved)
    assert_near(landed(texwarp, "-t warp.nii -t fsl:premat.mat"), expected)
    assert_near(landed(texwarp, "-t warp.nii -t via:between.nii -t ras:shift.txt"), expected)
    texwarp.fails("resample -i moving.nii -t warp.nii -t ras:shift.txt -o out.nii", "via:")


def test_the_inverse_of_a_field(texwarp):
    save_ends(-2, 1.5)
    moved = save_field("relative").reshape(-1, 3)
    np.savetxt("moved.csv", moved, delimiter=",", header="r,a,s", comments="")
    texwarp("transform -t warp.nii --invert -r moving.nii --points moved.csv -o back.csv")
    back = np.loadtxt("back.csv", delimiter=",", skiprows=1)
    assert_near(back, ras_points("fixed.nii").reshape(-1, 3))
    texwarp.fails("transform -t warp.nii -r fixed.nii -o field.nii", "--input", status=2)
