"""`samebits run --record` and `samebits verify`."""

import contextlib
import errno
import hashlib
import importlib.metadata
import json
import os
import platform
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from samebits._tools import cli
from samebits._tools.record import safekeeping

SAMEBITS = [sys.executable, "-m", "samebits"]
VERSION_1 = Path(__file__).with_name("record-1.json")

# The variable MISHAP makes a rerun go wrong.
SCRIPT = """
import os, pathlib, signal, sys, numpy, helper
mishap = os.environ.get("MISHAP", "")
total = numpy.array([1e16, 1, -1e16]).sum()
if mishap != "lazy":
    pathlib.Path("total.txt").write_text(f"{total}{mishap}")
pathlib.Path("results/part.txt").write_text(f"part{mishap}")
pathlib.Path("plot.txt").write_text(f"plot{mishap}")
print(total, sys.argv[1:])
if mishap == "fails":
    sys.exit(5)
if mishap == "waits":
    print("waiting", file=sys.stderr, flush=True)
    signal.pause()
"""
ARGUMENTS = ["$(touch injected); `x` *", "\x1b[2J\n"]
OUTPUTS = {"total.txt": b"1.0", "results/part.txt": b"part"}
STDOUT = f"1.0 {ARGUMENTS}\n".encode()
FILES = {"script.py": SCRIPT.encode(), "helper.py": b"", "plot.txt": b"plot", **OUTPUTS}


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def samebits(*arguments, **environment):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | environment
    command = [*SAMEBITS, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(content)


def files_here():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("recorded")):
        write({name: FILES[name] for name in ("script.py", "helper.py")})
        Path("results").mkdir()
        options = ["--record", "record.json", "--output", "total.txt", "--output", "results"]
        done = samebits("run", *options, "script.py", *ARGUMENTS, TOKEN="a secret")
        assert (done.stdout.encode(), done.stderr, done.returncode) == (STDOUT, "", 0)
        return Path("record.json").read_bytes()


@pytest.fixture
def project(recorded):
    """A copy of the folder in which the record was made."""
    write(FILES | {"record.json": recorded})
    return files_here()


def edit_record(**changes):
    Path("record.json").write_text(
        json.dumps(json.loads(Path("record.json").read_text()) | changes)
    )


def test_what_a_record_holds(recorded, tmp_path_factory):
    record = json.loads(recorded)
    expected = {
        "format": "samebits-record",
        "version": 1,
        "command": ["script.py", *ARGUMENTS],
        "method": "exact",
        "python": platform.python_version(),
        "inputs": {name: sha256(FILES[name]) for name in ("script.py", "helper.py")},
        "stdout": sha256(STDOUT),
        "outputs": {name: sha256(content) for name, content in OUTPUTS.items()},
        "allowed": [],
        "warnings": [],
    }
    assert {key: record[key] for key in expected} == expected
    assert record["packages"]["numpy"] == np.__version__
    assert "pytest" not in record["packages"]
    assert record["hardware"]["cpu"]
    for private in ("TOKEN", "a secret", str(tmp_path_factory.getbasetemp())):
        assert private.encode() not in recorded


def test_the_same_results_leave_the_folder_as_it_was(project):
    before = Path("total.txt").stat()
    done = samebits("verify", "record.json")
    assert (done.stderr, done.returncode) == ("", 0)
    assert "samebits run script.py '$(touch injected); `x` *' '\\x1b[2J\\n'\n" in done.stdout
    assert done.stdout.endswith("The same: the standard output, and 2 files.\n")
    assert files_here() == project
    assert Path("total.txt").stat().st_mtime_ns == before.st_mtime_ns


def test_other_results_are_named_after_the_versions_and_both_are_kept(project):
    edit_record(packages={"numpy": "0.1\x1b[2J"}, stdout=sha256(b"other"))
    Path("helper.py").write_text("edited = True")
    done = samebits("verify", "record.json", MISHAP="lazy")
    parts = (
        f"numpy: 0.1\\x1b[2J in the record, {np.__version__} here",
        "helper.py differs",
        "the standard output differs",
        "results/part.txt differs",
        "total.txt was not written",
        "Not the same.",
    )
    places = [done.stdout.index(part) for part in parts]
    assert (places, done.returncode) == (sorted(places), 1)
    assert files_here().items() >= OUTPUTS.items()
    (kept,) = Path().glob("samebits-verify-*")
    assert (kept / "rerun/results/part.txt").read_text() == "partlazy"
    assert (kept / "earlier/plot.txt").read_text() == "plot"


@pytest.mark.slow
def test_a_rerun_that_fails_loses_nothing(project):
    done = samebits("verify", "record.json", MISHAP="fails")
    assert ("exit status 5" in done.stdout, done.returncode) == (True, 1)
    assert files_here().items() >= OUTPUTS.items()


@pytest.mark.slow
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_rerun_that_is_interrupted_loses_nothing(project, ending):
    with subprocess.Popen(
        [*SAMEBITS, "verify", "record.json"],
        env=os.environ | {"MISHAP": "waits"},
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as verify:
        assert verify.stderr.readline() == b"waiting\n"
        if ending == signal.SIGKILL:
            assert "another verify is at work" in samebits("verify", "record.json").stderr
        verify.send_signal(ending)
        verify.stderr.read()  # which ends only when the program does
    if ending == signal.SIGKILL:
        done = samebits("verify", "record.json")
        assert ("was killed" in done.stdout, done.returncode) == (True, 0)
    else:
        assert verify.returncode == 3
    assert files_here().items() >= OUTPUTS.items()
    assert b"plot" in files_here().values()


@pytest.mark.slow
def test_another_machine_needs_only_the_code_and_the_record(tmp_path):
    Path("paper").mkdir()
    with contextlib.chdir("paper"):
        write({"script.py": FILES["script.py"], "helper.py": b""})
        write({"record.json": VERSION_1.read_bytes()})
    assert samebits("verify", "paper/record.json").returncode == 0
    assert Path("paper/results/part.txt").read_text() == "part"


@pytest.mark.slow
def test_a_record_of_a_command_has_what_each_process_loaded_allowed_and_was_warned_of():
    Path("a.py").write_text(
        "import multiprocessing, numpy, samebits\n"
        "with samebits.allow(): numpy.exp(numpy.longdouble(1))\n"
        "numpy.sin(numpy.longdouble(1))\n"
        "def work(_): import rich.text\n"
        "with multiprocessing.get_context('fork').Pool(1) as pool: pool.map(work, [0])\n"
    )
    inner = f"env -i {' '.join(SAMEBITS)} run --allow jax -c 'import pluggy'"
    Path("job.sh").write_text(f"{sys.executable} a.py && {inner}")
    options = ["--record", "record.json", "--uncovered", "warn", "--matmul", "fixed"]
    assert samebits("run", *options, "--", "sh", "job.sh").returncode == 0
    record = json.loads(Path("record.json").read_text())
    assert (record["method"], list(record["inputs"])) == ("fixed", ["a.py", "job.sh"])
    for name in ("rich", "pluggy"):
        assert record["packages"][name] == importlib.metadata.version(name)
    (package, gap), (warning,) = record["allowed"], record["warnings"]
    assert package == "the package jax"
    assert (gap[:17], warning[:17]) == ("a.py:2: numpy.exp", "a.py:3: numpy.sin")
    assert samebits("verify", "record.json").returncode == 0


@pytest.mark.slow
def test_a_run_that_fails_keeps_the_earlier_record(project):
    done = samebits("run", "--record", "record.json", "-c", "raise SystemExit(7)")
    assert ("no record" in done.stderr, done.returncode) == (True, 7)
    assert files_here() == project


@pytest.mark.slow
def test_an_old_file_does_not_pass_for_an_output(project):
    options = ["--record", "record.json", "--output", "total.txt", "--output", "results"]
    done = samebits("run", *options, "-c", "open('results/new.txt', 'w')")
    assert done.returncode == 2
    assert "did not write total.txt" in done.stderr
    assert "leaves out 1 file in results" in done.stderr
    assert list(json.loads(Path("record.json").read_text())["outputs"]) == ["results/new.txt"]


def test_outputs_can_be_moved_between_file_systems(monkeypatch):
    rename = Path.rename

    def across(source, target):
        if not source.parent.name.startswith(".samebits-"):
            raise OSError(errno.EXDEV, "another file system")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", across)
    write(OUTPUTS)
    for name in ("results", "total.txt"):
        safekeeping._move(Path(name), Path("elsewhere", name))
    assert files_here() == {f"elsewhere/{name}": content for name, content in OUTPUTS.items()}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--output", "x", "script.py"], "needs --record"),
        (["--record", "r", "-i"], "run again"),
        (["--record", "r", "-"], "run again"),
        (["--record", "r", "--trace", "t", "--observe", "script.py"], "covers nothing"),
        (["--record", "r", "--trace", "r", "script.py"], "both name"),
        (["--record", "r", "--output", "r", "script.py"], "samebits writes it"),
        (["--record", "r", "--output", ".", "script.py"], "holds the folder"),
        (["--record", "r", "--output", "script.py", "script.py"], "is the script"),
        (["--record", "r", "--output", os.devnull, "script.py"], "neither a file"),
        (["--record", "script.py", "script.py"], "it is not a record, so it is kept"),
    ],
)
def test_bad_usage(capsys, arguments, cause):
    write(FILES)
    try:
        status = cli.main(["run", *arguments])
    except SystemExit as usage:
        status = usage.code
    assert (status, cause in capsys.readouterr().err, files_here()) == (2, True, FILES)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": "other"}, "not a record"),
        ({"version": 2}, "needs a newer samebits"),
        ({"command": "sh -c x"}, "no valid 'command'"),
        ({"command": ["--trace", "total.txt", "script.py"]}, "no valid 'command'"),
        ({"command": ["script.py", "\0"]}, "no valid 'command'"),
        ({"method": ["exact"]}, "no valid 'method'"),
        ({"outputs": {"total.txt": None}}, "no valid 'outputs'"),
        ({"named_outputs": [".."]}, "holds the folder"),
    ],
)
def test_a_bad_record_gets_one_line_and_runs_nothing(capsys, changes, cause):
    write(FILES | {"record.json": VERSION_1.read_bytes()})
    edit_record(**changes)
    before = files_here()
    assert cli.main(["verify", "record.json"]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n"), cause in err, files_here()) == ("", 1, True, before)


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\xfd", b"[" * 100_000, b'{"format": "same'])
def test_what_is_no_record(capsys, content):
    write({"record.json": content})
    assert cli.main(["verify", "record.json"]) == 2
    assert "not a record" in capsys.readouterr().err
