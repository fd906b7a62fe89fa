"""The readers of PTX see what they should."""

import pytest

from ptx_audit import ptx_faults, spilled_bytes, stack_bytes, undefined_words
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


FORGETFUL = """
    struct item { long long first, second; bool flag; };
    static __device__ __noinline__ item make(long long *x)
    {
        item made;
        made.first = x[0], made.flag = x[1], RETURNED = x[2];
        return made;
    }
    __device__ __noinline__ long long use(item a) { return a.flag ? a.first : a.second; }
    extern "C" __global__ void kernel(long long *x)
    {
        item made = make(x), passed;
        passed.first = made.first, passed.flag = made.flag, PASSED = made.second;
        x[0] = use(passed);
    }"""


@pytest.mark.parametrize("target", ["compute_90", "compute_120"])
@pytest.mark.parametrize("forgotten", [None, "RETURNED", "PASSED"])
def test_a_forgotten_word_is_undefined_and_padding_is_not(tmp_path, target, forgotten):
    pytest.importorskip("cuda.bindings.nvrtc")
    (tmp_path / "sample.cu").write_text(FORGETFUL)
    places = {"RETURNED": "made.second", "PASSED": "passed.second"}
    macros = {name: "x[3]" if name == forgotten else to for name, to in places.items()}
    source = nvrtc.Source.of(str(tmp_path / "sample.cu"), macros)
    assert bool(undefined_words(nvrtc.compile_source(source, target).ptx.decode())) == bool(
        forgotten
    )


def test_a_register_that_nothing_writes():
    kernel = ".entry k()\n{{\n\t{}\n\tst.global.b64 [%rd1], %rd2;\n}}"
    assert undefined_words(kernel.format("ld.param.b64 %rd1, [x];")) == ["%rd2"]
    assert not undefined_words(kernel.format("ld.param.v2.b64 {%rd1, %rd2}, [x];"))
