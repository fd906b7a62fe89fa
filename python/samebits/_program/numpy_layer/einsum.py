"""einsum, as sums and products of two operands at a time."""

import functools
import itertools
import math
import string
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ... import _reductions
from ..._call.dispatch import perform
from ..._plans.call import Operation, Shape
from ..._plans.codes import Family, Reduction
from ..watch import settings
from . import layout
from .products import conjugated, multiply, multiply_items
from .routes import MULTIARRAY, Function, route_compiled
from .values import Array, as_array, deliver, is_covered

Labels: TypeAlias = tuple[str, ...]  # of axes: a letter, or a number for one under the ellipsis
Lengths: TypeAlias = dict[str, int]

_LETTERS = string.ascii_uppercase + string.ascii_lowercase  # what the numbers of a sublist mean

_SUM_OF_PRODUCTS = Operation("einsum", Family.REDUCE, Reduction.DOT, ("x", "y"))
_REMEMBERED = 256  # layouts
_MANY_PRODUCTS = 64  # of vectors, from which one reduction is quicker than a stack of matrices


class _Term(NamedTuple):
    array: Array
    labels: Labels

    def aligned(self, labels: Labels) -> Array:
        """With those axes, of length 1 where it has none."""
        if labels == self.labels:
            return self.array
        order = [self.labels.index(label) for label in labels if label in self.labels]
        index = tuple(slice(None) if label in self.labels else None for label in labels)
        return self.array.transpose(order)[(*index, ...)]


def subscripts_and_operands(arguments: tuple[Any, ...]) -> tuple[str, tuple[Any, ...]]:
    if isinstance(arguments[0], str | bytes):
        text = arguments[0]
        return text if isinstance(text, str) else text.decode(), arguments[1:]

    def spelt(sublist: Any) -> str:
        if any(item is not ... and item < 0 for item in sublist):
            raise ValueError("a subscript is negative")
        return "".join("..." if item is ... else _LETTERS[item] for item in sublist)

    paired = len(arguments) // 2 * 2
    output = "".join(f"->{spelt(sublist)}" for sublist in arguments[paired:])
    return ",".join(map(spelt, arguments[1:paired:2])) + output, arguments[:paired:2]


def _labels(text: str, rank: int) -> Labels:
    before, _, after = text.partition("...")
    return (*before, *map(str, reversed(range(rank - len(before) - len(after)))), *after)


@functools.lru_cache
def parse(original: Function, subscripts: str, ranks: tuple[int, ...]) -> tuple[Labels, ...]:
    """The labels of each operand, and then of the result."""
    rank = np.ndim(original(subscripts, *(np.ones((1,) * n, int) for n in ranks)))  # NumPy's checks
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    if not arrow:
        output = "..." + "".join(letter for letter in _LETTERS if inputs.count(letter) == 1)
    return (*map(_labels, inputs.split(","), ranks), _labels(output, rank))


def _without_repeats(array: Array, labels: Labels) -> _Term:
    for first, label in enumerate(labels):
        if label in labels[first + 1 :]:
            second = labels.index(label, first + 1)
            if array.shape[first] != array.shape[second]:
                raise ValueError(f"the axes of {label} differ in length")
            others = (*labels[:first], *labels[first + 1 : second], *labels[second + 1 :])
            return _without_repeats(array.diagonal(0, first, second), (*others, label))
    return _Term(array, labels)


def _lengths(terms: list[_Term]) -> Lengths:
    lengths: Lengths = {}
    for array, labels in terms:
        for label, length in zip(labels, array.shape, strict=True):
            if lengths.setdefault(label, length) == 1:
                lengths[label] = length
            elif length not in (1, lengths[label]):
                raise ValueError(f"the axes of {label} differ in length")
    return lengths


def _stretched(term: _Term, labels: Labels, lengths: Lengths) -> Array:
    array, shape = term.aligned(labels), tuple(lengths[label] for label in labels)
    return array if array.shape == shape else np.broadcast_to(array, shape)


def _sum_of_products(x: _Term, y: _Term, kept: Labels, summed: Labels, lengths: Lengths) -> Any:
    """It copies nothing that is broadcast."""
    labels = kept + summed
    x = _Term(conjugated(x.array), x.labels)  # the reduction conjugates it again
    factors = (_stretched(x, labels, lengths), _stretched(y, labels, lengths))
    return perform(_SUM_OF_PRODUCTS, factors, axis=tuple(range(len(kept), len(labels))))


def _contract(x: _Term, y: _Term, needed: set[str], lengths: Lengths) -> _Term:
    labels = tuple(dict.fromkeys(x.labels + y.labels))
    summed = tuple(label for label in labels if label not in needed)
    if not summed:
        return _Term(as_array(multiply_items(x.aligned(labels), y.aligned(labels))), labels)
    stack = tuple(label for label in x.labels if label in needed and label in y.labels)
    rows = tuple(label for label in x.labels if label in needed and label not in stack)
    columns = tuple(label for label in y.labels if label in needed and label not in stack)
    kept = stack + rows + columns
    s, m, n, k = (math.prod(map(lengths.__getitem__, p)) for p in (stack, rows, columns, summed))

    one_sided = not all(label in x.labels and label in y.labels for label in summed)
    if one_sided or (m == n == 1 and s >= _MANY_PRODUCTS and settings.matmul == "exact"):
        return _Term(as_array(_sum_of_products(x, y, kept, summed, lengths)), kept)
    a = _stretched(x, stack + rows + summed, lengths).reshape(s, m, k)
    b = _stretched(y, stack + summed + columns, lengths).reshape(s, k, n)
    return _Term(multiply(a, b).reshape([lengths[label] for label in kept]), kept)


def _contract_all(terms: list[_Term], output: Labels, lengths: Lengths) -> _Term:
    """Each step takes the first pair whose result is smallest, and puts that result last."""

    def needed(pair: tuple[int, ...]) -> set[str]:
        return set(output).union(*(term.labels for i, term in enumerate(terms) if i not in pair))

    def size(pair: tuple[int, ...]) -> int:
        labels = {label for i in pair for label in terms[i].labels}
        return math.prod(lengths[label] for label in labels & needed(pair))

    while len(terms) > 2:
        first, second = pair = min(itertools.combinations(range(len(terms)), 2), key=size)
        product = _contract(terms[first], terms[second], needed(pair), lengths)
        terms = [*(term for i, term in enumerate(terms) if i not in pair), product]
    return _contract(terms[0], terms[1], set(output), lengths)


def _sum(term: _Term, output: Labels) -> _Term:
    axes = tuple(axis for axis, label in enumerate(term.labels) if label not in output)
    result = _reductions.sum(term.array, axes)
    return _Term(as_array(result), tuple(label for label in term.labels if label in output))


@functools.lru_cache(_REMEMBERED)
def _memory_order(output: Labels, *terms: tuple[Labels, Shape, Shape]) -> list[int]:
    """The result's axes, outermost first, for terms of these labels, shapes and strides."""
    # NumPy's iterator has the result's axes first, and the summed ones by their letters.
    labels = (*output, *sorted({label for own, _, _ in terms for label in own} - set(output)))
    unread = [
        _Term(as_strided(np.empty(1, bool), shape, steps), own) for own, shape, steps in terms
    ]
    operands = [term.aligned(labels) for term in unread]
    strides = layout.allocate(np.dtype(bool), operands, range(len(output), len(labels))).strides
    return sorted(range(len(output)), key=lambda axis: -strides[axis])


def _ordered(result: Array, order: Any, terms: list[_Term], output: Labels) -> Any:
    if order in ("A", "a"):
        order = "F" if all(term.array.flags.f_contiguous for term in terms) else "C"
    if order not in (None, "K", "k"):
        return result.copy(order)
    if result.ndim < 2:
        return layout.in_c_order(result)
    axes = _memory_order(output, *((t.labels, t.array.shape, t.array.strides) for t in terms))
    return layout.in_order(result, axes)


def evaluate(arrays: list[Array], inputs: list[Labels], output: Labels) -> Array:
    """For arrays of one dtype."""
    terms = list(map(_without_repeats, arrays, inputs))
    lengths = _lengths(terms)
    total = _contract_all(terms, output, lengths) if len(terms) > 1 else _sum(terms[0], output)
    return total.aligned(output)


def is_rearrangement(inputs: list[Labels], output: Labels) -> bool:
    return len(inputs) == 1 and set(inputs[0]) <= set(output)


def _einsum(
    original: Function,
    *arguments: Any,
    out: Any = None,
    dtype: Any = None,
    order: Any = "K",
    casting: Any = "safe",
) -> Any:
    subscripts, operands = subscripts_and_operands(arguments)
    arrays = [np.asarray(operand) for operand in operands]
    *inputs, output = parse(original, subscripts, tuple(array.ndim for array in arrays))
    if is_rearrangement(inputs, output):
        return NotImplemented  # a view or a copy
    if dtype is None:
        dtype = np.result_type(*arrays, *([out] if isinstance(out, np.ndarray) else []))
    dtype = np.dtype(dtype)
    if not is_covered("numpy.einsum", dtype):
        return NotImplemented
    if isinstance(out, np.ndarray) and not np.can_cast(dtype, out.dtype, casting):
        return NotImplemented  # an error

    cast = [array.astype(dtype, casting=casting, copy=False) for array in arrays]
    result = evaluate(cast, inputs, output)
    if out is None:
        result = _ordered(result, order, list(map(_without_repeats, cast, inputs)), output)
    return deliver(result if result.ndim else result[()], None, out)


def install() -> None:
    route_compiled("numpy.einsum", MULTIARRAY, "c_einsum", _einsum, [lambda x: np.einsum("i->", x)])
