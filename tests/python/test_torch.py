"""Living beside PyTorch: its autograd, and the C++ runtime that it needs."""

import shutil
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from comparing import noise

import texwarp
from texwarp import _core, cv, ndimage
from texwarp._arrays import libraries

IMAGE = noise((4, 6), "f4")
MOVE = np.array([[1, 0, 0.5], [0, 1, 0]])
POINTS = np.float32(np.indices(IMAGE.shape))
LINE = np.arange(6.0), np.arange(6.0) ** 2


def submitted(out):
    warper = cv.Warper.fromMatrix(MOVE)
    warper.submit(IMAGE, out)
    warper.wait()


WRITERS = {
    "resample": lambda out: texwarp.resample(IMAGE, None, out=out),
    "resize": lambda out: texwarp.resize(IMAGE[:2], IMAGE.shape, out=out),
    "Plan": lambda out: texwarp.Plan(IMAGE, None)(IMAGE, out=out),
    "points": lambda out: texwarp.Interpolant(IMAGE)(np.moveaxis(POINTS, 0, -1), out),
    "grid": lambda out: texwarp.Interpolant(IMAGE).resample(None, out=out),
    "shift": lambda out: ndimage.shift(IMAGE, 0.5, out),
    "map_coordinates": lambda out: ndimage.map_coordinates(IMAGE, POINTS, out),
    "spline_filter": lambda out: ndimage.spline_filter(IMAGE, output=out),
    "warpAffine": lambda out: cv.warpAffine(IMAGE, MOVE, (6, 4), out),
    "remap": lambda out: cv.remap(IMAGE, *POINTS[::-1], cv.INTER_LINEAR, out),
    "applyBatch": lambda out: cv.Warper.fromMatrix(MOVE).applyBatch([IMAGE], [out]),
    "submit": submitted,
    "CubicSpline": lambda out: texwarp.CubicSpline(*LINE)(POINTS[1], out=out),
    "SplineSet": lambda out: texwarp.SplineSet([LINE] * 6)(POINTS[0, :, 0], out=out),
}
writers = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


@writers
def test_autograd_notices_that_a_saved_tensor_was_written(write):
    torch = pytest.importorskip("torch")
    weights, buffer = torch.ones(4, 6, requires_grad=True), torch.zeros(2, 4, 6)
    loss = (weights * buffer).sum()
    write(buffer[1])
    assert buffer.any()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_reading_is_no_change_and_inference_tensors_have_no_version():
    torch = pytest.importorskip("torch")
    weights, image = torch.ones(4, 6, requires_grad=True), torch.tensor(IMAGE)
    loss = (weights * image).sum()
    with torch.inference_mode():
        assert ndimage.shift(image, 0.5, torch.zeros(4, 6)).any()
    loss.backward()
    assert torch.equal(weights.grad, image)


class Tensor:
    """As much of a float32 tensor on the CPU as texwarp uses."""

    requires_grad, layout, dtype, device = False, "strided", "float32", "cpu"

    def __init__(self, array):
        self.array, self.shape, self.version = array, array.shape, 0

    def __array__(self, *arguments, **options):
        return self.array

    def __setitem__(self, key, values):
        raise AssertionError("it is written through its address")

    def is_inference(self):
        return False

    is_conj = is_neg = is_inference

    def stride(self):
        return [step // 4 for step in self.array.strides]

    def data_ptr(self):
        return self.array.ctypes.data

    def increment_version(self):
        self.version += 1


@pytest.fixture
def stand_in(monkeypatch):
    torch = SimpleNamespace(
        Tensor=Tensor,
        strided="strided",
        float32="float32",
        bfloat16="bfloat16",
        device=lambda name: SimpleNamespace(type=name),
        autograd=SimpleNamespace(graph=Tensor),
        _C=SimpleNamespace(_get_tracing_state=lambda: None),
    )
    monkeypatch.setitem(sys.modules, "torch", torch)
    libraries.torch_types.cache_clear()
    yield
    libraries.torch_types.cache_clear()
    libraries.Torch.cache_clear()


@writers
@pytest.mark.usefixtures("stand_in")
def test_a_write_raises_the_version_of_a_stand_in(write):
    out = Tensor(np.zeros_like(IMAGE))
    write(out)
    assert out.array.any() and out.version > 0


def test_torch_can_be_imported_after_texwarp():
    pytest.importorskip("torch")
    subprocess.run([sys.executable, "-c", "import texwarp, torch"], check=True)


@pytest.mark.skipif(shutil.which("readelf") is None, reason="needs readelf")
def test_the_module_lets_the_interpreter_choose_the_cpp_runtime():
    """The loader follows the interpreter's RPATH only for a module that has no RUNPATH."""
    entries = subprocess.check_output(["readelf", "-d", _core.__file__], text=True)
    assert "libtexwarp" in entries and "RUNPATH" not in entries
