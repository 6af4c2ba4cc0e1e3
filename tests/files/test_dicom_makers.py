"""Mosaics, and diffusion in the makers' own tags, beside dcm2niix."""

import gzip
import os
import subprocess
import tarfile
from pathlib import Path

import nibabel
import numpy as np
import pydicom
import pytest
from warps import tool

SIEMENS = Path(nibabel.__path__[0]) / "nicom/tests/data"
CSA = 0x00291010


@pytest.fixture
def mr(scans):
    with tarfile.open(scans / "mr_series.tar.xz") as archive:
        archive.extractall(filter="data")
    return Path("mr_series")


def both_readings(texwarp, folder):
    texwarp(f"resample -i {folder} -o ours.nii")
    tool(f"dcm2niix -p n -f peer -o . {folder}")
    ours, peer = (nibabel.as_closest_canonical(nibabel.load(n)) for n in ("ours.nii", "peer.nii"))
    np.testing.assert_allclose(ours.affine, peer.affine, atol=2e-3)
    np.testing.assert_array_equal(ours.get_fdata(), peer.get_fdata())
    return ours, peer


def world_gradients(name):
    """FSL's table is along the voxel axes, with x reversed in a right-handed image."""
    axes = nibabel.load(f"{name}.nii").affine[:3, :3]
    axes = axes / np.linalg.norm(axes, axis=0) * [-np.sign(np.linalg.det(axes)), 1, 1]
    return np.loadtxt(f"{name}.bval"), axes @ np.loadtxt(f"{name}.bvec")


def assert_same_gradients():
    (our_b, ours), (peer_b, peer) = world_gradients("ours"), world_gradients("peer")
    np.testing.assert_allclose(our_b, peer_b)
    # A gradient and its opposite are the same weighting.
    np.testing.assert_allclose(abs((ours * peer).sum(0)), our_b > 0, atol=1e-4)


@pytest.mark.parametrize(
    "name",
    ["ge_time_series", *(f"siemens_mosaic_{kind}" for kind in ("axial", "sagittal", "compressed"))],
)
def test_real_time_series(texwarp, mr, name):
    ours, peer = both_readings(texwarp, mr / name)
    assert ours.ndim == 4
    assert ours.header["pixdim"][4] == pytest.approx(peer.header["pixdim"][4])


@pytest.mark.parametrize("has_plain_tags", [True, False])
def test_a_diffusion_mosaic(texwarp, has_plain_tags):
    Path("dwi").mkdir()
    for n, b in enumerate([0, 1000, 1000, 0, 1000], 1):
        with gzip.open(SIEMENS / f"siemens_dwi_{b}.dcm.gz") as packed:
            tags = pydicom.dcmread(packed)
        tags.PixelData = (np.arange(896 * 896, dtype="u2") % 4001).tobytes()
        tags.update({"InstanceNumber": n, "AcquisitionNumber": n, "SOPInstanceUID": f"1.2.{n}"})
        tags.AcquisitionTime = f"1200{n}0"
        if not has_plain_tags:
            del tags[0x00190000:0x001A0000]
        tags.save_as(f"dwi/{n}.dcm")
    both_readings(texwarp, "dwi")
    assert_same_gradients()
    texwarp("resample -i dwi --size 16 -o new --format dicom")
    texwarp("resample -i new -o peer.nii")
    assert_same_gradients()


def test_the_diffusion_tags_of_philips(texwarp, mr):
    directions = np.random.default_rng(0).normal(size=(10, 3))
    for path in (mr / "ge_time_series").iterdir():
        tags = pydicom.dcmread(path)
        volume = (tags.InstanceNumber - 1) // 15
        tags.remove_private_tags()
        tags.Manufacturer = "Philips"
        tags.private_block(0x2001, "Philips Imaging DD 001", True).add_new(
            3, "FL", 800 * (volume > 0)
        )
        block = tags.private_block(0x2005, "Philips MR Imaging DD 001", True)
        for element, value in enumerate(directions[volume] / np.linalg.norm(directions[volume])):
            block.add_new(0xB0 + element, "FL", value * (volume > 0))
        tags.save_as(path)
    both_readings(texwarp, mr / "ge_time_series")
    assert_same_gradients()


@pytest.mark.parametrize("damage", ["removed", "cut", "count"])
def test_a_mosaic_whose_private_header_is_damaged(texwarp, mr, damage):
    tags = pydicom.dcmread(mr / "siemens_mosaic_axial/000.dcm")
    header = tags[CSA].value
    if damage == "removed":
        tags.remove_private_tags()
    else:
        tags[CSA].value = (
            header[:900] if damage == "cut" else header[:8] + b"\xff" * 4 + header[12:]
        )
    tags.save_as("one.dcm")
    texwarp.fails("resample -i one.dcm -o out.nii", "one.dcm", "mosaic", "private header")


@pytest.mark.parametrize("output", ["out.nii", "out --format dicom"])
def test_memory_does_not_grow_with_a_series(texwarp, mr, output):
    tags = pydicom.dcmread(mr / "siemens_mosaic_axial/000.dcm")
    # With 16 bits the type depends on the values, so all of them are read twice.
    tags.update({"Rows": 1536, "Columns": 1536, "BitsStored": 16, "HighBit": 15})
    tags.PixelData = (np.arange(1536**2) % 999).astype("u2").tobytes()
    Path("long").mkdir()

    def peak_megabytes(volumes):
        for n in range(len(os.listdir("long")), volumes):
            tags.InstanceNumber = tags.AcquisitionNumber = n + 1
            tags.SOPInstanceUID = f"1.2.3.{n + 1}"
            tags.save_as(f"long/{n}.dcm")
        line = f"resample -i long --size 32,32,4 -n linear --device cpu -o {volumes}{output}"
        done = subprocess.run(
            ["/usr/bin/time", "-f%M", texwarp.program, *line.split()],
            capture_output=True,
            check=True,
        )
        return int(done.stderr.split()[-1]) / 1000

    assert peak_megabytes(8) + 30 > peak_megabytes(48)
