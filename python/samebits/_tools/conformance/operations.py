"""Turns a case into a call of the public function that it names."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ... import _functions, _statistics
from ..._accumulator import Accumulator
from ..._bins import add_at, bincount
from ..._cumsum import cumsum
from ..._elementwise import abs, angle, astype
from ..._matmul import dot, matmul
from ..._plans.device import Device
from ..._plans.formats import Format
from ..._plans.functions import FUNCTIONS
from ..._reductions import norm, sum, vecdot
from ..._softmax import log_softmax, logsumexp, softmax
from . import blas_cases, fft_cases, random_cases
from .lists import Bits, bits_of
from .vectors import BYTES, Case

ELEMENTWISE = (*FUNCTIONS, "abs", "angle", "astype")

_STATISTICS = ("nansum", "mean", "nanmean", "var", "std", "nanvar", "nanstd", "max", "min", "prod")
_WITH_METHODS: dict[str, Callable[..., Any]] = {
    "sum": sum,
    "vecdot": vecdot,
    "dot": dot,
    "matmul": matmul,
}


def _accumulate(*arrays: Any, dtype: str) -> Any:
    """In two halves, so that merging is checked too."""
    total, other, middle = Accumulator(), Accumulator(), len(arrays[0]) // 2
    for half, part in ((total, slice(middle)), (other, slice(middle, None))):
        (half.add if len(arrays) == 1 else half.add_products)(*(a[part] for a in arrays))
    total.merge(Accumulator.from_bytes(other.to_bytes()))
    return np.frombuffer(total.to_bytes(), np.uint8) if dtype == BYTES.name else total.round(dtype)


OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(_functions, name) for name in FUNCTIONS},
    **{name: getattr(_statistics, name) for name in _STATISTICS},
    **_WITH_METHODS,
    **{f"fixed-{n}": functools.partial(f, method="fixed") for n, f in _WITH_METHODS.items()},
    "abs": abs,
    "angle": angle,
    "astype": astype,
    "norm-1": functools.partial(norm, ord=1),
    "norm-2": norm,
    "norm-inf": functools.partial(norm, ord=math.inf),
    "logsumexp": logsumexp,
    "softmax": softmax,
    "log_softmax": log_softmax,
    "cumsum": cumsum,
    "bincount": bincount,
    "add_at": add_at,
    "accumulator": _accumulate,
}


def _follows_from_sources(case: Case) -> bool:
    """Whether the result's format does. That of a function such as abs is the format of a part."""
    return all(case.target in (source, source.part) for source in case.sources)


def _upside_down(text: str, format: Format, rows: int, device: Device) -> Any:
    """A matrix whose last row comes first in memory, so that it is no flat list."""
    stored = bits_of(text, format).reshape(rows, -1)[::-1].copy()
    return device.xp.asarray(stored).view(format.dtype)[::-1]


def _call(case: Case, device: Device) -> Any:
    function, options = OPERATIONS[case.operation], dict(case.options)
    name, upload = case.operation.removeprefix("fixed-"), device.xp.asarray
    # Bits travel as integers, since CuPy's own floating-point kernels flush subnormals.
    lists = zip(case.arguments, case.sources, strict=True)
    if name in ELEMENTWISE and (given_rows := options.pop("rows", None)):
        arrays = [_upside_down(*each, int(given_rows), device) for each in lists]
    else:
        arrays = [upload(bits_of(text, format)).view(format.dtype) for text, format in lists]
    at = bits_of(options.pop("at"), None).astype(np.int64) if "at" in options else None
    where = bits_of(options.pop("where"), None) != 0 if "where" in options else None
    keywords: dict[str, Any] = {key: int(value) for key, value in options.items()}

    if keywords.keys() & {"rows", "columns", "axis"} or name == "add_at":
        rows = keywords.pop("rows", 1)
        width = len(arrays[0]) // rows
        shapes: list[tuple[int, ...]] = [(rows, width)] * len(arrays)
        if name in ("dot", "matmul"):
            shapes[1] = (width, keywords.pop("columns", 1))
        elif name == "add_at":
            shapes = [(-1, width) if width > 1 else (-1,)] * len(arrays)
        else:
            keywords.setdefault("axis", 1)
        arrays = [array.reshape(shape) for array, shape in zip(arrays, shapes, strict=True)]
    if where is not None:
        keywords["where"] = upload(where.reshape(arrays[0].shape))

    if name == "add_at":
        function(arrays[0], upload(at), arrays[1])
        return arrays[0]
    if name == "bincount":
        arrays.insert(0, upload(at))
        keywords["minlength"] = keywords.pop("bins")
    # Without dtype=, the planner must find the format.
    if name in ("astype", "accumulator") or not _follows_from_sources(case):
        keywords["dtype"] = case.target.name
    return function(*arrays, **keywords)


def obtain(case: Case, device: Device) -> Bits:
    """The bits of the results, on the host, in C order."""
    if case.is_blas:
        return blas_cases.call(case)
    call = fft_cases.transform if fft_cases.is_transform(case) else _call
    with device.current():
        result = (random_cases.draw if case.operation in random_cases.METHODS else call)(
            case, device
        )
        on_host = np.asarray(result) if case.operation == "accumulator" else device.to_host(result)
    bits: Bits = on_host.ravel().view(case.target.unsigned)
    return bits
