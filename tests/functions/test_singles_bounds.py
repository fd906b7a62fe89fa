"""The error bounds of the singles path, on a sample. `make exhaustive` takes every input."""

import numpy as np
import pytest

import singles_probe
from conformance import samples
from conformance.formats import FLOAT32

pytest.importorskip("scipy.special")
pytestmark = pytest.mark.slow

COUNT = 1 << 18
STRIDE = 1021  # a prime, so that the sample meets every pattern of low bits

each_function = pytest.mark.parametrize("name", singles_probe.ARITIES)


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    return singles_probe.Probe(tmp_path_factory.mktemp("singles"))


def ordinary(name):
    return [*map(np.float32, samples.ordinary(name, FLOAT32, COUNT, np.random.default_rng(0)))]


@pytest.mark.parametrize("path", singles_probe.SWEPT.values())
def test_over_all_bit_patterns(probe, path):
    worst = probe.sweep(path, STRIDE)
    assert 0.5 < worst.share < 1, worst


@each_function
def test_ordinary_arguments_are_nearly_all_decided(probe, name):
    assert probe.worst(name, ordinary(name)).share < 1
    assert probe.decided(name, ordinary(name)) > 0.975 * COUNT


def any_floats(rng):
    return rng.integers(0, 1 << 32, COUNT, np.uint32).view(np.float32)


def test_pow_over_its_whole_range(probe):
    rng = np.random.default_rng(0)
    near_one = 1 + np.ldexp(rng.normal(size=COUNT), rng.integers(-24, -2, COUNT))
    for x in (np.abs(any_floats(rng)), np.float32(near_one), np.float32(rng.uniform(0, 4, COUNT))):
        with np.errstate(all="ignore"):
            y = np.float32(rng.uniform(-110, 95, COUNT) / np.log(x.astype(float)))
        assert 0.2 < probe.worst("pow", [x, y]).share < 1
        assert probe.worst("pow", [x, any_floats(rng)]).share < 1


def test_atan2_over_its_whole_range(probe):
    rng = np.random.default_rng(0)
    y = any_floats(rng)
    with np.errstate(all="ignore"):
        alike = np.float32(y * np.ldexp(rng.normal(size=COUNT), rng.integers(-6, 7, COUNT)))
    for x in (alike, -y, any_floats(rng)):
        assert probe.worst("atan2", [y, x]).share < 1


@each_function
def test_the_probe_sees_an_error_of_a_thirtieth_of_a_last_place(probe, name, monkeypatch):
    truth = singles_probe.truth
    monkeypatch.setattr(singles_probe, "truth", lambda *given: truth(*given) * (1 + 2.0**-28))
    assert probe.worst(name, ordinary(name)).share > 1
