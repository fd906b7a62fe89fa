"""Takes the bare values out of an argument, or refuses one that would lose its meaning."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeAlias

import numpy as np

from .._cpu import CPU
from .._interop import arrow, jax, pandas, pytorch
from .._interop.foreign import Kind, is_dask_collection, kind_of, type_name, without_xarray
from .._interop.labels import require_same_labels
from .._interop.meanings import own_arithmetic_error, plain_array, require_plain
from .._interop.sequences import contents_of
from .._interop.words import Words, wide_integer_error, with_integers_of
from .._plans.device import Device

# A NumPy, CuPy, JAX or Dask array, a PyTorch tensor, a pandas or xarray object, a list or a number.
Array: TypeAlias = Any


def _refuse_own_arithmetic(value: object, argument: str) -> NoReturn:
    raise own_arithmetic_error(value, argument)


def _converted(value: Any, argument: str) -> np.ndarray[Any, Any]:
    try:
        array = np.asanyarray(value)
    except ValueError as error:
        raise ValueError(f"{argument} is not an array: {error}") from None
    return plain_array(array, argument)


def _is_real(item: object) -> bool:
    return isinstance(item, int | float) or (
        isinstance(item, np.integer) and item.dtype.kind != "m"
    )


def _from_sequence(sequence: Sequence[Any], argument: str) -> Any:
    contents = contents_of(sequence)
    arrays = [item for item in contents.arrays if type(item) is not np.ndarray]
    if pytorch.is_tracked(*arrays):
        raise ValueError(f"{argument} holds tensors that PyTorch tracks: use torch.stack")
    for item in arrays:
        as_array(item, argument)
    require_same_labels({f"{argument}'s item {i}": item for i, item in enumerate(arrays)})
    array = _converted(sequence, argument)
    if array.dtype == object and int in contents.types and all(map(_is_real, array.flat)):
        array = array.astype(np.float64)  # it has integers of more than 64 bits
    may_have_integers = array.dtype == np.complex128 and not contents.types <= {complex, float}
    if may_have_integers and isinstance(with_integers_of(sequence, array.real.copy()), Words):
        raise wide_integer_error(argument)
    may_have_rounded = array.dtype == np.float64 and contents.types != {float}
    return with_integers_of(sequence, array) if may_have_rounded else array


def _from_other(value: Any, argument: str) -> Any:
    if is_dask_collection(value):
        raise TypeError(
            f"{argument} is or holds a Dask collection, which is not supported here: "
            "compute it first"
        )
    if jax.is_array(value):
        return jax.to_array(value, argument)
    if hasattr(value, "__array_ufunc__") or hasattr(value, "__array_namespace__"):
        # Converting it could drop labels, move data between devices, or start a long computation.
        raise TypeError(f"{argument} is a {type_name(value)}: convert it to a NumPy or CuPy array")
    if arrow.is_array(value):
        return arrow.with_integers(value, _converted(value, argument))
    if hasattr(value, "__array__"):
        require_plain(value, argument)
    elif hasattr(value, "tocsr"):
        raise TypeError(f"{argument} is a sparse array: make it dense, with .toarray()")
    return _converted(value, argument)


@functools.cache
def gpu_back_end() -> Any:
    """It is loaded at its first use. An import statement in every call would be slow."""
    from .. import _cuda

    return _cuda


def _from_xarray(value: Any, argument: str) -> tuple[Any, Device | None]:
    data = without_xarray(value)
    return (_from_other(value, argument), CPU) if data is value else as_values(data, argument)


# Each takes a value and the argument's name, and does the work of as_values.
_READERS: dict[Kind, Callable[[Any, str], tuple[Any, Device | None]]] = {
    Kind.NUMBER: lambda value, _: (np.asarray(value), None),
    Kind.SCALAR: lambda value, _: (np.asarray(value), None),
    Kind.NUMPY: lambda value, name: (plain_array(value, name), CPU),
    Kind.CUPY: lambda value, name: (value, gpu_back_end().device_of(value, name)),
    Kind.TENSOR: lambda value, name: as_values(pytorch.to_array(value, name), name),
    Kind.PANDAS: lambda value, name: (pandas.to_array(value, name), CPU),
    Kind.PANDAS_VALUES: lambda value, name: (pandas.to_array(value, name), CPU),
    Kind.XARRAY: _from_xarray,
    Kind.DASK: lambda value, name: (_from_other(value, name), CPU),
    Kind.SEQUENCE: lambda value, name: (_from_sequence(value, name), CPU),
    Kind.OWN_ARITHMETIC: _refuse_own_arithmetic,
    Kind.OTHER: lambda value, name: (_from_other(value, name), CPU),
}


def as_values(value: Any, argument: str) -> tuple[Any, Device | None]:
    """A NumPy or CuPy array, or Words; and their device. A scalar suits any device."""
    if isinstance(value, Words):
        return value, CPU
    return _READERS[kind_of(value)](value, argument)


def as_array(value: Any, argument: str) -> tuple[Any, Device | None]:
    """The same for a call that has no use for Words."""
    values, device = as_values(value, argument)
    if isinstance(values, Words):
        raise wide_integer_error(argument)
    return values, device
