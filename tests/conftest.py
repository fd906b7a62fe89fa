import os

import hypothesis
import pytest

import samebits as sb
from conformance.formats import FORMATS
from samebits import _cpu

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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """With SAMEBITS_TEST_EVERYTHING set, only a missing GPU is a reason to skip."""
    report = yield
    strict = os.environ.get("SAMEBITS_TEST_EVERYTHING") and not item.get_closest_marker("gpu")
    if report.skipped and strict:
        report.outcome, report.longrepr = "failed", f"may not be skipped: {report.longrepr[2]}"
    return report
