"""Checks the arguments of our launches. CuPy does not, and the driver sees only pointers."""

import sys

import numpy as np

from . import driver
from .errors import KernelError


def _given(argument):
    if argument is None or isinstance(argument, sys.modules["cupy"].ndarray):
        return "word", 8
    if isinstance(argument, np.ndarray | np.generic) and argument.size == 1:
        return {"V": "struct", "f": "float"}.get(argument.dtype.kind, "word"), argument.itemsize
    raise KernelError(f"CuPy would guess how to pass a {type(argument).__name__}")


def _taken(parameter):
    """PTX does not tell pointers from integers."""
    scalar_kind = "float" if parameter.kind == "f" else "word"
    return "struct" if parameter.length else scalar_kind, parameter.size


def checking(get_kernel):
    """Wraps Gpu.kernel."""

    def get_checked_kernel(gpu, source, name):
        kernel = get_kernel(gpu, source, name)
        module, _ = driver.functions[kernel.kernel.ptr]
        taken = list(map(_taken, module.kernels[name].parameters.values()))

        def launch(grid, block, arguments):
            if (given := list(map(_given, arguments))) != taken:
                raise KernelError(f"{name} takes {taken}, not {given}")
            kernel(grid, block, arguments)

        return launch

    return get_checked_kernel
