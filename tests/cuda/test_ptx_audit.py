"""The readers of PTX see what they should."""

import pytest

from ptx_audit import ptx_faults, spilled_bytes, stack_bytes
from samebits._cuda import nvrtc


@pytest.mark.parametrize(
    "instruction",
    [
        "add.f64",
        "mul.f16x2",
        "cvt.ftz.f64.f32",
        "sqrt.approx.f32",
        "div.full.f32",
        "atom.shared::cta.add.f32",
        "red.global.add.noftz.f16",
        "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64",
    ],
)
@pytest.mark.parametrize("lead", ["\t", "\t@!%p1 ", "{ .reg .f32 t; ", "done: "])
def test_faults(instruction, lead):
    sound = "\tadd.rn.f64 a, b, c; // add.f32 is not\n\tatom.global.add.u64 a, [b], c;\n"
    assert not ptx_faults(sound)
    assert ptx_faults(f"{sound}{lead}{instruction} a, b, c;\n") == [instruction]


@pytest.mark.parametrize("target", ["sm_75", "sm_120"])
def test_spills_and_stacks(tmp_path, target):
    pytest.importorskip("cuda.bindings.nvrtc")
    path = tmp_path / "sample.cu"
    path.write_text("""
        extern "C" __global__ void light() {}
        extern "C" __global__ void __launch_bounds__(1024) heavy(volatile double *x)
        {
            double held[64];
            for (int i = 0; i < 64; i++) held[i] = x[i + threadIdx.x];
            for (int i = 0; i < 64; i++) x[threadIdx.x] = held[i];
        }""")
    compiled = nvrtc.compile_source(nvrtc.Source(str(path)), target, ["--ptxas-options=-v"])
    spills = spilled_bytes(compiled.log)
    assert spills["light"] == 0 < spills["heavy"]
    stacks = stack_bytes(compiled.log)
    assert stacks["light"] == 0 < stacks["heavy"]
