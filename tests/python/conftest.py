import importlib.util
import os

import pytest
from backends import BACKENDS, need_gpu
from gpu_libraries import CuPy, PyTorch
from hypothesis import HealthCheck, settings

settings.register_profile(
    "everyday",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("everyday"), max_examples=2000)
settings.load_profile("everyday")


@pytest.fixture(params=BACKENDS)
def backend(request, monkeypatch):
    """Each kind of array, on each device, and on a stream of its own."""
    yield from BACKENDS[request.param](monkeypatch)


@pytest.fixture(params=[PyTorch, CuPy], ids=["torch", "cupy"])
def gpu(request, monkeypatch):
    monkeypatch.delenv("TEXWARP_DEVICE", raising=False)
    library = request.param()
    with library.running():
        yield library


@pytest.fixture
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def client():
    pytest.importorskip("distributed")
    from clusters import cluster

    with cluster() as started:
        yield started


def pytest_pycollect_makemodule(module_path, parent):
    """Skips the tests of Dask and Zarr, visibly, where those are not installed."""
    if module_path.stem.startswith(("test_cluster", "test_dask", "test_zarr")):
        for name in ("distributed", "tqdm", "yaozarrs", "zarr"):
            if importlib.util.find_spec(name) is None:
                return MissingPackage.from_parent(parent, path=module_path)
    return None


class MissingPackage(pytest.Module):
    def collect(self):
        pytest.skip("needs the packages of scripts/test-requirements.txt", allow_module_level=True)


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and os.environ.get("TEXWARP_SLOW_TESTS") != "1":
        pytest.skip("slow: set TEXWARP_SLOW_TESTS=1")


@pytest.fixture(params=["cpu", "cuda"])
def device(request, monkeypatch):
    """One of PyTorch's."""
    torch = need_gpu("torch") if request.param == "cuda" else pytest.importorskip("torch")
    monkeypatch.delenv("TEXWARP_DEVICE", raising=False)
    torch.manual_seed(1)
    return request.param
