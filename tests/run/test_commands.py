"""The ways to start a program under `samebits run`, and what a gap does in each."""

import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import samebits as sb
from samebits._tools import cli

SUM = "numpy.array([1e16, 1, -1e16]).sum()"  # NumPy by itself gives 0.0
GAP = "numpy.exp(numpy.longdouble(1))"


def shell(line):
    return ["--", "sh", "-c", line, sys.executable]  # so the line has Python as $0


def test_a_string_of_code(run):
    code = f"import numpy, samebits, sys; print({SUM}, samebits.is_covered(), sys.argv)"
    done = run(None, program=["-c", code, "--allow", "-i"])
    assert (done.stdout, done.returncode) == ("1.0 True ['-c', '--allow', '-i']\n", 0)


def test_what_is_not_covered_says_so(run):
    assert sb.is_covered() is False
    done = run("import samebits; print(samebits.is_covered())", "--observe", "--trace", "trace")
    assert done.stdout == "False\n"


@pytest.mark.parametrize("program", [[], pytest.param(["script.py"], marks=pytest.mark.slow)])
def test_a_prompt_outlives_a_gap(run, program):
    lines = f"import numpy\n{GAP}\n{GAP}\nprint({SUM})\n"
    done = run(f"import numpy; {GAP}", "-i", program=program, stdin=lines)
    assert (done.stdout, done.returncode) == ("1.0\n", 3)
    assert done.stderr.count("UncoveredError: ") == 2 + len(program)


@pytest.mark.slow
def test_a_refused_library_stays_refused_at_a_prompt(run, plant):
    flags = ["-mfma"] if os.uname().machine == "x86_64" else pytest.skip("it is split on AArch64")
    plant("libfused.so", "double f(double x) { return __builtin_fma(x, x, x); }", *flags)
    load = "print('loaded', bool(ctypes.CDLL('./libfused.so')))"
    lines = f"import ctypes, samebits\n{load}\n{load}\nwith samebits.allow(): {load}\n\n{load}\n"
    done = run(None, "-i", program=[], stdin=lines)
    assert (done.stdout, done.stderr.count("UncoveredError: ")) == ("loaded True\n" * 2, 2)


@pytest.mark.slow
def test_a_refused_engine_stays_refused_at_a_prompt(run, tmp_path):
    (tmp_path / "warp").mkdir()
    for name in ("__init__.py", "compiler.so"):
        (tmp_path / "warp" / name).touch()
    done = run(None, "-i", program=[], stdin="import warp; print('loaded')\n" * 2)
    assert (done.stdout, done.stderr.count("UncoveredError: ")) == ("", 2)


def test_a_command_keeps_its_streams_and_status_and_its_pythons_are_covered(run):
    line = 'read word; echo "$word" >&2; "$0" script.py; exit 42'
    done = run(f"import numpy; print({SUM})", program=shell(line), stdin="from stdin\n")
    assert (done.stdout, done.stderr, done.returncode) == ("1.0\n", "from stdin\n", 42)


def test_a_gap_ends_all_of_a_command_and_files_are_closed(run, tmp_path):
    code = f"""
        import multiprocessing, numpy
        def work(_): {GAP}
        file = open("kept", "w"); file.write("so far")
        with multiprocessing.get_context("fork").Pool(2) as pool: pool.map(work, [0, 1])"""
    line = '(sleep 200 & echo $! > orphan); "$0" script.py; sleep 200; echo went on'
    done = run(code, program=shell(line))
    assert (done.stdout, done.returncode) == ("", 3)
    assert "script.py:3: numpy.exp" in done.stderr
    assert (tmp_path / "kept").read_text() == "so far"
    assert not Path("/proc", (tmp_path / "orphan").read_text().strip()).exists()


@pytest.mark.slow
def test_a_command_gets_the_signals(run):
    line = 'trap "echo heard; exit 9" TERM; kill $PPID; while :; do sleep 0.1; done'
    done = run(None, program=shell(f"sleep 0.5; {line}"))
    assert (done.stdout, done.returncode) == ("heard\n", 9)
    assert run(None, program=shell("kill $$")).returncode == 128 + signal.SIGTERM


@pytest.mark.slow
def test_a_command_can_be_traced(run, tmp_path):
    for name in "ab":
        run(f"import numpy; {SUM}", "--trace", name, program=shell('"$0" script.py'))
    assert "script.py:1" in (tmp_path / "a").read_text()
    assert cli.main(["diff", str(tmp_path / "a"), str(tmp_path / "b")]) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-c"], "needs a script"),
        (["--"], "needs a script"),
        (["--", "no-such-program"], "no command no-such-program"),
        (["sh"], "put -- before it"),
        (["-i", "--", "sh"], "not for a command"),
    ],
)
def test_bad_usage(capsys, arguments, cause):
    assert cli.main(["run", *arguments]) == 2
    assert cause in capsys.readouterr().err


TESTS = f"""
import multiprocessing.pool, subprocess, sys, numpy, pytest
def gap(_=None): {GAP}
def test_gap(): gap()
def test_caught():
    try: gap()
    except Exception: pass
def test_in_a_thread(): multiprocessing.pool.ThreadPool(1).map(gap, [0])
@pytest.mark.parametrize("chance", range(10))  # that the signal comes just before the wait
def test_in_a_pool(chance):
    with multiprocessing.get_context("fork").Pool(2) as pool: pool.map(gap, [0, 1])
def test_in_a_child(): subprocess.run([sys.executable, "-c", "import numpy; {GAP}"])
def test_covered(): assert {SUM} == 1
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "program",
    [["-m", "pytest"], ["--", sys.executable, "-m", "pytest", "-p", "xdist", "-n", "2"]],
    ids=["one process", "xdist"],
)
def test_under_pytest_a_gap_fails_one_test(run, program):
    arguments = ["-q", "script.py"]
    done = run(TESTS, program=program, arguments=arguments, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert ("14 failed, 1 passed" in done.stdout, done.returncode) == (True, 3), done.stdout
    assert "crashed" not in done.stdout
    assert done.stdout.count("numpy.exp on float") >= 14


RANKS = f"""
import numpy
from mpi4py import MPI
world = MPI.COMM_WORLD
if world.rank == 1:
    file = open("kept", "w"); file.write("so far")
    try: {GAP}
    finally: LAST_WORDS
world.Barrier()
print("went on")
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("is_inside", "last_words"),
    [(False, "pass"), (False, "file.close(); world.recv()"), (True, "pass")],
    ids=["a run for each rank", "it waits on its way out", "one run for the job"],
)
def test_a_gap_on_one_rank_ends_the_job(tmp_path, is_inside, last_words):
    name = "mpiexec.gforker"  # it only forks, and the settings keep the ranks off the network
    launcher = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    if not launcher or not importlib.util.find_spec("mpi4py"):
        pytest.skip(f"it needs mpi4py, and MPICH's {name}")
    settings = {"UCX_TLS": "self,sm", "FI_PROVIDER": "tcp", "FI_TCP_IFACE": "lo"}
    if (library := Path(launcher).parents[1] / "lib" / "libmpi.so.12").exists():
        settings["MPI4PY_LIBMPI"] = str(library)
    (tmp_path / "script.py").write_text(RANKS.replace("LAST_WORDS", last_words))
    mpiexec, run = [launcher, "-n", "2"], [sys.executable, "-m", "samebits", "run"]
    command = [*run, "--", *mpiexec, sys.executable] if is_inside else [*mpiexec, *run]
    done = subprocess.run(
        [*command, "script.py"],
        cwd=tmp_path,
        env=os.environ | settings | {"MPIEXEC_TIMEOUT": "120"},
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.returncode) == ("", 3), done.stderr
    assert "script.py:7: numpy.exp" in done.stderr
    if not is_inside:  # and else the run ends the launcher, which kills its ranks
        assert (tmp_path / "kept").read_text() == "so far"
