"""A sound call of each public function, drawn at random, as the function and its keywords."""

import numpy as np
import pytest
from comparing import noise

import texwarp
from texwarp import cv, ndimage

TYPES = ["f4", "f4", "f8", "f2", "u1", "i2", "u2", "i4", "u8", "bool", "c8", "c16"]
KERNELS = ["nearest", "linear", "cubic", "bspline5", "keys", "lanczos3", "label", "gaussian"]
BOUNDARIES = ["mirror", "reflect", "clamp", "wrap", "constant"]
MODES = ["constant", "nearest", "mirror", "reflect", "wrap", "grid-constant", "grid-wrap"]


def lengths(dice, rank):
    return tuple(dice.choice([1, 2, 3, 6]) for _ in range(rank))


def values(dice, shape, dtype="f8"):
    return np.asarray(noise(shape, dtype, dice.randrange(2**32)))


def near(dice, array):
    return np.asarray(array + values(dice, np.shape(array)) / 300)


def image_and_options(dice, rank):
    shape, channels = lengths(dice, rank), dice.choice([(), (), (3,)])
    dtype = dice.choice(TYPES)
    return {
        "array": values(dice, shape + channels, dtype),
        "kernel": dice.choice(KERNELS[:6] if dtype[0] == "c" else KERNELS),
        "boundary": dice.choice(BOUNDARIES),
        "channel_axis": -1 if channels else None,
        "fill": 3.0,
        "threads": 1,
    }


def interpolant(dice):
    def call(array, points, out=None, **options):
        return texwarp.Interpolant(array, **options)(points, out)

    rank = dice.randint(1, 3)
    points = values(dice, (*lengths(dice, dice.randint(0, 2)), rank), dice.choice(["f4", "f8"]))
    placing = {"points": points / 20, "extent": near(dice, [[0, 5]] * rank)}
    return call, "out", image_and_options(dice, rank) | placing


def derivatives(dice):
    def call(array, points, order, **options):
        return texwarp.Interpolant(array, **options).derivatives(points, order)[-1]

    return call, None, interpolant(dice)[2] | {"order": dice.randint(1, 2), "kernel": "cubic"}


def resample(dice):
    def call(array, matrix, field, shape, spacing, origin, out=None, **options):
        steps = [kind(field), linear(matrix)]
        grid = texwarp.Geometry(shape, spacing, origin)
        if stored:
            return texwarp.Interpolant(array, **options).resample(steps, grid, out=out)
        return texwarp.resample(array, steps, grid, out=out, **options)

    fields = [texwarp.DisplacementField, texwarp.CoordinateMap, texwarp.BSplineDeformation]
    kind = dice.choice([*fields, *[lambda field: None] * 3])
    linear, stored = dice.choice([texwarp.Affine, texwarp.Projective]), dice.random() < 0.5
    rank = dice.randint(1, 3)
    matrix = np.eye(rank + 1)
    matrix[:-1] = near(dice, matrix[:-1])
    placing = {"matrix": matrix, "field": near(dice, np.ones((5,) * rank + (rank,)))}
    placing |= {"shape": lengths(dice, rank), "spacing": 0.77, "origin": near(dice, [0] * rank)}
    placing["outside"] = dice.choice(["extend", "fill", "nearest"])
    return call, "out", image_and_options(dice, rank) | placing


def resize(dice):
    rank = dice.randint(1, 3)
    given = image_and_options(dice, rank) | {"shape": lengths(dice, rank), "memory_budget": 0}
    antialias = given["kernel"] in KERNELS[1:6] and dice.random() < 0.5
    return texwarp.resize, "out", given | {"antialias": antialias}


def scipy_function(dice):
    rank, name = dice.randint(1, 4), dice.choice(ndimage.__all__)
    rank = max(rank, 2) if name == "rotate" else rank
    given = {"input": values(dice, lengths(dice, rank), dice.choice(TYPES))}
    given |= {"order": dice.randint(2 if name == "spline_filter" else 0, 5)}
    given |= {"mode": dice.choice(MODES if rank < 4 else MODES[2:5])}
    given |= {} if "filter" in name else {"cval": 3.0}
    given |= {
        "affine_transform": {
            "matrix": near(dice, np.eye(rank)),
            "offset": near(dice, [0] * rank),
            "output_shape": lengths(dice, rank),
        },
        "map_coordinates": {"coordinates": values(dice, (rank, *lengths(dice, 2))) / 20},
        "rotate": {"angle": 31.0, "axes": (0, -1)},
        "shift": {"shift": near(dice, [0] * rank)},
        "spline_filter": {},
        "spline_filter1d": {"axis": -1},
        "zoom": {"zoom": near(dice, [1.3] * rank)},
    }[name]
    return getattr(ndimage, name), "output", given


def opencv_function(dice):
    def warper(src, M, dsize, dst=None):
        standing = cv.Warper.fromMatrix(M, dsize)
        standing.submit(src, dst)
        return standing.wait()

    picture = values(dice, lengths(dice, 2) + dice.choice([(), (3,)]), dice.choice(TYPES[:7]))
    size, flags = lengths(dice, 2), dice.choice([0, 1, 2, 4])
    border = {"borderMode": dice.randint(0, 4), "borderValue": (1, 2, 3)}
    warp = {"dsize": size, "flags": flags, **border}
    x, y = values(dice, (2, *size), "f4") / 20
    camera = near(dice, [[9, 0, 2], [0, 9, 2], [0, 0, 1]]) * [[1, 0, 1], [0, 1, 1], [0, 0, 0]]
    camera[2, 2] = 1
    function, given = dice.choice(
        [
            (cv.remap, {"map1": x, "map2": y, "interpolation": flags, **border}),
            (cv.warpAffine, {"M": near(dice, np.eye(2, 3)), **warp}),
            (cv.warpPerspective, {"M": near(dice, np.eye(3)), **warp}),
            (cv.resize, {"dsize": size, "interpolation": dice.randint(0, 6)}),
            (cv.resize, {"dsize": None, "fx": 1.7, "fy": 0.8}),
            (cv.warpPolar, {"dsize": size, "center": (1, 2), "maxRadius": 4.0, "flags": flags | 8}),
            (cv.undistort, {"cameraMatrix": camera, "distCoeffs": near(dice, [0] * 4)}),
            (warper, {"M": near(dice, np.eye(2, 3)), "dsize": size}),
        ]
    )
    return function, "dst", given | {"src": picture}


def simpleitk(dice):
    sitk = pytest.importorskip("SimpleITK")

    def call(parameters, **options):
        transform = sitk.AffineTransform(rank)
        if getattr(parameters, "shape", None) == (rank * (rank + 1),):
            transform.SetParameters(parameters.tolist())
        return sitk.GetArrayFromImage(texwarp.sitk.Resample(transform=transform, **options))

    rank = dice.randint(2, 3)
    pixels = values(dice, lengths(dice, rank), dice.choice(["f4", "i2", "c8"]))
    given = {"image1": sitk.GetImageFromArray(pixels, False), "size": lengths(dice, rank)}
    given |= {"parameters": near(dice, sitk.AffineTransform(rank).GetParameters())}
    given |= {"interpolator": dice.choice([sitk.sitkLinear, sitk.sitkBSpline])}
    given |= {"outputOrigin": (0.1,) * rank, "outputSpacing": (0.7,) * rank}
    given |= {"outputDirection": tuple(np.eye(rank).flat), "defaultPixelValue": 3.0}
    return call, None, given | {"outputPixelType": sitk.sitkUnknown}


def spline(dice):
    def one(x, y, t, nu, out=None, **options):
        return texwarp.CubicSpline(x, y, **options)(t, nu, out=out)

    def many(x, y, t, nu, targets, out=None, **options):
        return texwarp.SplineSet([(x, y), ([0, 1], [2, 3])], targets, **options)(t, nu, out=out)

    count = dice.choice([2, 3, 9])
    given = {"x": near(dice, range(count)), "t": values(dice, lengths(dice, dice.randint(0, 3)))}
    given |= {"nu": dice.randint(0, 4), "fill": 3.0, "dtype": dice.choice(["f4", "f8"])}
    given |= {"bc_type": dice.choice(["natural", "not-a-knot", (1, 0.5)])}
    given |= {"outside": dice.choice(["extrapolate", "clamp", "fill", "periodic"])}
    if dice.random() < 0.5:
        return many, "out", given | {"y": values(dice, (count,)), "targets": (1, 0)}
    y = values(dice, (count, *lengths(dice, dice.randint(0, 2))), dice.choice(TYPES))
    return one, "out", given | {"y": y, "axis": 0}


CALLS = [
    interpolant,
    derivatives,
    resample,
    resize,
    scipy_function,
    opencv_function,
    simpleitk,
    spline,
]
