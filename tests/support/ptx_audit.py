"""Reads PTX, for instructions whose result an option or ptxas could change, and ptxas's log."""

import re

_COMMENT = re.compile(r"//.*")
_INSTRUCTION = re.compile(r"(?:^|[;{}:])\s*(?:@!?%?\w+\s+)?([a-z]\w*(?:\.[\w:]+)+)(?=\s)", re.M)
_FLOATING = re.compile(r"b?f(16|32|64)(x2)?")
_TENSOR_CORES = ("mma", "wmma", "wgmma", "tcgen05")

_FOURTH_BYTE = re.compile(r"\b(?:ld|st)(?:\.global)?\.[bu]8\s[^;]*\+3\]")
_FRAME = re.compile(r"Function properties for (\S+)\s\D*(\d+) bytes stack frame, (\d+) bytes spill")


def ptx_faults(ptx):
    faults = set()
    for instruction in set(_INSTRUCTION.findall(_COMMENT.sub("", ptx))):
        operation, *modifiers = instruction.split(".")
        floating = any(map(_FLOATING.fullmatch, modifiers))
        fusible = operation in ("add", "sub", "mul", "mad") and floating and "rn" not in modifiers
        unordered = operation in ("atom", "red", *_TENSOR_CORES) and floating
        if fusible or unordered or {"ftz", "approx", "full"} & set(modifiers):
            faults.add(instruction)
    return sorted(faults)


def moves_bytewise(ptx):
    """Whether some wider item is loaded or stored one byte at a time."""
    return bool(_FOURTH_BYTE.search(ptx))


def spilled_bytes(log):
    """For each function, from the log of a build with --ptxas-options=-v."""
    return {name: int(size) for name, _, size in _FRAME.findall(log)}


def stack_bytes(log):
    """From the same log. A kernel's stack includes the frames of what it calls."""
    return {name: int(size) for name, size, _ in _FRAME.findall(log)}
