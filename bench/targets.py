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
    ratio: float | None
    # Read and written, each counted once.
    moved: int = 0
    memory: Memory = "device"
    # A row of our own that stands in for the peer.
    beside: str = ""


def with_plan(row: str, target: Target) -> dict[str, Target]:
    return {row: target, f"{row}/plan": Target(f"{row} by a Plan", target.ratio)}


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
    "U1": Target("320³ through a field, linear", 1.25),
    "U2": Target("320³ through a field, cubic", 4),
    "U2/fast": Target("U2 under fast", 5),
    "U3": Target("320³ through a B-spline deformation and an affine, cubic", 0.8, beside="U2"),
    "U4/nearest": Target("320³ through a field, nearest", 1.5),
    "U4/label": Target("320³ uint8 labels through a field", 0.5, beside="U1"),
    "U5": Target("U2 in float64", 2),
    "U6": Target("32 channels of 96³ through one field, linear", 1.25),
    "U7/linear": Target("8 x 2 x 128³, each its own affine and deformation, linear", 5),
    "U7/cubic": Target("The same, cubic, beside the peer's linear", 1.5),
    "U8": Target("Oblique nearest, 512x512x300", 1.1),
    "U9/linear": Target("512x512x300 shrunk by 2.1, linear", 1.5),
    "U9/cubic": Target("The same, antialiased cubic", 2),
    "U10/cubic": Target("32 frames of 1080p colour to 224², antialiased cubic", 2.5),
    **with_plan("U10/linear", Target("32 frames of 1080p colour to 224², linear", 1)),
    "U11": Target("4K colour to 1600x900, antialiased Lanczos-3", 1.5),
    "U12": Target("32 x 3 planes of 720p to 224², antialiased cubic", 3),
    **with_plan("U13", Target("256 colour crops of 256² to 224², each its own affine", 1)),
    "U14/linear": Target("Linear perspective warp, 4K colour", 1.1),
    "U14/cubic": Target("Cubic perspective warp, 4K colour", 2),
    **with_plan("U15/linear_1600", Target("4K colour to 1600x900, linear", 1)),
    **with_plan("U15/cubic_1600", Target("4K colour to 1600x900, cubic", 1)),
    "U15/area_1600": Target("4K colour to 1600x900, area", 1),
    **with_plan("U15/linear_640", Target("4K colour to 640x360, linear", 1)),
    **with_plan("U15/cubic_640", Target("4K colour to 640x360, cubic", 1)),
    "U15/area_640": Target("4K colour to 640x360, area", 1),
    **with_plan("U16/128", Target("64 x 128² to 256², linear", 1)),
    **with_plan("U16/32", Target("3 x 32² to 64², linear", 1)),
    "U17/values": Target("Cubic values at 6.9 M points of a field, prefiltered", None),
    "U17": Target("The same with gradients", 0.6, beside="U17/values"),
    "D1": Target("160x192x224, linear, forward and both gradients", 1.5),
    "D2": Target("The same, cubic B-spline with its prefilter", 100),
    "D3/bilinear": Target("16 x 64 x 128², forward and both gradients, bilinear", 1),
    "D3/bicubic": Target("The same, bicubic", 2),
    "A1": Target("4K colour seen as a floor in 1080p, antialiased, hardware", 20),
    "A1/exact": Target("The same, exact", None),
    "C1": Target("Oblique cubic, 256³, CPU", 25, 2 * SMALL_CUBE, "host"),
    "C2": Target("The same from Python, one thread", 20, 2 * SMALL_CUBE, "host"),
    "C3_cubic": Target("G7 on the CPU", 2, 2 * FRAME, "host"),
    "C3_lanczos4": Target("The same with Lanczos-4", 2, 2 * FRAME, "host"),
    "C4": Target("Whole command, .nii.gz to .nii.gz, CPU", 5),
}
