"""make benchmark [TABLES="functions reductions"]"""

import argparse
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

import samebits as sb

from . import (
    accumulator,
    chart,
    complex_numbers,
    cumsum,
    fft,
    functions,
    linalg,
    matmul,
    random,
    reductions,
    scalar,
    small,
    softmax,
    statistics,
    targets,
    training,
)

TABLES = {
    "targets": targets.rows,
    "libraries": targets.comparison_rows,
    "small": small.rows,
    "functions": functions.ordinary_rows,
    "layouts": functions.layout_rows,
    "special": functions.special_rows,
    "scalar": scalar.rows,
    "reductions": reductions.rows,
    "statistics": statistics.rows,
    "cumsum": cumsum.rows,
    "softmax": softmax.rows,
    "matmul": matmul.rows,
    "complex": complex_numbers.rows,
    "fft": fft.rows,
    "fft-memory": fft.memory_rows,
    "linalg": linalg.rows,
    "accumulator": accumulator.rows,
    "random": random.rows,
    "training": training.rows,
}
WIDTH = 160
CHART = Path(__file__).resolve().parents[1] / "docs" / "speed.svg"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("tables", nargs="*", metavar="|".join(TABLES))
    chosen = parser.parse_args().tables or list(TABLES)
    if unknown := set(chosen) - set(TABLES):
        parser.error(f"no such table: {', '.join(unknown)}")

    sb.set_num_threads(1)
    sb.show_config()
    for name in chosen:
        heading, *rows = TABLES[name]()
        table = Table(*heading, box=box.MARKDOWN)
        for row in rows:
            table.add_row(*row)
        Console(width=WIDTH).print(table)
    if "libraries" in chosen:
        chart.draw(CHART)


main()
