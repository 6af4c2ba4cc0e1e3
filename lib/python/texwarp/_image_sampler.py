"""The sampler of an `Interpolant`, as a kernel argument."""

import numpy as np

from ._device_value import Call, DeviceValue


def image_sampler(
    data: bytes,
    ctype: str,
    owner: object,
    *,
    rank: int,
    channels: bool,
    result: np.dtype[np.generic],
) -> DeviceValue:
    """With `channels`, the functions for Numba take the channel's number after the position."""
    arguments = ("float64",) * rank + ("int32",) * channels
    position = ", ".join(f"a{axis}" for axis in range(rank))
    sampler = f"s.channel(a{rank})" if channels else "s"
    value = f"{sampler}({position})"
    if result == np.float16:
        value, result = f"texwarp::detail::convert<float>({value})", np.dtype(np.float32)
    calls = {"value": Call(arguments, result.name, value)}
    if "PolynomialSampler" in ctype or "SincSampler" in ctype:
        fields = ("value", "dx", "dy", "dz")[: 1 + rank]
        calls["gradient"] = Call(arguments, result.name, f"{sampler}.gradient({position})", fields)
    return DeviceValue(data, ctype, owner, calls)
