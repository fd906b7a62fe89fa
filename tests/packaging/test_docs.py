"""The examples in the docs run, and give what they show. The API reference is complete."""

import doctest
import importlib
import importlib.util
import inspect
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import probe
import samebits as sb
from docstring_examples import public_callables

PAGES = [probe.ROOT / "README.md", *sorted((probe.ROOT / "docs").glob("*.md"))]
REFERENCE = (probe.ROOT / "docs" / "api.md").read_text(encoding="utf-8")
SUBMODULES = [m.name for m in pkgutil.iter_modules(sb.__path__) if not m.name.startswith("_")]
MODULES = ["samebits", *(f"samebits.{name}" for name in SUBMODULES)]
NEEDS = {"samebits.mpi": "mpi4py", "samebits.torch": "torch"}


@pytest.mark.parametrize(
    "page", [p for p in PAGES if ">>> " in p.read_text(encoding="utf-8")], ids=lambda p: p.name
)
def test_examples(page):
    results = doctest.testfile(str(page), module_relative=False, encoding="utf-8", globs={"sb": sb})
    assert results.attempted
    assert not results.failed


@pytest.fixture(params=MODULES)
def module_name(request):
    if (package := NEEDS.get(request.param)) and not importlib.util.find_spec(package):
        pytest.skip(f"{package} is not installed")
    return request.param


@pytest.fixture
def callables(module_name, monkeypatch):
    monkeypatch.setenv("MPI4PY_RC_INITIALIZE", "0")  # MPI must not start in the tests' own process
    return public_callables(importlib.import_module(module_name))


@pytest.mark.slow_but("samebits", "samebits.fft", "samebits.random")
def test_the_examples_in_the_docstrings(module_name):
    script = Path(__file__).with_name("docstring_examples.py")
    subprocess.run([sys.executable, "-W", "error", script, module_name], check=True, timeout=300)


def test_each_public_object_has_an_example(callables):
    assert not [value for value in callables if ">>> " not in inspect.getdoc(value)]


def _described_parameters(value):
    section = re.search(r"^Parameters\n-+\n(.*?)(\n\n|\Z)", inspect.getdoc(value), re.M | re.S)
    names = re.findall(r"^\S.*", section[1] if section else "", re.M)
    return set(re.findall(r"\w+", " ".join(names)))


def test_each_parameter_is_described(callables):
    classes = set(filter(inspect.isclass, callables))
    members = {getattr(cls, name) for cls in classes for name in vars(cls) if name[0] != "_"}
    reports = {sb.Comparison, sb.Explanation}  # users read these, and do not make them
    for value in callables - reports | set(filter(inspect.isroutine, members)):
        assert _described_parameters(value) == inspect.signature(value).parameters.keys() - {"self"}


def test_the_reference_has_an_entry_for_each_public_object(module_name, callables):
    entries = re.findall(r"^::: (\S+)", REFERENCE, re.M)
    assert {f"{module_name}.{value.__name__}" for value in callables} <= set(entries)


def test_the_reference_names_the_aliases_and_the_attributes():
    listed = set(re.findall(r"(?:`|::: samebits\.)(\w+)", REFERENCE))
    assert not {*sb.__all__, *sb._LAZY} - listed


def test_every_public_name_is_declared():
    public = {name for name in dir(sb) if not name.startswith("_")}
    undeclared = public - {*sb.__all__, *sb._LAZY}
    assert not [name for name in undeclared if not inspect.ismodule(getattr(sb, name))]


def test_the_citation_has_this_version():
    lines = (probe.ROOT / "CITATION.cff").read_text(encoding="utf-8").splitlines()
    assert f"version: {sb.__version__}" in lines
