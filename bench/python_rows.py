#!/usr/bin/env python3
"""Times texwarp.ndimage beside CuPy and SciPy with the same arguments, and prints Markdown."""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import texwarp
from texwarp import ndimage

# As a share of the range. CuPy computes these rows in float32, positions too.
MOST_DIFFERENCE_FROM_CUPY = 1e-3
MOST_DIFFERENCE_FROM_SCIPY = 1e-5


@dataclass
class Row:
    # Takes the module whose function to call.
    call: Callable[[Any], Any]
    calls_a_timing: int = 1
    timings: int = 7


def oblique(length: int) -> tuple[Any, list[float]]:
    """Half a radian about (1, 2, 3) through the centre, as in the other benchmarks."""
    turn = texwarp.Affine.rotation(-0.5, (length - 1) / 2, axis=(3, 2, 1)).matrix
    return turn[:3, :3].copy(), turn[:3, 3].tolist()


def affine_row(xp: Any, length: int, mode: str) -> Row:
    volume = xp.random.rand(length, length, length).astype("f4")
    matrix, offset = oblique(length)
    matrix = xp.asarray(matrix)
    return Row(lambda module: module.affine_transform(volume, matrix, offset, mode=mode))


def zoom_row(xp: Any, mode: str) -> Row:
    volume = xp.random.rand(256, 256, 256).astype("f4")
    return Row(lambda module: module.zoom(volume, 2, mode=mode))


def small_row(xp: Any, mode: str) -> Row:
    image, points = xp.random.rand(64, 64).astype("f4"), (xp.random.rand(2, 100) * 63).astype("f4")
    return Row(lambda module: module.map_coordinates(image, points, mode=mode), calls_a_timing=200)


def median_ms(row: Row, module: Any, wait: Callable[[], None]) -> tuple[float, Any]:
    """By the wall clock, so that Python's share counts. Also returns the last result."""
    times = []
    for _ in range(row.timings):
        wait()
        start = time.perf_counter()
        for _ in range(row.calls_a_timing):
            result = row.call(module)
        wait()
        times.append((time.perf_counter() - start) * 1000 / row.calls_a_timing)
    return statistics.median(times), result


def report(name: str, row: Row, peer: Any, wait: Callable[[], None], most: float) -> bool:
    """Prints a row, and says whether the results agree."""
    ours_ms, ours = median_ms(row, ndimage, wait)
    path = texwarp.path()
    peer_ms, theirs = median_ms(row, peer, wait)
    differences = abs(ours - theirs) / (theirs.max() - theirs.min())
    # At the jump to cval, rounding decides the side for a few positions.
    apart = int((~(differences <= most)).sum())
    difference = float(differences[differences <= most].max())
    print(
        f"| {name} | {ours_ms:.3f} | {peer.__name__} | {peer_ms:.3f} | {peer_ms / ours_ms:.1f}x "
        f"| {difference:.1e}{f', but for {apart} elements' if apart else ''} | {path} |",
        flush=True,
    )
    return apart <= (1e-5 * theirs.size if "constant" in name else 0)


def gpu_rows(names: list[str], mode: str) -> list[bool]:
    try:
        import cupy
        from cupyx.scipy import ndimage as peer
    except ImportError as error:
        print(f"the GPU rows are left out: {error}", file=sys.stderr)
        return []
    rows = {
        "G3": lambda: affine_row(cupy, 512, mode),
        "G6": lambda: zoom_row(cupy, mode),
        "G12": lambda: small_row(cupy, mode),
    }
    wait = cupy.cuda.runtime.deviceSynchronize
    return [
        report(f"{name}, {mode}", rows[name](), peer, wait, MOST_DIFFERENCE_FROM_CUPY)
        for name in names
        if name in rows
    ]


def cpu_row(length: int, mode: str) -> bool:
    from scipy import ndimage as peer

    os.environ["TEXWARP_DEVICE"] = "cpu"
    # The library uses as many threads as the process has processors.
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    row = affine_row(np, length, mode)
    row.timings = 3
    return report(f"C2, {length}^3, {mode}", row, peer, lambda: None, MOST_DIFFERENCE_FROM_SCIPY)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", default=["G3", "G6", "G12", "C2"])
    parser.add_argument("--modes", nargs="+", default=["mirror"], help="SciPy's")
    parser.add_argument("--cpu-length", type=int, default=256, help="of the volume in C2")
    arguments = parser.parse_args()

    print("| Row | texwarp, ms | Peer | Peer, ms | Ratio | Difference | Path |")
    print("|---|---|---|---|---|---|---|")
    agree = [each for mode in arguments.modes for each in gpu_rows(arguments.rows, mode)]
    if "C2" in arguments.rows:
        agree.append(cpu_row(arguments.cpu_length, arguments.modes[0]))
    return int(not all(agree))


if __name__ == "__main__":
    sys.exit(main())
