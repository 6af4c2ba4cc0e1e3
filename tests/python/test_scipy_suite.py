"""SciPy's own interpolation tests, from the installed SciPy, on our functions."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import scipy
from backends import need_gpu

import texwarp


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_scipys_tests_pass(device, tmp_path):
    if device == "cuda":
        need_gpu()
    package = Path(scipy.__file__).parent
    files = [
        package / f"ndimage/tests/test_{n}.py" for n in ("interpolation", "splines", "datatypes")
    ]
    paths = [Path(__file__).parent, Path(texwarp.__file__).parents[1], *sys.path]
    (tmp_path / "pytest.ini").write_text("[pytest]")
    done = subprocess.run(
        [
            *(sys.executable, "-m", "pytest", "-q", "--assert=plain", "--tb=short"),
            *("-p", "swap_into_scipy", "-p", "no:cacheprovider", f"--confcutdir={package}"),
            *("-c", "pytest.ini", "-k", "not Geometric and not test_boundaries", *files),
        ],
        env=os.environ
        | {
            "PYTHONPATH": os.pathsep.join(map(str, paths)),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "TEXWARP_DEVICE": device,
        },
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert f"texwarp ran on {device}" in done.stdout
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) > 800
