"""The annotations as a user's checker sees them. The project's own mypy settings skip the
annotations of the peers, so typed_calls.py cannot assert the types that involve them."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import texwarp


def test_the_types_of_peers(tmp_path: Path) -> None:
    for package in ("mypy", "dask", "nibabel", "PIL", "SimpleITK", "zarr"):
        pytest.importorskip(package)
    flags = "--config-file=", "--strict", "--follow-imports=silent", f"--cache-dir={tmp_path}"
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", *flags, Path(__file__).with_name("typed_peers.py")],
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0, checked.stdout + checked.stderr


@pytest.mark.parametrize(
    ("module", "maker"),
    [("PIL.Image", "fromarray"), ("zarr", "array"), ("dask.array", "from_array")],
)
def test_these_do_come_back_as_numpy(module: str, maker: str) -> None:
    given: Any = getattr(pytest.importorskip(module), maker)(np.ones((3, 3), np.float32))
    assert type(texwarp.resize(given, (2, 2))) is np.ndarray
    assert type(texwarp.Interpolant(given)([[1, 1]])) is np.ndarray


def test_the_annotations_import_no_peer() -> None:
    pytest.importorskip("texwarp.io", exc_type=ImportError)
    peers = {"nibabel", "SimpleITK", "typing_extensions"}
    code = f"import sys, texwarp.cv, texwarp.io; print(sys.modules.keys() & {peers})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
