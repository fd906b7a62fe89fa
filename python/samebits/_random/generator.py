"""samebits.random.Generator: a place in a stream, and NumPy's ways of asking for values."""

import math
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from .._call.arrays import Array, as_array
from .._call.integers import whole_number
from .._cpu import CPU
from .._interop import pytorch
from .._locks import ProcessLock
from .._plans.call import Shape
from .._plans.codes import Distribution
from .._plans.device import Device
from .._plans.formats import input_format, result_format
from . import arguments
from .arguments import Arguments
from .fill import WORDS, fill_on
from .state import State, restored, seed_of

Size: TypeAlias = int | Sequence[int] | None


def _device_name(device: Any) -> str:
    """A torch.device prints as one of these too."""
    found = re.fullmatch(r"cpu|cuda(?::([0-9]+))?", str(device))
    if not found:
        raise ValueError(f"device is {device!r}, not 'cpu', 'cuda' or 'cuda:N'")
    return CPU.name if found[0] == CPU.name else f"cuda:{int(found[1] or 0)}"


def _open(name: str) -> Device:
    if name == CPU.name:
        return CPU
    from .._cuda import open_device

    return open_device(int(name.removeprefix("cuda:")))


def _stable_order(device: Device, keys: Any) -> Any:
    order = device.xp.argsort(keys)  # CuPy's is stable
    if device is CPU:  # NumPy's stable sort is far slower, and only ties need it
        ascending = keys[order]
        if (ascending[1:] == ascending[:-1]).any():
            order = np.argsort(keys, kind="stable")
    return order.astype(np.int64, copy=False)


class Generator:
    """A stream of random numbers, with the methods of numpy.random.Generator but its own values.

    Every value takes one position in the stream, and depends only on the seed and that position.
    Threads may share a generator. A call that fails leaves it where it was.

    Parameters
    ----------
    seed
        An integer or a list of them, none negative.
    device
        "cpu", "cuda" or "cuda:N". On a GPU the results are CuPy arrays, with the same bits.

    Examples
    --------
    >>> rng = sb.random.Generator(0)
    >>> hex(rng.integers(2**32))  # Philox's first known answer
    '0x6627e8d5'
    >>> rng.normal([0, 100], size=(3, 2)).shape, rng.state["position"]
    ((3, 2), 7)
    """

    __module__ = "samebits.random"  # pickles hold this name

    def __init__(self, seed: int | Sequence[int], device: str = "cpu") -> None:
        self._start(State(seed_of(seed)), _device_name(device))
        _open(self._device)

    def _start(self, state: State, device: str) -> None:
        # The state is replaced whole, so a signal handler or a forked child can read it in a call.
        self._state, self._device, self._lock = state, device, ProcessLock(reentrant=True)

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return self._device

    @property
    def state(self) -> dict[str, int]:
        """A new dict of version, seed, position and spawned. Assign one to go there at once."""
        return self._state.stored()

    @state.setter
    def state(self, stored: dict[str, int]) -> None:
        with self._lock.held():
            self._state = restored(stored)

    def __getstate__(self) -> tuple[dict[str, int], str]:
        return self.state, self._device

    def __setstate__(self, pickled: tuple[dict[str, int], str]) -> None:
        """The device waits for the first draw, so a machine without it can read the state."""
        self._start(restored(pickled[0]), _device_name(pickled[1]))

    def __repr__(self) -> str:
        seed, position, _ = self._state
        return f"<samebits.random.Generator of seed {seed}, at {position}, on {self._device}>"

    def _fill(self, device: Device, out: Any, distribution: Distribution, *parameters: Any) -> None:
        """Call it with the lock, and then _advance, once nothing more can fail."""
        fill_on(device, out, distribution, self._state.seed, self._state.position, *parameters)

    def _advance(self, count: int) -> None:
        seed, position, spawned = self._state
        self._state = State(seed, position + count, spawned)

    def _draw(
        self,
        call: Arguments,
        distribution: Distribution,
        shape: Shape,
        dtype: Any,
        *parameters: Any,
    ) -> Any:
        out = call.device.xp.empty(shape, dtype) if call.out is None else call.out
        with self._lock.held():
            self._fill(call.device, out, distribution, *parameters)
            result = call.result(out)
            self._advance(out.size)
        return result

    def _standard(self, distribution: Distribution, size: Size, dtype: DTypeLike, out: Any) -> Any:
        format = result_format(dtype, "dtype")
        call = Arguments(_open(self._device), {}, out)
        shape = arguments.result_shape(size, {})
        if call.out is not None:
            if result_format(call.out.dtype, "out") is not format:
                raise TypeError(f"dtype is {format.name}, but out is {call.out.dtype.name}")
            if size is not None and shape != call.out.shape:
                raise ValueError(f"size is {shape}, but out has shape {call.out.shape}")
        with call.device.current():
            values = self._draw(call, distribution, shape, format.dtype)
        return float(values) if out is None and _is_number(values, size) else values

    def _reals(self, distribution: Distribution, size: Size, **given: Array) -> Any:
        call = Arguments(_open(self._device), given)
        with call.device.current():
            parameters = {name: call.real(name) for name in given}
            shape = arguments.result_shape(size, parameters)
            if distribution is Distribution.UNIFORM:
                arguments.check_interval(**parameters)
            else:
                arguments.check_scale(parameters["scale"])
            values = self._draw(call, distribution, shape, np.float64, *parameters.values())
        return float(values) if _is_number(values, size) else values

    def random(
        self, size: Size = None, dtype: DTypeLike = np.float64, out: Array | None = None
    ) -> Any:
        """Multiples of 2⁻ᵖ in [0, 1), all equally likely, where the format has p bits.

        Parameters
        ----------
        size
            The shape of the result. By default there is one value, or as many as `out` holds.
        dtype
            float64, float32, float16 or bfloat16.
        out
            An array of that format to fill, in C order whatever its strides.
        """
        return self._standard(Distribution.UNIFORM, size, dtype, out)

    def standard_normal(
        self, size: Size = None, dtype: DTypeLike = np.float64, out: Array | None = None
    ) -> Any:
        """Normal values with mean 0 and variance 1. A narrower format rounds the float64 value.

        Parameters
        ----------
        size, dtype, out
            As for `random`.
        """
        return self._standard(Distribution.NORMAL, size, dtype, out)

    def uniform(self, low: Array = 0.0, high: Array = 1.0, size: Size = None) -> Any:
        """`low + (high - low) * random()`. As in NumPy, rounding can give `high` itself.

        Parameters
        ----------
        low, high
            The ends of the interval: numbers or arrays.
        size
            The shape of the result. By default it is that of the other parameters, broadcast.
        """
        return self._reals(Distribution.UNIFORM, size, low=low, high=high)

    def normal(self, loc: Array = 0.0, scale: Array = 1.0, size: Size = None) -> Any:
        """`loc + scale * standard_normal()`.

        Parameters
        ----------
        loc, scale
            The mean and the standard deviation: numbers or arrays.
        size
            As for `uniform`.
        """
        return self._reals(Distribution.NORMAL, size, loc=loc, scale=scale)

    def exponential(self, scale: Array = 1.0, size: Size = None) -> Any:
        """Exponentially distributed values.

        Parameters
        ----------
        scale
            The mean: a number or an array.
        size
            As for `uniform`.
        """
        return self._reals(Distribution.EXPONENTIAL, size, offset=0.0, scale=scale)

    def integers(
        self,
        low: Array,
        high: Array | None = None,
        size: Size = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> Any:
        """Integers, all equally likely.

        Parameters
        ----------
        low, high
            They lie in [low, high), or in [0, low) if there is no `high`.
        size
            As for `uniform`.
        dtype
            Any integer type, or bool. The values do not depend on it.
        endpoint
            Whether the upper end is included.
        """
        kind = arguments.integer_dtype(dtype)
        given = {"low": 0, "high": low} if high is None else {"low": low, "high": high}
        call = Arguments(_open(self._device), given)
        with call.device.current():
            ends = {name: call.integer(name) for name in given}
            shape = arguments.result_shape(size, ends)
            bounds: tuple[Any, ...] = ()
            if math.prod(shape):
                bounds = arguments.integer_bounds(call.device, endpoint, kind, **ends)
            values = self._draw(call, Distribution.INTEGERS, shape, kind, *bounds)
        if not _is_number(values, size):
            return values
        return values.item() if dtype is int or dtype is bool else values[()]

    def permutation(self, x: Array, axis: int = 0) -> Any:
        """A shuffled copy. It takes one position for each item along the axis.

        Parameters
        ----------
        x
            An array, or an integer that stands for `range(x)`.
        axis
            The axis to shuffle.
        """
        call = Arguments(_open(self._device), {"x": x} if pytorch.is_tensor(x) else {})
        device = call.device
        with device.current():
            if isinstance(x, int | np.integer):
                array, length = None, whole_number(x, "x")
                normalize_axis_index(axis, 1)
            else:
                array = call.parameters["x"] if call.parameters else _items_on(device, x)
                axis = normalize_axis_index(axis, array.ndim)
                length = array.shape[axis]
            keys = device.xp.empty(length, np.uint64)
            with self._lock.held():
                self._fill(device, keys, Distribution.INTEGERS, 0, WORDS - 1)
                order = _stable_order(device, keys)
                along_axis = (slice(None),) * axis + (order,)
                result = call.result(order if array is None else array[along_axis])
                self._advance(length)
        return result

    def spawn(self, n_children: int) -> list["Generator"]:
        """New generators on this device, with streams of their own. It takes no position.

        Parameters
        ----------
        n_children
            How many to make.
        """
        count = whole_number(n_children, "n_children")
        with self._lock.held():
            state = self._state
            children = [object.__new__(type(self)) for _ in range(count)]
            for number, child in enumerate(children, state.spawned):
                child._start(state.child(number), self._device)
            self._state = state._replace(spawned=state.spawned + count)
        return children


def _is_number(values: Any, size: Size) -> bool:
    """Whether NumPy would return a scalar. On a GPU it stays there, as an array."""
    return size is None and isinstance(values, np.ndarray) and not values.ndim


def _items_on(device: Device, x: Array) -> Any:
    """Unlike a parameter, an array may have any dtype; so may a list, on the CPU."""
    array, found = as_array(x, "x")
    if found is None or isinstance(x, Sequence):
        if device is not CPU:
            input_format(array.dtype, "x")
        return device.from_host(array)
    arguments.check_device(found, device, "x")
    return array
