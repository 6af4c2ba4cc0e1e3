"""For type checkers: which kind of array a call returns.

A function that takes `Given[Kind]` returns `Kind`. For an input that comes back as a NumPy array,
no `Kind` is inferred, so the default applies: a NumPy array of any dtype. The protocols tell the
libraries apart by their members, so that none has to be installed.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from .view import Samples


class TorchTensor(Protocol):
    def data_ptr(self) -> int: ...


class CuPyArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...
    @property
    def __dlpack__(self) -> Any: ...


class NumbaArray(Protocol):
    @property
    def __cuda_ndarray__(self) -> Any: ...


class StandardArray(Protocol):
    """An array of the array API standard, such as JAX's."""

    @property
    def __array_namespace__(self) -> Any: ...


class HostBuffer(Protocol):
    """A PIL image or a NumPy scalar."""

    @property
    def __array_interface__(self) -> Any: ...


class ChunkedArray(Protocol):
    """An array of Zarr, h5py, Dask or xarray."""

    @property
    def chunks(self) -> Any: ...


class DataTable(Protocol):
    """A frame or a column of pandas, Polars or Arrow."""

    @property
    def to_numpy(self) -> Any: ...


KeepsKind: TypeAlias = TorchTensor | CuPyArray | NumbaArray | StandardArray
BecomesNumPy: TypeAlias = Samples | HostBuffer | ChunkedArray | DataTable

# `Held` is the kind of array that an object holds or returns. In a bare annotation it is unknown.
if TYPE_CHECKING:
    from typing_extensions import TypeVar

    Kind = TypeVar("Kind", bound=KeepsKind, default=Samples)
    Held = TypeVar("Held", covariant=True, default=Any)
else:
    from typing import TypeVar

    Kind, Held = TypeVar("Kind"), TypeVar("Held")
GivenArray: TypeAlias = BecomesNumPy | Kind
Given: TypeAlias = GivenArray[Kind] | Sequence[Any]
