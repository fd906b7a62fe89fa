"""Gives a program's CuPy the bits that its NumPy has, and reports what it cannot cover.

CuPy's formulas often depart from NumPy's, so few of them are kept. A call goes to samebits's own
kernels where the NumPy layer's does, or else takes NumPy's steps: on the GPU if they can run there,
and on the host if not. The program's own kernels are compiled anew, and their PTX is read.
"""

from . import compiler, functions, indexing, kernels, libraries, methods, random, ufuncs


def install() -> None:
    """Once in a process, and for good. It does not touch a GPU."""
    for part in (compiler, kernels, ufuncs, methods, indexing, functions, random, libraries):
        part.install()
