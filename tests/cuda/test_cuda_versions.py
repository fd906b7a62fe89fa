"""What a user is told whose libraries do not suit the card or the driver."""

import pytest

from samebits import _cuda
from samebits._cuda import nvrtc

INSUFFICIENT_DRIVER = 35


@pytest.fixture
def driver_for_cuda_12(mock, monkeypatch):
    monkeypatch.setattr(mock.cuda.runtime, "driverGetVersion", lambda: 12080)
    return mock.cuda.runtime


def test_cupy_is_too_new_for_the_driver(driver_for_cuda_12, monkeypatch):
    def fail():
        raise driver_for_cuda_12.CUDARuntimeError(INSUFFICIENT_DRIVER)

    monkeypatch.setattr(driver_for_cuda_12, "getDeviceCount", fail)
    advice = r"CuPy is for CUDA 13, but the NVIDIA driver is for CUDA 12\.8: .*580.*\[cuda12\]"
    with pytest.raises(_cuda.UnavailableError, match=advice):
        _cuda.open_device(0)


def test_nvrtc_is_too_new_for_the_driver(driver_for_cuda_12):
    with pytest.raises(_cuda.UnavailableError, match=r"NVRTC is for CUDA 13, .*\[cuda12\]"):
        _cuda.open_device(0)


def test_nvrtc_is_too_new_for_the_card():
    pytest.importorskip("cuda.bindings.nvrtc")
    with pytest.raises(_cuda.UnavailableError, match=r"sm_70, which NVRTC 13 .*\[cuda12\]"):
        nvrtc.target_for(70)


def test_the_bindings_find_no_nvrtc_of_their_version(monkeypatch):
    def fail():
        raise RuntimeError("failure finding libnvrtc.so")

    monkeypatch.setattr(pytest.importorskip("cuda.bindings.nvrtc"), "nvrtcVersion", fail)
    with pytest.raises(_cuda.UnavailableError, match=r"cuda-bindings 13\.\S+ finds no NVRTC 13: "):
        nvrtc.target_for(90)
