"""Checks an argument that is a count, a length or an axis."""

import operator
from typing import Any


def integer(value: Any, argument: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{argument} must be an integer, not {type(value).__name__}") from None


def whole_number(value: Any, argument: str) -> int:
    number = integer(value, argument)
    if number < 0:
        raise ValueError(f"{argument} is {number}, but cannot be negative")
    return number
