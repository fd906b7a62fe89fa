"""`samebits audit`: its files, and what it refuses."""

import contextlib
import ctypes.util
import html.parser
import importlib.util
import os
import sys

import numpy as np
import pytest

import planted_libraries as planted
from samebits._tools import cli
from samebits._tools.audit import libraries
from support import run_python


@pytest.fixture(autouse=True)
def _small(monkeypatch):
    planted.shrink(monkeypatch)


def command(monkeypatch, library, *options):
    monkeypatch.setitem(libraries.LIBRARIES, "planted", library)
    return cli.main(["audit", "planted", *map(str, options)])


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_the_page_is_whole_and_text_stays_text(monkeypatch, tmp_path, capsys):
    pytest.importorskip("matplotlib")
    text = "</title><script>alert(1)</script>[/bold]&amp;"

    def refuse(x):
        raise TypeError(text)

    class Awkward(planted.Sound):
        def __init__(self, gpu):
            faults = {"log": lambda x: x * np.nan, "sin": np.exp, "tan": np.float64}
            super().__init__(gpu, cos=refuse, dot=lambda x, y: x[0] * np.inf, **faults)
            self.version = self.facts["gpu"] = text

    files = "--html", tmp_path / "r.html", "--json", tmp_path / "r.json"
    assert command(monkeypatch, Awkward, *files) == 0
    page = Page(tmp_path / "r.html")
    assert page.text.count(text) == 4  # the title, the heading, the refusal and the device
    assert not {"script", "link", "img", "iframe"} & set(page.tags)
    assert not {"src", "href", "xlink:href", "id"} & page.attributes
    assert page.tags.count("svg") == 3 + 4  # functions with a finite result, and reductions
    assert (tmp_path / "r.html").stat().st_size < 100_000
    assert "tan in float32: the result comes in float64" in page.text
    assert text in capsys.readouterr().out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["r.html", "r.json"]


def assert_refused(status, expected, words, capsys):
    out, error = capsys.readouterr()
    assert (status, out, error.count("\n")) == (expected, "", 1)
    assert words in error


@pytest.mark.parametrize("name", ["torch", "jax", "cupy"])
def test_a_missing_or_broken_library(name, monkeypatch, tmp_path, capsys):
    arguments = ["audit", name, "--json", str(tmp_path / "r.json")]
    monkeypatch.setitem(sys.modules, name, None)
    assert_refused(cli.main(arguments), 3, "is not installed", capsys)
    monkeypatch.delitem(sys.modules, name)
    (tmp_path / f"{name}.py").write_text("raise OSError('no libfoo.so\\nand much more')")
    monkeypatch.syspath_prepend(tmp_path)
    assert_refused(cli.main(arguments), 3, "cannot be imported: no libfoo.so", capsys)
    assert not (tmp_path / "r.json").exists()


@pytest.mark.parametrize(
    ("name", "device"),
    [
        ("numpy", "cuda:0"),
        ("libm", "cuda:0"),
        ("cupy", "cpu"),
        ("cupy", "cuda:99"),
        ("torch", "cuda:99"),
        ("jax", "cuda:99"),
    ],
)
def test_a_missing_device(name, device):
    if name != "libm" and not importlib.util.find_spec(name):
        pytest.skip(f"{name} is not installed")
    arguments = ["audit", name, "--device", device]
    code = f"from samebits._tools.cli import main; exit(main({arguments}))"
    ran = run_python(code, check=False)
    assert (ran.returncode, ran.stdout) == (3, "")
    assert f"has no {device}" in ran.stderr.splitlines()[-1]
    assert "Traceback" not in ran.stderr


def test_a_libm_that_cannot_be_loaded(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(ctypes.util, "find_library", lambda name: str(tmp_path / "libm.so"))
    assert_refused(cli.main(["audit", "libm"]), 3, "libm cannot be loaded", capsys)


def test_a_library_that_can_compute_nothing(monkeypatch, capsys):
    class Broken(planted.Sound):
        def send(self, values):
            raise RuntimeError("no compiler")

    assert_refused(command(monkeypatch, Broken), 3, "RuntimeError: no compiler", capsys)


def test_bad_requests_are_refused_before_any_work(monkeypatch, tmp_path, capsys):
    path = tmp_path / "r"
    assert_refused(command(monkeypatch, None, "--json", path, "--html", path), 2, "both", capsys)
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert_refused(command(monkeypatch, None, "--html", path), 3, "install matplotlib", capsys)
    with pytest.raises(SystemExit, match="2"):
        command(monkeypatch, None, "--html", tmp_path / "absent" / "r")
    assert not list(tmp_path.iterdir())


def test_a_failed_write_leaves_the_old_report(monkeypatch, tmp_path, capsys):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "r.json"
    old = '{"format": "samebits-audit-report"}'
    path.write_text(old)
    monkeypatch.setattr("os.fsync", full)
    assert command(monkeypatch, planted.Sound, "--json", path) == 2
    out, error = capsys.readouterr()
    assert error == f"samebits: cannot write '{path}': No space left on device\n"
    assert "Functions in float32" in out
    assert [file.read_text() for file in tmp_path.iterdir()] == [old]


def test_each_option_replaces_only_its_own_kind(monkeypatch, tmp_path, capsys):
    pytest.importorskip("matplotlib")
    report, page, other = (tmp_path / name for name in ("report", "page", "other"))
    assert command(monkeypatch, planted.Sound, "--json", report, "--html", page) == 0
    for option, content in [
        ("--json", page.read_bytes()),
        ("--json", b'{"format": "samebits-conformance-report"}'),
        ("--html", report.read_bytes()),
        ("--html", b"<!doctype html><html><title>My notes</title></html>"),
        ("--html", page.read_bytes() * 2),
    ]:
        other.write_bytes(content)
        with pytest.raises(SystemExit, match="2"):
            command(monkeypatch, None, option, other)
        assert "it is not an audit's" in capsys.readouterr().err
        assert other.read_bytes() == content

    before = [path.stat().st_ino for path in (report, page)]
    assert command(monkeypatch, planted.Sound, "--json", report, "--html", page) == 0
    assert report.stat().st_ino != before[0]
    assert page.stat().st_ino != before[1]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_two_names_for_one_file(monkeypatch, tmp_path, capsys, link):
    a, b = tmp_path / "a", tmp_path / "b"
    a.touch()
    link(a, b)
    assert_refused(command(monkeypatch, None, "--json", a, "--html", b), 2, "both", capsys)


def test_tables_for_a_closed_pipe_are_no_mismatch(monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as stream, contextlib.redirect_stdout(stream):
        assert command(monkeypatch, planted.Sound) == 3
