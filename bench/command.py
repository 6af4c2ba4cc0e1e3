#!/usr/bin/env python3
"""Times the whole `texwarp resample` command beside a SimpleITK script that does the same job.

The job: a 256^3 int16 volume, .nii.gz to .nii.gz, turned about an oblique axis with a cubic
B-spline on the CPU. Both are timed from the start of the process to its end, on the same threads.
"""

import argparse
import gzip
import importlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

# Most of its functions have no annotations, so it is taken as untyped.
SimpleITK: Any = importlib.import_module("SimpleITK")

SIDE = 256
LEAST_RATIO = 4.0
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


def seconds_for(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def levels_apart(ours: Path, theirs: Path) -> int:
    gzip.decompress(ours.read_bytes())  # Raises on a wrong checksum, which ITK would overlook.
    images = [SimpleITK.ReadImage(str(path)) for path in (ours, theirs)]
    # Subtract also checks that the two grids are the same.
    difference = SimpleITK.Subtract(*images)
    return int(np.abs(SimpleITK.GetArrayFromImage(difference).astype(np.int32)).max())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, default=Path(__file__).parents[1] / "build/bin")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.threads < 1 or arguments.repeats < 1:
        parser.error("--threads and --repeats must be at least 1")
    program = arguments.programs / "texwarp"
    if not program.exists():
        parser.error(f"{program} has not been built")
    threads = str(arguments.threads)

    with tempfile.TemporaryDirectory() as folder:
        source, ours, theirs = (Path(folder, f"{name}.nii.gz") for name in ("in", "ours", "theirs"))
        transform = Path(folder, "turn.tfm")
        write_job(source, transform)
        command = [str(program), "resample", "-i", str(source), "-t", str(transform)]
        command += ["-o", str(ours), "-n", "cubic", "--device", "cpu", "--threads", threads]
        script = [
            sys.executable,
            "-c",
            PEER_SCRIPT,
            *map(str, (source, transform, theirs, threads)),
        ]
        # In turns, so that a change in the machine's load meets both.
        times = [(seconds_for(command), seconds_for(script)) for _ in range(arguments.repeats)]
        apart = levels_apart(ours, theirs)
        our_size, their_size = (path.stat().st_size / 1e6 for path in (ours, theirs))

    our_time, their_time = (statistics.median(column) for column in zip(*times, strict=True))
    ratio = their_time / our_time
    print(f"texwarp    {our_time:6.2f} s  {our_size:.1f} MB")
    print(f"SimpleITK  {their_time:6.2f} s  {their_size:.1f} MB  (version {SimpleITK.__version__})")
    print(f"ratio      {ratio:6.1f}x on {threads} threads; outputs at most {apart} level(s) apart")
    if apart > MOST_LEVELS_APART:
        print("the outputs disagree", file=sys.stderr)
    if ratio < LEAST_RATIO:
        print(f"the ratio is below {LEAST_RATIO}", file=sys.stderr)
    return int(apart > MOST_LEVELS_APART or ratio < LEAST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
