"""Special values in every slot.

A GPU's thread takes a run of neighbouring items, or a patch of a matrix product, and the compiler
writes out the steps for each. So a fault may lie in one slot alone.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from . import terms
from .catalogue import CATALOGUE, arity
from .edges import special_values
from .formats import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, FORMATS, Format, Values
from .notation import Argument, altered, hashed, joined, patterns, repeated
from .oracle import arrays, functions
from .terms import Kind

SLOTS = 8  # a list of odd length, so many times over, puts each of its items in each
_SPACING = 5  # so that a special value is the only one in its run of four
_ARITHMETIC = ("add", "subtract", "multiply", "divide", "fma")

# Rows, terms and columns. The first passes the edges of the largest tile, and the second has terms
# beyond one block of the fixed method.
_PRODUCT_SHAPES = [(129, 19, 129), (33, 259, 33)]
_DISTINCT_ROWS = 3
_PRODUCT_FORMATS = [
    (FLOAT64, FLOAT64, FLOAT64),
    (FLOAT32, FLOAT32, FLOAT32),
    (FLOAT64, FLOAT32, FLOAT64),
    (FLOAT16, BFLOAT16, FLOAT32),
]


def _bits(value: float, format: Format) -> int:
    return int(format.encode([value])[0])


def _with_odd_nans(values: Values, format: Format) -> Argument:
    """Hardware hands on a NaN's sign and payload, so these show a missing fix-up."""
    signalling, quiet = _bits(-math.inf, format) + 1, _bits(math.nan, format) + 1
    return patterns([*format.encode(values).tolist(), signalling, quiet], format)


def _special_values(name: str, format: Format) -> Argument:
    if arity(name) == 1:
        return _with_odd_nans(special_values(format), format)
    sizes = [0, 1, format.largest, math.inf]
    if arity(name) == 2:
        sizes += [math.ldexp(3, format.lowest_exponent), 0.5, 2]
    return _with_odd_nans(np.array([*sizes, *(-float(size) for size in sizes), math.nan]), format)


def _every_combination(name: str, values: Argument) -> list[Argument]:
    count, last = len(values.values), arity(name) - 1
    return [repeated(values, count ** (last - i), count**i * SLOTS) for i in range(arity(name))]


def _among_ordinary_values(name: str, values: Argument, format: Format) -> Argument:
    ((low, high),) = CATALOGUE[name].ordinary
    x = repeated(values, _SPACING, SLOTS)
    for first in range(1, _SPACING):
        x = altered(x, first, _SPACING, 0, _bits((low + 2 * high) / 3, format), format)
    return x


def _function_line(name: str, arguments: list[Argument], format: Format) -> str:
    texts, values = zip(*arguments, strict=True)
    distinct = (each[: len(each) // SLOTS] for each in values)
    results = np.tile(functions.rounded(name, format, *distinct), SLOTS)
    return f"{' '.join(texts)} = {hashed(results, format)}"


def function_lines() -> Iterator[str]:
    """Contiguous, and then backwards: a run with a stride is read item by item."""
    for name, format in itertools.product(CATALOGUE, FORMATS):
        values = _special_values(name, format)
        combined = _every_combination(name, values)
        line = _function_line(name, combined, format)
        yield f"[{name} {format} {format}]"
        if arity(name) == 1:
            yield _function_line(name, [_among_ordinary_values(name, values, format)], format)
        else:
            yield line
        yield f"rows={len(combined[0].values)} {line}"
        if name in _ARITHMETIC:  # they have builds of their own for matrices
            yield f"rows=2 {line}"


def _product_line(name: str, formats: tuple[Format, ...], shape: tuple[int, int, int]) -> str:
    """Of each three rows, the second has an infinity. Each third column has a zero to meet it."""
    (first, second, target), (rows, length, columns) = formats, shape
    x = terms.streamed(name, Kind.USUAL, 1, _DISTINCT_ROWS * length, first)
    x = altered(x, length, len(x.values), 0, _bits(math.inf, first), first)
    x = repeated(x, 1, rows // _DISTINCT_ROWS)
    y = altered(terms.factors(Kind.USUAL, 2, columns, second), 0, _DISTINCT_ROWS, 0, 0, second)
    y = joined(y, terms.factors(Kind.USUAL, 3, (length - 1) * columns, second))
    matrices = x.values.reshape(rows, length), y.values.reshape(length, columns)
    widest = max(first, second, key=lambda format: format.precision)
    results = arrays.product(*matrices, name.startswith("fixed-"), widest, target)
    return f"rows={rows} columns={columns} {x.text} {y.text} = {hashed(results, target)}"


def product_lines() -> Iterator[str]:
    for name, formats in itertools.product(("matmul", "fixed-matmul"), _PRODUCT_FORMATS):
        yield "[{} {},{} {}]".format(name, *formats)
        yield from (_product_line(name, formats, shape) for shape in _PRODUCT_SHAPES)
