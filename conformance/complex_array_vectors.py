"""The vectors of the reductions and products of complex numbers. A format is that of a part."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import terms
from .array_vectors import PRODUCTS, Layout, Product
from .complex_vectors import COMPLEX, numbers, parts_of
from .formats import FLOAT32, FLOAT64, Format
from .notation import (
    Argument,
    Stream,
    below,
    case_line,
    explicit,
    integers,
    joined,
)
from .oracle import arrays, complex_reductions
from .reduction_vectors import hard_terms
from .terms import Kind

OPERATIONS = (*complex_reductions.ALONG_LINES, *PRODUCTS)

_SEEDS = 8  # that one case may take
_MASK_BOUND = 4  # one item in so many is left out

# Cancelling terms come in multiples of three, so that each part meets its own opposite.
_FEW_LAYOUTS = [Layout(Kind.USUAL, 1, 300), Layout(Kind.CANCELLING, 18, 17, axis=0)]
_LAYOUTS = [
    *_FEW_LAYOUTS,
    Layout(Kind.SHORT, 37, 7),
    Layout(Kind.WIDE, 12, 19, axis=0, masked=True),
    Layout(Kind.SUBNORMAL, 1, 70),
    Layout(Kind.CANCELLING, 1, 2100),
    Layout(Kind.OFFSET, 1, 500),
    Layout(Kind.USUAL, 3, 300, masked=True),
]
_LONG_LAYOUTS = {
    FLOAT64: [Layout(Kind.CANCELLING, 1, 300_003)],
    FLOAT32: [Layout(Kind.USUAL, 1101, 263, axis=0)],
}

# A block of the fixed product has 128 complex terms.
_FEW_PRODUCTS = [Product(Kind.USUAL, 1, 300, 1), Product(Kind.SHORT, 3, 5, 4)]
_PRODUCTS = {
    "dot": [
        *(Product(Kind.USUAL, 1, k, 1) for k in (0, 127, 128, 129)),
        Product(Kind.CANCELLING, 1, 2100, 1),
        Product(Kind.SUBNORMAL, 1, 70, 1),
    ],
    "matmul": [
        Product(Kind.USUAL, 2, 0, 3),
        Product(Kind.USUAL, 1, 150, 9),
        Product(Kind.USUAL, 9, 150, 1),
        Product(Kind.WIDE, 5, 20, 18, copies=2),
        Product(Kind.SUBNORMAL, 5, 9, 10),
        Product(Kind.USUAL, 3, 259, 19, copies=3),
        Product(Kind.CANCELLING, 1, 135, 1, copies=9),
    ],
}
_LONG_PRODUCTS = {
    "dot": [Product(Kind.USUAL, 1, 150_007, 1)],
    "matmul": [Product(Kind.USUAL, 3, 301, 131, copies=33)],
}


class Section(NamedTuple):
    name: str
    x: Format
    y: Format  # of a second argument
    target: Format
    y_is_real: bool = False

    @property
    def widest(self) -> Format:
        return max(self.x, self.y, key=lambda format: format.precision)

    @property
    def heading(self) -> str:
        sources = [COMPLEX[self.x]]
        if self.name in (*arrays.PAIRED, *PRODUCTS):
            sources.append(self.y.name if self.y_is_real else COMPLEX[self.y])
        is_real = self.name in complex_reductions.WITH_REAL_RESULTS
        target = self.target.name if is_real else COMPLEX[self.target]
        return f"[{self.name} {','.join(dict.fromkeys(sources))} {target}]"

    def terms(self, kind: Kind, seed: int, count: int) -> Argument:
        return terms.streamed(self.name, kind, seed, 2 * count, self.x)

    def factors(self, kind: Kind, seed: int, count: int) -> Argument:
        return terms.factors(kind, seed, count if self.y_is_real else 2 * count, self.y)

    def values(self, arguments: list[Argument]) -> list[NDArray[Any]]:
        x, *y = (argument.values for argument in arguments)
        return [numbers(x), *(y if self.y_is_real else map(numbers, y))]

    def line(self, arguments: list[Argument], results: object, **options: object) -> str:
        return case_line(options, arguments, parts_of(results).tolist(), self.target)


def _hard_matrix(format: Format) -> NDArray[np.complex128]:
    """Each part of a row is a list of hard terms, which -0 fills up. Where one part has special
    values, the other has a tie."""
    lists = hard_terms(format)
    width = max(map(len, lists))
    filled = np.array([[*row, *[-0.0] * (width - len(row))] for row in lists])
    re, im = np.split(filled, 2)
    re[::2], im[::2] = im[::2].copy(), re[::2].copy()
    return numbers(np.stack([re, im], -1))[..., 0]


def _along(
    section: Section,
    arguments: list[Argument],
    rows: int = 1,
    axis: int = 1,
    where: Argument | None = None,
    ddof: int = 0,
) -> str:
    matrices = [z.reshape(rows, len(z) // rows) for z in section.values(arguments)]
    shape = matrices[0].shape
    kept = where.values.reshape(shape) != 0 if where else np.ones(shape, bool)
    ddof *= section.name in arrays.TAKES_DDOF
    results = complex_reductions.along_lines(
        section.name, matrices, kept, axis, section.widest, section.target, ddof
    )
    matrix = {"rows": rows, "axis": axis} if rows > 1 else {}
    return section.line(arguments, results, **matrix, ddof=ddof or None, where=where)


def _ones(count: int, format: Format) -> Argument:
    """±1 ± i."""
    ones = Stream.between(0, 2 * count, format, 0, 0)
    return ones._replace(clear=(1 << format.precision - 1) - 1).argument(format)


def _hard_lines_along(section: Section) -> Iterator[str]:
    def arguments(z: NDArray[np.complex128]) -> list[Argument]:
        x = explicit(parts_of(z), section.x)
        if section.name not in arrays.PAIRED:
            return [x]
        return [x, _ones(z.size, section.y) if z.size else x]

    matrix = _hard_matrix(section.x)
    mask = np.ones(matrix.shape, bool)
    mask[0] = mask[:, -1] = False
    yield _along(section, arguments(matrix[0, :0]))
    yield _along(section, arguments(matrix.T), len(matrix.T), axis=0)
    yield _along(section, arguments(matrix), len(matrix), where=integers(mask), ddof=1)


def _lines_along(section: Section, layouts: list[Layout]) -> Iterator[str]:
    for number, (kind, rows, columns, axis, masked) in enumerate(layouts):
        seed, size = _SEEDS * number, rows * columns
        arguments = [section.terms(kind, seed, size)]
        if section.name in arrays.PAIRED:
            arguments.append(section.factors(kind, seed + 4, size))
        where = below(seed + 5, size, _MASK_BOUND) if masked else None
        yield _along(section, arguments, rows, axis, where, ddof=number % 3)


def _product(section: Section, x: Argument, y: Argument, rows: int, columns: int) -> str:
    a, b = section.values([x, y])
    k, fixed = len(a) // rows, section.name.startswith("fixed-")
    results = complex_reductions.product(
        a.reshape(rows, k), b.reshape(k, columns), fixed, section.widest, section.target
    )
    shape = {"rows": rows, "columns": columns} if rows * columns > 1 else {}
    return section.line([x, y], results, **shape)


def _hard_product(section: Section) -> str:
    matrix, scales = _hard_matrix(section.x), [1, -1j, 0.5 + 3j, 0]
    y = explicit(parts_of(np.tile(scales, (len(matrix.T), 1))), section.y)
    return _product(section, explicit(parts_of(matrix), section.x), y, len(matrix), len(scales))


def _product_lines(section: Section, products: list[Product]) -> Iterator[str]:
    for number, (kind, rows, k, columns, copies) in enumerate(products):
        x = joined(*[section.terms(kind, _SEEDS * number, rows * k)] * copies)
        y = section.factors(kind, _SEEDS * number + 4, k * columns)
        yield _product(section, x, y, rows * copies, columns)


def lines(name: str) -> Iterator[str]:
    for format in COMPLEX:
        yield (section := Section(name, format, format, format)).heading
        if name in PRODUCTS:
            yield _hard_product(section)
            yield from _product_lines(
                section, _FEW_PRODUCTS + _PRODUCTS[name.removeprefix("fixed-")]
            )
        else:
            yield from _hard_lines_along(section)
            yield from _lines_along(section, _LAYOUTS)
    for section in (
        Section(name, FLOAT64, FLOAT32, FLOAT32),
        Section(name, FLOAT32, FLOAT32, FLOAT64, y_is_real=True),
    ):
        yield section.heading
        if name in PRODUCTS:
            yield from _product_lines(section, _FEW_PRODUCTS)
        else:
            yield from _lines_along(section, _FEW_LAYOUTS)


def long_lines(name: str) -> Iterator[str]:
    for format in COMPLEX:
        yield (section := Section(name, format, format, format)).heading
        if name in PRODUCTS:
            yield from _product_lines(section, _LONG_PRODUCTS[name.removeprefix("fixed-")])
        else:
            yield from _lines_along(section, _LONG_LAYOUTS[format])
