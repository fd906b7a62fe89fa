"""The host's side of the CUDA back end: devices, streams, launches and errors."""

import re
import sys

import numpy as np
import pytest

import samebits as sb
from mock_gpu import machine
from samebits import _cuda
from samebits._cuda import nvrtc
from support import run_python


def test_host_and_device_do_not_mix(cupy):
    with pytest.raises(ValueError, match="a is on cuda:0, b is on cpu"):
        sb.dot(cupy.asarray(np.ones(2)), np.ones(2))


def test_work_goes_to_the_arrays_device_and_its_current_stream(mock):
    with mock.cuda.Device(1):
        stream = mock.cuda.Stream().use()
        x = mock.asarray(np.ones(1000))
    try:
        assert sb.sum(sb.add(x, 1)).device.id == 1
    finally:
        with mock.cuda.Device(1):
            mock.cuda.Stream.null.use()
    assert {(launch.device, launch.stream) for launch in machine.launches} == {(1, stream.ptr)}
    assert mock.cuda.Device().id == 0
    with pytest.raises(ValueError, match="x1 is on cuda:1, x2 is on cuda:0"):
        sb.add(x, mock.asarray(np.ones(1000)))


def test_a_chain_of_calls_on_a_stream(cupy):
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.asarray(np.arange(20_000.0))
        for _ in range(10):
            x = sb.add(x, 1)
        assert sb.sum(x).get() == sum(range(10, 20_010))


def test_data_stays_on_the_device(mock):
    x = mock.asarray(np.array([1e300, 1, -1e300] * 1000))
    total = sb.sum(sb.multiply(x, 2))
    assert not machine.downloads
    assert total.get() == 2000


@pytest.mark.parametrize("zero", [-0.0, np.float32(-0.0)])
def test_a_scalar_keeps_the_sign_of_its_zero(cupy, zero):
    x = cupy.asarray(np.ones(2, np.float32))
    assert sb.multiply(x, zero).get().view(np.uint32).tolist() == [1 << 31] * 2


@pytest.mark.parametrize("row", [0, 1])
def test_out_may_overlap_the_terms(gpu, row):
    matrix = gpu.xp.asarray(np.arange(6.0).reshape(2, 3))
    out = matrix[row]
    with pytest.raises(ValueError, match=r"out has shape \(3,\), but the result has shape \(\)"):
        sb.sum(matrix, out=out)
    assert sb.sum(matrix[:, ::-1], axis=0, out=out) is out
    assert out.get().tolist() == [7, 5, 3]
    assert matrix[1 - row].get().tolist() == [[3, 4, 5], [0, 1, 2]][row]


def test_an_index_beside_an_empty_one(cupy):
    none, beyond = np.zeros(0, int), np.array([9])
    for send in (np.asarray, cupy.asarray):
        a = send(np.zeros((2, 2)))
        sb.add_at(a, (send(none), send(beyond)), 1.0)
        with pytest.raises(IndexError, match="9"):
            sb.add_at(a, (send(none), send(beyond).reshape(())), 1.0)
        with pytest.raises(IndexError, match="9"):
            sb.add_at(a[:, :0], send(beyond), 1.0)


def test_facts(gpu):
    facts = gpu.facts()
    assert list(facts) == ["gpu", "uuid", "driver", "cupy", "compiler", "flags", "target"]
    assert re.fullmatch(r"GPU-[0-9a-f?]{8}(-[0-9a-f?]{4}){3}-[0-9a-f?]{12}", facts["uuid"])
    assert re.fullmatch(r"NVRTC \d+\.\d+\.\d+", facts["compiler"])


def test_the_facts_tell_of_a_card_newer_than_nvrtc(mock, monkeypatch):
    assert _cuda.open_device(0).facts()["target"] == "sm_90"
    monkeypatch.setattr(machine, "plugged_in", (90, 990))
    assert re.match(r"compute_1\d\d \(PTX.* newer", _cuda.open_device(1).facts()["target"])


def test_a_launch_shape_lasts_for_its_block(gpu):
    default = gpu.shape
    assert gpu.launch_shapes()[0] == "default"
    with pytest.raises(ZeroDivisionError), gpu.launched_as("one warp"):
        1 / (gpu.shape.resident_threads - 32)
    assert gpu.shape == default


@pytest.mark.parametrize(
    ("status", "advice"), [(35, "no NVIDIA driver works .*: install one"), (100, "finds no GPU")]
)
def test_a_missing_driver_or_gpu(mock, monkeypatch, status, advice):
    def fail():
        raise mock.cuda.runtime.CUDARuntimeError(status)

    monkeypatch.setattr(mock.cuda.runtime, "getDeviceCount", fail)
    with pytest.raises(_cuda.UnavailableError, match=advice):
        _cuda.open_device(0)


def test_a_missing_nvrtc(mock, monkeypatch):
    monkeypatch.setitem(sys.modules, "cuda.bindings", None)
    with pytest.raises(_cuda.UnavailableError, match=re.escape(f"missing: {nvrtc.INSTALL}")):
        sb.exp(mock.asarray(np.ones(2)))


def test_a_missing_cupy():
    code = """if True:
        import sys
        from samebits._tools import cli
        sys.modules["cupy"] = None
        sys.exit(cli.main(["conform", "--device", "cuda"]))"""
    done = run_python(code, check=False)
    assert done.returncode == 3
    assert done.stderr == f"samebits: could not run: CuPy is missing: {nvrtc.INSTALL}\n"
