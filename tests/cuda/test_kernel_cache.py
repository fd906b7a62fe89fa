"""NVRTC's targets, and the cache of what it compiles. This needs no GPU."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from samebits._cuda import kernel_cache, nvrtc
from support import run_python

ELF = b"\x7fELF"


@pytest.fixture
def small(tmp_path):
    pytest.importorskip("cuda.bindings.nvrtc")
    path = tmp_path / "small.cu"
    path.write_text('extern "C" __global__ void store(int *x) { *x = VALUE; }')
    return nvrtc.Source.of(str(path), {"VALUE": 1})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "samebits"


def refuse_to_compile(monkeypatch):
    monkeypatch.setattr(nvrtc, "compile_source", lambda *_: pytest.fail("it was compiled again"))


def test_targets(small, folder):
    assert nvrtc.target_for(90) == "sm_90"
    newest = nvrtc.target_for(990)
    assert newest.startswith("compute_1")
    path = kernel_cache.binary(small, newest)
    assert (path.suffix, ".entry store" in path.read_text()) == (".ptx", True)
    with pytest.raises(nvrtc.UnavailableError, match="sm_61, but sm_70 or later"):
        nvrtc.target_for(61)


def test_an_entry_is_reused(small, folder, monkeypatch):
    path = kernel_cache.binary(small, "sm_90")
    refuse_to_compile(monkeypatch)
    assert kernel_cache.binary(small, "sm_90") == path
    assert list(folder.iterdir()) == [path]


def test_the_key_has_the_source_the_options_and_the_compiler(small, folder, monkeypatch):
    paths = [kernel_cache.binary(small, target) for target in ("sm_90", "sm_80")]
    paths.append(kernel_cache.binary(nvrtc.Source.of(small.file, {"VALUE": 2}), "sm_90"))
    for change in (
        lambda: Path(small.file).write_bytes(small.text + b"\n"),
        lambda: monkeypatch.setattr(kernel_cache, "source_digest", lambda: "other headers"),
        lambda: monkeypatch.setattr(nvrtc, "FLAGS", ("--std=c++20",)),
        lambda: monkeypatch.setattr(nvrtc, "version", lambda: "13.0.0"),
    ):
        change()
        paths.append(kernel_cache.binary(small, "sm_90"))
    assert len(set(paths)) == len(paths)


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-1], lambda b: b[:-1] + b"?"])
def test_a_damaged_entry_is_replaced(small, folder, damage):
    path = kernel_cache.binary(small, "sm_90")
    content = path.read_bytes()
    path.write_bytes(damage(content))
    assert kernel_cache.binary(small, "sm_90").read_bytes() == content


def test_a_read_only_home_is_still_read(small, folder, monkeypatch):
    kept, write = kernel_cache.binary(small, "sm_90"), kernel_cache.write_atomically

    def write_elsewhere(path, content):  # permissions would not stop root
        if folder in path.parents:
            raise OSError(errno.EROFS, "read-only file system")
        write(path, content)

    monkeypatch.setattr(kernel_cache, "write_atomically", write_elsewhere)
    fresh = kernel_cache.binary(small, "sm_80")
    assert fresh.read_bytes().startswith(ELF)
    refuse_to_compile(monkeypatch)
    assert [kernel_cache.binary(small, target) for target in ("sm_90", "sm_80")] == [kept, fresh]


def loading(source):
    return f"""if True:
        from samebits._cuda.kernel_cache import binary
        from samebits._cuda.nvrtc import Source
        for target in ("sm_75", "sm_80", "sm_90"):
            path = binary({source!r}, target)
            assert path.read_bytes().startswith({ELF!r})
            print(path)"""


def test_a_process_without_a_cache_leaves_nothing_behind(small):
    paths = run_python(loading(small), XDG_CACHE_HOME=small.file).stdout.split()
    assert len(paths) == 3
    assert not Path(paths[0]).parent.exists()


def test_processes_fill_one_cache_at_once(small, folder):
    command = [sys.executable, "-c", loading(small)]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(4)]
    paths = {path for process in processes for path in process.communicate()[0].split()}
    assert [process.returncode for process in processes] == [0] * 4
    assert paths == set(map(str, folder.iterdir()))


@pytest.mark.parametrize(("cores", "entries"), [(1, 2), (2, 2), (3, 3), (64, 5)])
def test_idle_cores_compile_what_may_be_needed_later(small, folder, monkeypatch, cores, entries):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores))
    sources = [nvrtc.Source.of(small.file, {"VALUE": value}) for value in range(5)]
    kernel_cache.fill(sources[:2], "sm_90", later=sources[2:])
    refuse_to_compile(monkeypatch)
    kernel_cache.fill(sources[:entries], "sm_90", later=sources[entries:])
    assert len(list(folder.iterdir())) == entries


def test_filling_in_threads(small, folder, monkeypatch):
    sources = [nvrtc.Source.of(small.file, {"VALUE": value}) for value in range(6)]
    kernel_cache.fill(sources * 2, "sm_90")
    with pytest.raises(RuntimeError, match=r"(?s)could not compile .*small.cu.*undefined"):
        kernel_cache.fill([nvrtc.Source(small.file)], "sm_90")
    refuse_to_compile(monkeypatch)
    assert len({kernel_cache.binary(source, "sm_90").read_bytes() for source in sources}) == 6
