"""The examples in the docstrings, and the samples."""

import doctest
import importlib
import pkgutil
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import texwarp

ROOT = Path(__file__).parents[2]
NAMES = {"np": np, "texwarp": texwarp}


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setenv("TEXWARP_DEVICE", "cpu")


def test_docstrings():
    for package in ("SimpleITK", "dask", "texwarp.io", "tqdm", "zarr"):
        pytest.importorskip(package, exc_type=ImportError)
    names = [each.name for each in pkgutil.walk_packages(texwarp.__path__, "texwarp.")]
    # It has no examples, and PyTorch may be absent.
    names = [name for name in names if not name.startswith("texwarp.torch")]
    results = [doctest.testmod(importlib.import_module(n), extraglobs=NAMES) for n in names]
    assert sum(r.failed for r in results) == 0 and sum(r.attempted for r in results) > 25


def run_sample(name, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    return runpy.run_path(str(ROOT / "samples/python" / name), run_name="__main__")


def test_the_floor_turns_grey_at_the_horizon(tmp_path, monkeypatch):
    pytest.importorskip("cv2")
    sample = run_sample("floor.py", monkeypatch, tmp_path / "floor.png")
    assert abs(sample["ours"][:8] - 127.5).max() < 3 and sample["theirs"][:8].std() > 100


def test_the_segmentation_sample_brings_labels_back(tmp_path, monkeypatch):
    nibabel = pytest.importorskip("nibabel")
    affine = np.diag([-0.8, 0.8, 3, 1])
    offsets = (np.moveaxis(np.indices((50, 50, 14)), 0, -1) - (25, 25, 7)) * (0.8, 0.8, 3)
    radius = np.linalg.norm(offsets, axis=-1)
    labels = np.select([radius < 9, radius < 16], [7, 2]).astype("u1")
    paths = [tmp_path / name for name in ("ct.nii", "labels.nii", "back.nii")]
    nibabel.save(nibabel.Nifti1Image(labels.astype("i2") * 100 - 300, affine), paths[0])
    nibabel.save(nibabel.Nifti1Image(labels, affine), paths[1])
    run_sample("segmentation.py", monkeypatch, *paths, "--spacing", 1)
    back = nibabel.load(paths[2])
    assert back.affine == pytest.approx(affine)
    assert np.unique(back.dataobj).tolist() == [0, 2, 7]
    assert np.mean(np.asarray(back.dataobj) == labels) > 0.99
