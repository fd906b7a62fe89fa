"""PyTorch's own samples, and whole programs, give one result on every kind of machine."""

import json
import re
from pathlib import Path

import pytest

from numpy_calls import run
from samebits import _cpu
from test_run_numpy_programs import OWN, SHARED, machines  # noqa: F401 - a fixture

pytest.importorskip("torch")

pytestmark = pytest.mark.slow

AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "SAMEBITS_ISA": "avx2",
}

NO_VECTORS = {"ATEN_CPU_CAPABILITY": "default", "SAMEBITS_ISA": "scalar"}

# The entries that stop. docs/run-torch-operations.md lists them as not covered.
GAPS = re.compile(
    r"""sparse\..* | to_sparse | _segment_reduce\..* | hash_tensor | special\.airy_ai
    | special\.bessel_.* | special\.(scaled_)?modified_bessel_k.""",
    re.VERBOSE,
)


def sweep(*arguments, **environment):
    """For each dtype and entry, the verdict and the hash."""
    pytest.importorskip("expecttest")
    script = Path(__file__).with_name("torch_samples.py")
    # PyTorch takes some samples, such as those of meshgrid, in the order of a set of strings.
    done = run(script, *arguments, options=None, PYTHONHASHSEED="0", **environment)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def surprises(outcomes):
    """Only a GPU can run the samples of Jiterator."""
    return {
        name: verdict
        for name, (verdict, _) in outcomes.items()
        if verdict != "right"
        and not (verdict.startswith("uncovered") and GAPS.fullmatch(name))
        and not (verdict == "no sample" and name.startswith("jiterator"))
    }


def assert_nearly_all_are_right(outcomes):
    assert not surprises(outcomes)
    assert [verdict for verdict, _ in outcomes.values()].count("right") >= 0.93 * len(outcomes)


@pytest.mark.parametrize(("dtype", "samples"), [("float64", 10), ("int64", 3)])
def test_values_and_gradients_agree_with_pytorchs(dtype, samples):
    assert_nearly_all_are_right(sweep(dtype, f"--samples={samples}")[dtype])


def test_every_entry_that_runs_gives_one_hash(tmp_path):
    """Beside a CPU with AVX-512, the other machine has AVX2. Beside any other, it has neither."""
    other = AVX2 if "avx512" in _cpu.available_isas() else NO_VECTORS
    arguments = "float32,bfloat16,complex64", "--samples=3", f"--numbers={tmp_path / 'numbers'}"
    here, there = sweep(*arguments), sweep(*arguments, **other)
    for dtype, outcomes in here.items():
        assert_nearly_all_are_right(outcomes)
        assert [name for name in outcomes if outcomes[name] != there[dtype][name]] == []


def test_the_programs_give_one_result(machines, tmp_path):  # noqa: F811
    programs = [*sorted(SHARED.glob("torch/*.py")), OWN / "torch_vision.py"]
    # One process runs them all. It leaves the output alone, which some write from a child.
    (script := tmp_path / "all.py").write_text(
        "import runpy, sys\n"
        "for program in sys.argv[1:]:\n"
        "    runpy.run_path(program, run_name='__main__')\n"
        "    sys.stdout.flush()\n"
    )
    runs = [run(script, *programs, **machine) for machine in machines.values()]
    assert [(done.returncode, done.stderr) for done in runs] == [(0, b"")] * len(runs)
    first, *others = (done.stdout.decode().splitlines() for done in runs)
    assert others == [first] * len(others)
    assert len([line for line in first if re.fullmatch("[0-9a-f]{64}", line)]) == len(programs) > 1
