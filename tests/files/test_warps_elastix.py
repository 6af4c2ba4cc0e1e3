"""elastix's parameter files, beside transformix."""

import shutil
from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
from scipy.spatial.transform import Rotation
from warps import assert_near, itk_field, landed, ras_points, save, save_ends, tool, wobble

RANDOM = np.random.default_rng(0)
CENTRE = {"CenterOfRotationPoint": [3, -4, 5]}
SPLINE = {
    "Transform": "BSplineTransform",
    "TransformParameters": RANDOM.normal(size=3 * 9 * 8 * 10) * 2,
    "GridSize": [9, 8, 10],
    "GridIndex": [0, 0, 0],
    "GridSpacing": [14, 16, 12],
    "GridOrigin": [-45, -68, -52],
    "GridDirection": Rotation.from_rotvec([0.05, 0, 0.2]).as_matrix().T.ravel(),
}
EULER = {"Transform": "EulerTransform", "TransformParameters": [0.1, -0.2, 0.15, 1, 2, 3], **CENTRE}
KINDS = {
    "translation": {"Transform": "TranslationTransform", "TransformParameters": [1, -2, 3]},
    "euler": EULER,
    "euler_zyx": EULER | {"ComputeZYX": "true"},
    "affine": EULER
    | {
        "Transform": "AffineTransform",
        "TransformParameters": [*(np.eye(3).ravel() + RANDOM.normal(size=9) * 0.05), 1, 2, 3],
    },
    "spline": SPLINE,
    "quadratic": SPLINE | {"BSplineTransformSplineOrder": 2},
    "recursive": SPLINE | {"Transform": "RecursiveBSplineTransform"},
}


def write(name, own):
    fixed = sitk.ReadImage("fixed.nii")
    entries = {
        "NumberOfParameters": len(own["TransformParameters"]),
        "InitialTransformParametersFileName": "NoInitialTransform",
        "HowToCombineTransforms": "Compose",
        "FixedImageDimension": 3,
        "MovingImageDimension": 3,
        "Size": fixed.GetSize(),
        "Spacing": fixed.GetSpacing(),
        "Origin": fixed.GetOrigin(),
        "Direction": np.reshape(fixed.GetDirection(), (3, 3)).T.ravel(),
        "UseDirectionCosines": "true",
        "ResultImageFormat": "nii",
    } | own
    lines = ["// Written for a test"]
    for key, value in entries.items():
        words = f'"{value}"' if isinstance(value, str) else " ".join(map(str, np.ravel(value)))
        lines.append(f"({key} {words})")
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("\n".join(lines) + "\n")


def by_transformix(name):
    tool(f"transformix -def all -tp {name} -out . -threads 1")
    return itk_field("deformationField.nii")


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind(texwarp, kind):
    save_ends(-2)
    write("T.txt", KINDS[kind])
    assert_near(landed(texwarp, "-t T.txt"), by_transformix("T.txt"))


def test_a_similarity(texwarp):
    """Debian's transformix lacks this kind. It has the parameters of ITK's."""
    save_ends()
    parameters = [0.1, 0, 0.05, 1, 2, 3, 0.9]
    write("T.txt", CENTRE | {"Transform": "SimilarityTransform", "TransformParameters": parameters})
    peer = sitk.Similarity3DTransform()
    peer.SetCenter(CENTRE["CenterOfRotationPoint"])
    peer.SetParameters(parameters)
    sitk.WriteTransform(peer, "T.tfm")
    assert_near(landed(texwarp, "-t T.txt"), landed(texwarp, "-t T.tfm"))


@pytest.mark.parametrize("how", ["Compose", "Add"])
def test_initial_transforms_in_a_folder_that_has_moved(texwarp, how):
    save_ends()
    write("rigid/T.0.txt", EULER)
    write("run/T.0.txt", KINDS["affine"] | {"InitialTransformParametersFileName": "rigid/T.0.txt"})
    initial = {"InitialTransformParametersFileName": "./run/T.0.txt", "HowToCombineTransforms": how}
    write("run/T.1.txt", SPLINE | initial)
    expected = by_transformix("run/T.1.txt")
    assert_near(landed(texwarp, "-t run/T.1.txt"), expected)
    shutil.move("run", "elsewhere")
    assert_near(landed(texwarp, "-t elastix:elsewhere/T.1.txt"), expected)
    shutil.rmtree("rigid")
    texwarp.fails("resample -i moving.nii -t elsewhere/T.1.txt -o out.nii", "rigid/T.0.txt")


def test_a_copied_folder_whose_original_was_used_again(texwarp):
    save_ends()
    write("run/T.0.txt", EULER)
    initial = {"InitialTransformParametersFileName": str(Path("run/T.0.txt").resolve())}
    write("run/T.1.txt", SPLINE | initial)
    shutil.copytree("run", "kept")
    assert_near(landed(texwarp, "-t kept/T.1.txt"), by_transformix("run/T.1.txt"))
    write("run/T.0.txt", KINDS["affine"])
    texwarp.fails("resample -i moving.nii -t kept/T.1.txt -o out.nii", "kept/T.0.txt")


def test_the_files_that_it_names_are_never_replaced(texwarp):
    save_ends()
    write("T.0.txt", EULER)
    write("T.1.txt", KINDS["affine"] | {"InitialTransformParametersFileName": "T.0.txt"})
    texwarp.fails("transform -t T.1.txt -o T.0.txt", "reads")
    texwarp("transform -t T.1.txt -r fixed.nii -o field.nii")
    field = {"DeformationFieldFileName": "field.nii", "DeformationFieldInterpolationOrder": 1}
    write("F.txt", field | {"Transform": "DeformationFieldTransform", "TransformParameters": [0]})
    texwarp.fails("resample -i moving.nii -t F.txt -o field.nii", "reads")


def test_a_real_registration_and_its_inverse(texwarp):
    save_ends()
    for name, end in ("a.nii", "fixed.nii"), ("b.nii", "moving.nii"):
        points = ras_points(end)
        blobs = np.cos((points + (name == "b.nii") * wobble(points)) / 5).prod(-1)
        save(name, 100 * blobs, nibabel.load(end).affine)
    for stage in "EulerTransform", "BSplineTransform":
        Path(f"{stage}.txt").write_text(
            f'(Transform "{stage}")\n(Registration "MultiResolutionRegistration")\n'
            '(Metric "AdvancedMeanSquares")\n(Optimizer "AdaptiveStochasticGradientDescent")\n'
            '(ImageSampler "Random")\n(NumberOfSpatialSamples 400)\n(NumberOfResolutions 1)\n'
            '(MaximumNumberOfIterations 30)\n(ResultImageFormat "nii")\n'
            '(WriteResultImage "false")\n'
            '(HowToCombineTransforms "Compose")\n(AutomaticScalesEstimation "true")\n'
        )
    tool(
        "elastix -f a.nii -m b.nii -p EulerTransform.txt -p BSplineTransform.txt -out . -threads 1"
    )
    expected = by_transformix("TransformParameters.1.txt")
    assert abs(expected - ras_points("fixed.nii")).max() > 1
    assert_near(landed(texwarp, "-t TransformParameters.1.txt"), expected)
    np.savetxt("moved.csv", expected[2:-2, 2:-2, 2:-2].reshape(-1, 3), delimiter=",")
    texwarp("transform -t TransformParameters.1.txt --invert --points moved.csv --ras -o back.csv")
    back = np.loadtxt("back.csv", delimiter=",", skiprows=1)
    assert_near(back, ras_points("fixed.nii")[2:-2, 2:-2, 2:-2].reshape(-1, 3))


def test_without_direction_cosines(texwarp):
    save_ends(turn=(0.02, 0, 0.03))
    moving = nibabel.load("moving.nii")
    save("x.nii", moving.get_fdata()[..., 0], moving.affine)
    linear = {"UseDirectionCosines": "false", "FinalBSplineInterpolationOrder": 1}
    shift = {"Transform": "TranslationTransform", "TransformParameters": [42, 44, -2]}
    write("T.txt", shift | linear | {"ResultImagePixelType": "float", "DefaultPixelValue": -99})
    tool("transformix -in x.nii -tp T.txt -out . -threads 1")
    expected = nibabel.load("result.nii").get_fdata()
    assert (expected != -99).mean() > 0.5
    assert_near(np.nan_to_num(landed(texwarp, "-t T.txt")[..., 0], nan=-99), expected)


def test_as_an_editor_saves_it(texwarp):
    save_ends()
    write("T.txt", EULER)
    expected = landed(texwarp, "-t T.txt")
    typed = Path("T.txt").read_text().replace(")\n", " )  // a remark\r\n\r\n\t")
    for encoding, space in ("utf-8-sig", " "), ("utf-16", " "), ("utf-8", "\t"):
        Path("typed.txt").write_bytes(typed.replace(" ", space).encode(encoding))
        assert_near(landed(texwarp, "-t typed.txt"), expected, 0)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"Transform": "SplineKernelTransform"}, "transformix -def all"),
        ({"TransformParameters": [1, 2, 3]}, "needs 6 parameters"),
        ({"TransformParameters": "abc"}, "not a finite number"),
        ({"CenterOfRotationPoint": [1]}, "CenterOfRotationPoint"),
        ({"FixedImageDimension": 2}, "2-D"),
        ({"InitialTransformParametersFileName": "loop.txt"}, "lead back"),
        ({"InitialTransformParametersFileName": "notes.txt"}, "not one of elastix's"),
    ],
)
def test_a_damaged_file(texwarp, change, words):
    save_ends()
    Path("notes.txt").write_text("private words\n")
    write("loop.txt", EULER | {"InitialTransformParametersFileName": "T.txt"})
    write("T.txt", EULER | change)
    assert "private" not in texwarp.fails("resample -i moving.nii -t T.txt -o o.nii", words).stderr
    write("T.txt", SPLINE)
    Path("T.txt").write_text(Path("T.txt").read_text()[:3000])
    texwarp.fails("resample -i moving.nii -t T.txt -o out.nii", "T.txt", "never closed")
