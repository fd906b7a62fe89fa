"""What `make gpu-check` runs, as far as that can be tried without a GPU."""

import importlib.util
import json
import subprocess
import sys
import time

import numpy as np
import pytest

from support import run_python
from tests.gpu_check import __main__ as gpu_check
from tests.gpu_check import sample
from tests.gpu_check.steps import Report, Step, run_together


def python(code):
    return [sys.executable, "-S", "-c", code]


def test_no_gpu_is_one_sentence_even_beside_another_package_named_tests(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "__init__.py").touch()
    command = [sys.executable, "-S", "-m", "tests.gpu_check"]
    hidden = {"CUDA_VISIBLE_DEVICES": "", "PYTHONPATH": str(tmp_path)}
    done = subprocess.run(command, cwd=gpu_check.ROOT, env=hidden, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (3, "")
    assert done.stderr == "gpu-check needs an NVIDIA GPU with a working driver, and finds none.\n"


def test_a_missing_package_is_named_before_the_build(tmp_path, monkeypatch, capsys):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['cffi'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    report = Report(tmp_path / "report.md")
    gpu_check.check(report, tmp_path / "no wheels", tmp_path)
    assert [(each.name, each.verdict) for each in report.outcomes] == [
        ("packages", "failed with status 1")
    ]
    assert f"{sys.executable} lacks cffi" in capsys.readouterr().err


def test_a_failed_step_hides_no_other(tmp_path):
    report = Report(tmp_path / "report.md")
    steps = [
        Step("absent", [tmp_path / "absent"]),
        Step("wrong", python("raise SystemExit('it went ' + 'wrong')")),
        Step("right", python("print('it went ' + 'right')")),
    ]
    run_together([Step("endless", python("import signal; signal.pause()"))], 0, report)
    run_together(steps, time.monotonic() + 300, report)
    assert report.path.read_text().startswith("# samebits gpu-check: unfinished")
    report.finish()
    assert {outcome.name: outcome.verdict for outcome in report.outcomes} == {
        "endless": "ran out of time",
        "absent": "could not start",
        "wrong": "failed with status 1",
        "right": "passed",
    }
    text = report.path.read_text()
    assert text.startswith("# samebits gpu-check: failed")
    assert "it went wrong" in text
    assert "it went right" in text


@pytest.mark.parametrize(
    ("digests", "passes"),
    [(["a", "a"], True), (["a", "b"], False), ([None, None], False), (["a"], False)],
)
def test_the_digests_must_be_there_and_equal(tmp_path, digests, passes):
    for device, digest in zip(("cpu", "cuda"), digests, strict=False):
        (tmp_path / f"{device}.json").write_text(json.dumps({"digest": digest}))
    assert (gpu_check.same_digest(tmp_path).verdict == "passed") == passes


def test_the_gpu_tests_load_without_gmpy2():
    files = [str(gpu_check.ROOT / path) for path in gpu_check.files_with_gpu_tests()]
    code = f"""if True:
        import os, sys, pytest
        sys.modules["gmpy2"] = None
        del os.environ["PYTEST_CURRENT_TEST"]
        sys.exit(pytest.main(["--collect-only", "-q", *{gpu_check.GPU_TESTS}, *{files}]))"""
    done = run_python(code, check=False)
    assert done.returncode == 0, done.stdout
    assert "test_conformance[" not in done.stdout
    for file in ("cuda/test_cuda_layouts", "complex/test_complex_functions", "fft/test_fft_cuda"):
        assert f"{file}.py::" in done.stdout
    if importlib.util.find_spec("torch"):
        assert "test_tensors_go_in_and_come_out[device" in done.stdout


@pytest.mark.slow
def test_the_sample_is_clean_on_the_mock(mock, capsys):
    sample.run()
    assert int(capsys.readouterr().out.split()[0]) > 0


def test_the_benchmark_runs_with_numpy_for_cupy(monkeypatch):
    from benchmarks import gpu

    special = pytest.importorskip("scipy.special")
    monkeypatch.setattr(gpu, "ROUNDS", 1)
    rows = [line.split("|") for line in gpu.lines(gpu.Library(np, special, int, "cpu"), 1 << 12)]
    assert {len(row) for row in rows} == {7}
    assert all(float(row[4]) > 0 for row in rows[2:])
    assert sum("≤" in row[5] for row in rows) == 15


def test_the_benchmark_of_the_host_runs_on_hollow_arrays(monkeypatch):
    from benchmarks import gpu_host

    monkeypatch.setattr(gpu_host, "ROUNDS", 1)
    with gpu_host.hollow_cupy() as cupy:
        _, _, *rows = (line.split("|") for line in gpu_host.lines(cupy))
    assert len(rows) == 12
    assert all(float(row[2].partition(",")[0]) > 0 for row in rows)


def test_cupy_has_what_the_benchmark_calls():
    from benchmarks import gpu

    library = gpu.Library(*map(pytest.importorskip, ("cupy", "cupyx.scipy.special")), int, "")
    for name in (*(rival for rival, _ in gpu.RIVALS.values()), "special.softmax", "bincount"):
        assert callable(library.function(name))
