"""Calls that PyTorch and CuPy capture in a CUDA graph, and replay with new data."""

import numpy as np
import pytest
from comparing import assert_agree, noise
from scipy import ndimage as peer

import texwarp
from texwarp import Affine, DisplacementField, Interpolant, Plan, cv, ndimage

SHAPE = 24, 28, 32
TURN = Affine.rotation(0.3, (12, 14, 16), axis=(1, 2, 3))
EACH = Affine(np.eye(2, 3) + noise((SHAPE[0], 2, 3)) / 500)
MIRROR = {"boundary": "mirror"}
TILT = np.array([[0.9, 0.1, 1], [-0.1, 1, 2]])


def data(seed):
    """An image, points inside it, and a field."""
    image, field = noise(SHAPE, "f4", seed), noise((*SHAPE, 3), "f4", seed) / 50
    return image, abs(noise((50, 3), "f4", seed)) / 5, field


def planned(image, transform, **options):
    plan = Plan(image, transform, **MIRROR, **options)
    return lambda: plan(image)


def updated(image, use, **options):
    f = Interpolant(image, **MIRROR, **options)
    return lambda: (f.update(image), use(f))[1]


# Each makes ready a call on an image, points and a field, wherever they lie.
CALLS = {
    "plan": lambda x, p, u: planned(x, TURN),
    "plan-field": lambda x, p, u: planned(x, [DisplacementField(u), TURN]),
    "plan-batch": lambda x, p, u: planned(x, EACH, batch_axis=0),
    "plan-clip": lambda x, p, u: planned(x, TURN, clip=True),
    "update-points": lambda x, p, u: updated(x, lambda f: f(p)),
    "update-grid": lambda x, p, u: updated(x, lambda f: f.resample(TURN)),
    # CuPy gives what a call has dropped to other arrays, even if a graph still writes to it.
    "derivatives": lambda x, p, u: updated(x, lambda f: f.derivatives(p), outside="keep"),
    "resample": lambda x, p, u: lambda: texwarp.resample(x, TURN, **MIRROR),
    "batch": lambda x, p, u: lambda: texwarp.resample(x, EACH, batch_axis=0, **MIRROR),
    "resize": lambda x, p, u: lambda: texwarp.resize(x, (10, 40, 32)),
    "transform_points": lambda x, p, u: lambda: texwarp.transform_points(DisplacementField(u), p),
    "zoom": lambda x, p, u: lambda: ndimage.zoom(x, 1.5),
    "map_coordinates": lambda x, p, u: lambda: ndimage.map_coordinates(x, p.T),
    "warpAffine": lambda x, p, u: lambda: cv.warpAffine(x[0], TILT, None),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_replay_gives_what_the_cpu_gives(gpu, name, monkeypatch):
    arrays = [gpu.put(each) for each in data(0)]
    call = CALLS[name](*arrays)
    # Loads the kernels.
    call()
    results, replay = gpu.capture(call)
    for seed in (1, 2):
        for array, new in zip(arrays, data(seed), strict=True):
            array[...] = gpu.put(new)
        replay()
        with monkeypatch.context() as patch:
            patch.setenv("TEXWARP_DEVICE", "cpu")
            expected = CALLS[name](*data(seed))()
        pairs = (
            zip(results, expected, strict=True) if name == "derivatives" else [(results, expected)]
        )
        for ours, theirs in pairs:
            assert_agree(gpu.get(ours), theirs, data(seed)[0])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_plan_with_an_output_and_a_workspace(gpu, dtype):
    image, out = gpu.put(noise(SHAPE, dtype)), gpu.put(np.zeros(SHAPE, dtype))
    plan = Plan(image, Affine(np.eye(4)), **MIRROR)
    workspace = gpu.put(np.zeros(plan.workspace_bytes, "u1"))
    plan(image, TURN, out, workspace=workspace)
    _, replay = gpu.capture(lambda: plan(image, TURN, out, workspace=workspace))
    for seed in (1, 2):
        new = noise(SHAPE, dtype, seed)
        image[...] = gpu.put(new)
        # The graph keeps the numbers that it was captured with.
        plan(image, Affine.scaling([2, 2, 2]), out, workspace=workspace)
        replay()
        assert_agree(gpu.get(out), peer.affine_transform(new, TURN.matrix, mode="mirror"), new)


def test_a_captured_gradient_writes_into_no_later_array(gpu):
    image, points, _ = data(0)
    f, given = Interpolant(gpu.put(image), **MIRROR), gpu.put(points)
    expected = gpu.get(f.gradient(given))
    slopes, replay = gpu.capture(lambda: f.gradient(given))
    later = [gpu.put(np.zeros(points.shape[:-1], "f4")) for _ in range(16)]
    replay()
    assert_agree(gpu.get(slopes), expected, image)
    assert not any(gpu.get(each).any() for each in later)


def test_an_interpolant_that_was_made_before_the_capture(gpu):
    image, points, _ = data(0)
    f, given = Interpolant(gpu.put(image), **MIRROR), gpu.put(points)
    f(given)
    values, replay = gpu.capture(lambda: f(given))
    for seed in (1, 2):
        image, points, _ = data(seed)
        given[...] = gpu.put(points)
        f.update(gpu.put(image))
        replay()
        assert_agree(gpu.get(values), peer.map_coordinates(image, points.T, mode="mirror"), image)
