"""Elementwise functions, through the public API, with `out=`."""

import ctypes
import ctypes.util
import functools
import math
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy.special

import samebits as sb
from conformance import samples
from conformance.catalogue import CATALOGUE, Evidence, arity
from conformance.elementwise_vectors import hardest_arguments
from conformance.formats import FLOAT32, FLOAT64, Format, Values

from .timing import best_seconds

LENGTH = 16_384
HARD_LENGTH = 2048
WIDE = (FLOAT64, FLOAT32)
HARD_CASES = Path(__file__).resolve().parents[2] / "shared" / "hard-cases"
SCIPY_NAMES = {"sigmoid": "expit", "lgamma": "gammaln", "tgamma": "gamma"}

Call = Callable[[], object]


def _call(function: Callable[..., Any], format: Format, arguments: Sequence[Values]) -> Call:
    arrays = [format.array(argument).copy() for argument in arguments]
    return functools.partial(function, *arrays, out=np.empty_like(arrays[0]))


def _rival(name: str) -> Any:
    found = getattr(np, name, None) or getattr(scipy.special, SCIPY_NAMES.get(name, name), None)
    return found if isinstance(found, np.ufunc) else None


@functools.cache
def _libm_loops(name: str) -> ctypes.CDLL | None:
    if not hasattr(ctypes.CDLL(ctypes.util.find_library("m")), name):
        return None
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder) / "loop.so", Path(__file__).with_name("libm_loop.c")
        macros = [f"-DFUNCTION={name}", f"-DFLOAT_FUNCTION={name}f", f"-DARITY={arity(name)}"]
        command = [os.environ.get("CC", "cc"), "-O2", "-fno-builtin", "-shared", "-fPIC", *macros]
        subprocess.run([*command, source, "-o", library, "-lm"], check=True)
        return ctypes.CDLL(str(library))


def _libm_call(name: str, format: Format, arguments: Sequence[Values]) -> Call | None:
    loops = _libm_loops(name)
    if loops is None:
        return None
    inputs, out = format.array(arguments), np.empty(LENGTH, format.dtype)
    return functools.partial(loops[format.name], ctypes.c_size_t(LENGTH), inputs.ctypes, out.ctypes)


def _ordinary(name: str, format: Format) -> list[Values]:
    return samples.ordinary(name, format, LENGTH, np.random.default_rng(0))


def ordinary_rows() -> Iterator[list[str]]:
    columns = ("ns", "over NumPy or SciPy", "over libm")
    yield ["function", *(f"{format.name} {column}" for format in WIDE for column in columns)]
    for name in CATALOGUE:
        row = [name]
        for format in WIDE:
            arguments, rival = _ordinary(name, format), _rival(name)
            others = [
                rival and _call(rival, format, arguments),
                _libm_call(name, format, arguments),
            ]
            ours, *times = best_seconds(
                [_call(getattr(sb, name), format, arguments), *filter(None, others)]
            )
            row.append(f"{ours / LENGTH * 1e9:.2f}")
            row += [f"{ours / times.pop(0):.2f}" if other else "" for other in others]
        yield row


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
    base, *times = best_seconds([_call(getattr(sb, name), format, a) for a in (usual, *filled)])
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
    times = best_seconds([_call(getattr(sb, name), FLOAT64, list(c)) for c in chosen], rounds=5)
    return f"{max(times) / HARD_LENGTH * 1e6:.2f}"


def special_rows() -> Iterator[list[str]]:
    yield [
        "function",
        *(f"{f.name}: slowest special array, over ordinary" for f in WIDE),
        "hard cases, µs",
    ]
    for name in CATALOGUE:
        yield [name, *(_slowest_special(name, format) for format in WIDE), _hard_microseconds(name)]
