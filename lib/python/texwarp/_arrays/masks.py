"""Refuses NumPy's masked arrays, whose hidden values would otherwise be interpolated."""

import enum
import sys

import numpy as np

from .._errors import UnsupportedError


class Mask(enum.Enum):
    """What a call does with masked entries. SciPy and OpenCV read the values under the mask, so
    their drop-in replacements do too."""

    REFUSE = enum.auto()
    IGNORE = enum.auto()


REFUSE_MASK, IGNORE_MASK = Mask.REFUSE, Mask.IGNORE


def is_masked(array: object) -> bool:
    """Whether `array`, or a list of arrays, has a masked entry."""
    if isinstance(array, (list, tuple)):
        # A scan of nested lists of numbers would take longer than their conversion.
        return bool(array) and isinstance(array[0], np.ndarray) and any(map(is_masked, array))
    # NumPy imports this module on demand, and until then there is no masked array.
    kind = getattr(sys.modules.get("numpy.ma"), "MaskedArray", None)
    return kind is not None and isinstance(array, kind) and bool(np.count_nonzero(array.mask))


def refuse_mask(array: object, name: str) -> None:
    if is_masked(array):
        raise UnsupportedError(
            f"{name} has masked entries, and texwarp cannot take a mask. For floating-point "
            "samples, pass .filled(np.nan): only the outputs that give a NaN weight become NaN. "
            "Otherwise pass .filled(value), or .data to use the values under the mask"
        )
