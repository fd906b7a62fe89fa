"""The vectors of the operations on arrays."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from . import reduction_vectors, terms
from .formats import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, FORMATS, Format
from .notation import (
    Argument,
    Stream,
    below,
    case_line,
    explicit,
    integers,
    joined,
)
from .oracle import accumulator, arrays, cumsum, reductions
from .terms import Kind

_SEEDS = 8  # that one case may take
_MASK_BOUND = 4  # one item in so many is left out


class Section(NamedTuple):
    name: str
    x: Format
    y: Format  # of a second argument
    target: Format
    long: bool = False

    @property
    def mixed(self) -> bool:
        return not self.x is self.y is self.target

    @property
    def widest(self) -> Format:
        return max(self.x, self.y, key=lambda format: format.precision)

    def line(self, arguments: list[Argument], results: list[float], **options: object) -> str:
        return case_line(options, arguments, results, self.target)

    def hard_lists(self) -> list[list[float]]:
        return terms.hard_lists(self.name, self.x, self.target)

    def hard_matrix(self) -> tuple[np.ndarray, np.ndarray]:
        """The lists as rows, which -0 fills up; and a mask that leaves that out again."""
        lists = [row for row in self.hard_lists() if row]
        lengths = np.array([len(row) for row in lists])
        matrix = np.array([row + [-0.0] * (lengths.max() - len(row)) for row in lists])
        return matrix, np.arange(lengths.max()) < lengths[:, None]


class Layout(NamedTuple):
    kind: Kind
    rows: int
    columns: int
    axis: int = 1
    masked: bool = False


_FEW_LAYOUTS = [
    Layout(Kind.USUAL, 1, 300),
    Layout(Kind.SHORT, 37, 7),
    Layout(Kind.CANCELLING, 18, 17, axis=0),
    Layout(Kind.WIDE, 12, 19, axis=0, masked=True),
]
_LAYOUTS = [
    *_FEW_LAYOUTS,
    Layout(Kind.USUAL, 1, 2500),
    Layout(Kind.WIDE, 1, 300),
    Layout(Kind.SUBNORMAL, 1, 70),
    Layout(Kind.CANCELLING, 1, 2100),
    Layout(Kind.OFFSET, 1, 500),
    Layout(Kind.USUAL, 1, 700, masked=True),
    Layout(Kind.WIDE, 19, 40),
    Layout(Kind.USUAL, 3, 300, masked=True),
    Layout(Kind.USUAL, 70, 19, axis=0),
    Layout(Kind.SHORT, 4, 67, axis=0),
    Layout(Kind.SUBNORMAL, 30, 9, axis=0),
]

# Long enough for threads to share, and for a GPU's blocks to. Each format takes another path.
_LONG_LAYOUTS = {
    FLOAT64: [Layout(Kind.CANCELLING, 1, 1_100_003), Layout(Kind.SHORT, 5001, 9)],
    FLOAT32: [Layout(Kind.USUAL, 4101, 263, axis=0), Layout(Kind.WIDE, 1, 70_001)],
    FLOAT16: [Layout(Kind.USUAL, 7, 10_001, masked=True)],
    BFLOAT16: [Layout(Kind.WIDE, 13, 5003, axis=0)],
}
_COSTLY_TERMS_SHARE = 4  # an exponential or a prefix sum costs more, and threads take fewer


def _layouts(section: Section) -> list[Layout]:
    if not section.long:
        return _FEW_LAYOUTS if section.mixed else _LAYOUTS
    first, *rest = _LONG_LAYOUTS[section.x]
    if section.name in (*terms.EXPONENTIAL, "cumsum"):
        share = _COSTLY_TERMS_SHARE // 2 if section.name == "cumsum" else _COSTLY_TERMS_SHARE
        first = first._replace(columns=first.columns // share)
    return [first, *rest]


def _along(
    section: Section,
    arguments: list[Argument],
    rows: int = 1,
    axis: int = 1,
    where: Argument | None = None,
    ddof: int = 0,
) -> str:
    shape = (rows, len(arguments[0].values) // rows)
    matrices = [argument.values.reshape(shape) for argument in arguments]
    kept = where.values.reshape(shape) != 0 if where else np.ones(shape, bool)
    ddof *= section.name in arrays.TAKES_DDOF
    results = arrays.along_lines(
        section.name, matrices, kept, axis, section.widest, section.target, ddof
    )
    matrix = {"rows": rows, "axis": axis} if rows > 1 else {}
    return section.line(arguments, results, **matrix, ddof=ddof or None, where=where)


def _hard_lines_along(section: Section) -> Iterator[str]:
    def arguments(x: np.ndarray) -> list[Argument]:
        ones = Stream.between(0, x.size, section.y, 0, 0)
        ones = ones._replace(clear=section.y.sign_bit | (1 << section.y.precision - 1) - 1)
        paired = section.name in arrays.PAIRED
        return [explicit(x, section.x), *([ones.argument(section.y)] if paired else [])]

    needs_terms = section.name in ("max", "min", "softmax", "log_softmax")
    if not section.mixed and section.name not in reduction_vectors.ORACLES:
        for row in section.hard_lists():
            if row or not needs_terms:
                yield _along(section, arguments(np.array(row)))
    matrix, mask = section.hard_matrix()
    yield _along(section, arguments(matrix.T), len(matrix.T), axis=0)
    if not section.mixed:
        mask[0] = section.name in ("max", "min")  # the others may be left with no terms
        yield _along(section, arguments(matrix), len(matrix), where=integers(mask), ddof=1)


def _lines_along(section: Section) -> Iterator[str]:
    if not section.long:
        yield from _hard_lines_along(section)
    for number, (kind, rows, columns, axis, masked) in enumerate(_layouts(section)):
        seed, size = _SEEDS * number, rows * columns
        arguments = [terms.streamed(section.name, kind, seed, size, section.x)]
        if section.name in arrays.PAIRED:
            arguments.append(terms.factors(kind, seed + 4, size, section.y))
        where = below(seed + 5, size, _MASK_BOUND) if masked else None
        yield _along(section, arguments, rows, axis, where, ddof=number % 3)


class Product(NamedTuple):
    kind: Kind
    rows: int
    k: int
    columns: int
    copies: int = 1  # of the rows


_FEW_PRODUCTS = [Product(Kind.USUAL, 1, 700, 1), Product(Kind.SHORT, 3, 5, 4)]
_VECTOR_PRODUCTS = [
    *(Product(Kind.USUAL, 1, k, 1) for k in (255, 256, 257, 513)),
    Product(Kind.CANCELLING, 1, 2100, 1),
    Product(Kind.SUBNORMAL, 1, 300, 1),
]
_MATRIX_PRODUCTS = [
    Product(Kind.USUAL, 2, 0, 3),
    Product(Kind.USUAL, 1, 300, 9),
    Product(Kind.USUAL, 9, 300, 1),
    Product(Kind.SHORT, 7, 6, 35, copies=3),
    Product(Kind.WIDE, 5, 20, 18, copies=2),
    Product(Kind.SUBNORMAL, 5, 9, 10, copies=2),
    Product(Kind.USUAL, 3, 515, 19, copies=5),
    Product(Kind.CANCELLING, 1, 270, 17, copies=9),
]
_LONG_PRODUCTS = {
    "dot": [Product(Kind.USUAL, 1, 300_007, 1)],
    "matmul": [Product(Kind.USUAL, 5, 601, 131, copies=27), Product(Kind.WIDE, 3, 4099, 11, 7)],
}


def _products(section: Section) -> list[Product]:
    name = section.name.removeprefix("fixed-")
    if section.long:
        return _LONG_PRODUCTS[name]
    if section.mixed:
        return [*_FEW_PRODUCTS, Product(Kind.USUAL, 2, 260, 5, copies=5)]
    return _FEW_PRODUCTS + (_VECTOR_PRODUCTS if name == "dot" else _MATRIX_PRODUCTS)


def _product_lines(section: Section) -> Iterator[str]:
    def line(x: Argument, y: Argument, rows: int, columns: int) -> str:
        k, fixed = len(x.values) // rows, section.name.startswith("fixed-")
        matrices = x.values.reshape(rows, k), y.values.reshape(k, columns)
        results = arrays.product(*matrices, fixed, section.widest, section.target)
        shape = {"rows": rows, "columns": columns} if rows * columns > 1 else {}
        return section.line([x, y], results, **shape)

    if not section.long:
        matrix, _ = section.hard_matrix()
        scales = np.tile([1, -1, 0.5, 3, 0], (matrix.shape[1], 1))
        yield line(
            explicit(matrix, section.x), explicit(scales, section.y), len(matrix), len(scales.T)
        )
    for number, (kind, rows, k, columns, copies) in enumerate(_products(section)):
        x = terms.streamed(section.name, kind, _SEEDS * number, rows * k, section.x)
        y = terms.factors(kind, _SEEDS * number + 4, k * columns, section.y)
        yield line(joined(*[x] * copies), y, rows * copies, columns)


class Scatter(NamedTuple):
    kind: Kind
    indices: int
    bins: int
    width: int = 1  # of a row of add_at


_FEW_SCATTERS = [Scatter(Kind.SHORT, 200, 40), Scatter(Kind.WIDE, 100, 5, width=3)]
_SCATTERS = [
    *_FEW_SCATTERS,
    Scatter(Kind.USUAL, 2500, 7),
    Scatter(Kind.CANCELLING, 600, 1),
    Scatter(Kind.SUBNORMAL, 90, 8),
    Scatter(Kind.USUAL, 60, 1000),
    Scatter(Kind.USUAL, 50, 9, width=19),
]
_LONG_SCATTERS = [Scatter(Kind.USUAL, 550_001, 100), Scatter(Kind.WIDE, 20_000, 9000, width=2)]


def _scatter_line(section: Section, a: Argument, at: Argument, values: Argument, bins: int) -> str:
    index = at.values.tolist()
    if section.name == "bincount":
        results = cumsum.bincount(index, values.values.tolist(), bins, section.target)
        return section.line([values], results, at=at, bins=bins)
    columns = zip(
        a.values.reshape(bins, -1).T, values.values.reshape(len(index), -1).T, strict=True
    )
    sums = [
        cumsum.add_at(old.tolist(), index, new.tolist(), section.target) for old, new in columns
    ]
    return section.line([a, values], np.array(sums).T.ravel().tolist(), at=at, rows=bins)


def _scatter_lines(section: Section) -> Iterator[str]:
    scatters = _LONG_SCATTERS if section.long else _FEW_SCATTERS if section.mixed else _SCATTERS
    if not section.long:
        matrix, mask = section.hard_matrix()
        at, bins = integers(np.nonzero(mask.T)[1]), len(matrix) + 1
        zeros = explicit([-0.0] * bins, section.target)
        yield _scatter_line(section, zeros, at, explicit(matrix.T[mask.T], section.x), bins)
    for number, (kind, count, bins, row) in enumerate(scatters):
        seed, width = _SEEDS * number, row if section.name == "add_at" else 1
        a = terms.streamed(section.name, kind, seed + 4, bins * width, section.target)
        values = terms.streamed(section.name, kind, seed, count * width, section.x)
        yield _scatter_line(section, a, below(seed + 6, count, bins), values, bins)


def _accumulator_cases(section: Section) -> Iterator[list[Argument]]:
    for row in [] if section.long else section.hard_lists():
        yield [explicit(row, section.x)]
        if not section.mixed:
            yield [explicit(row, section.x), explicit(row[::-1], section.y)]
    for number, kind in enumerate([Kind.WIDE] if section.long else Kind):
        seed, length = _SEEDS * number, 200_003 if section.long else 300
        x = terms.streamed(section.name, kind, seed, length, section.x)
        yield [x]
        yield [x, terms.factors(kind, seed + 4, length, section.y)]


def _accumulator_lines(section: Section) -> Iterator[str]:
    as_bytes = [f"[accumulator {section.x} bytes]"]
    for arguments in _accumulator_cases(section):
        x, *given = (argument.values.tolist() for argument in arguments)
        y = given[0] if given else [1.0] * len(x)
        yield section.line(arguments, [reductions.exact_dot(x, y, section.target)])
        content = accumulator.to_bytes(x, y).hex(",")
        as_bytes.append(f"{' '.join(argument.text for argument in arguments)} = {content}")
    if not section.mixed:
        yield from as_bytes


PRODUCTS = ("dot", "fixed-dot", "matmul", "fixed-matmul")
_WRITERS: dict[str, Callable[[Section], Iterator[str]]] = {
    **dict.fromkeys(arrays.ALONG_LINES, _lines_along),
    **dict.fromkeys(PRODUCTS, _product_lines),
    **dict.fromkeys(("bincount", "add_at"), _scatter_lines),
    "accumulator": _accumulator_lines,
}
OPERATIONS = list(_WRITERS)

# The first argument's format, a second's, and the result's.
_MIXTURES = [
    (FLOAT64, FLOAT64, FLOAT32),
    (FLOAT64, FLOAT32, BFLOAT16),
    (FLOAT32, FLOAT32, FLOAT64),
    (FLOAT32, BFLOAT16, FLOAT16),
    (FLOAT16, BFLOAT16, FLOAT32),
]


def _heading(section: Section) -> str:
    sources = [section.x]
    if section.name == "add_at":
        sources = [section.target, section.x]
    elif section.name in (*arrays.PAIRED, *PRODUCTS, "accumulator"):
        sources = [section.x, section.y]
    return f"[{section.name} {','.join(map(str, dict.fromkeys(sources)))} {section.target}]"


def lines(name: str, long: bool = False) -> Iterator[str]:
    plain = [(format, format, format) for format in FORMATS]
    for formats in plain if long else plain + _MIXTURES:
        section = Section(name, *formats, long)
        yield _heading(section)
        yield from _WRITERS[name](section)
