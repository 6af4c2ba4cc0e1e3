"""`texwarp transform`, inverted warps, --modulate, and the preview over a reference."""

import csv
import re
from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image
from warps import (
    TO_LPS,
    assert_near,
    itk_field,
    landed,
    placed,
    ras_points,
    save,
    save_ends,
    wobble,
)

CHAIN = "-t warp.nii -t affine.tfm"


@pytest.fixture(autouse=True)
def peer(own_folder):
    """SimpleITK's form of CHAIN."""
    save_ends()
    grid = placed((30, 30, 30), (2.5, 2.5, 2.5), (0, 0.1, 0))
    save("warp.nii", np.zeros((30, 30, 30)), grid)
    save("warp.nii", wobble(ras_points("warp.nii"), 3)[..., None, :], grid, 1007)
    affine = sitk.AffineTransform([1.1, 0.1, 0, -0.1, 0.9, 0.05, 0, 0, 1.2], [1, -2, 0.5])
    sitk.WriteTransform(affine, "affine.tfm")
    field = sitk.DisplacementFieldTransform(sitk.ReadImage("warp.nii", sitk.sitkVectorFloat64))
    return sitk.CompositeTransform([affine, field])


def through(transform, ras):
    moved = [transform.TransformPoint(point) for point in (TO_LPS * ras).reshape(-1, 3).tolist()]
    return TO_LPS * np.reshape(moved, ras.shape)


@pytest.mark.parametrize("name", ["field.nii.gz", "field.nrrd", "field.mha"])
def test_a_chain_as_one_field(texwarp, peer, name):
    texwarp(f"transform {CHAIN} -r fixed.nii -o {name}")
    points = ras_points("fixed.nii")
    field = sitk.DisplacementFieldTransform(sitk.ReadImage(name, sitk.sitkVectorFloat64))
    assert_near(through(field, points), through(peer, points))
    assert_near(landed(texwarp, f"-t {name}"), through(peer, points))


def test_the_inverse(texwarp, peer):
    done = texwarp(f"transform {CHAIN} -r fixed.nii --invert -o back.nii")
    assert done.stderr == ""
    assert_near(through(peer, itk_field("back.nii")), ras_points("fixed.nii"))
    assert_near(landed(texwarp, "-t [affine.tfm,1] -t [warp.nii,1]"), itk_field("back.nii"))
    assert_near(landed(texwarp, "-t warp.nii -t [warp.nii,1]"), ras_points("fixed.nii"))


def test_the_jacobian(texwarp):
    texwarp(f"transform {CHAIN} -r warp.nii --jacobian j.nii -o field.nii")
    slopes = np.stack(np.gradient(itk_field("field.nii"), axis=(0, 1, 2)), -1)
    expected = np.linalg.det(slopes) / 2.5**3
    np.testing.assert_allclose(nibabel.load("j.nii").get_fdata(), expected, rtol=1e-4)


@pytest.mark.parametrize("kind", ["field", "function"])
def test_the_jacobian_of_a_step_that_is_solved_point_by_point(texwarp, kind):
    """Both shrink by 1.1. A thin-plate spline takes its parameters to its fixed parameters."""
    if kind == "field":
        points = ras_points("warp.nii")
        affine = nibabel.load("warp.nii").affine
        save("wide.nii", (0.1 * TO_LPS * points)[..., None, :], affine, 1007)
        chain, expected = "-t affine.tfm -t [wide.nii,1]", 1.2 * (0.99 + 0.01) / 1.1**3
    else:
        corners = 40.0 * np.array(list(np.ndindex(2, 2, 2))) - 20
        Path("tps.tfm").write_text(
            "#Insight Transform File V1.0\nTransform: ThinPlateSplineKernelTransform_double_3_3\n"
            f"Parameters: {' '.join(map(str, 1.1 * corners.ravel()))}\n"
            f"FixedParameters: {' '.join(map(str, corners.ravel()))}\n"
        )
        chain, expected = "-t tps.tfm", 1.1**-3
    grid = "fixed.nii" if kind == "field" else "warp.nii"
    assert texwarp(f"transform {chain} -r {grid} --jacobian j.nii").stderr == ""
    np.testing.assert_allclose(nibabel.load("j.nii").get_fdata(), expected, rtol=1e-4)


def test_an_inverse_modulates_rightly_up_to_the_edge_of_its_field(texwarp):
    points, affine = ras_points("warp.nii"), nibabel.load("warp.nii").affine
    save("narrow.nii", (-0.2 * TO_LPS * points)[..., None, :], affine, 1007)
    save("ones.nii", np.ones((60, 60, 60)), placed((60, 60, 60), (2, 2, 2)))
    texwarp("resample -i ones.nii -r warp.nii -t [narrow.nii,1] --modulate -o out.nii")
    found = nibabel.load("out.nii").get_fdata()
    np.testing.assert_allclose(found[3:-3, 3:-3, 3:-3], 0.8**-3, rtol=1e-4)
    assert found.min() > 0.999 and found.max() < 0.8**-3 + 1e-3


def test_a_planar_transform_without_an_image(texwarp):
    sitk.WriteTransform(sitk.TranslationTransform(2, (1, 2)), "flat.tfm")
    texwarp.fails("transform -t flat.tfm -o flat.mat", "is not given")
    Image.new("L", (8, 8)).save("flat.png")
    np.savetxt("four.txt", nibabel.affines.from_matvec(np.diag([2, 3, 1]), [4, 5, 0]))
    texwarp("transform -t lps:four.txt -r flat.png -o four.tfm")
    assert_near(sitk.ReadTransform("four.tfm").TransformPoint((1, 1)), (6, 8))


def test_it_says_where_a_warp_folds(texwarp):
    warp, points = nibabel.load("warp.nii"), ras_points("warp.nii")
    bump = 14 * np.exp(-((points - [5, 10, -10]) ** 2).sum(-1) / 50)
    save("fold.nii", (bump[..., None] * [0, 0, 1])[..., None, :], warp.affine, 1007)
    for line in (
        "transform -t fold.nii -r warp.nii --invert -o back.nii",
        "transform -t fold.nii -r warp.nii --jacobian j.nii",
        "transform -t [warp.nii,1] -t warp.nii -t fold.nii -r warp.nii --jacobian j.nii",
        "resample -i moving.nii -r fixed.nii -t [fold.nii,1] -o out.nii",
    ):
        place = re.search(r"folds at \d+ of 27000 .* worst at (.*) \(LPS", texwarp(line).stderr)[1]
        assert_near(np.array(place.split(","), float), [-5, -10, -5], 2.5)


def test_points_both_ways_keep_their_table(texwarp, peer):
    Path("p.csv").write_text("name;x (cm);y (cm);z (cm);note\n=a;1,0;-0,5;0,2;first\nb;0;0;1,5;\n")
    rows = list(csv.reader(texwarp(f"transform {CHAIN} --points p.csv").stdout.splitlines()))
    assert [rows[0], rows[1][::4]] == [
        ["name", "x (cm)", "y (cm)", "z (cm)", "note"],
        ["'=a", "first"],
    ]
    expected = [peer.TransformPoint(p) for p in [(10, -5, 2), (0, 0, 15)]]
    assert_near(10 * np.array([row[1:4] for row in rows[1:]], float), expected)
    texwarp(f"transform {CHAIN} --points p.csv -o there.tsv")
    back = texwarp(f"transform {CHAIN} --invert --points there.tsv").stdout.splitlines()
    assert_near(np.array(back[1].split(",")[1:4], float), [1, -0.5, 0.2], 1e-7)


def test_points_whose_axes_only_a_comment_names(texwarp, peer):
    Path("p.fcsv").write_text("# CoordinateSystem = RAS\n# columns = id,x,y,z\nF1,3,4,5\n")
    names, row = texwarp(f"transform {CHAIN} --points p.fcsv").stdout.splitlines()
    assert names == "id,r,a,s"
    assert_near(np.array(row.split(",")[1:], float), through(peer, np.array([3.0, 4, 5])))


def test_matrices_become_one_of_itk(texwarp):
    np.savetxt("m.txt", nibabel.affines.from_matvec(np.eye(3) * 2, [1, 2, 3]))
    texwarp("transform -t ras:m.txt -t [affine.tfm,1] -o both.mat")
    expected = sitk.ReadTransform("affine.tfm").GetInverse().TransformPoint((1, 0, 5))
    assert_near(sitk.ReadTransform("both.mat").TransformPoint((1, 1, 1)), expected)


@pytest.mark.parametrize(
    ("line", "word", "status"),
    [
        ("-r fixed.nii -o f.nii", "--transform", 2),
        (CHAIN, "at least one", 2),
        (f"{CHAIN} -o f.nii", "--reference", 2),
        (f"{CHAIN} -o f.csv", "f.csv", 2),
        (f"{CHAIN} -r fixed.nii -o f.nii --jacobian f.nii", "overwrite", 2),
        (f"{CHAIN} -r fixed.nii -o warp.nii", "reads", 1),
        (f"{CHAIN} -r fixed.nii --jacobian j.nii -o f.mat", "no matrix", 1),
        ("-t affine.tfm -o affine.tfm", "reads", 1),
        (f"{CHAIN} --points p.csv -o moved.fcsv", "table", 2),
        (f"{CHAIN} -r fixed.nii -o f.mgz", "displacement field", 2),
    ],
)
def test_refusals(texwarp, line, word, status):
    texwarp.fails(f"transform {line}", word, status=status)


def test_modulation_keeps_the_total(texwarp):
    points = ras_points("moving.nii")
    density = np.rint(1000 * np.exp(-(points**2).sum(-1) / 60)).astype("i2")
    nibabel.Nifti1Image(density, nibabel.load("moving.nii").affine).to_filename("density.nii")
    total = density.sum() * 1.5 * 1.7 * 2
    line = f"resample -i density.nii -r warp.nii {CHAIN} -o out.nii"
    texwarp(line)
    assert nibabel.load("out.nii").get_fdata().sum() * 2.5**3 < 0.9 * total
    texwarp(f"{line} --modulate")
    assert nibabel.load("out.nii").get_data_dtype() == "f4"
    assert nibabel.load("out.nii").get_fdata().sum() * 2.5**3 == pytest.approx(total, rel=2e-3)
    texwarp("resample -i fixed.nii -r moving.nii -t affine.tfm --modulate -f -7 -o out.nii")
    assert set(np.unique(nibabel.load("out.nii").get_fdata())) == {-7, 0}
    save("labels.nii", density > 10, np.eye(4), 1002)
    texwarp.fails("resample -i labels.nii --modulate -o out.nii", "labels", status=2)


def test_the_preview_shows_both_images(texwarp):
    affine, x = np.diag([-1.0, -1, 1, 1]), np.indices((60, 60, 60))[0]
    noise = np.random.default_rng(0).random(x.shape) / 10
    save("dark_left.nii", x + noise, affine)
    save("dark_right.nii", 59 - x + noise, affine)
    save("labels.nii", (abs(np.indices(x.shape) - 29.5).max(0) < 15) * 3, affine)

    def axial_panels(image):
        texwarp(f"resample -i {image} -r dark_right.nii -o out.nii --preview p.png")
        picture = np.asarray(Image.open("p.png").convert("RGB"), int)
        return picture[32:452, 12:432], picture[484:904, 12:432]

    alone, both = axial_panels("dark_left.nii")
    assert alone[10, 10, 0] < 20 and alone[45, 10, 0] < 20
    assert both[10, 10, 0] < 20 and both[45, 10, 0] > 235 and both[10, 395, 0] < 20
    alone, both = axial_panels("labels.nii")
    coloured = np.ptp(both[150], axis=-1) > 30
    assert np.flatnonzero(coloured).tolist() == [105, 314]
    assert (alone[150, 200] == both[150, 105]).all()
