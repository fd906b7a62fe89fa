"""Sums up the notes that the processes of a run have left."""

import collections
import importlib.metadata
import json
from collections.abc import Iterable
from pathlib import Path

from ..._program import notes
from ..._program.startup._samebits_journal import WARNING
from ..._version import __version__
from .files import name_of


def _provides(distribution: importlib.metadata.Distribution, files: set[str]) -> bool:
    """A system's package manager may leave out the list of files."""
    if listing := distribution.read_text("RECORD"):
        return any(line.partition(",")[0] in files for line in listing.splitlines())
    names = {Path(file).parts[0].partition(".")[0] for file in files}
    return not names.isdisjoint((distribution.read_text("top_level.txt") or "").split())


def _joined(versions: Iterable[str]) -> str:
    """A run has several if it starts the Python of another environment."""
    return ", ".join(sorted(versions))


class Notes:
    def __init__(self, lines: Iterable[bytes]) -> None:
        self._by_kind = collections.defaultdict[str, set[tuple[str, ...]]](set)
        for line in set(lines):
            if line.endswith(b"]\n"):  # a process that is killed may leave part of one
                kind, *texts = json.loads(line)
                self._by_kind[kind].add(tuple(texts))

    def _texts(self, kind: str) -> list[str]:
        return sorted(text.replace(f"{Path.cwd()}/", "") for (text,) in self._by_kind[kind])

    def python(self) -> str:
        return _joined(self._texts(notes.PYTHON))

    def packages(self) -> dict[str, str]:
        loaded = collections.defaultdict[str, set[str]](set)
        for folder, file in self._by_kind[notes.PACKAGE]:
            loaded[folder].add(file)
        versions = collections.defaultdict(set, samebits={__version__})
        for folder, files in loaded.items():
            for distribution in importlib.metadata.distributions(path=[folder]):
                if _provides(distribution, files):
                    versions[distribution.name.lower()].add(distribution.version)
        return {name: _joined(versions[name]) for name in sorted(versions)}

    def sources(self) -> dict[str, str]:
        """A file in another folder goes by the name of its module, which is alike everywhere."""
        found = {}
        for module, file, digest in sorted(self._by_kind[notes.SOURCE]):
            elsewhere = Path(file).name if module == "__main__" else module
            found[name_of(file) if Path(file).is_relative_to(Path.cwd()) else elsewhere] = digest
        return found

    def allowed(self) -> list[str]:
        packages = [f"the package {name}" for name in self._texts(notes.ALLOWED_PACKAGE)]
        return packages + self._texts(notes.ALLOWED_GAP)

    def warnings(self) -> list[str]:
        return self._texts(WARNING)
