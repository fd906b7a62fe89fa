"""The public C functions."""

import ctypes
import subprocess

import numpy as np
import pytest

import probe
from conformance import samples
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import functions, reductions
from samebits._resources import installed
from support import FUNCTIONS, assert_bits, require_tools

LIBRARY = next(installed("lib").glob("libsamebits.*"))
TYPES = pytest.mark.parametrize(
    ("wide", "suffix", "scalar"),
    [(FLOAT64, "f64", ctypes.c_double), (FLOAT32, "f32", ctypes.c_float)],
)


@TYPES
@pytest.mark.parametrize("name", FUNCTIONS)
def test_scalar_functions(name, wide, suffix, scalar):
    arguments = samples.ordinary(name, wide, 20, np.random.default_rng(0))
    function = ctypes.CDLL(str(LIBRARY))[f"sb_{name}_{suffix}"]
    function.restype = scalar
    results = [function(*map(scalar, row)) for row in zip(*arguments, strict=True)]
    assert_bits(wide.array(results), functions.rounded(name, wide, *arguments), wide)


@TYPES
def test_sums(wide, suffix, scalar):
    x = wide.array(np.random.default_rng(0).normal(size=5000))
    function = ctypes.CDLL(str(LIBRARY))[f"sb_sum_{suffix}"]
    function.restype, function.argtypes = scalar, (ctypes.c_void_p, ctypes.c_size_t)
    assert function(x.ctypes.data, len(x)) == reductions.exact_sum(x.tolist(), wide)
    assert function(None, 0).hex() == "0x0.0p+0"


def test_the_library_exports_only_its_own_names_and_calls_no_libm():
    require_tools("nm")
    lines = subprocess.run(["nm", "-D", LIBRARY], capture_output=True, text=True, check=True).stdout
    symbols = [line.split()[-2:] for line in lines.splitlines()]
    assert {name[:3] for kind, name in symbols if kind in "TDBR"} == {"sb_"}
    assert not {name.split("@")[0] for kind, name in symbols if kind == "U"} & {*FUNCTIONS, "fmaf"}


def test_the_installed_header_is_clean_c99():
    options = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    header = installed("include") / "samebits.h"
    assert subprocess.run([probe.CC, *options, header]).returncode == 0
