"""Writes the C source of samebits._core, the cffi module that wraps private.h."""

import sys
from pathlib import Path

import cffi

header = Path(__file__).with_name("private.h").read_text(encoding="utf-8")
declarations = header.partition("/* cffi: begin */")[2].partition("/* cffi: end */")[0]

ffi = cffi.FFI()
ffi.cdef(declarations.replace("SB_API ", ""))
ffi.set_source("samebits._core", '#include "private.h"', compiler_verbose=False)
ffi.emit_c_code(sys.argv[1])
