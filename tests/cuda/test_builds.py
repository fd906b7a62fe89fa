"""The quicker builds of the kernels serve the calls that they are for, and give the CPU's bits."""

import importlib.metadata
import re

import numpy as np
import pytest

import samebits as sb
from benchmarks import gpu_builds
from kernel_builds import compiled, ptx_file
from mock_gpu import machine
from mock_gpu.errors import KernelError
from on_device import LAYOUTS, assert_as_on_the_cpu, assert_same, upload
from samebits import _cuda
from samebits._cuda import kernel_cache

pytestmark = pytest.mark.slow

UNUSUAL = (np.nan, np.inf, -np.inf, -0.0, -1, -100, 1e-42, 1e30)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("function", [sb.exp, sb.log, sb.sin, sb.cos])
def test_an_unusual_item_in_each_place_of_a_usual_run(cupy, function, layout):
    """In place, so a run that gives up must have written nothing. The last run is short."""
    runs = np.random.default_rng(0).uniform(0.1, 3, (len(UNUSUAL), 5, 4)).astype(np.float32)
    for place in range(4):
        runs[:, place, place] = UNUSUAL
    x = runs.ravel()[:-1]
    on_device = upload(cupy, x, layout)
    assert_same(function(on_device, out=on_device), function(x))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("stretch", [1024, 1020, 1019])
def test_loading_ahead_ends_with_the_contiguous_terms(cupy, launch_shape, dtype, stretch):
    """Each output has several stretches of terms, and NaNs lie between those."""
    x = np.full((3, 2, 1032), np.nan, dtype)
    terms = x[..., :stretch]
    terms[...] = np.random.default_rng(0).normal(size=terms.shape)
    on_device = upload(cupy, x)[..., :stretch]
    for function in (sb.sum, sb.var, sb.max):
        assert_same(function(on_device, axis=(0, 2)), function(terms, axis=(0, 2)))
    assert_same(sb.cumsum(on_device), sb.cumsum(terms))
    whole = terms.ravel()
    for method in ("exact", "fixed"):
        obtained = sb.vecdot(on_device, upload(cupy, terms), method=method)
        assert_same(obtained, sb.vecdot(terms, terms, method=method))
    assert_as_on_the_cpu(cupy, sb.nansum, np.where(whole > 1, np.nan, whole), where=whole > -1)


PREFETCHING_CALLS = {
    "columns": (np.float32, lambda x: sb.sum(x, axis=0)),
    "float64 dot": (np.float64, lambda x: sb.dot(x.ravel(), x.ravel())),
    "float16 rows": (np.float16, lambda x: sb.max(x, axis=1)),
}


@pytest.mark.parametrize("name", PREFETCHING_CALLS)
def test_what_is_not_loaded_ahead_is_prefetched(mock, monkeypatch, tmp_path_factory, name):
    """The mock checks a prefetch's address, so one that is moved far away shows that it ran."""
    dtype, call = PREFETCHING_CALLS[name]
    x = np.random.default_rng(0).normal(size=(67, 256)).astype(dtype)
    assert_same(call(mock.asarray(x)), call(x))

    def misaimed(source, target):
        path = tmp_path_factory.mktemp("ptx") / "changed.ptx"
        ptx = ptx_file(source, target).read_text()
        path.write_text(re.sub(r"(prefetch\S+ \[[^]]+)", rf"\1+{2**30}", ptx))
        return path

    monkeypatch.setattr(kernel_cache, "binary", misaimed)
    _cuda._gpu.cache_clear()
    with pytest.raises(KernelError, match=r"out of bounds.*: prefetch"):
        call(mock.asarray(x))


def test_a_call_compiles_its_builds_together_and_once(mock, monkeypatch):
    batches = []
    monkeypatch.setattr(kernel_cache, "fill", lambda sources, *_: batches.append(set(sources)))
    for length in (5, 6):
        sb.sum(mock.asarray(np.ones(length)))
    assert [{source.file for source in batch} for batch in batches] == [
        {"reduce.cu", "reduce_large.cu"}
    ]


def test_a_call_goes_on_if_no_thread_can_start(mock, monkeypatch):
    def refuse(*_):
        raise RuntimeError("can't create new thread at interpreter shutdown")

    monkeypatch.setattr(kernel_cache, "ThreadPoolExecutor", refuse)
    assert sb.sum(mock.asarray(np.ones(5))).get() == 5
    assert machine.launches


@pytest.mark.parametrize("name", gpu_builds.FIRST_CALLS)
def test_a_first_call_has_little_to_compile(name):
    """NVRTC's time follows the length of the PTX."""
    pytest.importorskip("cuda.bindings.nvrtc")
    builds = gpu_builds.builds_of(*gpu_builds.FIRST_CALLS[name])
    assert 0 < sum(compiled(source, "sm_90").ptx.count(b";") for source in builds) < 11_000


@pytest.mark.parametrize("target", ["sm_90", "sm_120"])
def test_float32_exp_takes_under_60_instructions_an_item(target):
    pytest.importorskip("cuda.bindings.nvrtc")
    if not list(importlib.metadata.distributions(name=gpu_builds.DISASSEMBLER)):
        pytest.skip(f"{gpu_builds.DISASSEMBLER} is not installed")
    assert 30 < gpu_builds.instructions_an_item("exp", target) < 60
