"""`OMP_NUM_THREADS` and `set_num_threads`, by the threads that a new process comes to have."""

import os
import subprocess
import sys

import pytest

import texwarp

PROGRAM = """
import os, numpy as np, texwarp
from texwarp import cv, ndimage
{setup}
x = np.zeros((900, 900), "f4")
before = len(os.listdir("/proc/self/task"))
texwarp.resample(x, texwarp.Affine.rotation(0.3), threads=6)
cv.resize(x, (1200, 1200), threads=6)
ndimage.rotate(x, 10)
print(1 + len(os.listdir("/proc/self/task")) - before)
"""


@pytest.mark.parametrize(
    ("variable", "setup", "threads"),
    [
        ("1", "", 1),
        ("3,2", "", 3),
        ("", "texwarp.set_num_threads(1)", 1),
        ("1", "texwarp.set_num_threads(4)", 4),
        ("2", "texwarp.set_num_threads(4); texwarp.set_num_threads(0)", 2),
        ("many", "", max(6, len(os.sched_getaffinity(0)))),
    ],
)
def test_every_call_keeps_to_the_bound(variable, setup, threads):
    environment = os.environ | {"OMP_NUM_THREADS": variable, "TEXWARP_DEVICE": "cpu"}
    command = [sys.executable, "-c", PROGRAM.format(setup=setup)]
    used = int(subprocess.check_output(command, env=environment))
    assert used == threads or (variable == "many" and 6 <= used <= threads)


def test_the_default_follows_the_bound(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    everything = texwarp.get_num_threads()
    try:
        texwarp.set_num_threads(1)
        assert texwarp.get_num_threads() == 1
        assert texwarp.devices()[0].description.startswith("1 thread,")
        texwarp.set_num_threads(10**12)
        assert texwarp.get_num_threads() == everything
    finally:
        texwarp.set_num_threads(0)


@pytest.mark.parametrize(
    ("count", "error"), [(-1, ValueError), (1.5, TypeError), (None, TypeError)]
)
def test_a_bound_that_is_no_count_is_refused(count, error):
    with pytest.raises(error, match=r"threads is -1|count is"):
        texwarp.set_num_threads(count)
