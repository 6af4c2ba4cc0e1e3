"""Progress reports, cancelling and Ctrl-C."""

import gc
import importlib.util
import os
import signal
import subprocess
import sys
import threading
import time
import weakref

import long_jobs
import pytest
from comparing import assert_agree, noise
from long_jobs import SMALL, TURN

import texwarp

# Each output reads most of the array, so a large grid would take hours.
ENDLESS = {"kernel": "gaussian(7:4)", "outside": "nearest", "device": "cpu"}
LARGE = 500, 500, 500

CALLS = {
    "resample": lambda array, grid, **options: texwarp.resample(array, TURN, grid, **options),
    "Plan": lambda array, grid, **options: texwarp.Plan(array, TURN, grid, **options)(array),
    "Interpolant": lambda array, grid, **options: texwarp.Interpolant(array, **options).resample(
        TURN, grid
    ),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_reports_come_on_the_calling_thread_until_one_raises(call):
    reports = []

    def listen(done):
        if done < 1:
            reports.append((done, threading.get_ident()))
        if len(reports) == 3:
            raise ZeroDivisionError("enough")

    with pytest.raises(ZeroDivisionError, match="enough"):
        call(SMALL, LARGE, progress=listen, **ENDLESS)
    shares, threads = zip(*reports, strict=True)
    assert list(shares) == sorted(shares) and threads == (threading.get_ident(),) * 3
    assert_agree(call(SMALL, (4, 5, 6)), texwarp.resample(SMALL, TURN, (4, 5, 6)), SMALL)


def test_false_cancels():
    with pytest.raises(RuntimeError, match="cancelled") as caught:
        texwarp.resample(SMALL, TURN, LARGE, progress=lambda done: False, **ENDLESS)
    assert caught.value.code == "cancelled"


@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_the_last_report_is_the_only_one_of_1(backend, dtype):
    image = backend.put(noise((6, 7, 8), dtype))
    shares = []
    f = texwarp.Interpolant(image, progress=shares.append)
    for call in (
        lambda: texwarp.resample(image, TURN, progress=shares.append),
        lambda: texwarp.resize(image, (3, 9, 9), progress=shares.append),
        lambda: texwarp.Plan(image, TURN, progress=shares.append)(image),
        lambda: f.resample(TURN),
        lambda: f([[1, 2, 3]]),
        lambda: f.update(image),
    ):
        shares.clear()
        call()
        assert shares == sorted(shares) and shares.count(1) == 1 == shares[-1]


def test_progress_must_be_a_function():
    with pytest.raises(TypeError, match="progress is True; it must be a function"):
        texwarp.resample(SMALL, TURN, progress=True)


def test_an_object_that_listens_to_its_own_plan_is_collected():
    class Owner:
        def listen(self, done):
            self.done = done

    owner = Owner()
    owner.plan = texwarp.Plan(SMALL, TURN, progress=owner.listen)
    gc.collect()
    owner.plan(SMALL)
    assert owner.done == 1
    reference = weakref.ref(owner)
    del owner
    gc.collect()
    assert reference() is None


def test_a_call_never_reports_to_the_function_of_an_earlier_one():
    first, second = [], []
    for listen in (first.append, second.append, None):
        texwarp.resample(SMALL, TURN, (4, 5, 6), progress=listen)
    assert first.count(1) == second.count(1) == 1


def started(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    child = subprocess.Popen([sys.executable, *arguments], **pipes)
    assert child.stdout.readline() == "ready\n", child.stderr.read()
    return child


def test_ctrl_c_stops_each_kind_of_call(monkeypatch):
    monkeypatch.setenv("TEXWARP_DEVICE", "cpu")
    names = [n for n in long_jobs.JOBS if n != "sitk" or importlib.util.find_spec("SimpleITK")]
    with started(long_jobs.__file__, *names) as child:
        while child.poll() is None:
            child.send_signal(signal.SIGINT)
            time.sleep(0.01)
        assert child.stdout.read().split() == names, child.stderr.read()


@pytest.mark.parametrize("forks", [False, True])
def test_one_ctrl_c_ends_a_job_of_hours(forks):
    """A thread that forks is the main thread of its child."""
    script = f"""
import os, signal, threading, time, numpy as np, texwarp
def announce():
    start = time.process_time()
    while time.process_time() < start + 0.1:
        time.sleep(0.01)
    print("ready", os.getpid(), sep="\\n", flush=True)
def job():
    threading.Thread(target=announce, daemon=True).start()
    turn = texwarp.Affine.rotation(0.3, axis=(1, 2, 3))
    try:
        texwarp.resample(np.ones({SMALL.shape}, "f4"), turn, {LARGE}, **{ENDLESS})
    except KeyboardInterrupt:
        print("stopped", flush=True)
    os._exit(0)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=lambda: os.wait() if os.fork() else job()).start() if {forks} else job()"""
    with started("-c", script) as child:
        worker = int(child.stdout.readline())
        os.kill(worker, signal.SIGINT)
        try:
            assert child.communicate(timeout=60)[0] == "stopped\n"
        except subprocess.TimeoutExpired:
            os.kill(worker, signal.SIGKILL)
            raise
