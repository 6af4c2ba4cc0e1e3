"""Plans, beside SciPy and beside `resample`."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from backends import MockDeviceArray
from comparing import assert_agree, noise
from scipy import ndimage as peer

import texwarp
from texwarp import Affine, DisplacementField, Plan

SHAPE, GRID = (9, 11, 13), (8, 12, 10)
IMAGE = noise(SHAPE, "f4")
TURN = Affine.rotation(0.3, (4, 5, 6), axis=(1, 2, 3))


def scipys(image, affine, grid=GRID):
    return peer.affine_transform(image, affine.matrix, output_shape=grid, mode="mirror")


def test_new_arrays_and_new_numbers(backend):
    # The first is the identity, for which a single call would take a shortcut.
    affines = Affine(np.eye(4)), TURN, Affine.scaling([0.5, 2, 1]), Affine.translation([1, 2, 3])
    plan = Plan(backend.put(IMAGE), affines[0], GRID, boundary="mirror")
    assert plan.device.startswith(backend.device) and plan.path().startswith(plan.device)
    out = backend.put(np.zeros(GRID, "f4"))
    for seed, affine in enumerate(affines):
        image = noise(SHAPE, "f4", seed)
        assert plan(backend.put(image), affine, out) is out
        assert_agree(backend.get(out), scipys(image, affine), image)
        assert_agree(backend.get(plan(backend.put(image))), scipys(image, affines[0]), image)


def test_a_batch_with_new_matrices_and_fields(backend):
    images, options = noise((3, 2, 9, 11), "f4"), {"batch_axis": 0, "channel_axis": 1}

    def transform(seed):
        matrices = np.eye(2, 3) + noise((3, 2, 3), seed=seed) / 500
        fields = backend.put(noise((3, 9, 11, 2), "f4", seed) / 50)
        return [DisplacementField(fields), Affine(matrices)]

    plan = Plan(backend.put(images), transform(0), **options)
    for seed in range(3):
        theirs = texwarp.resample(backend.put(images), transform(seed), **options)
        ours = plan(backend.put(images), transform(seed) if seed else None)
        assert_agree(backend.get(ours), backend.get(theirs), images)


@pytest.mark.parametrize("dtype", ["f4", "i2"])
def test_the_planned_field_is_read_at_each_call(dtype):
    field = np.zeros((4, 1), dtype)
    plan = Plan(np.empty(4), DisplacementField(field), kernel="linear")
    field[...] = 1
    assert plan(np.arange(4.0)).tolist() == [1, 2, 3, 0]


@pytest.mark.parametrize("dtype", ["c8", "bool", "u1", "f8"])
def test_types_in_place(backend, dtype):
    image = noise(SHAPE, dtype)
    options = {"kernel": "nearest"} if dtype == "bool" else {}
    given = backend.put(image)
    theirs = backend.get(texwarp.resample(given, TURN, **options))
    plan = Plan(given, TURN, **options)
    assert_agree(backend.get(plan(given)), theirs, image, exact=dtype == "bool")
    assert plan(given, out=given) is given
    assert_agree(backend.get(given), theirs, image, exact=dtype == "bool")


def test_a_strided_complex_array_under_its_own_output():
    memory = noise((2 * 12 + 1,), "c16").view("f8")
    given, out = memory[:48].view("c16")[::-2], memory[1:25].view("c16")
    theirs = texwarp.resample(given, Affine.scaling([0.7]))
    assert_agree(Plan(given, Affine.scaling([0.7]))(given, out=out), theirs)


def test_the_output_has_the_planned_layout():
    fortran = np.zeros(GRID, "f8", order="F")
    plan = Plan(IMAGE, TURN, GRID, out=fortran, boundary="mirror")
    assert not fortran.any()
    assert_agree(plan(IMAGE, out=fortran).astype("f4"), scipys(IMAGE, TURN), IMAGE)
    with pytest.raises(texwarp.Error, match="with no out, the result has the strides"):
        plan(IMAGE)
    assert Plan(IMAGE, TURN, dtype="i2")(IMAGE).dtype == "i2"
    keeps = Plan(IMAGE, Affine.translation([99, 0, 0]), outside="keep")
    assert (keeps(IMAGE, out=np.ones_like(IMAGE)) == 1).all()
    with pytest.raises(texwarp.Error, match="give out"):
        keeps(IMAGE)


def test_another_layout_is_refused_by_name():
    field = np.zeros((*SHAPE, 3))
    plan, out = Plan(IMAGE, [DisplacementField(field), TURN], GRID), np.zeros(GRID, "f4")
    for call, message in [
        (lambda: plan(IMAGE[1:], out=out), r"x has the shape \(8, 11, 13\), .* \(9, 11, 13\)"),
        (lambda: plan(IMAGE.astype("i4"), out=out), "x has the dtype int32, .* float32"),
        (lambda: plan(IMAGE[::-1], out=out), r"x has the strides \(-572, 52, 4\)"),
        (lambda: plan(MockDeviceArray(IMAGE), out=out), "x has the device cuda, .* cpu"),
        (lambda: plan(IMAGE, out=out[1:]), r"out has the shape \(7, 12, 10\)"),
        (lambda: plan(IMAGE, out=out.view("i4")), "out has the dtype int32"),
        (lambda: plan(IMAGE, out=out[::-1]), "out has the strides"),
        (lambda: plan(IMAGE, [DisplacementField(field[1:]), TURN], out), "field 0 .* the shape"),
        (lambda: plan(IMAGE, TURN, out), "step"),
        (lambda: plan(IMAGE, Affine([TURN.matrix] * 2), out), "batch_axis"),
    ]:
        with pytest.raises(texwarp.Error, match=message) as caught:
            call()
        assert isinstance(caught.value, ValueError) and not out.any()


def test_the_stride_of_an_axis_of_one_does_not_count():
    row = np.arange(4.0)
    plan = Plan(row.reshape(1, 4), None, kernel="linear")
    assert plan(row[np.newaxis]).tolist() == [row.tolist()]


def test_a_workspace(backend):
    # Coefficients of float32 may go to a texture, which is no part of the workspace.
    image = IMAGE.astype("f8")
    given = backend.put(image)
    plan = Plan(given, TURN, GRID, boundary="mirror")
    if plan.device != "cpu" and isinstance(given, np.ndarray):
        with pytest.raises(texwarp.Error, match="workspace is not in the memory of cuda"):
            plan(given, workspace=np.zeros(plan.workspace_bytes, "u1"))
        return
    workspace = backend.put(np.zeros(plan.workspace_bytes, "u1"))
    assert_agree(backend.get(plan(given, workspace=workspace)), scipys(image, TURN), image)
    assert backend.get(workspace).any()
    with pytest.raises(texwarp.Error, match=f"workspace has 256 bytes.* {plan.workspace_bytes}"):
        plan(given, workspace=backend.put(np.zeros(256, "u1")))


def test_a_workspace_on_the_host_may_start_anywhere_but_must_be_dense():
    plan = Plan(IMAGE, TURN, GRID, boundary="mirror", device="cpu")
    memory = np.zeros(2 * plan.workspace_bytes, "u1")
    for start in (1, 2, 100):
        workspace = memory[start : start + plan.workspace_bytes]
        assert_agree(plan(IMAGE, workspace=workspace), scipys(IMAGE, TURN), IMAGE)
        assert not memory[start + plan.workspace_bytes :].any()
    with pytest.raises(texwarp.Error, match="dense"):
        plan(IMAGE, workspace=memory[::2])


def test_a_plan_keeps_neither_array():
    image, out = IMAGE.copy(), np.empty_like(IMAGE)
    plan, references = Plan(image, TURN, out=out), [weakref.ref(image), weakref.ref(out)]
    del image, out
    gc.collect()
    assert [each() for each in references] == [None, None] and plan(IMAGE).any()


def test_threads_share_a_plan():
    plan = Plan(IMAGE, TURN, GRID, boundary="mirror")
    images = [noise(SHAPE, "f4", seed) for seed in range(24)]
    with ThreadPoolExecutor(4) as pool:
        for image, ours in zip(images, pool.map(plan, images), strict=True):
            assert_agree(ours, scipys(image, TURN), image)
