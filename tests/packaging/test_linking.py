"""The projects in examples/, built outside the checkout against the installed package."""

import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest

import probe
import samebits as sb
from c_builds import output_of
from conformance import samples
from conformance.formats import FLOAT32, FLOAT64
from conformance.oracle import functions, reductions, statistics
from ptx_audit import ptx_faults
from samebits import _core, _resources
from samebits._cuda import kernel_cache
from support import assert_bits, run_python

EXAMPLES = probe.ROOT / "examples"


def public_c_names():
    """Those of the core's names that samebits.h declares. It has the private headers' too."""
    header = output_of(probe.CC, "-E", "-dD", probe.INCLUDE / "samebits.h")
    return set(dir(_core.lib)).intersection(re.findall(r"\w+", header))


def rounded(name, *arguments):
    return functions.rounded(name, FLOAT64, *map(np.atleast_1d, arguments)).tolist()


def installed_example(name, folder):
    source, target = shutil.copytree(EXAMPLES / name, folder / "source"), folder / "target"
    options = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--target", target]
    command = [sys.executable, "-m", "pip", "install", *options, source]
    result = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    assert result.returncode == 0, result.stdout + result.stderr
    return target


def test_the_folders():
    assert Path(sb.get_include(), "samebits", "inline.h").is_file()
    assert Path(sb.get_library_dir()).samefile(_resources.library().parent)
    assert Path(sb.get_cmake_dir(), "samebitsConfig.cmake").is_file()


def test_a_scikit_build_package_shares_the_one_library(tmp_path):
    pytest.importorskip("scikit_build_core")
    target = installed_example("with_scikit_build", tmp_path)
    assert not list(target.rglob("libsamebits*"))

    p = np.random.default_rng(0).dirichlet(np.ones(300)).tolist()
    code = f"""if True:
        import entropy, samebits
        samebits.set_num_threads(37)
        print(entropy.entropy({[*p, 0.0]}), entropy.threads())
        if {sys.platform == "linux"}:
            print(open("/proc/self/maps").read())"""
    value, threads, *maps = run_python(code, PYTHONPATH=str(target)).stdout.split()
    assert float(value) == -reductions.exact_dot(p, rounded("log2", p), FLOAT64)
    assert threads == "37"
    if sys.platform == "linux":
        mapped = {word for word in maps if "libsamebits" in word}
        assert mapped == {str(_resources.library().resolve())}


@pytest.mark.slow
def test_a_cython_package(tmp_path):
    pytest.importorskip("Cython")
    target = installed_example("with_cython", tmp_path)
    logits = np.random.default_rng(0).normal(0, 10, 300)
    code = f"""if True:
        import log_loss, numpy as np
        print(log_loss.log_loss(np.array({logits.tolist()}), np.arange(300) % 2 == 0))"""
    logits[::2] *= -1
    expected = reductions.exact_sum(rounded("softplus", logits), FLOAT64)
    assert float(run_python(code, PYTHONPATH=str(target)).stdout) == expected


def test_cython_has_the_whole_c_api_without_the_gil(tmp_path):
    """Cython gives each function's address the type that it believes, and C compares the two."""
    pytest.importorskip("Cython")
    uses = "".join(f"    own_{name} = samebits.{name}\n" for name in sorted(public_c_names()))
    calls = "    samebits.sb_acc_init(NULL)\n"
    source = tmp_path / "whole.pyx"
    source.write_text(f"cimport samebits\ncdef void use() noexcept nogil:\n{uses}{calls}")
    cython = [sys.executable, "-m", "cython", "--directive", "infer_types=True", source]
    subprocess.run(cython, check=True, cwd=tmp_path)
    includes = [f"-I{sb.get_include()}", f"-I{sysconfig.get_path('include')}"]
    strict = ["-fsyntax-only", "-Werror=incompatible-pointer-types"]
    subprocess.run([probe.CC, *strict, *includes, source.with_suffix(".c")], check=True)


def test_lib_is_the_public_c_api():
    assert set(dir(sb.lib)) == public_c_names()
    assert not hasattr(sb.lib, "sb_private_threads")
    for name in dir(sb.lib):
        ours, compiled = getattr(sb.lib, name), getattr(_core.lib, name)
        if name.isupper():
            assert ours == compiled
        else:
            address = _core.ffi.addressof(_core.lib, name)
            assert sb.ffi.addressof(sb.lib, name) == ours
            assert sb.ffi.typeof(ours).cname == _core.ffi.typeof(address).cname.replace(
                "union ", ""
            )
    assert sb.ffi.sizeof("sb_acc") == _core.ffi.sizeof("sb_acc")


def test_lib_is_the_library_that_python_uses():
    code = """if True:
        from samebits import lib, set_num_threads
        print(lib.sb_get_num_threads(), set_num_threads(37), lib.sb_get_num_threads())"""
    assert run_python(code, SAMEBITS_NUM_THREADS="5").stdout.split() == ["5", "None", "37"]


def test_cffi_and_scipy(tmp_path):
    integrate = pytest.importorskip("scipy.integrate")
    script = shutil.copy(EXAMPLES / "with_cffi" / "gaussian_tail.py", tmp_path)
    example = runpy.run_path(script)
    end, steps = example["END"], example["STEPS"]
    assert example["by_scipy"]() == integrate.quad(lambda x: rounded("erfc", x)[0], 0, end)[0]
    values = rounded("erfc", (np.arange(steps) + 0.5) * end / steps)
    assert example["by_midpoints"]() == reductions.exact_sum(values, FLOAT64) * end / steps


def test_numba_compiles_once_and_then_loads_from_its_cache(tmp_path):
    pytest.importorskip("numba")
    angle, momentum, squares = 1.0, 0.0, []
    for _ in range(1000):
        (momentum,) = rounded("fma", 5.0, rounded("sin", angle), momentum)
        angle += momentum
        squares.append(momentum * momentum)
    expected = str(statistics.mean(squares, FLOAT64))

    shutil.copy(EXAMPLES / "with_numba" / "rotor.py", tmp_path)
    code = """if True:
        from rotor import mean_square_momentum as f
        print(f(1.0), f.stats.cache_misses.total(), f.stats.cache_hits.total())"""
    runs = [run_python(code, PYTHONPATH=str(tmp_path)) for _ in range(2)]
    assert [run.stdout.split() for run in runs] == [[expected, "1", "0"], [expected, "0", "1"]]
    assert [run.stderr for run in runs] == ["", ""]


@pytest.fixture
def silu(tmp_path):
    pytest.importorskip("cupy")
    return runpy.run_path(shutil.copy(EXAMPLES / "with_cupy" / "silu.py", tmp_path))


def silu_cases():
    (x,) = samples.mixed("sigmoid", FLOAT32, 3000, np.random.default_rng(0))
    x = np.concatenate([x, np.arange(-110, -80.0)])  # subnormal results
    sigmoid = functions.rounded("sigmoid", FLOAT32, x)
    return FLOAT32.array(x), functions.rounded("multiply", FLOAT32, x, sigmoid)


def test_cupy_compiles_the_kernel_to_instructions_that_no_option_changes(silu, monkeypatch):
    from cupy.cuda import compiler

    # This one step asks the driver.
    monkeypatch.setattr(
        compiler, "_get_arch_for_options_for_nvrtc", lambda arch: (f"-arch=compute_{arch}", "ptx")
    )

    def faults(source):
        options = (*silu["KERNEL"].options, "-ftz=true")  # as CuPy does on the way to a device
        ptx = compiler.compile_using_nvrtc(source, options, arch="80")[0].decode()
        assert ".entry silu" in ptx
        return ptx_faults(ptx)

    assert not faults(silu["SOURCE"])
    assert faults(re.sub(r"sb_multiply_f32\((.+?),", r"(\1 *", silu["SOURCE"])) == ["mul.ftz.f32"]


def test_the_cupy_kernel_gives_the_oracles_results(cupy, silu):
    x, expected = silu_cases()
    assert_bits(silu["silu"](cupy.asarray(x)).get(), expected, FLOAT32)


def test_the_nvrtc_options_change_with_any_header(tmp_path, monkeypatch):
    for folder in ("include", "kernels"):
        shutil.copytree(_resources.installed(folder), tmp_path / folder)
    monkeypatch.setattr(kernel_cache, "installed", tmp_path.joinpath)
    monkeypatch.setattr(kernel_cache, "source_digest", kernel_cache.source_digest.__wrapped__)
    before = sb.get_nvrtc_options()
    assert sb.get_nvrtc_options() == before
    with (tmp_path / "include" / "samebits" / "tables" / "exp.h").open("a") as header:
        header.write("\n")
    assert sb.get_nvrtc_options() != before


def test_importing_needs_only_numpy_and_the_standard_library():
    code = """if True:
        import sys, numpy
        before = set(sys.modules)
        from samebits import *
        print(*set(sys.modules) - before)"""
    packages = {name.partition(".")[0] for name in run_python(code).stdout.split()}
    assert packages - sys.stdlib_module_names - {"numpy"} == {"samebits"}
