"""The samples that need PyTorch."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from torch_devices import torch

import texwarp
import texwarp.torch

SAMPLES = Path(__file__).parents[2] / "samples/python"
TEMPLATES = Path("/usr/share/mricron/templates")


def run_sample(name, monkeypatch, *arguments):
    monkeypatch.delenv("TEXWARP_DEVICE", raising=False)
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    return runpy.run_path(str(SAMPLES / name), run_name="__main__")


def test_augmentation_keeps_images_and_labels_together(monkeypatch):
    sample = run_sample("augmentation.py", monkeypatch)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    labels = torch.zeros(2, 32, 32, 32, dtype=torch.int64, device=device)
    labels[:, 8:20, 10:26, 6:22] = 5
    images, moved = sample["augment"](labels[:, None].float(), labels, np.random.default_rng(0))
    assert moved.unique().tolist() == [0, 5] and not torch.equal(moved, labels)
    assert ((images[:, 0] > 2.5) == (moved == 5)).float().mean() > 0.99


@pytest.mark.skipif(not TEMPLATES.is_dir(), reason="mricron-data is not installed")
def test_registration_brings_two_scans_together_and_finds_a_known_warp(
    tmp_path, monkeypatch, capsys
):
    for package in ("matplotlib", "nibabel"):
        pytest.importorskip(package)
    scans, picture = (
        [TEMPLATES / f"{name}.nii.gz" for name in ("ch2bet", "ch2better")],
        tmp_path / "both.png",
    )
    sample = run_sample(
        "registration.py", monkeypatch, *scans, picture, "--spacing", 5, "--steps", 50
    )
    before, after = (float(line.split()[-1]) for line in capsys.readouterr().out.splitlines())
    assert after < 0.7 * before and picture.stat().st_size > 10_000

    moving = sample["load_pair"](scans[0], scans[0], 5)[0]
    bends = torch.randn(1, 5, 5, 5, 3, generator=torch.Generator().manual_seed(0)).to(moving) * 2
    known = {
        "affine": texwarp.Affine.rotation(0.1, (18, 21, 18), axis=(1, 2, 3)).matrix,
        "control_points": bends,
    }
    fixed = texwarp.torch.warp(moving, **known)
    index = torch.from_numpy(np.indices(moving.shape[2:], "f4"))[None].to(moving)
    true, found = (
        texwarp.torch.warp(index, kernel="linear", **each)
        for each in (known, sample["register"](fixed, moving, 80))
    )
    inside = fixed[:, 0] > 0.5
    assert (true - index).norm(dim=1)[inside].mean() > 1
    assert (found - true).norm(dim=1)[inside].mean() < 0.15
