"""Generated from native/include/samebits/functions.h. Do not edit: run `make tables`."""

from typing import Any

from numpy.typing import DTypeLike

from ._elementwise import apply
from ._operands import Array
from ._plan import Function

__all__ = [
    "add",
    "cos",
    "divide",
    "exp",
    "fma",
    "log",
    "multiply",
    "sin",
    "sqrt",
    "subtract",
    "true_divide",
]

FUNCTIONS = {
    "add": Function("add", 0, ("x1", "x2")),
    "subtract": Function("subtract", 1, ("x1", "x2")),
    "multiply": Function("multiply", 2, ("x1", "x2")),
    "divide": Function("divide", 3, ("x1", "x2")),
    "fma": Function("fma", 4, ("x1", "x2", "x3")),
    "sqrt": Function("sqrt", 5, ("x",)),
    "exp": Function("exp", 6, ("x",)),
    "log": Function("log", 7, ("x",)),
    "sin": Function("sin", 8, ("x",)),
    "cos": Function("cos", 9, ("x",)),
}


def add(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """x1 + x2, correctly rounded."""
    return apply(FUNCTIONS["add"], (x1, x2), out, where, dtype)


def subtract(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """x1 − x2, correctly rounded."""
    return apply(FUNCTIONS["subtract"], (x1, x2), out, where, dtype)


def multiply(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """x1 × x2, correctly rounded."""
    return apply(FUNCTIONS["multiply"], (x1, x2), out, where, dtype)


def divide(
    x1: Array,
    x2: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """x1 ÷ x2, correctly rounded."""
    return apply(FUNCTIONS["divide"], (x1, x2), out, where, dtype)


def fma(
    x1: Array,
    x2: Array,
    x3: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """x1 × x2 + x3, correctly rounded."""
    return apply(FUNCTIONS["fma"], (x1, x2, x3), out, where, dtype)


def sqrt(
    x: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """The square root, correctly rounded."""
    return apply(FUNCTIONS["sqrt"], (x,), out, where, dtype)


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


true_divide = divide
