"""NVRTC's targets, and the cache of what it compiles. This needs no GPU."""

import pytest

from samebits import _kernel_cache, _nvrtc


@pytest.fixture
def small(tmp_path):
    pytest.importorskip("cuda.bindings.nvrtc")
    path = tmp_path / "small.cu"
    path.write_text('extern "C" __global__ void store(int *x) { *x = VALUE; }')
    return _nvrtc.Source.of(str(path), {"VALUE": 1})


def test_targets(small):
    assert _nvrtc.target_for(90) == "sm_90"
    assert _nvrtc.target_for(990).startswith("compute_1")
    with pytest.raises(_nvrtc.UnavailableError, match="sm_35"):
        _nvrtc.target_for(35)


def test_the_cache_reuses_an_entry_and_replaces_a_damaged_one(small, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    path = _kernel_cache.binary(small, "sm_90")
    content, inode = path.read_bytes(), path.stat().st_ino
    assert _kernel_cache.binary(small, "sm_90").stat().st_ino == inode
    assert _kernel_cache.binary(small, "sm_80") != path
    path.write_bytes(content[:-1])
    assert _kernel_cache.binary(small, "sm_90").read_bytes() == content


def test_the_cache_does_without_a_home(small, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    assert _kernel_cache.binary(small, "sm_90").read_bytes().startswith(b"\x7fELF")
