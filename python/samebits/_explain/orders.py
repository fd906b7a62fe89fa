"""The orders in which libraries add up terms. Each step rounds, in NumPy's arithmetic."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from .._functions import fma
from .._matmul import dot
from .calls import Vector
from .terms import Terms

_PIECE = 1 << 16  # terms that stay in the cache

# The sizes to try, the most usual first.
_USUAL_LANES, _RARE_LANES = (8, 16, 4, 32, 64), (2, 128, 256, 512, 1024)
_USUAL_BLOCKS = (1024, 256)
_RARE_BLOCKS = (128, 4096, 512, 64, 32, 16, 8, 2048, 8192, 65536, 100, 1000, 10_000)
_THREADS = (2, 4, 8, 16, 3, 6, 12, 24, 32, 64)
_NUMPY_BUFFER = 8192

# What keeps a search to seconds. Budgets are in terms.
_BUDGET_FOR_USUAL_ORDERS, _BUDGET_FOR_RARE_ORDERS, _BUDGET_FOR_SORTING = 1 << 27, 1 << 22, 1 << 20
_UNLIKELY_WEIGHT = 32
_MOST_SINGLE_STEPS = 1 << 12


class Order(NamedTuple):
    words: str
    total: Callable[[Terms], Any]
    runs: Callable[[Vector], Vector] | None = None  # a column of terms for each running sum
    is_hidden: bool = False  # inside another library


def running_sums(columns: Vector) -> Iterator[tuple[Vector, Vector]]:
    """Pieces of the columns, each with its running sums, which start with the one before it."""
    sums = np.full((1, *columns.shape[1:]), -0.0, columns.dtype)
    step = max(_PIECE // max(sums.size, 1), 1)
    for start in range(0, len(columns), step):
        piece = columns[start : start + step]
        sums = np.concatenate((sums[-1:], piece))
        yield piece, np.add.accumulate(sums, out=sums)


# Each of these adds along the first axis.


def _in_sequence(x: Vector) -> Any:
    for _, sums in running_sums(x):
        last = sums[-1]
    return last


def _by_neighbours(x: Vector) -> Any:
    while len(x) > 1:
        x = np.concatenate((x[:-1:2] + x[1::2], x[len(x) // 2 * 2 :]))
    return x[0]


def _by_folding(x: Vector) -> Any:
    while len(x) > 1:
        half = 1 << (len(x) - 1).bit_length() - 1
        x = np.concatenate((x[: len(x) - half] + x[half:], x[len(x) - half : half]))
    return x[0]


def _as_numpy(x: Vector) -> Any:
    return np.add.reduce(np.ascontiguousarray(x.T), axis=-1)


_Adder = Callable[[Vector], Any]
_MERGES: dict[str, _Adder] = {
    "in sequence": _in_sequence,
    "by neighbours": _by_neighbours,
    "by folding halves": _by_folding,
}


def _in_lanes(lanes: int, x: Vector) -> Vector:
    return x[: len(x) - len(x) % lanes].reshape(-1, lanes)


def _in_blocks(size: int, x: Vector) -> Vector:
    return _in_lanes(size, x).T


def _lane_sums(terms: Terms, lanes: int) -> Vector:
    sums = np.full(lanes, -0.0, terms.values.dtype)
    whole = _in_lanes(lanes, terms.values)
    return sums + _in_sequence(whole) if len(whole) else sums


def _stepped_lane_sums(terms: Terms, lanes: int) -> Vector:
    """A step at a time, for what NumPy's loops cannot do: fuse a product, or flush a sum."""
    sums = np.full(lanes, -0.0, terms.values.dtype)
    for step in zip(*(_in_lanes(lanes, x) for x in terms.factors or [terms.values]), strict=True):
        sums = terms.arithmetic.keep(
            fma(step[0], step[1], sums) if terms.factors else sums + step[0]
        )
    return sums


def _lanes_total(
    lane_sums: Callable[[Terms, int], Vector], lanes: int, merge: _Adder, late: bool, terms: Terms
) -> Any:
    """The terms that do not fill the lanes go into the first ones, or come `late`."""
    sums = terms.partial_sums(lane_sums, lanes).copy()
    rest = terms.values[len(terms.values) - len(terms.values) % lanes :]
    if late:
        return _in_sequence(np.append(merge(sums), rest))
    sums[: len(rest)] += rest
    return merge(sums)


def _block_sums(terms: Terms, size: int, inner: _Adder) -> Vector:
    step = size * max(_PIECE // size, 1)
    whole = terms.values[: len(terms.values) - len(terms.values) % size]
    blocks = [_in_blocks(size, whole[k : k + step]) for k in range(0, len(whole), step)]
    if len(rest := terms.values[len(whole) :]):
        blocks.append(rest[:, None])
    if inner is _in_sequence:
        return np.concatenate([np.add.accumulate(block.T, axis=1)[:, -1] for block in blocks])
    return np.concatenate([inner(block) for block in blocks])


def _blocks_total(size: int, inner: _Adder, merge: _Adder, terms: Terms) -> Any:
    return merge(terms.partial_sums(_block_sums, size, inner))


def _shares_total(threads: int, inner: _Adder, terms: Terms) -> Any:
    shares = np.array_split(terms.values, threads)
    return _in_sequence(np.array([inner(share) for share in shares if len(share)]))


def _halved(round_up: bool, terms: Terms) -> Any:
    """A recursion that splits in the middle, a level at a time."""
    x = terms.values
    levels = [np.array([len(x)])]
    while levels[-1].max() > 1:
        left = (levels[-1] + round_up) // 2
        levels.append(np.stack((left, levels[-1] - left), axis=1).ravel())
    leaves = np.full(len(levels[-1]), -0.0, x.dtype)
    leaves[levels[-1] == 1] = x
    return _by_neighbours(leaves)


def _lane_orders(lanes: int, count: int, stepped: bool = False, how: str = "") -> Iterator[Order]:
    sums = _stepped_lane_sums if stepped else _lane_sums
    for late, (name, merge) in itertools.product((False, True), _MERGES.items()):
        if lanes <= count and (count % lanes or not late):
            words = f"in {lanes} interleaved lanes{how}, merged {name}"
            total = functools.partial(_lanes_total, sums, lanes, merge, late)
            yield Order(words, total, functools.partial(_in_lanes, lanes))


def _block_orders(size: int, count: int, inner_names: tuple[str, ...]) -> Iterator[Order]:
    inners = _MERGES | {"pairwise": _as_numpy}
    for within, (name, merge) in itertools.product(inner_names, _MERGES.items()):
        if size < count:
            inner = inners[within]
            words = f"in blocks of {size:,}, each {within}, merged {name}"
            runs = functools.partial(_in_blocks, size) if inner is _in_sequence else None
            yield Order(words, functools.partial(_blocks_total, size, inner, merge), runs)


def _rearranged(words: str, arrange: Callable[[Vector], Vector]) -> Order:
    return Order(words, lambda t: _in_sequence(arrange(t.values)), lambda x: arrange(x)[:, None])


def _by_size(x: Vector) -> Vector:
    return x[np.argsort(np.abs(x), kind="stable")]


AS_NUMPY = Order("pairwise, as NumPy does", lambda t: _as_numpy(t.values))


FORWARD = _rearranged("from first to last", lambda x: x)


def _first_orders(products: bool) -> Iterator[Order]:
    yield FORWARD
    yield AS_NUMPY
    if products:
        blas = "as the BLAS of this machine's NumPy does"
        yield Order(blas, lambda t: np.dot(*t.factors or ()), is_hidden=True)
        yield Order('as method="fixed" does', lambda t: dot(*t.factors or (), method="fixed"))


def usual_orders(count: int) -> Iterator[Order]:
    yield Order('pairwise, in the tree of method="fixed"', lambda t: _by_neighbours(t.values))
    yield Order("pairwise, by folding halves", lambda t: _by_folding(t.values))
    yield _rearranged("from last to first", lambda x: x[::-1])
    yield from _block_orders(_NUMPY_BUFFER, count, ("pairwise",))
    for lanes in _USUAL_LANES:
        yield from _lane_orders(lanes, count)
    for size in _USUAL_BLOCKS:
        yield from _block_orders(size, count, ("in sequence",))


def _rare_orders(count: int) -> Iterator[Order]:
    for round_up in (False, True):
        yield Order("pairwise, by splitting in the middle", functools.partial(_halved, round_up))
    yield Order("pairwise, from the end", lambda t: _by_neighbours(t.values[::-1]))
    yield Order("pairwise, from the end, as NumPy does", lambda t: _as_numpy(t.values[::-1]))
    for lanes in _RARE_LANES:
        yield from _lane_orders(lanes, count)
    for size in _USUAL_BLOCKS + _RARE_BLOCKS:
        yield from _block_orders(size, count, (*_MERGES, "pairwise"))
    for threads in _THREADS:
        for within, inner in (("in sequence", _in_sequence), ("pairwise", _as_numpy)):
            if threads < count:
                words = f"in {threads} equal shares, each {within}"
                yield Order(words, functools.partial(_shares_total, threads, inner))


def _sorted_orders() -> Iterator[Order]:
    yield _rearranged("from least to greatest", np.sort)
    yield _rearranged("from greatest to least", lambda x: np.sort(x)[::-1])
    yield _rearranged("from smallest to largest in size", _by_size)
    yield _rearranged("from largest to smallest in size", lambda x: _by_size(x)[::-1])


def orders(count: int, products: bool, flushes: bool, is_likely: bool) -> Iterator[Order]:
    """For at most `count` terms, the most usual first. An unlikely replay gets fewer."""
    cost = count if is_likely else count * _UNLIKELY_WEIGHT
    yield from _first_orders(products)
    if is_likely or cost <= _BUDGET_FOR_USUAL_ORDERS:
        yield from usual_orders(count)
    if products or flushes:
        how = ", with fused multiply-adds" * products
        if count <= _MOST_SINGLE_STEPS:
            total = functools.partial(_lanes_total, _stepped_lane_sums, 1, _in_sequence, False)
            yield Order(f"from first to last{how}", total, lambda x: x[:, None])
        for lanes in _USUAL_LANES + _RARE_LANES:
            if count <= lanes * _MOST_SINGLE_STEPS:
                yield from _lane_orders(lanes, count, True, how)
    if cost <= _BUDGET_FOR_RARE_ORDERS:
        yield from _rare_orders(count)
    if cost <= _BUDGET_FOR_SORTING:
        yield from _sorted_orders()
