"""The samplers of the 1-D splines, as kernel arguments."""

from .. import _core
from .._arrays.view import DType
from .._device_value import CPP_TYPES, DeviceFunction, DeviceValue

MEMBERS = {"value": "s", "derivative": "s.derivative", "second_derivative": "s.second_derivative"}


def spline_sampler(native: _core.CubicSpline, dtype: DType, channels: bool) -> DeviceValue:
    """With `channels`, the functions for Numba take the channel's number after the query."""
    arguments, given = ((dtype.name, "int32"), "a0, a1") if channels else ((dtype.name,), "a0")
    calls = {
        name: DeviceFunction(arguments, dtype.name, f"{of}({given})")
        for name, of in MEMBERS.items()
    }
    ctype = f"texwarp::SplineSampler<{CPP_TYPES[dtype.name]}>"
    return DeviceValue(native.sampler(), ctype, native, calls)


def set_sampler(native: _core.SplineSet, dtype: DType) -> DeviceValue:
    arguments = "int32", dtype.name
    calls = {
        name: DeviceFunction(arguments, dtype.name, f"{of}(a0, a1)") for name, of in MEMBERS.items()
    }
    calls["target"] = DeviceFunction(("int32",), "int32", "s.target(a0)")
    ctype = f"texwarp::SplineSetSampler<{CPP_TYPES[dtype.name]}>"
    return DeviceValue(native.sampler(), ctype, native, calls)
