"""Finds the PTX instructions whose result a compiler option or ptxas could change."""

import re

_INSTRUCTION = re.compile(r"^\s*(?:@!?%\w+\s+)?([a-z]\w*(?:\.\w+)+)\s", re.MULTILINE)


def ptx_faults(ptx):
    faults = set()
    for instruction in set(_INSTRUCTION.findall(ptx)):
        operation, *modifiers = instruction.split(".")
        floating = modifiers[-1] in ("f16", "bf16", "f32", "f64")
        fusible = operation in ("add", "sub", "mul", "mad") and floating and "rn" not in modifiers
        unordered = operation in ("atom", "red") and floating
        if fusible or unordered or {"ftz", "approx", "full"} & set(modifiers):
            faults.add(instruction)
    return sorted(faults)
