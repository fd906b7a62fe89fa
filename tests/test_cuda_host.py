"""The host's side of the CUDA back end: devices, streams, launches and errors."""

import numpy as np
import pytest

import samebits as sb


def test_host_and_device_do_not_mix(cupy):
    with pytest.raises(ValueError, match="a is on cuda:0, b is on cpu"):
        sb.dot(cupy.asarray(np.ones(2)), np.ones(2))


def test_work_goes_to_the_arrays_device(fake):
    with fake.cuda.Device(1):
        x = fake.asarray(np.ones(1000))
    fake.launches.clear()
    assert sb.sum(sb.add(x, 1)).device.id == 1
    assert {device for _, device in fake.launches} == {1}
    with pytest.raises(ValueError, match="x1 is on cuda:1, x2 is on cuda:0"):
        sb.add(x, fake.asarray(np.ones(1000)))
