"""Controls: on the mock, the quick level must catch kernels in which an instruction is changed."""

import functools
import re

import pytest

import kernel_builds
from mock_gpu import machine
from mock_gpu.errors import KernelError
from samebits import _cuda
from samebits._resources import installed
from samebits._tools.conformance import runner, vectors

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("capability", [90, 120])]

# The file, a pattern in its PTX and what replaces it, and the cases that must notice.
CHANGES = {
    "another rounding": ("map.cu", r"add\.rn\.f64", "add.rz.f64", "add float64"),
    "flushed inputs": ("map.cu", r"cvt\.f64\.f32", "cvt.ftz.f64.f32", "multiply float32"),
    "flushed results": ("map.cu", r"cvt\.rn\.f32\.f64", "cvt.rn.ftz.f32.f64", "exp float32"),
    "a signed product": ("map_accurate.cu", r"mul\.hi\.u64", "mul.hi.s64", "log float64"),
    "another lane": ("reduce.cu", r"shfl\.sync\.idx", "shfl.sync.bfly", "fixed-sum float32"),
    "two roundings in a tile": (
        "matmul.cu",
        r"fma\.rn\.f32\s+(\S+), (\S+), (\S+), (\S+);",
        r"{ .reg .f32 p; mul.rn.f32 p, \2, \3; add.rn.f32 \1, p, \4; }",
        "fixed-matmul float32",
    ),
}
NAN_FIX_UP = re.compile(r"(selp\.\w+\s[^;]*)\b(?:2143289344|0f7FC00000)\b([^;]*;)")
A_CARDS_NAN = "0x7fffffff"
UNROLLED_SLOTS = 4


@functools.cache
def cases_of(section):
    cases = vectors.load(installed("vectors")).cases
    operation, format = section.split()
    return [
        case
        for case in cases
        if case.operation == operation
        and {each.name for each in (*case.sources, case.target)} == {format}
    ]


@pytest.fixture
def failures(mock, capability, monkeypatch, tmp_path_factory):
    """Of a section's cases, when `change` edits the PTX of each build."""

    def run(section, change):
        def changed_binary(source, target):
            path = tmp_path_factory.mktemp("ptx") / "changed.ptx"
            path.write_text(change(source, kernel_builds.ptx_file(source, target).read_text()))
            return path

        monkeypatch.setattr(_cuda.kernel_cache, "binary", changed_binary)
        _cuda._gpu.cache_clear()
        gpu = _cuda.open_device(machine.CARDS.index(capability))
        return runner.run("", cases_of(section), lambda case: runner.obtain(case, gpu)).failures

    return run


def substitution(file, pattern, replacement):
    return lambda source, ptx: re.sub(pattern, replacement, ptx) if source.file == file else ptx


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_changed_instruction_is_a_mismatch(failures, change):
    *edit, section = change
    assert failures(section, substitution(*edit))


def test_a_lost_barrier_is_an_error(failures):
    with pytest.raises(KernelError, match="a race"):
        failures("fixed-matmul float32", substitution("matmul.cu", r"bar\.sync\s+0;", ""))


@pytest.mark.parametrize("function", ["add", "sqrt", "tanh"])
def test_each_slots_lost_nan_fix_up_is_a_mismatch(failures, function):
    builds, section = {}, f"{function} float32"
    assert not failures(section, builds.setdefault)

    def failures_with(build, found, instruction):
        changed = found.string[: found.start()] + instruction + found.string[found.end() :]
        return failures(section, (builds | {build: changed}).get)

    def is_reached(build, found):
        """The compiler also writes copies of the loop that no call of this function takes."""
        try:
            failures_with(build, found, "trap;")
        except KernelError:
            return True
        return False

    for build in (build for build in builds if build.file == "map.cu"):
        fix_ups = [each for each in NAN_FIX_UP.finditer(builds[build]) if is_reached(build, each)]
        assert len(fix_ups) >= UNROLLED_SLOTS
        for found in fix_ups:
            assert failures_with(build, found, f"{found[1]}{A_CARDS_NAN}{found[2]}"), found[0]
