"""Finds what makes a kernel's results depend on the GPU, on its driver or on chance."""

import re

_COMMENT = re.compile(r"//.*")
_INSTRUCTION = re.compile(r"(?:^|[;{}:])\s*(?:@!?%?\w+\s+)?([a-z]\w*(?:\.[\w:]+)+)(?=\s)", re.M)
_FLOATING = re.compile(r"[bt]?f(16|32|64)(x2)?")

_FUSIBLE = ("add", "sub", "mul", "mad")
_ROUNDINGS = {"rn", "rz", "rm", "rp"}
_LOOSE = {"approx", "full", "ftz"}
# Atomics come in any order, and tensor cores and textures round as the hardware likes.
_UNDEFINED = ("atom", "red", "cp", "multimem", "mma", "wmma", "wgmma", "tcgen05", "tex", "tld4")


def faults(ptx: str) -> list[str]:
    """The instructions, each once."""
    found, swaps, computes = set(), set(), False
    for instruction in set(_INSTRUCTION.findall(_COMMENT.sub("", ptx))):
        operation, *modifiers = instruction.split(".")
        is_floating = any(map(_FLOATING.fullmatch, modifiers))
        may_fuse = operation in _FUSIBLE and _ROUNDINGS.isdisjoint(modifiers)
        if _LOOSE.intersection(modifiers) or (
            is_floating and (may_fuse or operation in _UNDEFINED)
        ):
            found.add(instruction)
        if operation == "atom" and "cas" in modifiers:
            swaps.add(instruction)
        computes |= is_floating and operation in (*_FUSIBLE, "fma")
    # A loop around a compare-and-swap makes an atomic of any arithmetic.
    return sorted(found | swaps if computes else found)
