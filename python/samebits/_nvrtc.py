"""Compiles the kernels with NVRTC, which needs no GPU."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ._resources import installed

FLAGS = ("--std=c++17",)


class UnavailableError(RuntimeError):
    """Something that work on a GPU needs is missing. The message says what."""


class Source(NamedTuple):
    """A file of kernels/, and the macros that specialise it."""

    file: str
    macros: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, file: str, macros: Mapping[str, object]) -> "Source":
        return cls(file, tuple((name, str(value)) for name, value in macros.items()))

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

        nvrtc.nvrtcVersion()
    except (ImportError, RuntimeError) as error:
        raise UnavailableError("NVRTC is missing: pip install 'samebits[cuda]'") from error
    return nvrtc


def _call(function: str, *arguments: object) -> Any:
    status, *values = getattr(_nvrtc(), function)(*arguments)
    if status:
        raise RuntimeError(f"{function} failed with {status.name}")
    return values[0] if len(values) == 1 else values


def version() -> str:
    return ".".join(map(str, _call("nvrtcVersion")))


def target_for(capability: int) -> str:
    """The device's own architecture; for a newer card than NVRTC knows, the newest PTX."""
    known = _call("nvrtcGetSupportedArchs")
    if capability < min(known):
        raise UnavailableError(f"NVRTC {version()} cannot compile for an sm_{capability} GPU")
    if capability in known:
        return f"sm_{capability}"
    return f"compute_{max(arch for arch in known if arch < capability)}"


def _output(program: object, kind: str) -> bytes:
    content = bytearray(_call(f"nvrtcGet{kind}Size", program))
    if content:
        _call(f"nvrtcGet{kind}", program, content)
    return bytes(content)


def compile_source(source: Source, target: str, extra_options: Sequence[str] = ()) -> Compiled:
    text = (installed("kernels") / source.file).read_bytes()
    options = [o.encode() for o in (f"-arch={target}", *source.options, *extra_options)]
    program = _call("nvrtcCreateProgram", text, source.file.encode(), 0, [], [])
    try:
        (status,) = _nvrtc().nvrtcCompileProgram(program, len(options), options)
        log = _output(program, "ProgramLog").rstrip(b"\0").decode(errors="replace")
        if status:
            raise RuntimeError(f"NVRTC could not compile {source.file} for {target}:\n{log}")
        return Compiled(_output(program, "PTX").rstrip(b"\0"), _output(program, "CUBIN"), log)
    finally:
        _call("nvrtcDestroyProgram", program)
