"""The sampler of an `Interpolant`, as a kernel argument."""

from ._device_value import CPP_TYPES, Call, DeviceValue

NUMPY_TYPES = {cpp: name for name, cpp in CPP_TYPES.items()}


def image_sampler(data: bytes, ctype: str, owner: object, rank: int, channels: bool) -> DeviceValue:
    """With `channels`, the functions for Numba take the channel's number after the position."""
    arguments = ("float64",) * rank + ("int32",) * channels
    position = ", ".join(f"a{axis}" for axis in range(rank))
    sampler = f"s.channel(a{rank})" if channels else "s"
    value = f"{sampler}({position})"
    result = "double" if "Gaussian" in ctype else ctype.removesuffix(">").rpartition(", ")[2]
    if result == "texwarp::Half":
        value, result = f"texwarp::detail::convert<float>({value})", "float"
    calls = {"value": Call(arguments, NUMPY_TYPES[result], value)}
    if "Polynomial" in ctype or "Sinc" in ctype:
        fields = ("value", "dx", "dy", "dz")[: 1 + rank]
        gradient = f"{sampler}.gradient({position})"
        calls["gradient"] = Call(arguments, NUMPY_TYPES[result], gradient, fields)
    return DeviceValue(data, ctype, owner, calls)
