"""Runs a program's NumPy and SciPy on samebits, and reports what it cannot cover, CuPy included.

Nothing is rebound: the loops of NumPy's ufuncs, its method tables and the code of its Python
functions change in place. So every spelling of an operation is caught, wherever it was imported.
"""

import importlib

import numpy as np

from ..imports import when_imported
from ..watch import settings
from . import einsum, products, scalars, sorting, statistics, sums, ufuncs


def _require_effect() -> None:
    """A later NumPy might go round what was replaced."""
    terms, ones = np.array([2.0**60, 1, -(2.0**60)]), np.ones(3)
    if not terms.sum() == terms.cumsum()[-1] == np.vecdot(terms, ones) == 1:
        raise RuntimeError(f"NumPy {np.__version__} does not call the replacements of its sums")


def _install_for(library: str) -> None:
    when_imported(
        library, lambda module: importlib.import_module(f".for_{library}", __name__).install(module)
    )


def install() -> None:
    """Once in a process, and for good."""
    for part in (ufuncs, sums, statistics, products, einsum, sorting):
        part.install()
    _install_for("scipy")
    if not settings.observe:
        scalars.install()
        _install_for("cupy")
        _require_effect()
