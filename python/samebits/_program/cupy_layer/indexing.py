"""Mends the copies and assignments in which CuPy races, or loses the sign of a zero."""

import functools
from typing import Any

import cupy
import numpy as np

from ..numpy_layer import stand_ins
from ..numpy_layer.gaps import report
from ..numpy_layer.routes import Function
from .values import Array, inexact_dtype, is_negative_zero

_READS_WHAT_IT_WROTE = (
    "the values are a view of the array, and NumPy would read what it has just written"
)

# The first launch finds the last position of each index. In the second only that one writes.
_SCATTER = cupy.ElementwiseKernel(
    "T value, S index, int64 positions, int64 inner, int64 length, bool writes",
    "raw uint64 last, raw T a",
    """
    const long long rest = index % length, place = rest < 0 ? rest + length : rest;
    const unsigned long long position = i / inner % positions, outer = i / inner / positions;
    if (writes && last[place] == position)
        a[(outer * length + place) * inner + i % inner] = value;
    if (!writes && outer == 0 && i % inner == 0)
        atomicMax(&last[place], position)
    """,
    "samebits_scatter",
)


def scatter(
    original: Function,
    values: Array,
    indices: Array,
    positions: int,
    inner: int,
    length: int,
    a: Array,
) -> None:
    """For CuPy's kernel of `a[indices] = values`. If an index repeats, NumPy keeps its last."""
    if positions == 1 or not any(values.strides):
        original(values, indices, positions, inner, length, a)
        return
    last = cupy.zeros(length, np.uint64)
    for writes in (False, True):
        _SCATTER(values, indices, positions, inner, length, writes, last, a)


def _apart_from(target: Array, value: Array) -> Array:
    """CuPy may copy by cudaMemcpy, or by a kernel with indices. Neither allows for an overlap."""
    is_same = (target.data.ptr, target.shape, target.strides) == (
        value.data.ptr,
        value.shape,
        value.strides,
    )
    return value if is_same else value.copy()


def _overlaps(a: Array, value: Any) -> bool:
    return isinstance(value, cupy.ndarray) and cupy.may_share_memory(a, value)


def with_inputs_apart(kernel: Any, args: tuple[Any, ...]) -> tuple[Any, ...]:
    """The arguments of one of CuPy's ElementwiseKernels. Only its ufuncs allow for an overlap."""
    inputs, outputs = args[: kernel.nin], args[kernel.nin :]
    targets = [output for output in outputs if isinstance(output, cupy.ndarray)]
    return *(x.copy() if any(_overlaps(a, x) for a in targets) else x for x in inputs), *outputs


def _set_items(original: Function, a: Array, index: Any, value: Any) -> None:
    original(a, index, _apart_from(a[index], value) if _overlaps(a, value) else value)


def _concatenate(original: Function, parts: Any, axis: int, out: Any = None, *args: Any) -> Any:
    parts = list(parts)
    if isinstance(out, cupy.ndarray) and any(_overlaps(out, part) for part in parts):
        report("cupy.concatenate", out.dtype, _READS_WHAT_IT_WROTE)
    return original(parts, axis, out, *args)


def _set_flat_items(original: Function, items: Any, index: Any, value: Any) -> None:
    if _overlaps(items.base, value) and value.size > 1:
        report("cupy.flatiter.__setitem__", value.dtype, _READS_WHAT_IT_WROTE)
    original(items, index, value)


def _copy_to(original: Function, dst: Array, src: Any, *args: Any, **kwargs: Any) -> None:
    original(dst, _apart_from(dst, src) if _overlaps(dst, src) else src, *args, **kwargs)


def _fill(original: Function, a: Array, value: Any) -> None:
    is_host_number = inexact_dtype([a]) is not None and not isinstance(value, cupy.ndarray)
    if is_host_number and is_negative_zero(item := np.asarray(value, a.dtype)[()]):
        cupy.copyto(a, item)
    else:
        original(a, value)


def _in_fortran_order(original: Function, a: Array, dtype: Any = None) -> Array:
    """CuPy's transposes by cuBLAS, as 1·a + 0·b."""
    return original(cupy.asarray(a, dtype, order="F"))


def _get(
    original: Function,
    a: Array,
    stream: Any = None,
    order: str = "C",
    out: Any = None,
    blocking: bool = True,
) -> Any:
    """Likewise."""
    get = functools.partial(original, stream=stream, order=order, out=out, blocking=blocking)
    if not (order in "Ff" if out is None else np.isfortran(out)):
        return get(a)
    with a.device, stream or cupy.cuda.get_current_stream():
        return get(cupy.asarray(a, order="F"))


def install() -> None:
    stand_ins.replace(cupy.ndarray, "__setitem__", _set_items)
    stand_ins.replace(cupy.flatiter, "__setitem__", _set_flat_items)
    stand_ins.replace(cupy.ndarray, "fill", _fill)
    stand_ins.replace(cupy.ndarray, "get", _get)
    stand_ins.replace(cupy._core, "concatenate_method", _concatenate)
    stand_ins.replace(cupy, "copyto", _copy_to)
    stand_ins.replace(cupy, "asfortranarray", _in_fortran_order)
