"""Checks the arguments of a random Generator's methods, and brings them to its device."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._call.arrays import Array, as_array
from .._call.execution import execute, outline_of
from .._call.integers import whole_number
from .._call.operands import Operands
from .._cpu import CPU
from .._functions import subtract
from .._interop.labels import require_same_labels
from .._interop.sequences import contents_of
from .._plans.call import WIDEN, Call, Shape
from .._plans.device import Device
from .._plans.formats import FLOAT64

_ON_NO_DEVICE = (int, float, np.generic, list, tuple, range, type(None))


def _common_shape(arrays: Mapping[str, Any]) -> Shape:
    stand_ins = (np.broadcast_to(0.0, array.shape) for array in arrays.values())
    return outline_of(Call(WIDEN._replace(arguments=tuple(arrays)), tuple(stand_ins))).shape


def result_shape(size: Any, parameters: Mapping[str, Any]) -> Shape:
    """As in NumPy, the parameters broadcast to `size`, or to each other if there is none."""
    arrays = {name: value for name, value in parameters.items() if hasattr(value, "shape")}
    common = _common_shape(arrays) if arrays else ()
    if size is None:
        return common
    lengths = (size,) if isinstance(size, int) or not np.iterable(size) else size
    shape = tuple([whole_number(length, "a length in size") for length in lengths])
    if arrays and _common_shape({**arrays, "size": np.broadcast_to(0.0, shape)}) != shape:
        raise ValueError(f"size is {shape}, but the parameters have shape {common}")
    return shape


def check_device(found: Device, own: Device, arguments: str) -> None:
    if found.name != own.name:
        raise ValueError(f"the generator is on {own.name}, but got {arguments} on {found.name}")


class Arguments:
    """Where one call runs, and what kind of array it returns.

    Numbers and lists suit any device. Arrays must be on the generator's.
    """

    def __init__(self, own: Device, parameters: Mapping[str, Array], out: Any = None) -> None:
        arrays = {k: v for k, v in parameters.items() if not isinstance(v, _ON_NO_DEVICE)}
        self._operands = None
        self.device, self.parameters, self.out = own, dict(parameters), None
        if arrays or out is not None:
            self._operands = Operands(arrays, out)
            require_same_labels(parameters)
            self.device, self.out = self._operands.device, self._operands.out
            check_device(self.device, own, " and ".join(arrays) or "out")
            self.parameters |= self._operands.arguments

    def result(self, array: Any) -> Any:
        """`out` itself, a tensor if a parameter was one, or else the array."""
        result = self._operands.result(array) if self._operands else array
        return array if isinstance(result, np.generic) else result

    def real(self, name: str) -> Any:
        """The parameter as a Python float, or as an array of float64."""
        value = self.parameters[name]
        if type(value) is float:
            return value
        widen = Call(WIDEN._replace(arguments=(name,)), (value,), format=FLOAT64.code)
        if not isinstance(value, _ON_NO_DEVICE):
            return self.device.xp.asarray(execute(widen, self.device))
        if type(value) is not int:
            widen = widen._replace(inputs=(as_array(value, name)[0],))
        wide = execute(widen, CPU)
        return self.device.from_host(wide) if wide.ndim else float(wide)

    def integer(self, name: str) -> Any:
        """The parameter as a Python int, or as an array of integers, which may be Python's."""
        value = self.parameters[name]
        if isinstance(value, list | tuple | range):
            for array in contents_of(value).arrays:
                as_array(array, name)  # which refuses units and masks
            items = np.array(value, dtype=object)
            exact = [_exact_integer(item, name) for item in items.flat]
            return np.array(exact, dtype=object).reshape(items.shape)
        if isinstance(value, _ON_NO_DEVICE):
            return _exact_integer(value, name)
        if value.dtype.kind not in "iub":
            raise TypeError(f"{name} has dtype {value.dtype}, but must hold integers")
        return int(value) if self.device is CPU and not value.ndim else value


def _exact_integer(value: Any, argument: str) -> int:
    """Programs for NumPy often write a million as 1e6."""
    if isinstance(value, np.bool_) or (
        isinstance(value, float | np.floating) and value.is_integer()
    ):
        return int(value)
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{argument} must be an integer, not {value!r}") from None


def _any(truths: Any) -> bool:
    return bool(truths if isinstance(truths, bool | np.bool) else truths.any())


def _words(real: Any) -> Any:
    """Bits compare alike in every floating-point mode, and on every device."""
    return (np.float64(real) if isinstance(real, float) else real).view(np.uint64)


def _any_negative(real: Any) -> bool:
    words = _words(real)
    return _any((words > FLOAT64.sign_bit) & (words <= FLOAT64.sign_bit + FLOAT64.infinity))


def check_scale(scale: Any) -> None:
    if _any_negative(scale):
        raise ValueError("scale < 0")


def check_interval(low: Any, high: Any) -> None:
    numbers = isinstance(low, float) and isinstance(high, float)
    width = float(high) - float(low) if numbers else subtract(high, low)
    if _any((_words(width) & FLOAT64.infinity) == FLOAT64.infinity):
        raise OverflowError("high - low is not finite")
    if _any_negative(width):
        raise ValueError("high - low < 0")


def integer_dtype(dtype: Any) -> np.dtype[Any]:
    found: np.dtype[Any] = np.dtype(dtype)
    if found.kind not in "iub" or not found.isnative:
        raise TypeError(f"dtype is {found}, not bool or an integer type in native byte order")
    return found


def _extremes(integers: Any) -> tuple[int, int]:
    if isinstance(integers, int):
        return integers, integers
    return int(integers.min()), int(integers.max())


def _in_64_bits(device: Device, integers: Any, less: int, wide: type) -> Any:
    """integers − less, which fits `wide`."""
    if isinstance(integers, int):
        return integers - less
    if integers.dtype == object:
        return device.from_host((integers - less).astype(wide))
    return (integers.astype(np.uint64) - less).view(wide)


def integer_bounds(
    device: Device, endpoint: bool, dtype: np.dtype[Any], low: Any, high: Any
) -> tuple[Any, Any]:
    """The least and the greatest values that may be drawn."""
    least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    less = int(not endpoint)
    lows, highs = _extremes(low), [extreme - less for extreme in _extremes(high)]
    if lows[0] < least:
        raise ValueError(f"low is out of bounds for {dtype}")
    if highs[1] > most:
        raise ValueError(f"high is out of bounds for {dtype}")
    if lows[1] <= most and highs[0] >= least:
        wide = np.int64 if least else np.uint64
        first, last = _in_64_bits(device, low, 0, wide), _in_64_bits(device, high, less, wide)
        if not _any(first > last):
            return first, last
    raise ValueError("low > high" if endpoint else "low >= high")
