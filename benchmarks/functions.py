"""Elementwise functions, through the public API, with `out=`."""

import functools
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import samebits as sb
from conformance import samples
from conformance.catalogue import CATALOGUE, Evidence, arity
from conformance.elementwise_vectors import hardest_arguments
from conformance.formats import FLOAT16, FLOAT32, FLOAT64, Format, Values

from . import rivals
from .rivals import with_out
from .timing import best_of_each, best_seconds

LENGTH = 16_384
HARD_LENGTH = 2048
ROW_LENGTH = 128
WIDE = (FLOAT64, FLOAT32)
HARD_CASES = Path(__file__).resolve().parents[2] / "shared" / "hard-cases"
RIVALS = {
    "NumPy": rivals.numpy_function,
    "PyTorch": rivals.torch_function,
    "SLEEF": rivals.sleef_function,
    "glibc": rivals.libm_function,
}


def _ordinary(name: str, format: Format) -> list[Values]:
    return samples.ordinary(name, format, LENGTH, np.random.default_rng(0))


@functools.cache
def seconds_of(name: str, format: Format) -> dict[str, float]:
    """Ours, and that of each rival that has the function."""
    arguments = _ordinary(name, format)
    theirs = {library: call(name, format, arguments) for library, call in RIVALS.items()}
    return best_of_each({"samebits": with_out(getattr(sb, name), format, arguments), **theirs})


def ordinary_rows() -> Iterator[list[str]]:
    yield ["function", *(column for format in WIDE for column in (f"{format.name}, ns", *RIVALS))]
    for name in CATALOGUE:
        row = [name]
        for format in WIDE:
            seconds = seconds_of(name, format)
            ours = seconds["samebits"]
            row.append(f"{ours / LENGTH * 1e9:.2f}")
            row += [f"{ours / seconds[other]:.2f}" if other in seconds else "" for other in RIVALS]
        yield row


def _layout_ratios(format: Format) -> dict[str, float]:
    x, y = (format.array(argument).copy() for argument in _ordinary("pow", format))
    out, spaced, rows = np.empty_like(x), np.repeat(x, 2)[::2], x.reshape(-1, ROW_LENGTH)
    on_a_line = rivals.placed(out, 0)
    calls: dict[str, Callable[[Any], object]] = {
        "log": lambda library: library.log(x, out=out),
        "log of every second element": lambda library: library.log(spaced, out=out),
        "pow with a number as the exponent": lambda library: library.power(x, 1.3, out=out),
        "atan2 with a broadcast row": lambda library: library.atan2(rows, y[:ROW_LENGTH]),
        "multiply by a number": lambda library: library.multiply(x, 1.3, out=out),
        "add, where out starts on a cache line": lambda library: library.add(x, y, out=on_a_line),
    }
    ratios = {}
    for label, call in calls.items():
        ours, theirs = best_seconds([functools.partial(call, library) for library in (sb, np)])
        ratios[label] = ours / theirs
    return ratios


def layout_rows() -> Iterator[list[str]]:
    formats = (*WIDE, FLOAT16)
    yield ["time over NumPy's", *(format.name for format in formats)]
    columns = [_layout_ratios(format) for format in formats]
    for label in columns[0]:
        yield [label, *(f"{column[label]:.2f}" for column in columns)]


def _slowest_special(name: str, format: Format) -> str:
    usual = _ordinary(name, format)
    kinds: dict[str, Any] = {
        "zeros": 0,
        "ones": 1,
        "integers": np.random.default_rng(0).integers(1, 10, LENGTH),
        "NaN": math.nan,
        "inf": math.inf,
        "-inf": -math.inf,
        "tiny": math.ldexp(1.3, format.min_exponent + 20),
        "1000.3": 1000.3,
        "-1000.3": -1000.3,
    }
    filled = [[format.near(np.broadcast_to(v, LENGTH))] * len(usual) for v in kinds.values()]
    base, *times = best_seconds([with_out(getattr(sb, name), format, a) for a in (usual, *filled)])
    slowest, kind = max(zip(times, kinds, strict=True))
    return f"{slowest / base:.2f} ({kind})"


def _hard_microseconds(name: str) -> str:
    """The slower of our own hard cases and, where they are at hand, the published ones."""
    path = HARD_CASES / f"{name}.float64.npy"
    if CATALOGUE[name].evidence is Evidence.EXACT and not path.exists():
        return ""
    sets = [np.array(hardest_arguments(name)).T]
    if path.exists():
        sets.append(np.load(path).reshape(-1, arity(name)))
    chosen = [np.random.default_rng(0).choice(cases, HARD_LENGTH).T for cases in sets]
    times = best_seconds([with_out(getattr(sb, name), FLOAT64, list(c)) for c in chosen], rounds=5)
    return f"{max(times) / HARD_LENGTH * 1e6:.2f}"


def special_rows() -> Iterator[list[str]]:
    yield [
        "function",
        *(f"{f.name}: slowest special array, over ordinary" for f in WIDE),
        "hard cases, µs",
    ]
    for name in CATALOGUE:
        yield [name, *(_slowest_special(name, format) for format in WIDE), _hard_microseconds(name)]
