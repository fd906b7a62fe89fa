"""Every sort gives what a stable one would. NumPy's quick ones order ties by the CPU's vectors.

A partition is a whole sort, since the order on each side of it would vary too.
"""

import functools
from typing import Any

import numpy as np

from .routes import Function, route_compiled
from .stable_order import is_quicker_packed, stable_order
from .values import Array

_SHORT = 256  # items, below which a stable sort costs less than the search for ties


def _has_distinct_ties(a: Array) -> bool:
    """Whether items that sort as equal may differ in their bits."""
    if a.dtype.kind != "f":
        return a.dtype.kind in "cV"
    a = np.asarray(a)
    return a.size < _SHORT or bool(np.isnan(a).any() or np.signbit(a[a == 0]).any())


def _check_kind(original: Function, kind: Any, stable: Any) -> None:
    if kind is not None or stable is not None:
        original(np.empty(0), kind=kind, stable=stable)


def _sort(
    original: Function,
    a: Array,
    axis: Any = -1,
    kind: Any = None,
    order: Any = None,
    *,
    stable: Any = None,
    **options: Any,
) -> Any:
    if not _has_distinct_ties(a):
        return NotImplemented
    _check_kind(original, kind, stable)
    return original(a, axis, order=order, stable=True, **options)


def _argsort(
    original: Function,
    a: Array,
    axis: Any = -1,
    kind: Any = None,
    order: Any = None,
    *,
    stable: Any = None,
    **options: Any,
) -> Any:
    _check_kind(original, kind, stable)
    in_stable_order = functools.partial(original, order=order, stable=True, **options)
    if order is None and not options and type(axis) is int and is_quicker_packed(a, axis):
        return stable_order(a, axis, in_stable_order)
    return in_stable_order(a, axis)


def _check_kth(original: Function, a: Array, kth: Any, axis: Any, kind: Any) -> None:
    original(np.zeros(a.size if axis is None else a.shape[axis], bool), kth, kind=kind)


def _partition(
    original: Function,
    a: Array,
    kth: Any,
    axis: Any = -1,
    kind: Any = "introselect",
    order: Any = None,
) -> Any:
    if a.size <= 1:
        return NotImplemented
    _check_kth(original, a, kth, axis, kind)
    return np.ndarray.sort(a, axis, order=order)


def _argpartition(
    original: Function,
    a: Array,
    kth: Any,
    axis: Any = -1,
    kind: Any = "introselect",
    order: Any = None,
) -> Any:
    if a.size <= 1:
        return NotImplemented
    _check_kth(original, a, kth, axis, kind)
    return np.ndarray.argsort(a, axis, order=order)


def install() -> None:
    def route(name: str, cover: Function, *options: int) -> None:
        spellings = [lambda x: getattr(np, name)(x, *options), lambda x: getattr(x, name)(*options)]
        route_compiled(
            f"numpy.{name}", np.ndarray, name, cover, spellings, of_integers=name != "sort"
        )

    route("sort", _sort)
    route("argsort", _argsort)
    route("partition", _partition, 0)
    route("argpartition", _argpartition, 0)
