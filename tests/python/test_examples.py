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
    for package in ("SimpleITK", "dask", "tqdm", "zarr"):
        pytest.importorskip(package)
    names = [each.name for each in pkgutil.walk_packages(texwarp.__path__, "texwarp.")]
    results = [doctest.testmod(importlib.import_module(n), extraglobs=NAMES) for n in names]
    assert sum(r.failed for r in results) == 0 and sum(r.attempted for r in results) > 25


def run_sample(name, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    return runpy.run_path(str(ROOT / "samples/python" / name), run_name="__main__")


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


def test_the_augmentation_sample_keeps_images_and_labels_together(monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.delenv("TEXWARP_DEVICE")
    sample = run_sample("augmentation.py", monkeypatch)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    labels = torch.zeros(2, 32, 32, 32, dtype=torch.int64, device=device)
    labels[:, 8:20, 10:26, 6:22] = 5
    images, moved = sample["augment"](labels[:, None].float(), labels, np.random.default_rng(0))
    assert moved.unique().tolist() == [0, 5] and not torch.equal(moved, labels)
    assert ((images[:, 0] > 2.5) == (moved == 5)).float().mean() > 0.99
