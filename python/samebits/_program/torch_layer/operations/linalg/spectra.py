"""Singular values and eigenvalues, with their vectors.

The vectors are always computed, since LAPACK's values would differ without them.
"""

import functools
from typing import Any

import torch
from torch import Tensor

from ... import lapack
from ...definitions import composite
from .common import check_info, identity_like, on_matrices, set_aside_non_finite, spoil

_GESDD_FOUND_A_NAN = -4  # its INFO


@on_matrices("_linalg_svd")
def svd(
    a: Tensor, full_matrices: bool = False, compute_uv: bool = True, *, driver: str | None = None
) -> tuple[Tensor | None, Tensor, Tensor | None]:
    """The driver, which only a GPU has, is ignored."""
    a, real = lapack.matrices(a), a.dtype.to_real()
    check_info(a.isnan().any((-2, -1)).int() * _GESDD_FOUND_A_NAN, "linalg.svd")
    flags = set_aside_non_finite(a)

    *batch, rows, columns = a.shape
    fewer, more = sorted((rows, columns))
    job, left, right = ("A", rows, columns) if full_matrices and compute_uv else ("S", fewer, fewer)
    u = lapack.zero_matrices(batch, rows, left, a.dtype)
    vh = lapack.zero_matrices(batch, right, columns, a.dtype)
    values = lapack.zeros(*batch, fewer, dtype=real)
    if not fewer:  # LAPACK would leave the vectors unset
        u, vh = identity_like(u), identity_like(vh)
    else:
        real_length = fewer * max(5 * (fewer + 1), 2 * (more + fewer) + 1)
        workspaces: list[lapack.Argument] = [
            lapack.Work(a.dtype),
            *([lapack.scratch(real_length, real)] if a.is_complex() else []),
            lapack.scratch(8 * fewer, torch.int64),
        ]  # with the sizes in LAPACK's manual
        info = lapack.call("gesdd", job, rows, columns, a, values, u, vh, *workspaces)
        check_info(info, "linalg.svd")
    spoil(flags, u, values, vh)
    return (u, values, vh) if compute_uv else (None, values, None)


@on_matrices("_linalg_eigh")
def eigh(a: Tensor, triangle: str = "L", compute_v: bool = True) -> tuple[Tensor, Tensor | None]:
    triangle, real = triangle.upper(), a.dtype.to_real()
    vectors = lapack.matrices(a.triu() if triangle == "U" else a.tril())
    values, flags = lapack.zeros(*a.shape[:-1], dtype=real), set_aside_non_finite(vectors)
    workspaces = map(lapack.Work, (a.dtype, *[real] * a.is_complex(), torch.int64))
    info = lapack.call("syevd/heevd", "V", triangle, a.shape[-1], vectors, values, *workspaces)
    check_info(info, "linalg.eigh")
    spoil(flags, values, vectors)
    return values, vectors if compute_v else None


def _paired(columns: Tensor, imaginary_parts: Tensor) -> Tensor:
    """Of a real matrix's eigenvectors u ± iv, LAPACK gives u and then v."""
    is_first, is_second = imaginary_parts.unsqueeze(-2) > 0, imaginary_parts.unsqueeze(-2) < 0
    real = torch.where(is_second, columns.roll(1, -1), columns)
    imaginary = torch.where(is_first, columns.roll(-1, -1), torch.where(is_second, -columns, 0))
    return torch.complex(real, imaginary)


@on_matrices("linalg_eig")
def eig(a: Tensor) -> tuple[Tensor, Tensor]:
    if not a.isfinite().all():
        raise RuntimeError("torch.linalg.eig: input tensor should not contain infs or NaNs.")
    *batch, size, _ = a.shape
    is_real = not a.is_complex()
    parts = [lapack.zeros(*batch, size, dtype=a.dtype) for _ in range(1 + is_real)]
    unwanted, vectors = (lapack.zero_matrices(batch, n, n, a.dtype) for n in (0, size))
    work: list[lapack.Argument] = [lapack.Work(a.dtype)]
    work += [] if is_real else [lapack.scratch(2 * size, a.dtype.to_real())]
    info = lapack.call("geev", "N", "V", size, lapack.matrices(a), *parts, unwanted, vectors, *work)
    check_info(info, "torch.linalg.eig")
    return (torch.complex(*parts), _paired(vectors, parts[1])) if is_real else (parts[0], vectors)


@on_matrices("_linalg_eigvals linalg_eigvals.out")
def eigvals(a: Tensor) -> Tensor:
    return eig(a)[0]


def _rank_into_out(functional: Any, *args: Any, out: Tensor, **kwargs: Any) -> Tensor:
    """Under a dispatch mode, PyTorch's own form leaves `out` unset."""
    ranks = functional(*args, **kwargs)
    if not torch.can_cast(ranks.dtype, out.dtype):
        raise RuntimeError(f"torch.linalg.matrix_rank: out cannot hold {ranks.dtype}")
    return out.resize_(ranks.shape).copy_(ranks)


for _with_out, _overload in {
    "out": "default",
    "out_tol_tensor": "tol_tensor",
    "atol_rtol_float_out": "atol_rtol_float",
    "atol_rtol_tensor_out": "atol_rtol_tensor",
}.items():
    _functional = getattr(torch.ops.aten.linalg_matrix_rank, _overload)
    composite(f"linalg_matrix_rank.{_with_out}")(functools.partial(_rank_into_out, _functional))
