"""Where jobs can run, and where the latest did."""

from dataclasses import dataclass

from . import _core
from ._arrays.numbers import whole_number
from ._pickles import Pickled


@dataclass(frozen=True)
class DeviceInfo(Pickled):
    """May be passed as the `device` of a job."""

    name: str
    description: str
    memory_bytes: int

    def __str__(self) -> str:
        return self.name


def devices() -> list[DeviceInfo]:
    """The CPU, then each usable GPU.

    >>> devices()[0].name
    'cpu'
    """
    return [DeviceInfo(*fields) for fields in _core.devices()]


def why_no_gpu() -> str:
    """Why `devices()` lists no GPU; empty if it lists one."""
    return _core.why_no_gpu()


def path() -> str:
    """What this thread's latest job ran, as text for people. It starts with the device's name."""
    return _core.path()


def release_cached_memory() -> None:
    """Gives back the device and pinned memory that the library keeps between calls."""
    _core.release_cached_memory()


def set_num_threads(count: int) -> None:
    """Bounds the CPU threads of every later call in this process, whatever its `threads` says.

    It takes the place of `OMP_NUM_THREADS`, and 0 goes back to that.
    """
    _core.set_num_threads(max(min(whole_number(count, "count"), 2**31 - 1), -(2**31)))


def get_num_threads() -> int:
    """The threads of a call that names none."""
    return _core.get_num_threads()
