"""Reports CuPy's own floating-point work."""

from collections.abc import Iterable
from types import FrameType
from typing import Any

from ..numpy_layer.gaps import library_frames, module_of, report
from ..numpy_layer.routes import Function
from .values import inexact_dtype

# These have formulas of their own. So they depart from NumPy and SciPy even by covered steps.
_OWN_FORMULAS = ("cupyx.", "cupy._functional.vectorize", "cupy.lib._routines_poly")
# These only pass on the program's calls.
_MESSENGERS = ("cupyx._gufunc", "cupyx._scatter", "cupyx.jit", "cupyx.profiler", "cupyx.time")


def _has_own_formula(frame: FrameType) -> bool:
    module, is_back_end = module_of(frame), frame.f_code.co_name == "__ua_function__"
    return module.startswith(_OWN_FORMULAS) and not (module.startswith(_MESSENGERS) or is_back_end)


def report_own_formula(operation: str, operands: Iterable[Any]) -> None:
    """If this operation is a step of one, and is in floating point."""
    if (
        any(map(_has_own_formula, library_frames()))
        and (dtype := inexact_dtype(operands)) is not None
    ):
        report(operation, dtype)


def watched(operation: str, function: Function, /, *args: Any, **kwargs: Any) -> Any:
    """Reports a call in floating point. If only its result shows that, the report follows it."""
    before = inexact_dtype((*args, *kwargs.values()))
    if before is not None:
        report(operation, before)
    result = function(*args, **kwargs)
    if before is None and (after := inexact_dtype([result])) is not None:
        report(operation, after)
    return result
