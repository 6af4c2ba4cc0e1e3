"""The rows U1 to U17. targets.py says what each is."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch

from .data import Data, affines, oblique
from .job import Job

Maker = Callable[[Data], Job]

CUBE = (320, 320, 320)
FRAME = (2160, 3840)


@dataclass(frozen=True)
class Row:
    job: Maker
    # The libraries that can do it.
    peers: tuple[str, ...] = ()
    # A row whose peers' times are this one's too.
    peers_of: str = ""


def warp(data: Data, lengths: tuple[int, ...] = CUBE, dtype: Any = torch.float32) -> Job:
    return Job(data.noise(*lengths, dtype=dtype), (data.field(*lengths),))


def double_warp(data: Data) -> Job:
    return Job(data.noise(*CUBE, dtype=torch.float64), (data.field(*CUBE, dtype=torch.float64),))


def label_warp(data: Data, lengths: tuple[int, ...] = CUBE) -> Job:
    return Job(data.blobs(*lengths), (data.field(*lengths),), kernel="label")


def deformed(data: Data) -> Job:
    return warp(data).but(steps=(data.deformation(320, 23), oblique(data.sized(*CUBE), 0.1)))


def channels(data: Data) -> Job:
    return Job(data.noise(32, 96, 96, 96), (data.field(96, 96, 96),), channel_axis=0)


def augmented(data: Data) -> Job:
    grid = data.sized(128, 128, 128)
    steps = data.deformation(128, 7, items=(8,)), affines(8, grid, grid)
    return Job(data.noise(8, 2, 128, 128, 128), steps, batch_axis=0, channel_axis=1)


def turned_scan(data: Data) -> Job:
    scan = data.noise(300, 512, 512, dtype=torch.float32)
    return Job(scan, (oblique(scan.shape),), kernel="nearest")


def shrunk_scan(data: Data) -> Job:
    return Job(turned_scan(data).array, to=data.sized(143, 244, 244))


def frames(data: Data) -> Job:
    array = data.noise(32, 1080, 1920, 3, dtype=torch.uint8)
    return Job(array, to=data.sized(224, 224), batch_axis=0, channel_axis=-1)


def frame(data: Data, width: int = 3840) -> Job:
    array = data.noise(*FRAME, 3, dtype=torch.uint8)
    return Job(array, to=data.sized(width * 9 // 16, width), channel_axis=-1)


def planes(data: Data) -> Job:
    return Job(data.noise(32, 3, 720, 1280), to=data.sized(224, 224), batch_axis=0, channel_axis=1)


def crops(data: Data) -> Job:
    array, to = data.noise(256, 256, 256, 3, dtype=torch.uint8), data.sized(224, 224)
    return Job(
        array, (affines(len(array), array.shape[1:3], to),), to, batch_axis=0, channel_axis=-1
    )


def perspective(data: Data) -> Job:
    return frame(data).but(steps=(data.perspective(),))


def doubled(data: Data, count: int, length: int) -> Job:
    array = data.noise(count, length, length)
    return Job(array, to=(2 * array.shape[1], 2 * array.shape[2]), channel_axis=0)


def at_points(data: Data) -> Job:
    return Job(data.noise(160, 192, 224), (data.coordinates(160, 192, 224),), kernel="bspline3")


def but(maker: Maker, **changes: Any) -> Maker:
    return lambda data: maker(data).but(**changes)


ANTIALIASED: dict[str, Any] = {"kernel": "catmull-rom", "antialias": True}
VOLUMES, PICTURES = ("PyTorch", "CuPy"), ("PyTorch", "CV-CUDA", "NPP")

ROWS = {
    "U1": Row(warp, VOLUMES),
    "U2": Row(but(warp, kernel="bspline3"), ("CuPy",)),
    "U2/fast": Row(but(warp, kernel="bspline3", precision="fast"), peers_of="U2"),
    "U3": Row(but(deformed, kernel="bspline3")),
    "U4/nearest": Row(but(warp, kernel="nearest"), VOLUMES),
    "U4/label": Row(label_warp),
    "U5": Row(but(double_warp, kernel="bspline3"), ("CuPy",)),
    "U6": Row(channels, ("PyTorch",)),
    "U7/linear": Row(augmented, ("PyTorch",)),
    "U7/cubic": Row(but(augmented, kernel="bspline3"), peers_of="U7/linear"),
    "U8": Row(turned_scan, VOLUMES),
    "U9/linear": Row(shrunk_scan, (*VOLUMES, "CV-CUDA")),
    "U9/cubic": Row(but(shrunk_scan, **ANTIALIASED), PICTURES),
    "U10/cubic": Row(but(frames, **ANTIALIASED), PICTURES),
    "U10/linear": Row(frames, PICTURES),
    "U11": Row(lambda data: frame(data, 1600).but(kernel="lanczos3", antialias=True), ("CV-CUDA",)),
    "U12": Row(but(planes, **ANTIALIASED), PICTURES),
    "U13": Row(crops, PICTURES),
    "U14/linear": Row(perspective, PICTURES),
    "U14/cubic": Row(but(perspective, kernel="keys"), PICTURES),
    **{
        f"U15/{name}_{width}": Row(but(functools.partial(frame, width=width), kernel=k), PICTURES)
        for width in (1600, 640)
        for name, k in {"linear": "linear", "cubic": "keys", "area": "area"}.items()
    },
    "U16/128": Row(lambda data: doubled(data, 64, 128), PICTURES),
    "U16/32": Row(lambda data: doubled(data, 3, 32), PICTURES),
    "U17/values": Row(but(at_points, through="values")),
    "U17": Row(but(at_points, through="derivatives")),
}
# A Plan has no area filter.
ROWS |= {
    f"{name}/plan": Row(but(row.job, through="plan"), peers_of=name)
    for name, row in ROWS.items()
    if name.startswith(("U10/linear", "U13", "U15/linear", "U15/cubic", "U16"))
}
