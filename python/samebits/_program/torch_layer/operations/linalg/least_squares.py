"""Least squares, and the pseudo-inverse."""

from typing import Any

import torch
from torch import Tensor

from ... import lapack
from ...calls import require_support
from ...context import Operation, unrouted
from ...definitions import whole
from .common import (
    adjoint,
    check_info,
    common_batch,
    harmless,
    is_stack_of_vectors,
    on_matrices,
    set_aside_non_finite,
    spoil,
)


def _usual_cutoff(a: Tensor) -> float:
    """Singular values below this share of the largest count as zero."""
    return torch.finfo(a.dtype).eps * max(a.shape[-2:])


def _fit(driver: str, a: Tensor, x: Tensor, cutoff: float) -> tuple[Tensor, Tensor]:
    """Turns the right-hand sides in x into the solutions. Returns the ranks and singular values."""
    *batch, rows, columns = a.shape
    fewer, real = min(rows, columns), a.dtype.to_real()
    ranks, values = lapack.zeros(*batch, dtype=torch.int64), lapack.zeros(*batch, fewer, dtype=real)
    system, work = (rows, columns, x.shape[-1], a, x), lapack.Work(a.dtype)
    ranking = lapack.number(cutoff, real), ranks, work
    if driver == "gels":
        info = lapack.call(driver, "N", *system, work)
    elif driver == "gelsd":
        dtypes = *[real] * a.is_complex(), torch.int64
        others = (lapack.Work(dtype, has_length=False) for dtype in dtypes)
        info = lapack.call(driver, *system, values, *ranking, *others)
    else:
        is_gelss = driver == "gelss"
        found = values if is_gelss else lapack.zeros(*batch, columns, dtype=torch.int64)
        real_length = 5 * fewer if is_gelss else 2 * columns  # as in LAPACK's manual
        real_work = [lapack.scratch(real_length, real)] * a.is_complex()
        info = lapack.call(driver, *system, found, *ranking, *real_work)
    check_info(info, "torch.linalg.lstsq")
    return ranks, values


def _least_squares(a: Tensor, b: Tensor, cutoff: float, driver: str) -> tuple[Tensor, ...]:
    """The solutions, their squared residuals, the ranks and the singular values."""
    batch, (rows, columns), count = common_batch(a, b), a.shape[-2:], b.shape[-1]
    factors = lapack.matrices(a, batch)
    x = lapack.zero_matrices(batch, max(rows, columns), max(count, 1), a.dtype)  # LAPACK needs one
    x[..., :rows, :count] = b
    flags = set_aside_non_finite(factors)
    ranks, values = _fit(driver, factors, x, cutoff)
    spoil(flags, x, values)
    x = x[..., :columns, :count].to(a.device)
    return x, (a @ x - b).abs().square().sum(-2), ranks, values


@whole("linalg_lstsq")
def lstsq(
    operation: Operation,
    a: Tensor,
    b: Tensor,
    rcond: float | None = None,
    *,
    driver: str | None = None,
    **outs: Tensor,
) -> Any:
    """The shape of the residuals depends on the values, so no layout can be remembered."""
    with unrouted():
        results = operation(harmless(a), harmless(b), rcond, driver=driver, **outs)
    if a.is_meta:
        return results
    require_support([a, b])
    b = b.unsqueeze(-1) if is_stack_of_vectors(b, a) else b
    driver = (driver or "gelsy").lower()
    found = _least_squares(a, b, _usual_cutoff(a) if rcond is None else rcond, driver)
    for result, values in zip(results, found, strict=True):
        if result.numel():  # each driver leaves some empty
            result.copy_(values.reshape(result.shape))
    _, residuals, ranks, _ = results
    if (ranks < a.shape[-1]).any():
        residuals.resize_(0)
    return results


@on_matrices("linalg_pinv")
def pinv(
    a: Tensor, *, atol: Tensor | None = None, rtol: Tensor | None = None, hermitian: bool = False
) -> Tensor | None:
    if not a.numel():
        return None
    if hermitian:
        values, u = torch.linalg.eigh(a)
        vh = adjoint(u)
    else:
        u, values, vh = torch.linalg.svd(a, full_matrices=False)
    sizes = values.abs().double()
    atol = sizes.new_zeros(()) if atol is None else atol
    rtol = (atol <= 0) * sizes.new_full((), _usual_cutoff(a)) if rtol is None else rtol
    least = torch.maximum(atol, rtol * sizes.amax(-1)).unsqueeze(-1)
    reciprocals = torch.where(sizes > least, values.reciprocal(), 0)
    inverse: Tensor = (adjoint(vh) * reciprocals.unsqueeze(-2)) @ adjoint(u)
    return inverse
