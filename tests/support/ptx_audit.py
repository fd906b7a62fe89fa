"""Reads PTX, for instructions whose result an option or ptxas could change, and ptxas's log."""

import re

_COMMENT = re.compile(r"//.*")
_INSTRUCTION = re.compile(r"(?:^|[;{}:])\s*(?:@!?%?\w+\s+)?([a-z]\w*(?:\.[\w:]+)+)(?=\s)", re.M)
_FLOATING = re.compile(r"b?f(16|32|64)(x2)?")
_TENSOR_CORES = ("mma", "wmma", "wgmma", "tcgen05")

_FOURTH_BYTE = re.compile(r"\b(?:ld|st)(?:\.global)?\.[bu]8\s[^;]*\+3\]")
_FRAME = re.compile(r"Function properties for (\S+)\s\D*(\d+) bytes stack frame, (\d+) bytes spill")

_WORD_BYTES = 8  # padding, which is rightly undefined, is shorter
_FUNCTION = re.compile(r"^[.\w ]*\.(?:func|entry)\b[^{;]*\{.*?^}", re.M | re.S)
_ARGUMENT = re.compile(r"\.b8 (param\d+)\[(\d+)\]")
_RESULT = re.compile(r"\.b8 (func_retval0)\[(\d+)\]")
_PASSING_STORE = re.compile(r"st\.param\S*?(?:\.v(\d))?\.[a-z](\d+)\s+\[(\w+)\+?(\d*)\]")
_WORD_REGISTER = re.compile(r"%[rf]d\d+")
_DESTINATION = re.compile(r"(?:^|[;{])\s*(?:@\S+\s+)?[a-z][\w.:]*\s+({[^}]*}|%[^,;]+)", re.M)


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


def _unwritten_words(declaration, code):
    declared = {
        (name, start // _WORD_BYTES)
        for name, size in declaration.findall(code)
        for start in range(0, int(size), _WORD_BYTES)
    }
    written = {
        (name, (int(offset or 0) + byte) // _WORD_BYTES)
        for count, bits, name, offset in _PASSING_STORE.findall(code)
        for byte in range(int(count or 1) * int(bits) // 8)
    }
    return {f"{name}+{word * _WORD_BYTES}" for name, word in declared - written}


def undefined_words(ptx):
    """The words that nothing writes, in registers and in the structs that are passed and returned.

    That is all that is left of a value that the compiler takes to be undefined. NVRTC 13.5 does so
    wrongly with `word ? word << (64 - length) : 0`, where it knows that both are zero."""
    found = set()
    for function in _FUNCTION.findall(_COMMENT.sub("", ptx)):
        written = _WORD_REGISTER.findall(" ".join(_DESTINATION.findall(function)))
        found |= set(_WORD_REGISTER.findall(function)) - set(written)
        for up_to_call in re.split(r"\bcall\b", function)[:-1]:
            found |= _unwritten_words(_ARGUMENT, up_to_call)
        found |= _unwritten_words(_RESULT, function)
    return sorted(found)


def spilled_bytes(log):
    """For each function, from the log of a build with --ptxas-options=-v."""
    return {name: int(size) for name, _, size in _FRAME.findall(log)}


def stack_bytes(log):
    """From the same log. A kernel's stack includes the frames of what it calls."""
    return {name: int(size) for name, size, _ in _FRAME.findall(log)}
