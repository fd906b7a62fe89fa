"""Square systems: LU, Cholesky, LDL and triangles, with the inverses and determinants they give."""

from typing import Any

import torch
from torch import Tensor

from ... import lapack
from ...context import Operation, UnsupportedError, unrouted
from ...definitions import whole
from .common import (
    adjoint,
    check_info,
    common_batch,
    identity_like,
    is_stack_of_vectors,
    on_matrices,
)


def _triangle(upper: bool) -> str:
    return "U" if upper else "L"


@on_matrices("linalg_lu_factor_ex")
def lu_factor(
    a: Tensor, *, pivot: bool = True, check_errors: bool = False
) -> tuple[Tensor, Tensor, Tensor]:
    if not pivot:
        raise UnsupportedError("without pivoting")
    *batch, rows, columns = a.shape
    lu, pivots = lapack.matrices(a), lapack.zeros(*batch, min(rows, columns), dtype=torch.int64)
    info = lapack.call("getrf", rows, columns, lu, pivots)
    if check_errors:
        check_info(info, "torch.linalg.lu_factor_ex")
    return lu, pivots, info


@whole("lu_unpack")
def lu_unpack(operation: Operation, *args: Any, **kwargs: Any) -> Any:
    """PyTorch's kernel only copies."""
    with unrouted():
        return operation(*args, **kwargs)


@on_matrices("linalg_lu")
def lu(a: Tensor, *, pivot: bool = True) -> tuple[Tensor, ...]:
    factors, pivots, _ = lu_factor(a, pivot=pivot)
    return tuple(torch.lu_unpack(factors, pivots.int()))


def _lu_solve(lu: Tensor, pivots: Tensor, b: Tensor, left: bool, is_adjoint: bool) -> Tensor:
    if not left:  # X·A = B is Aᴴ·Xᴴ = Bᴴ
        return adjoint(_lu_solve(lu, pivots, adjoint(b), True, not is_adjoint))
    batch = common_batch(lu, b)
    lu, x = lapack.matrices(lu, batch), lapack.matrices(b, batch)
    form = "C" if is_adjoint else "N"
    lapack.call("getrs", form, *x.shape[-2:], lu, lapack.vectors(pivots, batch), x)
    return x


@on_matrices("linalg_lu_solve")
def lu_solve(
    lu: Tensor, pivots: Tensor, b: Tensor, *, left: bool = True, adjoint: bool = False
) -> Tensor:
    if ((pivots < 1) | (pivots > lu.shape[-1])).any():
        raise RuntimeError(f"the pivots must lie between 1 and {lu.shape[-1]}")
    return _lu_solve(lu, pivots, b, left, adjoint)


@on_matrices("_linalg_solve_ex")
def solve(
    a: Tensor, b: Tensor, *, left: bool = True, check_errors: bool = False
) -> tuple[Tensor, ...]:
    lu, pivots, info = lu_factor(a)
    if check_errors:
        check_info(info, "torch.linalg.solve_ex")
    b = b.unsqueeze(-1) if is_stack_of_vectors(b, a) else b
    return _lu_solve(lu, pivots, b, left, False), lu, pivots, info


@on_matrices("linalg_inv_ex")
def inverse(a: Tensor, *, check_errors: bool = False) -> tuple[Tensor, Tensor]:
    x, _, _, info = solve(a, identity_like(a))
    if check_errors:
        check_info(info, "linalg.inv_ex")
    return x, info


def _determinant_factors(a: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The diagonal of U, negated where rows were exchanged; and the factorisation."""
    takes_transpose = a.is_contiguous() and not a.is_complex()  # as PyTorch's gradient expects
    lu, pivots, _ = lu_factor(a.mT if takes_transpose else a)
    diagonal, rows = lu.diagonal(0, -2, -1), torch.arange(1, lu.shape[-1] + 1, device=lu.device)
    return torch.where(pivots == rows, diagonal, -diagonal), lu, pivots


@on_matrices("_linalg_det")
def det(a: Tensor) -> tuple[Tensor, ...]:
    factors, lu, pivots = _determinant_factors(a)
    return factors.prod(-1), lu, pivots


@on_matrices("_linalg_slogdet")
def slogdet(a: Tensor) -> tuple[Tensor, ...]:
    factors, lu, pivots = _determinant_factors(a)
    return factors.sgn().prod(-1), factors.abs().log().sum(-1), lu, pivots


@on_matrices("linalg_cholesky_ex")
def cholesky_ex(
    a: Tensor, *, upper: bool = False, check_errors: bool = False
) -> tuple[Tensor, Tensor]:
    factor = lapack.matrices(a.triu() if upper else a.tril())
    info = lapack.call("potrf", _triangle(upper), a.shape[-1], factor)
    if check_errors:
        check_info(info, "linalg.cholesky_ex")
    return factor, info


@on_matrices("cholesky")
def cholesky(a: Tensor, upper: bool = False) -> Tensor:
    factor, info = cholesky_ex(a, upper=upper)
    check_info(info, "cholesky")
    return factor


@on_matrices("cholesky_solve _cholesky_solve_helper")
def cholesky_solve(b: Tensor, factor: Tensor, upper: bool = False) -> Tensor:
    batch = common_batch(factor, b)
    x = lapack.matrices(b, batch)
    lapack.call("potrs", _triangle(upper), *x.shape[-2:], lapack.matrices(factor, batch), x)
    return x


@on_matrices("cholesky_inverse")
def cholesky_inverse(factor: Tensor, upper: bool = False) -> Tensor:
    half = lapack.matrices(factor)
    check_info(lapack.call("potri", _triangle(upper), half.shape[-1], half), "cholesky_inverse")
    is_set = torch.ones_like(half, dtype=torch.bool).tril()
    return torch.where(is_set.mT if upper else is_set, half, adjoint(half))


@on_matrices("linalg_ldl_factor_ex")
def ldl_factor(
    a: Tensor, *, hermitian: bool = False, check_errors: bool = False
) -> tuple[Tensor, Tensor, Tensor]:
    ld, pivots = lapack.matrices(a.tril()), lapack.zeros(*a.shape[:-1], dtype=torch.int64)
    name = "sytrf/hetrf" if hermitian else "sytrf"
    info = lapack.call(name, "L", a.shape[-1], ld, pivots, lapack.Work(a.dtype))
    if check_errors:
        check_info(info, "torch.linalg.ldl_factor_ex")
    return ld, pivots, info


def _require_ldl_pivots(pivots: Tensor) -> None:
    """With others, LAPACK would leave the matrix. Two negative ones stand for a 2×2 block."""
    size, in_block = pivots.shape[-1], pivots < 0
    is_block_open = in_block.cumsum(-1) % 2 == 1
    is_unpaired = (is_block_open & ~in_block).any() or is_block_open[..., -1:].any()
    if is_unpaired or ((pivots == 0) | (pivots < -size) | (pivots > size)).any():
        raise RuntimeError("these are not the pivots of torch.linalg.ldl_factor")


@on_matrices("linalg_ldl_solve")
def ldl_solve(ld: Tensor, pivots: Tensor, b: Tensor, *, hermitian: bool = False) -> Tensor:
    _require_ldl_pivots(pivots)
    batch = common_batch(ld, b)
    ld, x = lapack.matrices(ld, batch), lapack.matrices(b, batch)
    name = "sytrs/hetrs" if hermitian else "sytrs"
    lapack.call(name, "L", *x.shape[-2:], ld, lapack.vectors(pivots, batch), x)
    return x


@on_matrices("linalg_solve_triangular")
def solve_triangular(
    a: Tensor, b: Tensor, *, upper: bool, left: bool = True, unitriangular: bool = False
) -> Tensor:
    batch = common_batch(a, b)
    a, x = lapack.matrices(a, batch), lapack.matrices(b, batch)
    options = "L" if left else "R", _triangle(upper), "N", "U" if unitriangular else "N"
    lapack.call("trsm", *options, *x.shape[-2:], lapack.number(1, x.dtype), a, x)
    return x


@on_matrices("triangular_solve")
def triangular_solve(
    b: Tensor, a: Tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> tuple[Tensor, Tensor]:
    triangle = a.mT if transpose else a
    return solve_triangular(triangle, b, upper=upper != transpose, unitriangular=unitriangular), a
