import os

import pytest
from backends import BACKENDS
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


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and os.environ.get("TEXWARP_SLOW_TESTS") != "1":
        pytest.skip("slow: set TEXWARP_SLOW_TESTS=1")
