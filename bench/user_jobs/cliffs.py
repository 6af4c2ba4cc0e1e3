"""The neighbours of the U rows: each differs from its base in one thing."""

import functools
from typing import Any

import torch

from .data import Data, affines, oblique
from .job import Job
from .rows import ANTIALIASED, CUBE, ROWS, Maker, but, deformed, label_warp, warp

ODD = (317, 323, 319)
TYPES = {"float32": torch.float32, "int16": torch.int16, "uint8": torch.uint8}
SHRINKS = [0.125, 0.5, 0.9, 1.5, 2, 3, 4, 8]


def with_steps(steps: Any) -> Maker:
    return lambda data: warp(data).but(steps=steps(data))


def with_channels(data: Data, count: int, axis: int) -> Job:
    lengths = (count, *CUBE) if axis == 0 else (*CUBE, count)
    return warp(data).but(array=data.noise(*lengths), channel_axis=axis)


def slight_turn(data: Data) -> Any:
    return oblique(data.sized(*CUBE), 0.1)


def field_neighbours() -> dict[str, Maker]:
    return {
        "odd": lambda data: warp(data, ODD),
        "2-D": lambda data: warp(data, (5760, 5760)),
        "int16": lambda data: warp(data, dtype=torch.int16),
        "uint8": lambda data: warp(data, dtype=torch.uint8),
        "gentle": with_steps(lambda data: (data.field(*CUBE, rms=1),)),
        "folded": with_steps(lambda data: (data.field(*CUBE, rms=16),)),
        "float64_field": with_steps(lambda data: (data.field(*CUBE, dtype=torch.float64),)),
        "coarse_field": with_steps(lambda data: (data.coarse_field(*CUBE, step=4),)),
        "affine_field": with_steps(lambda data: (slight_turn(data), data.field(*CUBE))),
        "field_affine": with_steps(lambda data: (data.field(*CUBE), slight_turn(data))),
        "coordinate_map": with_steps(lambda data: (data.coordinates(*CUBE),)),
        "deformation": deformed,
        **{f"planes_{n}": functools.partial(with_channels, count=n, axis=0) for n in (2, 4)},
        **{
            f"channels_{n}": functools.partial(with_channels, count=n, axis=-1) for n in range(1, 5)
        },
        **{b: but(warp, boundary=b) for b in ("mirror", "reflect", "clamp", "wrap", "constant")},
        **{f"outside_{o}": but(warp, outside=o) for o in ("fill-centres", "nearest", "keep")},
    }


def scan(data: Data, lengths: tuple[int, ...] = (300, 512, 512), dtype: Any = torch.float32) -> Job:
    to = data.sized(*(round(n / 2.1) for n in lengths))
    return Job(data.noise(*lengths, dtype=dtype), to=to)


def by_factor(data: Data, lengths: tuple[int, ...], shrink: float, colour: bool) -> Job:
    """`lengths` is the larger of the input and the output."""
    smaller = tuple(round(n / max(shrink, 1 / shrink)) for n in lengths)
    source, to = (lengths, smaller) if shrink > 1 else (smaller, lengths)
    if colour:
        return Job(data.noise(*source, 3, dtype=torch.uint8), to=data.sized(*to), channel_axis=-1)
    return Job(data.noise(*source, dtype=torch.float32), to=data.sized(*to))


def shrinks(lengths: tuple[int, ...], *, colour: bool) -> dict[str, Maker]:
    return {
        f"shrink_{s}": functools.partial(by_factor, lengths=lengths, shrink=s, colour=colour)
        for s in SHRINKS
    }


def pictures(data: Data, lengths: tuple[int, ...], dtype: Any = torch.uint8) -> Job:
    array = data.noise(*lengths, dtype=dtype)
    return Job(array, to=data.sized(224, 224), batch_axis=0, channel_axis=-1)


def picture_neighbours(items: int, height: int, width: int) -> dict[str, Maker]:
    of = functools.partial
    return {
        "odd": of(pictures, lengths=(items, height - 1, width - 3, 3)),
        **{f"channels_{n}": of(pictures, lengths=(items, height, width, n)) for n in (1, 2, 4)},
        **{
            name: of(pictures, lengths=(items, height, width, 3), dtype=TYPES[name])
            for name in ("int16", "float32")
        },
    }


def turned(maker: Maker) -> Maker:
    def make(data: Data) -> Job:
        job = maker(data)
        if job.batch_axis is None:
            return job.but(steps=(oblique(job.grid),), to=())
        return job.but(steps=(affines(len(job.array), job.grid, job.to),))

    return make


def each(makers: dict[str, Maker], **changes: Any) -> dict[str, Maker]:
    return {name: but(maker, **changes) for name, maker in makers.items()}


SPLINE: dict[str, Any] = {"kernel": "bspline3", "antialias": True}
FIELDS = field_neighbours()
FEW_FIELDS = {name: FIELDS[name] for name in ("odd", "2-D", "uint8", "folded", "affine_field")}
SCANS: dict[str, Maker] = {
    "odd": lambda data: scan(data, (299, 511, 509)),
    **{name: functools.partial(scan, dtype=TYPES[name]) for name in ("int16", "uint8")},
}
SCALED_SCANS = SCANS | shrinks((304, 512, 512), colour=False)
SCALED_FRAME = shrinks((2160, 3840), colour=True)

# By the name of the base row.
NEIGHBOURS: dict[str, dict[str, Maker]] = {
    "U1": FIELDS,
    "U2": each(FIELDS, kernel="bspline3"),
    "U4/nearest": each(FEW_FIELDS, kernel="nearest"),
    "U4/label": {
        "odd": lambda data: label_warp(data, ODD),
        "2-D": lambda data: label_warp(data, (5760, 5760)),
        "affine_field": lambda data: label_warp(data).but(steps=FIELDS["affine_field"](data).steps),
    },
    "U8": each({name: turned(maker) for name, maker in SCANS.items()}, kernel="nearest"),
    "U9/linear": SCALED_SCANS,
    "U9/cubic": each(SCALED_SCANS, **ANTIALIASED)
    | {f"bspline3_{name}": but(maker, **SPLINE) for name, maker in SCANS.items()},
    "U10/cubic": each(picture_neighbours(32, 1080, 1920), **ANTIALIASED)
    | {"bspline3": but(ROWS["U10/cubic"].job, **SPLINE)},
    "U11": each(SCALED_FRAME, kernel="lanczos3", antialias=True),
    "U13": {name: turned(maker) for name, maker in picture_neighbours(256, 256, 256).items()},
    "U14/linear": {b: but(ROWS["U14/linear"].job, boundary=b) for b in ("clamp", "constant")},
    "U15/linear_1600": SCALED_FRAME,
}
