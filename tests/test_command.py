"""`samebits conform` and `samebits info`."""

import hashlib
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import samebits as sb
from conformance.formats import FORMATS
from conformance.notation import Stream, splitmix64
from samebits import _cli, _cpu
from samebits._conformance import runner, vectors
from samebits._resources import installed

# A released suite never changes.
DIGEST = "fa4f086bce5cec7d43539bd9690fde2c7c521ff3ad9f61df1d6bef148f794124"


@pytest.fixture
def suite(tmp_path, monkeypatch):
    """A small copy of the vectors, which the command then uses."""
    folder = tmp_path / "vectors"
    folder.mkdir()
    shutil.copy(installed("vectors") / "exp.txt", folder)
    seal(folder)
    monkeypatch.setattr("samebits._commands.conform.installed", lambda name: folder)
    return folder


def seal(folder, version=1):
    files = {p.name: hashlib.sha256(p.read_bytes()).hexdigest() for p in folder.glob("*.txt")}
    (folder / "suite.json").write_text(
        json.dumps({"version": version, "suite": "t", "files": files})
    )


def conform(tmp_path, *options):
    status = _cli.main(["conform", "--json", str(tmp_path / "report.json"), *options])
    return status, json.loads((tmp_path / "report.json").read_text())


def test_this_machine_conforms(tmp_path):
    path = tmp_path / "report.json"
    command = [sys.executable, "-m", "samebits", "conform", "--json", path]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    report = json.loads(path.read_text())
    assert (report["version"], report["verdict"], report["suite"]) == (1, "pass", "2")
    assert report["digest"] == DIGEST
    assert DIGEST in output
    assert {run["configuration"].split(",")[0] for run in report["runs"]} == {
        *_cpu.available_isas()
    }


def test_every_operation_has_vectors_in_every_format():
    covered = {(c.operation, c.target.name) for c in vectors.load(installed("vectors")).cases}
    assert covered == {(name, format.name) for name in runner.OPERATIONS for format in FORMATS}


def test_streams_follow_the_published_generator(format):
    assert splitmix64(0, 1)[0] == 0xE220A8397B1DCDAF
    stream = Stream.between(7, 100, format, -3, 3)
    bits = vectors.bits_of(stream.text(format), vectors.FORMATS[format.name])
    assert bits.tolist() == format.encode(stream.values(format)).tolist()


def test_one_wrong_bit_on_one_instruction_set_is_a_mismatch(suite, tmp_path, monkeypatch, capsys):
    _, good = conform(tmp_path)

    def faulty(x, dtype=None):
        result = sb.exp(x, dtype=dtype)
        if _cpu.current_isa() == "scalar" and len(x) > 1000:
            result.view(np.uint8)[0] ^= 1
        return result

    monkeypatch.setitem(runner.OPERATIONS, "exp", faulty)
    status, report = conform(tmp_path)
    assert (good["verdict"], status, report["verdict"]) == ("pass", 1, "mismatch")
    assert report["digest"] != good["digest"]
    assert "exp.txt:" in capsys.readouterr().out


DAMAGE = {
    "No such file": lambda folder: (folder / "exp.txt").unlink(),
    "checksum": lambda folder: (folder / "exp.txt").write_text("samebits-vectors 1\n"),
    "suite.json": lambda folder: (folder / "suite.json").write_text("[]"),
    "version 3": lambda folder: seal(folder, version=3),
    "no vectors": lambda folder: ((folder / "exp.txt").unlink(), seal(folder)),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_damaged_vectors_are_not_run(suite, tmp_path, capsys, cause):
    DAMAGE[cause](suite)
    status, report = conform(tmp_path)
    assert (status, report["verdict"], report["digest"]) == (3, "not-run", None)
    assert cause in capsys.readouterr().err


def test_a_missing_gpu_never_falls_back(suite, tmp_path):
    status, report = conform(tmp_path, "--device", "cuda:99")
    assert (status, report["verdict"], report["runs"]) == (3, "not-run", [])


@pytest.mark.parametrize(
    "arguments", [[], ["conform", "--device", "tpu"], ["conform", "--json", "no/such/folder.json"]]
)
def test_bad_usage(arguments):
    with pytest.raises(SystemExit) as stop:
        _cli.main(arguments)
    assert stop.value.code == 2


def test_info(capsys):
    assert _cli.main(["info"]) == 0
    output = capsys.readouterr().out
    assert sb.__version__ in output
    assert ", ".join(_cpu.available_isas()) in output
