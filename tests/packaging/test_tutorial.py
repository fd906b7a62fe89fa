"""The commands of the tutorial, and of the README's first example, print what the pages show.

On a page, `...` stands for any text. The hash of the covered run is the one that exact products,
math.fsum and MPFR's tanh give.
"""

import doctest
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import probe
from samebits import _cpu

pytestmark = pytest.mark.skipif(
    platform.system() != "Linux" or "avx2" not in _cpu.available_isas(),
    reason="the two machines of these pages need Linux on x86-64, with AVX2",
)

PROGRAM = probe.ROOT / "examples" / "network.py"
TUTORIAL = (probe.ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
README = (probe.ROOT / "README.md").read_text(encoding="utf-8")
NUMBER_OR_HASH = re.compile(r"[-+]?\d\.\d+(e-\d+)?|\b[0-9a-f]{16,}\b")


def transcript(page):
    """Each command, with the output that the page shows for it."""
    blocks = "".join(re.findall(r"^```console\n(.*?)^```", page, re.M | re.S))
    return [step.split("\n", 1) for step in re.split(r"^\$ ", blocks, flags=re.M)[1:]]


def output_of(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path}
    environment.pop("OPENBLAS_CORETYPE", None)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 300}
    return subprocess.run(command, shell=True, cwd=folder, env=environment, **options).stdout


def is_covered(command):
    return "samebits run" in command and "--observe" not in command


def check_page(page, folder):
    plain_results = set()
    for command, shown in transcript(page):
        printed = output_of(command, folder)
        if not is_covered(command):  # its numbers are this machine's own
            plain_results |= set(re.findall(r"^mean activity .*", printed, re.M))
            shown, printed = (NUMBER_OR_HASH.sub("N", text) for text in (shown, printed))
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed
    assert len(plain_results) == 2  # the two machines disagree, and --observe changes nothing


def test_the_readme():
    check_page(README, probe.ROOT)


def test_the_tutorial_prints_the_program():
    assert f"```python\n{PROGRAM.read_text(encoding='utf-8')}```" in TUTORIAL


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    shutil.copy(PROGRAM, tmp_path)
    check_page(TUTORIAL, tmp_path)
