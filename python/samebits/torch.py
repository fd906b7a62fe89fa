"""PyTorch with the same bits on every machine, for one block of a program."""

import contextlib as _contextlib
import typing as _typing
from collections.abc import Iterator as _Iterator

__all__ = ["reproducible"]


@_contextlib.contextmanager
def reproducible(*, matmul: _typing.Literal["exact", "fixed"] | None = None) -> _Iterator[None]:
    """Routes this thread's PyTorch operations, forward and backward, to samebits.

    An operation that is not covered stops the program.

    Parameters
    ----------
    matmul
        The method of matrix products and convolutions. By default it is that of the enclosing
        block or run, and otherwise "exact".

    Examples
    --------
    >>> import torch
    >>> with sb.torch.reproducible():
    ...     torch.tensor([1e30, 1.0, -1e30]).sum()
    tensor(1.)
    """
    if matmul not in (None, "exact", "fixed"):
        raise ValueError(f"matmul must be 'exact' or 'fixed', not {matmul!r}")
    from ._program.torch_layer import routing

    with routing(matmul):
        yield
