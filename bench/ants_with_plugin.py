"""ants_with_plugin.py PLUGIN_FOLDER: times the PATH's antsApplyTransforms with the ITK plugin and
without it, on a turned cubic reslice of 256 x 256 x 256, and checks that the results agree."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import SimpleITK as sitk

# Of the values' range, as `Precision::exact` promises.
TOLERANCE = 1e-5
COMMAND = "antsApplyTransforms -d 3 -i in.nii -r in.nii -t turn.tfm -n BSpline -o out.nii"


def best_of_three(folder: Path, variables: dict[str, str]) -> tuple[float, str, np.ndarray]:
    """The seconds, the messages and the result."""
    times = []
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run(
            COMMAND.split(), cwd=folder, env=os.environ | variables, capture_output=True, check=True
        )
        times.append(time.perf_counter() - start)
    result = sitk.GetArrayFromImage(sitk.ReadImage(folder / "out.nii"))
    return min(times), done.stderr.decode(), result


def main(plugin: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        noise = np.random.default_rng(0).random((256, 256, 256), np.float32)
        sitk.WriteImage(sitk.GetImageFromArray(noise), folder / "in.nii")
        sitk.WriteTransform(sitk.Euler3DTransform([128] * 3, 0.1, 0.2, 0.3), folder / "turn.tfm")
        alone, _, expected = best_of_three(folder, {})
        variables = {"ITK_AUTOLOAD_PATH": str(Path(plugin).resolve()), "TEXWARP_ITK_LOG": "1"}
        helped, log, found = best_of_three(folder, variables)
    error = abs(found - expected).max()
    print(f"{log}{alone:.2f} s alone, {helped:.2f} s with the plugin; they differ by {error:.1e}")
    if "cpu" not in log and "cuda" not in log:
        sys.exit("the plugin did not run the job")
    if not error < TOLERANCE:
        sys.exit("the results differ")


if __name__ == "__main__":
    main(sys.argv[1])
