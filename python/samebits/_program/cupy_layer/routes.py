"""Sends the calls of one of CuPy's functions through a cover, and failing that to the host.

As in the NumPy layer, a cover takes the original function and then the call's arguments. It returns
the result, or NotImplemented. The function's twin, in NumPy or SciPy, then has the last word.
"""

import contextlib
import functools
from types import ModuleType
from typing import Any

from ..numpy_layer import stand_ins, tracing
from ..numpy_layer.gaps import report
from ..numpy_layer.routes import Function
from . import gaps, host
from .values import inexact_dtype

# If the call is wrong, the twin says so. For integers, CuPy may want a library that is missing.
_REFUSALS = (TypeError, ValueError, IndexError, ImportError)


def kept_for_integers(cover: Function | None = None) -> Function:
    """Leaves a call without floating-point arguments to CuPy."""

    def choose(original: Function, /, *args: Any, **kwargs: Any) -> Any:
        if inexact_dtype((*args, *kwargs.values())) is None and kwargs.get("dtype") is None:
            return original(*args, **kwargs)
        return cover(original, *args, **kwargs) if cover else NotImplemented

    return choose


def call(
    operation: str,
    cover: Function | None,
    twin: Function | None,
    original: Function,
    /,
    *args: Any,
    **kwargs: Any,
) -> Any:
    gaps.report_own_formula(operation, args)
    with tracing.left_out():
        if cover:
            with contextlib.suppress(*_REFUSALS):
                if (result := cover(original, *args, **kwargs)) is not NotImplemented:
                    return result
        if twin is None or not host.can_take((*args, *kwargs.values())):
            return gaps.watched(operation, original, *args, **kwargs)
        try:
            return host.call(twin, *args, **kwargs)
        except TypeError as error:
            refusal = str(error)
    result = original(*args, **kwargs)  # raises CuPy's own error, as a rule
    if (dtype := inexact_dtype((result, *args))) is not None:
        report(f"{operation} with these arguments ({refusal})", dtype)
    return result


def route(
    owner: type | ModuleType, name: str, cover: Function | None, twin: Function | None
) -> None:
    prefix = f"cupy.{owner.__name__}" if isinstance(owner, type) else owner.__name__
    stand_ins.replace(owner, name, functools.partial(call, f"{prefix}.{name}", cover, twin))
