"""Threads, forked workers and CUDA streams."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from backends import need_gpu
from comparing import noise

import texwarp
from texwarp import Affine, ndimage

VOLUME = noise((48, 48, 48), "f4")
# About 0.1 s of a GPU's clock.
SPIN_CYCLES = 200_000_000


def test_threads_get_what_a_serial_run_gets():
    f = texwarp.Interpolant(VOLUME[:16])

    def job(n):
        turn = Affine.rotation(n / 10, 8, axis=(1, 2, 3))
        return f.resample(turn), ndimage.rotate(VOLUME[0], n, mode="nearest")

    with ThreadPoolExecutor(4) as pool:
        for n, results in enumerate(pool.map(job, range(24))):
            for ours, serial in zip(results, job(n), strict=True):
                np.testing.assert_array_equal(ours, serial)


def test_the_gil_is_released():
    """With no switch interval to speak of, the other thread can only run if a call lets it."""
    f, points, out = texwarp.Interpolant(VOLUME), VOLUME.reshape(-1, 3), np.empty(48**3 // 3, "f4")
    go, ran = threading.Event(), []
    other = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        released = any(f(points, out) is out and ran for _ in range(1000))
    finally:
        sys.setswitchinterval(interval)
        other.join()
    assert released


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_workers_after_the_parent_has_used_its_threads(monkeypatch):
    monkeypatch.delenv("TEXWARP_DEVICE", raising=False)
    expected = [texwarp.resize(VOLUME, (60, 60, 60), device=each) for each in texwarp.devices()]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.starmap_async(texwarp.resize, [(VOLUME, (60, 60, 60))] * 2).get(60)
    for result in results:
        np.testing.assert_array_equal(result, expected[0])


def spin_and_fill(torch, tensor):
    torch.cuda._sleep(SPIN_CYCLES)
    tensor.fill_(3)


def test_a_cupy_array_still_being_filled_on_the_callers_stream():
    cupy = need_gpu("cupy")
    spin = cupy.RawKernel(
        """extern "C" __global__ void spin(long long cycles) {
             for (const long long start = clock64(); clock64() - start < cycles;) {}
           }""",
        "spin",
    )
    with cupy.cuda.Stream(non_blocking=True) as stream:
        image = cupy.zeros((64, 64), "f4")
        # The first round loads the kernels, which waits for the device.
        for value in (1, 2, 3):
            stream.synchronize()
            spin((1,), (1,), (np.int64(SPIN_CYCLES),))
            image.fill(value)
            result = ndimage.zoom(image, 2)
            queued = not stream.done
            assert result.get() == pytest.approx(value, abs=1e-4)
    assert queued


def test_a_tensor_still_being_filled_on_the_callers_stream():
    torch = need_gpu("torch")
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(2):
            image = torch.zeros(64, 64, device="cuda")
            spin_and_fill(torch, image)
            assert ndimage.zoom(image, 2).cpu().numpy() == pytest.approx(3, abs=1e-4)


def test_arrays_of_two_libraries_on_two_streams():
    torch, cupy = need_gpu("torch"), need_gpu("cupy")
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        image = cupy.arange(8, dtype="f4")
        for _ in range(2):
            points = torch.zeros(1, 5, device="cuda")
            spin_and_fill(torch, points)
            assert ndimage.map_coordinates(image, points, order=1).get().tolist() == [3] * 5


def test_a_jax_array_still_being_computed(monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = need_gpu("jax")
    ones = jax.numpy.ones((2048, 2048))

    @jax.jit
    def slowly(value):
        # Each product leaves the matrix as it is.
        return value * jax.lax.fori_loop(0, 300, lambda _, a: a @ a / 2048, ones, unroll=True)

    for value in (1.0, 2.0, 3.0):
        result = texwarp.resize(slowly(value), (8, 8), "linear")
        assert isinstance(result, jax.Array)
        assert np.asarray(result) == pytest.approx(value)


def first_call_during_a_capture():
    torch = need_gpu("torch")
    image, graph = torch.ones(8, 8, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        zoomed = ndimage.zoom(2 * image, 2)
    image.fill_(3)
    graph.replay()
    assert zoomed.cpu().numpy() == pytest.approx(6, abs=1e-4)


def test_the_first_call_of_a_process_can_be_captured():
    need_gpu("torch")
    script = "import test_concurrency as t; t.first_call_during_a_capture()"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, check=True)
