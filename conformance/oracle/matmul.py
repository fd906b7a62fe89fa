"""One output of a fixed matrix product, by the contract's definition. An exact one is exact_dot."""

from collections.abc import Sequence

from ..formats import Format
from .reductions import working_format

BLOCK_TERMS = 256


def fixed_output(
    row: Sequence[float], column: Sequence[float], format: Format, inputs: Format | None = None
) -> float:
    context = working_format(inputs or format, format).context()
    total = -0.0 if row else 0.0
    for start in range(0, len(row), BLOCK_TERMS):
        block = -0.0
        for k in range(start, min(start + BLOCK_TERMS, len(row))):
            block = float(context.fma(row[k], column[k], block))
        total = float(context.add(total, block))
    return format.narrow(total)
