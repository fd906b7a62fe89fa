"""Means, variances, extremes and products, and every reduction along any axis."""

import math
import tracemalloc
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

import samebits as sb
import strategies
from conformance.edges import special_values
from conformance.formats import BFLOAT16, FLOAT32, FLOAT64, FORMATS, widen
from conformance.oracle import reductions, statistics
from conformance.reduction_vectors import ORACLES, PAIRED
from samebits import _cpu
from samebits._tools.conformance.runner import OPERATIONS
from support import FORMAT_OF, LAYOUTS, assert_bits, assert_interruptible, each_isa, terms_of

STATISTICS = {
    "mean": statistics.mean,
    "var": statistics.var,
    "std": statistics.std,
    "max": statistics.maximum,
    "min": statistics.minimum,
    "prod": statistics.prod,
    "nansum": reductions.exact_sum,
    "nanmean": statistics.mean,
    "nanvar": statistics.var,
    "nanstd": statistics.std,
}
NAMES = [*STATISTICS, *(name for name in ORACLES if name != "dot"), "vecdot"]
EXTREMES = ("max", "min")


def is_paired(name):
    return name in PAIRED or name == "vecdot"


def has_ddof(name):
    return name.endswith(("var", "std"))


def expected_result(name, x, y, kept, source, target, options):
    if name.startswith("nan"):
        kept = kept & ~np.isnan(x)
    if name == "prod":
        x = np.where(kept, x, 1)
    elif name.startswith("fixed") and kept.any():
        x, y, options = np.where(kept, x, -0.0), np.where(kept, y, 1), {"inputs": source}
    else:
        x, y = x[kept], y[kept]
    oracle = reductions.exact_dot if name == "vecdot" else (STATISTICS | ORACLES)[name]
    return oracle(*map(terms_of, (x, y) if is_paired(name) else (x,)), target, **options)


def check(name, x, y=None, axis=None, where=True, target=None, layout="c", **options):
    source = FORMAT_OF[x.dtype]
    target, y = target or source, x if y is None else y
    axes = range(x.ndim) if axis is None else sorted(a % x.ndim for a in np.atleast_1d(axis))
    rows = [
        np.moveaxis(a, axes, range(-len(axes), 0))
        for a in (widen(x), widen(y), np.broadcast_to(where, x.shape))
    ]
    expected = np.empty(rows[0].shape[: x.ndim - len(axes)])
    for i in np.ndindex(expected.shape):
        expected[i] = expected_result(name, *(r[i].ravel() for r in rows), source, target, options)

    function = OPERATIONS.get(name) or getattr(sb, name)
    arguments = [LAYOUTS[layout](a) for a in ((x, y) if is_paired(name) else (x,))]
    dtype = None if target is source else target.dtype
    for _ in each_isa():
        obtained = function(*arguments, axis=axis, where=where, dtype=dtype, **options)
        assert_bits(obtained, expected, target)


def draw_options(data, name, format):
    options = {"target": data.draw(st.sampled_from([format] * 3 + list(FORMATS)))}
    if has_ddof(name):
        options["ddof"] = data.draw(st.sampled_from([0, 0, 1, 1, 3, -2]))
    return options


@pytest.mark.parametrize("name", STATISTICS)
@settings(max_examples=60)
@given(data=st.data())
def test_hard_terms(name, data):
    format = data.draw(strategies.formats)
    x = format.array(data.draw(strategies.term_pairs(format))[0])
    if len(x) or name not in EXTREMES:
        check(name, x, **draw_options(data, name, format))


def hard_column(rng, length, format):
    """One of several kinds, each of which troubles some step."""
    x = rng.normal(size=length)
    step = 2.0 ** (1 - format.precision)
    edge = rng.choice([format.lowest_exponent + 2, format.min_exponent, format.max_exponent - 1])
    half = x[: length // 2] * 2.0 ** rng.integers(-60, 8, length // 2)
    tie = [1 + rng.integers(2) * step, step / 2, rng.integers(-1, 2) * step ** rng.integers(2, 5)]
    kinds = [
        x,
        x - x.mean(),
        np.round(3 * x),
        1 + np.round(2 * x) * step,
        x + rng.choice([-1, 1]) * 2.0 ** rng.integers(format.precision),
        np.full(length, x[0]),
        np.ldexp(x / 4, edge // rng.integers(1, 4)),
        np.ldexp(x / 4, rng.integers(format.lowest_exponent, format.max_exponent, length)),
        rng.permutation(np.concatenate([tie, half[2:], -half[2:], np.zeros(length)])[:length]),
        rng.choice([-0.0, rng.choice([-0.0, 0.0, -1.0])], length),
        np.where(rng.random(length) < 2 / length, rng.choice(special_values(format), length), x),
        np.where(rng.random(length) < rng.choice([0.3, 1]), np.nan, x),
    ]
    return kinds[rng.integers(len(kinds))]


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=40)
@given(data=st.data())
def test_an_output_in_each_lane(name, data):
    format = data.draw(st.sampled_from([FLOAT64, FLOAT32, *FORMATS]))
    rng = np.random.default_rng(data.draw(st.integers(0, 2**32)))
    length, width = rng.choice([1, 2, 3, 4, 8, 9, 16, 27, 70]), rng.choice([8, 13, 35])
    x, y = (
        format.array(np.transpose([hard_column(rng, length, format) for _ in range(width)]))
        for _ in range(2)
    )
    where = True
    if rng.random() < 0.3:
        where = rng.random(x.shape) < 0.6
        where[-1] |= name in EXTREMES
    layout = rng.choice(["c"] * 4 + list(LAYOUTS)[: -1 if format is BFLOAT16 else None])
    check(name, x.copy(), y.copy(), 0, where, layout=layout, **draw_options(data, name, format))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("shape", "format"), [((3, 1100), FLOAT64), ((531, 11), FLOAT32)], ids=str)
def test_many_strips_and_many_tiles(name, shape, format):
    x, y = format.array(np.random.default_rng(0).lognormal(size=(2, *shape)))
    check(name, x, y, axis=0)


@pytest.mark.parametrize("name", ["var", "max", "nansum", "fixed-sum", "fixed-vecdot"])
@pytest.mark.parametrize("format", [FLOAT64, FLOAT32], ids=str)
def test_short_lines_that_are_turned_into_columns(name, format, monkeypatch):
    """The outputs come in runs of 19, so a strip has whole vectors, a gap, and a rest."""
    x, y = format.array(np.random.default_rng(0).lognormal(size=(2, 3, 21, 20)))
    monkeypatch.setitem(LAYOUTS, "as given", np.asarray)
    check(name, x[:, :19, 1:], y[:, 2:, 1:], axis=2, layout="as given")
    check(name, x[0, ::-1], y[0], axis=1, layout="as given")


@settings(max_examples=200)
@given(data=st.data())
def test_axes_masks_and_layouts(data):
    name = data.draw(st.sampled_from([*STATISTICS, "sum", "fixed-sum"]))
    shape = data.draw(st_numpy.array_shapes(max_dims=4, min_side=name in EXTREMES, max_side=5))
    rng = np.random.default_rng(data.draw(st.integers(0, 1000)))
    x = rng.normal(size=shape).transpose(rng.permutation(len(shape)))
    axes = data.draw(st_numpy.valid_tuple_axes(len(shape)))
    where = rng.random([rng.choice([n, 1]) for n in x.shape]) < 0.6
    if name in EXTREMES or data.draw(st.booleans()):
        where = True
    check(name, x, None, axes, where, layout=data.draw(st.sampled_from(list(LAYOUTS))))

    function = partial(OPERATIONS.get(name) or getattr(sb, name), x, axis=axes, where=where)
    out = np.empty(x.sum(axes, keepdims=True).shape, ">f8", order="F")
    assert function(keepdims=True, out=out) is out
    assert_bits(out.squeeze(axes).astype(float), function(), FLOAT64)


@pytest.mark.parametrize("format", [FLOAT64, FLOAT32], ids=str)
@pytest.mark.parametrize("name", ["var", "nanstd"])
def test_a_mean_far_from_zero(name, format):
    rng = np.random.default_rng(0)
    for bits in range(0, format.precision + 3, 3):
        x = rng.normal(size=4500) + (-2.0) ** bits
        x[rng.integers(len(x), size=bits % 2)] = 0
        where = True if bits % 4 else rng.random(len(x)) < 0.9
        check(name, format.array(x), where=where, ddof=1)


@pytest.mark.parametrize("hair", [0, 1, -1])
def test_ties_that_need_the_second_tier(hair):
    bulk = np.ldexp(np.random.default_rng(0).normal(size=4094), np.arange(4094) % 70 - 70)
    x = np.concatenate([bulk, [1, 2.0**-53, hair * 2.0**-300, 0], -bulk])
    check("mean", x)

    # The deviations are ±(1 + 2^-53) and ±(2^27 - 1)/2, whose square has one bit too many.
    for name, pair in (("std", [2, -(2.0**-52)]), ("var", [2.0**27 - 1, 0])):
        x = np.tile(pair, 2048)
        x[1] += hair * 2.0**-100
        check(name, x)
        check(name, np.tile(x[:4], (9, 1)), axis=1)


@pytest.mark.parametrize("format", [FLOAT64, FLOAT32], ids=str)
def test_columns_whose_answer_is_their_smallest_bit(format):
    """One tile's terms grow apart, past what its shortcut can hold. The next cancels the rest."""
    rng = np.random.default_rng(0)
    for gap in range(15, 60):
        large = format.near(rng.uniform(1.5, 2, (7, 16)) * rng.choice([-1, 1], 16))
        small = format.near(np.ldexp(rng.uniform(1, 2, (1, 16)), -gap))
        x = np.concatenate([large, small, -large, np.zeros((1, 16))])
        for _ in each_isa():
            assert_bits(sb.sum(format.array(x), 0), small[0], format)


def test_products_of_every_short_length_and_at_the_edges_of_subtrees():
    x = np.random.default_rng(0).lognormal(size=2600)
    for n in [*range(70), 127, 129, 383, 384, 511, 512, 513, 1024, 1537, 2600]:
        check("prod", x[:n])


def test_products_leave_the_range_and_return(format):
    large = np.full(3000, format.largest)
    check("prod", format.array(np.concatenate([large, 1 / large])))
    check("prod", format.array(np.tile(np.append(large, 1 / large)[::30, None], 9)), axis=0)


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_threads(threads):
    """Small integers about a large one, whose sums NumPy's integers hold."""
    small = np.random.default_rng(0).integers(-1000, 1000, (1100, 1500))
    x = (small + 2**45).astype(float)
    with _cpu.configured(_cpu.current_isa(), threads):
        for axis in (None, 0, 1):
            n = small.size if axis is None else small.shape[axis]
            sums, squares = (np.ravel(a.sum(axis)).tolist() for a in (small, small**2))
            means = [float(Fraction(s, n) + 2**45) for s in sums]
            spreads = [(n * q - s * s) / n**2 for s, q in zip(sums, squares, strict=True)]
            assert_bits(np.ravel(sb.nanmean(x, axis)), means, FLOAT64)
            assert_bits(np.ravel(sb.var(x, axis)), spreads, FLOAT64)
            assert_bits(sb.max(x, axis), x.max(axis), FLOAT64)
            assert_bits(sb.min(x, axis), x.min(axis), FLOAT64)

        # Neighbours pair first, so 2^k copies of a value are that value squared k times.
        root = 1 + 2.0**-15
        factors = np.concatenate([np.full(2**20, root * 2.0**900), np.full(2**20, 2.0**-900)])
        for _ in range(20):
            root *= root
        assert_bits(sb.prod(factors), root, FLOAT64)


def test_no_terms():
    for x, where in ((np.empty((9, 0)), True), (np.ones((9, 3)), False)):
        for name, value in {"nansum": 0.0, "prod": 1.0, "mean": math.nan, "std": math.nan}.items():
            assert_bits(getattr(sb, name)(x, where=where), value, FLOAT64)
            assert_bits(getattr(sb, name)(x, 1, where=where), [value] * 9, FLOAT64)
    assert sb.max(np.empty((0, 3)), axis=1).shape == (0,)


def test_integers_lists_and_scalars():
    assert_bits(
        sb.mean(np.arange(36, dtype=np.int8).reshape(4, 9), 0), np.arange(13.5, 22), FLOAT64
    )
    assert_bits(sb.var([True, False]), 0.25, FLOAT64)
    assert_bits(sb.prod([2**40, 2**40]), 2.0**80, FLOAT64)
    assert_bits(sb.max(3, where=np.True_), 3.0, FLOAT64)
    assert_bits(sb.var([0, 2], ddof=2 - 2**63), 2.0**-62, FLOAT64)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (partial(sb.max, np.empty((2, 0))), ValueError, "max needs a term"),
        (partial(sb.min, np.eye(2), where=[[True], [False]]), ValueError, "where leaves none"),
        (partial(sb.max, np.eye(2), where=False), ValueError, "where leaves none"),
        (partial(sb.max, np.eye(2), where=[True] * 3), ValueError, "where"),
        (partial(sb.var, np.eye(2), ddof=0.5), TypeError, "ddof must be an integer"),
        (partial(sb.std, np.eye(2), ddof=2**63), ValueError, "ddof must fit"),
        (partial(sb.mean, np.eye(2), method="fixed"), ValueError, "method must be 'exact'"),
        (partial(sb.prod, np.eye(2), method="exact"), ValueError, "method must be 'fixed'"),
        (partial(sb.mean, np.ones(2)), ValueError, "axis 1"),
        (partial(sb.mean, np.eye(3)), ValueError, "out has shape"),
        (partial(sb.nansum, np.eye(2), dtype="float32"), TypeError, "dtype is float32"),
    ],
)
def test_errors_leave_out_alone(call, error, words):
    out = np.full(2, 7.0)
    with pytest.raises(error, match=words):
        call(axis=1, out=out)
    assert out.tolist() == [7, 7]


def test_a_memory_mapped_file_is_not_copied(tmp_path):
    values = np.random.default_rng(0).integers(-99, 99, (2048, 512))
    values.astype(np.float32).tofile(tmp_path / "values")
    x = np.memmap(tmp_path / "values", np.float32, "r", shape=values.shape)
    for axis in (None, 0, 1):
        tracemalloc.start()
        obtained = sb.mean(x, axis, dtype=np.float64)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert_bits(obtained, values.mean(axis), FLOAT64)  # a power of two divides an exact sum
        assert peak < x.nbytes / 16


def test_more_terms_than_32_bits_count():
    rows = 2**21 + 1
    x = np.broadcast_to(np.tile(np.float32([0, 1]), 1024), (rows, 2048))
    assert_bits(sb.mean(x, dtype=np.float64), 0.5, FLOAT64)


@pytest.mark.parametrize("call", ["sb.var(x)", "sb.prod(x)", "sb.std(x, (0, 1))"])
def test_ctrl_c(call):
    windows = "np.ones(10**7), (10**6, 10**5, 1000), (16, 24, 8)"
    assert_interruptible(call, f"x = np.lib.stride_tricks.as_strided({windows})")
