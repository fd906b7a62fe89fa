"""Writes a typed Python function for each entry of functions.h."""

import re
from pathlib import Path

LIST = Path(__file__).resolve().parents[1] / "include" / "samebits" / "functions.h"

OPENING = '''"""Generated from native/include/samebits/functions.h. Do not edit: run `make tables`."""

from typing import Any

from numpy.typing import DTypeLike

from ._elementwise import apply
from ._operands import Array
from ._plan import Function
'''

DEFINITION = '''

def {name}(
    x: Array,
    /,
    out: Array | None = None,
    *,
    where: Array = True,
    dtype: DTypeLike | None = None,
) -> Any:
    """{summary}, correctly rounded."""
    return apply(FUNCTIONS["{name}"], (x,), out, where, dtype)
'''


def text() -> str:
    entries = re.findall(r"X\((\w+)\) +/\* (.+?) \*/", LIST.read_text(encoding="utf-8"))
    exported = "".join(f'    "{name}",\n' for name in sorted(name for name, _ in entries))
    table = "".join(
        f'    "{name}": Function("{name}", {index}, ("x",)),\n'
        for index, (name, _) in enumerate(entries)
    )
    definitions = "".join(DEFINITION.format(name=name, summary=text) for name, text in entries)
    return f"{OPENING}\n__all__ = [\n{exported}]\n\nFUNCTIONS = {{\n{table}}}\n{definitions}"
