"""Makes a kernel's source call our functions in place of CUDA's."""

# ruff: noqa: SIM905 (a literal would take a line for each name)

import functools
import re
from pathlib import Path

from ..._plans.functions import COMPLEX_TWO_PATH_FUNCTIONS

WITH_MATH = "-DSB_WITH_MATH"

_MARK = re.compile(r"// samebits lacks (\w+)")
_COMPLEX_HEADER = re.compile(r'^[ \t]*#\s*include\s*[<"]cupy/complex\.cuh[>"].*\n', re.M)

# CUDA's functions of doubles that round. Each has a form for floats too, whose name ends in f.
_REPLACED = {
    **{name: name for name in "exp exp2 exp10 expm1 log log2 log10 log1p pow".split()},
    **{name: name for name in "sin cos tan sinpi cospi asin acos atan atan2".split()},
    **{name: name for name in "sinh cosh tanh asinh acosh atanh rsqrt cbrt hypot".split()},
    **{name: name for name in "erf erfc erfinv lgamma tgamma".split()},
    "normcdf": "ndtr",
    "normcdfinv": "ndtri",
}
_PAIRS = {"sincos": ("sin", "cos"), "sincospi": ("sinpi", "cospi")}
_LACKING = """
    cyl_bessel_i0 cyl_bessel_i1 erfcinv erfcx j0 j1 jn norm norm3d norm4d rcbrt rhypot rnorm rnorm3d
    rnorm4d y0 y1 yn
    """.split()
_EXACT = ("fmod", "remainder")

_OPERATORS = {"multiply": "*", "divide": "/"}


@functools.cache
def _for_reals() -> str:
    """A plain name is renamed, so that its overloads in any header or namespace are too."""
    kinds = {
        **{name: f"SB_REPLACED(@, {ours})" for name, ours in _REPLACED.items()},
        **{name: f"SB_SINE_AND_COSINE(@, {s}, {c})" for name, (s, c) in _PAIRS.items()},
        **dict.fromkeys(_LACKING, "SB_MARKED(@, none)"),
        **{name: f"SB_WIDENED(@, {name})" for name in _EXACT},
    }
    lines = {
        name + end: line.replace("@", name + end)
        for name, line in kinds.items()
        for end in ("", "f")
    }
    return "\n".join(
        [
            Path(__file__).with_name("math.cuh").read_text(),
            *lines.values(),
            *(f"#define {name} sb_cupy_{name}" for name in lines),
            "namespace std {",
            *(f"using ::{name};" for name in lines),
            "}",
            "#line 1\n",
        ]
    )


@functools.cache
def _for_complex_numbers() -> str:
    definitions = (
        f"SB_COMPLEX_OPERATOR({part}, {_OPERATORS[name]}, {name})"
        if name in _OPERATORS
        else f"SB_COMPLEX_FUNCTION({part}, {name})"
        for name in COMPLEX_TWO_PATH_FUNCTIONS
        for part in ("float", "double")
    )
    return f"THRUST_NAMESPACE_BEGIN {' '.join(definitions)} THRUST_NAMESPACE_END\n"


def prepared(source: str) -> str:
    if header := _COMPLEX_HEADER.search(source):
        before, after = source[: header.end()], source[header.end() :]
        line = before.count("\n") + 1
        source = f"{before}{_for_complex_numbers()}#line {line}\n{after}"
    return _for_reals() + source


def marks(ptx: str) -> list[str]:
    """The functions that it calls, but that were not ours."""
    return sorted(set(_MARK.findall(ptx)))
