"""Operations along the lines of a matrix, under the names that the vectors give them."""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..formats import Format, Values
from . import cumsum, matmul, reductions, softmax, statistics

_REDUCTIONS: dict[str, Callable[..., float]] = {
    "sum": reductions.exact_sum,
    "vecdot": reductions.exact_dot,
    "norm-1": reductions.norm_1,
    "norm-2": reductions.norm_2,
    "norm-inf": reductions.norm_max,
    "mean": statistics.mean,
    "max": statistics.maximum,
    "min": statistics.minimum,
    "logsumexp": softmax.logsumexp,
}
_SPREADS = {"var": statistics.var, "std": statistics.std}
_NORMALISERS = {"softmax": softmax.softmax, "log_softmax": softmax.log_softmax}

SKIPS_NAN = ("nansum", "nanmean", "nanvar", "nanstd")
TAKES_DDOF = (*_SPREADS, "nanvar", "nanstd")
PAIRED = ("vecdot", "fixed-vecdot")
ALONG_LINES = (
    *_REDUCTIONS,
    *_SPREADS,
    *SKIPS_NAN,
    *("fixed-sum", "fixed-vecdot", "prod", "cumsum"),
    *_NORMALISERS,
)


def _line(
    name: str, line: list[Values], kept: NDArray[np.bool_], inputs: Format, to: Format, ddof: int
) -> Sequence[float]:
    def filled(*fillers: float) -> list[list[float]]:
        return [np.where(kept, v, f).tolist() for v, f in zip(line, fillers, strict=False)]

    if name == "cumsum":
        return cumsum.cumsum(line[0].tolist(), to, kept.tolist())
    if name in _NORMALISERS:
        return _NORMALISERS[name](filled(-math.inf)[0], to)
    if name == "prod":
        return [statistics.prod(filled(1.0)[0], to)]
    if name.startswith("fixed-"):
        x, *y = filled(-0.0, 1.0)
        total = (
            reductions.fixed_dot(x, y[0], to, inputs) if y else reductions.fixed_sum(x, to, inputs)
        )
        return [total if kept.any() else 0.0]

    if name in SKIPS_NAN:
        name, kept = name.removeprefix("nan"), kept & ~np.isnan(line[0])
    terms = [values[kept].tolist() for values in line]
    if name in _SPREADS:
        return [_SPREADS[name](terms[0], to, ddof)]
    return [_REDUCTIONS[name](*terms, to)]


def along_lines(
    name: str,
    matrices: Sequence[Values],
    where: NDArray[np.bool_],
    axis: int,
    inputs: Format,
    to: Format,
    ddof: int = 0,
) -> list[float]:
    """The results in C order. `inputs` is the widest format of the matrices."""
    lines = zip(*(np.moveaxis(matrix, axis, 1) for matrix in (*matrices, where)), strict=True)
    results = [_line(name, line, kept, inputs, to, ddof) for *line, kept in lines]
    flat: list[float] = np.moveaxis(np.array(results), 1, axis).ravel().tolist()
    return flat


def product(x: Values, y: Values, fixed: bool, inputs: Format, to: Format) -> list[float]:
    """Equal rows are worked out once, so a large product need not cost much."""
    columns = y.T.tolist()

    @functools.cache
    def row_results(content: bytes) -> list[float]:
        row = np.frombuffer(content).tolist()
        if fixed:
            return [matmul.fixed_output(row, column, to, inputs) for column in columns]
        return [reductions.exact_dot(row, column, to) for column in columns]

    return [result for row in x for result in row_results(row.tobytes())]
