"""texwarp.cv beside cv2. OpenCV rounds some positions to 1/32 pixel, so ours are multiples."""

import cv2
import numpy as np
import pytest
from comparing import assert_agree, noise

import texwarp
from texwarp import cv

KERNELS = [cv.INTER_NEAREST, cv.INTER_LINEAR, cv.INTER_CUBIC, cv.INTER_LANCZOS4]
BORDERS = [cv.BORDER_CONSTANT, cv.BORDER_REPLICATE, cv.BORDER_REFLECT, cv.BORDER_WRAP, 4]
PICTURES = [noise((20, 24), "f4"), noise((20, 24, 3), "u1"), noise((20, 24, 1), "u2")]
# From output to input. No position is a tie.
BACKWARD = np.array([[28, 6, -61], [-4, 30, 45]]) / 32
CAMERA = np.array([[40.0, 0, 24], [0, 42, 20], [0, 0, 1]])
DISTORTION = np.array([-0.2, 0.05, 0.01, -0.01])
RAMP = np.float32(np.tensordot([2, 1], np.indices((40, 48)), 1))
# The ramp's slopes, times the most by which OpenCV moves a position.
RAMP_TOLERANCE = 3 * (1 / 64 + 1 / 1024)


def compare(backend, name, picture, *arguments, **options):
    ours = backend.get(getattr(cv, name)(backend.put(picture), *arguments, **options))
    assert_agree(ours, getattr(cv2, name)(picture, *arguments, **options), picture)


def test_constants():
    names = [name for name in cv.__all__ if name.isupper()]
    assert len(names) > 20
    assert {n: getattr(cv, n) for n in names} == {n: getattr(cv2, n) for n in names}


@pytest.mark.parametrize("kernel", KERNELS)
def test_warps(backend, kernel):
    flags, homography = kernel | cv.WARP_INVERSE_MAP, np.vstack([BACKWARD, [0, 0, 1]])
    for picture in PICTURES:
        for border in BORDERS:
            options = {"flags": flags, "borderMode": border, "borderValue": (5, 6, 7)}
            compare(backend, "warpAffine", picture, BACKWARD, (30, 18), **options)
        compare(backend, "warpPerspective", picture, homography, (30, 18), None, flags, 0, 9)
        compare(backend, "warpAffine", picture, np.float32([[1, 0, 3], [0, 1, -2]]), (0, 0))


@pytest.mark.parametrize("kernel", KERNELS[1:])
def test_remap(backend, kernel):
    points = np.float32(np.round(noise((15, 17, 2)) * 5) / 32 + 10)
    x, y = points[..., 0].copy(), points[..., 1].copy()
    for picture in PICTURES:
        theirs = cv2.remap(picture, x, y, kernel)
        for maps in ((x, y), (points, None), cv2.convertMaps(x, y, cv2.CV_16SC2)):
            maps = [None if each is None else backend.put(each) for each in maps]
            ours = cv.remap(backend.put(picture), *maps, kernel)
            assert_agree(backend.get(ours), theirs, picture)


@pytest.mark.parametrize("kernel", [*KERNELS, cv.INTER_AREA])
def test_resize(backend, kernel):
    for picture in PICTURES:
        compare(backend, "resize", picture, (37, 31), interpolation=kernel)
        compare(backend, "resize", picture, None, fx=0.375, fy=0.75, interpolation=kernel)


def test_exact_nearest(backend):
    """cv2 decides a tie by the rounding of a running sum."""
    for size in ((16, 28), (32, 8)):
        compare(backend, "resize", PICTURES[1], size, interpolation=cv.INTER_NEAREST_EXACT)
    if int(cv2.__version__.split(".")[0]) >= 5:
        ids = np.arange(30 * 7, dtype="u1").reshape(7, 30)
        for length in range(1, 50):
            expected = cv2.resize(ids, (length, 53 - length), interpolation=cv2.INTER_NEAREST_EXACT)
            ours = cv.resize(
                backend.put(ids), expected.shape[::-1], interpolation=cv.INTER_NEAREST_EXACT
            )
            assert_agree(backend.get(ours), expected, exact=True)


def test_polar_and_undistort(backend):
    ramp = backend.put(RAMP)
    for flags in (cv.WARP_POLAR_LINEAR, cv.WARP_POLAR_LOG):
        arguments = (20, 60), (24, 19.5), 15, flags | cv.INTER_LINEAR | cv.WARP_FILL_OUTLIERS
        ours = backend.get(cv.warpPolar(ramp, *arguments))
        assert ours == pytest.approx(cv2.warpPolar(RAMP, *arguments), abs=RAMP_TOLERANCE)
    theirs = pytest.approx(cv2.undistort(RAMP, CAMERA, DISTORTION), abs=RAMP_TOLERANCE)
    assert backend.get(cv.undistort(ramp, CAMERA, DISTORTION)) == theirs
    assert backend.get(cv.Warper.fromCamera(CAMERA, DISTORTION).apply(ramp)) == theirs


def test_a_fisheye_camera():
    maps = cv2.fisheye.initUndistortRectifyMap(
        CAMERA, DISTORTION, np.eye(3), CAMERA, (48, 40), cv2.CV_32FC1
    )
    ours = cv.Warper.fromCamera(CAMERA, DISTORTION, fisheye=True).apply(RAMP)
    assert ours == pytest.approx(cv2.remap(RAMP, *maps, cv2.INTER_LINEAR), abs=RAMP_TOLERANCE)


@pytest.mark.parametrize("radians", [np.pi, 2.4, 1.2])
def test_a_fisheye_sees_nothing_behind_it(backend, radians):
    turn, wide = cv2.Rodrigues(np.array([0, radians, 0]))[0], np.eye(3)
    wide[:2] = [[6, 0, 24], [0, 6, 20]]
    maps = cv2.fisheye.initUndistortRectifyMap(wide, DISTORTION, turn, wide, (48, 40), cv2.CV_32FC1)
    warper = cv.Warper.fromCamera(wide, DISTORTION, newCameraMatrix=wide, R=turn, fisheye=True)
    flat = np.full((40, 48), 200, "u1")
    # Those rays are infinite in OpenCV's maps, of which its `remap` makes white or black.
    expected = cv2.remap(flat, *np.clip(maps, -9, 99), cv2.INTER_LINEAR)
    assert (expected == 0).mean() > 0.3
    assert_agree(backend.get(warper.apply(backend.put(flat))), expected, exact=True)


def test_dst(backend):
    picture, move = PICTURES[1], [[1, 0, 5], [0, 1, 0]]
    moved = cv2.warpAffine(picture, np.float32(move), None)
    src = backend.put(picture)
    other = backend.put(np.zeros((3, 3), "u1"))
    assert_agree(backend.get(cv.warpAffine(src, move, None, other)), moved, exact=True)
    kept = backend.put(np.full_like(picture, 7))
    assert cv.warpAffine(src, move, None, kept, borderMode=cv.BORDER_TRANSPARENT) is kept
    assert (backend.get(kept)[:, :5] == 7).all()
    fresh = cv.warpAffine(src, move, None, borderMode=cv.BORDER_TRANSPARENT)
    assert_agree(backend.get(fresh), moved, exact=True)
    assert cv.warpAffine(src, move, None, src) is src
    assert_agree(backend.get(src), moved, exact=True)


NEEDS_5 = pytest.mark.skipif(int(cv2.__version__.split(".")[0]) < 5, reason="cv follows OpenCV 5")
# Type and channels. OpenCV 5's linear kernel blends the rim of only the first three.
FORMS = [("u1", 3), ("u2", 1), ("f4", 4), ("u1", 2), ("i2", 1)]


@NEEDS_5
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("size", [(9, 11), (2, 1)])
def test_a_transparent_border_draws_over_dst(backend, kernel, size):
    backward = np.array([[28, 6, -161], [-4, 30, -75]]) / 32
    y, x = np.indices((18, 22))
    points = np.float32(np.stack([x, y, np.ones_like(x)], -1) @ backward.T)
    flags = {"flags": kernel | cv.WARP_INVERSE_MAP}
    calls = [("warpAffine", (backward, (22, 18)), flags)]
    if kernel != cv.INTER_NEAREST:
        calls += [
            ("warpPerspective", (np.vstack([backward, [0, 0, 1]]), (22, 18)), flags),
            ("remap", (points, None, kernel), {}),
            ("remap", (*cv2.convertMaps(points, None, cv2.CV_16SC2), kernel), {}),
        ]
    for dtype, channels in FORMS:
        patch, canvas = noise((*size, channels), dtype), noise((18, 22, channels), dtype, 1)
        if kernel == cv.INTER_CUBIC and dtype != "i2":
            # For these types cv2 spreads one pixel of dst over the next several of its row.
            canvas[:] = canvas[:, :1]
        for name, arguments, options in calls:
            options = options | {"borderMode": cv.BORDER_TRANSPARENT}
            theirs = getattr(cv2, name)(patch, *arguments, dst=canvas.copy(), **options)
            dst = backend.put(canvas.copy())
            getattr(cv, name)(backend.put(patch), *arguments, dst=dst, **options)
            assert_agree(backend.get(dst), theirs, patch, canvas)


@NEEDS_5
def test_a_transparent_border_in_place_and_in_a_batch(backend):
    picture, options = PICTURES[1], {"borderMode": cv.BORDER_TRANSPARENT}
    moves = [np.array([[1, 0, 2.5], [0, 1, 3.25]]), np.array([[1, 0, -7.75], [0, 1, 0.5]])]
    own = backend.put(picture.copy())
    cv.warpAffine(own, moves[0], None, own, **options)
    theirs = cv2.warpAffine(picture, moves[0], None, picture.copy(), **options)
    assert_agree(backend.get(own), theirs)
    canvas, theirs = backend.put(picture[::-1].copy()), picture[::-1].copy()
    cv.warpBatch([backend.put(picture)], moves, None, [canvas, canvas], **options)
    for move in moves:
        cv2.warpAffine(picture, move, None, theirs, **options)
    assert_agree(backend.get(canvas), theirs)


@pytest.mark.parametrize("wrong", [np.zeros((6, 8, 3), "f4"), np.zeros((8, 6, 3), "u1")])
def test_a_dst_that_does_not_fit_is_refused_by_the_calls_that_cv2_lacks(backend, wrong):
    src, right, wrong = map(backend.put, (PICTURES[1], np.zeros((6, 8, 3), "u1"), wrong))
    warper = cv.Warper.fromMatrix(BACKWARD, (8, 6))
    for call in (
        lambda: cv.warpBatch([src], [BACKWARD] * 2, (8, 6), [right, wrong]),
        lambda: warper.applyBatch([src, src], [right, wrong]),
        lambda: warper.apply(src, wrong),
        lambda: warper.submit(src, wrong),
    ):
        with pytest.raises(ValueError, match=r"dst.*\(6, 8, 3\) and the type uint8"):
            call()
    assert not backend.get(right).any()


def test_a_warper_feeds_frames_singly_in_batches_and_in_a_queue(backend):
    frames = [noise((20, 24, 3), "u1", seed) for seed in range(5)]
    flags = cv.INTER_CUBIC | cv.WARP_INVERSE_MAP
    theirs = [cv2.warpAffine(frame, BACKWARD, (30, 18), flags=flags) for frame in frames]
    y, x = np.indices((18, 30))
    maps = np.float32(np.stack([x, y, np.ones_like(x)], -1) @ BACKWARD.T)
    given = [backend.put(frame) for frame in frames]
    for warper in (
        cv.Warper.fromMatrix(BACKWARD, (30, 18), flags),
        cv.Warper.fromMaps(backend.put(maps), None, cv.INTER_CUBIC),
    ):
        for frame in given:
            warper.submit(frame)
        assert warper.pending() == 5
        queued = [warper.wait() for _ in given]
        for results in (queued, warper.applyBatch(given), map(warper.apply, given)):
            for ours, expected in zip(results, theirs, strict=True):
                assert_agree(backend.get(ours), expected)
        warper.submit(given[0])


def test_many_crops_of_one_frame(backend):
    picture = PICTURES[1]
    moves = [[[1, 0, -n], [0, 1, -2 * n]] for n in range(4)]
    crops = cv.warpBatch([backend.put(picture)], moves, (8, 6))
    assert len(crops) == 4
    for n, crop in enumerate(crops):
        assert_agree(backend.get(crop), picture[2 * n : 2 * n + 6, n : n + 8], exact=True)


def test_none_is_the_default(backend):
    options = {"flags": None, "borderMode": None, "borderValue": None}
    compare(backend, "warpAffine", RAMP, np.float32([[1, 0, 0.5], [0, 1, 2]]), None, **options)


def test_another_kernel():
    ours = cv.resize(RAMP, (11, 9), kernel="lanczos3", antialias=True)
    assert_agree(ours, texwarp.resize(RAMP, (9, 11), "lanczos3", antialias=True))


def test_bad_arguments_are_named():
    for call, message in [
        (lambda: cv.resize(RAMP, (2.5, 3)), "dsize is 2.5"),
        (lambda: cv.resize(RAMP, None), "fx|dsize"),
        (lambda: cv.resize(None, (2, 2)), "src"),
        (lambda: cv.resize(RAMP, (2, 2), flags=1), "flags"),
        (lambda: cv.warpAffine(RAMP, np.eye(3), None), "M "),
        (lambda: cv.warpAffine(RAMP, BACKWARD, None, borderMode=9), "borderMode 9"),
        (lambda: cv.remap(RAMP, RAMP, RAMP[1:], 1), "map2"),
        (lambda: cv.Warper.fromMatrix(BACKWARD).wait(), "no frame"),
    ]:
        with pytest.raises(texwarp.Error, match=message):
            call()
