"""The simulator of PTX, which is the C++ in this folder. These structs are program.hpp's."""

import ctypes
import functools
import hashlib
import itertools
import threading
from pathlib import Path
from typing import NamedTuple

from samebits import _cpu

from .. import host_builds

WARP_LANES = 32
VARIABLE_BITS = 20
MOST_OPERANDS = 9
SPACES = ("generic", "global", "const", "param", "shared", "local")
ROUNDINGS = ("rn", "rz", "rm", "rp")
ORDERS = ("forward", "backward", "shuffled")

_HERE = Path(__file__).parent
_OPTIONS = ("-O2", "-fno-strict-aliasing", "-fwrapv", "-frounding-math", "-fno-math-errno")
_FASTER = ("-mavx2", "-mfma", "-mbmi")  # where the CPU has them
_one_launch = threading.Lock()


def _fields(ctype, names):
    return [(name, ctype) for name in names.split()]


class Launch(ctypes.Structure):
    _fields_ = (
        *_fields(ctypes.c_void_p, "code constants variables statics parameters"),
        *_fields(ctypes.c_uint32, "variable_count registers shared_bytes local_bytes entry"),
        *_fields(ctypes.c_uint32 * 3, "grid block"),
        *_fields(ctypes.c_uint32, "order seed"),
    )


class _Outcome(ctypes.Structure):
    _fields_ = (
        ("fault", ctypes.c_char_p),
        ("touched", ctypes.POINTER(ctypes.c_uint64)),
        *_fields(ctypes.c_uint32, "line block warp"),
    )


class Fault(NamedTuple):
    reason: str
    line: int
    block: int
    warp: int


@functools.cache
def library():
    files = sorted(_HERE.glob("*.[ch]pp"))
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
    includes = "".join(f'#include "{file.name}"\n' for file in files)
    options = _OPTIONS + _FASTER * ("avx2" in _cpu.available_isas())
    built = host_builds.library(f"// {digest}\n{includes}", *options, folder=_HERE)
    word = ctypes.c_uint64
    built.run.restype = _Outcome
    built.opcode.restype = ctypes.c_char_p
    built.add_allocation.argtypes = (word, word)
    built.remove_allocation.argtypes = built.allocation_at.argtypes = (word,)
    built.allocation_at.restype = word
    return built


@functools.cache
def opcodes():
    """The number of each."""
    known = itertools.takewhile(bool, map(library().opcode, itertools.count()))
    return {opcode.decode(): number for number, opcode in enumerate(known)}


def run(launch):
    """Returns the fault or None, and the starts of the allocations that the kernel touched."""
    with _one_launch:
        outcome = library().run(ctypes.byref(launch))
        reason, place = outcome.fault, (outcome.line, outcome.block, outcome.warp)
        touched = itertools.takewhile(bool, map(outcome.touched.__getitem__, itertools.count()))
        return reason and Fault(reason.decode(), *place), list(touched)
