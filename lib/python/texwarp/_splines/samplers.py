"""The samplers of the 1-D splines, as kernel arguments."""

from .. import _core
from .._arrays.view import DType
from .._device_value import CPP_TYPES, DeviceFunction, DeviceValue

MEMBERS = {"value": "s", "derivative": "s.derivative", "second_derivative": "s.second_derivative"}


def calls_of(dtype: DType, *arguments: str) -> dict[str, DeviceFunction]:
    given = ", ".join(f"a{n}" for n in range(len(arguments)))
    return {k: DeviceFunction(arguments, dtype.name, f"{of}({given})") for k, of in MEMBERS.items()}


def spline_sampler(native: _core.CubicSpline, dtype: DType, channels: bool) -> DeviceValue:
    """With `channels`, the functions for Numba take the channel's number after the query."""
    calls = calls_of(dtype, dtype.name, "int32") if channels else calls_of(dtype, dtype.name)
    ctype = f"texwarp::SplineSampler<{CPP_TYPES[dtype.name]}>"
    return DeviceValue(native.sampler(), ctype, native, calls)


def set_sampler(native: _core.SplineSet, dtype: DType) -> DeviceValue:
    calls = calls_of(dtype, "int32", dtype.name)
    calls["target"] = DeviceFunction(("int32",), "int32", "s.target(a0)")
    ctype = f"texwarp::SplineSetSampler<{CPP_TYPES[dtype.name]}>"
    return DeviceValue(native.sampler(), ctype, native, calls)
