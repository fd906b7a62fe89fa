"""Puts operations in the trace.

An operation is a whole call, never a piece that NumPy hands to a loop, and what it calls in turn is
left out. So the list is the same on every machine, and whether or not anything is replaced.
"""

import contextlib
import contextvars
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from .. import watch
from .gaps import is_housekeeping, module_of
from .values import has_override, is_inexact

_inside = contextvars.ContextVar("inside", default=False)

_NUMBERS = (np.ndarray, np.generic, int, float, complex)


def is_wanted() -> bool:
    return watch.is_tracing() and not _inside.get()


@contextlib.contextmanager
def left_out() -> Iterator[None]:
    token = _inside.set(True)
    try:
        yield
    finally:
        _inside.reset(token)


def _is_ours() -> bool:
    """Whether the call is a step of samebits's own work, outside this layer."""
    frame: Any = sys._getframe(1)
    while frame and module_of(frame).startswith(str(__package__)):
        frame = frame.f_back
    return frame is not None and module_of(frame).startswith("samebits.")


def _arrays(values: Iterable[Any]) -> list[Any]:
    arrays = []
    for value in values:
        if isinstance(value, _NUMBERS):
            arrays.append(np.asarray(value))
        elif isinstance(value, list | tuple):
            numbers = all(isinstance(item, int | float | complex) for item in value)
            arrays += [np.asarray(value)] if numbers else _arrays(value)
    return arrays


def traced(
    operation: str,
    inputs: list[Any],
    call: Callable[[], Any],
    *,
    of_integers: bool,
    where: Any = True,
) -> Any:
    """`of_integers` says that it is of interest without a floating-point input too. `where` says
    which items of the result are written."""
    if has_override(*inputs) or _is_ours() or is_housekeeping():
        return call()
    with left_out():
        arrays = _arrays(inputs)
        if not (of_integers or any(is_inexact(array.dtype) for array in arrays)):
            return call()
        step = watch.begin(operation, arrays)
        result = call()
        outputs = arrays[:1] if result is None else _arrays([result])  # None: it works in place
        if where is not True:
            outputs = [np.where(where, output, np.zeros_like(output)) for output in outputs]
        watch.end(step, outputs)
        return result
