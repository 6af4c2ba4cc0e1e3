"""Images whose values are their own coordinates, which show where a transform took each point."""

import os
import shlex
import shutil
import subprocess

import nibabel
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

TO_LPS = np.array([-1.0, -1.0, 1.0])
# In millimetres: coordinates of up to 100 go through float32 a few times.
NEAR = 2e-4


def placed(shape, spacing, turn=(0, 0, 0), centre=(0, 0, 0)):
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_rotvec(turn).as_matrix() * spacing
    affine[:3, 3] = centre - affine[:3, :3] @ (np.subtract(shape, 1) / 2)
    return affine


def save(name, array, affine, intent=0):
    image = nibabel.Nifti1Image(np.asarray(array, "f4"), affine)
    image.set_qform(affine)
    image.header.set_xyzt_units("mm")
    image.header["intent_code"] = intent
    image.to_filename(name)
    return image


def ras_points(name):
    image = nibabel.load(name)
    return nibabel.affines.apply_affine(
        image.affine, np.moveaxis(np.indices(image.shape[:3]), 0, -1)
    )


def save_ends(fixed_x=2.0, moving_x=1.5, turn=(0.1, -0.05, 0.2)):
    """fixed.nii, and moving.nii, whose three volumes are its RAS coordinates."""
    save("fixed.nii", np.zeros((18, 20, 16)), placed((18, 20, 16), (fixed_x, 2, 2.5), turn))
    affine = placed((60, 56, 50), (moving_x, 1.7, 2), np.flip(turn), (2, -3, 1))
    save("moving.nii", np.zeros((60, 56, 50)), affine)
    save("moving.nii", ras_points("moving.nii"), affine)


def landed(texwarp, transforms):
    """The RAS point of moving.nii that each voxel of fixed.nii reads; NaN outside."""
    texwarp(f"resample -i moving.nii -r fixed.nii {transforms} -n linear -f nan -o out.nii")
    return nibabel.load("out.nii").get_fdata()


def wobble(points, size=2.0):
    return size * np.sin(np.roll(points, 1, -1) / 11 + [0, 1, 2])


def itk_field(name):
    """Where it takes its own points, in RAS."""
    return ras_points(name) + TO_LPS * nibabel.load(name).get_fdata()[..., 0, :]


def tool(line):
    words = shlex.split(line)
    if shutil.which(words[0]) is None:
        pytest.skip(f"{words[0]} is not installed")
    done = subprocess.run(
        words, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"}
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done


def assert_near(found, expected, tolerance=NEAR):
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance)
