"""Generated from native/include/samebits/functions.h. Do not edit: run `make tables`."""

from typing import Any

from numpy.typing import DTypeLike

from ._elementwise import apply
from ._operands import Array
from ._plan import Function

__all__ = [
    "cos",
    "exp",
    "log",
    "sin",
]

FUNCTIONS = {
    "exp": Function("exp", 0, ("x",)),
    "log": Function("log", 1, ("x",)),
    "sin": Function("sin", 2, ("x",)),
    "cos": Function("cos", 3, ("x",)),
}


def exp(
    x: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """The exponential, eˣ, correctly rounded."""
    return apply(FUNCTIONS["exp"], (x,), out, where, dtype)


def log(
    x: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """The natural logarithm, correctly rounded."""
    return apply(FUNCTIONS["log"], (x,), out, where, dtype)


def sin(
    x: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """The sine of x radians, correctly rounded."""
    return apply(FUNCTIONS["sin"], (x,), out, where, dtype)


def cos(
    x: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """The cosine of x radians, correctly rounded."""
    return apply(FUNCTIONS["cos"], (x,), out, where, dtype)
