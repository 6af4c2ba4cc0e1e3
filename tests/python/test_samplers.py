"""Samplers inside users' kernels, beside the host API on the CPU."""

import gc
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from backends import need_gpu
from comparing import TOLERANCES, assert_agree, noise, range_of
from scipy import interpolate
from user_kernels import TOOLKITS, Column, with_cupy

import texwarp
from texwarp import CubicSpline, Interpolant, SplineSet

pytestmark = pytest.mark.filterwarnings("ignore:.*Grid size 1 will likely result")

ROOT = Path(__file__).parents[2]
# Of the range, on noise; from tests/conformance/hardware_bounds.hpp.
HARDWARE_TOLERANCES = {"linear": 8e-3, "bspline3": 3e-2, "keys": 1e-2}
SHAPES = {1: (23,), 2: (13, 17), 3: (9, 11, 14)}
THREADS = 64


@pytest.fixture(params=TOOLKITS)
def in_kernel(request):
    need_gpu()
    return TOOLKITS[request.param]


def points_in(shape):
    """Inside and outside, and exact in float32."""
    points = np.random.default_rng(1).uniform(-3, np.add(shape, 2), (THREADS, len(shape)))
    return points.astype("f4").astype("f8")


def columns_of(rank, channel=None, gradient=False):
    """For rows in NumPy's order: the value, then the gradient's value and its derivatives."""
    axes = range(rank - 1, -1, -1)
    floats = ", ".join(f"static_cast<float>(p[{a}])" for a in axes)
    doubles = ", ".join(f"p[{a}]" for a in axes)
    s, last = ("s", "") if channel is None else (f"s.channel({channel})", f", {channel}")
    members = ["value", "dx", "dy", "dz"]
    return [Column(f"{s}({floats})", f"value({doubles}{last})")] + [
        Column(f"{s}.gradient({doubles}).{members[n]}", f"gradient({doubles}{last})[{n}]")
        for n in ([0, *range(rank, 0, -1)] if gradient else [])
    ]


@pytest.mark.parametrize(
    ("rank", "dtype", "options"),
    [
        (1, "f4", {}),
        (2, "f4", {"boundary": "wrap"}),
        (3, "f4", {"outside": "fill", "fill": 7.0}),
        (2, "u1", {"kernel": "lanczos3", "boundary": "clamp"}),
        (3, "f8", {}),
        (2, "f4", {"kernel": "keys", "precision": "hardware"}),
        (3, "f4", {"kernel": "bspline3", "precision": "hardware"}),
    ],
)
def test_values_and_gradients(in_kernel, rank, dtype, options):
    image, points = noise(SHAPES[rank], dtype), points_in(SHAPES[rank])
    sampler = Interpolant(image, device="cuda", **options).sampler()
    ours = in_kernel(sampler, points, columns_of(rank, gradient=True))
    host = Interpolant(image.astype("f8"), device="cpu", **options | {"precision": "exact"})
    values, gradients = host.derivatives(points)
    share = TOLERANCES[np.dtype("f8" if dtype == "f8" else "f4")]
    if "precision" in options:
        share = HARDWARE_TOLERANCES[options["kernel"]]
        assert abs(ours[:, 0] - values).max() > 1e-5 * range_of(image), "the filter did not run"
    theirs = np.column_stack([values, values, gradients])
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=share * range_of(image))


def test_channels(in_kernel):
    image, points = noise((3, *SHAPES[2]), "f4"), points_in(SHAPES[2])
    options = {"channel_axis": 0, "outside": "fill", "fill": [1, 2, 3]}
    sampler = Interpolant(image, device="cuda", **options).sampler()
    ours = in_kernel(sampler, points, columns_of(2, 0) + columns_of(2, 2, gradient=True))
    values, gradients = Interpolant(image, device="cpu", **options).derivatives(points)
    assert_agree(ours.astype("f4"), np.column_stack([values[:, [0, 2, 2]], gradients[:, 2]]), image)


@pytest.mark.parametrize(
    ("rank", "dtype", "kernel"), [(2, "i2", "nearest"), (3, "i8", "label"), (2, "u1", "gaussian")]
)
def test_kernels_that_read_the_samples_themselves(in_kernel, rank, dtype, kernel):
    image, points = noise(SHAPES[rank], dtype), points_in(SHAPES[rank])
    options = {"kernel": kernel, "outside": "fill", "fill": 5.0}
    sampler = Interpolant(image, device="cuda", **options).sampler()
    theirs = Interpolant(image, device="cpu", **options)(points, dtype="f8")
    ours = in_kernel(sampler, points, columns_of(rank))[:, 0]
    assert_agree(ours, theirs, image, exact=kernel != "gaussian")
    with pytest.raises(texwarp.Error, match="'gradient'; this sampler has value"):
        sampler.to_numba("gradient")


def test_a_sampler_outlives_its_interpolant_and_stream_and_follows_updates():
    cupy = need_gpu("cupy")
    first, second = noise(SHAPES[2], "f4"), noise(SHAPES[2], "f4", seed=2)
    with cupy.cuda.Stream(non_blocking=True):
        f = Interpolant(cupy.asarray(first))
    gc.collect()
    sampler, points = f.sampler(), points_in(SHAPES[2])
    assert sampler.ctype == "texwarp::PolynomialSampler<2, 4, float>"
    f.update(cupy.asarray(second))
    del f
    gc.collect()
    texwarp.release_cached_memory()
    ours = with_cupy(sampler, points, columns_of(2))[:, 0].astype("f4")
    assert_agree(ours, Interpolant(second, device="cpu")(points), second)
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(sampler)


KNOTS = np.cumsum(np.random.default_rng(3).uniform(0.2, 1, 20)).astype("f4").astype("f8")
QUERIES = np.linspace(KNOTS[0] - 0.2, KNOTS[-1] + 0.2, THREADS, dtype="f4").astype("f8")


def derivatives_at(arguments):
    return [Column(f"s({arguments})", f"value({arguments})")] + [
        Column(f"s.{name}({arguments})", f"{name}({arguments})")
        for name in ("derivative", "second_derivative")
    ]


def check_derivatives(ours, x, y, share):
    peer = interpolate.CubicSpline(x, y, bc_type="natural")
    for nu in range(3):
        theirs = peer(QUERIES, nu)
        np.testing.assert_allclose(ours[:, nu], theirs, rtol=0, atol=share * range_of(theirs))


@pytest.mark.parametrize(("dtype", "shape", "share"), [("f8", (20, 3), 1e-12), ("f4", (20,), 1e-5)])
def test_a_spline(in_kernel, dtype, shape, share):
    y = noise(shape)
    columns = derivatives_at("p[0], 2" if y.ndim > 1 else "p[0]")
    ours = in_kernel(CubicSpline(KNOTS, y, dtype=dtype).sampler(), QUERIES.reshape(-1, 1), columns)
    check_derivatives(ours, KNOTS, y[:, 2] if y.ndim > 1 else y, share)


def test_a_set_of_splines(in_kernel):
    curves = [(KNOTS[:5], noise((5,))), (KNOTS, noise((20,)))]
    columns = [*derivatives_at("1, p[0]"), Column("s.target(1)", "target(1)")]
    ours = in_kernel(SplineSet(curves, [0, 6]).sampler(), QUERIES.reshape(-1, 1), columns)
    check_derivatives(ours, *curves[1], 1e-12)
    assert (ours[:, 3] == 6).all()


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_the_zoom_samples(toolkit):
    need_gpu()
    if toolkit == "pycuda":
        pytest.importorskip("pycuda")
    sample = ROOT / f"samples/kernels/zoom_{toolkit}.py"
    done = subprocess.run([sys.executable, sample], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert float(done.stdout.split()[-1]) < TOLERANCES[np.dtype("f4")]


def test_what_has_no_sampler():
    for owner, message in [
        (Interpolant(np.ones((4, 4)), device="cpu"), "set its device to cuda"),
        (Interpolant(np.ones((4, 4), complex)), "a sampler is real"),
        (CubicSpline([0, 1], [0, 1], device="cpu"), "device is cpu"),
        (CubicSpline([0, 1], [0, 1j]), "a sampler is real"),
        (SplineSet([([0, 1], [0, 1])], device="cpu"), "device is cpu"),
    ]:
        with pytest.raises(texwarp.Error, match=message):
            owner.sampler()
