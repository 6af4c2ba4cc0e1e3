"""CubicSpline and SplineSet beside scipy.interpolate.CubicSpline."""

import copy
import pickle

import numpy as np
import pytest
from comparing import noise
from hypothesis import given
from hypothesis import strategies as st
from scipy import interpolate

import texwarp
from texwarp import CubicSpline, SplineSet

# Of the largest magnitude.
TOLERANCE = 1e-12


def knots(count, seed=0):
    return np.cumsum(np.random.default_rng(seed).uniform(0.1, 1, count)) - 3


def queries_around(x, shape, seed=1):
    return np.random.default_rng(seed).uniform(x[0] - 0.3, x[-1] + 0.3, shape)


def assert_match(ours, theirs, *data, tolerance=TOLERANCE):
    """`data` counts toward the magnitude, for a derivative that is 0 but for rounding."""
    assert (ours.shape, ours.dtype) == (theirs.shape, theirs.dtype)
    magnitude = max(np.nanmax(abs(each), initial=0) for each in (theirs, *data))
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance * magnitude)


@given(data=st.data())
def test_it_matches_scipy(backend, data):
    def draw(*values):
        return data.draw(st.sampled_from(values))

    seed = data.draw(st.integers(0, 2**32))
    x, each = knots(draw(30, 2, 3, 4, 5), seed), draw((), (3,), (2, 3))
    y = noise((len(x), *each), draw("f8", "f4", "i2", "c16"), seed)
    ends = ["natural", "clamped", "not-a-knot", (1, noise(each)), (2, noise(each, seed=1))]
    bc_type = draw("not-a-knot", "natural", "periodic", (draw(*ends), draw(*ends)))
    if bc_type == "periodic":
        y[-1] = y[0]
    axis = draw(0, -1, len(each) // 2)
    y = np.moveaxis(y, 0, axis)
    options = {"bc_type": bc_type, "axis": axis, "extrapolate": draw(None, True, False, "periodic")}
    ours = CubicSpline(backend.put(x), backend.put(y), **options)
    theirs = interpolate.CubicSpline(x, y.astype(np.promote_types(y.dtype, "f8")), **options)
    t = queries_around(x, draw((40,), (4, 5), (2, 1, 3, 2)), seed).astype(draw("f8", "f4"))
    call = draw(0, 1, 2, 3, 9), draw(None, None, False)
    assert_match(backend.get(ours(backend.put(t), *call)), theirs(t, *call), y)
    assert texwarp.path().startswith(backend.device)
    assert_match(ours.x, theirs.x)
    assert_match(ours.c, theirs.c)
    assert_match(ours.to_ppoly()(t), theirs(t), y)


@pytest.mark.parametrize("x", [np.geomspace(1e-6, 1e6, 500), knots(10**6)], ids=["decades", "many"])
def test_crowded_and_many_knots(backend, x):
    y, t = np.sin(np.log(x - x[0] + 1e-6)), (x[1:] - np.diff(x) / 3)[:: len(x) // 400]
    ours = backend.get(CubicSpline(x, y, "not-a-knot")(backend.put(t)))
    assert_match(ours, interpolate.CubicSpline(x, y)(t))


def test_the_ends_are_natural_and_the_knots_in_any_order():
    x, y, order = knots(9), noise((9,)), np.random.default_rng(0).permutation(9)
    ours, theirs = CubicSpline(x[order], y[order]), interpolate.CubicSpline(x, y, bc_type="natural")
    for t in (0.5, [0.5, 1], np.arange(2), np.zeros((0, 2)), queries_around(x, (4, 6)).T[::2]):
        assert_match(ours(t), theirs(t))
    assert_match(ours.x, x)


def test_one_end_stands_for_both_and_one_derivative_for_all_channels():
    x, y, t = knots(6), noise((6, 2)), queries_around(knots(6), 9)
    for slope in (0.5, 2j):
        theirs = interpolate.CubicSpline(x, y, bc_type=((1, [slope] * 2),) * 2)
        assert_match(CubicSpline(x, y, (1, slope))(t), theirs(t))


def test_outside(backend):
    t = backend.put(np.array([-1, 0.5, 2, np.inf, np.nan]))
    line = CubicSpline([0, 1], [10, 20], outside="clamp", fill=7)
    assert backend.get(line(t)).tolist() == [10, 15, 20, 7, 7]
    assert backend.get(line(t, 1)).tolist() == [0, 10, 0, 0, 0]
    assert backend.get(line(t, outside="fill")).tolist() == [7, 15, 7, 7, 7]
    assert backend.get(line(t, extrapolate=True)).tolist() == [0, 15, 30, 7, 7]
    assert CubicSpline([0, 1], [1j, 2], outside="fill", fill=3)(5) == 3


def test_single_precision_and_out(backend):
    x, y = knots(12).astype("f4"), noise((12,), "f4")
    t = queries_around(x, (5, 6)).astype("f4")
    spline = CubicSpline(x, y, dtype="f4")
    theirs = interpolate.CubicSpline(x, y.astype("f8"), bc_type="natural")(t).astype("f4")
    assert_match(backend.get(spline(backend.put(t))), theirs, tolerance=1e-5)
    in_place = backend.put(t)
    assert spline(in_place, out=in_place) is in_place
    assert_match(backend.get(in_place), theirs, tolerance=1e-5)


CURVES = [(knots(n, n), noise((n,), seed=n)) for n in (2, 40, 7)]
PEERS = [
    interpolate.CubicSpline(x, y, bc_type=ends)
    for (x, y), ends in zip(CURVES, ("natural", "natural", "clamped"), strict=True)
]
MEMBERS = [*CURVES[:2], (*CURVES[2], "clamped")]


@pytest.mark.parametrize("nu", range(3))
def test_a_set(backend, nu):
    t = queries_around(knots(7), (2, 3, 1, 3))
    shared = np.stack([peer(t, nu) for peer in PEERS], -1)
    assert_match(backend.get(SplineSet(MEMBERS)(backend.put(t), nu)), shared)

    curves = SplineSet(MEMBERS, targets=backend.put(np.array([4, 0, 2])))
    theirs = np.zeros((*t.shape, 5))
    theirs[..., [4, 0, 2]] = shared
    assert_match(backend.get(curves(backend.put(t), nu)), theirs)

    out, theirs = backend.put(np.full((2, 3, 1, 6), 7.0)), np.full((2, 3, 1, 6), 7.0)
    theirs[..., [4, 0, 2]] = np.stack([peer(t[..., i], nu) for i, peer in enumerate(PEERS)], -1)
    assert curves(backend.put(t), nu, per_spline=True, out=out) is out
    assert_match(backend.get(out), theirs)


def test_a_set_exports_its_splines():
    curves = SplineSet(iter(MEMBERS), [4, 0, 2])
    assert (len(curves), curves.columns, curves.targets) == (3, 5, (4, 0, 2))
    assert curves(0.5).shape == (5,) and curves(np.zeros((0, 2))).shape == (0, 2, 5)
    for i, peer in enumerate(PEERS):
        assert_match(curves.knots(i), peer.x)
        assert_match(curves.coefficients(i - 3), peer.c)
        assert curves.to_ppoly(i).integrate(-4, 1) == pytest.approx(peer.integrate(-4, 1))


def test_splines_are_copied_and_pickled():
    x, y, t = knots(5), noise((2, 5)), np.linspace(-5, 5, 9)
    originals = [
        CubicSpline(x, y, (1, 2j), axis=1, outside="fill", fill=3, dtype="f4"),
        SplineSet([(x, y[0]), (x, y[1], (2, 1))], [2, 0], bc_type="clamped", outside="clamp"),
    ]
    x[0] = y[0, 0] = -9
    for spline in originals:
        for twin in (pickle.loads(pickle.dumps(spline)), copy.deepcopy(spline)):
            assert_match(twin(t), spline(t), tolerance=0)


def test_bad_arguments_are_named():
    x, line = [0, 1, 2], CubicSpline([0, 1], [0, 1])
    pair = SplineSet([(x, x)] * 2)
    for call, message in [
        (lambda: CubicSpline([0, 1, 0], x), "knot 2 repeats knot 0"),
        (lambda: CubicSpline([0, np.nan, 2], x), "knot 1 is nan"),
        (lambda: CubicSpline(x, [0, 1, np.inf]), "value 2 is inf"),
        (lambda: CubicSpline([0], [0]), "knot 1 is missing"),
        (lambda: CubicSpline([], []), "knot 0 is missing"),
        (lambda: CubicSpline(x, [0, 1]), r"y has the shape \(2,\)"),
        (lambda: CubicSpline(x, np.ones((3, 0))), "must not be empty"),
        (lambda: CubicSpline([x], x), "must be 1-D"),
        (lambda: CubicSpline([0, 1j], [0, 1]), "x is complex"),
        (lambda: CubicSpline(x, x, "free"), "bc_type has 'free'"),
        (lambda: CubicSpline(x, x, (3, 0)), r"bc_type has \(3, 0\)"),
        (lambda: CubicSpline(x, x, (1, [0, 0])), r"derivative in bc_type has the shape \(2,\)"),
        (lambda: CubicSpline(x, x, "periodic"), "equal values"),
        (lambda: CubicSpline(x, x, ("periodic", "natural")), "the other must be too"),
        (lambda: CubicSpline(x, x, axis=1), "axis is 1"),
        (lambda: CubicSpline(x, x, dtype="i4"), "dtype is int32"),
        (lambda: CubicSpline(x, x, fill=1j), "fill is 1j"),
        (lambda: CubicSpline(x, x, outside="wrap"), "unknown outside 'wrap'"),
        (lambda: CubicSpline(x, x, outside="fill", extrapolate=True), "only one"),
        (lambda: line(0, -1), "nu is -1"),
        (lambda: line(0, 0.5), "nu is 0.5"),
        (lambda: line(0, 0, "yes"), "extrapolate is 'yes'"),
        (lambda: line(1j), "complex"),
        (lambda: line([0], out=np.zeros(2)), r"out has the shape \(2,\)"),
        (lambda: SplineSet([]), "at least one"),
        (lambda: SplineSet([(x, x), x[:1]]), r"spline 1: it must be \(x, y\)"),
        (lambda: SplineSet([(x, x), ([1, 1, 2], x)]), "spline 1: knot 1 repeats"),
        (lambda: SplineSet([(x, x)] * 2, [1, 1]), "target 1 repeats"),
        (lambda: SplineSet([(x, x)], [-1]), "target 0 is -1"),
        (lambda: SplineSet([(x, x)], [0.5]), "an integer for each"),
        (lambda: SplineSet([(x, x)], []), "an integer for each"),
        (lambda: pair(x, per_spline=True), r"must be \(..., 2\)"),
        (lambda: pair(x, out=np.zeros((3, 1))), r"must be \(3, 2\)"),
        (lambda: pair.knots(2), "the set has 2"),
    ]:
        with pytest.raises(texwarp.Error, match=message):
            call()
