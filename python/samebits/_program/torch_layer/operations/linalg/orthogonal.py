"""QR, and products of Householder reflections."""

from torch import Tensor

from ... import lapack
from .common import on_matrices


@on_matrices("geqrf")
def geqrf(a: Tensor) -> tuple[Tensor, Tensor]:
    *batch, rows, columns = a.shape
    reflectors, tau = lapack.matrices(a), lapack.zeros(*batch, min(rows, columns), dtype=a.dtype)
    lapack.call("geqrf", rows, columns, reflectors, tau, lapack.Work(a.dtype))
    return reflectors, tau


@on_matrices("linalg_householder_product")
def householder_product(reflectors: Tensor, tau: Tensor) -> Tensor:
    q, tau = lapack.matrices(reflectors), lapack.vectors(tau, reflectors.shape[:-2])
    lapack.call("orgqr/ungqr", *q.shape[-2:], tau.shape[-1], q, tau, lapack.Work(q.dtype))
    return q


@on_matrices("ormqr")
def ormqr(
    reflectors: Tensor, tau: Tensor, other: Tensor, left: bool = True, transpose: bool = False
) -> Tensor:
    product, tau = lapack.matrices(other), lapack.vectors(tau, other.shape[:-2])
    options = "L" if left else "R", ("C" if other.is_complex() else "T") if transpose else "N"
    sizes, work = (*other.shape[-2:], tau.shape[-1]), lapack.Work(other.dtype)
    lapack.call("ormqr/unmqr", *options, *sizes, lapack.matrices(reflectors), tau, product, work)
    return product


@on_matrices("linalg_qr")
def qr(a: Tensor, mode: str = "reduced") -> tuple[Tensor | None, Tensor]:
    reflectors, tau = geqrf(a)
    *batch, rows, _ = a.shape
    count = tau.shape[-1]
    width = rows if mode == "complete" else count
    r = reflectors[..., :width, :].triu()
    if mode == "r":
        return None, r
    q = lapack.zero_matrices(batch, rows, width, a.dtype)
    q[..., :count] = reflectors[..., :count]
    return householder_product(q, tau), r
