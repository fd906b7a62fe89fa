"""The macros that give inline.h the names of samebits.h. C cannot make them from a list."""

import re

from header import Header
from python_names import LIST

ACCUMULATOR = ["init", "add", "add_product", "merge", "round_f64", "round_f32"]


def _macros(names: list[str]) -> str:
    return "\n".join(f"#define sb_{name} sb_inline_{name}" for name in names)


def derive() -> Header:
    functions = re.findall(r"X\((\w+), \d\)", LIST.read_text(encoding="utf-8"))
    header = Header("inline_names")
    header.add("The functions.", _macros([f"{f}_{s}" for f in functions for s in ("f64", "f32")]))
    header.add("The accumulator.", _macros([f"acc_{name}" for name in ACCUMULATOR]))
    return header
