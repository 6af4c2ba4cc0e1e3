"""A C++ value that a user's CUDA kernel takes as an argument."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ._errors import ArgumentError
from ._headers import device_source

CPP_TYPES = {
    "uint8": "unsigned char",
    "int8": "signed char",
    "uint16": "unsigned short",
    "int16": "short",
    "uint32": "unsigned",
    "int32": "int",
    "uint64": "unsigned long long",
    "int64": "long long",
    "float32": "float",
    "float64": "double",
}
NUMPY_TYPES = {cpp: name for name, cpp in CPP_TYPES.items()}
_serial_numbers = itertools.count()


@dataclass(frozen=True)
class DeviceFunction:
    """A function that Numba kernels can call on a sampler, given as a C++ expression in the sampler
    `s` and the arguments a0, a1 and so on.

    Types have NumPy's names. With `fields`, the function returns a tuple of those members of the
    expression's value, each of the type `result`.
    """

    arguments: tuple[str, ...]
    result: str
    expression: str
    fields: tuple[str, ...] = ()


class DeviceValue(np.ndarray[Any, Any]):
    """A sampler, to pass as a kernel argument to CuPy's `RawKernel` or to PyCUDA.

    It keeps the data that it samples alive. It is a NumPy structured value, because both libraries
    pass those by value. Its layout is private.

    Attributes:
        ctype: The C++ type of the kernel's parameter.
    """

    ctype: str
    _owner: object
    _calls: Mapping[str, DeviceFunction]

    def __new__(
        cls, data: bytes, ctype: str, owner: object, calls: Mapping[str, DeviceFunction]
    ) -> Self:
        struct = np.dtype([("words", np.uint32, (len(data) // 4,))])
        value = np.frombuffer(data, struct).reshape(()).view(cls)
        value.ctype, value._owner, value._calls = ctype, owner, calls
        return value

    def __array_finalize__(self, original: Any) -> None:
        self.__dict__.update(getattr(original, "__dict__", {}))

    def __reduce__(self) -> Any:
        raise TypeError("a sampler points into this process's GPU memory, so it cannot be pickled")

    def __repr__(self) -> str:
        return f"<{self.ctype}>"

    __str__ = __repr__

    def to_numba(self, name: str = "value") -> Any:
        """Returns a device function that Numba CUDA kernels can call.

        `name` selects what the function computes: "value", or for example "gradient". A kernel that
        calls it is compiled for this particular sampler. Numba keeps that kernel, and so the
        sampler's data, until the process ends.
        """
        if name not in self._calls:
            raise ArgumentError(f"name is {name!r}; this sampler has {', '.join(self._calls)}")
        from numba import cuda, types

        call = self._calls[name]
        symbol = f"texwarp_{name}_{next(_serial_numbers)}"
        result = getattr(types, call.result)
        result = types.UniTuple(result, len(call.fields)) if call.fields else result
        signature = result(*(getattr(types, argument) for argument in call.arguments))
        source = cuda.CUSource(self._numba_source(symbol, call), name=f"{symbol}.cu")
        source.owner = self
        return cuda.declare_device(symbol, signature, link=[source])

    def _numba_source(self, symbol: str, call: DeviceFunction) -> str:
        """CUDA source for `call`, in Numba's calling convention: the result is stored through a
        pointer, and the function returns 0 for success."""
        words = self.view(np.ndarray)["words"]
        parameters = "".join(f", {CPP_TYPES[t]} a{i}" for i, t in enumerate(call.arguments))
        members = [f"r.{field}" for field in call.fields] or ["r"]
        stores = "".join(f"result[{i}] = {member}; " for i, member in enumerate(members))
        # The headers are pasted in, so their unused constants would trigger NVRTC's warning 177.
        return f"""#pragma nv_diag_suppress 177
            {device_source()}
            extern "C" __device__ int {symbol}({CPP_TYPES[call.result]}* result{parameters}) {{
              const unsigned words[] = {{{", ".join(f"{word}U" for word in words)}}};
              {self.ctype} s;
              static_assert(sizeof s == sizeof words, "these headers are of another texwarp");
              memcpy(&s, words, sizeof s);
              const auto r = {call.expression};
              {stores}
              return 0;
            }}
        """


def image_sampler(data: bytes, ctype: str, owner: object, rank: int, channels: bool) -> DeviceValue:
    """With `channels`, the functions for Numba take the channel's number after the position."""
    # An antialiased sampler takes the position, and then its derivative along each output axis.
    numbers = rank * (1 + rank) if "Antialias" in ctype else rank
    arguments = ("float64",) * numbers + ("int32",) * channels
    position = ", ".join(f"a{axis}" for axis in range(numbers))
    sampler = f"s.channel(a{numbers})" if channels else "s"
    value = f"{sampler}({position})"
    result = "double" if "Gaussian" in ctype else ctype.removesuffix(">").rpartition(", ")[2]
    if result == "texwarp::Half":
        value, result = f"texwarp::detail::convert<float>({value})", "float"
    calls = {"value": DeviceFunction(arguments, NUMPY_TYPES[result], value)}
    if "Polynomial" in ctype or "Sinc" in ctype:
        fields = ("value", "dx", "dy", "dz")[: 1 + rank]
        gradient = f"{sampler}.gradient({position})"
        calls["gradient"] = DeviceFunction(arguments, NUMPY_TYPES[result], gradient, fields)
    return DeviceValue(data, ctype, owner, calls)
