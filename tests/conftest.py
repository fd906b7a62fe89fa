import ctypes
import fnmatch
import functools
import importlib.util
import os
import subprocess
import sys

import hypothesis
import pytest

import mock_gpu
import samebits as sb
import without_gmpy2
from samebits import _cpu, _cuda

if not importlib.util.find_spec("gmpy2"):
    sys.modules["gmpy2"] = without_gmpy2.Absent()

from conformance.formats import FORMATS

# CuPy takes its runtime once, and Dask imports it. So a process has the mock, or the real one.
ON_A_CARD = bool(os.environ.get("SAMEBITS_TEST_GPU"))
if not ON_A_CARD and not mock_gpu.missing():
    mock_gpu.install()

# These need few kernels. Any other test on the mock is slow, since NVRTC takes a second for each.
QUICK_ON_THE_MOCK = {"test_cuda_host", "test_mock_gpu", "test_mock_instructions", "test_conform"}

collect_ignore = ["aarch64"]  # `make aarch64-run` sets up an emulator for those
if "avx512" not in _cpu.available_isas():
    collect_ignore.append("functions/test_singles_bounds.py")  # no other has that path

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(params=_cpu.available_isas())
def isa(request):
    with _cpu.configured(request.param, sb.get_num_threads()):
        yield request.param


@pytest.fixture(params=FORMATS, ids=str)
def format(request):
    return request.param


@pytest.fixture(scope="session")
def control(tmp_path_factory):
    """What fp_modes.disturbed takes."""
    import probe

    path = tmp_path_factory.mktemp("mode") / "fp_mode.so"
    source = probe.ROOT / "tests" / "native" / "fp_mode.c"
    subprocess.run([probe.CC, "-shared", "-fPIC", source, "-o", path, "-lm"], check=True)
    return ctypes.CDLL(str(path))


@pytest.fixture
def mock(monkeypatch):
    """CuPy, on the mock's cards."""
    if ON_A_CARD:
        pytest.skip("SAMEBITS_TEST_GPU is set")
    if lacking := mock_gpu.missing():
        pytest.skip(f"the mock GPU needs {lacking}")
    monkeypatch.setattr(_cuda, "_gpu", functools.cache(_cuda.Gpu))
    monkeypatch.setattr(mock_gpu.machine.current, "device", 0)
    mock_gpu.machine.clear_logs()
    mock_gpu.memory.hazards.clear()
    yield mock_gpu.plug_in(monkeypatch.setattr)
    assert not mock_gpu.memory.hazards


@pytest.fixture(params=["mock", pytest.param("device", marks=pytest.mark.gpu)])
def cupy(request):
    if request.param == "mock":
        return request.getfixturevalue("mock")
    if not ON_A_CARD:
        pytest.skip("SAMEBITS_TEST_GPU=1 runs this on a GPU")
    return _cuda.open_device(0).xp


@pytest.fixture
def gpu(cupy):
    return _cuda.open_device(0)


@pytest.fixture(params=_cuda._launch_shapes(multiprocessors=1))
def launch_shape(request, gpu):
    with gpu.launched_as(request.param):
        yield request.param


def _uses_the_mock(item):
    parameters = getattr(getattr(item, "callspec", None), "params", {})
    return "mock" in item.fixturenames or parameters.get("cupy") == "mock"


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    """Under slow_but(*patterns), every case is slow but those whose id matches a pattern."""
    for item in items:
        mark = item.get_closest_marker("slow_but")
        if mark and not any(fnmatch.fnmatchcase(item.callspec.id, each) for each in mark.args):
            item.add_marker("slow")
        if _uses_the_mock(item) and item.path.stem not in QUICK_ON_THE_MOCK:
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """With SAMEBITS_TEST_EVERYTHING set, only a missing GPU is a reason to skip."""
    report = yield
    strict = os.environ.get("SAMEBITS_TEST_EVERYTHING") and not item.get_closest_marker("gpu")
    if report.skipped and strict:
        report.outcome, report.longrepr = "failed", f"may not be skipped: {report.longrepr[2]}"
    return report
