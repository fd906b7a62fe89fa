"""`make cuda12` runs these, with the oldest libraries that the `cuda12` extra allows."""

import pytest

from kernel_builds import compiled
from mock_gpu import machine
from ptx_audit import ptx_faults, undefined_words
from samebits import _cuda
from samebits._cuda import nvrtc
from samebits._cuda.launches.sources import all_sources
from tests.gpu_check import sample

V100 = 70
FIRST_OF_EACH_FILE = {source.file: source for source in reversed(all_sources())}

EVERY_FUNCTION = """#include <samebits/inline.h>
#define CALL(name, arity) x[0] = sb_##name##_f32(SB_FIRST_##arity(x[0], x[1], x[2]));
#define DEFINE(name, arity) extern "C" __global__ void name##_kernel(float *x) { CALL(name, arity) }
SB_FUNCTIONS(DEFINE)
"""


def test_the_targets():
    assert nvrtc.version().startswith("12.4.")
    assert [nvrtc.target_for(card) for card in (V100, 90, 120)] == ["sm_70", "sm_90", "compute_90"]


@pytest.mark.parametrize("file", FIRST_OF_EACH_FILE)
def test_a_build_of_each_file_passes_the_audit(file):
    build = compiled(FIRST_OF_EACH_FILE[file], "sm_70")
    assert build.cubin.startswith(b"\x7fELF")
    assert "warning" not in build.log
    assert not ptx_faults(build.ptx.decode())
    assert not undefined_words(build.ptx.decode())


def test_every_function_passes_the_audit_under_fast_math(tmp_path):
    (tmp_path / "all.cu").write_text(EVERY_FUNCTION)
    source = nvrtc.Source(str(tmp_path / "all.cu"))
    assert not ptx_faults(
        nvrtc.compile_source(source, "compute_70", ["--use_fast_math"]).ptx.decode()
    )


def test_every_kind_of_call_gives_the_cpus_bits_on_a_mock_v100(mock, monkeypatch):
    monkeypatch.setattr(machine, "plugged_in", [V100])
    assert mock.cuda.driver.get_build_version() // 1000 == 12
    assert _cuda.open_device(0).facts()["target"] == "sm_70"
    sample.run()
    modules = {launch.module for launch in machine.launches if launch.kernel.startswith("sb_")}
    assert modules
    assert not any(ptx_faults(module.ptx) for module in modules)
