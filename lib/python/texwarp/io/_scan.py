"""An image in memory, with its file's metadata."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, NoReturn

import numpy as np

from .._arrays.kinds import Held
from .._arrays.masks import refuse_mask
from .._arrays.view import Floats
from .._errors import ArgumentError, ArgumentTypeError
from .._geometry import Geometry
from ._native import files, five_axes, with_axes

PICTURES = "PNG", "JPEG", "TIFF"


class Metadata(Mapping[str, Any]):
    """A file's metadata, other than its grid, as a read-only mapping.

    The entries are those that mean the same in every format. `format` and `content` are present for
    every file. `description`, `patient`, `frame_of_reference`, `time_step`, `time_unit`,
    `gradients` (pairs of a b-value and an LPS direction) and `palette` are present if the file has
    them. The object also carries the format's own tags, which `write` restores if they are still
    valid.
    """

    def __init__(self, header: Any = None) -> None:
        self._header = files.Header.plain() if header is None else header
        self._facts: dict[str, Any] = {} if header is None else header.facts()

    def __getitem__(self, name: str) -> Any:
        return self._facts[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._facts)

    def __len__(self) -> int:
        return len(self._facts)

    def __repr__(self) -> str:
        return f"Metadata({self._facts})"

    def __deepcopy__(self, memo: Any) -> Metadata:
        return self

    def __reduce__(self) -> NoReturn:
        raise ArgumentTypeError(
            "a file's own tags cannot be pickled; send its path, or its array and its geometry"
        )


@dataclass(eq=False)
class Scan(Generic[Held]):
    """An image with its geometry and metadata.

    To change only the values, use `dataclasses.replace(scan, array=...)`.

    `array` has the axis order that the format's usual reader gives. For medical formats that is x,
    y, z, then any frames, then any channels, as in nibabel. For PNG, JPEG and TIFF it is frames, z,
    rows, columns and channels. `geometry` maps the indices of the spatial axes, in the array's
    order, to LPS millimetres.
    """

    array: Held
    geometry: Geometry
    metadata: Metadata = field(default_factory=Metadata)

    def __post_init__(self) -> None:
        if not isinstance(self.metadata, Metadata):
            raise ArgumentTypeError("metadata cannot be edited; it must be that of another Scan")

    @classmethod
    def from_affine(cls, array: Any, affine: Any) -> Scan:
        """Creates a Scan from a volume or a series, and its 4 x 4 affine to RAS as in nibabel."""
        refuse_mask(affine, "affine")
        matrix = np.asarray(affine, float)
        if matrix.shape != (4, 4):
            raise ArgumentError(f"affine has the shape {matrix.shape}; it must be 4 x 4")
        if np.ndim(array) < 3:
            raise ArgumentError(
                f"the array has the shape {np.shape(array)}; give a slice a third axis of length 1"
            )
        return cls(array, Geometry.from_affine(np.shape(array)[:3], TO_RAS @ matrix))

    @property
    def affine(self) -> Floats:
        """The 4 x 4 matrix from spatial indices to RAS millimetres, as in nibabel."""
        return TO_RAS @ self._matrix()

    def _matrix(self) -> Floats:
        """The 4 x 4 matrix from spatial indices to LPS. A 2-D geometry lacks the third row and
        column, so those come from the file's header."""
        header, rank = self.metadata._header, len(self.geometry.shape)
        matrix = homogeneous(header.rows) if header.rank == rank else np.eye(4)
        own = self.geometry.affine
        matrix[:, :rank] = matrix[:, :rank][:, :: self._order()]
        matrix[: len(own) - 1, :rank], matrix[: len(own) - 1, 3] = own[:-1, :-1], own[:-1, -1]
        return matrix

    def _order(self) -> int:
        return -1 if self.metadata.get("format") in PICTURES else 1

    def _held(self) -> Any:
        """The native image, which keeps its samples alive."""
        header, shape, order = self.metadata._header, self.geometry.shape, self._order()
        array = np.asarray(self.array)
        # Complex integers have no dtype, and so stay pairs of channels.
        if array.dtype.kind in "cf" or array.shape[len(shape) :][-1:] != (2,):
            header = header.with_complex(array.dtype.kind == "c")
        if array.dtype.kind == "c":
            array = np.stack([array.real, array.imag], -1)
        extra = array.ndim - len(shape)
        has_channels = extra == 2 or (extra == 1 and header.channels > 1)
        axes = axes_of(len(shape), order, extra > has_channels, has_channels)
        if len(axes) != array.ndim or shape != tuple(
            n for n, letter in zip(array.shape, axes, strict=True) if letter in "xyz"
        ):
            raise ArgumentError(f"the array has the shape {array.shape}, but its grid is {shape}")
        samples, matrix = five_axes(array, axes), self._matrix()
        matrix[:, : len(shape)] = matrix[:, : len(shape)][:, ::order]
        return header.with_grid(samples, len(shape), matrix[:3].tolist()).with_samples(samples)


TO_RAS = np.diag([-1.0, -1.0, 1.0, 1.0])


def homogeneous(rows: Any) -> Floats:
    return np.vstack([rows, [0.0, 0.0, 0.0, 1.0]])


def axes_of(rank: int, order: int, has_frames: bool, has_channels: bool) -> str:
    return ("xyz"[:rank] + "t" * has_frames)[::order] + "c" * has_channels


def geometry_of(samples: Any, rank: int, rows: Any, order: int = 1) -> Geometry:
    columns = [*range(rank)][::order]
    matrix = homogeneous(rows)[np.ix_([*range(rank), 3], [*columns, 3])]
    return Geometry.from_affine([samples.shape[3 - axis] for axis in columns], matrix)


def scan_of(header: Any, samples: Any) -> Scan:
    metadata = Metadata(header)
    order = -1 if metadata["format"] in PICTURES else 1
    array = with_axes(samples, axes_of(header.rank, order, header.has_frames, header.channels > 1))
    if metadata["content"] == "complex" and array.dtype.kind == "f":
        array = array[..., 0] + 1j * array[..., 1]
    return Scan(array, geometry_of(samples, header.rank, header.rows, order), metadata)
