"""`samebits kernel install`, and real kernels."""

import json
import subprocess
import sys

import pytest

from samebits._tools import cli

GAP = "numpy.exp(numpy.longdouble(1))"

CLIENT = """
import json, sys
from jupyter_client import KernelManager
manager = KernelManager(kernel_name=sys.argv[1], transport="ipc", ip="socket")
manager.start_kernel()
client = manager.blocking_client()
try:
    client.wait_for_ready(120)
    results = {}
    for name, code in json.load(sys.stdin).items():
        messages = []
        reply = client.execute_interactive(
            code, output_hook=messages.append, stop_on_error=False, timeout=120
        )
        shown = [message["content"] for message in messages]
        results[name] = [reply["content"]["status"], json.dumps(shown)]
    print(json.dumps(results))
finally:
    client.stop_channels()
    manager.shutdown_kernel(now=True)
"""

# Each cell, with its status and a part of what it shows.
CELLS = {
    "import": ("import multiprocessing, numpy, samebits; kept = 42", "ok", ""),
    "covered": (
        "samebits.is_covered(), numpy.array([1e16, 1, -1e16]).sum() == 1",
        "ok",
        "np.True_",
    ),
    "gap": (GAP, "error", "numpy.exp on float"),
    "again": (GAP, "error", "UncoveredError"),
    "allowed": (f"with samebits.allow(): {GAP}", "ok", ""),
    "state": ("kept, samebits.is_covered()", "ok", "(42, True)"),
}
MORE_CELLS = {
    "plot": ("import matplotlib.pyplot as plt; plt.plot(numpy.sin(range(9)))", "ok", "image/png"),
    "drawing": (
        f"plt.plot([1, 2])[0].draw = lambda _: {GAP}",
        "ok",
        "numpy.exp on float",
    ),
    "pool": (
        f"def work(_): {GAP}\n"
        "with multiprocessing.get_context('fork').Pool(2) as pool: pool.map(work, [0, 1])",
        "error",
        "UncoveredError",
    ),
    "last": ("kept", "ok", "42"),
}


@pytest.fixture
def kernels(tmp_path, monkeypatch):
    """Jupyter's folders are empty ones."""
    pytest.importorskip("ipykernel")
    for variable in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(variable, str(tmp_path / "jupyter"))
    return tmp_path / "jupyter" / "kernels"


def install(*options):
    command = [sys.executable, "-m", "samebits", "kernel", "install", *options]
    return subprocess.run(command, capture_output=True, text=True)


def execute(run, kernel, cells):
    """The client is itself under `samebits run`. Returns its status."""
    codes = {name: code for name, (code, *_) in cells.items()}
    done = run(CLIENT, arguments=[kernel], stdin=json.dumps(codes))
    assert done.stdout, done.stderr
    results = json.loads(done.stdout.splitlines()[-1])
    for name, (_, status, part) in cells.items():
        assert (results[name][0], part in results[name][1]) == (status, True), results[name]
    return done.returncode


@pytest.mark.slow
def test_the_kernel_plots_and_outlives_its_gaps(run, kernels):
    assert install().returncode == 0
    assert execute(run, "samebits", CELLS | MORE_CELLS) == 0


@pytest.mark.slow
def test_a_plain_kernel_joins_its_clients_run_and_a_gap_kills_neither(run, kernels):
    assert execute(run, "python3", CELLS) == 3


@pytest.mark.slow
def test_a_kernel_keeps_its_options_and_replaces_only_our_own(kernels, tmp_path):
    for options in ([], ["--matmul", "fixed", "--allow", "jax"]):
        assert install("--name", "Fast", "--prefix", tmp_path, *options).returncode == 0
    spec = json.loads((tmp_path / "share/jupyter/kernels/fast/kernel.json").read_text())
    assert "samebits run --matmul fixed --allow jax -m ipykernel" in " ".join(spec["argv"])

    (kernels / "samebits").mkdir(parents=True)
    (kernels / "samebits" / "kernel.json").write_text('{"argv": ["R"]}')
    done = install()
    assert (done.returncode, "is another kernel" in done.stderr) == (2, True)
    assert (kernels / "samebits" / "kernel.json").read_text() == '{"argv": ["R"]}'


@pytest.mark.skipif(sys.platform != "linux", reason="the kernel needs Linux")
def test_without_ipykernel_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel.kernelspec", None)
    assert cli.main(["kernel", "install"]) == 3
    assert "pip install ipykernel" in capsys.readouterr().err
