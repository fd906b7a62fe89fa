"""Routes the methods of CuPy's arrays. Many of its functions only call these."""

import functools
from typing import Any

import cupy
import numpy as np

from ..numpy_layer import stand_ins
from ..numpy_layer.routes import Function
from . import items, products, reductions, sorting
from .routes import kept_for_integers, route
from .values import Array, inexact_dtype

_EXACT_DECIMALS = 22  # a float64 holds the powers of ten this far

# NumPy's operator ** takes these for a floating-point array, but not for a scalar.
_POWERS = {(int, 2): "square", (int, -1): "reciprocal", (float, 0.5): "sqrt"}


def _power(in_place: bool, original: Function, x: Array, y: Any, *modulo: Any) -> Any:
    """CuPy's takes other short cuts. Where it has an array without axes, NumPy has a scalar."""
    if type(y) not in (int, float) or inexact_dtype([x]) is None:
        return original(x, y, *modulo)
    out = x if in_place else None
    name = _POWERS.get((type(y), y)) if x.ndim else None
    return getattr(cupy, name)(x, out=out) if name else cupy.power(x, y, out=out)


def _clip(
    original: Function, a: Array, min: Any = None, max: Any = None, out: Array | None = None
) -> Any:
    if min is None and max is None:
        return NotImplemented
    if min is None or max is None:
        return cupy.minimum(a, max, out) if min is None else cupy.maximum(a, min, out)
    # With other bounds, the sign of a zero depends on the loop that NumPy picks.
    if not all(np.isscalar(bound) and bound == bound for bound in (min, max)):
        return NotImplemented
    dtype = cupy.result_type(a, min, max)
    if not items.has("clip", dtype) or (out is not None and out.dtype != dtype):
        return NotImplemented
    with np.errstate(all="ignore"):
        bounds = np.array([min, max], dtype)
    return items.apply("clip", a.astype(dtype, copy=False), *bounds, out=out)


def _round(original: Function, a: Array, decimals: int = 0, out: Array | None = None) -> Any:
    if a.dtype.kind in "iu" and decimals >= 0:
        return original(a, decimals, out)
    if a.dtype.kind != "f" or abs(decimals) > _EXACT_DECIMALS:
        return NotImplemented
    if not decimals:
        return cupy.rint(a, out)
    there, back = (cupy.multiply, cupy.divide) if decimals > 0 else (cupy.divide, cupy.multiply)
    scale = float(10 ** abs(int(decimals)))
    out = there(a, scale, out)
    return back(cupy.rint(out, out), scale, out)


def _place_on_host(name: str) -> Function:
    """CuPy's argmax and argmin have one more parameter."""

    def twin(
        a: Any, axis: Any = None, out: Any = None, dtype: Any = None, keepdims: bool = False
    ) -> Any:
        places = getattr(a, name)(axis, out, keepdims=keepdims)
        return places if dtype is None or out is not None else places.astype(dtype)

    return twin


def _put_on_host(a: Any, indices: Any, values: Any, mode: str = "wrap") -> None:
    a.put(indices, values, mode)


_COVERS: dict[str, Function | None] = {
    "sum": reductions.reduce_cover(np.add),
    "prod": reductions.reduce_cover(np.multiply),
    "mean": reductions.mean_cover("mean"),
    **{name: reductions.spread_cover(name) for name in ("var", "std")},
    **{name: kept_for_integers(reductions.extreme_cover(name)) for name in ("max", "min")},
    "ptp": kept_for_integers(reductions.ptp),
    "_scatter_op": reductions.scatter,
    "_add_reduceat": kept_for_integers(),
    "dot": kept_for_integers(products.dot),
    "sort": kept_for_integers(sorting.sort),
    "argsort": kept_for_integers(sorting.argsort),
    "partition": sorting.partition,
    "argpartition": sorting.argpartition,
    "argmax": kept_for_integers(sorting.place_cover(is_maximum=True)),
    "argmin": kept_for_integers(sorting.place_cover(is_maximum=False)),
    "searchsorted": kept_for_integers(sorting.searchsorted),
    "clip": kept_for_integers(_clip),
    "round": _round,
    "put": None,  # CuPy's races if an index repeats
}

_TWINS: dict[str, Function] = {
    "ptp": np.ptp,
    "_scatter_op": reductions.scatter_on_host,
    "_add_reduceat": np.add.reduceat,
    "argmax": _place_on_host("argmax"),
    "argmin": _place_on_host("argmin"),
    "put": _put_on_host,
    "sort": sorting.sort_on_host,
    "argsort": sorting.argsort_on_host,
}


def install() -> None:
    for name, cover in _COVERS.items():
        route(cupy.ndarray, name, cover, _TWINS.get(name) or getattr(np.ndarray, name))
    stand_ins.replace(cupy.ndarray, "__matmul__", products.matmul_operator)
    stand_ins.replace(cupy.ndarray, "__pow__", functools.partial(_power, False))
    stand_ins.replace(cupy.ndarray, "__ipow__", functools.partial(_power, True))
