"""`antialias` through transforms that are not affine, beside dense supersampling by SciPy."""

from pathlib import Path

import numpy as np
import pytest
from backends import need_gpu
from comparing import assert_agree, noise
from scipy import ndimage as scipy_ndimage
from user_kernels import TOOLKITS, Column

import texwarp
from texwarp import Affine, CoordinateMap, DisplacementField, Projective, cv

cv2 = pytest.importorskip("cv2")
PHOTOGRAPH = Path("/usr/share/doc/opencv-doc/examples/data/baboon.jpg")
SIDE, OUTPUT = 512, (96, 80)
LEAST_DECIBELS = {"exact": 45, "hardware": 38}
ORDERS = {"linear": 1, "bspline3": 3}


@pytest.fixture(params=["cpu", "cuda", "hardware"])
def how(request):
    if request.param != "cpu":
        need_gpu()
    return {
        "device": "cpu" if request.param == "cpu" else "cuda",
        "precision": request.param if request.param == "hardware" else "exact",
    }


def picture(name):
    y, x = np.indices((SIDE, SIDE))
    if name == "photograph":
        if not PHOTOGRAPH.exists():
            pytest.skip("opencv-doc is not installed")
        return cv2.imread(str(PHOTOGRAPH), cv2.IMREAD_GRAYSCALE).astype("f4") / 255
    return {
        "noise": np.random.default_rng(0).random((SIDE, SIDE)),
        "checkers": (x // 7 + y // 7) % 2,
        "fine_checkers": (x // 2 + y // 2) % 2,
        "zone_plate": 0.5 + 0.5 * np.cos(((x - 256) ** 2 + (y - 256) ** 2) * np.pi / 724),
    }[name].astype("f4")


def on_floor(p):
    row, column = p[..., 0], p[..., 1]
    depth = 1 / (1 - 0.0083 * row)
    return np.stack([20 + 100 * (depth - 1), 256 + (column - 40) * 0.9 * depth], -1)


def on_spiral(p):
    radius, angle = np.exp(2.5 + p[..., 0] * 0.03), p[..., 1] * 0.075
    return 256 + radius[..., None] * np.stack([np.sin(angle), np.cos(angle)], -1)


def grid_of(shape):
    return np.moveaxis(np.indices(shape, float), 0, -1)


def supersampled(image, position, outputs, order, mode="mirror", samples=49):
    """The mean of SciPy's interpolant under the Gaussian of covariance (J J' - 1) / 4."""
    rank = image.ndim
    moves = [
        (position(outputs + 1e-4 * e) - position(outputs - 1e-4 * e)) / 2e-4 for e in np.eye(rank)
    ]
    axes, factors, _ = np.linalg.svd(np.stack(moves, -1))
    sigmas = np.sqrt(np.maximum(factors**2 - 1, 0)) / 2
    z = (grid_of((samples,) * rank).reshape(-1, rank) / (samples - 1) - 0.5) * 8
    weights = np.exp(-(z**2).sum(1) / 2)
    points = position(outputs)[..., None] + (axes * sigmas[:, None]) @ z.T
    values = scipy_ndimage.map_coordinates(
        image.astype("f8"), points.transpose(1, 0, 2), order=order, mode=mode
    )
    return values @ weights / weights.sum()


def decibels(ours, position, image, order, count=300, **options):
    at = np.random.default_rng(2).integers(1, np.subtract(ours.shape, 1), (count, ours.ndim))
    expected = supersampled(image, position, at.astype(float), order, **options)
    return -10 * np.log10(np.mean((ours[tuple(at.T)] - expected) ** 2))


@pytest.mark.parametrize("kernel", ORDERS)
@pytest.mark.parametrize("position", [on_floor, on_spiral])
@pytest.mark.parametrize("name", ["noise", "checkers", "fine_checkers", "zone_plate", "photograph"])
def test_agrees_with_supersampling(how, name, position, kernel):
    image, where = picture(name), CoordinateMap(position(grid_of(OUTPUT)))
    ours = texwarp.resample(image, where, OUTPUT, kernel=kernel, antialias=True, **how)
    found = decibels(
        ours,
        position,
        image,
        ORDERS[kernel],
        samples=97 if position is on_spiral else 73,
        count=150,
    )
    print(f"{name} {position.__name__} {kernel} {how}: {found:.1f} dB")
    assert found >= LEAST_DECIBELS[how["precision"]]


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_a_homography_between_affines(how, dtype):
    tilt = Projective([[1.1, 0.1, 3], [0.2, 0.9, -2], [-0.0083, 0.0004, 1]])
    chain = [
        Affine.translation([-1, 2]),
        tilt,
        Affine.rotation(-0.1).then(Affine.scaling([1.2] * 2)),
    ]
    image = (255 * np.stack([picture("noise"), picture("checkers")], -1)).astype(dtype)
    ours = texwarp.resample(
        image,
        chain,
        OUTPUT,
        kernel="linear",
        boundary="mirror",
        channel_axis=-1,
        antialias=True,
        **how,
    )
    for c in range(2):
        found = decibels(
            ours[..., c] / 255,
            lambda p: texwarp.transform_points(chain, p, device="cpu"),
            image[..., c] / 255,
            1,
            count=150,
            samples=73,
        )
        assert found >= LEAST_DECIBELS[how["precision"]]


@pytest.mark.parametrize(
    ("boundary", "mode"),
    [
        ("reflect", "reflect"),
        ("wrap", "grid-wrap"),
        ("clamp", "nearest"),
        ("constant", "grid-constant"),
        ("mirror", "mirror"),
    ],
)
def test_past_the_edges_of_an_odd_size(how, boundary, mode):
    def position(p):
        return (p - 10) * [7.3, 4.1] + p[..., ::-1] ** 2 * 0.02

    image = scipy_ndimage.gaussian_filter(picture("noise")[:201, :127], 3) * 4 - 1.5
    where = CoordinateMap(position(grid_of((50, 50))))
    ours = texwarp.resample(
        image, where, (50, 50), kernel="linear", boundary=boundary, antialias=True, **how
    )
    assert decibels(ours, position, image, 1, mode=mode) >= LEAST_DECIBELS[how["precision"]]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("rank", [1, 3])
def test_lines_and_volumes(how, rank, dtype):
    def position(p):
        return 5 + p * [0.8, 1.5, 3.5][-rank:] + 0.12 * np.roll(p, 1, -1) ** 2

    image, shape = np.random.default_rng(0).random((64,) * rank).astype(dtype), (12,) * rank
    arguments = image, DisplacementField(position(grid_of(shape)) - grid_of(shape)), shape
    if how["precision"] == "hardware":
        with pytest.raises(texwarp.Error, match="only 2-D"):
            texwarp.resample(*arguments, antialias=True, **how)
        return
    ours = texwarp.resample(*arguments, antialias=True, **how)
    assert decibels(ours, position, image, 3, count=40, samples=25) >= LEAST_DECIBELS["exact"]


@pytest.mark.parametrize("kernel", ["linear", "bspline3", "lanczos3"])
@pytest.mark.parametrize("factor", [2.2, 3.3, 5, 11])
def test_fine_stripes_go_and_coarse_ones_stay(how, factor, kernel):
    turn = Affine.rotation(0.35).then(Affine.scaling([factor] * 2, [60, 40 + 12 * factor]))
    x = np.arange(SIDE + 300)[None] + np.zeros((SIDE + 300, 1))
    for cycles in (0.05, 0.08, 0.9, 1.0, 1.1, 1.45, 1.8, 2.1, 2.7, 3.7):
        if cycles / factor <= 0.5:
            stripes = np.cos(2 * np.pi * cycles / factor * x + 1).astype("f4")
            ours = texwarp.resample(
                stripes,
                Projective(turn.matrix),
                (40, 40),
                kernel=kernel,
                boundary="mirror",
                antialias=True,
                **how,
            )
            share = np.sqrt(2 * np.mean(ours[4:24, 8:] ** 2) if cycles > 0.5 else ours.max() ** 2)
            assert share < 0.05 if cycles > 0.5 else share > 0.93, (cycles, share)


@pytest.mark.parametrize("kernel", ["linear", "bspline3", "keys", "lanczos3"])
def test_it_is_the_kernel_itself_until_it_shrinks_and_has_no_seam(how, kernel):
    image = picture("noise")[:64, :64]

    def zoomed(factor, **options):
        matrix = Affine.rotation(0.3).then(Affine.scaling([factor] * 2, [30.3, 31.6])).matrix
        return texwarp.resample(image, Projective(matrix), (2, 2), kernel=kernel, **options)

    for factor in (0.5, 0.99, 1):
        error = abs(zoomed(factor, antialias=True, **how) - zoomed(factor, device="cpu")).max()
        assert error < (1e-5 if how["precision"] == "exact" else 8e-3)
    centres = [zoomed(factor, antialias=True, **how)[0, 0] for factor in 1.01 ** np.arange(-2, 230)]
    assert abs(np.diff(centres)).max() < 0.015


def test_the_devices_agree():
    need_gpu()
    frames, floors = (
        noise((2, 200, 150, 5), "f4"),
        [[[1, 0.1, 9], [0.2, 1, 5], [-0.008 * k, 0.001, 1]] for k in (1, 2)],
    )
    for kernel in "linear", "bspline3", "lanczos3", ("nearest", "keys"):
        options = {"kernel": kernel, "antialias": True, "batch_axis": 0, "channel_axis": -1}
        cpu, gpu = (
            texwarp.resample(frames, Projective(floors), (70, 60), device=d, **options)
            for d in ("cpu", "cuda")
        )
        assert_agree(gpu, cpu, frames)


def test_items_channels_plans_and_interpolants_give_what_one_call_does(how):
    frames = np.random.default_rng(0).integers(0, 256, (2, 90, 70, 5), np.uint8)
    floors = np.array([[[2, 0.1, 9], [0.2, 1, 5], [-0.01 * k, 0.001, 1]] for k in (1, 2)])
    options = {"kernel": "keys", "antialias": True, **how}
    batch = {"batch_axis": 0, "channel_axis": -1, **options}
    together = texwarp.resample(frames, Projective(floors), (30, 40), **batch)
    assert_agree(
        texwarp.Plan(frames, Projective(floors[::-1]), (30, 40), **batch)(
            frames, Projective(floors)
        ),
        together,
    )
    function = texwarp.Interpolant(frames[0], channel_axis=-1, **options)
    for frame, floor, expected in zip(frames, floors, together, strict=True):
        function.update(frame)
        assert_agree(function.resample(Projective(floor), (30, 40)), expected)
        assert_agree(
            texwarp.resample(frame[..., 4], Projective(floor), (30, 40), **options),
            expected[..., 4],
        )


def test_horizons_folds_jumps_and_nan(how):
    image, flat = picture("noise"), np.full((SIDE, SIDE), 0.25, "f4")
    horizon = Projective([[1, 0, 30], [0, 1, 7], [-1 / 40, 0, 1]])
    for boundary in (None, "mirror", "wrap", "clamp"):
        options = {"kernel": "linear", "boundary": boundary, "fill": 9.0, "antialias": True, **how}
        ours = texwarp.resample(image, horizon, OUTPUT, **options)
        assert ((ours >= 0) & (ours <= 1) | (ours == 9)).all()
        # No level holds the fill value.
        ours = texwarp.resample(flat, horizon, OUTPUT, **options)
        assert (np.isclose(ours, 0.25, rtol=1e-5) | (ours == 9)).all()
    points = abs(grid_of(OUTPUT) - 30) + 50
    points[:, 50:] += 300
    points[20, 20] = points[60:62] = np.nan
    ours, plain = (
        texwarp.resample(image, CoordinateMap(points), OUTPUT, antialias=flag, **how)
        for flag in (True, False)
    )
    np.testing.assert_allclose(ours, plain, atol=1e-5 if how["precision"] == "exact" else 3e-2)


@pytest.mark.parametrize("kernel", ORDERS)
def test_a_long_footprint_leaves_the_other_axis_sharp(kernel):
    image = np.tile(np.float32(np.arange(48) % 2), (4096, 1))
    squeeze = Projective([[100, 0, 1024], [0, 1, 0], [1e-9, 0, 1]])
    options = {"kernel": kernel, "boundary": "constant", "fill": 9.0, "antialias": True}
    np.testing.assert_allclose(
        texwarp.resample(image, squeeze, (3, 48), **options), image[:3], atol=1e-3
    )


def test_a_single_row_is_low_passed_across_itself(how):
    image = np.tile(np.float32(np.arange(400) % 2)[:, None], 8)
    shrink = Projective([[4, 0, 100], [0, 1, 0], [1e-9, 0, 1]])
    row = texwarp.resample(image, shrink, (1, 8), antialias=True, **how)
    np.testing.assert_allclose(row, 0.5, atol=0.025)


def test_labels_are_never_blended():
    ids, floor = (
        np.random.default_rng(0).integers(0, 5, (99, 99)) * 1000,
        Projective([[3, 0, 0], [0, 3, 0], [0.01, 0, 1]]),
    )
    assert_agree(
        *(texwarp.resample(ids, floor, kernel="nearest", antialias=flag) for flag in (True, False)),
        exact=True,
    )
    with pytest.raises(texwarp.Error, match="label"):
        texwarp.resample(ids, floor, kernel="label", antialias=True)


def test_uneven_slices_are_low_passed_where_they_are_thin():
    positions = np.concatenate([np.arange(60.0), 60 + 5 * np.arange(13)])
    volume = np.broadcast_to(np.float32(np.arange(73) % 2)[:, None, None], (73, 4, 4))
    chain = [Affine.scaling([5, 1, 1]), texwarp.SlicePositions(positions)]
    line = texwarp.resample(volume, chain, (25, 4, 4), kernel="linear", antialias=True)[:, 1, 1]
    np.testing.assert_allclose(line[1:11], 0.5, atol=0.02)
    np.testing.assert_allclose(line[14:], np.arange(14, 25) % 2, atol=1e-5)


@pytest.mark.parametrize(("kernel", "factor"), [("linear", 20), ("bspline3", 40)])
@pytest.mark.parametrize("on", ["cpu", "cuda"])
def test_thick_slices_stay_apart_when_their_planes_shrink(on, kernel, factor):
    if on == "cuda":
        need_gpu()
    levels = np.float32(np.arange(8) % 2 + 97)
    volume = np.broadcast_to(levels[:, None, None], (8, 120, 120))
    shrink = Projective([[1, 0, 0, 0], [0, factor, 1, 9], [0, -1, factor, 9], [0, 0, 1e-9, 1]])
    ours = texwarp.resample(
        volume, shrink, (8, 3, 3), kernel=kernel, boundary="mirror", antialias=True, device=on
    )
    np.testing.assert_allclose(ours[:, 1, 1], levels, rtol=2e-6)


def test_the_opencv_functions(how):
    fine = np.uint8(picture("fine_checkers") * 255)[..., None].repeat(3, -1)
    y, x = np.indices((60, 60), "f4") * 7.3 + 20
    camera, wide = (
        np.array([[300, 0, 256], [0, 300, 256], [0, 0, 1.0]]),
        np.array([[43, 0, 30], [0, 43, 30], [0, 0, 1.0]]),
    )
    shrink = np.array([[0.14, 0, -2], [0, 0.14, -2], [1e-4, 0, 1]])
    calls = [
        lambda **extras: cv.warpPerspective(fine, shrink, (60, 60), **extras),
        lambda **extras: cv.Warper.fromMatrix(shrink, (60, 60), **extras).apply(fine),
        lambda **extras: cv.remap(fine, x, y, cv.INTER_CUBIC, **extras),
        lambda **extras: cv.warpPolar(fine, (33, 90), (256, 256), 240, cv.INTER_LINEAR, **extras),
        lambda **extras: cv.undistort(fine, camera, [-0.05, 0, 0, 0], None, wide, **extras),
    ]
    for call in calls:
        assert abs(call(antialias=True, **how)[8:50, 8:30] - 127.5).max() < 6
        assert call()[8:50, 8:30].std() > 40


@pytest.mark.parametrize("factor", [2.4, 4, 8])
def test_an_opencv_affine_keeps_a_slanted_direction_that_does_not_shrink(how, factor):
    y, x = np.indices((SIDE, SIDE)) * 0.5**0.5
    matrix = np.array([[factor, 1, 0], [factor, -1, 0]]) * 0.5**0.5 + [0, 0, 150]
    flags = cv.INTER_CUBIC | cv.WARP_INVERSE_MAP

    def amplitudes(phase):
        stripes = np.float32(np.cos(2 * np.pi * phase))
        once = cv.warpAffine(stripes, matrix, (25, 25), flags=flags, antialias=True, **how)
        kept = cv.Warper.fromMatrix(matrix, (25, 25), flags=flags, antialias=True, **how)
        return 2**0.5 * np.array([once.std(), kept.apply(stripes).std()])

    assert amplitudes(0.08 * (x - y)).min() > 0.93
    assert amplitudes(0.92 / factor * (x + y)).max() < 0.05


@pytest.mark.parametrize("factor", [300, 1e5, 1e9])
@pytest.mark.parametrize("rank", [2, 3])
def test_a_turned_shrink_past_the_images_size_gives_its_mean(how, rank, factor):
    image = noise((40,) * rank, "f4")
    matrix = np.eye(rank + 1) * [*(factor,) * rank, 1] + np.eye(rank + 1, k=1) * 20
    ours = texwarp.resample(
        image, Affine(matrix), (3,) * rank, boundary="wrap", antialias=True, device=how["device"]
    )
    np.testing.assert_allclose(ours, image.mean(), atol=0.01 * image.std())


def test_an_extreme_affine_shrink_within_slices_keeps_them_apart(how):
    volume = np.broadcast_to(np.float32(np.arange(8) % 2)[:, None, None], (8, 200, 200))
    turn = Affine([[1, 0, 0, 0], [0, 80, -25, 100], [0, 25, 80, 100]])
    ours = texwarp.resample(volume, turn, (8, 1, 1), antialias=True, device=how["device"])
    np.testing.assert_allclose(ours.ravel(), np.arange(8) % 2, atol=1e-4)


@pytest.mark.parametrize("scale", [cv.WARP_POLAR_LINEAR, cv.WARP_POLAR_LOG])
def test_the_border_does_not_darken_the_centre_of_a_polar_picture(how, scale):
    flags = cv.INTER_LINEAR | cv.WARP_FILL_OUTLIERS | cv.WARP_INVERSE_MAP | scale
    flat = np.full((360, 100), 200, "u1")
    ours = cv.warpPolar(flat, (200, 200), (100, 100), 90, flags, antialias=True, **how)
    radii = np.hypot(*(np.indices(ours.shape) - 100))
    assert (ours[radii < 85] == 200).all() and (ours[radii > 91] == 0).all()


@pytest.mark.parametrize("toolkit", TOOLKITS)
@pytest.mark.parametrize(
    ("rank", "dtype", "precision"),
    [(2, "f4", "exact"), (3, "f8", "exact"), (2, "f4", "hardware"), (2, "u1", "hardware")],
)
def test_in_a_users_kernel(toolkit, rank, dtype, precision):
    need_gpu()
    image, shape = noise((*(50, 60, 70)[:rank], 2), dtype), (4,) * rank
    function = texwarp.Interpolant(
        image * 0, channel_axis=-1, antialias=True, precision=precision, device="cuda"
    )
    sampler = function.sampler()
    function.update(image)
    matrix = np.eye(rank + 1) * [*(4.5, 1.3, 6)[:rank], 1] + np.eye(rank + 1, k=1) * 0.7
    matrix[:rank, -1] = 11
    expected = function.resample(Projective(matrix), shape, dtype="f8")[..., 1].ravel()
    points = Affine(matrix)(grid_of(shape).reshape(-1, rank))[:, ::-1]
    rows = np.hstack(
        [points, np.tile(matrix[:rank, :rank].T[::-1, ::-1].ravel(), (len(points), 1))]
    )
    listed = ", ".join(f"p[{i}]" for i in range(rows.shape[1]))
    ours = TOOLKITS[toolkit](
        sampler, rows, [Column(f"s.channel(1)({listed})", f"value({listed}, 1)")]
    )
    np.testing.assert_allclose(
        ours[:, 0], expected, atol=(1e-5 if precision == "exact" else 2e-3) * 255
    )
