"""Runs a program's NumPy and SciPy on samebits, and reports what it cannot cover.

Nothing of NumPy is rebound: the loops of its ufuncs, its method tables and the code of its Python
functions change in place. So every spelling of an operation is caught, wherever it was imported.
"""

import importlib

from ..watch import settings
from . import einsum, probes, products, scalars, sorting, statistics, sums, ufuncs


def _install_for(library: str, name: str) -> None:
    probes.hook_when_imported(
        library, lambda module: importlib.import_module(f".for_{name}", __name__).install(module)
    )


def install() -> None:
    """Once in a process, and for good."""
    try:
        for part in (ufuncs, sums, statistics, products, einsum, sorting):
            part.install()
        if not settings.observe:
            scalars.install()
    except Exception as error:
        raise RuntimeError(probes.refusal("numpy", error)) from error
    _install_for("numpy.fft", "fft")
    _install_for("scipy", "scipy")
    if not settings.observe:  # CuPy's layer is built on this one
        probes.hook_when_imported(
            "cupy", lambda _: importlib.import_module("..cupy_layer", __name__).install()
        )
