"""Neither layout nor the number of threads changes a bit."""

import functools
import tracemalloc

import numpy as np
import pytest

import samebits as sb
from conformance import samples
from conformance.catalogue import CATALOGUE, arity
from conformance.formats import BFLOAT16, FLOAT32, FLOAT64
from conformance.oracle import functions
from conformance.reduction_vectors import ORACLES, PAIRED
from samebits import _cpu
from samebits._tools.conformance.runner import OPERATIONS
from support import LAYOUTS, assert_bits, each_isa, every_reduction, terms_of

pytestmark = pytest.mark.xdist_group("layouts")

SMALL = (7, 11, 131)
LARGE = (811, 1319)  # several chunks of work, the last one short


@functools.cache
def data(format, shape):
    rng = np.random.default_rng(0)
    return format.near(np.ldexp(rng.normal(size=(2, *shape)), rng.integers(-8, 2, (2, *shape))))


@functools.cache
def expected_sine(format, shape):
    return functions.rounded("sin", format, data(format, shape)[0].ravel()).reshape(shape)


@functools.cache
def expected_reduction(name, format, shape):
    return ORACLES[name](*map(terms_of, data(format, shape)[: 1 + (name in PAIRED)]), format)


def reduce(name, x, y):
    return OPERATIONS[name](x.reshape(-1), y.reshape(-1)) if name in PAIRED else OPERATIONS[name](x)


def layouts(format):
    # ml_dtypes has no byte-swapped bfloat16.
    return [f for name, f in LAYOUTS.items() if (name, format) != ("swapped", BFLOAT16)]


def test_elementwise_layouts(format, isa):
    x, expected = format.array(data(format, SMALL)[0]), expected_sine(format, SMALL)
    for layout in layouts(format):
        assert_bits(sb.sin(layout(x)), expected, format)
        for out_layout in layouts(format):
            out = out_layout(np.zeros_like(x))
            assert sb.sin(layout(x), out=out) is out
            assert_bits(out.astype(format.dtype), expected, format)


@pytest.mark.parametrize("name", ORACLES)
def test_reduction_layouts(name, format, isa):
    x, y = format.array(data(format, SMALL))
    expected = expected_reduction(name, format, SMALL)
    for layout in layouts(format):
        if name in PAIRED:
            obtained = OPERATIONS[name](layout(x.ravel()), LAYOUTS["reversed"](y.ravel()))
        else:
            obtained = OPERATIONS[name](layout(x.ravel() if name in ("norm-1", "norm-inf") else x))
        assert_bits(obtained, expected, format)


@pytest.mark.parametrize("name", ["sum", "fixed-sum", "norm-2"])
@pytest.mark.parametrize("index", [np.s_[:1], np.s_[:, :1], np.s_[..., :1], np.s_[:1, :1, :1]])
def test_broadcast_views(name, index, format):
    x = np.broadcast_to(format.array(data(format, SMALL)[0])[index], SMALL)
    assert_bits(OPERATIONS[name](x), ORACLES[name](terms_of(x), format), format)
    assert_bits(sb.sin(x), np.broadcast_to(expected_sine(format, SMALL)[index], SMALL), format)


@pytest.mark.parametrize("name", [name for name in CATALOGUE if arity(name) > 1] + ["tanh"])
def test_one_value_for_any_argument(name, format):
    """The special values send some vectors from the quick loops to the general one."""
    rng = np.random.default_rng(0)
    arguments = np.array(samples.ordinary(name, format, 1009, rng))
    arguments[:, [70, 300, 301, 1000]] = 0, np.inf, np.nan, -1
    for place in range(arity(name)):
        values = arguments.copy()
        values[place] = values[place, 0]
        expected = np.tile(functions.rounded(name, format, *values), 3)
        for length in (3, 8, 24, 100, len(expected)):
            arrays = list(format.array(np.tile(values, 3)[:, :length]))
            arrays[place] = np.broadcast_to(arrays[place][0], length)
            for _ in each_isa():
                assert_bits(getattr(sb, name)(*arrays), expected[:length], format)


@pytest.mark.slow_but("*-float64-*")
@pytest.mark.parametrize("threads", [1, 2, 7])
@pytest.mark.parametrize("wide", [FLOAT64, FLOAT32], ids=str)
def test_threads(wide, threads, isa):
    x, y = wide.array(data(wide, LARGE))
    with _cpu.configured(isa, threads):
        for layout in (np.copy, np.asfortranarray):
            assert_bits(sb.sin(layout(x)), expected_sine(wide, LARGE), wide)
            for name in ("sum", "fixed-sum", "norm-2", "dot", "fixed-vecdot"):
                assert_bits(reduce(name, layout(x), y), expected_reduction(name, wide, LARGE), wide)


@pytest.mark.parametrize("threads", [2, 7])
@pytest.mark.parametrize("method", ["exact", "fixed"])
@pytest.mark.parametrize("shape", [(30_001, 70), (2, 1_100_000)])
def test_threads_over_many_outputs(shape, method, threads):
    x = np.random.default_rng(0).integers(1, 1000, shape)
    with _cpu.configured(_cpu.current_isa(), threads):
        assert_bits(sb.sum(x, axis=1, method=method), x.sum(axis=1), FLOAT64)


def test_broadcasting_and_where():
    x, y, where = np.arange(3.0)[:, None], np.arange(4.0), np.array([True, False, True, True])
    out = np.full((2, 3, 4), -1.0)
    sb.fma(x, y, 0.5, out=(out,), where=where)
    assert_bits(out, np.broadcast_to(np.where(where, x * y + 0.5, -1), out.shape), FLOAT64)
    assert_bits(sb.add(x, 1, where=where), np.where(where, x + 1, 0), FLOAT64)
    assert sb.exp(np.empty((0, 3))).shape == (0, 3)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (np.s_[:], np.s_[:]),
        (np.s_[:-1], np.s_[1:]),
        (np.s_[1:], np.s_[:-1]),
        (np.s_[::-1], np.s_[:]),
        (np.s_[:1], np.s_[:]),
        (np.s_[:300_000], np.s_[::2]),
    ],
)
def test_out_may_overlap_an_input(source, target):
    x = np.arange(1.0, 600_001)
    expected = x.copy()
    expected[target] = 3 * x[source]
    sb.multiply(x[source], 3, out=x[target])
    assert_bits(x, expected, FLOAT64)

    squares = np.arange(1.0, 600_001) ** 2
    expected = squares.copy()
    expected[target] = np.arange(1.0, 600_001)[source]
    sb.sqrt(squares[source], out=squares[target])
    assert_bits(squares, expected, FLOAT64)


def test_the_result_is_laid_out_as_the_input_is():
    x = np.ones((3, 4, 5)).transpose(2, 0, 1)
    assert sb.exp(x).strides == x.strides


def test_a_reduction_copies_no_input():
    x = np.ones((2000, 2000), np.float32)
    tracemalloc.start()
    results = [sb.norm(x.T), sb.sum(x[::-1, ::2]), sb.sum(x.T, dtype=float, method="fixed")]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert results == [2000, 2e6, 4e6]
    assert peak < x.nbytes / 100


def test_every_reduction_of_a_mapped_file(tmp_path):
    x = data(FLOAT32, SMALL)[0].reshape(-1, SMALL[0]).astype(np.float32)
    bins = np.arange(len(x)) % 7
    np.save(tmp_path / "x.npy", np.asfortranarray(x))
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    assert every_reduction(mapped, bins) == every_reduction(x, bins)
