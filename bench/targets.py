"""The main rows: what each does, the ratio to its peer that it aims for, and the bytes it moves."""

from dataclasses import dataclass
from typing import Literal

# Where a plain copy of a row's data would run.
Memory = Literal["device", "bus", "host"]

CUBE = 4 * 512**3
SMALL_CUBE = 4 * 256**3
FRAME = 3 * 3840 * 2160
MAPS = 8 * 3840 * 2160
POINTS = 16 * 10_485_760


@dataclass(frozen=True)
class Target:
    what: str
    ratio: float
    # Read and written, each counted once.
    moved: int = 0
    memory: Memory = "device"
    # A row of our own that stands in for the peer.
    beside: str = ""


TARGETS = {
    "G1": Target("Cubic prefilter, 512³", 12, 2 * CUBE),
    "G2": Target("Oblique cubic, 512³, prefiltered", 4, 2 * CUBE),
    "G3": Target("Oblique cubic, 512³, one call", 7, 2 * CUBE),
    "G4": Target("Cubic, 10.5 M random points in 512³", 4, CUBE + POINTS),
    "G5": Target("Lanczos-3, the same points", 10, CUBE + POINTS),
    "G6": Target("Cubic zoom, 256³ to 512³", 12, SMALL_CUBE + CUBE),
    "G7": Target("Cubic perspective warp, 4K colour", 1.5, 2 * FRAME),
    "G8": Target("Lanczos-4 remap, 4K colour", 5, 2 * FRAME + MAPS),
    "G9": Target("G7 from and to host memory", 6, 2 * FRAME, "bus"),
    "G10": Target("G3 from and to host memory, ITK filter", 150, 2 * CUBE, "bus"),
    "G11": Target("1-D spline, 1e8 float64 queries", 3.5, 16 * 10**8),
    "G12": Target("100 points in 64², from Python", 5),
    "G13": Target("Oblique trilinear, 512³", 2.5, 2 * CUBE),
    "G14": Target(
        "25 class scores to 512x512x321 labels", 10, 100 * 160 * 133 * 134 + 512**2 * 321
    ),
    "G15/G2": Target("G2 under hardware", 1, 2 * CUBE, beside="G2"),
    "G15/G4": Target("G4 under hardware", 1, CUBE + POINTS, beside="G4"),
    "G15/G7": Target("G7 under hardware", 1, 2 * FRAME, beside="G7"),
    "G15/G8": Target("G8 under hardware", 1, 2 * FRAME + MAPS, beside="G8"),
    "affine_and_field": Target("Affine and field, 256³, ITK filter", 50),
    "C1": Target("Oblique cubic, 256³, CPU", 25, 2 * SMALL_CUBE, "host"),
    "C2": Target("The same from Python, one thread", 20, 2 * SMALL_CUBE, "host"),
    "C3_cubic": Target("G7 on the CPU", 2, 2 * FRAME, "host"),
    "C3_lanczos4": Target("The same with Lanczos-4", 2, 2 * FRAME, "host"),
    "C4": Target("Whole command, .nii.gz to .nii.gz, CPU", 5),
}
