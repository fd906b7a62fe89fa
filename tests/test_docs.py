"""The examples in the docs run, and give what they show."""

import doctest

import pytest

import probe
import samebits as sb

PAGES = [probe.ROOT / "README.md", *sorted((probe.ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if ">>> " in p.read_text(encoding="utf-8")], ids=lambda p: p.name
)
def test_examples(page):
    results = doctest.testfile(str(page), module_relative=False, encoding="utf-8", globs={"sb": sb})
    assert results.attempted
    assert not results.failed
