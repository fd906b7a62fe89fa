"""Takes a program's ReductionKernel apart, so that an exact sum can stand between its two maps."""

import functools
import re
from typing import Any

import cupy
import numpy as np

from ..numpy_layer.values import DType, is_inexact
from .values import Array, inexact_dtype

_SUM = re.compile(r"\s*(a\s*\+\s*b|b\s*\+\s*a)\s*")
_ZERO = re.compile(r"\s*0\.?0*f?\s*")
_EXTREME = re.compile(r"\s*f?(max|min)f?\(\s*a\s*,\s*b\s*\)\s*")
_INTEGER_TYPE = re.compile(r"(\b(bool|char|short|int|long|signed|unsigned)\b\s*)+")
_INDEX = re.compile(r"\b_(in_ind|out_ind|i|j|J)\b")  # CuPy's own variables
_SIZE = re.compile(r"\b_(in|out)_ind\.size\(\)")  # by which a mean counts its terms

_C_TYPES = {"float": np.float32, "double": np.float64}
_C_TYPES |= {f"thrust::complex<{part}>": np.result_type(t, 1j).type for part, t in _C_TYPES.items()}


def _dtypes(kernel: Any, args: tuple[Any, ...]) -> dict[str, DType]:
    """Of the C types and the letters that the kernel may name."""
    dtypes: dict[str, DType] = {name: np.dtype(kind) for name, kind in _C_TYPES.items()}
    for parameter, value in zip((*kernel.in_params, *kernel.out_params), args, strict=False):
        if isinstance(value, cupy.ndarray):
            dtypes[parameter.ctype] = value.dtype
    return dtypes


def depends_on_order(kernel: Any, /, *args: Any, out: Any = None, **_options: Any) -> bool:
    """Not if it combines integers, or takes an extreme."""
    dtype = _dtypes(kernel, (*args, out)).get(kernel.reduce_type)
    if dtype is not None:
        return is_inexact(dtype) and not _EXTREME.fullmatch(kernel.reduce_expr)
    has_floats = inexact_dtype((*args, out, *kernel.out_params)) is not None
    return has_floats and not _INTEGER_TYPE.fullmatch(kernel.reduce_type)


def _declared(parameters: Any) -> list[str]:
    return [f"{p.ctype if p.dtype is None else p.dtype} {p.name}" for p in parameters]


def _post_map(kernel: Any) -> str:
    return _SIZE.sub(r"_\1_size", kernel.post_map_expr)


@functools.lru_cache
def _maps(kernel: Any, dtype: DType, scalars: tuple[Any, ...], letters: str) -> tuple[Any, Any]:
    """The first takes the inputs. The second takes the sum, the numbers of terms and of sums, and
    the inputs that are scalars. Each then takes an array for each letter, which says what type
    that stands for."""

    def make(inputs: list[str], outputs: list[str], operation: str) -> Any:
        samples = (f"raw {letter} _like_{letter}" for letter in letters)
        parameters = ", ".join((*inputs, *samples)), ", ".join(outputs)
        options = {"preamble": kernel.preamble, "options": kernel.options}
        return cupy.ElementwiseKernel(*parameters, operation, kernel.name, **options)

    before = make(_declared(kernel.in_params), [f"{dtype} _term"], f"_term = {kernel.map_expr}")
    inputs = [f"{dtype} a", "int64 _in_size", "int64 _out_size", *_declared(scalars)]
    return before, make(inputs, _declared(kernel.out_params), _post_map(kernel))


def summed(
    kernel: Any,
    /,
    *args: Any,
    out: Array | None = None,
    axis: Any = None,
    keepdims: bool = False,
    stream: Any = None,
) -> Any:
    """The call's result if the kernel is a plain sum in floating point, or else NotImplemented."""
    args = args if out is None else (*args, out)
    inputs, outputs = args[: kernel.nin], args[kernel.nin :]
    dtypes = _dtypes(kernel, args)
    dtype = dtypes.get(kernel.reduce_type)
    if (
        dtype is None
        or not (is_inexact(dtype) and _SUM.fullmatch(kernel.reduce_expr))
        or not _ZERO.fullmatch(kernel.identity)
        or any(parameter.raw for parameter in (*kernel.in_params, *kernel.out_params))
        or _INDEX.search(f"{kernel.map_expr} {_post_map(kernel)}")
    ):
        return NotImplemented
    given = dict(zip(kernel.in_params, inputs, strict=True))
    scalars = {p: value for p, value in given.items() if not isinstance(value, cupy.ndarray)}
    letters = "".join(name for name in dtypes if len(name) == 1)
    before, after = _maps(kernel, dtype, tuple(scalars), letters)
    samples = [cupy.empty(0, dtypes[letter]) for letter in letters]
    with stream or cupy.cuda.get_current_stream():
        terms = before(*inputs, *samples)
        total = terms.sum(axis, keepdims=keepdims)
        result = after(total, terms.size, total.size, *scalars.values(), *samples, *outputs)
    return result[0] if isinstance(result, tuple) else result
