"""Takes each call of one of CuPy's ufuncs. Operators and casts are such calls too."""

import functools
from typing import Any

import cupy
import numpy as np

from ... import _functions
from ..numpy_layer import stand_ins
from ..numpy_layer.routes import Function
from ..numpy_layer.ufuncs import makes_floats_of_integers
from ..numpy_layer.values import DType, is_inexact
from . import elementwise, host, items, routes, steps
from .values import Array, cast, deliver, inexact_dtype

_WEAK = (int, float, complex)

# They copy items of one dtype.
_MOVERS = ("cupy_real", "cupy_imag", "cupy_nan_to_num_")
# CuPy's kernels for integers go through floats, or treat a zero in their own way.
_OTHER_FOR_INTEGERS = (np.fmod, np.reciprocal)

_twins: dict[Any, tuple[str, Function | None]] = {}  # with the name of the operation


def register(ufunc: Any, operation: str, twin: Function | None) -> None:
    _twins.setdefault(ufunc, (operation, twin))


def _operand(value: Any) -> Any:
    if isinstance(value, (cupy.ndarray, np.generic, *_WEAK)):
        return value
    if hasattr(value, "__cuda_array_interface__") or hasattr(value, "__cupy_get_ndarray__"):
        return cupy.asarray(value)
    raise TypeError(f"CuPy takes no {type(value).__name__}")


def _in_dtype(value: Any, dtype: DType) -> Any:
    if isinstance(value, cupy.ndarray):
        return cast(value, dtype)
    with np.errstate(all="ignore"):
        return np.asarray(value, dtype)[()]


def _type_of(value: Any) -> Any:
    return type(value) if type(value) in _WEAK else getattr(value, "dtype", np.dtype(bool))


@functools.cache
def _resolve(
    twin: np.ufunc, types: tuple[Any, ...], dtype: Any, casting: Any
) -> tuple[Function | None, list[DType], DType]:
    """The loop, and the dtypes of its inputs and of its result."""
    signature = (None,) * twin.nin + (dtype,)
    *inputs, result = twin.resolve_dtypes((*types, None), signature=signature, casting=casting)
    is_integer = not any(map(is_inexact, (*inputs, result)))
    if (is_integer and twin not in _OTHER_FOR_INTEGERS) or elementwise.is_test(twin, inputs[0]):
        return functools.partial(items.call_unhooked, getattr(cupy, twin.__name__)), inputs, result
    return elementwise.loop_of(twin, inputs[0]), inputs, result


def _with_class(result: Array, inputs: list[Any]) -> Array:
    """That of the first input of a subclass."""
    kinds = (type(x) for x in inputs if isinstance(x, cupy.ndarray))
    kind = next((kind for kind in kinds if kind is not cupy.ndarray), None)
    return result.view(type=kind) if kind else result


def _on_gpu(
    twin: np.ufunc,
    original: Function,
    *args: Any,
    out: Any = None,
    dtype: Any = None,
    casting: Any = "same_kind",
    order: Any = None,  # NumPy's steps pass these two
    subok: Any = None,
) -> Any:
    if twin.nout > 1:
        return NotImplemented
    inputs = [_operand(value) for value in args[: twin.nin]]
    (out,) = args[twin.nin :] or (out if isinstance(out, tuple) else (out,))
    loop, loop_types, result_type = _resolve(twin, tuple(map(_type_of, inputs)), dtype, casting)
    if loop is None:
        return NotImplemented
    operands = list(map(_in_dtype, inputs, loop_types))
    result = loop(*operands, out=out if out is not None and out.dtype == result_type else None)
    if result is NotImplemented or result is out:
        return result
    if out is None:
        return _with_class(deliver(result), inputs)
    cupy.copyto(out, result, casting)
    return out


def _copy(original: Function, x: Any, *args: Any, **options: Any) -> Any:
    """CuPy's own casts serve from integers, and to booleans, but not for bfloat16."""
    out = args[0] if args else options.get("out")
    if out is None or inexact_dtype((x, out)) is None:
        return original(x, *args, **options)
    x = _operand(x)
    if not isinstance(x, cupy.ndarray):
        with np.errstate(all="ignore"):
            return original(np.asarray(x).astype(out.dtype)[()], *args, **options)
    casting, where = options.get("casting", "unsafe"), options.get("_where")
    if x.dtype == out.dtype or not np.can_cast(x.dtype, out.dtype, casting):
        return original(x, *args, **options)
    if not {x.dtype.kind, out.dtype.kind} <= set("biufc"):
        return original(host.call(np.ndarray.astype, x, out.dtype), *args, **options)
    if x.dtype.kind in "biu" or out.dtype.kind == "b":
        return original(x, *args, **options)
    return items.convert(x, out, where)


def _where(original: Function, condition: Array, *choices: Any) -> Any:
    if inexact_dtype(choices) is None:
        return original(condition, *choices)
    choices = tuple(map(_operand, choices))
    dtype = cupy.result_type(*choices)
    if dtype.kind not in "fc":  # CuPy's would widen bfloat16
        return host.call(np.where, condition, *choices)
    return original(condition, *(_in_dtype(choice, dtype) for choice in choices))


def _rsqrt(original: Function, x: Any, /, out: Array | None = None) -> Any:
    """It has no twin."""
    x = cupy.asarray(x)
    return deliver(_functions.rsqrt(x), out) if x.dtype.kind == "f" else NotImplemented


_BY_KERNEL_NAME: dict[str, Function] = {
    "cupy_copy": _copy,
    "cupy_where": _where,
    "cupy_rsqrt": functools.partial(routes.call, "cupyx.rsqrt", _rsqrt, None),
}


def _stays_integer(twin: Function | None, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    return (
        isinstance(twin, np.ufunc)
        and inexact_dtype((*args, kwargs.get("out"))) is None
        and kwargs.get("dtype") is None
        and not makes_floats_of_integers(twin)
        and twin not in _OTHER_FOR_INTEGERS
    )


def _is_left_to_cupy(value: Any) -> bool:
    """CuPy refuses an array on the host. One on several GPUs makes a call for each."""
    return isinstance(value, np.ndarray | list) or hasattr(
        value, "__cupy_override_elementwise_kernel__"
    )


def _call(unhooked: Function, ufunc: Any, /, *args: Any, **kwargs: Any) -> Any:
    original = functools.partial(unhooked, ufunc)
    if ufunc.name in _MOVERS or any(map(_is_left_to_cupy, args)):
        return original(*args, **kwargs)
    if special := _BY_KERNEL_NAME.get(ufunc.name):
        return special(original, *args, **kwargs)
    operation, twin = _twins.get(ufunc) or (f"cupy.{ufunc.name.removeprefix('cupy_')}", None)
    if _stays_integer(twin, args, kwargs):
        return original(*args, **kwargs)
    cover = functools.partial(_on_gpu, twin) if isinstance(twin, np.ufunc) else steps.cover_of(twin)
    return routes.call(operation, cover, twin, original, *args, **kwargs)


def install() -> None:
    stand_ins.replace(cupy.ufunc, "__call__", _call)
