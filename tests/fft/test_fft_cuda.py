"""A GPU gives the CPU's bits, and leaves it only what four words cannot decide."""

import itertools

import numpy as np
import pytest

import samebits as sb
from complex_values import PART_FORMATS, assert_parts
from conformance import signals
from conformance.formats import FLOAT64
from mock_gpu import machine
from spectra import NAMES, NORMS, call, signal

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("fft-cuda")]


@pytest.mark.parametrize("format", PART_FORMATS, ids=str)
@pytest.mark.parametrize("name", NAMES)
def test_a_batch_of_every_kind(gpu, name, format):
    shapes = [(1,), (12,), (26,), (17,), (96,), (6, 20), (19, 3), (2, 3, 17)]
    for shape, norm in zip(shapes, itertools.cycle(NORMS)):
        x = np.stack([signal(kind, shape, format) for kind in [*signals.KINDS, "noise", "noise"]])
        x[-1], x[-2].flat[0] = -0.0, np.inf
        x = x.real.copy() if name == "rfft" else x
        y = call(name, gpu.from_host(x), shape, norm)
        assert_parts(y.get(), call(name, x, shape, norm), format)


def test_axes_padding_dtypes_and_out(gpu, launch_shape):
    x = np.arange(4 * 50 * 6, dtype=np.int16).reshape(4, 50, 6) % 37
    out = gpu.xp.empty((3, 41, 6), np.complex128)[::-1]
    assert sb.fft.rfftn(gpu.from_host(x), (3, 80), (0, 1), out=out) is out
    assert_parts(out.get(), sb.fft.rfftn(x, (3, 80), (0, 1)), FLOAT64)
    assert_parts(sb.fft.ifft(gpu.from_host(x), axis=1).get(), sb.fft.ifft(x, axis=1), FLOAT64)
    assert sb.fft.fft(gpu.xp.empty((0, 3))).shape == (0, 3)


@pytest.mark.parametrize("kind", ["noise", "smooth", "constant", "periodic", "ties"])
def test_everyday_signals_stay_on_the_device(mock, kind):
    x = mock.asarray(signal(kind, (600,), FLOAT64))
    sb.fft.fft(x)
    assert 0 < max(machine.downloads) <= 4


def test_scipys_back_end_takes_device_arrays(gpu):
    fft = pytest.importorskip("scipy.fft")
    x = signal("noise", (5, 6), FLOAT64).real.copy()
    with fft.set_backend(sb.fft):
        for function in (fft.dctn, fft.idstn, fft.ihfft):
            y = function(gpu.from_host(x), norm="ortho")
            assert_parts(y.get(), function(x, norm="ortho"), FLOAT64)
