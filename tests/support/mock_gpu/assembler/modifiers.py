"""Takes from an opcode the modifiers that the simulator has fields for, or that change nothing."""

import functools
import re
from typing import NamedTuple

from ..simulator import ROUNDINGS, SPACES

_HINTS = frozenset({"uni", "nc", "ca", "cg", "cs", "lu", "cta", "gpu", "relaxed", "aligned"})
_ALIASES = {"barrier": "bar", "ldu": "ld"}


class Opcode(NamedTuple):
    name: str
    space: int = 0
    rounding: int = 0
    flushes: bool = False
    saturates: bool = False


@functools.cache
def decoded(text):
    base, *modifiers = text.split(".")
    kept, fields = [_ALIASES.get(base, base)], {}
    for modifier in modifiers:
        if modifier in SPACES:
            fields["space"] = SPACES.index(modifier)
        elif modifier.removesuffix("i") in ROUNDINGS:
            fields["rounding"] = ROUNDINGS.index(modifier[:2])
            kept += ["integral"] * modifier.endswith("i")
        elif modifier == "ftz":
            fields["flushes"] = True
        elif modifier == "sat" and {each for each in modifiers if each[-1].isdigit()} == {"f32"}:
            fields["saturates"] = True
        elif modifier not in _HINTS and not re.fullmatch(r"v\d", modifier):
            kept.append(modifier)
    return Opcode(".".join(kept), **fields)
