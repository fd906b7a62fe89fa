"""samebits.ffi and samebits.lib: the public C API, in the copy of the library that Python uses.

Unlike those of _core, the functions here are C pointers, which SciPy and Numba accept.
"""

from pathlib import Path
from typing import Any

import cffi

from . import _cpu
from ._resources import library

ffi: Any = cffi.FFI()
ffi.cdef(Path(__file__).with_suffix(".cdef").read_text(encoding="utf-8"))
# Loading the core also applies the settings in the environment.
ffi.cdef(f"#define SB_VERSION_NUMBER {_cpu.core()[1].SB_VERSION_NUMBER}")
lib: Any = ffi.dlopen(str(library()))
