"""Other builds and other CPUs: NEON and a CPU without FMA under qemu, Clang, and hostile flags."""

import contextlib
import os
import platform
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import probe
import strategies
from conformance.formats import FORMATS
from conformance.oracle import functions
from conformance.reduction_vectors import ORACLES, PAIRED
from samebits import _cpu, _functions
from samebits._conformance import runner, vectors
from samebits._plan import CONVERT, Reduction
from samebits._resources import installed
from support import FUNCTIONS, assert_bits, hard_case_sets, require_tools, run_python, terms_of

REDUCTIONS = dict(zip(ORACLES, Reduction, strict=False))  # they are listed in one order
CLANG = os.environ.get("CLANG", "clang-19")
CMAKE = Path(sys.executable).with_name("cmake")
CODES = {format.name: code for code, format in enumerate(FORMATS)}


class Port:
    def __init__(self, process):
        self._process = process
        self.isa = process.stdout.readline().decode().strip()

    def call(self, name, source, target, arrays):
        reduces = name in REDUCTIONS
        code = REDUCTIONS[name] if reduces else _functions.FUNCTIONS.get(name, CONVERT).code
        count = len(arrays[0])
        head = struct.pack(
            "6q", reduces, code, CODES[source.name], CODES[target.name], count, len(arrays)
        )
        self._process.stdin.write(head + b"".join(array.tobytes() for array in arrays))
        self._process.stdin.flush()
        reply = self._process.stdout.read((1 if reduces else count) * target.unsigned.itemsize)
        return np.frombuffer(reply, target.unsigned)

    def failures(self):
        def compute(case):
            arrays = [vectors.bits_of(text, case.source) for text in case.arguments]
            return self.call(case.operation, case.source, case.target, arrays)

        return runner.run(self.isa, vectors.load(installed("vectors")).cases, compute).failures

    def check(self, name, format, arguments):
        obtained = self.call(name, format, format, [format.array(a) for a in arguments])
        expected = functions.rounded(name, format, *arguments)
        assert not probe.mismatches(arguments, obtained, expected, format)


@contextlib.contextmanager
def serving(*command, **environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        yield Port(process)
    assert process.returncode == 0


def build_library(folder, compiler, *definitions):
    require_tools(compiler, "make")
    options = [f"-DCMAKE_C_COMPILER={compiler}", "-DSAMEBITS_WERROR=ON", *definitions]
    subprocess.run([CMAKE, "-S", probe.ROOT, "-B", folder, *options], check=True)
    subprocess.run([CMAKE, "--build", folder, "--parallel", "2"], check=True)
    return folder / "native"


def build_runner(folder, compiler, library_folder, *options):
    source = probe.ROOT / "tests" / "native" / "runner.c"
    includes = [f"-I{probe.INCLUDE}", f"-I{probe.ROOT / 'native' / 'cpu'}"]
    link = [f"-L{library_folder}", f"-Wl,-rpath,{library_folder}", "-lsamebits", "-lm", "-pthread"]
    subprocess.run(
        [compiler, *includes, source, "-o", folder / "runner", *link, *options], check=True
    )
    return folder / "runner"


@pytest.mark.xdist_group("neon")
class TestNeon:
    @pytest.fixture(scope="class")
    @staticmethod
    def neon(tmp_path_factory):
        require_tools("qemu-aarch64")
        folder, compiler = tmp_path_factory.mktemp("neon"), "aarch64-linux-gnu-gcc"
        cross = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"]
        library = build_library(folder, compiler, *cross, "-DBUILD_SHARED_LIBS=OFF")
        program = build_runner(folder, compiler, library, "-static")
        with serving("qemu-aarch64", program, SAMEBITS_ISA="neon") as port:
            assert port.isa == "neon"
            yield port

    def test_conformance(self, neon):
        assert not neon.failures()

    @pytest.mark.parametrize("name", FUNCTIONS)
    def test_hard_cases_and_thresholds(self, neon, name):
        for format, arguments in hard_case_sets(name):
            # Emulation is slow, so only the four functions that the others build on get them all.
            step = 1 if name in ("exp", "log", "sin", "cos") else len(arguments[0]) // 5000 + 1
            neon.check(name, format, [column[::step] for column in arguments])
        neon.check(name, FORMATS[1], probe.threshold_neighbours(name, FORMATS[1], reach=1))

    @pytest.mark.parametrize("name", FUNCTIONS)
    @settings(max_examples=30)
    @given(format=strategies.formats, data=st.data())
    def test_drawn_values(self, neon, name, format, data):
        neon.check(name, format, data.draw(strategies.arguments(name, format)))

    @pytest.mark.parametrize("name", ORACLES)
    @settings(max_examples=200)
    @given(format=strategies.formats, data=st.data())
    def test_hard_terms(self, neon, name, format, data):
        arguments = data.draw(strategies.term_pairs(format))[: 1 + (name in PAIRED)]
        obtained = neon.call(name, format, format, [format.array(a) for a in arguments])
        expected = ORACLES[name](*map(terms_of, arguments), format)
        assert_bits(obtained.view(format.dtype), [expected], format)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 build")
def test_the_installed_library_on_a_cpu_without_fma(tmp_path):
    require_tools("qemu-x86_64")
    program = build_runner(tmp_path, probe.CC, installed("lib"))
    with serving("qemu-x86_64", "-cpu", "Nehalem", program) as port:
        assert port.isa == "scalar"
        assert not port.failures()


def test_clang(tmp_path):
    flags = "-DCMAKE_C_FLAGS=-ffast-math -ffp-contract=fast"
    program = build_runner(tmp_path, CLANG, build_library(tmp_path, CLANG, flags))
    for isa in _cpu.available_isas():
        with serving(program, SAMEBITS_ISA=isa) as port:
            assert port.isa == isa
            assert not port.failures()


def test_a_package_built_with_fast_math(tmp_path):
    pytest.importorskip("scikit_build_core")
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-build-isolation", "--no-deps"]
    flags = {"CFLAGS": "-ffast-math -march=native", "LDFLAGS": "-Ofast"}
    subprocess.run([*install, "--target", tmp_path, probe.ROOT], env=os.environ | flags, check=True)
    code = f"""if True:
        import sys
        sys.meta_path = [f for f in sys.meta_path if "editable" not in type(f).__module__]
        sys.path.insert(0, {str(tmp_path)!r})
        from samebits import _cli, _core
        assert _core.__file__.startswith({str(tmp_path)!r})
        assert _cli.main(["conform"]) == 0
        tiny = float.fromhex("0x1p-1022")
        assert (tiny / 4).hex() == "0x0.4000000000000p-1022", "importing turned on flush-to-zero"
    """
    result = run_python(code, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_headers_refuse_fast_math():
    source = probe.INCLUDE / "samebits" / "base.h"
    command = [probe.CC, "-ffast-math", "-fsyntax-only", source]
    assert "remove -ffast-math" in subprocess.run(command, capture_output=True, text=True).stderr
