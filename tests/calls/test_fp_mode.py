"""The caller's rounding mode and flush-to-zero state change no result, and stay as they were."""

import functools

import numpy as np
import pytest

import samebits as sb
from conformance.formats import FLOAT32, FLOAT64
from fp_modes import MODES, disturbed
from samebits import _cpu
from samebits._resources import installed
from samebits._tools.conformance import runner, vectors
from support import assert_bits, every_reduction, run_python


@pytest.mark.parametrize("mode", MODES)
def test_the_mode_changes_numpy(control, mode):
    x, y = np.array([1.0, 1.0, 5e-324]), np.array([2.0**-60, -(2.0**-60), 5e-324])
    usual = (x + y).tobytes()
    with disturbed(control, mode):
        assert (x + y).tobytes() != usual


@pytest.mark.slow_but("*and flush")
@pytest.mark.parametrize("mode", MODES)
def test_conformance_on_the_caller_and_on_workers(control, mode, isa):
    cases = vectors.load(installed("vectors")).cases
    with _cpu.configured(isa, 3), disturbed(control, mode):
        run = runner.run(mode, cases, functools.partial(runner.obtain, device=_cpu.CPU))
    assert not run.failures


@pytest.mark.parametrize("mode", MODES)
def test_conversions_and_threaded_functions(control, mode):
    tiny, third, small = np.full(1_200_000, 3, np.uint32).view(np.float32), 1 / 3, 2.0**-149
    integers = np.array([2**53 + 1, 2**53 + 3, -(2**53) - 1])
    with _cpu.configured(_cpu.current_isa(), 3), disturbed(control, mode):
        widened = sb.add(tiny, 0, dtype=float)
        scalars = [sb.astype(scalar, np.float32) for scalar in (third, small)]
        converted = sb.astype(integers, float)
        total, listed = sb.sum(integers), sb.sum([*integers.tolist(), -(2.0**53)])
        distance = sb.ulp_distance(tiny[:1], np.float32(0))
    assert_bits(widened, np.full(len(tiny), 3 * small), FLOAT64)
    assert_bits(scalars, [float.fromhex("0x1.555556p-2"), small], FLOAT32)
    assert_bits(converted, [2.0**53, 2.0**53 + 4, -(2.0**53)], FLOAT64)
    assert_bits([total, listed], [2.0**53 + 4, 3], FLOAT64)
    assert distance == 3


@pytest.mark.parametrize("mode", MODES)
def test_a_call_restores_the_mode_and_raises_no_flag(control, mode):
    x = np.array([-1.0, 0.0, 1e308, 0.1, 1e308])
    with disturbed(control, mode):
        before = control.get_state(), control.raised_flags()
        sb.log(x), sb.exp(x), sb.sum(x), sb.sum(x, method="fixed")
        assert (control.get_state(), control.raised_flags()) == before


def test_importing_leaves_the_mode_alone(control):
    flags = 0x3F  # x86 keeps them in the same register
    code = f"""if True:
        import ctypes
        control = ctypes.CDLL({control._name!r})
        for mode in (0, 0), (1, 1):
            control.disturb(*mode)
            before = control.get_state() | {flags}
            import samebits
            samebits.exp(1.0)
            print(before == control.get_state() | {flags})"""
    assert run_python(code).stdout.split() == ["True", "True"]


@pytest.mark.parametrize("mode", MODES)
def test_every_reduction(control, mode, format, isa):
    rng = np.random.default_rng(0)
    bins = rng.integers(0, 5, 300)
    for exponent in (0, format.min_exponent - 2):
        x = format.array(np.ldexp(rng.normal(size=(300, 11)), exponent))
        usual = every_reduction(x, bins)
        with disturbed(control, mode):
            obtained = every_reduction(x, bins)
        assert obtained == usual
