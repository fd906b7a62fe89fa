"""The kernels compile, to instructions that no compiler option changes. This needs no GPU."""

import re

import pytest

from ptx_audit import ptx_faults
from samebits import _cuda, _nvrtc
from samebits._formats import FLOAT32, FORMATS
from samebits._functions import FUNCTIONS
from samebits._plan import CONVERT, MapPlan, ReducePlan, Reduction, View
from samebits._resources import installed

HOSTILE = ["--use_fast_math"]
SMALL = _cuda.map_source(FUNCTIONS["add"], FLOAT32)


@pytest.fixture(autouse=True)
def _nvrtc_is_there():
    pytest.importorskip("cuda.bindings.nvrtc")


@pytest.mark.parametrize("function", [CONVERT, *FUNCTIONS.values()], ids=lambda f: f.name)
def test_every_function_passes_the_audit(function):
    for format in FORMATS.values():
        compiled = _nvrtc.compile_source(_cuda.map_source(function, format), "compute_75", HOSTILE)
        assert not compiled.log
        assert b".entry sb_map" in compiled.ptx
        assert not ptx_faults(compiled.ptx.decode())


@pytest.mark.parametrize("target", ["sm_75", "sm_90", "sm_120"])
def test_machine_code(target):
    for source in (_cuda.REDUCE_SOURCE, _cuda.map_source(FUNCTIONS["sin"], FORMATS["float64"])):
        compiled = _nvrtc.compile_source(source, target, HOSTILE)
        assert compiled.cubin.startswith(b"\x7fELF")
        assert not ptx_faults(compiled.ptx.decode())


def test_the_audit_finds_planted_faults():
    plants = ["-D__dadd_rn(a,b)=((a)+(b))", "-D__dsqrt_rn(a)=sqrtf(a)"]
    for name, plant, fault in zip(("add", "sqrt"), plants, ("add.f64", "approx"), strict=True):
        source = _cuda.map_source(FUNCTIONS[name], FLOAT32)
        ptx = _nvrtc.compile_source(source, "compute_90", [*HOSTILE, plant]).ptx.decode()
        assert fault in " ".join(ptx_faults(ptx))


def test_plans_are_as_long_as_the_kernels_parameters():
    view = View(0, 0, 8, False, (1,), (8,))
    plans = {
        SMALL: MapPlan(CONVERT, FLOAT32, 1, view, None, [view]),
        _cuda.REDUCE_SOURCE: ReducePlan(Reduction.SUM, FLOAT32, 1, 1, view, None, view, None),
    }
    for source, plan in plans.items():
        ptx = _nvrtc.compile_source(source, "compute_90").ptx.decode()
        sizes = re.findall(r"\.entry \w+\(\s*\.param \.align 8 \.b8 \w+\[(\d+)\]", ptx)
        assert set(sizes) == {str(len(plan.pack()))}


def test_the_whole_core_is_cuda_text():
    unused_functions_are_fine = "--diag-suppress=177"
    for header in sorted((installed("include") / "samebits" / "reduce").glob("*.h")):
        source = _nvrtc.Source(str(header))
        assert not _nvrtc.compile_source(source, "compute_75", [unused_functions_are_fine]).log
