"""What the factorisations share."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor

from ...definitions import also_complex, sequence

_Function = TypeVar("_Function", bound=Callable[..., Any])


def identity_like(x: Tensor) -> Tensor:
    rows, columns = x.shape[-2:]
    return torch.eye(rows, columns, dtype=x.dtype, device=x.device).expand(x.shape)


def harmless(value: Any) -> Any:
    """What PyTorch's kernel rehearses on. It could refuse a matrix because of its own roundings."""
    is_matrix = isinstance(value, Tensor) and value.ndim > 1 and value.layout == torch.strided
    is_numeric = is_matrix and (value.is_floating_point() or value.is_complex())
    return identity_like(value).contiguous() if is_numeric else value


def on_matrices(names: str) -> Callable[[_Function], _Function]:
    """A sequence for real and complex matrices."""

    def register(function: _Function) -> _Function:
        sequence(names, stand_in=harmless)(function)
        also_complex(names)
        return function

    return register


def adjoint(x: Tensor) -> Tensor:
    return x.mT.conj_physical()


def common_batch(*matrices: Tensor) -> torch.Size:
    return torch.broadcast_tensors(*(x[..., :0, :0] for x in matrices))[0].shape[:-2]  # type: ignore[no-untyped-call, no-any-return]


def is_stack_of_vectors(b: Tensor, a: Tensor) -> bool:
    """How PyTorch reads the right-hand side of a system."""
    return b.ndim == 1 or b.shape == a.shape[:-1]


def check_info(info: Tensor, name: str) -> None:
    """Raises PyTorch's error for the first matrix on which LAPACK has failed."""
    torch.ops.aten._linalg_check_errors(info, name, is_matrix=not info.ndim)


def _fill(flags: Tensor, x: Tensor, value: float) -> None:
    x.masked_fill_(flags.view(flags.shape + (1,) * (x.ndim - flags.ndim)), value)


def set_aside_non_finite(a: Tensor) -> Tensor:
    """Zeroes each matrix with a NaN or an infinity, on which an iteration might never end.

    Returns a flag for each matrix, for `spoil`.
    """
    flags = ~a.isfinite().all((-2, -1))
    _fill(flags, a, 0)
    return flags


def spoil(flags: Tensor, *results: Tensor) -> None:
    """Makes NaN of all that came from a flagged matrix."""
    for result in results:
        _fill(flags, result, math.nan)
