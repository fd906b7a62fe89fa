"""The norm and the sum of a large float32 array: NumPy's, ours, the true values, and why."""

import functools
import math
import timeit
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.table import Table

import samebits as sb

SHAPE = (100, 1_000_000)  # 400 MB
FLOAT32_BITS = 24
EXPONENTS = range(-148, 129)  # as frexp gives them


def true_sums(array: NDArray[np.float32]) -> tuple[Fraction, Fraction]:
    """Σx and Σx², from integer sums of the significands that share an exponent."""
    total = squares = Fraction(0)
    half = 1 << FLOAT32_BITS
    for row in array:
        fractions, exponents = np.frexp(row)
        whole = (fractions * half).astype(np.int64)
        # Each bin stays below 2^53, so bincount's float64 additions are exact.
        bins = [
            np.bincount(exponents - EXPONENTS.start, weights, len(EXPONENTS))
            for weights in (whole, *np.divmod(whole * whole, half))
        ]
        for exponent, plain, high, low in zip(EXPONENTS, *bins, strict=True):
            unit = Fraction(2) ** (exponent - FLOAT32_BITS)
            total += int(plain) * unit
            squares += (int(high) * half + int(low)) * unit**2
    return total, squares


def main() -> None:
    print(f"W is a float32 array of shape {SHAPE}, drawn from N(0, 1).")
    w = np.random.default_rng(0).standard_normal(SHAPE, np.float32)
    total, squares = true_sums(w)

    table = Table("", "result", "error, in last places", "time")
    calls: list[tuple[str, float, str, Callable[..., Any], Callable[..., Any]]] = [
        ("norm", math.sqrt(squares), "np.linalg.norm", np.linalg.norm, sb.norm),
        ("sum", float(total), "np.sum", np.sum, sb.sum),
    ]
    for name, true, numpy_name, theirs, ours in calls:
        table.add_row(f"the true {name}", f"{true:.6f}")
        last_place = float(np.spacing(np.float32(abs(true))))
        for label, function in ((numpy_name, theirs), (f"sb.{name}", ours)):
            result = float(function(w))
            seconds = min(timeit.repeat(functools.partial(function, w), number=1, repeat=3))
            error = abs(result - true) / last_place
            table.add_row(
                f"{label}(W)", f"{result:.6f}", f"{error:,.2f}", f"{seconds * 1000:.0f} ms"
            )
        table.add_section()
    Console().print(table)
    print("An error of at most 0.5 means that no float32 is nearer to the true value.\n")
    print(sb.explain(sb.norm, w, results={"np.linalg.norm": np.linalg.norm(w)}))


if __name__ == "__main__":
    main()
