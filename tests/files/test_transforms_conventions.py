"""Matrices and fields of other programs, against nitransforms and MRtrix.

The input is a ramp, and each expected matrix takes RAS points of the output to those of the input.
"""

import shutil
import subprocess
from pathlib import Path

import nibabel as nib
import nitransforms
import nrrd
import numpy as np
import pytest
import SimpleITK as sitk
from nibabel.affines import apply_affine, from_matvec
from PIL import Image
from scipy.spatial.transform import Rotation

SAMPLES = Path(nitransforms.__file__).parent / "tests/data"
SLOPE = np.array([1, 2**0.5, -(5**0.5)])
# In millimetres times the slope. Headers are float32, and AFNI's matrices have six digits.
TOLERANCE = 2e-3
FLIP = np.diag([-1.0, -1, 1, 1])


def matrix_of(angles, scales, offset):
    return from_matvec(Rotation.from_rotvec(angles).as_matrix() * scales, offset)


MOTION = matrix_of([0.1, -0.06, 0.08], [1.05, 0.97, 1], [2, -3, 1.5])
INPUTS = {
    "right-handed": matrix_of([0, 0, 0], [8, 9, 10], [-45, -44, -47]),
    "left-handed": matrix_of([0, 0, 0], [-8, 9, 10], [43, -44, -47]),
    "oblique": matrix_of([0.2, -0.1, 0.15], [8, 9, 10], [-35, -42, -57]),
    "oblique-sagittal": matrix_of([0.1, 1.5, 0.1], [8, 9, 10], [-47, -52, 38]),
}
REFERENCE = matrix_of([-0.1, 0.05, 0.2], [2, 2.5, 3], [-6, -7, -5])


def points(shape, affine):
    return apply_affine(affine, np.moveaxis(np.indices(shape[:3]), 0, -1))


def save(name, array, affine, intent="none", intent_name="", description=""):
    image = nib.Nifti1Image(array, affine)
    image.header.set_intent(intent, name=intent_name)
    image.header["descrip"] = description
    nib.save(image, name)
    return nib.load(name)


def save_scene(placement="oblique"):
    source = save("in.nii", points((12, 11, 10), INPUTS[placement]) @ SLOPE, INPUTS[placement])
    return {"moving": source, "reference": save("ref.nii", np.zeros((7, 6, 5)), REFERENCE)}


def assert_moves(texwarp, flags, matrix, grid="-r ref.nii"):
    texwarp(f"resample -i in.nii {grid} -o out.nii -n linear {flags}")
    source, result = nib.load("in.nii"), nib.load("out.nii")
    moved = points(result.shape, matrix @ result.affine)
    index = apply_affine(np.linalg.inv(source.affine), moved)
    inside = ((index >= 0) & (index <= np.subtract(source.shape, 1))).all(-1)
    assert inside.sum() > 100
    np.testing.assert_allclose(
        result.get_fdata()[inside], (moved @ SLOPE)[inside], rtol=0, atol=TOLERANCE
    )


def refuses(texwarp, flags, *words, status=1):
    texwarp.fails(f"resample -i in.nii -r ref.nii -o out.nii {flags}", *words, status=status)


def write(name, matrix, kind, reference, moving):
    nitransforms.linear.Affine(matrix, reference=reference).to_filename(name, kind, moving)


@pytest.mark.parametrize("placement", INPUTS)
@pytest.mark.parametrize(
    ("kind", "name", "prefix"),
    [("afni", "m.aff12.1D", ""), ("fs", "m.lta", ""), ("fsl", "m.mat", "fsl:")],
)
def test_matrices_that_nitransforms_writes(texwarp, placement, kind, name, prefix):
    scene = save_scene(placement)
    write(name, MOTION, kind, **scene)
    assert_moves(texwarp, f"-t {prefix}{name}", MOTION)
    write(name, np.linalg.inv(MOTION), kind, scene["moving"], scene["reference"])
    assert_moves(texwarp, f"-t [{prefix}{name},1]", MOTION)


def test_afni_shows_in_the_name_or_the_comment_and_not_in_the_output_grid(texwarp):
    source = save_scene()["moving"]
    write("commented.txt", MOTION, "afni", source, source)
    np.savetxt("bare.aff12.1D", np.loadtxt("commented.txt")[None])
    shutil.copy("bare.aff12.1D", "bare.txt")
    for typed in ("commented.txt", "bare.aff12.1D", "afni:bare.txt"):
        assert_moves(texwarp, f"-t {typed}", MOTION, grid="--spacing 7")


@pytest.mark.parametrize("name", ["bold-to-t1w.lta", "bold-to-t1w.v2v.lta"])
def test_both_kinds_of_lta_as_freesurfer_wrote_them(texwarp, name):
    save_scene()
    theirs = nitransforms.linear.load(SAMPLES / "bold-to-t1w.lta", fmt="fs").matrix
    assert_moves(texwarp, f"-t {SAMPLES / name}", theirs)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("type      = 0", "type      = 21", "type 21"),
        ("nxforms   = 1", "nxforms   = 2", "nxforms is 2"),
        ("valid = 1", "valid = 0", "not valid"),
        ("cras ", "c ", "'cras ='"),
        ("1 4 4\n", "1 4 4\nx", "four finite numbers"),
    ],
)
def test_a_bad_lta_is_refused(texwarp, old, new, cause):
    save_scene()
    Path("m.lta").write_text((SAMPLES / "affine-RAS.fs.v2v.lta").read_text().replace(old, new))
    refuses(texwarp, "-t m.lta", cause)


def test_prefixes(texwarp):
    scene = save_scene()
    np.savetxt("m.txt", MOTION)
    for typed in ("ras:m.txt", "RAS:m.txt", "mrtrix:m.txt", "niftyreg:m.txt", "[ras:m.txt,0]"):
        assert_moves(texwarp, f"-t {typed}", MOTION)
    for typed in ("lps:m.txt", "itk:m.txt"):
        assert_moves(texwarp, f"-t {typed}", FLIP @ MOTION @ FLIP)
    for typed in ("[ras:m.txt,1]", "ras:[m.txt,1]", "freesurfer:m.txt"):
        assert_moves(texwarp, f"-t {typed}", np.linalg.inv(MOTION))
    np.savetxt("voxels.txt", np.linalg.inv(scene["moving"].affine) @ MOTION @ REFERENCE)
    assert_moves(texwarp, "-t index:voxels.txt", MOTION)
    refuses(texwarp, "-t rsa:m.txt", "'rsa'", "lps ras", status=2)
    refuses(texwarp, "-t spm:m.txt", "y_")
    texwarp.fails("resample -i in.nii -o out.nii -t fsl:m.txt", "--reference", status=2)
    write("ras:m.txt", np.eye(4), "itk", **scene)
    assert_moves(texwarp, "-t ras:m.txt", np.eye(4))
    refuses(texwarp, "-t ras:ras:m.txt", "convention is itk")


@pytest.mark.parametrize("name", ["m.txt", "m.mat"])
def test_a_bare_matrix_is_refused_with_the_choices(texwarp, name):
    save_scene()
    np.savetxt(name, MOTION)
    refuses(texwarp, f"-t {name}", name, "lps:", "ras:", "fsl:", "afni:")


def test_a_bare_matrix_is_taken_only_if_all_conventions_agree(texwarp):
    save_scene()
    np.savetxt("identity.txt", np.eye(4))
    assert_moves(texwarp, "-t identity.txt", np.eye(4), grid="--spacing 7")
    # FSL's identity lays one grid's corner on the other's.
    refuses(texwarp, "-t identity.txt", "fsl:")
    # LPS and RAS agree on this one, but FSL's goes the other way.
    np.savetxt("up.txt", from_matvec(np.eye(3), [0, 0, 4]))
    texwarp.fails("resample -i in.nii -o out.nii -t up.txt", "fsl:")


def test_a_bare_matrix_moves_the_pixels_of_a_picture(texwarp):
    pixels = np.arange(30, dtype=np.uint8).reshape(5, 6)
    Image.fromarray(pixels).save("in.png")
    Image.fromarray(pixels).save("in.tif", dpi=(300, 300))
    Path("m.txt").write_text("1 0 2\n0 1 1\n")
    texwarp.fails("resample -i in.tif -o out.png -t m.txt", "index:", "lps:")
    for flags in ("-i in.png -t m.txt", "-i in.tif -t index:m.txt"):
        texwarp(f"resample {flags} -o out.png -n linear")
        assert np.array_equal(np.asarray(Image.open("out.png"))[:-1, :-2], pixels[1:, 2:])


@pytest.mark.parametrize("pair", ["-i bare.nii -r left.nii", "-i left.nii -r bare.nii"])
def test_fsl_takes_an_image_without_forms_as_left_handed(texwarp, pair):
    values = np.random.default_rng(0).random((6, 5, 4))
    save("bare.nii", values, None)
    save("left.nii", values, np.diag([-1.0, 1, 1, 1]))
    np.savetxt("m.mat", from_matvec(np.eye(3), [1, 0, 0]))
    texwarp(f"resample {pair} -t m.mat --fsl -n linear -o out.nii")
    np.testing.assert_allclose(nib.load("out.nii").get_fdata()[1:], values[:-1], atol=1e-12)
    texwarp.fails("resample -i bare.nii -t m.mat -o out.nii", "fsl:")


@pytest.mark.parametrize("kind", ["fsl", "afni"])
def test_a_chain_in_the_coordinates_of_grids(texwarp, kind):
    scene = save_scene()
    between = nib.Nifti1Image(np.zeros((9, 8, 7)), INPUTS["oblique-sagittal"])
    second = matrix_of([0, 0.1, 0], [1, 1, 1], [1, 2, -2])
    write("a.txt", MOTION, kind, scene["reference"], between)
    write("b.txt", second, kind, between, scene["moving"])
    assert_moves(texwarp, f"-t {kind}:a.txt -t {kind}:b.txt", second @ MOTION)
    refuses(texwarp, f"-t {kind}:a.txt -t ras:b.txt", kind, "between them is unknown")


def test_each_input_gets_the_matrix_in_its_own_coordinates(texwarp):
    reference = save_scene("left-handed")["reference"]
    shutil.move("in.nii", "left.nii")
    write("m.fsl", MOTION, "fsl", reference, save_scene()["moving"])
    texwarp("resample -i left.nii in.nii -r ref.nii -t m.fsl -n linear -o all/")
    assert_moves(texwarp, "-t m.fsl", MOTION)
    assert Path("all/in.nii").read_bytes() == Path("out.nii").read_bytes()


@pytest.mark.parametrize("source", ["m.aff12.1D", "m.lta", "mcf.mat", "ras:stack.txt", "ras:each"])
def test_one_matrix_for_each_volume(texwarp, source):
    grid = save_scene()["moving"]
    motions = [np.eye(4), MOTION, np.linalg.inv(MOTION)]
    still = grid.get_fdata()
    frames = [points(grid.shape, np.linalg.inv(each) @ grid.affine) @ SLOPE for each in motions]
    save("bold.nii", np.stack(frames, -1), grid.affine)
    series = nitransforms.linear.LinearTransformsMapping(motions, reference=grid)
    series.to_filename("m.aff12.1D", "afni", grid)
    series.to_filename("m.lta", "fs", grid)
    np.savetxt("stack.txt", np.vstack(motions))
    for folder in ("mcf.mat", "each"):
        Path(folder).mkdir()
        Path(folder, "Thumbs.db").write_bytes(bytes(range(256)))
    for number, motion in enumerate(motions):
        write(f"mcf.mat/MAT_{number:04}", motion, "fsl", grid, grid)
        np.savetxt(f"each/{number + 9}.txt", motion)
    line = "resample -i bold.nii -o out.nii -n linear --volume-transforms"
    texwarp(f"{line} {source}")
    gaps = nib.load("out.nii").get_fdata() - still[..., None]
    assert np.abs(gaps[2:-2, 2:-2, 2:-2]).max() < TOLERANCE
    if ":" in source:
        texwarp.fails(f"{line} {source[4:]}", "ras:")


@pytest.mark.parametrize(
    "comment", ["command_history: mrregister a.mif b.mif  (version=3.0.3)", "centre: 1 -2.5 3"]
)
def test_mrtrix_shows_in_its_comments(texwarp, comment):
    save_scene()
    np.savetxt("m.txt", MOTION, header=comment)
    assert_moves(texwarp, "-t m.txt", MOTION)
    refuses(texwarp, "-t m.txt --fsl", "mrtrix", "not an FSL")


@pytest.mark.skipif(not shutil.which("transformconvert"), reason="MRtrix is not installed")
def test_files_that_mrtrix_writes(texwarp):
    write("m.mat", MOTION, "fsl", **save_scene())
    for line in (
        "transformconvert m.mat in.nii ref.nii flirt_import m.txt",
        "warpinit ref.nii identity.nii",
        "transformcompose identity.nii m.txt warp.nii -template ref.nii",
    ):
        subprocess.run([*line.split(), "-quiet"], check=True)
    assert_moves(texwarp, "-t m.txt", MOTION)
    refuses(texwarp, "-t warp.nii", "mrtrix:")
    subprocess.run(
        ["mrtransform", "in.nii", "-warp", "warp.nii", "-interp", "linear", "theirs.nii"],
        check=True,
    )
    texwarp("resample -i in.nii -r ref.nii -t mrtrix:warp.nii -n linear -o out.nii")
    inner = np.s_[1:-1, 1:-1, 1:-1]
    ours, theirs = (nib.load(name).get_fdata()[inner] for name in ("out.nii", "theirs.nii"))
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=TOLERANCE)


FIELD_GRID = matrix_of([0, 0.1, 0], [-12, 12, 12], [28, -30, -35])
POSITIONS = points((6, 6, 6), MOTION @ FIELD_GRID)[:, :, :, None]
SHIFTS = POSITIONS - points((6, 6, 6), FIELD_GRID)[:, :, :, None]


@pytest.mark.parametrize(
    ("typed", "marks"),
    [
        ("y_t1.nii", {"description": "Deformation"}),
        ("iy_t1.nii", {"description": "Inverse Deformation"}),
        ("renamed.nii", {"description": "Deformation"}),
        ("renamed.nii", {"intent": "vector", "intent_name": "Mapping"}),
        ("spm:plain.nii", {"intent": "vector"}),
    ],
)
def test_spm_fields_hold_ras_positions(texwarp, typed, marks):
    save_scene()
    save(typed.removeprefix("spm:"), np.float32(POSITIONS), FIELD_GRID, **marks)
    assert_moves(texwarp, f"-t {typed}", MOTION)
    assert_moves(texwarp, f"-t {typed}", MOTION, grid=f"-r {typed.removeprefix('spm:')}")


@pytest.mark.parametrize(
    ("prefix", "intent", "axes"),
    [
        ("", "vector", [-1, -1, 1]),
        ("", "displacement vector", [1, 1, 1]),
        ("ras:", "vector", [1, 1, 1]),
        ("lps:", "none", [-1, -1, 1]),
    ],
)
def test_the_axes_of_displacements_in_nifti(texwarp, prefix, intent, axes):
    save_scene()
    save("field.nii", SHIFTS * axes, FIELD_GRID, intent)
    assert_moves(texwarp, f"-t {prefix}field.nii", MOTION)


def save_ras_nrrd(kind="vector", frame=None, unit="mm"):
    per_millimetre = {"mm": 1, "um": 1000}[unit]
    header = {
        "space": "right-anterior-superior",
        "kinds": [kind, "domain", "domain", "domain"],
        "space directions": np.vstack([[np.nan] * 3, FIELD_GRID[:3, :3].T]) * per_millimetre,
        "space origin": FIELD_GRID[:3, 3] * per_millimetre,
        "space units": [unit] * 3,
    }
    components = SHIFTS[:, :, :, 0] * per_millimetre
    if frame is not None:
        # Each vector in the header is one axis of the frame.
        header["measurement frame"], components = frame.T, components @ frame
    nrrd.write("field.nrrd", np.moveaxis(components, -1, 0), header)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"frame": np.eye(3)},
        {"frame": Rotation.from_rotvec([0.3, 1, 0]).as_matrix()},
        {"kind": "list"},
        {"unit": "um"},
    ],
)
def test_the_axes_of_displacements_in_nrrd(texwarp, fields):
    save_scene()
    save_ras_nrrd(**fields)
    assert_moves(texwarp, "-t field.nrrd", MOTION)


@pytest.mark.parametrize("kind", ["vector", "list"])
def test_ants_takes_the_components_of_a_ras_nrrd_as_itk_does(texwarp, kind):
    save_scene()
    save_ras_nrrd(kind)
    texwarp("ants -i in.nii -r ref.nii -t field.nrrd -o out.nii")
    field = sitk.DisplacementFieldTransform(sitk.ReadImage("field.nrrd"))
    theirs = sitk.Resample(sitk.ReadImage("in.nii"), sitk.ReadImage("ref.nii"), field)
    ours = nib.load("out.nii").get_fdata().T
    np.testing.assert_allclose(ours, sitk.GetArrayFromImage(theirs), rtol=0, atol=TOLERANCE)


@pytest.mark.parametrize(
    ("typed", "values", "marks", "words"),
    [
        ("lps:w.nii", SHIFTS[:, :, :, 0], {"intent": "fnirt cubic spline coef"}, ["is fsl"]),
        ("w.nii", SHIFTS[:, :, :, 0], {}, ["FSL", "MRtrix"]),
        ("index:w.nii", SHIFTS[:, :, :, 0], {}, ["not for warps"]),
        ("w.nii", SHIFTS, {}, ["AFNI"]),
        ("spm:w.nii", POSITIONS, {"intent": "vector", "intent_name": "NREG_TRANS"}, ["niftyreg"]),
        ("y_w.nii", SHIFTS, {"intent": "vector"}, ["itk:", "spm:"]),
    ],
)
def test_other_warps_are_refused_by_name(texwarp, typed, values, marks, words):
    save_scene()
    save(typed.split(":")[-1], values, FIELD_GRID, **marks)
    refuses(texwarp, f"-t {typed}", *words)


ROWS = "1 0 0 2\n0 1 0 0\n0 0 1 0"


@pytest.mark.parametrize(
    ("name", "content", "program"),
    [
        ("t.xfm", f"MNI Transform File\nLinear_Transform =\n{ROWS};\n", "MINC"),
        ("t.txt", '(Transform "EulerTransform")\n(TransformParameters 0 0 0 1 0 0)\n', "elastix"),
        ("register.dat", f"bert\n3\n3\n0.15\n{ROWS}\n0 0 0 1\nround\n", "FreeSurfer"),
        ("t.param.1D", "1 0 0 0 1 0 1 1 1 0 1 1\n", "AFNI"),
    ],
)
def test_other_text_is_refused_by_name(texwarp, name, content, program):
    save_scene()
    Path(name).write_text(content)
    refuses(texwarp, f"-t ras:{name}", program)
