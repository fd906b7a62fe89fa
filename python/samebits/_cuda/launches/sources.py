"""Every kernel, with the macros that specialise it."""

import functools
from typing import Any, NamedTuple

from ..._plans.call import CONVERT, Operation
from ..._plans.codes import Distribution, Reduction
from ..._plans.formats import FLOAT32, FLOAT64, FORMATS
from ..._plans.functions import (
    COMPLEX_BASIC_FUNCTIONS,
    COMPLEX_TWO_PATH_FUNCTIONS,
    FUNCTIONS,
    POLAR_FUNCTIONS,
)
from ..nvrtc import Source
from .grid import WARP_LANES

LONG_PASSES = 5  # of logsumexp's second tier
LONG_PASS_BYTES = 48

_KIND, _FLAT = "SB_KERNEL_KIND", "SB_KERNEL_FLAT"
_ANY_KIND = {_KIND: -1}
_MOST_REGISTER_BYTES = 128  # a larger fold lies in shared memory


class Fold(NamedTuple):
    """A struct of kernels/folds/. The kernel checks its size."""

    source: Source
    size: int
    lanes: int  # of a warp, that have one; large ones must fit 48 KiB together
    is_large: bool


def _fold(header: str, name: str, size: int, reduction: Reduction, lanes: int = WARP_LANES) -> Fold:
    macros = {
        "SB_KERNEL_FOLDS": f"<folds/{header}.cuh>",
        "SB_KERNEL_FOLD": f"sb_{name}_fold",
        "SB_KERNEL_FOLD_BYTES": size,
        "SB_KERNEL_FOLD_LANES": lanes,
        "SB_KERNEL_REDUCTION": int(reduction),
        **_ANY_KIND,
    }
    if header == "logsumexp":
        macros |= {"SB_KERNEL_PASSES": LONG_PASSES, "SB_KERNEL_PASS_BYTES": LONG_PASS_BYTES}
    is_large = size > _MOST_REGISTER_BYTES
    source = Source.of("reduce_large.cu" if is_large else "reduce.cu", macros)
    return Fold(source, size, lanes, is_large)


_R = Reduction
_SUMS = {r: _fold("sums", "sum", 48, r) for r in (_R.SUM, _R.DOT, _R.NORM_1, _R.NORM_2)}
_SUMS[_R.MEAN] = _SUMS[_R.SUM]
_SPREADS = dict.fromkeys((_R.VAR, _R.STD), _fold("moments", "moments", 88, _R.VAR))
_SOFTMAXES = {r: _fold("softmax", "softmax", 48, r) for r in (_R.SOFTMAX, _R.LOG_SOFTMAX)}

FIRST_FOLDS = {
    **_SUMS,
    **_SPREADS,
    **_SOFTMAXES,
    **{r: _fold("extremes", "extreme", 8, r) for r in (_R.MAX, _R.MIN, _R.NORM_MAX)},
    **{r: _fold("trees", "tree", 24, r) for r in (_R.FIXED_SUM, _R.FIXED_DOT, _R.PROD)},
    _R.LOGSUMEXP: _fold("logsumexp", "logsumexp", 40, _R.LOGSUMEXP),
}

# For the outputs that the first leave undecided.
SECOND_FOLDS = {
    **dict.fromkeys(_SUMS, _fold("sums", "exact_sum", 1144, _R.SUM)),
    **dict.fromkeys(_SPREADS, _fold("moments", "exact_moments", 2288, _R.VAR, lanes=8)),
    **{r: _fold("softmax", "exact_softmax", 1112, r) for r in _SOFTMAXES},
    _R.LOGSUMEXP: _fold("logsumexp", "long_logsumexp", 448, _R.LOGSUMEXP),
}

# The first and the second, for a spread of complex terms.
COMPLEX_SPREAD_FOLDS = (
    _fold("moments", "complex_moments", 128, _R.VAR),
    _fold("moments", "exact_complex_moments", 3432, _R.VAR, lanes=8),
)

SCAN = FIRST_FOLDS[_R.SUM].source._replace(file="scan.cu")
LARGE_SCAN = SECOND_FOLDS[_R.SUM].source._replace(file="scan_large.cu")
BINS = Source.of("bins.cu", {})
WORD = Source.of("word.cu", {})
DISTRIBUTIONS = {
    d: Source.of("random.cu", {"SB_KERNEL_DISTRIBUTION": int(d)}) for d in Distribution
}

FFT = Source.of("fft.cu", {})
FFT_LONGEST_LINE, FFT_LARGEST_RADIX = 16, 13  # a thread holds its line
FFT_PASSES = {
    words: Source.of(
        "fft_pass.cu",
        {
            "SB_KERNEL_WORDS": words,
            "SB_KERNEL_LONGEST_LINE": FFT_LONGEST_LINE,
            "SB_KERNEL_LARGEST_RADIX": FFT_LARGEST_RADIX,
        },
    )
    for words in (1, 2, 3, 4)
}

TILE_SIDE = 16  # threads


class Tiling(NamedTuple):
    source: Source
    rows: int
    columns: int


def _tiling(cell: str, rows: int, columns: int) -> Tiling:
    """`rows` and `columns` are a thread's."""
    macros = {"SB_KERNEL_CELL": cell, "SB_KERNEL_ROWS": rows, "SB_KERNEL_COLUMNS": columns}
    return Tiling(Source.of("matmul.cu", macros | _ANY_KIND), rows * TILE_SIDE, columns * TILE_SIDE)


TILINGS = {
    (_R.FIXED_DOT, FLOAT32): _tiling("sb_fixed_float32_cell", 8, 8),
    (_R.FIXED_DOT, FLOAT64): _tiling("sb_fixed_float64_cell", 8, 4),
    (_R.DOT, FLOAT32): _tiling("sb_exact_float32_cell", 8, 4),
    (_R.DOT, FLOAT64): _tiling("sb_exact_float64_cell", 4, 4),
}
CHAINS = {
    format: Source.of("chains.cu", {"SB_KERNEL_CELL": f"sb_fixed_{format.name}_cell"})
    for format in (FLOAT32, FLOAT64)
}


BY_FUNCTION_CODE = {
    function.code: function
    for function in (CONVERT, *FUNCTIONS.values(), *POLAR_FUNCTIONS.values())
}

# The last step of each, as a function that only a GPU has.
LAST_STEPS = {
    r: CONVERT._replace(name=f"{r.name.lower()}_item", arguments=("x", "m", "normaliser"))
    for r in _SOFTMAXES
}

_ARITHMETIC = ("add", "subtract", "multiply", "divide", "fma")

# A warp that meets one unusual argument takes both ways, so these are the functions that seldom do.
_USUAL = ("exp", "log", "sin", "cos")

# These leave nothing undecided.
_ONE_PATH = {CONVERT.name, *_ARITHMETIC, "sqrt", "log_softmax_item", *POLAR_FUNCTIONS}

_HEADERS = {
    **dict.fromkeys(LAST_STEPS.values(), "softmax/softmax_paths"),
    **dict.fromkeys(POLAR_FUNCTIONS.values(), "complex/polar"),
}


def _function_macros(function: Operation) -> dict[str, object]:
    header = _HEADERS.get(function, "elementary/elementary")
    return {
        "SB_KERNEL_FUNCTIONS": f"<samebits/{header}.h>",
        "SB_KERNEL_FIRST": f"SB_FIRST_{len(function.arguments)}",
    }


@functools.cache
def map_source(function: Operation) -> Source:
    macros = _function_macros(function) | _ANY_KIND
    if function.name not in _ONE_PATH:
        macros["SB_KERNEL_FAST"] = f"sb_{function.name}_fast"
    elif function is not CONVERT:
        macros["SB_KERNEL_LANES"] = f"sb_{function.name}_lanes"
    return Source.of("map.cu", macros)


@functools.cache
def accurate_source(function: Operation) -> Source | None:
    macros = _function_macros(function) | {"SB_KERNEL_ACCURATE": f"sb_{function.name}_accurate"}
    return None if function.name in _ONE_PATH else Source.of("map_accurate.cu", macros)


@functools.cache
def complex_map_source(function: Operation) -> Source:
    macros = {"SB_KERNEL_FIRST": f"SB_FIRST_{len(function.arguments)}"}
    if function is not CONVERT:
        macros["SB_KERNEL_LANES"] = f"sb_complex_{function.name}_lanes"
    if function.name in COMPLEX_TWO_PATH_FUNCTIONS:
        macros["SB_KERNEL_FAST"] = f"sb_complex_{function.name}_fast"
    return Source.of("complex_map.cu", macros)


@functools.cache
def _special_builds() -> dict[tuple[Source, int, bool], Source]:
    """Builds for operands that are all in one format, where speed matters most. The key is the
    general build, the format's code, and whether the build is flat: see kernels/runs.cuh."""
    every, wide = FORMATS.values(), (FLOAT64, FLOAT32)
    wanted = [
        *((map_source(function), every, True) for function in FUNCTIONS.values()),
        *((map_source(FUNCTIONS[name]), every, False) for name in _ARITHMETIC),  # they broadcast
        *((fold.source, wide, False) for fold in FIRST_FOLDS.values()),
        (SCAN, wide, False),
        *((tiling.source, [format], False) for (_, format), tiling in TILINGS.items()),
    ]
    builds = {
        (source, format.code, flat): source.with_macros({_KIND: format.code, _FLAT: int(flat)})
        for source, formats, flat in wanted
        for format in formats
    }
    for name in _USUAL:
        key = map_source(FUNCTIONS[name]), FLOAT32.code, True
        builds[key] = builds[key].with_macros({"SB_KERNEL_USUAL": f"sb_{name}_usual"})
    return builds


def for_kinds(source: Source, *views: Any, flat: bool = False) -> Source:
    """The build for the one format of all these views, if there is such a build."""
    kind, *others = {view.kind for view in views if view.rank}
    if others or any(any(view.alterations) for view in views):
        return source
    return _special_builds().get((source, kind, flat), source)


def all_sources() -> list[Source]:
    functions = (*BY_FUNCTION_CODE.values(), *LAST_STEPS.values())
    complex_names = (*COMPLEX_BASIC_FUNCTIONS, *COMPLEX_TWO_PATH_FUNCTIONS)
    general = [
        *(fold.source for fold in (*FIRST_FOLDS.values(), *SECOND_FOLDS.values())),
        *(fold.source for fold in COMPLEX_SPREAD_FOLDS),
        SCAN,
        LARGE_SCAN,
        BINS,
        WORD,
        FFT,
        *FFT_PASSES.values(),
        *DISTRIBUTIONS.values(),
        *(tiling.source for tiling in TILINGS.values()),
        *CHAINS.values(),
        *map(map_source, functions),
        *filter(None, map(accurate_source, functions)),
        *map(complex_map_source, (CONVERT, *(FUNCTIONS[name] for name in complex_names))),
    ]
    return list(dict.fromkeys((*general, *_special_builds().values())))
