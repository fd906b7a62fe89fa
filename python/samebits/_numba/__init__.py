"""Lets code that Numba compiles call samebits.

The compiled code calls the public C functions by name. So it can be cached, and the cache outlives
an upgrade of samebits.
"""


def register() -> None:
    """Numba's entry point, which it calls before it first compiles or loads a function."""
    from llvmlite.binding import load_library_permanently

    from .. import _cpu
    from .._resources import library
    from . import elementwise, reductions

    load_library_permanently(str(library()))
    elementwise.register()
    reductions.register()
    _cpu.core()  # applies the settings in the environment
