"""One value at a time, from C: our three routes beside the system's libm."""

import ctypes
import ctypes.util
import functools
import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import samebits as sb
from conformance import samples
from conformance.catalogue import CATALOGUE, arity
from conformance.formats import Format

from .functions import LENGTH, WIDE
from .timing import best_seconds

ROUTES = ("libsamebits-libm", "libsamebits", "inline.h")


def _loops(name: str, route: str | None) -> ctypes.CDLL:
    """Without a route, the system's."""
    c_names = [f"-DFUNCTION={name}", f"-DFLOAT_FUNCTION={name}f"]
    sb_names = [f"-DFUNCTION=sb_{name}_f64", f"-DFLOAT_FUNCTION=sb_{name}_f32"]
    options = {
        None: [*c_names, "-lm"],
        "libsamebits-libm": [*c_names, "-lsamebits-libm"],
        "libsamebits": [*sb_names, "-include", "samebits.h", "-lsamebits"],
        "inline.h": [*sb_names, "-include", "samebits/inline.h"],
    }[route]
    libraries = sb.get_library_dir()
    paths = [f"-I{sb.get_include()}", f"-L{libraries}", f"-Wl,-rpath,{libraries}"]
    command = [os.environ.get("CC", "cc"), "-O2", "-fno-builtin", "-shared", "-fPIC", *paths]
    with tempfile.TemporaryDirectory() as folder:
        library, source = Path(folder) / "loop.so", Path(__file__).with_name("libm_loop.c")
        arguments = [f"-DARITY={arity(name)}", str(source), "-o", str(library), *options]
        subprocess.run([*command, *arguments], check=True)
        # Without this, the libm that Python has already loaded would answer for ours.
        return ctypes.CDLL(str(library), getattr(os, "RTLD_DEEPBIND", 0))


def _seconds(name: str, format: Format, loops: list[ctypes.CDLL]) -> list[float]:
    inputs = format.array(samples.ordinary(name, format, LENGTH, np.random.default_rng(0)))
    arguments = ctypes.c_size_t(LENGTH), inputs.ctypes, np.empty(LENGTH, format.dtype).ctypes
    return best_seconds([functools.partial(loop[format.name], *arguments) for loop in loops])


def rows() -> Iterator[list[str]]:
    yield ["function", *(column for f in WIDE for column in (f"{f.name}: libm, ns", *ROUTES))]
    system = ctypes.CDLL(ctypes.util.find_library("m"))
    table = []
    for name in filter(functools.partial(hasattr, system), CATALOGUE):
        loops = [_loops(name, route) for route in (None, *ROUTES)]
        figures = []
        for format in WIDE:
            rival, *ours = _seconds(name, format, loops)
            figures += [rival / LENGTH * 1e9, *(seconds / rival for seconds in ours)]
        table.append(figures)
        yield [name, *(f"{figure:.2f}" for figure in figures)]
    means = map(statistics.geometric_mean, zip(*table, strict=True))
    yield ["geometric mean", *(f"{mean:.2f}" for mean in means)]
