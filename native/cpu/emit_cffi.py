"""Writes the C source of samebits._core: the cffi module for what the headers here mark for it."""

import re
import sys
from pathlib import Path

import cffi

MARKED = re.compile(r"/\* cffi: begin \*/(.*)/\* cffi: end \*/", re.DOTALL)

ffi, includes = cffi.FFI(), ""
for header in sorted(Path(__file__).parent.glob("*.h")):
    if declarations := MARKED.search(header.read_text(encoding="utf-8")):
        ffi.cdef(declarations[1].replace("SB_API ", ""))
        includes += f'#include "{header.name}"\n'
ffi.set_source("samebits._core", includes, compiler_verbose=False)
ffi.emit_c_code(sys.argv[1])
