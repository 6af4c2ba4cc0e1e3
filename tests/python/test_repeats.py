"""A call that comes again skips the reading of its arguments, and must not differ for that."""

import gc
import weakref

import numpy as np
import pytest

import texwarp
from texwarp import cv
from texwarp._arrays import repeats

SHIFT = np.array([[1.0, 0, 1], [0, 1, 0]])
COARSE = texwarp.Geometry((3, 4), spacing=2.5)


def noise(seed, shape=(6, 8), dtype=np.float32):
    return np.random.default_rng(seed).uniform(0, 200, shape).astype(dtype)


def bent(matrix):
    field = texwarp.DisplacementField(noise(5, (3, 4, 2)) / 99 * matrix[0, 0], COARSE)
    return [field, (texwarp.Projective([*matrix, [0, 0.01, 1]]), texwarp.Affine(matrix))]


def planned(transform_of=texwarp.Affine):
    plan = texwarp.Plan(noise(0), transform_of(SHIFT), kernel="linear")
    return lambda x, m, out=None: plan(x, transform_of(m), out)


CALLS = {
    "resample": lambda: lambda x, m, out=None: texwarp.resample(x, texwarp.Affine(m), out=out),
    "resize": lambda: lambda x, _, out=None: texwarp.resize(x[:, ::2], [6, 8], "keys", out=out),
    "chain": lambda: lambda x, m, out=None: texwarp.resample(x, bent(m), out=out),
    "Plan": planned,
    "Plan of a chain": lambda: planned(bent),
    "cv.warpAffine": lambda: lambda x, m, out=None: cv.warpAffine(x, m, (8, 6), out),
    "cv.resize": lambda: lambda x, _, out=None: cv.resize(x[::-2], (8, 6), out),
}


class Subclass(np.ndarray):
    """Its calls are never kept."""


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("with_out", [False, True])
def test_new_data_and_numbers_give_new_results(name, with_out, monkeypatch):
    call = CALLS[name]()
    cases = [(noise(seed), SHIFT * (1 + seed / 7)) for seed in range(4)]
    expected = [call(x.view(Subclass), m) for x, m in cases]
    for _ in range(2):
        call(*cases[0], noise(9) if with_out else None)
    monkeypatch.setattr(repeats.Repeats, "keep", lambda *_: pytest.fail("it was not repeated"))
    results = [call(x, m, noise(9) if with_out else None) for x, m in cases]
    np.testing.assert_array_equal(results, expected)


@pytest.mark.parametrize("name", CALLS)
def test_no_array_is_kept(name):
    call, x, out = CALLS[name](), noise(0), noise(1)
    alive = [weakref.ref(each) for each in (x, out, call(x, SHIFT))]
    call(x, SHIFT, out)
    del x, out
    gc.collect()
    assert [each() for each in alive] == [None] * 3


@pytest.mark.parametrize("name", CALLS)
def test_an_output_that_has_become_read_only_is_refused(name):
    call, out = CALLS[name](), noise(1)
    call(noise(0), SHIFT, out)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        call(noise(0), SHIFT, out)


def test_a_field_is_read_anew_and_not_kept():
    x, field = noise(0), np.zeros((6, 8, 2))
    for shift in range(4):
        field[..., 1] = shift
        moved = texwarp.resample(x, texwarp.DisplacementField(field), kernel="nearest")
        np.testing.assert_array_equal(moved[:, : 8 - shift], x[:, shift:])
    as_map = texwarp.resample(x, texwarp.CoordinateMap(field), kernel="nearest")
    assert (as_map == x[0, 3]).all()
    alive = weakref.ref(field)
    del field
    assert alive() is None


def test_a_call_with_a_field_is_kept_though_no_other_has_been(monkeypatch):
    monkeypatch.setattr(repeats, "LAYOUT_READERS", {})
    kept = repeats.Repeats()
    monkeypatch.setattr(texwarp._one_call, "RESAMPLES", kept)
    for _ in range(2):
        texwarp.resample(noise(0), bent(SHIFT))
    assert len(kept._known) == 1


def test_equal_values_that_stand_for_types_are_told_apart():
    for value in np.float64(0), np.uint8(0):
        assert texwarp.resize(noise(0), (3, 4), dtype=value).dtype == value.dtype


def test_equal_numbers_of_another_type_are_checked_anew():
    texwarp.resize(noise(0), (3, 4))
    with pytest.raises(TypeError, match="whole numbers"):
        texwarp.resize(noise(0), (3.0, 4.0))


def test_options_that_change_in_place_are_read_anew():
    x, far = noise(0, (6, 8, 1)), texwarp.Affine.translation([99, 0])
    for fill in [1.0], np.ones(1):
        for value in 2.0, 0.0, -0.0:
            fill[0] = value
            result = texwarp.resample(x, far, fill=fill, channel_axis=-1)
            assert result.tobytes() == np.full_like(x, value).tobytes()


def test_fills_with_the_same_bytes_are_told_apart():
    far = texwarp.Affine.translation([99, 0])
    for fill in np.uint8(255), np.int8(-1):
        assert (texwarp.resample(noise(0), far, fill=fill) == fill).all()


@pytest.mark.parametrize("dtype", [bool, ">f4", np.complex64])
def test_types_that_are_converted_are_converted_each_time(dtype):
    for seed in range(3):
        x = (noise(seed) // 100).astype(dtype)
        np.testing.assert_array_equal(texwarp.resize(x, (12, 16), "nearest")[::2, ::2], x)


def test_only_so_many_calls_are_kept():
    kept = texwarp._one_call.RESIZES
    for length in range(1, 2 * repeats.MOST_KEPT):
        texwarp.resize(noise(0), (1, length), "nearest")
    assert 0 < len(kept._known) <= repeats.MOST_KEPT


def test_tensors():
    torch = pytest.importorskip("torch")
    x, out = torch.rand(6, 8), torch.empty(6, 8)
    for _ in range(2):
        version = out._version
        texwarp.resize(x, x.shape, "nearest", out=out)
        assert out._version > version
    negated = torch.complex(x, x).conj().imag
    for view in torch.complex(x, x).imag, negated:
        assert torch.equal(texwarp.resize(view, x.shape, "nearest"), view)
    x.requires_grad_()
    with torch.no_grad():
        texwarp.resize(x, x.shape, "nearest")
    with pytest.raises(ValueError, match="gradients"):
        texwarp.resize(x, x.shape, "nearest")
