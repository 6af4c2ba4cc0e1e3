"""Scratch memory on a GPU comes from the allocator of the arrays' own library."""

import gc

import numpy as np
import pytest
from backends import need_gpu
from comparing import assert_agree, noise

import texwarp
from texwarp import Affine, Interpolant, Plan, cv, ndimage
from texwarp._arrays.places import view_of

# Coefficients of float32 may go to a texture, which no allocator can give.
VOLUME = noise((96, 96, 96), "f8")
TURN = Affine.rotation(0.3, (48, 48, 48), axis=(1, 2, 3))
SHRINK = TURN.then(Affine.scaling([2, 2, 2]))
MIRROR = {"boundary": "mirror"}


def planned(x, out):
    plan = Plan(x, TURN, **MIRROR)
    return lambda: plan(x, out=out)


def low_passed(x, out):
    f = Interpolant(x, antialias=True, **MIRROR)
    return lambda: f.resample(SHRINK, out=out)


def as_a_picture(x, out):
    src, dst = x.reshape(96, -1), out.reshape(96, -1)
    return lambda: cv.warpAffine(src, [[1, 0.01, 0], [0, 1, 0.5]], None, dst, kernel="bspline3")


# Each makes ready a call that needs room for coefficients, or for a filtered copy of them.
CALLS = {
    "resample": lambda x, out: lambda: texwarp.resample(x, TURN, out=out, **MIRROR),
    "ndimage": lambda x, out: (
        lambda: ndimage.affine_transform(x, TURN.matrix, 0, None, out, 3, "mirror")
    ),
    "cv": as_a_picture,
    "Plan": planned,
    "Interpolant": low_passed,
}


@pytest.fixture(autouse=True)
def without_garbage():
    gc.collect()


@pytest.mark.parametrize("name", CALLS)
def test_scratch_is_borrowed_and_given_back(gpu, name, monkeypatch):
    out, theirs = gpu.put(np.zeros_like(VOLUME)), np.zeros_like(VOLUME)
    assert gpu.borrowed(CALLS[name](gpu.put(VOLUME), out)) > 0
    monkeypatch.setenv("TEXWARP_DEVICE", "cpu")
    CALLS[name](VOLUME, theirs)()
    assert_agree(gpu.get(out), theirs, VOLUME)


def test_a_call_that_needs_none_or_has_a_workspace_borrows_nothing(gpu):
    x, out = gpu.put(VOLUME), gpu.put(np.zeros_like(VOLUME))
    plan = Plan(x, TURN)
    workspace = gpu.put(np.zeros(plan.workspace_bytes, "u1"))
    assert gpu.borrowed(lambda: plan(x, out=out, workspace=workspace)) == 0
    x, out = gpu.put(VOLUME.astype("f4")), gpu.put(VOLUME.astype("f4"))
    assert gpu.borrowed(lambda: texwarp.resample(x, TURN, out=out, kernel="nearest")) == 0


def test_a_library_that_is_out_of_memory_gets_tiles(gpu):
    volume = noise((256, 256, 256), "f8")
    x, whole, tiled = (gpu.put(each) for each in (volume, 0 * volume, 0 * volume))
    assert gpu.borrowed(lambda: texwarp.resample(x, TURN, out=whole)) >= volume.nbytes
    room = volume.nbytes // 2
    assert 0 < gpu.borrowed(lambda: texwarp.resample(x, TURN, out=tiled), room) < volume.nbytes
    assert_agree(gpu.get(tiled), gpu.get(whole), volume)


def test_more_than_there_is_gives_none(gpu):
    view = view_of(gpu.put(VOLUME), "x")
    assert view.place.lend(1 << 45, 0, view.stream) is None


def test_pytorch_allocates_for_the_stream_that_is_named():
    torch = need_gpu("torch")
    lend, other = view_of(torch.zeros(1, device="cuda"), "x").place.lend, torch.cuda.Stream()
    for current in (torch.cuda.default_stream(), other):
        for stream in (0, other.cuda_stream):
            with torch.cuda.stream(current):
                address, _block = lend(1 << 20, 0, stream)
                assert torch.cuda.current_stream() == current
            assert [stream] == [
                each["stream"]
                for each in torch.cuda.memory_snapshot()
                if 0 <= address - each["address"] < each["total_size"]
            ]


def test_cupy_allocates_for_the_stream_that_is_named():
    """Its pool gives a free block only to the stream that it was allocated for."""
    cupy = need_gpu("cupy")
    lend, other = view_of(cupy.zeros(1), "x").place.lend, cupy.cuda.Stream(non_blocking=True)
    with cupy.cuda.using_allocator(cupy.cuda.MemoryPool().malloc):
        address = lend(1 << 20, 0, other.ptr)[0]
        assert cupy.cuda.get_current_stream().ptr != other.ptr
        assert cupy.cuda.alloc(1 << 20).ptr != address
        with other:
            assert cupy.cuda.alloc(1 << 20).ptr == address
