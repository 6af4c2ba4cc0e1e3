"""texwarp.ndimage beside SciPy itself, over shapes, element types, orders and modes."""

import inspect

import numpy as np
import pytest
import scipy
from comparing import assert_agree, noise
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage as peer

import texwarp
from texwarp import ndimage

pytestmark = pytest.mark.filterwarnings("ignore:It is recommended to use mode")

MODES = ["constant", "nearest", "mirror", "reflect", "wrap"]
MODES += ["grid-constant", "grid-mirror", "grid-wrap"]
TYPES = ["f4", "f8", "f4", "f8", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "c8", "c16"]


@pytest.fixture(autouse=True)
def mend_reflect(monkeypatch):
    """Before 1.18, SciPy's `reflect` prefilter is wrong on short axes. Its periodic one is right,
    and a line followed by its mirror image is periodic."""
    faulty = peer.spline_filter1d

    def mended(input, order=3, axis=-1, output=np.float64, mode="mirror"):
        if mode not in ("reflect", "grid-mirror", "nearest") or order < 2:
            return faulty(input, order, axis, output, mode)
        doubled = np.concatenate([input, np.flip(input, axis)], axis)
        result = faulty(input, order, axis, output, mode)
        periodic = faulty(doubled, order, axis, result.dtype, "grid-wrap")
        result[...] = np.split(periodic, 2, axis)[0]
        return result

    if np.lib.NumpyVersion(scipy.__version__) < "1.18.0":
        monkeypatch.setattr(peer._interpolation, "spline_filter1d", mended)
        monkeypatch.setattr(peer, "spline_filter1d", mended)


class Case:
    """Real numbers come from a seed, so that no position falls on a tie or an edge by chance."""

    def __init__(self, data, ranks=(1, 2, 2, 3, 3, 4), shortest=1):
        self.draw = lambda *values: data.draw(st.sampled_from(values))
        self.random = np.random.default_rng(data.draw(st.integers(0, 2**32)))
        self.rank = self.draw(*ranks)
        self.shape = self.lengths(self.rank, shortest)
        self.image = noise(self.shape, self.draw(*TYPES), self.random)
        order, mode = self.draw(3, 0, 1, 2, 4, 5), self.draw(*MODES)
        # SciPy pads each axis by 24 in these two modes, which takes it seconds in 5-D.
        if self.rank > 3 and mode in ("nearest", "grid-constant"):
            order = self.draw(0, 1, 3) if self.rank == 4 and self.draw(0, 0, 1) else min(order, 1)
        self.options = {
            "order": order,
            "mode": mode,
            "cval": self.draw(0.0, 7.0, 41.25),
            "prefilter": self.draw(True, True, False),
        }

    def lengths(self, rank, shortest=1):
        longest = {1: 40, 2: 20, 3: 8}.get(rank, 4)
        return tuple(self.random.integers(shortest, longest + 1, rank).tolist())

    def on_some_axes(self, values, neutral):
        return np.where(self.random.random(self.rank) < 0.7, values, neutral)

    def check(self, ours, theirs):
        exact = self.options["order"] == 0
        assert_agree(ours, theirs, self.image, self.options["cval"], exact=exact)

    def compare(self, backend, name, *arguments, **more):
        options = self.options | more
        ours = getattr(ndimage, name)(backend.put(self.image), *arguments, **options)
        self.check(backend.get(ours), getattr(peer, name)(self.image, *arguments, **options))


@pytest.mark.parametrize("name", ndimage.__all__)
def test_signature(name):
    def parameters(module):
        listed = inspect.signature(getattr(module, name)).parameters.values()
        return [(each.name, each.kind, each.default) for each in listed]

    assert parameters(ndimage) == parameters(peer)


@given(data=st.data())
def test_map_coordinates(backend, data):
    case = Case(data)
    batch = case.draw((50,), (5, 7), (2, 3, 1, 4))
    reach = case.draw(0.1, 3.0)
    points = [case.random.uniform(-1 - reach * n, n + reach * n, batch) for n in case.shape]
    points = np.array(points, case.draw("f8", "f4", "i4"))
    ours = ndimage.map_coordinates(backend.put(case.image), backend.put(points), **case.options)
    case.check(backend.get(ours), peer.map_coordinates(case.image, points, **case.options))


@given(data=st.data())
def test_affine_transform(backend, data):
    case = Case(data)
    form = case.draw("full", "homogeneous", "with offset", "diagonal", "other rank", "carried")
    rank = case.rank
    columns = case.draw(1, 2, 3, 4) if form == "other rank" and rank < 4 else rank
    columns -= columns == rank + 1
    matrix = np.eye(rank, columns) + case.random.normal(0, 0.4, (rank, columns))
    offset = case.random.normal(0, 2, rank)
    shape = case.lengths(columns)
    if form == "diagonal":
        matrix = np.diag(matrix)
    elif form == "carried":
        axis = case.random.integers(rank)
        matrix[axis] = matrix[:, axis] = offset[axis] = 0
        matrix[axis, axis], shape = 1, None
    elif form != "full" and columns == rank:
        matrix = np.column_stack([matrix, offset])
        matrix = np.vstack([matrix, np.eye(rank + 1)[-1]]) if form == "homogeneous" else matrix
    case.compare(backend, "affine_transform", matrix, offset, shape)


@given(data=st.data())
def test_shift(backend, data):
    case = Case(data, ranks=(1, 2, 3, 3, 4, 5))
    shift = case.random.normal(0, case.draw(1, 20), case.rank)
    case.compare(backend, "shift", case.on_some_axes(case.draw(shift, shift.round()), 0))


@given(data=st.data())
def test_zoom(backend, data):
    case = Case(data, ranks=(1, 2, 3, 3, 4, 5))
    zoom = case.on_some_axes(case.random.uniform(0.55, 2.6, case.rank), 1)
    options = case.options | {"grid_mode": case.draw(False, True)}
    ours = backend.get(ndimage.zoom(backend.put(case.image), zoom, **options))
    # No position is outside then, except by SciPy's rounding.
    if not options["grid_mode"] and options["mode"] in ("constant", "wrap"):
        options["mode"] = "mirror"
    # SciPy drops grid_mode for complex input, so it gets the parts one by one.
    theirs = peer.zoom(case.image.real, zoom, **options).astype(case.image.dtype)
    if np.iscomplexobj(theirs):
        theirs.imag = peer.zoom(case.image.imag, zoom, **options | {"cval": 0})
    case.check(ours, theirs)


@given(data=st.data())
def test_rotate(backend, data):
    case = Case(data, ranks=(2, 3, 4, 5), shortest=2)
    axes = tuple(case.random.permutation(case.rank)[:2] - case.draw(0, case.rank))
    reshape = case.draw(True, False)
    angle = case.random.uniform(-400, 400) if case.draw(1, 1, 0) or not reshape else 90.0
    ours = ndimage.rotate(backend.put(case.image), angle, axes, reshape, **case.options)
    ours, theirs = backend.get(ours), peer.rotate(case.image, angle, axes, reshape, **case.options)
    if case.options["order"] == 0:
        # The centre is a tie when an even length becomes an odd one.
        centre = tuple(theirs.shape[a] // 2 for a in axes)
        for array in (ours, theirs):
            np.moveaxis(array, axes, (0, 1))[centre] = 0
    case.check(ours, theirs)


@given(data=st.data())
def test_spline_filters(backend, data):
    case = Case(data, ranks=(1, 2, 3, 4, 5))
    output = np.dtype(case.draw("f8", "f4"))
    output = np.promote_types(output, "c8") if np.iscomplexobj(case.image) else output
    options = {"order": case.draw(2, 3, 4, 5), "mode": case.options["mode"], "output": output}
    ours = ndimage.spline_filter(backend.put(case.image), **options)
    assert_agree(backend.get(ours), peer.spline_filter(case.image, **options))

    options |= {"order": case.options["order"], "axis": case.draw(0, -1, case.rank // 2)}
    ours = ndimage.spline_filter1d(backend.put(case.image), **options)
    assert_agree(backend.get(ours), peer.spline_filter1d(case.image, **options))


@pytest.mark.parametrize("mode", ["constant", "nearest"])
def test_a_volume_large_enough_for_the_quick_paths(backend, mode):
    image = noise((40, 45, 50), "f4")
    matrix = np.eye(3) + noise((3, 3)) / 400
    on_device = backend.put(image)
    ours = ndimage.affine_transform(on_device, backend.put(matrix), 1.3, mode=mode)
    assert backend.device in texwarp.path()
    assert_agree(backend.get(ours), peer.affine_transform(image, matrix, 1.3, mode=mode), image)
    ours = ndimage.zoom(on_device, (1.2, 1.5, 1.3), mode=mode)
    theirs = peer.zoom(image, (1.2, 1.5, 1.3), mode=mode.replace("constant", "mirror"))
    assert_agree(backend.get(ours), theirs, image)
