"""Has CuPy compile every kernel with our functions and IEEE 754's arithmetic, and reads the PTX.

CuPy's cache keeps no PTX. So only kernels without faults go there, under keys of their own.
"""

import contextlib
import inspect
import re
import threading
from collections.abc import Iterator
from typing import Any

from cupy.cuda import compiler

from ..._linking import get_nvrtc_options
from ..numpy_layer import stand_ins
from ..numpy_layer.routes import Function
from . import preamble, ptx

_LOOSENING = re.compile(r"--?(ftz|fmad|prec-div|prec-sqrt|use_fast_math)\b")
_OLD_DIALECT = re.compile(r"^--?std=c\+\+(11|14)$")  # which lacks our hexadecimal constants
_STRICT = ("--ftz=false", "--fmad=false", "--prec-div=true", "--prec-sqrt=true")
_OURS = "-DSB_CUPY_RULES=1"  # among the options. Raise it when a kernel that passed no longer would


class _Thread(threading.local):
    ptx = ""  # of the last program that it compiled
    takes_faults = False
    remarks: list[str] | None = None


_thread = _Thread()

# By the id of each known module. The module is kept, so that the id stays its own.
_remarks: dict[int, tuple[Any, str]] = {}


class _FaultError(Exception):
    """Comes before CuPy can store the kernel."""


def put_remark(module: Any, remark: str) -> None:
    _remarks[id(module)] = module, remark


def remark_on(module: Any) -> str:
    """Why its kernels are gaps. It is empty if they are not."""
    return _remarks.get(id(module), (None, "it was loaded as a binary"))[1]


@contextlib.contextmanager
def collecting_remarks() -> Iterator[list[str]]:
    """On the modules with faults that this thread compiles meanwhile."""
    outer, _thread.remarks = _thread.remarks, []
    try:
        yield _thread.remarks
    finally:
        _thread.remarks = outer


def _compile_program(original: Function, program: Any, /, *args: Any, **kwargs: Any) -> Any:
    result = original(program, *args, **kwargs)
    if program.method != "lto":
        _thread.ptx = compiler.nvrtc.getPTX(program.ptr).decode(errors="replace")
    return result


def _compile(original: Function, source: str, options: Any = (), *args: Any, **kwargs: Any) -> Any:
    if _OURS not in options:
        return original(source, options, *args, **kwargs)
    options = (*(option for option in options if not _LOOSENING.match(option)), *_STRICT)
    result = original(source, options, *args, **kwargs)
    if preamble.marks(_thread.ptx):
        newer = (_OLD_DIALECT.sub("--std=c++17", option) for option in options)
        result = original(source, (*newer, preamble.WITH_MATH), *args, **kwargs)
    if _remark() and not _thread.takes_faults:
        raise _FaultError
    return result


def _remark() -> str:
    if lacking := preamble.marks(_thread.ptx):
        return f"it calls {', '.join(lacking)}, which samebits lacks"
    faults = ptx.faults(_thread.ptx)
    return f"its PTX has {', '.join(faults)}" if faults else ""


def _load(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    call = inspect.signature(original).bind(*args, **kwargs)
    call.apply_defaults()
    given = call.arguments
    if given["to_ltoir"]:  # a callback for cuFFT, which is a gap
        return original(**given)
    if given["backend"] != "nvrtc":
        module, remark = original(**given), f"{given['backend']} compiled it"
    else:
        paths = (option for option in get_nvrtc_options() if not option.startswith("--std"))
        given["source"] = preamble.prepared(given["source"])
        given["options"] = (*given["options"], *paths, _OURS)
        try:
            module, remark = original(**given), ""
        except _FaultError:
            _thread.takes_faults, remark = True, _remark()
            try:
                module = original(**given | {"cache_in_memory": True})
            finally:
                _thread.takes_faults = False
    put_remark(module, remark)
    if remark and _thread.remarks is not None:
        _thread.remarks.append(remark)
    return module


def install() -> None:
    stand_ins.replace(compiler._NVRTCProgram, "compile", _compile_program)
    stand_ins.replace(compiler, "_compile_using_nvrtc_no_warning", _compile)
    stand_ins.replace(compiler, "_compile_with_cache_cuda", _load)
