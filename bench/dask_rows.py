#!/usr/bin/env python3
"""Times texwarp.dask beside dask_image on one cluster of CPU workers, in an oblique cubic warp."""

import argparse
import os
import time
from collections.abc import Callable
from typing import Any

import dask.array as da
import dask_image.ndinterp
import numpy as np
import scipy.ndimage
from distributed import Client, LocalCluster, wait
from python_rows import oblique
from results import Result, Timing, as_markdown

import texwarp.dask


def timing(
    name: str, make: Callable[[], Any], repeats: int, error_of: Callable[[Any], float]
) -> Timing:
    """From the making of the graph until the workers hold the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = make().persist()
        wait(result)
        times.append(1e3 * (time.perf_counter() - start))
        error = error_of(result)
        # Otherwise the next run would find its blocks there already.
        Client.current().cancel(result)
        del result
        time.sleep(0.5)
    return Timing.of(name, times, error)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--length", type=int, default=384)
    parser.add_argument("--chunk", type=int, default=128)
    parser.add_argument("--workers", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--repeats", type=int, default=3)
    flags = parser.parse_args()

    os.environ["TEXWARP_DEVICE"] = "cpu"
    matrix, offset = oblique(flags.length)
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    serving = {"dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=flags.workers, scheduler_kwargs=serving, **options) as cluster,
        Client(cluster),
    ):
        shape = (flags.length,) * 3
        volume = da.random.default_rng(0).random(shape, np.float32, chunks=flags.chunk).persist()
        wait(volume)
        # Across the seams in the middle, from samples that reach past the prefilter's horizon.
        middle = flags.length // 2
        probes, near = (slice(middle - 6, middle + 6),) * 3, (slice(middle - 32, middle + 32),) * 3
        points = np.tensordot(matrix, np.mgrid[probes], 1) + np.reshape(offset, (3, 1, 1, 1))
        expected = scipy.ndimage.map_coordinates(volume[near].compute(), points - (middle - 32))

        def timed(name: str, function: Any, prefilter: bool) -> Timing:
            def make() -> Any:
                return function(
                    volume, matrix, offset, order=3, prefilter=prefilter, output_chunks=flags.chunk
                )

            # Each worker imports the function's module.
            Client.current().run(lambda: function.__name__)
            return timing(
                name,
                make,
                flags.repeats,
                lambda r: float(abs(r[probes].compute() - expected).max()),
            )

        ours = timed("texwarp", texwarp.dask.affine_transform, True)
        peer = dask_image.ndinterp.affine_transform
        what = f"{flags.length}³ in chunks of {flags.chunk}³, {flags.workers} workers"
        rows = [
            Result("dask", ours, timed(name, peer, prefilter), what=what, target=8)
            for name, prefilter in (("dask_image", True), ("dask_image, no prefilter", False))
        ]
    print(as_markdown(rows))


if __name__ == "__main__":
    main()
