"""Attention a block of scores at a time, so that its memory grows linearly with the length.

Every step is that of the formula in `attention`, or of its gradient, so the bits are the same. An
output of a product needs all its terms at once: the gradient takes blocks of rows for the query,
and blocks of columns for the key and the value.

PyTorch's own kernels only copy, compare and select here.
"""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

import samebits as sb

from .. import bridge
from ..context import Method, unrouted
from . import arithmetic

# The rows or columns of a block, and the most scores in a block of several matrices. A CPU wants
# them in its cache, and a GPU wants few launches.
_BLOCKS = {"cpu": (128, 1 << 19), "cuda": (1024, 1 << 26)}
_FIXED_BLOCK = 256  # the terms that the fixed method adds up apart
_TAME = 2.0**30  # if no factor is larger, no score or gradient of one overflows

_Step = Callable[[slice, slice], list[Tensor]]  # it takes rows and columns, and returns its results


@dataclasses.dataclass(frozen=True)
class Attention:
    """The inputs, in their working dtype. The methods need them to have the same leading axes."""

    query: Tensor
    key: Tensor
    value: Tensor
    mask: Tensor | None
    is_causal: bool
    scale: float
    method: Method

    def output(self) -> Tensor:
        with unrouted():
            out = self.query.new_empty(*self.query.shape[:-1], self.value.shape[-1])
            for index, part in self._parts():
                part._by_rows(functools.partial(part._attend, out[index]), part._may_skip())
        return out

    def gradients(self, grad: Tensor) -> list[Tensor]:
        """Those of the query, the key and the value."""
        with unrouted():
            grads = [x.new_empty(x.shape) for x in (self.query, self.key, self.value)]
            for index, part in self._parts():
                backward = _Backward(part, grad[index], *(x[index] for x in grads))
                skips = part._may_skip(grad[index])
                part._by_rows(backward.of_rows, skips)
                part._by_columns(backward.of_columns, skips)
        return grads

    @property
    def _side(self) -> int:
        return _BLOCKS[self.query.device.type][0]

    def _parts(self) -> Iterator[tuple[tuple[int, ...], "Attention"]]:
        """It indexes as few of the leading axes as will keep a block small."""
        *batch, rows, _ = self.query.shape
        columns, most = self.key.shape[-2], _BLOCKS[self.query.device.type][1]
        size, axes = min(rows, columns, self._side) * max(rows, columns), 0
        while axes < len(batch) and math.prod(batch[axes:]) * size > most:
            axes += 1
        for index in itertools.product(*map(range, batch[:axes])):
            query, key, value = self.query[index], self.key[index], self.value[index]
            mask = None if self.mask is None else self.mask.expand(*batch, rows, columns)[index]
            yield index, dataclasses.replace(self, query=query, key=key, value=value, mask=mask)

    def _may_skip(self, *others: Tensor) -> bool:
        """Whether each term from the future is a zero, which can decide only the sign of a zero."""
        if not self.is_causal or self.key.shape[-2] <= self._side or not abs(self.scale) < _TAME:
            return False
        if self.mask is not None and self.mask.dtype != torch.bool:
            return False
        return all(x.abs().amax() < _TAME for x in (self.query, self.key, self.value, *others))

    def _by_rows(self, step: _Step, skips: bool) -> None:
        """A block that has skipped the future is done again in full if it gives a zero."""
        for start in range(0, self.query.shape[-2], self._side):
            rows = slice(start, start + self._side)
            if not (skips and _have_no_zero(step(rows, slice(0, rows.stop)))):
                step(rows, slice(0, None))

    def _by_columns(self, step: _Step, skips: bool) -> None:
        for start in range(0, self.key.shape[-2], self._side):
            columns, rows = (
                slice(start, start + self._side),
                slice(start - start % _FIXED_BLOCK, None),
            )
            if not (skips and _have_no_zero(step(rows, columns))):
                step(slice(0, None), columns)

    def product(self, a: Tensor, b: Tensor, out: Tensor | None = None) -> Tensor:
        out = a.new_empty(*a.shape[:-1], b.shape[-1]) if out is None else out
        return bridge.compute(sb.matmul, out, a, b, method=self.method)

    def hide(self, block: Tensor, rows: slice, columns: slice, filler: float) -> Tensor:
        """Fills the places that a row may not see."""
        if self.is_causal:
            lag = rows.start - columns.start  # row i sees the columns up to i + lag
            corner = block[..., : max(block.shape[-1] - lag, 0), max(lag, 0) :]
            future = corner.new_ones(corner.shape[-2:], dtype=torch.bool).triu_(min(lag, 0) + 1)
            corner.masked_fill_(future, filler)
        if self.mask is not None and self.mask.dtype == torch.bool:
            torch.where(self.mask[..., rows, columns], block, block.new_full((), filler), out=block)
        return block

    def scores(self, rows: slice, columns: slice) -> Tensor:
        scores = self.product(self.query[..., rows, :], self.key[..., columns, :].mT)
        self.hide(arithmetic.mul(scores, scores, self.scale), rows, columns, -math.inf)
        if self.mask is not None and self.mask.dtype != torch.bool:
            arithmetic.add(scores, scores, self.mask[..., rows, columns])
        return scores

    def _attend(self, out: Tensor, rows: slice, columns: slice) -> list[Tensor]:
        scores = self.scores(rows, columns)
        weights = bridge.compute(sb.softmax, torch.empty_like(scores), scores, axis=-1)
        if weights[..., 0].isnan().any():
            weights.masked_fill_(scores.isneginf().all(-1, keepdim=True), 0)
        return [self.product(weights, self.value[..., columns, :], out[..., rows, :])]


def _have_no_zero(results: list[Tensor]) -> bool:
    return all(result.all() for result in results)


def _apply(function: Any, out: Tensor | None, *operands: Tensor) -> Tensor:
    return bridge.compute(
        function, torch.empty_like(operands[0]) if out is None else out, *operands
    )


def _softmax_terms(scores: Tensor, top: Tensor) -> Tensor:
    """The terms t of the contract's softmax, for any part of a row. Its e is from a two-sum."""
    x = bridge.convert(torch.empty_like(scores, dtype=torch.float64), scores)
    d = _apply(sb.subtract, None, x, top)
    seen = _apply(sb.add, None, d, top)  # the x that d holds
    _apply(sb.subtract, x, x, seen)
    _apply(sb.subtract, seen, _apply(sb.subtract, seen, seen, d), top)
    e = _apply(sb.add, x, x, seen).nan_to_num_(0, 0, 0)
    u = _apply(sb.exp, d, d)
    return _apply(sb.fma, u, u, e, u)


class _Backward:
    """The pass over rows leaves what the pass over columns needs to know of each row."""

    def __init__(self, attention: Attention, grad: Tensor, *grads: Tensor) -> None:
        self._attention, self._grad = attention, grad
        self._query_grad, self._key_grad, self._value_grad = grads
        self._drift = grad.new_empty(*grad.shape[:-1], 1)  # Σ weight · its gradient
        self._top = torch.empty_like(self._drift, dtype=torch.float64)
        self._total = torch.empty_like(self._top)

    def _block(self, rows: slice, columns: slice, *, has_whole_rows: bool) -> tuple[Tensor, Tensor]:
        """The weights, and the gradient of query · keyᵀ."""
        attention, of_row = self._attention, {"axis": -1, "keepdims": True}
        top, total, drift = (x[..., rows, :] for x in (self._top, self._total, self._drift))
        scores = attention.scores(rows, columns)
        if has_whole_rows:
            bridge.compute(sb.max, top, scores, **of_row)
        terms = _softmax_terms(scores, top)
        if has_whole_rows:
            bridge.compute(sb.sum, total, terms, **of_row)
        weights = bridge.convert(scores, _apply(sb.divide, terms, terms, total))
        if (is_blind := top.isneginf()).any():
            weights.masked_fill_(is_blind, 0)

        grad = attention.product(self._grad[..., rows, :], attention.value[..., columns, :].mT)
        if has_whole_rows:
            bridge.compute(sb.sum, drift, _apply(sb.multiply, None, grad, weights), **of_row)
        _apply(sb.multiply, grad, _apply(sb.subtract, grad, grad, drift), weights)
        return weights, arithmetic.mul(
            grad, attention.hide(grad, rows, columns, 0), attention.scale
        )

    def of_rows(self, rows: slice, columns: slice) -> list[Tensor]:
        attention, (_, grad) = self._attention, self._block(rows, columns, has_whole_rows=True)
        keys = attention.key[..., columns, :]
        return [attention.product(grad, keys, self._query_grad[..., rows, :])]

    def of_columns(self, rows: slice, columns: slice) -> list[Tensor]:
        weights, grad = self._block(rows, columns, has_whole_rows=False)
        product, queries = self._attention.product, self._attention.query[..., rows, :]
        return [
            product(grad.mT, queries, self._key_grad[..., columns, :]),
            product(weights.mT, self._grad[..., rows, :], self._value_grad[..., columns, :]),
        ]
