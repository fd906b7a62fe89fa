"""make benchmark [TABLES="functions reductions"]"""

import argparse
import importlib
import subprocess
import sys
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

import samebits as sb

# The module of each, and the function that gives its rows.
TABLES = {
    "targets": ("targets", "rows"),
    "libraries": ("targets", "comparison_rows"),
    "small": ("small", "rows"),
    "functions": ("functions", "ordinary_rows"),
    "layouts": ("functions", "layout_rows"),
    "special": ("functions", "special_rows"),
    "cliffs": ("cliffs", "rows"),
    "scalar": ("scalar", "rows"),
    "reductions": ("reductions", "rows"),
    "statistics": ("statistics", "rows"),
    "cumsum": ("cumsum", "rows"),
    "softmax": ("softmax", "rows"),
    "matmul": ("matmul", "rows"),
    "complex": ("complex_numbers", "rows"),
    "fft": ("fft", "rows"),
    "fft-memory": ("fft", "memory_rows"),
    "run": ("under_run", "rows"),
    "accumulator": ("accumulator", "rows"),
    "random": ("random", "rows"),
    "training": ("training", "rows"),
}
WIDTH = 160
CHART = Path(__file__).resolve().parents[1] / "docs" / "speed.svg"


def _print_table(name: str) -> None:
    module, function = TABLES[name]
    sb.set_num_threads(1)
    heading, *rows = getattr(importlib.import_module(f"{__package__}.{module}"), function)()
    table = Table(*heading, box=box.MARKDOWN)
    for row in rows:
        table.add_row(*row)
    Console(width=WIDTH).print(table)
    if name == "libraries":
        importlib.import_module(f"{__package__}.chart").draw(CHART)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("tables", nargs="*", metavar="|".join(TABLES))
    chosen = parser.parse_args().tables or list(TABLES)
    if unknown := set(chosen) - set(TABLES):
        parser.error(f"no such table: {', '.join(unknown)}")

    if len(chosen) == 1:
        _print_table(chosen[0])
        return
    sb.show_config()
    sys.stdout.flush()
    # What ran earlier in a process can change a time, so each table has a process of its own.
    for name in chosen:
        subprocess.run([sys.executable, "-m", "benchmarks", name], check=True)


main()
