"""Parquet files, a column at a time."""

import contextlib
import functools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._compare import Comparison, Tally, show_index
from . import limits
from .errors import BadFileError, blamed_on, library_for
from .members import Container, Finding, Members, texts_of

_START = b"PAR1"
_BATCH_VALUES = 1 << 15
_BUFFER_BYTES = 1 << 20
_BYTES_PER_VALUE = 8  # roughly, for the limit on size


def _arrow(module: str = "") -> Any:
    return library_for("Parquet files", f"pyarrow{module}")


class _Column:
    def __init__(self, file: Any, name: str, path: Path) -> None:
        types = _arrow().types
        self._file, self._name, self._place = file, name, f"{path}, column {name!r}"
        kind = file.schema_arrow.field(name).type
        self._type = kind = kind.value_type if types.is_dictionary(kind) else kind
        self.rows: int = file.metadata.num_rows
        # The width of offsets, and the name of a list's items, are up to the writer.
        self.dtype = re.sub(r"\b(large_|(item|element): )|_view\b", "", str(kind))
        self.is_nested = bool(kind.num_fields)
        self.is_real: bool = types.is_floating(kind)
        self.is_number: bool = self.is_real or types.is_integer(kind) or types.is_boolean(kind)

    def _values_per_row(self) -> int:
        metadata = self._file.metadata
        if not self.is_nested or not metadata.num_row_groups:
            return 1
        group = metadata.row_group(0)
        most = max(group.column(number).num_values for number in range(group.num_columns))
        return int(most // max(group.num_rows, 1)) or 1

    def batches(self, rows: int) -> Iterator[Any]:
        """Each but the last has that many rows, wherever the row groups end."""
        arrow, left = _arrow(), self.rows
        with blamed_on(self._place, arrow.ArrowException):
            held = arrow.array([], self._type)
            for batch in self._file.iter_batches(rows, columns=[self._name], use_threads=False):
                held = arrow.concat_arrays([held, batch.column(self._name).cast(self._type)])
                left -= len(batch)
                while len(held) >= rows or (len(held) and not left):
                    yield held[:rows]
                    held = held[rows:]
        if left:
            raise BadFileError.about(self._place, "it is damaged (it has a wrong count of rows)")

    def batch_rows(self) -> int:
        return max(_BATCH_VALUES // self._values_per_row(), 1)

    def texts(self, batch: Any) -> NDArray[Any]:
        """Python's own times would lose the nanoseconds."""
        with blamed_on(self._place, _arrow().ArrowException, ValueError, OverflowError):
            if _arrow().types.is_temporal(self._type):
                return texts_of(map(str, batch.cast("string").to_pylist()))
            return texts_of(map(repr, batch.to_pylist()))


def _numbers(batch: Any) -> NDArray[Any]:
    zero = _arrow().array(np.zeros(1, batch.type.to_pandas_dtype()))[0]
    return np.array((batch.fill_null(zero) if batch.null_count else batch), copy=True)


def _add(tally: Tally, start: int, columns: tuple[_Column, _Column], x: Any, y: Any) -> None:
    a, b = columns
    tile = (slice(start, start + len(x)),)
    if not a.is_number:
        if a.is_nested or not x.equals(y):  # which takes -0.0 in a list for 0.0
            tally.add(tile, a.texts(x), b.texts(y))
        return
    numbers = _numbers(x), _numbers(y)
    if (lone_nulls := np.array(x.is_null()) != np.array(y.is_null())).any():
        tally.add(tile, *(np.where(lone_nulls, c.texts(v), "") for c, v in ((a, x), (b, y))))
        numbers[0][lone_nulls] = numbers[1][lone_nulls] = 0
    tally.add(tile, *numbers)


def _compare(a: _Column, b: _Column) -> Finding:
    dtypes = a.dtype, b.dtype
    if a.rows != b.rows or not (a.dtype == b.dtype or (a.is_number and b.is_number)):
        return Finding.of(Comparison(dtypes=dtypes, shapes=((a.rows,), (b.rows,))))
    tally, rows = Tally(), min(a.batch_rows(), b.batch_rows())
    for number, pair in enumerate(zip(a.batches(rows), b.batches(rows), strict=True)):
        _add(tally, number * rows, (a, b), *pair)
    unit = " ULP" * (a.is_real or b.is_real)
    return Finding.of(tally.comparison(dtypes, (a.rows,), unit, show_index))


@contextlib.contextmanager
def _column(file: Any, name: str, path: Path) -> Iterator[_Column]:
    yield _Column(file, name, path)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Members]:
    reader = _arrow(".parquet").ParquetFile
    with contextlib.ExitStack() as stack:
        with blamed_on(path, _arrow().ArrowException, ValueError):
            source = stack.enter_context(path.open("rb"))  # Arrow would take a name for a URL
            file = reader(source, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            names = file.schema_arrow.names
        limits.require_few_members(len(names), path)
        limits.require_plausible_size(file.metadata.num_rows * len(names) * _BYTES_PER_VALUE, path)
        if len(set(names)) < len(names):
            raise BadFileError.about(path, "two of its columns have the same name")
        yield {name: functools.partial(_column, file, name, path) for name in names}


def recognises(head: bytes) -> bool:
    """A table of text could begin with those letters too."""
    return head.startswith(_START) and b"\0" in head


FILES = Container(_opened, "column", _compare)
