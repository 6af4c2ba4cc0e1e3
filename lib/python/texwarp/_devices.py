"""Lists the devices, reports what the latest job ran, and controls threads and cached memory."""

from dataclasses import dataclass

from . import _core
from ._arrays.numbers import whole_number
from ._pickles import Pickled


@dataclass(frozen=True)
class DeviceInfo(Pickled):
    """A device, as `devices` lists it. It can be passed as the `device` option of a call."""

    name: str
    description: str
    memory_bytes: int

    def __str__(self) -> str:
        return self.name


def devices() -> list[DeviceInfo]:
    """Lists the devices: first the CPU, and then each usable GPU.

    >>> devices()[0].name
    'cpu'
    """
    return [DeviceInfo(*fields) for fields in _core.devices()]


def why_no_gpu() -> str:
    """Explains why `devices()` lists no GPU. The string is empty if it lists one."""
    return _core.why_no_gpu()


def path() -> str:
    """Describes the implementation that ran this thread's latest job.

    The text starts with the device's name, and is meant for people to read.
    """
    return _core.path()


def release_cached_memory() -> None:
    """Frees the GPU memory and pinned host memory that the library caches between calls."""
    _core.release_cached_memory()


def set_num_threads(count: int) -> None:
    """Limits the CPU threads of every later call in this process, whatever its `threads` option.

    The limit overrides `OMP_NUM_THREADS`. A `count` of 0 goes back to that variable.
    """
    _core.set_num_threads(max(min(whole_number(count, "count"), 2**31 - 1), -(2**31)))


def get_num_threads() -> int:
    """The number of CPU threads that a call uses if it does not set `threads`."""
    return _core.get_num_threads()
