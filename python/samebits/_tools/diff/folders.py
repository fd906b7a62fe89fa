"""Compares two folders. Their files are paired by their paths."""

import filecmp
from collections.abc import Callable, Iterator
from pathlib import Path

from . import limits
from .errors import BadFileError, blamed_on
from .members import Finding, only_in, report


def _walk(folder: Path, top: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """It follows links, but not back to a folder that it is in."""
    limits.require_few_levels(len(above), top)
    with blamed_on(folder):
        above = (*above, folder.resolve())
        paths = sorted(folder.iterdir())
    for path in paths:
        yield path
        if path.is_dir() and path.resolve() not in above:
            yield from _walk(path, top, above)


def _files_in(folder: Path) -> set[Path]:
    files = set()
    for count, path in enumerate(_walk(folder, folder, ()), 1):
        limits.require_few_members(count, folder)
        if not path.is_dir():
            files.add(path.relative_to(folder))
    return files


def diff(a: Path, b: Path, diff_files: Callable[[Path, Path], Finding]) -> Finding:
    """A file that cannot be read by its values, such as an image, counts by its bytes."""
    first, second = _files_in(a), _files_in(b)

    def finding_for(name: Path) -> Finding:
        if name not in first or name not in second:
            return only_in(a if name in first else b)
        x, y = a / name, b / name
        are_files = x.is_file() and y.is_file()
        with blamed_on(name):
            if are_files and filecmp.cmp(x, y, shallow=False):
                return Finding(True, ["The same, byte for byte."])
        try:
            return diff_files(x, y)
        except BadFileError as error:
            verdict = "The bytes differ, and the values were not compared" * are_files
            return Finding(False, [f"{verdict or 'It was not compared'}: {error}"])

    return report(((str(name), finding_for(name)) for name in sorted(first | second)), "file")
