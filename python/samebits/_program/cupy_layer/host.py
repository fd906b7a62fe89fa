"""Makes a call on copies of its arrays on the host, where the NumPy layer covers it."""

from collections.abc import Iterable
from typing import Any

import cupy
import numpy as np

from ..numpy_layer.routes import Function

_OUTPUTS = ("out", "output")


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


class _Trip:
    def __init__(self) -> None:
        self._copies: dict[int, Any] = {}  # by the id of the GPU's array
        self._sources: dict[int, Any] = {}  # by the id of the copy

    def down(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return _mapped(self.down, value)
        if not isinstance(value, cupy.ndarray):
            return value
        if id(value) not in self._copies:
            self._copies[id(value)] = copy = value.get()
            self._sources[id(copy)] = value
        return self._copies[id(value)]

    def up(self, value: Any) -> Any:
        """One of the copies may have been written to, so it goes back to its source."""
        if isinstance(value, list | tuple):
            return _mapped(self.up, value)
        if isinstance(value, dict):
            return {key: self.up(item) for key, item in value.items()}
        if not isinstance(value, np.ndarray | np.generic):
            return value
        uploaded = cupy.asarray(value, order="C")
        if (source := self._sources.get(id(value))) is None:
            return uploaded
        source[...] = uploaded
        return source


def call(function: Function, /, *args: Any, **kwargs: Any) -> Any:
    """A function that returns nothing has written to its output, or else to its first argument."""
    trip = _Trip()
    args, kwargs = trip.down(args), {name: trip.down(value) for name, value in kwargs.items()}
    with np.errstate(all="ignore"):  # CuPy signals nothing
        result = function(*args, **kwargs)
    if result is None:
        trip.up([kwargs[name] for name in _OUTPUTS if name in kwargs] or args[:1])
    return trip.up(np.asarray(result) if type(result) in (bool, float, complex) else result)
