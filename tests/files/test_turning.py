"""Vectors, tensors and gradient tables turn with the image."""

from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
from scipy.linalg import polar
from scipy.spatial.transform import Rotation

TO_RAS = np.diag([-1.0, -1, 1])
TURN = Rotation.from_rotvec([0.3, -0.5, 0.4]).as_matrix()
SHEAR = np.array([[1, 0.3, 0], [0, 1.1, 0.2], [0, 0, 0.9]])
OBLIQUE = Rotation.from_rotvec([0.2, 0.1, -0.6]).as_matrix()
VECTOR = np.array([1.0, 2, -3])
TENSOR = np.array([[1.7, 0.2, -0.1], [0.2, 0.6, 0.15], [-0.1, 0.15, 0.3]])
LOWER = np.tril_indices(3)


def save(name, voxel, intent, axes=TO_RAS, side=11):
    """A grid about the origin, with `axes` in RAS, that holds `voxel` everywhere."""
    affine = nib.affines.from_matvec(axes, -axes @ np.full(3, side // 2))
    image = nib.Nifti1Image(np.tile(np.float32(voxel), (side, side, side, 1, 1)), affine)
    image.header.set_intent(*intent)
    nib.save(image, name)


def middle(name="out.nii"):
    array = np.asarray(nib.load(name).dataobj)
    return array[tuple(length // 2 for length in array.shape[:3])].ravel()


def save_transform(matrix, kind):
    """From output to input points in LPS."""
    transform = sitk.AffineTransform(matrix.ravel().tolist(), (0, 0, 0))
    if kind == "affine":
        sitk.WriteTransform(transform, "move.tfm")
        return "move.tfm"
    field = sitk.TransformToDisplacementField(
        transform, sitk.sitkVectorFloat64, [21] * 3, [-10] * 3
    )
    sitk.WriteImage(field, "move.nii")
    return "move.nii"


@pytest.mark.parametrize("kind", ["affine", "field"])
@pytest.mark.parametrize("matrix", [TURN, TURN @ SHEAR, np.diag([-1.0, 1, 1])])
def test_vectors(texwarp, kind, matrix):
    move = save_transform(matrix, kind)
    rotation = polar(np.linalg.inv(matrix))[0]
    save("in.nii", VECTOR, ("vector",), OBLIQUE)
    texwarp.fails(f"resample -i in.nii -o out.nii -t {move}", "--values", status=2)
    texwarp(f"resample -i in.nii -o out.nii -t {move} --values channels")
    np.testing.assert_allclose(middle(), VECTOR, atol=1e-5)
    texwarp(f"resample -i in.nii -o out.nii -t {move} --values vectors")
    np.testing.assert_allclose(middle(), rotation @ VECTOR, atol=1e-4)
    save("in.nii", VECTOR, ("displacement vector",))
    texwarp(f"resample -i in.nii -o out.nii -t {move}")
    np.testing.assert_allclose(middle(), TO_RAS @ rotation @ TO_RAS @ VECTOR, atol=1e-4)


def test_nothing_is_asked_where_nothing_turns(texwarp):
    save("in.nii", VECTOR, ("vector",), OBLIQUE)
    sitk.WriteTransform(sitk.TranslationTransform(3, (0.5, 0, 0)), "shift.tfm")
    texwarp("resample -i in.nii -o out.nii -t shift.tfm --orient RAS --spacing 0.8")
    np.testing.assert_allclose(middle(), VECTOR, atol=1e-5)


def tensor_in_lps(name="out.nii"):
    """A NIfTI's components run along its axes."""
    tensor = np.zeros((3, 3))
    tensor[LOWER] = tensor.T[LOWER] = middle(name)
    axes = TO_RAS @ nib.load(name).affine[:3, :3]
    axes /= np.linalg.norm(axes, axis=0)
    return axes @ tensor @ axes.T


@pytest.mark.parametrize("kind", ["affine", "field"])
def test_tensors_keep_their_size_and_follow_their_fibre(texwarp, kind):
    save("in.nii", TENSOR[LOWER], ("symmetric matrix", (3,)), OBLIQUE)
    before = tensor_in_lps("in.nii")
    texwarp(f"resample -i in.nii -o out.nii -t {save_transform(TURN, kind)}")
    np.testing.assert_allclose(tensor_in_lps(), TURN.T @ before @ TURN, atol=1e-4)
    texwarp(f"resample -i in.nii -o out.nii -t {save_transform(SHEAR, kind)}")
    (old_sizes, old_axes), (sizes, axes) = map(np.linalg.eigh, (before, tensor_in_lps()))
    np.testing.assert_allclose(sizes, old_sizes, atol=1e-4)
    fibre = np.linalg.solve(SHEAR, old_axes[:, 2])
    assert abs(axes[:, 2] @ fibre) / np.linalg.norm(fibre) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("line", ["resample --orient SAL", "reslice --normal 1,2,1 --slices 3"])
def test_tensors_stay_in_the_patient_on_other_axes(texwarp, line):
    save("in.nii", TENSOR[LOWER], ("symmetric matrix", (3,)), OBLIQUE)
    texwarp(f"{line} -i in.nii -o out.nii")
    np.testing.assert_allclose(tensor_in_lps(), tensor_in_lps("in.nii"), atol=1e-4)


@pytest.mark.parametrize("kind", ["affine", "field", "each"])
def test_a_gradient_table_turns(texwarp, kind):
    # FSL's table runs along the axes of a left-handed image, which these are: L, A, S.
    axes = np.diag([-1.0, 1, 1])
    affine = nib.affines.from_matvec(axes, [3, -3, -3])
    nib.save(nib.Nifti1Image(np.ones((7, 7, 7, 3), "f4"), affine), "in.nii")
    table = np.array([[0, 0, 0], [0.6, 0.8, 0], [0, 0, 1]]).T
    np.savetxt("in.bvec", table)
    np.savetxt("in.bval", [[0, 1000, 1000]], "%d")
    turns = [TURN] * 3
    if kind == "each":
        Path("motion").mkdir()
        turns = [TURN, TURN.T, OBLIQUE]
        for number, matrix in enumerate(turns):
            Path(save_transform(matrix, "affine")).rename(f"motion/{number}.tfm")
    flags = "--volume-transforms motion" if kind == "each" else f"-t {save_transform(TURN, kind)}"
    texwarp(f"resample -i in.nii -o out.nii {flags}")
    to_lps = TO_RAS @ axes
    want = [to_lps @ turn.T @ to_lps @ column for turn, column in zip(turns, table.T, strict=True)]
    np.testing.assert_allclose(np.loadtxt("out.bvec").T, want, atol=1e-4)


@pytest.mark.parametrize("shape", [(30, 32, 20), (9, 8, 2)])
def test_a_field_that_ends_with_the_grid_turns_as_its_matrix_does(texwarp, shape):
    affine = nib.affines.from_matvec(2 * OBLIQUE, -OBLIQUE @ shape)
    nib.save(nib.Nifti1Image(np.ones((*shape, 2), "f4"), affine), "in.nii")
    np.savetxt("in.bvec", [[0, 0.6], [0, 0.8], [0, 0]])
    np.savetxt("in.bval", [[0, 1000]], "%d")
    vectors = nib.Nifti1Image(np.tile(np.float32(VECTOR), (*shape, 1, 1)), affine)
    vectors.header.set_intent("displacement vector")
    nib.save(vectors, "v.nii")
    texwarp(f"transform -t {save_transform(TURN, 'affine')} -r in.nii -o field.nii")
    for name, move in ("a", "move.tfm"), ("b", "field.nii"):
        texwarp(f"resample -i in.nii -o {name}.nii -t {move}")
        texwarp(f"resample -i v.nii -o v{name}.nii -t {move} --outside nearest")
    np.testing.assert_allclose(np.loadtxt("b.bvec"), np.loadtxt("a.bvec"), atol=1e-4)
    np.testing.assert_allclose(*(nib.load(f"v{n}.nii").get_fdata() for n in "ba"), atol=1e-3)


def test_a_turned_component_is_not_cut_off(texwarp):
    vectors = np.tile(np.uint8([1, 2, 3]), (9, 9, 9, 1))
    sitk.WriteImage(sitk.GetImageFromArray(vectors, isVector=True), "in.mha")
    line = "resample -i in.mha -o out.mha --rotate 90 --values vectors"
    texwarp.fails(line, "uint8 cannot hold", "-u")
    texwarp(f"{line} -u int8")
    assert sitk.ReadImage("out.mha")[4, 4, 4] == (2, -1, 3)
