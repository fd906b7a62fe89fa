"""The ways to define an operation. A name stands for all its overloads, in place and `out=` too."""

import dataclasses
import enum
from collections.abc import Callable
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Kind(enum.Enum):
    PRIMITIVE = enum.auto()
    SEQUENCE = enum.auto()
    WHOLE = enum.auto()
    COMPOSITE = enum.auto()


@dataclasses.dataclass(frozen=True)
class Definition:
    kind: Kind
    function: Callable[..., Any]
    widen: bool = False
    integers: bool = False
    takes_layout: bool = False
    stand_in: Callable[[Any], Any] | None = None


DEFINITIONS: dict[str, Definition] = {}

# For calls with a complex argument or result. A real formula may lack a conjugate, so none serves
# them unless it says so.
COMPLEX_DEFINITIONS: dict[str, Definition] = {}


def _define(
    kind: Kind, names: str, table: dict[str, Definition] = DEFINITIONS, **options: Any
) -> Callable[[_Function], _Function]:
    def register(function: _Function) -> _Function:
        table.update(dict.fromkeys(names.split(), Definition(kind, function, **options)))
        return function

    return register


def primitive(names: str) -> Callable[[_Function], _Function]:
    """`function(out, *arguments)` calls samebits. Any PyTorch call in it runs PyTorch's kernel.

    In place, `out` is the first argument too.
    """
    return _define(Kind.PRIMITIVE, names)


def sequence(
    names: str,
    *,
    widen: bool = True,
    integers: bool = False,
    takes_layout: bool = False,
    stand_in: Callable[[Any], Any] | None = None,
) -> Callable[[_Function], _Function]:
    """`function(*arguments)` is a formula in covered operations, each of which rounds once.

    Its results are then given the dtypes, shapes and strides of PyTorch's; None stands for zeros.
    With `widen`, 16-bit tensors arrive as float32. With `integers`, it serves calls without a
    floating-point tensor too. With `takes_layout`, the first result's layout comes first.
    The rehearsal gets `stand_in(argument)` for each positional argument. That is for a kernel that
    may raise an error because of a value that it has rounded.
    """
    options = {"widen": widen, "integers": integers, "takes_layout": takes_layout}
    return _define(Kind.SEQUENCE, names, DEFINITIONS, stand_in=stand_in, **options)


def complex_sequence(names: str, *, takes_layout: bool = False) -> Callable[[_Function], _Function]:
    """A sequence for the calls that have a complex argument or result. It converts no argument."""
    return _define(Kind.SEQUENCE, names, COMPLEX_DEFINITIONS, takes_layout=takes_layout)


def also_complex(names: str) -> None:
    """The primitives or sequences that have these names hold for complex numbers as they are."""
    COMPLEX_DEFINITIONS.update({name: DEFINITIONS[name] for name in names.split()})


def whole(names: str) -> Callable[[_Function], _Function]:
    """`function(operation, *arguments)` does everything itself, with covered operations."""
    return _define(Kind.WHOLE, names)


def composite(names: str) -> Callable[[_Function], _Function]:
    """`function(*arguments)` replaces a composite that PyTorch would split up by device.

    It runs above autograd, which differentiates its steps. It has no form in place.
    """
    return _define(Kind.COMPOSITE, names)
