"""texwarp.dask against SciPy on the whole array, and what its graphs read."""

import dask
import dask.array as da
import numpy as np
import pytest
import scipy.ndimage
import zarr
from backends import need_gpu
from comparing import assert_agree, noise

import texwarp
import texwarp.dask as lazy
from texwarp import ndimage
from texwarp.dask import _sources

MODES = ["constant", "grid-constant", "nearest", "mirror", "reflect", "wrap", "grid-wrap"]
# Uneven, and some far shorter than a halo.
IMAGE = noise((131, 117), "f4")
CHUNKS = ((3, 1, 60, 0, 67), (50, 2, 2, 63))
TILT = np.array([[3.9, 0.31], [-0.23, 4.1]]), (-29.3011, -17.9013)


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="sync"):
        yield


class Counted:
    """Notes which chunks are read."""

    def __init__(self, array, side):
        self.array, self.side, self.read = array, side, set()
        self.shape, self.dtype, self.ndim = array.shape, array.dtype, array.ndim

    def __getitem__(self, key):
        if self.array[key].size:
            self.read.add(tuple((each.start or 0) // self.side for each in key))
        return self.array[key]

    def lazy(self):
        return da.from_array(self, self.side, name=False, meta=np.ndarray)


@pytest.mark.parametrize("mode", ["mirror", "reflect"])
@pytest.mark.parametrize("offset", [-20.5, 70.5, -300.5])
def test_ties_in_mirrored_copies(mode, offset):
    ramp, options = np.arange(90.0), {"order": 0, "mode": mode}
    ours = lazy.affine_transform(da.from_array(ramp, 9), [[1.0]], offset, **options).compute()
    assert_agree(ours, scipy.ndimage.affine_transform(ramp, [[1.0]], offset, **options), exact=True)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("order", range(6))
def test_every_order_and_mode(order, mode):
    image = IMAGE.astype("f8" if order == 2 else "f4")
    chunked = da.from_array(image, CHUNKS)
    options = {"order": order, "mode": mode, "cval": 7.5}
    turned = lazy.affine_transform(chunked, *TILT, (45, 44), output_chunks=(11, 15), **options)
    assert_agree(
        turned.compute(), scipy.ndimage.affine_transform(image, *TILT, (45, 44), **options), image
    )

    points = np.einsum("ij,j...", TILT[0], np.indices((45, 44))).T + np.reshape(TILT[1], (2, 1, 1))
    mapped = lazy.map_coordinates(chunked, da.from_array(points, (1, 15, 22)), **options)
    assert_agree(mapped.compute(), scipy.ndimage.map_coordinates(image, points, **options), image)


@pytest.mark.parametrize("mode", MODES)
def test_periods_away_and_on_every_seam(mode):
    line = noise((65,))
    for order in (0, 3):
        arguments = [0.5], -200, (900,)
        ours = lazy.affine_transform(
            da.from_array(line, 9), *arguments, order=order, mode=mode, output_chunks=17
        )
        assert_agree(
            ours.compute(), ndimage.affine_transform(line, *arguments, order=order, mode=mode), line
        )


@pytest.mark.parametrize("grid_mode", [False, True])
@pytest.mark.parametrize("order", [0, 1, 3])
def test_zoom(order, grid_mode):
    volume = noise((40, 27, 50), "i2")
    options = {"order": order, "mode": "grid-wrap" if order else "nearest", "grid_mode": grid_mode}
    for factors in ((0.7, 1, 1.3), (0.5, 2, 0.66), 1):
        ours = lazy.zoom(da.from_array(volume, (15, 20, 21)), factors, **options).compute()
        assert_agree(ours, scipy.ndimage.zoom(volume, factors, **options), exact=order == 0)


def test_carried_axes_get_no_halo_and_other_ranks_work():
    series = Counted(noise((4, 2, 12, 14, 6), "f4"), 2)
    matrix = np.diag([1, 1, 0.9, 1.1, 0.5])
    ours = lazy.affine_transform(series.lazy(), matrix, output_chunks=(2, 2, 6, 14, 6))
    ours.blocks[1].compute()
    assert {index[0] for index in series.read} == {1}
    assert_agree(ours.compute(), scipy.ndimage.affine_transform(series.array, matrix))

    volume = noise((9, 8, 7, 6))
    plane = np.array([[0.5, 0.1], [0.2, 0.6], [0.3, 0.3], [0.1, 0.4]])
    ours = lazy.affine_transform(da.from_array(volume, 4), plane, 0.2, (11, 10), order=1)
    assert_agree(
        ours.compute(), scipy.ndimage.affine_transform(volume, plane, 0.2, (11, 10), order=1)
    )


@pytest.mark.parametrize(
    ("dtype", "output", "cval"),
    [("c8", None, 1 + 2j), ("u1", "f8", 9), ("?", None, 1), (">i2", "u1", 300)],
)
def test_types(dtype, output, cval):
    image = noise((60, 50), np.dtype(dtype).newbyteorder("=")).astype(dtype)
    options = {"output": output, "cval": cval, "order": 0 if dtype == "?" else 3}
    ours = lazy.affine_transform(da.from_array(image, 25), *TILT, output_chunks=20, **options)
    theirs = ndimage.affine_transform(image, *TILT, **options)
    assert ours.dtype == theirs.dtype
    assert_agree(ours.compute(), theirs, exact=dtype == "?")


def test_empty_arrays():
    assert lazy.affine_transform(da.zeros((0, 3)), [1, 1], 0, (2, 2), cval=4).sum().compute() == 16
    assert lazy.zoom(da.ones((3, 3)), 0.1).compute().shape == (0, 0)
    assert lazy.map_coordinates(da.ones((3, 3)), da.zeros((2, 0))).compute().shape == (0,)


def test_a_warp_sees_every_value_of_its_field():
    field = noise((2, 131, 117), "f4", seed=1) / 40
    field[:, 40, 41] = 80, -35
    field[0, 7, 7], field[1, 9, 9], field[0, 90, 3] = np.nan, np.inf, 1e30
    for mode in ("constant", "reflect"):
        ours = lazy.warp(da.from_array(IMAGE, CHUNKS), da.from_array(field, (1, 33, 60)), mode=mode)
        assert ours.chunks == ((33, 33, 33, 32), (60, 57))
        assert_agree(
            ours.compute(),
            ndimage.map_coordinates(IMAGE, np.indices(IMAGE.shape) + field.astype("f8"), mode=mode),
            IMAGE,
        )


def test_small_parts_of_large_chunks_travel_alone(monkeypatch):
    monkeypatch.setattr(_sources, "LEAST_BYTES_TO_CUT", 0)
    ours = lazy.affine_transform(da.from_array(IMAGE, 60), [-1.01, 1], (3, 0.5), mode="mirror")
    assert any(key[0].startswith("halo") for key in ours.dask)
    assert_agree(
        ours.compute(), scipy.ndimage.affine_transform(IMAGE, [-1.01, 1], (3, 0.5), mode="mirror")
    )


def test_a_zarr_array_is_read_by_the_tasks_themselves():
    stored = zarr.create_array({}, data=IMAGE, chunks=(70, 60))
    ours = lazy.affine_transform(stored, [1.1, -0.9], 0.5, mode="grid-wrap")
    assert len(ours.dask) == ours.npartitions + 1
    assert_agree(
        ours.compute(), scipy.ndimage.affine_transform(IMAGE, [1.1, -0.9], 0.5, mode="grid-wrap")
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda image: lazy.affine_transform(image, [1, 1], 0.5),
        lambda image: lazy.warp(image, da.full((2, *image.shape), 0.5, chunks=50)),
    ],
)
def test_graphs_are_lazy_local_and_linear(call):
    def work(side):
        image = Counted(np.ones((side, side), "f4"), 50)
        result = call(image.lazy())
        assert not image.read
        assert result.blocks[2, 3].compute() == pytest.approx(1)
        assert image.read == {(y, x) for y in (1, 2, 3) for x in (2, 3, 4)}
        edges = sum(map(len, result.dask.get_all_dependencies().values()))
        return (len(result.dask) + edges) / result.npartitions

    assert work(1500) < 1.2 * work(400)


def test_scattered_points_read_only_the_chunks_near_them():
    image = Counted(noise((1500, 1500), "f4"), 100)
    points = [[50.5, 1450.25, 1440.5], [50.5, 1450.75, 60.5]]
    ours = lazy.map_coordinates(image.lazy(), points, order=1).compute()
    assert image.read == {(0, 0), (14, 14), (14, 0)}
    assert_agree(ours, scipy.ndimage.map_coordinates(image.array, points, order=1))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda a: lazy.zoom(a, 2, order=6), "order"),
        (lambda a: lazy.zoom(a, 2, mode="edge"), "edge"),
        (lambda a: lazy.zoom(a, 2, output=np.empty((8, 8))), "output is an array"),
        (lambda a: lazy.zoom(a, 2, cval=1j), "cval"),
        (lambda a: lazy.zoom(a[a > 0], 2), "unknown size"),
        (lambda a: lazy.affine_transform(a, np.eye(4)), "rows"),
        (lambda a: lazy.affine_transform(a, [1, np.nan]), "matrix"),
        (lambda a: lazy.affine_transform(a, [1, 1], 0, (-1, 2)), "output_shape"),
        (lambda a: lazy.map_coordinates(a, np.zeros((3, 5))), "coordinates"),
        (lambda a: lazy.map_coordinates(a, np.zeros((2, 5), complex)), "real"),
        (lambda a: lazy.warp(a, np.zeros((2, 5))), "displacements"),
    ],
)
def test_faults_are_raised_by_the_call_itself(call, words):
    with pytest.raises(texwarp.Error, match=words):
        call(da.ones((4, 4), chunks=2))


def test_a_task_uses_the_gpu(monkeypatch):
    need_gpu()
    monkeypatch.delenv("TEXWARP_DEVICE", raising=False)
    ours = lazy.affine_transform(da.from_array(IMAGE, CHUNKS), *TILT, mode="mirror").compute()
    assert texwarp.path().startswith("cuda")
    assert_agree(ours, scipy.ndimage.affine_transform(IMAGE, *TILT, mode="mirror"), IMAGE)


def test_the_memory_budget_of_a_single_call(monkeypatch):
    whole = texwarp.resize(IMAGE, (90, 99), device="cpu")
    assert_agree(texwarp.resize(IMAGE, (90, 99), device="cpu", memory_budget=30000), whole, IMAGE)
    assert "cut into" in texwarp.path()
    with pytest.raises(MemoryError, match="budget"):
        texwarp.resample(IMAGE, None, memory_budget=100)
    monkeypatch.setenv("TEXWARP_MEMORY_BUDGET", "30kB")
    ours = ndimage.affine_transform(IMAGE, *TILT, mode="wrap")
    assert "cut into" in texwarp.path()
    assert_agree(ours, scipy.ndimage.affine_transform(IMAGE, *TILT, mode="wrap"), IMAGE)


@pytest.mark.parametrize("chunks", [None, 2, (2, -1)])
def test_a_graph_that_cannot_fit_is_refused(chunks):
    with pytest.raises(texwarp.Error, match=r"would need .*e\+\d+ blocks"):
        texwarp.dask.zoom(da.ones((4, 4), chunks=2), 1e12, order=0, output_chunks=chunks)
