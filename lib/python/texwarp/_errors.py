"""The package's exceptions. Each derives from `Error` and from the built-in that fits its cause."""

from typing import ClassVar

import numpy as np


class Error(Exception):
    """Raised when texwarp refuses a call or cannot finish it. The message names any bad argument.

    Every `Error` is also a `ValueError`, `TypeError`, `RuntimeError` or `MemoryError`. `code` is
    "invalid_argument", "unsupported", "no_device", "out_of_memory", "device_failure" or
    "cancelled".
    """

    code: ClassVar[str]


class ArgumentError(Error, ValueError):
    code = "invalid_argument"


class ArgumentTypeError(Error, TypeError):
    code = "invalid_argument"


class AxisError(ArgumentError, np.exceptions.AxisError):
    pass


class PeerError(ArgumentError, RuntimeError):
    """For arguments that SciPy, SimpleITK or PyTorch would refuse with a RuntimeError."""


class FileError(ArgumentError, OSError):
    """A file that is damaged, of a kind that is not supported, or cannot be written."""


class MissingFileError(FileError, FileNotFoundError):
    pass


class UnsupportedError(Error, ValueError):
    code = "unsupported"


class NoDeviceError(Error, RuntimeError):
    code = "no_device"


class OutOfMemoryError(Error, MemoryError):
    code = "out_of_memory"


class DeviceError(Error, RuntimeError):
    code = "device_failure"


class CancelledError(Error, RuntimeError):
    code = "cancelled"


def not_numbers(name: str, dtype: object) -> ArgumentTypeError:
    return ArgumentTypeError(f"{name} has the element type {dtype}, which texwarp cannot take")


# In the order of texwarp::ErrorCode.
BY_CODE = (
    ArgumentError,
    UnsupportedError,
    NoDeviceError,
    OutOfMemoryError,
    DeviceError,
    CancelledError,
)


def not_traced() -> UnsupportedError:
    return UnsupportedError(
        "torch.jit.trace cannot record this call; torch.compile and torch.export can record the "
        "functions of texwarp.torch"
    )
