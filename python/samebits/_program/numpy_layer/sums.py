"""Sums and products by the methods of ufuncs, which numpy.sum and its kin call, and in bins."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ... import _bins, _cumsum, _reductions, _statistics
from ..._call.axes import reduced_axes
from ..._elementwise import astype
from ..._plans.formats import format_of
from ..watch import settings
from . import layout
from .routes import MULTIARRAY, Function, route_compiled, route_python
from .values import (
    COMPLEX_TYPES,
    FLOAT64,
    NO_VALUE,
    Array,
    DType,
    as_mask,
    as_terms,
    checked_axis,
    deliver,
    has_format,
    has_override,
    is_inexact,
    is_reduced_in,
    one_out,
    reduction_dtype,
    signal_errors,
)

REDUCERS: dict[np.ufunc, Function] = {np.add: _reductions.sum, np.multiply: _statistics.prod}

_LONG_SEGMENT = 1024  # terms, from which a call for each segment is quicker than bins


def terms_of(ufunc: np.ufunc, x: Array, dtype: Any, out: Any) -> tuple[Array, DType] | None:
    """The terms and the dtype of the result, if samebits has that."""
    dtype = reduction_dtype(x.dtype, dtype, out)
    if not (has_format(dtype) and is_reduced_in(dtype, ufunc, x)):
        return None
    return as_terms(x, dtype), dtype


def _terms(ufunc: np.ufunc, array: Any, dtype: Any, out: Any) -> tuple[Array, DType] | None:
    return None if has_override(array, out) else terms_of(ufunc, np.asarray(array), dtype, out)


def is_complex_product(ufunc: np.ufunc, dtype: DType) -> bool:
    """The contract has none, so it goes through the loop of `multiply`, a term at a time."""
    return ufunc is np.multiply and dtype.kind == "c"


def _parts(x: Any, dtype: DType) -> list[Any]:
    """Those that x has in this dtype. The bins of samebits are real."""
    return [np.real(x), np.imag(x)] if dtype.char in COMPLEX_TYPES else [x]


def _one_axis(axis: Any, rank: int) -> int:
    if type(axis) is int:
        return normalize_axis_index(axis, rank)
    (only,) = normalize_axis_tuple(range(rank) if axis is None else axis, rank)
    return int(only)


def _after_initial(first: Array, x: Array, axes: list[int]) -> Array:
    """A row for each result, which holds `first` and then its terms in C order."""
    kept = [axis for axis in range(x.ndim) if axis not in axes]
    shape = [x.shape[axis] for axis in kept]
    rows = x.transpose(kept + axes).reshape(*shape, math.prod(x.shape[axis] for axis in axes))
    return np.concatenate([np.broadcast_to(first, (*shape, 1)), rows], axis=-1)


def _reduce_from(
    initial: Any, reducer: Function, x: Array, axis: Any, dtype: DType, keepdims: bool, where: Any
) -> Any:
    axes, first = reduced_axes(axis, x.ndim), np.asarray(initial, dtype).reshape(())
    if where is not True:
        where = _after_initial(np.array(True), np.broadcast_to(where, x.shape), axes)
    if x.dtype != dtype:
        widest = np.promote_types(dtype, FLOAT64)
        first, x = first.astype(widest), x.astype(widest)
    terms = _after_initial(first, x, axes)
    result = reducer(terms, -1, dtype, where=where)
    signal_errors("reduce", result, terms)
    shape = [1 if a in axes else n for a, n in enumerate(x.shape) if keepdims or a not in axes]
    return np.reshape(result, shape)[()]


def _reduce(
    original: Function,
    ufunc: np.ufunc,
    array: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = NO_VALUE,
    where: Any = True,
) -> Any:
    reducer = REDUCERS.get(ufunc)
    if reducer is None or (where is not True and has_override(where)):
        return NotImplemented
    out = one_out(out)
    if not (found := _terms(ufunc, array, dtype, out)):
        return NotImplemented
    (x, dtype), axis, where = found, checked_axis(axis, keepdims), as_mask(where)
    if initial is None and (where is not True or not x.size):
        return NotImplemented  # an error, or an empty result
    if is_complex_product(ufunc, dtype):
        # NumPy takes the terms in the order of memory.
        terms = np.asarray(x, dtype, order="C")
        result = original(ufunc, terms, axis, None, None, keepdims, initial, where)
    elif initial is NO_VALUE or initial is None:
        result = reducer(x, axis, None if dtype is x.dtype else dtype, None, keepdims, where=where)
        signal_errors("reduce", result, x)
    else:
        result = _reduce_from(initial, reducer, x, axis, dtype, keepdims, where)
    return deliver(layout.as_reduced(result, x, axis, where), array, out)


def _accumulate(
    original: Function,
    ufunc: np.ufunc,
    array: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
) -> Any:
    out = one_out(out)
    if ufunc is not np.add or not (found := _terms(ufunc, array, dtype, out)):
        return NotImplemented
    x, dtype = found
    axis = _one_axis(axis, x.ndim)
    room = None if x.flags.c_contiguous else layout.allocate(dtype, [x])
    result = _cumsum.cumsum(x, axis, None if dtype is x.dtype else dtype, room)
    signal_errors("accumulate", result, x)
    return deliver(result, array, out)


def _reduce_segments(ufunc: np.ufunc, x: Array, starts: Array, dtype: DType) -> Array:
    """Along the first axis. As in NumPy, a segment that would be empty has one term."""
    ends = np.maximum(np.append(starts[1:], len(x)), starts + 1)
    lengths = ends - starts
    result = np.empty((len(starts), *x.shape[1:]), dtype)
    if ufunc is np.add and lengths.sum() * x[0].size < _LONG_SEGMENT * len(starts):
        bins = np.repeat(np.arange(len(starts)), lengths)
        places = np.arange(len(bins)) + (ends - np.cumsum(lengths))[bins]
        for sums, terms in zip(_parts(result, dtype), _parts(x, dtype), strict=True):
            sums[...] = -0.0
            _bins.add_at(sums, bins, terms[places])
    else:
        for index, (start, end) in enumerate(zip(starts, ends, strict=True)):
            result[index] = REDUCERS[ufunc](x[start:end], 0, dtype)
    return result


def _reduceat(
    original: Function,
    ufunc: np.ufunc,
    array: Any,
    indices: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
) -> Any:
    out = one_out(out)
    if ufunc not in REDUCERS or has_override(indices):
        return NotImplemented
    if not (found := _terms(ufunc, array, dtype, out)):
        return NotImplemented
    x, dtype = found
    if is_complex_product(ufunc, dtype):
        return NotImplemented
    axis, starts = _one_axis(axis, x.ndim), np.asarray(indices, np.intp)
    if starts.ndim != 1 or not starts.size or starts.min() < 0 or starts.max() >= x.shape[axis]:
        return NotImplemented  # an error, or an empty result
    if isinstance(indices, np.ndarray) and not np.can_cast(indices.dtype, np.intp):
        return NotImplemented
    result = np.moveaxis(_reduce_segments(ufunc, np.moveaxis(x, axis, 0), starts, dtype), 0, axis)
    signal_errors("reduceat", result, x)
    # NumPy orders the result by the other axes of x, and along this one by the indices.
    first = x[(slice(None),) * axis + (slice(1),)]
    along = starts.reshape(-1, *[1] * (x.ndim - axis - 1))
    return deliver(layout.arranged(result, [first, along]), array, out)


def _addends(b: Any, dtype: DType, negated: bool) -> Any:
    """What `at` adds to an array of this dtype, or None if that is not real."""
    if type(b) is float:
        return -b if negated else b
    if type(b) is int:
        nearest = np.float64(b)  # raises NumPy's error past the range
        return -nearest if negated else astype(b, dtype)
    terms = b if has_override(b) else np.asarray(b)
    if not format_of(np.result_type(terms.dtype, FLOAT64)):
        return None
    if not negated:
        return as_terms(terms)
    return -terms if is_inexact(terms.dtype) else -terms.astype(FLOAT64)


def _plain_index(item: Any) -> Any:
    if has_override(item) or not (isinstance(item, np.ndarray) or np.ndim(item)):
        return item
    index = np.asarray(item)
    return index if index.size or isinstance(item, np.ndarray) else index.astype(np.intp)


def add_to_items(ufunc: np.ufunc, a: Array, subscript: tuple[Any, ...], b: Any) -> bool:
    """Does the work of `ufunc.at`, if that is a sum which samebits has."""
    if ufunc not in (np.add, np.subtract) or not has_format(a.dtype):
        return False
    sums, negated = _parts(a, a.dtype), ufunc is np.subtract
    addends = [_addends(part, sums[0].dtype, negated) for part in _parts(b, a.dtype)]
    if addends[0] is None:
        return False
    for part, terms in zip(sums, addends, strict=True):
        _bins.add_at(part, tuple(map(_plain_index, subscript)), terms)
    return True


def _at(original: Function, ufunc: np.ufunc, a: Any, indices: Any, /, *b: Any) -> Any:
    if not isinstance(a, np.ndarray) or has_override(a, indices, *b) or not is_inexact(a.dtype):
        return NotImplemented
    a, subscript = np.asarray(a), indices if isinstance(indices, tuple) else (indices,)
    if len(b) == 1 and add_to_items(ufunc, a, subscript, *b):
        return None
    # On a vector NumPy would take special loops, which cannot be replaced.
    return original(ufunc, a[None], (0, *subscript), *b) if a.ndim == 1 else NotImplemented


def _outer(original: Function, ufunc: np.ufunc, a: Any, b: Any, /, **_options: Any) -> Any:
    return NotImplemented


def weigh_bins(x: Array, weights: Array, minlength: Any) -> Any:
    if not x.size or not np.can_cast(weights.dtype, FLOAT64):
        return NotImplemented
    return _bins.bincount(x, as_terms(weights), minlength, dtype=FLOAT64)


def _bincount(original: Function, x: Any, /, weights: Any = None, minlength: Any = 0) -> Any:
    if weights is None:
        return NotImplemented
    return weigh_bins(np.asarray(x), np.asarray(weights), minlength)


def _histogram(
    original: Function,
    a: Any,
    bins: Any = 10,
    range: Any = None,
    density: Any = None,
    weights: Any = None,
) -> Any:
    if weights is None or not format_of((weights := np.asarray(weights)).dtype):
        return NotImplemented
    edges = np.histogram_bin_edges(a, bins, range, weights)
    a, count = np.ravel(np.asarray(a)), len(edges) - 1
    if not count:
        return NotImplemented
    inside = (a >= edges[0]) & (a <= edges[-1])
    places = np.minimum(np.searchsorted(edges, a[inside], side="right"), count) - 1
    sums = _bins.bincount(places, weights.ravel()[inside], count)
    return (sums / np.diff(edges).astype(FLOAT64) / sums.sum() if density else sums), edges


def install() -> None:
    def route(name: str, cover: Function, *spellings: Function) -> None:
        route_compiled(f"numpy.ufunc.{name}", np.ufunc, name, cover, spellings)

    sums: tuple[Function, ...] = (np.add.reduce, np.sum, np.ndarray.sum, lambda x: x[None].trace())
    route("reduce", _reduce, *sums, np.prod, np.ndarray.prod)
    route("accumulate", _accumulate, np.add.accumulate, np.cumsum, np.ndarray.cumsum)
    route("reduceat", _reduceat, lambda x: np.add.reduceat(x, [0]))
    route("at", _at, lambda x: np.add.at(x, [0], 1))
    if settings.trace:
        route("outer", _outer, lambda x: np.add.outer(x, x))
    route_compiled(
        "numpy.bincount", MULTIARRAY, "bincount", _bincount, [lambda x: np.bincount([0, 1], x)]
    )
    route_python("numpy.histogram", np.histogram, _histogram, [np.histogram])
