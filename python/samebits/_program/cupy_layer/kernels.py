"""Takes each call of a kernel that is no ufunc: the program's own, and CuPy's."""

# ruff: noqa: SIM905 (a literal would take a line for each name)

import functools
from typing import Any

import cupy

from ..numpy_layer import stand_ins
from ..numpy_layer.gaps import library_frames, module_of, report
from ..numpy_layer.routes import Function
from . import compiler, gaps, indexing, items, reduction_kernels
from .values import inexact_dtype

# How the names of kernels begin.
_CUPYS = ("cupy_", "cupyx_")
_OURS = "samebits_"

# These move items of one dtype, or count them. CuPy's other kernels are gaps in floating point.
_MOVERS = frozenset(
    f"cupy_{name}"
    for name in """
    all any choose choose_clip concatenate concatenate_same_size count_nonzero fill
    flatiter_getitem_slice flatiter_setitem_slice getitem_mask piecewise_kernel resize
    scatter_update_mask take take_scalar tri
    """.split()
)

_TEXTS = ("name", "preamble", "operation", "map_expr", "reduce_expr", "post_map_expr")

# By the texts of each kernel that had a fault, in any dtype. CuPy compiles equal kernels once.
_remarks: dict[tuple[str, ...], str] = {}


def _operation(kernel: Any) -> str:
    if kernel.name.startswith(_CUPYS):
        return f"cupy.{kernel.name.removeprefix('cupy_')}"
    return f"cupy.{type(kernel).__name__} {kernel.name!r}"


def _audited(original: Function, kernel: Any, /, *args: Any, **kwargs: Any) -> Any:
    """CuPy compiles within the call, so the report follows it."""
    gaps.report_own_formula(_operation(kernel), args)
    with compiler.collecting_remarks() as remarks:
        result = original(kernel, *args, **kwargs)
    texts = tuple(getattr(kernel, name, "") for name in _TEXTS)
    if remarks:
        _remarks[texts] = remarks[0]
    if texts in _remarks:
        _report(_operation(kernel), args, _remarks[texts])
    return result


def _report(operation: str, args: Any, remark: str) -> None:
    dtype = inexact_dtype(args)
    report(operation, "floating point" if dtype is None else dtype, remark)


def _call_cupys(original: Function, kernel: Any, /, *args: Any, **kwargs: Any) -> Any:
    if kernel.name in _MOVERS:
        return original(kernel, *args, **kwargs)
    return gaps.watched(_operation(kernel), functools.partial(original, kernel), *args, **kwargs)


def _call_elementwise(original: Function, kernel: Any, /, *args: Any, **kwargs: Any) -> Any:
    if kernel.name.startswith(_OURS):
        return original(kernel, *args, **kwargs)
    if kernel.name.startswith(_CUPYS):
        args = indexing.with_inputs_apart(kernel, args)
        if kernel.name == "cupy_scatter_update":
            return indexing.scatter(functools.partial(original, kernel), *args)
        return _call_cupys(original, kernel, *args, **kwargs)
    result = _audited(original, kernel, *args, **kwargs)
    outputs = args[kernel.nin :] or (result if isinstance(result, tuple) else (result,))
    with kwargs.get("stream") or cupy.cuda.get_current_stream():
        for parameter, output in zip(kernel.out_params, outputs, strict=False):
            if output is not None and not parameter.raw:
                items.settle_nans(output)
    return result


def _call_reduction(original: Function, kernel: Any, /, *args: Any, **kwargs: Any) -> Any:
    if kernel.name.startswith(_CUPYS):
        return _call_cupys(original, kernel, *args, **kwargs)
    if (result := reduction_kernels.summed(kernel, *args, **kwargs)) is not NotImplemented:
        return result
    result = _audited(original, kernel, *args, **kwargs)
    if reduction_kernels.depends_on_order(kernel, *args, **kwargs):
        _report(_operation(kernel), (result, *args), "its result depends on the order of its terms")
    return result


def _get_function(original: Function, module: Any, /, name: str) -> Any:
    """samebits loads its own kernels as binaries."""
    kernel = original(module, name)
    if any(module_of(frame).startswith("samebits._cuda") for frame in library_frames()):
        compiler.put_remark(kernel.kernel.module, "")
    return kernel


def _launch(
    original: Function, function: Any, /, grid: Any, block: Any, args: Any, *more: Any, **named: Any
) -> Any:
    """Where the calls of RawKernel and of cupyx.jit end."""
    gaps.report_own_formula("cupy.RawKernel", args)
    if remark := compiler.remark_on(function.module):
        _report("cupy.RawKernel", args, remark)
    return original(function, grid, block, args, *more, **named)


def _call_unfused(original: Function, fusion: Any, /, *args: Any) -> Any:
    """A fused kernel would be made of CuPy's formulas."""
    return fusion.func(*args)


def install() -> None:
    core = cupy._core
    stand_ins.replace(cupy.ElementwiseKernel, "__call__", _call_elementwise)
    stand_ins.replace(cupy.ReductionKernel, "__call__", _call_reduction)
    stand_ins.replace(core._reduction._SimpleReductionKernel, "__call__", _call_cupys)
    stand_ins.replace(cupy.RawModule, "get_function", _get_function)
    stand_ins.replace(cupy.cuda.Function, "__call__", _launch)
    for kind in (core.fusion.Fusion, core.new_fusion.Fusion):
        stand_ins.replace(kind, "__call__", _call_unfused)
