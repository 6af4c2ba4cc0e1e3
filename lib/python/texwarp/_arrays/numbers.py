"""Reads the small arguments: names, counts, axes, shapes, vectors and matrices."""

import operator
from typing import Any

import numpy as np

from .._errors import ArgumentError, ArgumentTypeError, AxisError
from .masks import REFUSE_MASK, Mask
from .places import HOST, view_of
from .transfer import to_host
from .view import FLOAT64, MAX_RANK, Array, Floats, Shape


def name_of(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise ArgumentTypeError(f"{name} is {value!r}; it must be a name")
    return value


def whole_number(value: Any, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise ArgumentTypeError(f"{name} is {value!r}; it must be an integer") from None


def axis_number(axis: int, ndim: int, name: str) -> int:
    number = whole_number(axis, name)
    if not -ndim <= number < ndim:
        raise AxisError(f"{name} is {number}, but the array has {ndim} axes")
    return number % ndim


def lengths_of(shape: Any, name: str) -> Shape:
    """Reads a shape with any number of axes. A single integer is a 1-D shape."""
    try:
        lengths = tuple(map(operator.index, shape if np.iterable(shape) else [shape]))
    except TypeError:
        raise ArgumentTypeError(f"{name} is {shape!r}; it must be whole numbers") from None
    if not all(0 <= length < 2**63 for length in lengths):
        raise ArgumentError(f"{name} is {lengths}; no length may be negative, or past 2^63 - 1")
    return lengths


def shape_of(shape: Any, name: str) -> Shape:
    lengths = lengths_of(shape, name)
    if not 1 <= len(lengths) <= MAX_RANK:
        raise ArgumentError(f"{name} is {lengths}; it must be 1 to 3 lengths")
    return lengths


def numbers(value: Array, name: str, mask: Mask = REFUSE_MASK) -> Floats:
    """Copies `value`, from any device, to a C-contiguous float64 NumPy array."""
    view = view_of(value, name, mask)
    if view.is_complex:
        raise ArgumentTypeError(f"{name} is complex; it must be real")
    return (
        np.array(view.owner, FLOAT64, order="C") if view.place is HOST else to_host(view, FLOAT64)
    )


def finite_numbers(value: Array, name: str, mask: Mask = REFUSE_MASK) -> Floats:
    values = numbers(value, name, mask)
    if not np.isfinite(values).all():
        raise ArgumentError(f"{name} is {values.tolist()}; it must be finite")
    return values


def one_number(value: Array, name: str) -> float:
    if isinstance(value, float) or (type(value) is int and abs(value) < 2**63):
        return float(value)
    values = numbers(value, name)
    if values.size != 1:
        raise ArgumentError(f"{name} has the shape {values.shape}; it must be one number")
    return float(values.item())


def vector_of(value: Array, length: int, name: str) -> Floats:
    """Reads `length` finite numbers. A scalar is repeated."""
    vector = finite_numbers(value, name)
    if vector.shape not in ((), (length,)):
        raise ArgumentError(f"{name} has the shape {vector.shape}; it must be {length} numbers")
    return np.full(length, vector)


def points_of(value: Array, length: int, name: str) -> Floats:
    points = numbers(value, name)
    if points.shape[-1:] != (length,):
        raise ArgumentError(f"{name} has the shape {points.shape}; it must be (..., {length})")
    return points
