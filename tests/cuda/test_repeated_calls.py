"""A call that reuses the launches of an earlier one gives what it would have given alone."""

import functools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import samebits as sb
from mock_gpu import machine
from on_device import LAYOUTS, assert_as_on_the_cpu, assert_same, upload
from samebits._cuda import calls, routines
from samebits._cuda.launches import softmax


@pytest.fixture
def prepared(monkeypatch):
    """The calls that a routine was made for."""
    seen, prepare = [], routines.for_result
    monkeypatch.setattr(
        routines, "for_result", lambda gpu, call: seen.append(call) or prepare(gpu, call)
    )
    return seen


def normal(seed, shape=(6, 700), dtype=np.float64):
    return np.random.default_rng(seed).normal(size=shape).astype(dtype)


@pytest.mark.parametrize("layout", ["c", "reversed"])
@pytest.mark.parametrize(
    "function",
    [
        sb.exp,
        sb.sum,
        *(
            pytest.param(functools.partial(function, axis=1), marks=pytest.mark.slow)
            for function in (sb.var, sb.cumsum, sb.softmax, sb.logsumexp)
        ),
        pytest.param(lambda x: sb.matmul(x, x.T), marks=pytest.mark.slow),
    ],
)
def test_other_arrays_of_the_same_form(cupy, prepared, function, layout):
    arrays = [normal(seed) for seed in range(3)]
    sent = [upload(cupy, x, layout) for x in arrays]
    for obtained, x in zip(list(map(function, sent)), arrays, strict=True):
        assert_same(obtained, function(x))
    assert len(prepared) == 1


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_other_scalars(cupy, dtype):
    x = normal(0, 9, dtype)
    sent, out = upload(cupy, x), upload(cupy, np.ones_like(x))
    numbers = (0.1, -0.0, -np.inf, 3, True, 2**53 + 2**29 + 1)
    for scalar in (*numbers, np.float16(0.1), np.float32(-0.1), np.float64(0.1), np.int8(-3)):
        assert_same(sb.add(sent, scalar), sb.add(x, scalar))
        assert_same(sb.add(scalar, sent), sb.add(scalar, x))
    for where in (False, np.False_, np.True_):
        assert_same(sb.add(sent, 1, out, where=where), sb.add(x, 1, np.ones_like(x), where=where))


def test_what_tells_forms_apart(cupy):
    x = normal(0, (8, 8))
    x[0, 0] = np.nan
    variants = [{}, {"axis": 0}, {"axis": 1}, {"axis": ()}, {"keepdims": True}]
    for options in (*variants, {"dtype": np.float32}, {"where": x > 0}):
        for function in (sb.sum, sb.nansum, sb.mean):
            assert_as_on_the_cpu(cupy, function, x, **options)
    for layout in LAYOUTS:
        assert_as_on_the_cpu(cupy, sb.sum, x, layout=layout, axis=0)
    assert_as_on_the_cpu(cupy, sb.sum, np.arange(64).reshape(8, 8))
    with pytest.raises(TypeError):
        sb.sum(upload(cupy, x), axis=1.0)


@pytest.mark.slow
def test_ddof_tells_forms_apart(cupy):
    for ddof in (0, 1, 1 << 58):
        assert_as_on_the_cpu(cupy, sb.var, normal(0, 9), ddof=ddof)


def test_overlap_is_found_in_every_call(cupy):
    expected = np.arange(3000.0)
    x = upload(cupy, expected)
    for start in (2000, 0, 1, 2000, 1):
        for array in (x, expected):
            sb.add(array[:1000], 1, out=array[start : start + 1000])
        assert_same(x, expected)


@pytest.mark.slow
@pytest.mark.parametrize("function", [sb.cumsum, sb.softmax])
def test_in_place_is_another_form(cupy, function):
    x, where = normal(0, 900), np.arange(900) % 7 > 0
    for in_place in (False, True, False):
        sent = upload(cupy, x)
        out = sent if in_place else upload(cupy, np.ones_like(x))
        assert_same(function(sent, out=out, where=upload(cupy, where)), function(x, where=where))


def test_wide_integers_are_found_in_every_call(cupy):
    for first in (1, 2**53 + 1, 1):
        assert sb.sum(upload(cupy, np.array([first, 1]))).get() == first + 1
    sb.exp(upload(cupy, np.array([1, 1])))
    with pytest.raises(ValueError, match="float64 cannot hold"):
        sb.exp(upload(cupy, np.array([2**53 + 1, 1])))


def test_the_least_recent_form_is_forgotten(mock, prepared, monkeypatch):
    monkeypatch.setattr(calls, "_MOST_ROUTINES", 2)
    for length in (1, 2, 1, 3, 1, 2):
        sb.exp(upload(mock, np.ones(length)))
    assert [call.inputs[0].size for call in prepared] == [1, 2, 3, 2]


def test_a_call_amid_the_launches_of_another(mock, monkeypatch):
    x, y = (upload(mock, np.full(3000, value)) for value in (1.0, 2.0))
    sb.sum(x)
    totals = []

    class Interrupting(list):
        def append(self, launch):
            monkeypatch.setattr(machine, "launches", [])
            with ThreadPoolExecutor() as pool:
                totals.append(pool.submit(sb.sum, y).result())

    monkeypatch.setattr(machine, "launches", Interrupting())
    totals.append(sb.sum(x))
    assert [total.get() for total in totals] == [6000, 3000]


@pytest.mark.slow
def test_passes_share_their_scratch_memory(mock, monkeypatch):
    x, sizes, alloc = upload(mock, normal(0, (1, 20_000))), [], mock.cuda.alloc
    monkeypatch.setattr(mock.cuda, "alloc", lambda size: sizes.append(size) or alloc(size))
    sb.logsumexp(x)
    monkeypatch.setattr(softmax, "LONG_PASSES", 1)
    most, sizes[:] = max(sizes), []
    sb.logsumexp(x, axis=1)
    assert max(sizes) == most
