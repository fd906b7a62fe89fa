"""`samebits conform`."""

import hashlib
import itertools
import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest

import samebits as sb
from conformance.formats import FLOAT32
from conformance.notation import consecutive, hashed
from conformance.oracle import functions
from mock_gpu import machine
from samebits import _cpu, _cuda
from samebits._resources import installed
from samebits._tools import cli
from samebits._tools.conformance import runner, sweep, vectors
from samebits._tools.conformance.report import read_report

# A released suite never changes.
DIGEST = "10cc68648c5535b0d772e8381b8d9d56c3a2622c0aa5c04dc676a7eadff1adb3"

PART = 1000
PART_STARTS = (0x3F800000, 0x40000000, 2**32 - PART)


def part_digest(first):
    x = consecutive(first, PART, FLOAT32).values
    return hashed(functions.rounded("exp", FLOAT32, x), FLOAT32).removeprefix("sha256:")


@pytest.fixture
def suite(tmp_path, monkeypatch):
    """A small suite of all three levels, which the command then uses."""
    folder = tmp_path / "vectors"
    (folder / "long").mkdir(parents=True)
    shutil.copy(installed("vectors") / "exp.txt", folder)
    (folder / "long" / "sum.txt").write_text(
        "samebits-vectors 2\n[sum float16 float16]\nrows=2 3c00,4000,4200,4400 = 4200,4700\n"
    )
    lines = "".join(f"exp {first:08x} {part_digest(first)}\n" for first in PART_STARTS)
    (folder / "some.digests").write_text(f"samebits-float32-digests 1\n{lines}")
    seal(folder)
    monkeypatch.setattr("samebits._tools.commands.conform.installed", lambda name: folder)
    monkeypatch.setattr(vectors, "PART_INPUTS", PART)
    monkeypatch.setattr(sweep, "_CPU_PIECE", 300)
    monkeypatch.setattr(sweep, "_GPU_PIECE", 400)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return folder


def seal(folder, version=3):
    listing = {
        key: {
            path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in folder.glob(pattern)
        }
        for key, pattern in {"files": "*.txt", "full": "long/*", "exhaustive": "*.digests"}.items()
    }
    (folder / "suite.json").write_text(json.dumps({"version": version, "suite": "t", **listing}))


def rewrite(folder, text):
    (folder / "exp.txt").write_text(f"samebits-vectors 3\n{text}\n")
    seal(folder)


@pytest.fixture
def conform(suite, tmp_path):
    def run(*options):
        status = cli.main(["conform", "--json", str(tmp_path / "report.json"), *options])
        return status, read_report(tmp_path / "report.json")

    return run


@pytest.fixture
def plant(monkeypatch):
    """Moves exp's result for one float32 input by two places, whenever `strikes()`."""

    def planted(bits, strikes=lambda: True):
        def faulty(x):
            result = sb.exp(x)
            if x.dtype == np.float32 and (hit := x.view(np.uint32) == bits).any() and strikes():
                result.view(np.uint32)[hit] += 2
            return result

        monkeypatch.setitem(runner.OPERATIONS, "exp", faulty)

    return planted


def on_scalar():
    return _cpu.current_isa() == "scalar"


def failures_of(report):
    return [failure for run in report["runs"] for failure in run["failures"]]


def difference(bits, index):
    right = int(FLOAT32.encode(functions.rounded("exp", FLOAT32, FLOAT32.decode([bits])))[0])
    values = {"inputs": bits, "expected": right, "obtained": right + 2}
    return {"index": index, "ulp_error": 2} | {key: f"{v:08x}" for key, v in values.items()}


def test_this_machine_conforms(tmp_path):
    path = tmp_path / "report.json"
    command = [sys.executable, "-m", "samebits", "conform", "--json", path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    report = read_report(path)
    assert (report["version"], report["verdict"], report["suite"]) == (1, "pass", "3")
    assert (report["digest"], done.stdout.split()[-1], done.stderr) == (DIGEST, DIGEST, "")
    isas, threads = zip(*(run["configuration"].split(",") for run in report["runs"]), strict=True)
    assert (set(isas), len(set(threads))) == (set(_cpu.available_isas()), 3)
    assert {"cpu", "compiler", "flags"} <= report["environment"].keys()
    assert "-ffp-contract=off" in report["environment"]["flags"]


def test_each_level_adds_to_the_digest_as_the_docs_say(conform, suite):
    rewrite(suite, "[exp float16 float16]\n0000 = 3c00")
    quick = hashlib.sha256(bytes.fromhex("003c"))
    full = hashlib.sha256(bytes.fromhex("003c 0042 0047"))
    parts = bytes.fromhex("".join(map(part_digest, PART_STARTS)))
    exhaustive = hashlib.sha256(full.digest() + parts)
    for level, digest in zip(vectors.LEVELS, (quick, full, exhaustive), strict=True):
        status, report = conform("--level", level)
        assert (status, report["level"], report["digest"]) == (0, level, digest.hexdigest())
        assert conform("--level", level, "--repeat", "2")[1]["digest"] == report["digest"]


def test_a_failure_says_what_is_wrong_and_how_to_see_it_again(conform, suite, plant, capsys):
    rewrite(suite, "[exp float32 float32]\n0 = 3f800000\n0,3f800000 = 3f800000,402df854")
    _, good = conform()
    plant(0x3F800000, on_scalar)
    status, report = conform()
    assert (good["verdict"], status, report["verdict"]) == ("pass", 1, "mismatch")
    assert report["digest"] != good["digest"]
    (failure,) = failures_of(report)
    assert (failure["first"], failure["repeats"]) == (difference(0x3F800000, 1), "always")
    output = capsys.readouterr().out
    for text in ("exp.txt:4", "3f800000", "402df854", "402df856", "2 ULP", failure["rerun"]):
        assert text in output

    status, again = conform(*shlex.split(failure["rerun"])[2:])
    assert (status, again["level"], failures_of(again)) == (1, "case", [failure])
    assert conform("--case", "exp.txt:3")[0] == 0


def test_the_wrong_result_behind_a_digest_is_found_where_that_can_be(conform, suite, plant, capsys):
    first = PART_STARTS[0]
    rewrite(suite, f"[exp float32 float32]\nrange({first:x},{PART}) = sha256:{part_digest(first)}")
    plant(first + 700)
    assert {failure["first"] for failure in failures_of(conform()[1])} == {None}
    assert "only a digest" in capsys.readouterr().out

    strikes = iter([True])
    plant(first + 700, lambda: next(strikes, False))
    (failure,) = failures_of(conform()[1])
    assert (failure["first"], failure["repeats"]) == (difference(first + 700, 700), "never")


@pytest.mark.parametrize(
    ("section", "line"),
    [
        ("sum float16 float16", "3c00 = 7e00"),
        ("sum float16 float16", "3c00 = 3c00,3c00"),
        ("accumulator float16 bytes", "3c00 = 00"),
    ],
)
def test_failures_without_a_distance(conform, suite, section, line):
    rewrite(suite, f"[{section}]\n{line}")
    status, report = conform()
    assert (status, failures_of(report)[0]["first"]["ulp_error"]) == (1, None)


@pytest.mark.parametrize(
    ("section", "results", "index", "obtained"),
    [
        ("astype complex64 complex64", "00000000,00000000,40400000,40800002", 3, "40800000"),
        ("abs complex64 float32", "00000000,40a00002", 1, "40a00000"),
    ],
)
def test_a_failure_in_a_complex_number(conform, suite, section, results, index, obtained):
    rewrite(suite, f"[{section}]\n0,0,40400000,40800000 = {results}")
    first = failures_of(conform()[1])[0]["first"]
    assert (first["index"], first["obtained"], first["ulp_error"]) == (index, obtained, 2)
    assert first["inputs"] == "40400000,40800000"


def test_a_soak_finds_an_intermittent_fault(conform, suite, plant):
    rewrite(suite, "[exp float32 float32]\n3f800000 = 402df854")
    calls = itertools.count(1)
    plant(0x3F800000, lambda: next(calls) in (30, 32))
    status, good = conform()
    assert status == 0
    status, report = conform("--repeat", "50")
    assert (status, [failure["repeats"] for failure in failures_of(report)]) == (1, ["sometimes"])
    assert report["digest"] != good["digest"]


def test_an_interrupted_soak_keeps_what_it_found(conform, suite, plant):
    calls = itertools.count()

    def strikes():
        if (call := next(calls)) == 20:
            raise KeyboardInterrupt
        return call == 5

    rewrite(suite, "[exp float32 float32]\n3f800000 = 402df854")
    plant(0x3F800000, strikes)
    status, report = conform("--repeat", "1000")
    assert (status, report["digest"], len(failures_of(report))) == (1, None, 1)


@pytest.fixture
def interrupted(conform, plant, monkeypatch, tmp_path):
    """The journal of an exhaustive check that was stopped in its second part."""

    def stop():
        raise KeyboardInterrupt

    plant(PART_STARTS[1] + 500, stop)
    status, report = conform("--level", "exhaustive")
    assert (status, report["verdict"], report["digest"]) == (3, "not-run", None)
    monkeypatch.setitem(runner.OPERATIONS, "exp", sb.exp)
    (journal,) = (tmp_path / "cache" / "samebits").iterdir()
    return journal


def resumed(report):
    return sum(run["resumed"] for run in report["runs"])


def test_exhaustive_goes_on_where_it_stopped(conform, interrupted, plant):
    passes = itertools.count()
    plant(PART_STARTS[0] + 500, lambda: next(passes) < 0)
    status, report = conform("--level", "exhaustive")
    assert (status, resumed(report), interrupted.exists()) == (0, PART, False)
    assert next(passes) == len(_cpu.available_isas()) - 1

    status, afresh = conform("--level", "exhaustive")
    assert (status, resumed(afresh), afresh["digest"]) == (0, 0, report["digest"])


@pytest.mark.parametrize("change", ["truncated", "another host", "another build"])
def test_progress_that_may_not_hold_is_not_used(conform, interrupted, monkeypatch, change):
    if change == "truncated":
        interrupted.write_bytes(interrupted.read_bytes()[:-5])
    elif change == "another host":
        monkeypatch.setattr("platform.node", lambda: "elsewhere")
    else:
        monkeypatch.setattr("samebits._tools.conformance.journal._build_digest", lambda: "other")
    status, report = conform("--level", "exhaustive")
    assert (status, resumed(report)) == (0, 0)


def test_exhaustive_runs_where_progress_cannot_be_kept(conform, tmp_path, capsys):
    (tmp_path / "cache").write_text("not a folder")
    assert conform("--level", "exhaustive")[0] == 0
    assert capsys.readouterr().err.count("cannot keep progress") == 1


def test_another_file_in_the_journals_place_is_kept(conform, interrupted, capsys):
    interrupted.write_text("my notes")
    assert conform("--level", "exhaustive")[0] == 0
    assert interrupted.read_text() == "my notes"
    assert "another kind of file" in capsys.readouterr().err


def test_exhaustive_finds_one_wrong_input(conform, plant):
    bits = PART_STARTS[1] + 777
    plant(bits, on_scalar)
    assert conform("--level", "full")[0] == 0
    status, report = conform("--level", "exhaustive")
    (failure,) = failures_of(report)
    assert (status, failure["place"], failure["repeats"]) == (1, "some.digests:3", "always")
    if len(_cpu.available_isas()) > 1:
        assert failure["first"] == difference(bits, 777)
    assert failures_of(conform(*shlex.split(failure["rerun"])[2:])[1]) == [failure]


def test_a_gpu_runs_every_launch_shape_and_gives_the_same_digest(cards, conform):
    status, report = conform("--device", "cuda", "--level", "exhaustive")
    assert (status, report["digest"]) == (0, conform("--level", "exhaustive")[1]["digest"])
    names = [run["configuration"].removeprefix("cuda:0, ") for run in report["runs"]]
    assert names == [*_cuda.open_device(0).launch_shapes(), "every float32"]
    assert {"gpu", "uuid", "driver", "compiler", "flags"} <= report["environment"].keys()


@pytest.fixture
def cards(mock, suite, monkeypatch):
    """Three of them. It takes, for a card's number, a function that meddles with results of exp."""
    rewrite(suite, "[exp float32 float32]\n3f800000 = 402df854")
    (suite / "long" / "sum.txt").write_bytes((suite / "exp.txt").read_bytes())
    seal(suite)
    monkeypatch.setattr(_cuda.Gpu, "precompile", lambda gpu, sources: None)
    meddlers = {}

    def exp(x):
        number = getattr(x.device, "id", None)
        return meddlers.get(number, lambda result: result)(sb.exp(x))

    monkeypatch.setitem(runner.OPERATIONS, "exp", exp)
    return meddlers


def raising(error):
    def meddle(result):
        raise error

    return meddle


def verdicts(report):
    return [card["verdict"] for card in report["cards"]]


def test_every_card_gets_a_verdict(cards, conform, capsys):
    status, report = conform("--device", "cuda:all")
    assert (status, report["device"], verdicts(report)) == (0, "cuda:all", ["pass"] * 3)
    assert [card["device"] for card in report["cards"]] == ["cuda:0", "cuda:1", "cuda:2"]
    assert {launch.device for launch in machine.launches} == {0, 1, 2}
    assert len({card["environment"]["uuid"] for card in report["cards"]}) == 3
    assert re.search(r"^cuda:2 +pass$", capsys.readouterr().out, re.M)
    assert {report["digest"], *(c["digest"] for c in report["cards"])} == {conform()[1]["digest"]}


def test_one_card_is_checked_without_a_context_on_another(cards, conform):
    assert conform("--device", "cuda:2")[0] == 0
    assert machine.contexts == [2]


def test_one_bad_card_is_named_and_the_others_are_still_checked(cards, conform):
    cards[0] = raising(RuntimeError("it fell off the bus"))
    status, report = conform("--device", "cuda:all")
    assert (status, verdicts(report)) == (3, ["not-run", "pass", "pass"])
    assert (report["reason"], report["digest"]) == ("cuda:0: it fell off the bus", None)

    cards[1] = lambda result: sb.add(result, 1)
    status, report = conform("--device", "cuda:all")
    assert (status, verdicts(report)) == (1, ["not-run", "mismatch", "pass"])
    reruns = {failure["rerun"] for failure in failures_of(report)}
    assert reruns == {"samebits conform --device cuda:1 --case exp.txt:3"}

    del cards[0]
    status, report = conform("--device", "cuda:all")
    assert (status, verdicts(report)) == (1, ["pass", "mismatch", "pass"])
    assert report["digest"] not in {None, *(card["digest"] for card in report["cards"])}


def test_ctrl_c_stops_all_cards_and_keeps_the_progress_of_each(cards, conform, tmp_path):
    cards[1] = raising(KeyboardInterrupt)
    status, report = conform("--device", "cuda:all", "--level", "exhaustive")
    assert (status, verdicts(report)) == (3, ["pass", "not-run", "not-run"])
    del cards[1]
    status, report = conform("--device", "cuda:all", "--level", "exhaustive")
    assert (status, resumed(report)) == (0, len(PART_STARTS) * PART)
    assert not list((tmp_path / "cache" / "samebits").iterdir())


def test_all_of_no_cards_is_no_pass(cards, conform, monkeypatch):
    monkeypatch.setattr(machine, "plugged_in", ())
    status, report = conform("--device", "cuda:all")
    assert (status, report["reason"]) == (3, "the NVIDIA driver finds no GPU")


def with_blas(folder, expected):
    doubling = "[blas-sscal float32 float32]\nn=1 alpha=40000000 x=3f800000 incx=1 results=x"
    rewrite(folder, f"[exp float16 float16]\n0000 = 3c00\n{doubling} = {expected}")


def test_a_gpu_skips_the_blas_and_gives_the_same_digest(cards, conform, suite, capsys):
    with_blas(suite, "40000000")
    (cpu_status, cpu), (gpu_status, gpu) = conform(), conform("--device", "cuda")
    assert (cpu_status, gpu_status, cpu["digest"]) == (0, 0, gpu["digest"])
    assert (cpu["runs"][0]["results"], gpu["runs"][0]["results"]) == (2, 1)
    assert cli.main(["conform", "--device", "cuda", "--case", "exp.txt:5"]) == 2
    assert "a case of the BLAS" in capsys.readouterr().err


def test_a_wrong_result_of_the_blas_changes_the_digest(conform, suite):
    with_blas(suite, "40000003")
    status, report = conform()
    assert (status, report["digest"]) == (1, hashlib.sha256(b"\0\x3c\0\0\0\x40").hexdigest())
    failure = failures_of(report)[0]
    assert failure["operation"] == "blas-sscal float32 float32"
    assert (failure["first"]["ulp_error"], failure["repeats"]) == (3, "always")
    assert conform(*shlex.split(failure["rerun"])[2:])[0] == 1


def test_a_missing_gpu_never_falls_back(conform):
    status, report = conform("--device", "cuda:99")
    assert (status, report["verdict"], report["runs"]) == (3, "not-run", [])


def unlist(folder):
    manifest = json.loads((folder / "suite.json").read_text())
    (folder / "suite.json").write_text(json.dumps(manifest | {"full": {}}))


DAMAGE = {
    "exp.txt: No such file": lambda folder: (folder / "exp.txt").unlink(),
    "some.digests: No such file": lambda folder: (folder / "some.digests").unlink(),
    "suite.json: No such file": shutil.rmtree,
    "checksum": lambda folder: (folder / "exp.txt").write_text("samebits-vectors 1\n"),
    "sum.txt: it does not match": lambda folder: (folder / "long" / "sum.txt").write_text(""),
    "not a list of vector files": lambda folder: (folder / "suite.json").write_text("[]"),
    "suite.json: Expecting": lambda folder: (folder / "suite.json").write_text('{"version"'),
    "does not list long/sum.txt": unlist,
    "version 4": lambda folder: seal(folder, version=4),
    "no vectors": lambda folder: ((folder / "exp.txt").unlink(), seal(folder)),
    "exp.txt:3 (erfi)": lambda folder: rewrite(folder, "[erfi float16 float16]\n0 = 0000"),
    "has no sabs": lambda folder: rewrite(folder, "[blas-sabs float32 float32]\nresults=x = 0"),
    "cannot have": lambda folder: rewrite(folder, f"[exp float16 float16]\nrange(0,{10**15}) = 0"),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damaged_vectors_are_not_run(conform, suite, capsys, cause):
    DAMAGE[cause](suite)
    status, report = conform()
    assert (status, report["verdict"], report["digest"]) == (3, "not-run", None)
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    "line",
    [
        "",
        "conform --device tpu",
        "conform --device cpu:all",
        "conform --json no/such/folder.json",
        "conform --repeat 0",
        "conform --case exp",
        pytest.param(f"conform --json {'a' * 300}/b", id="a name that is too long"),
        "conform --case exp.txt:3 --level full",
    ],
)
def test_bad_usage(line):
    with pytest.raises(SystemExit) as stop:
        cli.main(line.split())
    assert stop.value.code == 2


def test_a_case_that_is_not_there(suite, capsys):
    assert cli.main(["conform", "--case", "exp.txt:1"]) == 2
    assert "no case at 'exp.txt:1'" in capsys.readouterr().err


def test_a_closed_pipe_is_no_mismatch_and_keeps_the_report(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    options = ["--case", "exp.txt:3", "--json", tmp_path / "report"]
    command = [sys.executable, "-m", "samebits", "conform", *options]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (done.returncode, "Traceback" in done.stderr) == (3, False)
    assert read_report(tmp_path / "report")["verdict"] == "not-run"


def test_a_terminal_gets_a_progress_bar():
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "samebits", "conform", "--case", "exp.txt:3"]
    environment = {"TERM": "xterm", "PATH": os.environ["PATH"]}
    output = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=terminal, env=environment
    ).stdout
    os.close(terminal)
    shown = os.read(screen, 1 << 16)
    os.close(screen)
    assert b"100%" in shown
    assert b"pass" in output
    assert b"\x1b" not in output
