"""A pytest plugin that leaves out the tests which passed in an earlier run. CI runs the suite
twice: without the optional packages, and with them."""

from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--passed", type=Path, required=True, help="a file of ids, which it extends")


@pytest.hookimpl(trylast=True)  # once pytest-xdist has added the groups to the ids
def pytest_collection_modifyitems(config, items):
    passed = set(config.option.passed.read_text(encoding="utf-8").splitlines())
    config.hook.pytest_deselected(items=[item for item in items if item.nodeid in passed])
    items[:] = [item for item in items if item.nodeid not in passed]


def pytest_terminal_summary(config, terminalreporter):
    with config.option.passed.open("a", encoding="utf-8") as file:
        file.writelines(f"{report.nodeid}\n" for report in terminalreporter.stats.get("passed", ()))
