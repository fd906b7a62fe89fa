"""The kernels compile, to instructions that no compiler option changes. This needs no GPU."""

import re

import pytest

from kernel_builds import compiled
from ptx_audit import moves_bytewise, ptx_faults, spilled_bytes, stack_bytes, undefined_words
from samebits._cuda import nvrtc
from samebits._cuda.launches import sources
from samebits._plans.codes import Reduction
from samebits._plans.functions import FUNCTIONS
from samebits._resources import installed

TARGETS = ("sm_90", "sm_120")  # one for each of NVRTC's two code generators
OLDER_TARGETS = ("sm_75", "sm_80")  # they get sm_90's PTX, but their registers are allotted anew
HOSTILE = "--use_fast_math"

# These run only for what the fast kernels leave undecided, and may spill.
SLOW_FILES = ("map_accurate.cu", "reduce_large.cu", "scan_large.cu")
SLOW_KERNEL = "sb_complex_map_accurate"  # it shares its source with the fast one
CROWDED_FILES = ("matmul.cu", "reduce.cu", "scan.cu")  # they use nearly all of their registers

# The driver sets this much aside for every thread anyway. Only these builds need more.
DEFAULT_STACK = 1024
ERF_FAMILY = ("erf", "erfc", "erfinv", "ndtr", "ndtri", "log_ndtr")
LARGER_STACKS = {
    **{sources.accurate_source(FUNCTIONS[name]): 3072 for name in ERF_FAMILY},
    sources.BINS: 1152,
    sources.SECOND_FOLDS[Reduction.LOGSUMEXP].source: 2048,
    **dict.fromkeys(sources.FFT_PASSES.values(), 3072),
}


@pytest.fixture(autouse=True)
def _nvrtc_is_there():
    pytest.importorskip("cuda.bindings.nvrtc")


def _name(source):
    unsaid = ("FIRST", "FOLDS", "FUNCTIONS", "BYTES", "FOLD_LANES")
    values = (value for name, value in source.macros if not name.endswith(unsaid))
    return "-".join((source.file, *values))


def _kernel_spills(build):
    spills = spilled_bytes(build.log)
    names = re.findall(r"\.entry (\w+)", build.ptx.decode())
    return {name: spills[name] for name in names if name != SLOW_KERNEL}


def _is_general(source):
    return dict(source.macros).get("SB_KERNEL_KIND", "-1") == "-1"


def _check(source, target):
    build = compiled(source, target)
    assert build.cubin.startswith(b"\x7fELF")
    assert "warning" not in build.log
    assert not ptx_faults(build.ptx.decode()), target
    assert not moves_bytewise(build.ptx.decode()), target
    assert not undefined_words(build.ptx.decode()), target
    assert max(stack_bytes(build.log).values()) <= LARGER_STACKS.get(source, DEFAULT_STACK), target
    if source.file not in SLOW_FILES:
        assert set(_kernel_spills(build).values()) == {0}, target


@pytest.mark.slow_but("*sb_exp_fast")
@pytest.mark.parametrize("source", sources.all_sources(), ids=_name)
def test_every_kernel(source):
    """A build for one format has some of the general build's arithmetic, and only that."""
    is_crowded = _is_general(source) and source.file in CROWDED_FILES
    for target in TARGETS + OLDER_TARGETS * is_crowded:
        _check(source, target)
    if _is_general(source) or "SB_KERNEL_USUAL" in dict(source.macros):
        assert not ptx_faults(compiled(source, "compute_75", HOSTILE).ptx.decode())


def test_every_file_is_among_the_sources():
    files = {path.name for path in installed("kernels").glob("*.cu")}
    assert files == {source.file for source in sources.all_sources()}


def test_the_audit_finds_planted_faults():
    plants = ["-D__dadd_rn(a,b)=((a)+(b))", "-D__dsqrt_rn(a)=sqrtf(a)"]
    for name, plant, fault in zip(("add", "sqrt"), plants, ("add.f64", "approx"), strict=True):
        source = sources.map_source(FUNCTIONS[name])
        ptx = compiled(source, "compute_90", HOSTILE, plant).ptx.decode()
        assert fault in " ".join(ptx_faults(ptx))


@pytest.mark.parametrize("target", TARGETS)
def test_items_of_unknown_alignment_show_as_single_bytes(target):
    unaligned = "-D__builtin_assume_aligned(address,bytes)=(address)"
    assert moves_bytewise(compiled(sources.FFT, target, unaligned).ptx.decode())


def test_too_few_registers_show_as_spills():
    source = next(iter(sources.TILINGS.values())).source
    too_many_rows = source.with_macros({"SB_KERNEL_ROWS": 16})
    assert _kernel_spills(compiled(too_many_rows, "sm_90"))["sb_multiply"] > 0


@pytest.mark.slow_but("scan")
@pytest.mark.parametrize("folder", ["sum", "matmul", "scan", "softmax", "fft"])
def test_the_whole_core_is_cuda_text(folder):
    unused_functions_are_fine = "--diag-suppress=177"
    for header in sorted((installed("include") / "samebits" / folder).iterdir()):
        source = nvrtc.Source(str(header))
        assert not nvrtc.compile_source(source, "compute_75", [unused_functions_are_fine]).log
