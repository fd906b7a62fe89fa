"""Compiles the kernels with NVRTC, which needs no GPU."""

import functools
import importlib
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._resources import installed

FLAGS = ("--std=c++17",)
INSTALL = "in a checkout of samebits, run pip install '.[cuda]', or '.[cuda12]' for CUDA 12"
USE_CUDA_12 = (
    "run pip uninstall cupy-cuda13x, and then in a checkout of samebits, pip install '.[cuda12]'"
)
_OLDEST_CAPABILITY = 70


class UnavailableError(RuntimeError):
    """Something that work on a GPU needs is missing. The message says what."""


class Source(NamedTuple):
    """A file of kernels/, and the macros that specialise it."""

    file: str
    macros: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, file: str, macros: Mapping[str, object]) -> "Source":
        return cls(file, tuple((name, str(value)) for name, value in macros.items()))

    def with_macros(self, macros: Mapping[str, object]) -> "Source":
        return self.of(self.file, {**dict(self.macros), **macros})

    @property
    def text(self) -> bytes:
        return (installed("kernels") / self.file).read_bytes()

    @property
    def options(self) -> list[str]:
        return [
            *FLAGS,
            f"-I{installed('include')}",
            f"-I{installed('kernels')}",
            *(f"-D{name}={value}" for name, value in self.macros),
        ]


class Compiled(NamedTuple):
    ptx: bytes
    cubin: bytes  # empty for a virtual architecture
    log: str


def _nvrtc() -> Any:
    try:
        from cuda.bindings import nvrtc
    except ImportError as error:
        raise UnavailableError(f"NVRTC is missing: {INSTALL}") from error
    try:
        nvrtc.nvrtcVersion()
    except (OSError, RuntimeError) as error:
        bindings = importlib.import_module("cuda.bindings").__version__
        raise UnavailableError(
            f"cuda-bindings {bindings} finds no NVRTC {bindings.partition('.')[0]}: {INSTALL}"
        ) from error
    return nvrtc


def _call(function: str, *arguments: object) -> Any:
    status, *values = getattr(_nvrtc(), function)(*arguments)
    if status:
        raise RuntimeError(f"{function} failed with {status.name}")
    return values[0] if len(values) == 1 else values


@functools.cache
def version() -> str:
    """Such as 13.0.88. Only the PTX that it writes tells the last number."""
    newest = max(_call("nvrtcGetSupportedArchs"))
    ptx = _compile(b"", "empty.cu", [f"-arch=compute_{newest}"]).ptx.decode()
    found = re.search(r", V(\d[\d.]*)", ptx)
    return found[1] if found else ".".join(map(str, _call("nvrtcVersion")))


def major_version() -> int:
    return int(_call("nvrtcVersion")[0])


def target_for(capability: int) -> str:
    """The device's own architecture; for a newer card than NVRTC knows, the newest PTX."""
    if capability < _OLDEST_CAPABILITY:
        raise UnavailableError(
            f"this GPU is an sm_{capability}, but sm_{_OLDEST_CAPABILITY} or later is needed"
        )
    known = _call("nvrtcGetSupportedArchs")
    if capability < min(known):
        raise UnavailableError(
            f"this GPU is an sm_{capability}, which NVRTC {major_version()} does not compile for: "
            f"{USE_CUDA_12}"
        )
    if capability in known:
        return f"sm_{capability}"
    return f"compute_{max(arch for arch in known if arch < capability)}"


def _output(program: object, kind: str) -> bytes:
    content = bytearray(_call(f"nvrtcGet{kind}Size", program))
    if content:
        _call(f"nvrtcGet{kind}", program, content)
    return bytes(content)


def _compile(text: bytes, file: str, options: Sequence[str]) -> Compiled:
    program = _call("nvrtcCreateProgram", text, os.fsencode(file), 0, [], [])
    try:
        (status,) = _nvrtc().nvrtcCompileProgram(
            program, len(options), [*map(os.fsencode, options)]
        )
        log = _output(program, "ProgramLog").rstrip(b"\0").decode(errors="replace")
        if status:
            raise RuntimeError(f"NVRTC could not compile {file} with {shlex.join(options)}:\n{log}")
        return Compiled(_output(program, "PTX").rstrip(b"\0"), _output(program, "CUBIN"), log)
    finally:
        _call("nvrtcDestroyProgram", program)


def compile_source(source: Source, target: str, extra_options: Sequence[str] = ()) -> Compiled:
    return _compile(source.text, source.file, [f"-arch={target}", *source.options, *extra_options])
