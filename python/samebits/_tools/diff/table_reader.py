"""Reads a table from text, such as CSV: it finds the delimiter, any header, and the rows."""

import collections
import contextlib
import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import limits
from .cells import numeral_in
from .errors import BadFileError, blamed_on
from .text import open_text

Row = list[str]

_SPACES = " "
_DELIMITERS = ("\t", ";", "|", ",", _SPACES)  # of two that fit as well, the earlier is taken
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1000, 1 << 20
_COMMENT = "#"
_MISSING = {"", "na", "n/a", "#n/a", "null", "none"}
_CONTROL = re.compile(r"[\0-\x08\x0e-\x19\x1c-\x1f]")
_RAW_BYTE = re.compile(r"[\udc80-\udcff]")


def is_text(start: str) -> bool:
    return not _CONTROL.search(start)


def _split(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    if delimiter == _SPACES:
        lines = (line.replace("\t", _SPACES).strip() + "\n" for line in lines)
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t"):
        yield [cell.strip() for cell in row]


def _fit(sample: list[str], delimiter: str) -> tuple[int, int]:
    """How many rows of the sample have the commonest number of cells, and that number."""
    rows: list[Row] = []
    with contextlib.suppress(csv.Error):
        lines = (line for line in sample if not line.startswith(_COMMENT))
        rows += filter(any, _split(lines, delimiter))
    widths = collections.Counter(map(len, rows))
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 1))
    ends_with_delimiter = count > 1 and not any(row[-1] for row in rows if len(row) == width)
    return count, width - ends_with_delimiter


def _shape_of(sample: list[str]) -> tuple[str, int]:
    """The delimiter, and the number of columns."""
    fits = {delimiter: _fit(sample, delimiter) for delimiter in _DELIMITERS}
    splitting = [delimiter for delimiter, (_, width) in fits.items() if width > 1]
    delimiter = max(splitting, key=lambda each: fits[each][0], default=",")
    return delimiter, fits[delimiter][1]


class Table(contextlib.AbstractContextManager["Table"]):
    """`remarks` has the titles and comments so far."""

    def __init__(self, path: Path) -> None:
        self.path, self._file = path, open_text(path, "surrogateescape")  # so no byte is lost
        self._line_number = 0
        self.is_unicode: bool | None = None  # unknown while all is ASCII
        self.remarks: list[str] = []
        self.may_have_units = False  # one row of text comes between the header and the numbers
        with contextlib.ExitStack() as on_error:
            on_error.enter_context(self._file)
            lines = self._lines()
            sample = self._sample(lines)
            self.delimiter, self.width = _shape_of(sample)
            self._rows = self._numbered_rows(itertools.chain(sample, lines))
            self.names = self._read_head()
            on_error.pop_all()

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def _lines(self) -> Iterator[str]:
        with blamed_on(self.path, UnicodeError):
            while line := self._file.readline(limits.LONGEST_LINE):
                if len(line) == limits.LONGEST_LINE:
                    cause = f"it has a line over the limit of {limits.LONGEST_LINE:,} characters"
                    raise BadFileError.about(self.path, cause)
                if not line.isascii() and self.is_unicode is not False:
                    self.is_unicode = not _RAW_BYTE.search(line)
                yield line

    @staticmethod
    def _sample(lines: Iterator[str]) -> list[str]:
        sample, characters = [], 0
        for line in itertools.islice(lines, _SAMPLE_LINES):
            sample.append(line)
            if (characters := characters + len(line)) > _SAMPLE_CHARACTERS:
                break
        return sample

    def _numbered_rows(self, lines: Iterable[str]) -> Iterator[tuple[int, Row]]:
        """Without the blank lines. The number is that of a row's last line."""

        def counted() -> Iterator[str]:
            for self._line_number, line in enumerate(lines, 1):
                yield line

        try:
            for row in _split(counted(), self.delimiter):
                if row not in ([], [""]):
                    yield self._line_number, row
        except csv.Error as error:
            cause = f"line {self._line_number:,} has a cell that is too long, or an open quote"
            raise BadFileError.about(self.path, f"{cause} ({error})") from None

    def _note(self, row: Row) -> None:
        if remark := " ".join(filter(None, row)).lstrip(f"{_COMMENT} "):
            self.remarks.append(remark)
            limits.require_few_members(len(self.remarks), self.path)

    def _is_comment(self, row: Row) -> bool:
        """A cell may begin with the same sign, as #N/A does."""
        if not row[0].startswith(_COMMENT) or row[0].lower() in _MISSING:
            return False
        return self.delimiter == _SPACES or len(row) != self.width or not any(row[1:])

    def _is_title(self, row: Row) -> bool:
        """A spreadsheet fills it up with empty cells."""
        if self._is_comment(row) or not any(row):
            return True
        if all(numeral_in(cell, self.delimiter) for cell in row if cell):
            return False
        is_short = len(row) < self.width or (self.width > 1 and not any(row[1:]))
        return is_short or any(row[self.width :])

    def _names_in(self, row: Row) -> Row | None:
        """NumPy writes its header as a comment. pandas leaves the name of its index empty."""
        names = [row[0].lstrip(f"{_COMMENT} "), *row[1:]]
        names = names[1:] if row[0] == _COMMENT else names
        if any(names[self.width :]) or len(names := names[: self.width]) < self.width:
            return None
        named = names[1:] if not names[0] else names
        is_data = any(
            name.lower() in _MISSING or numeral_in(name, self.delimiter) for name in named
        )
        return names if named and not is_data and len(set(names)) == len(names) else None

    def _header_among(self, head: list[Row], has_data: bool) -> int | None:
        """A title can look like a header, and so can each row of data that has no numbers."""
        candidates = [k for k, row in enumerate(head) if self._names_in(row)]
        if plain := [k for k in candidates if not self._is_comment(head[k])]:
            is_phrase = self.delimiter == _SPACES or any(_SPACES in cell for cell in head[plain[0]])
            return plain[1] if len(plain) == 2 and has_data and is_phrase else plain[0]
        return candidates[-1] if candidates else None

    def _read_head(self) -> Row | None:
        """Reads up to the first row of data, and returns the names of the columns."""
        numbered, has_data = [], False
        for number, row in itertools.islice(self._rows, _SAMPLE_LINES):
            numbered.append((number, row))
            if has_data := not (self._names_in(row) or self._is_title(row)):
                break
        if not (head := [row for _, row in numbered]):
            raise BadFileError.about(self.path, "it is empty, but for blank lines")
        if (header := self._header_among(head, has_data)) is not None:
            titles, start = head[:header], header + 1
            self.may_have_units = has_data and len(head) == start + 2
        else:  # then a title that is filled up could be a row with empty cells
            unfilled = itertools.takewhile(
                lambda row: self._is_comment(row) or len(row) != self.width,
                head[: -has_data or None],
            )
            start = len(titles := list(unfilled))
        for row in titles:
            self._note(row)
        self._rows = itertools.chain(numbered[start:], self._rows)
        return None if header is None else self._names_in(head[header])

    def rows(self) -> Iterator[Row]:
        """Each has the table's width. Some programs leave out the empty cells at the end."""
        for number, row in self._rows:
            if self._is_comment(row):
                self._note(row)
            elif any(row[self.width :]):
                cause = f"line {number:,} has {len(row):,} cells, but most have {self.width:,}"
                raise BadFileError.about(self.path, f"it is not one table: {cause}")
            else:
                yield row[: self.width] + [""] * (self.width - len(row))
