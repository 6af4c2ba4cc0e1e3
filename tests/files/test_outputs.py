"""A job touches no file but its own."""

import shutil
import subprocess
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
from PIL import Image

SCAN = np.random.default_rng(0).random((6, 6, 6), "f4")


@pytest.fixture(autouse=True)
def files(own_folder):
    for name in ("in.nii", "ref.nii", "pair.hdr"):
        nib.save(nib.Nifti1Image(SCAN, np.eye(4)), name)
    warp = nib.Nifti1Image(np.zeros((6, 6, 6, 1, 3), "f4"), np.eye(4))
    warp.header.set_intent("vector")
    Path("warps").mkdir()
    nib.save(warp, "warps/in.nii")


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("-t warps/in.nii -o warps/", 2),
        ("-t warps/in.nii -o warps/in.nii", 1),
        ("-r ref.nii -o ref.nii", 1),
        ("-r pair.hdr -o pair.img", 1),
    ],
)
def test_no_other_input_is_replaced(texwarp, flags, status):
    texwarp.fails(f"resample -i in.nii {flags}", "overwrite", status=status)


def test_an_input_and_a_canvas_may_be_replaced(texwarp):
    texwarp("resample -i in.nii -r in.nii -o in.nii --spacing 0.75")
    assert nib.load("in.nii").shape == (8, 8, 8)
    texwarp("resample -i in.nii -r ref.nii -o ref.nii --outside keep")


def test_the_data_of_a_pair_is_not_taken_from_a_stranger(texwarp):
    Path("disk.img").write_bytes(b"another thing")
    texwarp.fails("resample -i in.nii -o disk.hdr", "disk.img")
    texwarp("resample -i in.nii -o pair.hdr")


def test_a_sidecar_replaces_only_that_of_the_old_result(texwarp):
    Path("in.json").write_text('{"EchoTime": 0.03}')
    Path("out.json").write_text('{"notes": "mine"}')
    texwarp.fails("resample -i in.nii -o out.nii", "out.json")
    Path("out.json").unlink()
    texwarp("resample -i in.nii -o out.nii")
    Path("in.json").write_text('{"EchoTime": 0.05}')
    texwarp("resample -i in.nii -o out.nii")
    assert "0.05" in Path("out.json").read_text()


def test_the_gradient_table_of_the_input_is_not_turned_under_it(texwarp):
    nib.save(nib.Nifti1Image(np.stack([SCAN] * 2, -1), np.eye(4)), "dwi.nii")
    Path("dwi.bval").write_text("0 1000\n")
    Path("dwi.bvec").write_text("0 1\n0 0\n0 0\n")
    texwarp.fails("resample -i dwi.nii -o dwi.nii.gz --orient SAR", "dwi.bv")


def test_a_preview_replaces_no_input(texwarp):
    Image.fromarray(np.uint8(255 * SCAN[0])).save("photo.png")
    texwarp.fails("resample -i photo.png -o out.png --preview photo.png", "overwrite", status=2)


@pytest.mark.skipif(not shutil.which("strace"), reason="strace is not installed")
def test_outputs_are_synced_before_they_are_renamed(texwarp):
    line = ["strace", "-o", "calls", "-e", "fsync,/rename", texwarp.program]
    subprocess.run([*line, "resample", "-i", "in.nii", "-o", "out.hdr"], check=False)
    calls = [call[:5] for call in Path("calls").read_text().splitlines() if "(" in call]
    assert calls == ["fsync", "fsync", "renam", "renam", "fsync"]


def test_ants_replaces_its_input_or_reference_but_no_warp(texwarp):
    line = "ants -i in.nii -r ref.nii -t warps/in.nii -o"
    texwarp.fails(f"{line} warps/in.nii", "overwrite")
    texwarp(f"{line} in.nii")
    texwarp(f"{line} ref.nii")


def write_headers(data, *names):
    """Each describes the same floats."""
    SCAN.tofile(data)
    for name in map(Path, names):
        shown = Path(data).relative_to(name.parent)
        name.write_text(
            f"NDims = 3\nDimSize = 6 6 6\nElementType = MET_FLOAT\nElementDataFile = {shown}\n"
            if name.suffix == ".mhd"
            else "NRRD0004\ntype: float\ndimension: 3\nsizes: 6 6 6\nendian: little\n"
            f"encoding: raw\ndata file: {shown}\n"
        )


@pytest.mark.parametrize(
    "job", ["resample --spacing 2", "reslice --normal axial", "ants -r ref.nii"]
)
def test_data_that_the_input_shares_with_the_old_result_is_kept(texwarp, job):
    write_headers("a.raw", "a.mhd", "a.nhdr")
    texwarp.fails(f"{job} -i a.mhd -o a.nhdr", "overwrite", "a.raw")
    texwarp(f"{job} -i a.mhd -o a.mhd")


def test_a_result_does_not_replace_the_data_of_another_input(texwarp):
    write_headers("a.raw", "a.mhd")
    write_headers("warps/a.raw", "warps/a.mhd", "b.mhd")
    texwarp.fails("resample -i a.mhd b.mhd -o warps/", "overwrite", "b.mhd", status=2)


@pytest.mark.parametrize(("value", "cut"), [(1000, 255), (-3, 0), (0.25, None)])
def test_a_canvas_keeps_its_values(texwarp, value, cut):
    nib.save(nib.Nifti1Image(np.full((2, 6, 6), 7, "u1"), np.eye(4)), "patch.nii")
    canvas = np.full((6, 6, 6), value, "f4")
    nib.save(nib.Nifti1Image(canvas, np.eye(4)), "canvas.nii")
    job = "resample -i patch.nii -r canvas.nii -o out.nii --outside keep"
    texwarp.fails(job, "uint8 cannot hold the reference's value")
    canvas[:2] = 7
    texwarp(f"{job} -u float32")
    np.testing.assert_allclose(nib.load("out.nii").get_fdata(), canvas, rtol=1e-6)
    if cut is not None:
        texwarp.fails(f"{job} -u uint8", "cannot hold")
        texwarp(f"{job} -u uint8 --saturate")
        assert nib.load("out.nii").get_fdata()[5, 0, 0] == cut
