"""Exact sums over the ranks of an MPI communicator, through mpi4py."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ._accumulator import Accumulator
from ._call.arrays import Array
from ._call.dispatch import perform, unwrapped
from ._call.execution import outline_of
from ._cpu import CPU
from ._interop.labels import Label, labels_of, require_agreeing
from ._plans.call import CONVERT, Call
from ._plans.formats import BY_CODE, result_format
from ._reductions import sum as exact_sum

try:
    from mpi4py import MPI
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "samebits.mpi needs mpi4py: pip install mpi4py", name=error.name
    ) from error

__all__ = ["allreduce"]

_SLAB_ITEMS = 1 << 20  # exchanged at once, which bounds the memory and MPI's int counts
_RELAYED_ERRORS = (TypeError, ValueError, NotImplementedError, MemoryError)


class _Offer(NamedTuple):
    """What a rank tells the others before any data moves."""

    description: str
    error: type[Exception] | None = None
    accumulator: bytes = b""
    labels: Sequence[Label] = ()


class _ArraySum:
    """Each rank gathers a share of the items from all the others, sums those, and hands them out.

    Making this checks the arguments and allocates the buffers, and does not communicate.
    """

    def __init__(self, x: Array, out: Any, dtype: Any, ranks: int) -> None:
        named = None if dtype is None else result_format(dtype, "dtype").code
        call, operands = unwrapped(Call(CONVERT, (x,), out, format=named))
        if operands.device is not CPU:
            raise NotImplementedError("allreduce does not run on a GPU: it takes arrays on the CPU")
        shape = np.shape(call.inputs[0])
        if operands.out is not None and operands.out.shape != shape:
            raise ValueError(f"out has shape {operands.out.shape}, but x has shape {shape}")
        format, (self._x,) = BY_CODE[outline_of(call).format], call.inputs
        if type(self._x) is not np.ndarray:  # a number
            self._x = np.asarray(perform(CONVERT, call.inputs, dtype=format.name))
        self._operands, self._ranks = operands, ranks

        share = -(-self._x.size // ranks)
        self._slab = max(min(share, _SLAB_ITEMS // ranks), 1) * ranks
        self._sent, self._received = np.zeros((2, self._slab), self._x.dtype.newbyteorder("="))
        self._result = np.empty(share * ranks, format.dtype)
        self.description = f"{self._x.dtype.name} of shape {shape}, into {format.name}"

    def run(self, comm: MPI.Intracomm) -> Any:
        x, rank = self._x, comm.Get_rank()
        flat = x.reshape(-1) if x.flags.c_contiguous else x.flat
        for start in range(0, x.size, self._slab):
            items, sums = flat[start : start + self._slab], self._result[start : start + self._slab]
            sent, received = self._sent[: sums.size], self._received[: sums.size]
            sent[: items.size] = items
            comm.Alltoall(sent.view(np.uint8), received.view(np.uint8))
            own = sums.reshape(self._ranks, -1)[rank]
            exact_sum(received.reshape(self._ranks, -1), axis=0, out=own)
            comm.Allgather(MPI.IN_PLACE, sums.view(np.uint8))

        result = self._result[: x.size].reshape(x.shape)
        if self._operands.out is not None:
            self._operands.out[...] = result
        return self._operands.result(result)


def _require_agreement(offers: list[_Offer], own_error: Exception | None) -> None:
    """Every rank has the same offers, and so raises the same error."""
    for rank, offer in enumerate(offers):
        if offer.error:
            raise offer.error(f"on rank {rank}: {offer.description}") from own_error
    for rank, offer in enumerate(offers):
        if offer.description != offers[0].description:
            raise ValueError(
                f"the ranks' arguments differ: rank 0 sums {offers[0].description}, "
                f"but rank {rank} sums {offer.description}"
            )
    require_agreeing({f"rank {rank}": offer.labels for rank, offer in enumerate(offers)})


def allreduce(
    x: Array | Accumulator,
    comm: MPI.Intracomm | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Any:
    """The exact sum of every rank's x, on every rank.

    Parameters
    ----------
    x
        An array or a number, which is summed item by item and rounded once; or an
        `Accumulator`, which gives a new one with the terms of all.
    comm
        An intracommunicator; by default COMM_WORLD. Each of its ranks must make the call.
    dtype, out
        As for `samebits.sum`, and not for an accumulator. `out` may be `x`.

    Examples
    --------
    >>> from samebits.mpi import allreduce
    >>> own = sb.Accumulator()
    >>> own.add([1e100, 1.0, -1e100])
    >>> allreduce(own).round()  # each rank adds 1, and here there is one rank
    np.float64(1.0)
    """
    comm = MPI.COMM_WORLD if comm is None else comm
    if not isinstance(comm, MPI.Intracomm):
        raise TypeError(f"comm must be an MPI.Intracomm, not {type(comm).__name__}")

    arrays = own_error = None
    try:
        if not isinstance(x, Accumulator):
            arrays = _ArraySum(x, out, dtype, comm.Get_size())
            offer = _Offer(arrays.description, labels=labels_of(x))
        elif dtype is None and out is None:
            offer = _Offer("an Accumulator", accumulator=x.to_bytes())
        else:
            raise TypeError("dtype and out do not apply to an Accumulator")
    except Exception as error:  # to raise it now would leave the other ranks waiting
        kind = next((kind for kind in _RELAYED_ERRORS if isinstance(error, kind)), RuntimeError)
        offer, own_error = _Offer(str(error), kind), error
    offers = comm.allgather(offer)
    _require_agreement(offers, own_error)

    if arrays:
        return arrays.run(comm)
    total = Accumulator()
    for offer in offers:
        total.merge(Accumulator.from_bytes(offer.accumulator))
    return total
