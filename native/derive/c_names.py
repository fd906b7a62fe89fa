"""Writes the public C API again, for cffi and for Cython, neither of which can read a header."""

import re
from collections.abc import Iterator

from python_names import LIST, listed

HEADERS = [LIST.with_name("types.h"), LIST.parents[1] / "samebits.h"]
NOTICE = "Generated from samebits.h, which documents it. Do not edit: run `make tables`."

MARKED = re.compile(r"/\* cffi: begin \*/(.*)/\* cffi: end \*/", re.DOTALL)
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
DECLARATION = re.compile(r"#define .*|[^\s;{][^;{]*(?:\{[^}]*\}[^;]*)?;")


def _elementwise() -> Iterator[str]:
    """What the header's SB_DECLARE_FUNCTION expands to."""
    for name, arity, _ in listed():
        inputs = "xyz"[: int(arity)]
        for kind, suffix in (("double", "f64"), ("float", "f32")):
            yield f"{kind} sb_{name}_{suffix}({', '.join(f'{kind} {x}' for x in inputs)});"
        arrays = "".join(f"const void *{x}, ptrdiff_t {x}_stride, " for x in inputs)
        yield (
            f"sb_status sb_{name}_array(size_t n, sb_dtype dtype, {arrays}"
            "void *out, ptrdiff_t out_stride);"
        )


def _declarations() -> Iterator[str]:
    """Each on one line."""
    for header in HEADERS:
        (marked,) = MARKED.findall(header.read_text(encoding="utf-8"))
        for declaration in DECLARATION.findall(COMMENT.sub("", marked)):
            yield " ".join(declaration.removeprefix("SB_API ").split())
    yield from _elementwise()


def _in_cython(declaration: str) -> list[str]:
    if declaration.startswith("#define"):
        return [f"enum: {declaration.split()[1]}"]
    if declaration.startswith("enum"):
        return ["enum:", *(f"    {name}" for name in re.findall(r"\bSB_\w+", declaration))]
    if union := re.fullmatch(r"typedef union (\w+) .*", declaration):
        return [f"ctypedef union {union[1]}:", "    pass"]
    return [re.sub("^typedef", "ctypedef", declaration).replace("(void)", "()").removesuffix(";")]


def for_cffi() -> str:
    return "".join(f"{line}\n" for line in (f"/* {NOTICE} */", *_declarations()))


def for_cython() -> str:
    declarations = ("#define SB_VERSION_NUMBER", *_declarations())
    lines = (line for declaration in declarations for line in _in_cython(declaration))
    body = "".join(f"    {line}\n" for line in lines)
    return f'# {NOTICE}\n\ncdef extern from "<samebits.h>" nogil:\n{body}'
