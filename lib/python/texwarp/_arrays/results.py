"""The array that a call returns, and the view through which the library fills it."""

from typing import Any

import numpy as np

from .._errors import ArgumentError, ArgumentTypeError
from .masks import REFUSE_MASK, Mask
from .places import is_array, view_of
from .transfer import copy, dense_copy, to_host
from .view import BOOL, UINT8, Array, Place, Shape, View


def place_for(*views: View) -> Place:
    """Where to allocate a result: with the first view that is on a GPU, or else the first view."""
    for view in views:
        if view.stream is not None:
            return view.place
    return views[0].place


class Result:
    __slots__ = ("_array", "_flat", "_maker", "view")

    def __init__(self, array: Array, view: View, maker: Place | None = None) -> None:
        self._array = array
        self._maker = maker
        self._flat: View | None = None
        self.view = view

    @classmethod
    def new(cls, place: Place, shape: Shape, dtype: Any) -> "Result":
        array, view = place.new(shape, dtype)
        return cls(array, view, place)

    @classmethod
    def given(cls, array: Array, name: str, mask: Mask = REFUSE_MASK) -> "Result":
        if not is_array(array) or isinstance(array, np.generic):
            raise ArgumentTypeError(f"{name} is a {type(array).__name__}; it must be an array")
        view = view_of(array, name, mask)
        if not view.writable:
            raise ArgumentError(f"{name} is read-only")
        if view.stream is None and not hasattr(array, "__setitem__"):
            raise ArgumentError(f"{name} is a {type(array).__name__}, which cannot be written to")
        if (
            0 in view.strides
            and view.size
            and any(n > 1 and not view.strides[a] for a, n in enumerate(view.shape))
        ):
            raise ArgumentError(f"{name} is broadcast, so its elements overlap")
        # This is done before the job runs, since a job that fails may have written part of it.
        view.place.mark_written(array)
        return cls(array, view)

    def checked(self, shape: Shape, dtype: Any) -> "Result":
        """Checks that the result has `shape`, and is complex exactly if `dtype` is."""
        if self.view.shape != shape:
            raise ArgumentError(f"out has the shape {self.view.shape}; it must be {shape}")
        if self.view.is_complex != (getattr(dtype, "kind", "f") == "c"):
            raise ArgumentTypeError(
                f"the output has the type {self.view.nominal} and the values have {dtype}; "
                "both or neither must be complex"
            )
        return self

    def flat(self, kept: int = 0) -> View:
        """A view with all axes but the last `kept` merged into one. If the strides do not allow
        that, it is a copy, which `finish` writes back."""
        flat = self.view.flattened(kept)
        if flat is None:
            self._flat = dense_copy(self.view)
            flat = self._flat.flattened(kept)
            assert flat is not None
        return flat

    def finish(self) -> Array:
        view, array = self.view, self._array
        if self._flat is not None:
            copy(self._flat, view)
        # The library wrote bytes in place of booleans, or wrote to a copy of another type.
        if view.nominal is not view.dtype and view.nominal == BOOL:
            if not view.place.assign(array, view):
                copy(view_of(to_host(view, UINT8) != 0, "the output"), view)
        elif view.owner is not array:
            view.place.assign(array, view)
        return array if self._maker is None else self._maker.hand_over(array)
