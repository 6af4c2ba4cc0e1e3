"""Every layout and protocol by which an array may arrive."""

import sys
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from backends import MockDeviceArray, need_gpu
from comparing import assert_agree, noise
from scipy import ndimage as peer

import texwarp
from texwarp import _core, ndimage
from texwarp._arrays import libraries, transfer
from texwarp._arrays.places import view_of

IMAGE = noise((10, 15), "f4")
SHIFTED = peer.shift(IMAGE, 0.3)


def misaligned(array):
    memory = np.zeros(array.nbytes + 1, "u1")[1:].view(array.dtype).reshape(array.shape)
    memory[...] = array
    return memory


def in_records(array):
    records = np.zeros(array.shape, [("value", array.dtype), ("flag", "u1")])
    records["value"] = array
    return records["value"]


LAYOUTS = {
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder()),
    "fortran": np.asfortranarray,
    "reversed": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "strided": lambda a: np.repeat(np.pad(a, 1), 2, axis=1)[1:-1, 2:-2:2],
    "misaligned": misaligned,
    "record field": in_records,
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["f4", "i2", "c16"])
def test_a_layout_acts_as_a_native_copy(layout, dtype):
    image = noise((10, 15), dtype)
    given, output = LAYOUTS[layout](image.copy()), LAYOUTS[layout](np.zeros_like(image))
    given.flags.writeable = False
    native = ndimage.shift(image, 0.3)
    assert_agree(ndimage.shift(given, 0.3), native, image)
    assert ndimage.shift(given, 0.3, output) is output
    assert_agree(output.astype(dtype), native, image)
    assert_agree(texwarp.resample(given, None), image)


def test_lists_broadcasts_and_rare_types():
    assert_agree(ndimage.shift(IMAGE.tolist(), 0.3), peer.shift(IMAGE.tolist(), 0.3))
    rows = np.broadcast_to(IMAGE[0], IMAGE.shape)
    assert_agree(ndimage.shift(rows, 0.3), peer.shift(rows, 0.3))
    halves = IMAGE.astype("f2")
    assert_agree(ndimage.shift(halves, 0.3), peer.shift(halves.astype("f4"), 0.3).astype("f2"))
    long = ndimage.shift(IMAGE.astype(np.longdouble), 0.3)
    assert long.dtype == np.longdouble
    assert_agree(long.astype("f4"), SHIFTED)


@pytest.mark.parametrize("dtype", ["f4", "i8", "c8"])
def test_a_copy_by_the_library_equals_numpys(dtype, monkeypatch):
    """Large arrays go that way."""
    image = noise((3, 4, 5, 6, 7), dtype)[::-1, :, ::2].transpose(4, 0, 1, 3, 2)
    image.flat[:3] = (2**62 + 1, -(2**63), 0) if dtype == "i8" else (np.nan, -np.inf, -0.0)
    monkeypatch.setattr(transfer, "MOST_COPIED_BY_NUMPY", 0)
    for wanted in (image.dtype, np.promote_types(dtype, "f8")):
        ours = transfer.to_host(view_of(image, "image"), wanted)
        assert ours.tobytes() == image.astype(wanted).tobytes()


class OnlyDLPack:
    def __init__(self, array, device):
        self.array, self.device, self.streams = array, device, []

    def __dlpack__(self, stream=None, **options):
        self.streams.append(stream)
        is_host = isinstance(self.array, np.ndarray)
        return self.array.__dlpack__(stream=None if is_host else stream, **options)

    def __dlpack_device__(self):
        return self.device


@pytest.fixture
def jobs(monkeypatch):
    """The stream of each job on a grid, and the addresses that the library was given."""
    monkeypatch.setenv("TEXWARP_DEVICE", "cpu")
    seen = SimpleNamespace(streams=[], addresses=[])
    resample, image = _core.resample, _core.Image
    monkeypatch.setattr(_core, "resample", lambda *a: (seen.streams.append(a[-1][0]), resample(*a)))
    monkeypatch.setattr(_core, "Image", lambda *a: (seen.addresses.append(a[0]), image(*a))[1])
    return seen


def test_host_dlpack_is_read_in_place(jobs):
    assert_agree(ndimage.shift(OnlyDLPack(IMAGE.T, (1, 0)), 0.3), SHIFTED.T)
    assert IMAGE.ctypes.data in jobs.addresses


def test_device_dlpack_is_read_in_place_on_the_default_stream(jobs):
    given, output = OnlyDLPack(IMAGE.T, (2, 0)), np.zeros_like(IMAGE.T)
    ndimage.shift(given, 0.3, OnlyDLPack(output, (2, 0)))
    assert_agree(output, SHIFTED.T)
    assert IMAGE.ctypes.data in jobs.addresses
    assert given.streams == [1] and set(jobs.streams) == {0}


def test_another_stream_is_waited_for(jobs):
    output = np.zeros_like(IMAGE)
    ndimage.shift(MockDeviceArray(IMAGE, 5000), 0.3, MockDeviceArray(output, 7000))
    assert_agree(output, SHIFTED)
    assert jobs.streams == [5000, 7000, 7000]


def test_a_result_that_nothing_can_allocate(jobs, monkeypatch):
    for name in ("cupy", "torch", "numba"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(texwarp.Error, match="pass the output array"):
        ndimage.shift(MockDeviceArray(IMAGE), 0.3)


class MockCuPyArray:
    def __init__(self, host):
        self.host, self.dtype, self.shape, self.strides = host, host.dtype, host.shape, host.strides
        self.data = SimpleNamespace(ptr=host.ctypes.data, device_id=0)


def test_cupy_gets_its_kind_on_its_current_stream_and_does_not_wait(jobs, monkeypatch, request):
    cuda = SimpleNamespace(
        get_current_stream=lambda device: SimpleNamespace(ptr=9000),
        runtime=SimpleNamespace(getDevice=lambda: 0),
    )
    cupy = SimpleNamespace(
        ndarray=MockCuPyArray, cuda=cuda, empty=lambda *a: MockCuPyArray(np.empty(*a))
    )
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    libraries.CuPy.cache_clear()
    request.addfinalizer(libraries.CuPy.cache_clear)
    assert_agree(ndimage.shift(MockCuPyArray(IMAGE), 0.3).host, SHIFTED)
    assert jobs.streams == [9000]

    points, sample = noise((2, 7)) / 10, _core.sample
    monkeypatch.setattr(_core, "sample", lambda *a: (jobs.streams.append(a[-1][0]), sample(*a)))
    ours = ndimage.map_coordinates(MockCuPyArray(IMAGE), MockCuPyArray(points), cval=3)
    assert_agree(ours.host, peer.map_coordinates(IMAGE, points, cval=3), IMAGE)
    assert jobs.streams == [9000, 9000]


@pytest.fixture(params=["cpu", "cuda"])
def tensor(request):
    torch = need_gpu("torch") if request.param == "cuda" else pytest.importorskip("torch")
    return torch.tensor(IMAGE, device=request.param)


def test_a_tensor_that_needs_gradients_is_refused(tensor):
    torch = sys.modules["torch"]
    tensor.requires_grad_()
    for call in (
        lambda: ndimage.zoom(tensor, 2),
        lambda: texwarp.Interpolant(IMAGE)(tensor[:, :2]),
        lambda: ndimage.affine_transform(IMAGE, tensor[:2, :2]),
    ):
        with pytest.raises(texwarp.Error, match=r"requires gradients.*detach"):
            call()
    with torch.no_grad():
        assert_agree(ndimage.shift(tensor, 0.3).cpu().numpy(), SHIFTED)


def test_torchs_own_views_and_types(tensor):
    torch = sys.modules["torch"]
    assert_agree(ndimage.shift(tensor.T[1:], 0.3).cpu().numpy(), peer.shift(IMAGE.T[1:], 0.3))
    conjugate = torch.complex(tensor, tensor).conj()
    assert_agree(ndimage.shift(conjugate, 0.3).cpu().numpy(), SHIFTED - 1j * SHIFTED)
    assert_agree(ndimage.shift(conjugate.imag, 0.3).cpu().numpy(), -SHIFTED)
    assert ndimage.shift(tensor, 0.3, torch.float64).dtype == torch.float64
    short = tensor.bfloat16()
    assert torch.equal(ndimage.shift(short, 0.3), ndimage.shift(short.float(), 0.3).bfloat16())
    with pytest.raises(texwarp.Error, match="dense"):
        ndimage.shift(tensor.to_sparse(), 0.3)
    with pytest.raises(texwarp.Error, match=f"would need {2**82} bytes"):
        texwarp.resize(tensor.cpu(), (2**40, 2**40))


def test_device_arrays_known_only_by_a_protocol():
    cupy = need_gpu("cupy")
    image = cupy.asarray(np.pad(IMAGE, 1))[-2:0:-1, 1:-1]
    by_interface = SimpleNamespace(__cuda_array_interface__=image.__cuda_array_interface__)
    for given in (image, by_interface, OnlyDLPack(image.copy(), image.__dlpack_device__())):
        assert_agree(ndimage.shift(given, 0.3).get(), peer.shift(IMAGE[::-1], 0.3))


@pytest.mark.parametrize("dtype", ["f4", "bool"])
def test_a_mapped_file_is_written_in_place(dtype, tmp_path):
    out = np.memmap(tmp_path / "out", dtype, "w+", shape=(1000, 1000))
    expected = texwarp.resize(IMAGE, out.shape, "linear", dtype=dtype)
    tracemalloc.start()
    try:
        assert texwarp.resize(IMAGE, out.shape, "linear", out=out) is out
        assert tracemalloc.get_traced_memory()[1] < out.nbytes / 4
    finally:
        tracemalloc.stop()
    assert out.tobytes() == expected.tobytes()
    assert dtype != "bool" or out.view("u1").max() == 1


def test_an_output_that_gives_only_copies_of_itself_is_filled():
    out = pytest.importorskip("zarr").zeros(IMAGE.shape, dtype="f4")
    ndimage.shift(IMAGE, 0.3, output=out)
    assert_agree(out[:], SHIFTED, IMAGE)
