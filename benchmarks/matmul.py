"""Matrix products, as time over NumPy's."""

import multiprocessing
from collections.abc import Iterator
from functools import partial
from typing import Any

import ml_dtypes
import numpy as np

import samebits as sb

from .timing import best_seconds

SIDE = 1024
SMALL_SIDE = 64
LAYER = (8192, 576)  # outputs and inputs
ROUNDS = 5
DTYPES: tuple[type[np.floating], ...] = (np.float64, np.float32)


def _cases() -> Iterator[tuple[str, str, Any, Any]]:
    rng = np.random.default_rng(0)
    a, b = rng.standard_normal((2, SIDE, SIDE))
    small = rng.standard_normal((2, SMALL_SIDE, SMALL_SIDE))
    many = rng.standard_normal((2, 10_000, 4, 4))
    for method in ("fixed", "exact"):
        yield f"{SIDE}³", method, a, b
        yield f"{SIDE}³, A·Bᵀ", method, a, b.T
        yield f"{SMALL_SIDE}³", method, small[0], small[1]
        yield f"{SIDE}² × vector", method, a, b[0]
        yield f"vector × {SIDE}²", method, a[0], b
        yield "10,000 of 4³", method, many[0], many[1]
    q = np.linalg.qr(a).Q
    yield "triangular", "exact", np.triu(a), np.triu(b)
    sparse = np.where(rng.random((2, SIDE, SIDE)) < 0.02, (a, b), 0)
    yield "2% dense", "exact", sparse[0], sparse[1]
    yield "small integers", "exact", np.round(a), np.round(b)
    yield "QᵀQ", "exact", q.T.copy(), q  # given a view of q, NumPy would work out only half


def _ratio(method: Any, a: Any, b: Any, dtype: type[np.floating]) -> str:
    a, b = a.astype(dtype), b.astype(dtype)
    calls = [partial(sb.matmul, a, b, method=method), partial(np.matmul, a, b)]
    ours, theirs = best_seconds(calls, ROUNDS)
    return f"{ours / theirs:.2f}"


def _fresh_ratio(dtype: type[np.floating]) -> str:
    """In a process that has done nothing else."""
    a, b = np.random.default_rng(0).standard_normal((2, SIDE, SIDE))
    with multiprocessing.get_context("spawn").Pool(1, sb.set_num_threads, (1,)) as fresh:
        return fresh.apply(_ratio, ("exact", a, b, dtype))


def _growth(dtype: type[np.floating]) -> str:
    factors = (np.random.default_rng(0).standard_normal((2, 128, n), dtype) for n in (2000, 20_000))
    short, long = best_seconds([partial(sb.matmul, a, b.T) for a, b in factors], ROUNDS)
    return f"{long / short:.1f}"


def _bfloat16_row(method: Any) -> str:
    """As a language model's layer takes one token."""
    weights = np.random.default_rng(0).standard_normal(LAYER, np.float32)
    x, short = weights[:1], weights.astype(ml_dtypes.bfloat16)
    calls = [
        partial(sb.matmul, short[:1], short.T, method=method),
        partial(np.matmul, x, weights.T),
    ]
    ours, theirs = best_seconds(calls, ROUNDS)
    return f"{ours / theirs:.2f}"


def rows() -> Iterator[list[str]]:
    yield ["time over NumPy's", "float64", "float32"]
    for name, method, a, b in _cases():
        yield [f"{method} matmul, {name}", *(_ratio(method, a, b, dtype) for dtype in DTYPES)]
    for method in ("fixed", "exact"):
        label = f"{method} matmul, a bfloat16 row × 576×8192, over NumPy's float32"
        yield [label, "", _bfloat16_row(method)]
    yield ["exact matmul of ten times the terms, over our own time", *map(_growth, DTYPES)]
    yield [f"exact matmul, {SIDE}³, in a fresh process", *map(_fresh_ratio, DTYPES)]
