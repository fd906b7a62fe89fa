"""The operators of NumPy's scalars, which do not go through its ufuncs."""

from typing import Any

import numpy as np

from ... import _numpy
from .gaps import report
from .values import UNCOVERED_TYPES

_OPERATORS = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
    "divmod": np.divmod,
    "pow": np.power,
}


def _guard(scalar: type, method: str, ufunc: np.ufunc) -> None:
    original, operation, dtype = (
        getattr(scalar, method),
        f"numpy.{ufunc.__name__}",
        np.dtype(scalar),
    )

    def guarded(*operands: Any) -> Any:
        result = original(*operands)
        if isinstance(result, np.generic | tuple):  # else it was another type's work
            report(operation, dtype)
        return result

    _numpy.set_attribute(scalar, method, guarded)


def _cover_half_power(method: str, reflected: bool) -> None:
    """NumPy would round the power to float32 first. The wider scalars call our libm."""
    original = getattr(np.float16, method)

    def power(self: Any, other: Any, *modulus: Any) -> Any:
        with np.errstate(all="ignore"):
            result = original(self, other, *modulus)
        if result is NotImplemented:
            return result
        return np.power(other, self) if reflected else np.power(self, other)

    _numpy.set_attribute(np.float16, method, power)


def install() -> None:
    _cover_half_power("__pow__", reflected=False)
    _cover_half_power("__rpow__", reflected=True)
    for dtype in map(np.dtype, UNCOVERED_TYPES):
        for name, ufunc in _OPERATORS.items():
            if any(types[0] == dtype.char for types in ufunc.types):
                _guard(dtype.type, f"__{name}__", ufunc)
                _guard(dtype.type, f"__r{name}__", ufunc)
        if dtype.kind == "c":
            _guard(dtype.type, "__abs__", np.absolute)
