"""Compares two arrays a tile at a time, so that neither has to fit in memory."""

import functools
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from .._bits import host_values
from .._call.arrays import Array
from .._interop.labels import require_same_labels
from .._interop.words import Values, Words
from .._plans.call import Shape
from .distances import (
    Distances,
    Unlike,
    are_comparable,
    distances,
    dtype_name,
    items_within,
    require_supported,
)
from .mixed import as_records, stands_for, value_of
from .wide_items import Reader, Span, compare_items

Index = tuple[int, ...]

_TILE_BYTES = 1 << 19
_LONGEST_SHOWN = 200  # characters of a value
_BUCKETS = np.array([1 << power for power in range(64)], np.uint64)


class Tiled(Protocol):
    """An array, or a stream. Two that have one layout are read in the order of their bytes."""

    @property
    def shape(self) -> Shape: ...
    @property
    def strides(self) -> Shape: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    def __getitem__(self, tile: Any, /) -> Any: ...


@runtime_checkable
class _Streamed(Protocol):
    def item_reader(self, tile: tuple[slice, ...], /) -> Reader:
        """For a tile of one item, which would be too wide to read whole."""


@dataclass(frozen=True, repr=False, kw_only=True)
class Comparison:
    """What `compare` found. Print it for a summary. It is true if the arrays are the same.

    Attributes
    ----------
    same
        Whether the dtypes, the shapes and all values agree.
    dtypes
        The names of the two dtypes.
    shapes
        The two shapes.
    differing
        How many values differ. None if the shapes differ, or the dtypes have nothing in common.
    nans
        How many of those are a NaN in one array only.
    zero_signs
        How many of those differ only in the sign of a zero.
    histogram
        The other differences, by distance: the key k counts those k to 2k − 1 ULP apart.
    max_ulps
        The greatest such distance, or 0.
    first
        The index of the first difference of any kind, in C order, or None.
    worst
        The index of the greatest distance, or None.

    Examples
    --------
    >>> report = sb.compare([1.0, 0.1 + 0.2, -0.0], [1.0, 0.3, 0.0])
    >>> bool(report), report.differing, report.zero_signs, report.max_ulps, report.first
    (False, 2, 1, 1, (1,))
    """

    dtypes: tuple[str, str]
    shapes: tuple[Shape, Shape]
    differing: int | None = None
    nans: int = 0
    zero_signs: int = 0
    histogram: dict[int, int] = field(default_factory=dict)
    max_ulps: int = 0
    first: Index | None = None
    worst: Index | None = None
    _details: tuple[str, ...] = field(default=(), compare=False)

    @property
    def same(self) -> bool:
        return self.differing == 0 and self.dtypes[0] == self.dtypes[1]

    def __bool__(self) -> bool:
        return self.same

    def __repr__(self) -> str:
        values = count_of(math.prod(self.shapes[0]), "value")
        if self.same:
            return f"The same: {values}, {self.dtypes[0]}, shape {self.shapes[0]}."
        lines = [
            f"The {name} differ: {a} and {b}."
            for name, (a, b) in (("dtypes", self.dtypes), ("shapes", self.shapes))
            if a != b
        ]
        if self.differing is None:
            lines.append("So the values were not compared.")
        elif self.differing:
            lines.append(f"{self.differing:,} of {values} differ{'s' * (self.differing == 1)}:")
        else:
            lines.append("The values are equal.")
        return "\n".join([*lines, *self._details])


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def show_index(index: Index) -> str:
    return f"[{', '.join(map(str, index)) or '()'}]"


def _innermost_first(array: Tiled) -> list[int]:
    return sorted(range(len(array.shape)), key=lambda axis: (abs(array.strides[axis]), -axis))


def _tiles(a: Tiled, b: Tiled, grain: Shape | None) -> Iterator[tuple[slice, ...]]:
    """Tiles grow along each array's innermost axes in turn, so both are read in long runs."""
    shape, orders = a.shape, (_innermost_first(a), _innermost_first(b))
    if 0 in shape:
        return
    most = min(items_within(_TILE_BYTES, a.dtype, b.dtype), math.prod(shape))
    lengths, turns = list(grain or [1] * len(shape)), itertools.cycle(orders)
    while math.prod(lengths) < most:
        axis = next(axis for axis in next(turns) if lengths[axis] < shape[axis])
        lengths[axis] = min(2 * lengths[axis], shape[axis])

    counts = [-(-whole // length) for whole, length in zip(shape, lengths, strict=True)]
    for number in range(math.prod(counts)):
        tile = [slice(0)] * len(shape)
        for axis in orders[0]:
            number, place = divmod(number, counts[axis])
            tile[axis] = slice(place * lengths[axis], min((place + 1) * lengths[axis], shape[axis]))
        yield tuple(tile)


def _item_at(array: Tiled, tile: tuple[slice, ...]) -> Span:
    if isinstance(array, _Streamed):
        return Span(array.item_reader(tile), array.dtype)
    content = array[(*tile, ...)].reshape(1).view(np.uint8)
    return Span(lambda offset, size: content[offset : offset + size], array.dtype)


def _show_value(values: NDArray[Any], place: int) -> str:
    try:
        text = str(value_of(values[place]) if stands_for(values.dtype) else values[place])
    except (ValueError, SystemError):  # NumPy cannot show it, as with text that is not Unicode
        text = f"bytes {values[place : place + 1].tobytes().hex()}"
    return text[:_LONGEST_SHOWN] + "..." * (len(text) > _LONGEST_SHOWN)


def _show_pair(a: NDArray[Any], b: NDArray[Any], place: int) -> str:
    return f"{_show_value(a, place)} and {_show_value(b, place)}"


@dataclass(order=True)
class _Example:
    """The least of several is the one to show."""

    rank: int
    index: Index
    values: str = field(compare=False)


class Tally:
    """The differences in the tiles so far."""

    def __init__(self) -> None:
        self.differing = self.nans = self.zero_signs = 0
        self.histogram: Counter[int] = Counter()
        self.examples: dict[str, _Example] = {}

    def add(self, tile: tuple[slice, ...], a: NDArray[Any], b: NDArray[Any]) -> None:
        a, b = a.ravel(), b.ravel()
        if a.dtype != b.dtype or a.tobytes() != b.tobytes():
            self._count(tile, distances(a, b), functools.partial(_show_pair, a, b))

    def add_wide_item(self, tile: tuple[slice, ...], a: Span, b: Span) -> None:
        found, parts = compare_items(a, b, _TILE_BYTES)
        if parts:
            self._count(tile, found, lambda _: f"the parts {_show_pair(*parts)}")

    def _count(self, tile: tuple[slice, ...], found: Distances, show: Callable[[int], str]) -> None:
        steps, unlike = found
        nans = unlike & Unlike.NAN.value != 0
        steps[nans] = 0
        differing = (steps != 0) | (unlike != 0)
        self.differing += int(np.count_nonzero(differing))
        self.nans += int(np.count_nonzero(nans))
        self.zero_signs += int(np.count_nonzero((unlike == Unlike.ZERO_SIGN.value) & (steps == 0)))
        buckets = np.bincount(np.searchsorted(_BUCKETS, steps[steps != 0], "right") - 1)
        self.histogram.update({1 << k: count for k, count in enumerate(buckets.tolist()) if count})

        for label, marks in (("first", differing), ("worst", steps), ("first NaN", nans)):
            place = int(marks.argmax())
            if marks[place]:
                offsets = np.unravel_index(place, [part.stop - part.start for part in tile])
                index = tuple(part.start + int(k) for part, k in zip(tile, offsets, strict=True))
                example = _Example(-int(marks[place]), index, show(place))
                self.examples[label] = min(self.examples.get(label, example), example)

    def _details(self, unit: str, locate: Callable[[Index], str]) -> Iterator[str]:
        rows = {
            f"{least:,}{f' to {2 * least - 1:,}' * (least > 1)}{unit} apart": count
            for least, count in sorted(self.histogram.items())
        }
        rows |= {"NaN in one only": self.nans, "sign of zero only": self.zero_signs}
        rows["unequal"] = self.differing - sum(rows.values())
        rows = {label: count for label, count in rows.items() if count}
        for label, count in rows.items():
            yield f"  {label:{max(map(len, rows))}}  {count:{len(f'{self.differing:,}')},}"
        for label, example in sorted(self.examples.items()):
            apart = f", {-example.rank:,}{unit} apart" * (label == "worst")
            yield f"{label} at {locate(example.index)}: {printable(example.values)}{apart}"

    def comparison(
        self, dtypes: tuple[str, str], shape: Shape, unit: str, locate: Callable[[Index], str]
    ) -> Comparison:
        first, worst = self.examples.get("first"), self.examples.get("worst")
        return Comparison(
            dtypes=dtypes,
            shapes=(shape, shape),
            differing=self.differing,
            nans=self.nans,
            zero_signs=self.zero_signs,
            histogram=dict(sorted(self.histogram.items())),
            max_ulps=-worst.rank if worst else 0,
            first=first.index if first else None,
            worst=worst.index if worst else None,
            _details=tuple(self._details(unit, locate)),
        )


def printable(text: str) -> str:
    """Text from a file must not break a line, or steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def compare_tiled(
    a: Tiled, b: Tiled, locate: Callable[[Index], str] = show_index, grain: Shape | None = None
) -> Comparison:
    """`grain` is the shape of the chunks in which they are stored. No tile cuts one."""
    dtypes, shapes = (dtype_name(a.dtype), dtype_name(b.dtype)), (a.shape, b.shape)
    if a.shape != b.shape or not are_comparable(a.dtype, b.dtype):
        return Comparison(dtypes=dtypes, shapes=shapes)
    tally, are_narrow = Tally(), items_within(_TILE_BYTES, a.dtype, b.dtype) > 0
    for tile in _tiles(a, b, grain if are_narrow else None):
        if are_narrow:
            tally.add(tile, a[(*tile, ...)], b[(*tile, ...)])
        else:
            tally.add_wide_item(tile, _item_at(a, tile), _item_at(b, tile))
    whole_numbers = {a.dtype.kind, b.dtype.kind} <= set("iub")
    return tally.comparison(dtypes, a.shape, "" if whole_numbers else " ULP", locate)


def _as_arrays(both: dict[str, Any]) -> dict[str, Values]:
    if any(isinstance(values, Words) for values in both.values()):
        return {argument: as_records(values, argument) for argument, values in both.items()}
    return both


def compare(a: Array, b: Array) -> Comparison:
    """How two arrays differ: in dtype, shape, NaNs, signs of zero, and units in the last place.

    Layout, byte order and NaN payloads are not differences.

    Parameters
    ----------
    a, b
        NumPy, CuPy, PyTorch or JAX values, on one device or two. They are compared on the host.

    Examples
    --------
    >>> sb.compare(np.float32([1, np.nan]), np.float32([1, -np.nan]))
    The same: 2 values, float32, shape (2,).
    """
    arrays = _as_arrays({"a": host_values(a, "a"), "b": host_values(b, "b")})
    for argument, array in arrays.items():
        require_supported(array.dtype, argument)
    if arrays["a"].shape == arrays["b"].shape:
        require_same_labels({"a": a, "b": b})
    return compare_tiled(arrays["a"], arrays["b"])
