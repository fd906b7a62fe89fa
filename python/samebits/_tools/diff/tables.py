"""Compares two tables of text, cell by cell. Numbers count by their values, not their spelling."""

import collections
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..._compare import Index, Tally, count_of, printable
from .cells import as_floats, numeral_in
from .errors import BadFileError
from .members import TEXT, Finding, texts_of
from .table_reader import Row, Table

_BATCH_CELLS = 1 << 11
_MOST_LISTED = 10

_Lines = Iterator[tuple[bool, str]]  # each with whether it leaves the tables the same


def _listed(items: list[str]) -> str:
    more = f", and {len(items) - _MOST_LISTED:,} more" * (len(items) > _MOST_LISTED)
    return ", ".join(items[:_MOST_LISTED]) + more


class _Pairing:
    """Columns are paired by name if both tables have names, and else by place."""

    def __init__(self, a: Table, b: Table) -> None:
        self.faults = []
        if a.names and b.names:
            places = [{name: k for k, name in enumerate(names)} for names in (a.names, b.names)]
            self.labels = [name for name in places[0] if name in places[1]]
            self.places = [[place[name] for name in self.labels] for place in places]
            for table, own, other in zip((a, b), places, reversed(places), strict=True):
                if lone := [repr(name) for name in own if name not in other]:
                    self.faults.append(f"Columns only in {table.path}: {_listed(lone)}.")
        else:
            width = min(a.width, b.width)
            self.labels = (a.names or b.names or [str(k + 1) for k in range(width)])[:width]
            self.places = [list(range(width))] * 2
            if a.width != b.width:
                self.faults.append(f"The numbers of columns differ: {a.width:,} and {b.width:,}.")

    def locate(self, index: Index) -> str:
        return printable(f"row {index[0] + 1:,}, column {self.labels[index[1]]}")


class _Cells:
    """Compares the rows that both tables have."""

    def __init__(self, a: Table, b: Table, pairing: _Pairing) -> None:
        self._tables, self._pairing = (a, b), pairing
        self.tally = Tally()
        self.by_column = collections.Counter[int]()
        self.common_rows = 0
        self.extra_rows, self.empty_extra_rows = [0, 0], 0
        pairs, length = self._pairs(), max(_BATCH_CELLS // max(len(pairing.labels), 1), 1)
        while batch := list(itertools.islice(pairs, length)):
            if any(x != y for x, y in batch):
                self._add(batch)
            self.common_rows += len(batch)

    def _pairs(self) -> Iterator[tuple[Row, Row]]:
        first, second = self._pairing.places
        for x, y in itertools.zip_longest(*(table.rows() for table in self._tables)):
            if x is not None and y is not None:
                yield [x[k] for k in first], [y[k] for k in second]
            else:
                self.extra_rows[x is None] += 1
                self.empty_extra_rows += not any(x or y)

    def _add(self, batch: list[tuple[Row, Row]]) -> None:
        """Each pair of cells goes into the numbers or into the texts, and is equal in the other."""
        shape, (a, b) = (len(batch), len(self._pairing.labels)), self._tables
        numbers, texts = np.zeros((2, *shape)), np.zeros((2, *shape), TEXT)
        for row, pair in enumerate(batch):
            for column, (x, y) in enumerate(zip(*pair, strict=True)):
                if x == y:
                    continue
                first, second = numeral_in(x, a.delimiter), numeral_in(y, b.delimiter)
                if first and second and (floats := as_floats(first, second)):
                    numbers[:, row, column] = floats
                    self.by_column[column] += repr(floats[0]) != repr(floats[1])
                else:
                    texts[:, row, column] = texts_of(map(repr, (x, y)))
                    self.by_column[column] += 1
        tile = (slice(self.common_rows, self.common_rows + shape[0]), slice(0, shape[1]))
        self.tally.add(tile, *numbers)
        self.tally.add(tile, *texts)


def _remark_findings(a: Table, b: Table) -> _Lines:
    """A title or a comment may hold a result, so it counts if each table has one of its own."""
    counts = collections.Counter(a.remarks), collections.Counter(b.remarks)
    own = [list(map(repr, counts[k] - counts[1 - k])) for k in (0, 1)]
    for table, remarks in zip((a, b), own, strict=True):
        if remarks:
            yield not all(own), f"Titles or comments only in {table.path}: {_listed(remarks)}."
    if bool(a.names) != bool(b.names):
        table = a if a.names else b
        names = _listed(list(map(repr, table.names or ())))
        yield True, f"Only {table.path} has a header: {names}."


def _findings(a: Table, b: Table, pairing: _Pairing, cells: _Cells) -> _Lines:
    yield from ((False, fault) for fault in pairing.faults)
    if extra := sum(cells.extra_rows):
        table, are_empty = (a if cells.extra_rows[0] else b), cells.empty_extra_rows == extra
        more = count_of(extra, "more empty row" if are_empty else "more row")
        yield are_empty, f"{table.path} has {more} than the other."
        if table.may_have_units and extra == 1:
            yield True, "Its first row has no numbers. If that is a row of units, remove it."
    shape = (cells.common_rows, len(pairing.labels))
    if cells.tally.differing:
        comparison = cells.tally.comparison(("", ""), shape, " ULP", pairing.locate)
        yield from ((False, line) for line in str(comparison).split("\n"))
        columns = [f"{pairing.labels[k]} ({n:,})" for k, n in sorted(cells.by_column.items()) if n]
        yield False, f"in the column{'s' * (len(columns) > 1)} {_listed(columns)}"


def check(path: Path) -> None:
    with Table(path):
        pass


def diff(a: Path, b: Path) -> Finding:
    with Table(a) as first, Table(b) as second:
        pairing = _Pairing(first, second)
        cells = _Cells(first, second, pairing)
        findings = [*_remark_findings(first, second), *_findings(first, second, pairing, cells)]
    size = f"{count_of(cells.common_rows, 'row')}, {count_of(len(pairing.labels), 'column')}"
    same = all(is_same for is_same, _ in findings)
    if not same and {first.is_unicode, second.is_unicode} == {True, False}:
        cause = "its letters are in another encoding than the other table's: save it as UTF-8"
        raise BadFileError.about(b if first.is_unicode else a, cause)
    lines = [printable(line) for _, line in findings]
    return Finding(same, [*lines, *[f"The same: {size}."] * same], bool(lines))
