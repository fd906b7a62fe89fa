"""Finds a LAPACK whose bits are the same on every machine: NumPy's, on our BLAS and our libm.

`samebits run` has made that of NumPy's own library. Elsewhere it must stay as it is, since the
program may use NumPy outside the block. So a second copy is loaded, and changed in the same way.
"""

import ctypes
import functools
import os
import platform
import sys
from pathlib import Path

from numpy.linalg import _umath_linalg

from .... import _numpy, _resources
from ...._locks import no_fork
from ... import watch
from ...numpy_layer import blas
from ...numpy_layer.libraries import Library, home_of
from ..context import UnsupportedError


def _symbol(routine: str) -> str:
    return f"{blas.PREFIX}{routine}_64_"


def _private_copy(original: Path) -> Path:
    """It is a file in memory, which stays open so that no other file gets its path."""
    with open(os.memfd_create(original.name), "wb", closefd=False) as file:
        file.write(original.read_bytes())
        path = Path(f"/proc/self/fd/{file.fileno()}")
    # It must call its own routines, even if NumPy's library was loaded globally.
    copy = ctypes.CDLL(str(path), os.RTLD_DEEPBIND)
    if stop_threads := getattr(copy, "blas_thread_shutdown_", None):  # which our BLAS never uses
        stop_threads()

    ctypes.CDLL(str(libm_path := _resources.library("samebits-libm")))
    libm = Library(libm_path)
    for name, slot in Library(path).imports(set(libm.exports()).__contains__):
        _numpy.write_slot(slot, libm.address_of(name) or 0)
    return path


def _load() -> Library:
    in_a_run = watch.settings.report is not None
    if not in_a_run and (sys.platform, platform.machine()) != ("linux", "x86_64"):
        raise OSError("outside `samebits run`, it needs Linux on x86-64")
    if not (path := home_of(_symbol("dgemm"), Path(_umath_linalg.__file__))):
        raise OSError(f"this NumPy has none that samebits can serve. {blas.ADVICE}")
    path = path if in_a_run else _private_copy(path)
    if obstacle := blas.obstacle_in(path):
        raise OSError(f"{obstacle}. {blas.ADVICE}")
    return Library(path)


@functools.cache
def _library_or_obstacle() -> Library | str:
    try:
        return _load()
    except (OSError, ValueError) as error:
        return str(error)


def address_of(routine: str) -> int:
    """Of a routine of LAPACK or the BLAS, with Fortran's interface and 64-bit integers."""
    with no_fork:  # and no other thread, which would load a copy too
        library = _library_or_obstacle()
    if isinstance(library, str):
        raise UnsupportedError(f"(it needs LAPACK, but {library})")
    if not (address := library.address_of(_symbol(routine))):
        raise UnsupportedError(f"(it needs {routine}, which NumPy's LAPACK lacks)")
    return address
