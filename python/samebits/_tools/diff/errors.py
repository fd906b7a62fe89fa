"""Turns what goes wrong with a file into one line that names it."""

import contextlib
import importlib
from collections.abc import Iterator
from typing import Any, Self

from ..._compare import printable


class BadFileError(Exception):
    def __str__(self) -> str:
        return printable(super().__str__())

    @classmethod
    def about(cls, name: object, cause: str) -> Self:
        return cls(f"cannot use {name}: {cause}")


@contextlib.contextmanager
def blamed_on(name: object, *signs_of_damage: type[Exception]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadFileError(f"cannot read {name}: {error.strerror or error}") from None
    except signs_of_damage as error:
        cause = str(error).partition("\n")[0] or "it ends too soon"
        raise BadFileError.about(name, f"it is damaged ({cause})") from None


def library_for(files: str, module: str) -> Any:
    """Each format's library is optional."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError:
        package = module.partition(".")[0]
        raise ImportError(f"diff reads {files} with {package}: pip install {package}") from None
