"""The conformance suite passes on the mock's cards, and its quick level leaves no build untried."""

import itertools
import json

import pytest

import kernel_builds
import ports
from mock_gpu import machine
from ptx_audit import ptx_faults
from samebits import _cuda
from samebits._cuda.launches.sources import all_sources
from samebits._resources import installed
from samebits._tools import cli
from samebits._tools.conformance import runner, vectors

pytestmark = pytest.mark.slow


def launched_modules():
    return {launch.module for launch in machine.launches}


def builds_left_out(target):
    launched = {module.path for module in launched_modules()}
    return [s for s in all_sources() if kernel_builds.ptx_file(s, target) not in launched]


def test_the_command_gives_the_cpus_digest_at_every_launch_shape(mock, tmp_path):
    path = tmp_path / "report.json"
    assert cli.main(["conform", "--device", "cuda", "--json", str(path)]) == 0
    report = json.loads(path.read_text())
    assert (report["digest"], report["environment"]["target"]) == (ports.expected_digest(), "sm_90")
    assert len(report["runs"]) > 2
    assert not builds_left_out("sm_90")

    # CuPy's own kernels flush subnormals, so they may only move floats about.
    assert not [fault for module in launched_modules() for fault in ptx_faults(module.ptx)]


def test_the_other_code_generator_gives_it_too(mock):
    """Each case runs once, and the launch shapes take turns."""
    gpu = _cuda.open_device(machine.CARDS.index(120))
    shapes = itertools.cycle(gpu.launch_shapes())

    def obtain(case):
        with gpu.launched_as(next(shapes)):
            return runner.obtain(case, gpu)

    cases = [case for case in vectors.load(installed("vectors")).cases if not case.is_blas]
    run = runner.run("", cases, obtain)
    assert (run.failures, run.digest) == ([], ports.expected_digest())
    assert not builds_left_out("sm_120")
