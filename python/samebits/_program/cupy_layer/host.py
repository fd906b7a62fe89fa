"""Makes a call on copies of its arrays on the host, where the NumPy layer covers it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import cupy
import numpy as np

from ..numpy_layer.routes import Function
from .values import Array


def can_take(values: Iterable[Any]) -> bool:
    """Not a callback, which expects CuPy's arrays, or another of CuPy's objects."""
    for value in values:
        if isinstance(value, list | tuple):
            if not can_take(value):
                return False
        elif not isinstance(value, cupy.ndarray | type) and (
            callable(value) or type(value).__module__.startswith("cupy")
        ):
            return False
    return True


def _mapped(function: Function, values: Any) -> Any:
    """A list or a tuple of the same class, which may be one of NumPy's or SciPy's with names."""
    items = [function(value) for value in values]
    if type(values) in (list, tuple):
        return type(values)(items)
    mapped = tuple.__new__(type(values), items)
    for name, value in getattr(values, "__dict__", {}).items():
        vars(mapped)[name] = function(value)
    return mapped


class _Copy(NamedTuple):
    source: Array
    array: Any
    first_bytes: bytes


class _Trip:
    def __init__(self) -> None:
        self._copies: list[_Copy] = []
        self._counterparts: dict[int, Any] = {}  # by the id of a source, or of its copy

    def down(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return _mapped(self.down, value)
        if not isinstance(value, cupy.ndarray):
            return value
        if id(value) not in self._counterparts:
            array = value.get()
            self._copies.append(_Copy(value, array, array.tobytes()))
            self._counterparts |= {id(value): array, id(array): value}
        return self._counterparts[id(value)]

    def write_back(self) -> None:
        """Neither a parameter's name nor the result tells which arguments a function writes."""
        for source, array, first_bytes in self._copies:
            if array.tobytes() != first_bytes:
                source[...] = cupy.asarray(array)

    def up(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return _mapped(self.up, value)
        if isinstance(value, dict):
            return {key: self.up(item) for key, item in value.items()}
        if not isinstance(value, np.ndarray | np.generic):
            return value
        source = self._counterparts.get(id(value))
        return cupy.asarray(value, order="C") if source is None else source


def call(function: Function, /, *args: Any, **kwargs: Any) -> Any:
    trip = _Trip()
    args, kwargs = trip.down(args), {name: trip.down(value) for name, value in kwargs.items()}
    with np.errstate(all="ignore"):  # CuPy signals nothing
        result = function(*args, **kwargs)
    trip.write_back()
    return trip.up(np.asarray(result) if type(result) in (bool, float, complex) else result)
