"""Calls a routine of LAPACK for each matrix of a batch. The work is done on the host."""

import ctypes
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import torch
from torch import Tensor

from ...._locks import no_fork
from ...._plans.formats import FLOAT32
from .. import bridge
from ..context import require_subnormals, unrouted

# A tensor has a part for each matrix of the batch. An array serves them all.
Place: TypeAlias = Tensor | np.ndarray[Any, Any]

_LETTERS = {torch.float32: "s", torch.float64: "d", torch.complex64: "c", torch.complex128: "z"}
_QUERY = -1  # as the length of a workspace


def zeros(*shape: int, dtype: torch.dtype) -> Tensor:
    return torch.zeros(shape, dtype=dtype, device="cpu")


def zero_matrices(batch: Sequence[int], rows: int, columns: int, dtype: torch.dtype) -> Tensor:
    """In Fortran's order."""
    return zeros(*batch, columns, rows, dtype=dtype).mT


def matrices(x: Tensor, batch: Sequence[int] | None = None) -> Tensor:
    """A copy for a routine to overwrite, broadcast to the batch."""
    rows, columns = x.shape[-2:]
    return zero_matrices(x.shape[:-2] if batch is None else batch, rows, columns, x.dtype).copy_(x)


def vectors(x: Tensor, batch: Sequence[int]) -> Tensor:
    """The same for vectors. Integers get LAPACK's width."""
    dtype = x.dtype if x.dtype in _LETTERS else torch.int64
    return zeros(*batch, x.shape[-1], dtype=dtype).copy_(x)


def number(value: float, dtype: torch.dtype) -> Place:
    return np.array(value, bridge.NUMPY_DTYPES[dtype])


def scratch(length: int, dtype: torch.dtype) -> np.ndarray[Any, Any]:
    """A workspace whose size is known."""
    return np.zeros(max(length, 1), bridge.NUMPY_DTYPES[dtype])


class Work:
    """A workspace whose size the routine is asked for. Most are followed by their length."""

    def __init__(self, dtype: torch.dtype, *, has_length: bool = True) -> None:
        self._dtype, self._has_length = dtype, has_length
        self._items, self._length = scratch(1, dtype), _QUERY

    def grow_as_asked(self) -> None:
        size = int(self._items.item(0).real)
        self._length = max(size + (size >> FLOAT32.fraction_bits), 1)  # it may be rounded down
        self._items = scratch(self._length, self._dtype)

    def places(self) -> list[Place]:
        return [self._items, *[number(self._length, torch.int64)] * self._has_length]


Argument: TypeAlias = str | int | Place | Work


def _places(arguments: Iterable[Argument], batch: torch.Size) -> Iterator[Place]:
    for argument in arguments:
        if isinstance(argument, Work):
            yield from argument.places()
        elif isinstance(argument, str | int):
            yield np.array(argument, "S1" if isinstance(argument, str) else np.int64)
        else:
            yield argument
            if isinstance(argument, Tensor) and argument.ndim == len(batch) + 2:
                yield number(max(argument.shape[-2], 1), torch.int64)  # its leading dimension


def _addresses(place: Place, batch: torch.Size) -> Iterator[int]:
    if isinstance(place, Tensor):
        return itertools.count(place.data_ptr(), place.nbytes // batch.numel())
    return itertools.repeat(place.ctypes.data)


@functools.cache
def _routine(name: str, addresses: int, letters: int) -> Callable[..., None]:
    """Fortran takes each argument by its address, and then the length of each string."""
    with no_fork:
        from .library import address_of  # which few programs need

    types = [*[ctypes.c_void_p] * addresses, *[ctypes.c_size_t] * letters]
    return ctypes.CFUNCTYPE(None, *types)(address_of(name))


def _run(name: str, arguments: Sequence[Argument], batch: torch.Size, count: int) -> None:
    """On the first `count` matrices."""
    places = list(_places(arguments, batch))
    lengths = [len(argument) for argument in arguments if isinstance(argument, str)]
    routine = _routine(name, len(places), len(lengths))
    calls = zip(*[_addresses(place, batch) for place in places], strict=True)
    for addresses in itertools.islice(calls, count):
        routine(*addresses, *lengths)


def call(name: str, *arguments: Argument) -> Tensor:
    """Takes the routine's arguments in LAPACK's order, but for leading dimensions, the lengths of
    workspaces and INFO, which it returns. A name such as "orgqr/ungqr" is real, then complex.

    The tensors come from the functions above, and the first is a batch of matrices.
    """
    tensors = [argument for argument in arguments if isinstance(argument, Tensor)]
    batch, dtype = tensors[0].shape[:-2], tensors[0].dtype
    name = _LETTERS[dtype] + name.split("/")[-1 if dtype.is_complex else 0]
    require_subnormals(f"LAPACK's {name}", tensors)
    info = zeros(*batch, dtype=torch.int64)
    arguments += () if name.endswith("trsm") else (info,)  # the BLAS has no INFO
    if batch.numel():
        if workspaces := [argument for argument in arguments if isinstance(argument, Work)]:
            _run(name, arguments, batch, 1)
        for workspace in workspaces:
            workspace.grow_as_asked()
        _run(name, arguments, batch, batch.numel())
    with unrouted():
        for tensor in tensors:
            if tensor.dtype in _LETTERS:
                bridge.convert(tensor, tensor)  # which NaN arithmetic makes depends on the CPU
        return info.int()
