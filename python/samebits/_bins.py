"""Sums in bins: bincount and add_at."""

import functools
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from ._call.arrays import Array
from ._call.dispatch import choose_method
from ._call.execution import execute, outline_of
from ._call.integers import whole_number
from ._call.operands import Operands
from ._call.subscripts import Selection, is_basic, is_resolved, select
from ._cpu import CPU
from ._interop.labels import labels_of, require_same_labels
from ._interop.pytorch import is_tracked
from ._plans.call import CONVERT, Call, Operation
from ._plans.codes import BinsCode, Family
from ._plans.formats import BY_CODE, result_format

_BINCOUNT = {"exact": Operation("bincount", Family.BINS, BinsCode.FROM_ZERO, ("weights", "i"))}
_ADD_AT = {"exact": Operation("add_at", Family.BINS, BinsCode.ADD_AT)}


def _index_array(operands: Operands, value: Any, name: str) -> Any:
    array = operands.take_index(value, "i")
    if not array.size and isinstance(value, Sequence):
        array = array.astype(np.intp)
    if array.dtype.kind not in "iub":
        error = IndexError if name == "add_at" else TypeError  # as in NumPy
        raise error(f"i has dtype {array.dtype}, but indices are integers")
    return array


def _count_bins(index: Any, minlength: int) -> tuple[int, int]:
    """How many bins the indices reach, and how many the result has."""
    minlength = whole_number(minlength, "minlength")
    distinct = index if index.strides[0] else index[:1]
    reached = max(int(distinct.max()) + 1, 0) if index.size else 0
    return reached, max(reached, minlength)


def _bincount(
    operation: Operation, operands: Operands, index: Any, minlength: int, dtype: Any
) -> Any:
    xp, weights = operands.device.xp, operands.arguments["weights"]
    named = None if dtype is None else result_format(dtype, "dtype").code
    outline = outline_of(Call(CONVERT._replace(arguments=("weights",)), (weights,), format=named))
    index = xp.asarray(index)
    if index.ndim != 1:
        raise ValueError(f"i must have one axis, but has shape {index.shape}")
    if outline.shape != index.shape:
        raise ValueError(f"weights has shape {outline.shape}, but i has shape {index.shape}")
    if index.dtype.kind == "b":
        index = (index.view(np.uint8) != 0).view(np.uint8)  # any byte but zero is true

    reached, length = _count_bins(index, minlength)
    try:
        result = xp.zeros(length, BY_CODE[outline.format].dtype)
    except ValueError:
        raise ValueError(f"i and minlength ask for {length} bins") from None
    execute(Call(operation, (weights, index), result[:reached], axis=(0,)), operands.device)
    return result


def bincount(
    i: Array,
    weights: Array,
    minlength: int = 0,
    *,
    dtype: DTypeLike | None = None,
    method: Literal["exact"] = "exact",
) -> Any:
    """For each k, the true sum of the weights at which `i` is k, rounded once.

    Parameters
    ----------
    i
        A vector of integers, none negative.
    weights
        A real vector of the same length. Unlike NumPy's, it is required.
    minlength
        There are `max(i) + 1` bins, or this many if that is more.
    dtype
        The format of the result; by default that of the weights.
    method
        Only "exact".

    Examples
    --------
    >>> sb.bincount([1, 1, 1], [1e100, 1.0, -1e100], minlength=3)
    array([0., 1., 0.])
    """
    operation = choose_method(_BINCOUNT, method)
    if weights is None:
        raise TypeError("weights is None; numpy.bincount counts exactly without them")
    if is_tracked(i, weights):
        from ._call.autograd.bins import tracked_bincount

        plain = functools.partial(bincount, minlength=minlength, dtype=dtype)
        return tracked_bincount(plain, add_at, i, weights)
    operands = Operands({"weights": weights})
    index = _index_array(operands, i, "bincount")
    require_same_labels({"i": i, "weights": weights})
    with operands.device.current():
        return operands.result(_bincount(operation, operands, index, minlength, dtype))


@functools.cache
def _with_indices(operation: Operation, count: int) -> Operation:
    return operation._replace(arguments=("values", *(f"i[{k}]" for k in range(count))))


def _call_on(operation: Operation, selection: Selection, values: Any) -> Call:
    target, indices, place = selection
    inputs, axes = (values, *indices.values()), tuple(indices)
    return Call(_with_indices(operation, len(axes)), inputs, target, axis=axes, index_place=place)


def _require_index_labels(call: Call, values: Array, subscript: Sequence[Any]) -> None:
    """A labelled mask gives an index with the labels that it selects."""
    indices = {f"i[{k}]": item for k, item in enumerate(subscript) if labels_of(item)}
    if not indices:
        return
    for name, item in indices.items():
        if np.asarray(item).dtype.kind == "b" and not isinstance(item, Sequence):
            indices[name] = item[item]
    outline = outline_of(call)
    index_places = [place for place, reduced in enumerate(outline.reduced) if reduced]
    places = {"values": outline.places(call.arguments)["values"]}
    require_same_labels(
        {"values": values, **indices}, places | dict.fromkeys(indices, index_places)
    )


def add_at(a: Array, i: Any, values: Array, *, method: Literal["exact"] = "exact") -> None:
    """Adds to `a[i]` in place, as `numpy.add.at` does, counting an index each time it appears.

    Each item that gets a term becomes the true sum of its old value and its terms, rounded once.
    The other items keep their bits. `a` changes wholly or not at all, even after Ctrl-C.

    Parameters
    ----------
    a
        The array to change.
    i
        Any index of `a`: integers, a tuple of arrays, slices, `...`, None or boolean masks.
    values
        The terms, which broadcast to the shape of `a[i]`, and may overlap `a`. An array is not
        narrowed first; a Python number is rounded to the format of `a`.
    method
        Only "exact".

    Examples
    --------
    >>> a = np.array([10.0, 20.0])
    >>> sb.add_at(a, [0, 0, 0], [1e100, 1.0, -1e100])
    >>> a
    array([11., 20.])
    """
    operation = choose_method(_ADD_AT, method)
    given = i if isinstance(i, tuple) else (i,)
    if type(a) is np.ndarray and is_resolved(a, given):
        call = _call_on(operation, Selection(a, dict(enumerate(given)), 0), values)
        if execute(call, CPU) is not NotImplemented:
            return
    if a is None:
        raise TypeError("a must be an array, not None")
    if is_tracked(a, values, *given):
        from ._call.autograd.bins import tracked_add_at

        tracked_add_at(add_at, a, i, values)
        return
    operands = Operands({"values": values}, a, out_name="a")
    subscript = [
        item if is_basic(item) else _index_array(operands, item, "add_at") for item in given
    ]
    with operands.device.current():
        selection = select(operands.device, operands.out, subscript)
        call = _call_on(operation, selection, operands.arguments["values"])
        _require_index_labels(call, values, given)
        operands.result(None)  # tells PyTorch of the write, which Ctrl-C may follow at once
        execute(call, operands.device)
