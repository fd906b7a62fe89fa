"""Every way of sharing out the work on a GPU gives the bits of the CPU, which the other tests hold
to the oracle. These need no MPFR, so they all run on a bare GPU machine."""

import functools
import math

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as shapes

import samebits as sb
from mock_gpu import machine
from on_device import LAYOUTS, assert_as_on_the_cpu, assert_same, upload
from samebits._cuda.launches import bins, softmax
from samebits._resources import installed
from samebits._tools.conformance import vectors
from samebits._tools.conformance.lists import bits_of

pytestmark = pytest.mark.slow

FLOATS = (np.float64, np.float32, np.float16, ml_dtypes.bfloat16)
DTYPES = (*FLOATS, np.int8, np.uint16, np.int32, np.int64, np.uint64, np.bool_)
FIXED_SUM = functools.partial(sb.sum, method="fixed")
ALONG_AXES = (
    *(sb.sum, sb.nansum, sb.mean, sb.nanmean, sb.var, sb.nanstd, sb.norm, sb.prod, FIXED_SUM),
    *(sb.logsumexp, sb.softmax, sb.log_softmax),
)

layouts = st.sampled_from(LAYOUTS)
generators = st.integers(0, 2**32).map(np.random.default_rng)


def _values(rng, shape, dtype, integer_bits=53):
    """By default there is no integer that float64 cannot hold."""
    if dtype not in FLOATS:
        words = rng.integers(0, 2**64, shape, np.uint64)
        bits = np.asarray(words).view(np.int64 if dtype is np.int64 else np.uint64)
        bits = bits >> int(rng.choice([64 - integer_bits, 60]))
        return np.asarray(bits % 2 if dtype is np.bool_ else bits).astype(dtype)
    x = rng.normal(size=shape) * 2.0 ** rng.integers(-rng.choice([0, 10, 400]), 1, shape)
    odd = rng.choice([np.nan, np.inf, -np.inf, -0.0], shape)
    return sb.astype(np.where(rng.random(shape) < rng.choice([0, 0, 0.01]), odd, x), dtype)[...]


def _undecidable(rng, length):
    """A tie, and a hair that no expansion holds beside the three pairs that cancel."""
    large = np.ldexp(rng.uniform(1, 2, 3), [300, 600, 900])
    x = np.zeros(length)
    x[np.sort(rng.permutation(length)[:9])] = [*large, 1, 2.0**-53, 2.0**-300, *-large]
    return x


@settings(max_examples=150)
@given(
    function=st.sampled_from([sb.exp, sb.atan2, sb.fma]),
    shape=shapes.mutually_broadcastable_shapes(num_shapes=4, max_dims=3, min_side=0, max_side=13),
    dtypes=st.lists(st.sampled_from(DTYPES), min_size=3, max_size=3),
    layout=layouts,
    masked=st.booleans(),
    rng=generators,
)
def test_functions(cupy, function, shape, dtypes, layout, masked, rng):
    arity = {sb.exp: 1, sb.atan2: 2, sb.fma: 3}[function]
    arrays = [_values(rng, s, d) for s, d in zip(shape.input_shapes, dtypes[:arity], strict=False)]
    where = np.asarray(rng.random(shape.input_shapes[3]) < 0.6) if masked else True
    assert_as_on_the_cpu(cupy, function, *arrays, layout=layout, where=where)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("to", FLOATS)
def test_conversions_into_any_layout(cupy, layout, to):
    rng = np.random.default_rng(0)
    for dtype in DTYPES:
        x, out = _values(rng, (9, 22), dtype, 64), upload(cupy, np.ones((9, 22), to), layout)
        assert_same(sb.astype(upload(cupy, x), to, out=out), sb.astype(x, to))


@settings(max_examples=250)
@given(
    function=st.sampled_from(ALONG_AXES),
    shape=st.lists(st.sampled_from([0, 1, 2, 3, 8, 21, 130, 700]), max_size=3).filter(
        lambda shape: math.prod(n or 1 for n in shape) < 20_000
    ),
    dtype=st.sampled_from(DTYPES),
    layout=layouts,
    masked=st.booleans(),
    data=st.data(),
    rng=generators,
)
def test_axes_and_masks(cupy, gpu, function, shape, dtype, layout, masked, data, rng):
    options = {"axis": data.draw(shapes.valid_tuple_axes(len(shape)))}
    if masked:
        options["where"] = np.asarray(rng.random(shape[data.draw(st.integers(0, 1)) :]) < 0.7)
    with gpu.launched_as(data.draw(st.sampled_from(gpu.launch_shapes()))):
        assert_as_on_the_cpu(cupy, function, _values(rng, shape, dtype), layout=layout, **options)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_wide_integers(cupy, layout, dtype):
    rng = np.random.default_rng(0)
    x = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (9, 22), dtype)
    for function in (sb.sum, sb.mean, sb.var):
        assert_as_on_the_cpu(cupy, function, x, layout=layout, axis=1, where=x % 3 > 0)
    for function in (sb.exp, sb.cumsum, sb.softmax, lambda x: sb.matmul(x, x.T)):
        assert_as_on_the_cpu(cupy, function, x >> 12 << 12, layout=layout)
        with pytest.raises(ValueError, match="float64 cannot hold"):
            function(upload(cupy, x, layout))
    index = np.arange(22) % 5
    assert_as_on_the_cpu(cupy, sb.bincount, index, x[0] >> 12 << 12, layout=layout)


@pytest.mark.parametrize(("shape", "axis"), [((70_001,), 0), ((9001, 3), 0), ((3, 9001), 1)])
def test_outputs_in_many_parts(cupy, launch_shape, shape, axis):
    x = np.random.default_rng(0).normal(1, 0.01, shape).astype(np.float32)
    for function in (sb.sum, sb.std, sb.min, sb.prod, FIXED_SUM, sb.cumsum, sb.softmax):
        assert_as_on_the_cpu(cupy, function, x, axis=axis)
    for method in ("exact", "fixed"):
        assert_as_on_the_cpu(cupy, sb.vecdot, x, x[::-1], axis=axis, method=method)


@pytest.mark.parametrize("layout", ["c", "fortran"])
@pytest.mark.parametrize(("rows", "length"), [(1, 20_000), (5, 3000), (70, 300), (300, 12)])
@pytest.mark.parametrize("share", [0.1, 1])
def test_the_second_tier_takes_just_the_undecided(cupy, launch_shape, layout, rows, length, share):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, length))
    hard = np.flatnonzero(rng.random(rows) < share)
    for row in (0, *hard):
        x[row] = _undecidable(rng, length)
    on_device = upload(cupy, x, layout)
    assert sb.sum(on_device, axis=1).get()[0] == 1 + 2.0**-52
    for function in (sb.sum, sb.mean, sb.std, sb.cumsum):
        assert_same(function(on_device, axis=1), function(x, axis=1))


@pytest.mark.parametrize(("rows", "length"), [(1, 1500), (50, 3)])
def test_logsumexp_that_cancels(cupy, monkeypatch, rows, length):
    monkeypatch.setattr(softmax, "_BATCH_ROWS", 32)
    x = sb.log_softmax(np.random.default_rng(0).normal(size=(rows, length)), axis=1)
    assert_as_on_the_cpu(cupy, sb.logsumexp, x, axis=1)


@settings(max_examples=80)
@given(
    shape=st.lists(st.sampled_from([0, 1, 3, 37, 600]), max_size=3).filter(
        lambda shape: math.prod(n or 1 for n in shape) < 30_000
    ),
    dtype=st.sampled_from(DTYPES),
    layout=layouts,
    data=st.data(),
    rng=generators,
)
def test_cumsum(cupy, gpu, shape, dtype, layout, data, rng):
    options = {"axis": data.draw(st.sampled_from([None, *range(len(shape))]))}
    if data.draw(st.booleans()):
        options["where"] = np.asarray(rng.random(shape) < 0.7)
    with gpu.launched_as(data.draw(st.sampled_from(gpu.launch_shapes()))):
        assert_as_on_the_cpu(cupy, sb.cumsum, _values(rng, shape, dtype), layout=layout, **options)


@pytest.mark.parametrize("function", [sb.cumsum, sb.softmax, sb.log_softmax])
@pytest.mark.parametrize("masked", [False, True])
def test_in_place(cupy, function, masked):
    x = np.stack([_undecidable(np.random.default_rng(seed), 900) for seed in range(3)])
    on_device, where = upload(cupy, x), np.arange(900) % 7 > 0
    options = {"where": upload(cupy, where)} if masked else {}
    assert function(on_device, axis=1, out=on_device, **options) is on_device
    assert_same(on_device, function(x, axis=1, where=where if masked else True))


@pytest.mark.parametrize("function", [sb.softmax, sb.log_softmax])
def test_softmax_where_exp_needs_its_accurate_path(mock, function):
    cases = vectors.load(installed("vectors")).cases
    hard = [c for c in cases if c.place.startswith("hard/exp.") and c.target.name == "float64"]
    x = np.concatenate([bits_of(c.arguments[0], c.source) for c in hard]).view(np.float64)
    rows = np.stack([x[x < 0], np.zeros_like(x[x < 0])], 1)
    assert len(rows) > 1
    assert_as_on_the_cpu(mock, function, rows, axis=1)


def test_scalars_and_overlap(cupy):
    y = sb.fma(upload(cupy, np.arange(1000, dtype=np.int16)), 2, np.float32(0.5))
    sb.add(y[:-1], 1, out=y[1:])
    assert y.get().tolist() == [0.5, *(2 * n + 1.5 for n in range(999))]
    rows = y[:4].reshape((2, 2))
    sb.sum(rows, axis=1, out=rows[1])
    assert rows.get().tolist() == [[0.5, 1.5], [2, 9]]


@pytest.mark.parametrize("method", ["exact", "fixed"])
@settings(max_examples=30)
@given(
    stack=st.sampled_from([(), (), (2,)]),
    sizes=st.sampled_from(
        [(130, 9, 70), (33, 300, 40), (70, 0, 70), (40, 600, 1), (1, 5000, 1), (3, 4, 3)]
    ),
    dtypes=st.lists(st.sampled_from([*FLOATS, *DTYPES]), min_size=2, max_size=2),
    two_layouts=st.tuples(layouts, layouts),
    data=st.data(),
    rng=generators,
)
def test_matmul(cupy, gpu, method, stack, sizes, dtypes, two_layouts, data, rng):
    a, b = _values(rng, (*stack, *sizes[:2]), dtypes[0]), _values(rng, sizes[1:], dtypes[1])
    if data.draw(st.booleans()):
        a, b = b.T, np.swapaxes(a, -1, -2)
    factors = map(functools.partial(upload, cupy), (a, b), two_layouts)
    with gpu.launched_as(data.draw(st.sampled_from(gpu.launch_shapes()))):
        assert_same(sb.matmul(*factors, method=method), sb.matmul(a, b, method=method))


@pytest.mark.parametrize("dtype", FLOATS[:2])
def test_products_that_tiles_leave_undecided(cupy, dtype):
    rng = np.random.default_rng(0)
    q = np.linalg.qr(rng.normal(size=(300, 40)))[0].astype(dtype)
    assert_as_on_the_cpu(cupy, sb.matmul, q.T, q)
    signs = rng.choice([-1, -0.0, 0, 1], (50, 6)).astype(dtype)
    assert_as_on_the_cpu(cupy, sb.matmul, signs, signs.T)


SUBSCRIPTS = {
    "rows": lambda i, j: i,
    "items": lambda i, j: (i, j),
    "columns": lambda i, j: (slice(1, None, 2), j),
    "mask": lambda i, j: (i[:30] > 0, 2),
    "list": lambda i, j: [3, -27, 3],
}


@pytest.mark.parametrize("subscript", SUBSCRIPTS)
@pytest.mark.parametrize("count", [30, 2000])
@pytest.mark.parametrize("slab_cells", [100, 1 << 20])
def test_add_at(cupy, monkeypatch, subscript, count, slab_cells):
    monkeypatch.setattr(bins, "_SLAB_CELLS", slab_cells)
    rng = np.random.default_rng(0)
    indices = rng.integers(-30, 30, count, np.int16), rng.integers(0, 7, count, np.uint64)
    for dtype, layout in zip(FLOATS, LAYOUTS, strict=False):
        a = _values(rng, (30, 7), dtype)
        values = _values(rng, a[SUBSCRIPTS[subscript](*indices)].shape, np.float64)
        on_device, sent = upload(cupy, a, layout), (upload(cupy, index) for index in indices)
        sb.add_at(on_device, SUBSCRIPTS[subscript](*sent), upload(cupy, values, layout))
        sb.add_at(a, SUBSCRIPTS[subscript](*indices), values)
        assert_same(on_device, a)


def test_add_at_reads_its_values_before_it_writes(cupy, monkeypatch):
    monkeypatch.setattr(bins, "_SLAB_CELLS", 8)
    a = upload(cupy, np.arange(50.0))
    sb.add_at(a, upload(cupy, np.arange(50)[::-1]), a)
    assert a.get().tolist() == [49] * 50


@pytest.mark.parametrize("count", [2, 50, 100_000])
def test_bincount(cupy, launch_shape, count):
    rng = np.random.default_rng(0)
    for dtype in (np.float64, np.float16, np.int64):
        arrays = rng.integers(0, count, 5000), _values(rng, 5000, dtype)
        assert_as_on_the_cpu(cupy, sb.bincount, *arrays, minlength=60)


def test_errors_are_the_cpus(cupy):
    x, i = upload(cupy, np.ones(3)), upload(cupy, np.array([0, 3, -1]))
    with pytest.raises(IndexError, match="i holds 3"):
        sb.add_at(x, i, x)
    with pytest.raises(ValueError, match="holds -1"):
        sb.bincount(i, x)
    with pytest.raises(ValueError, match="weights is on cuda:0, i is on cpu"):
        sb.bincount(np.arange(3), x)
    with pytest.raises(ValueError, match="where leaves none"):
        sb.max(x, where=i > 5)
    assert x.get().tolist() == [1, 1, 1]


def test_only_a_few_integers_leave_the_device(mock):
    x = upload(mock, np.random.default_rng(0).normal(size=(40, 300)))
    for function in (*ALONG_AXES, sb.max, sb.cumsum):
        function(x, axis=1)
    sb.matmul(sb.exp(x), x.T)
    assert not machine.downloads
    sb.add_at(x, mock.arange(40), x)
    assert max(machine.downloads) <= 8


def test_bit_tools(cupy):
    x = np.array([0, 1e-45, np.nan], np.float32)
    assert sb.fingerprint(upload(cupy, x)) == sb.fingerprint(x)
    assert sb.ulp_distance(upload(cupy, x), -0.0).get().tolist() == [1, 2, 2**64 - 1]


@pytest.mark.gpu
@pytest.mark.parametrize("cupy", ["device"], indirect=True)
def test_more_items_than_32_bits_count(cupy):
    count = 2**32 + 5
    x = cupy.broadcast_to(upload(cupy, np.array([1, 2.0**-20], np.float32)), (count, 2))
    assert sb.sum(x, axis=0, dtype=float).get().tolist() == [count, count * 2.0**-20]
    ones = sb.exp(cupy.broadcast_to(upload(cupy, np.float16(0)), (count,)))
    assert sb.sum(ones, dtype=float, method="fixed").get() == count
