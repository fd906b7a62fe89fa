"""PyTorch with the same bits on every machine, for one block of a program."""

import contextlib as _contextlib
import typing as _typing
from collections.abc import Iterator as _Iterator

__all__ = ["declare_covered", "reproducible"]

_Operator = _typing.TypeVar("_Operator")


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


def declare_covered(operator: _Operator) -> _Operator:
    """Declares that a custom operator's kernels give the same bits on every machine.

    The operator then runs under `samebits run` and in `reproducible`, where it would stop the
    program. The PyTorch operations that its kernels call are still routed to samebits. Whatever
    else they compute is taken on trust.

    Parameters
    ----------
    operator
        The result of `torch.library.custom_op`, or an operator from `torch.ops`. The declaration
        holds for all its overloads. It is returned, so this function serves as a decorator.

    Examples
    --------
    >>> import torch
    >>> @sb.torch.declare_covered
    ... @torch.library.custom_op("example::cube_root", mutates_args=())
    ... def cube_root(x: torch.Tensor) -> torch.Tensor:
    ...     return sb.cbrt(x.detach())
    >>> with sb.torch.reproducible():
    ...     cube_root(torch.tensor([27.0]))
    tensor([3.])
    """
    from ._program.torch_layer import custom

    custom.declare(operator)
    return operator
