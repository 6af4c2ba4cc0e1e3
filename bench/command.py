"""Times the whole `texwarp resample` command beside a SimpleITK script that does the same job.

The job: a 256^3 int16 volume, .nii.gz to .nii.gz, turned about an oblique axis with a cubic
B-spline on the CPU. Both are timed from the start of the process to its end, on the same threads.
"""

import gzip
import importlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from results import Result, Timing

# Most of its functions have no annotations, so it is taken as untyped.
SimpleITK: Any = importlib.import_module("SimpleITK")

SIDE = 256
# ITK truncates to int16 where texwarp rounds.
MOST_LEVELS_APART = 1

PEER_SCRIPT = """
import sys
import SimpleITK as sitk
source, transform, target, threads = sys.argv[1:]
sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(int(threads))
image = sitk.ReadImage(source)
sitk.WriteImage(sitk.Resample(image, sitk.ReadTransform(transform), sitk.sitkBSpline), target)
"""


def write_job(source: Path, transform: Path) -> None:
    """White noise of 12 bits, as in CT, and a turn of half a radian about (1, 2, 3)."""
    noise = np.random.default_rng(1).integers(-1024, 3072, (SIDE,) * 3, dtype=np.int16)
    SimpleITK.WriteImage(SimpleITK.GetImageFromArray(noise), str(source))
    axis = np.array([1.0, 2.0, 3.0]) / np.sqrt(14.0)
    turn = SimpleITK.VersorRigid3DTransform(axis.tolist(), 0.5, (0, 0, 0), [(SIDE - 1) / 2] * 3)
    SimpleITK.WriteTransform(turn, str(transform))


def ms_for(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return 1e3 * (time.perf_counter() - start)


def levels_apart(ours: Path, theirs: Path) -> int:
    gzip.decompress(ours.read_bytes())  # Raises on a wrong checksum, which ITK would overlook.
    images = [SimpleITK.ReadImage(str(path)) for path in (ours, theirs)]
    # Subtract also checks that the two grids are the same.
    difference = SimpleITK.Subtract(*images)
    return int(np.abs(SimpleITK.GetArrayFromImage(difference).astype(np.int32)).max())


def measure(program: Path) -> Result:
    threads = str(len(os.sched_getaffinity(0)))
    with tempfile.TemporaryDirectory() as folder:
        source, ours, theirs = (Path(folder, f"{name}.nii.gz") for name in ("in", "ours", "theirs"))
        transform = Path(folder, "turn.tfm")
        write_job(source, transform)
        command = [str(program), "resample", "-i", str(source), "-t", str(transform)]
        command += ["-o", str(ours), "-n", "cubic", "--device", "cpu", "--threads", threads]
        script = [sys.executable, "-c", PEER_SCRIPT, *map(str, (source, transform, theirs))]
        # In turns, so that a change in the machine's load meets both.
        times = [(ms_for(command), ms_for([*script, threads])) for _ in range(3)]
        apart = levels_apart(ours, theirs)
    peer = f"SimpleITK {SimpleITK.__version__}, {threads} threads"
    return Result(
        "C4",
        Timing.of("texwarp", [pair[0] for pair in times]),
        Timing.of(peer, [pair[1] for pair in times]),
        fault=f"the outputs are {apart} levels apart" if apart > MOST_LEVELS_APART else "",
    )
