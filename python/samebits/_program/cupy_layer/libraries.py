"""Reports the calls that still reach NVIDIA's libraries, whose bits depend on the GPU."""

import functools
import importlib
import inspect
import re
from types import ModuleType

from .. import watch
from ..numpy_layer import stand_ins
from ..numpy_layer.gaps import guard
from ..numpy_layer.probes import hook_when_imported
from ..numpy_layer.routes import Function
from . import gaps

_BINDINGS = "cupy_backends.cuda.libs"
_LIBRARIES = ("cublas", "curand", "cusolver", "cusparse", "cusparselt", "cutensor")

# These manage handles, descriptors and versions. `getrf` and the like have no capital.
_BOOKKEEPING = re.compile(r"_|(create|destroy|check|available)|(get|set|is)[A-Z_]|.*_bufferSize")

# Compiled code that calls the bindings directly, or has kernels of its own.
_WRAPPERS = ("cupy.cuda.cub", "cupyx.cusolver", "cupyx.cutensor")

_FFT_PLANS = ("Plan1d", "PlanNd", "XtPlanNd")
_NCCL_REDUCTIONS = ("allReduce", "reduce", "reduceScatter")


def _functions(module: ModuleType) -> list[str]:
    names = (name for name, value in vars(module).items() if inspect.isroutine(value))
    return [name for name in names if not _BOOKKEEPING.match(name)]


def _guard_bindings(module: ModuleType) -> None:
    for name in _functions(module):
        guard(f"cupy.cuda{module.__name__.removeprefix(_BINDINGS)}.{name}", module, name)


def _watch_wrappers(module: ModuleType) -> None:
    for name in _functions(module):
        stand_ins.replace(
            module, name, functools.partial(gaps.watched, f"{module.__name__}.{name}")
        )


def _guard_plans(cufft: ModuleType) -> None:
    for name in _FFT_PLANS:
        guard(f"cupy.cuda.cufft.{name}.fft", getattr(cufft, name), "fft")


def _guard_reductions(nccl: ModuleType) -> None:
    for name in _NCCL_REDUCTIONS:
        guard(f"cupy.cuda.nccl.{name}", nccl.NcclCommunicator, name)


def _import_bindings(original: Function, name: str) -> ModuleType:
    """They take some functions through ctypes, which would count as a use of each."""
    with watch.allow():
        module: ModuleType = original(name)
    return module


def install() -> None:
    stand_ins.replace(importlib.import_module(_BINDINGS), "__getattr__", _import_bindings)
    for library in _LIBRARIES:
        hook_when_imported(f"{_BINDINGS}.{library}", _guard_bindings)
    for name in _WRAPPERS:
        hook_when_imported(name, _watch_wrappers)
    hook_when_imported("cupy.cuda.cufft", _guard_plans)
    hook_when_imported(f"{_BINDINGS}.nccl", _guard_reductions)
