"""Reductions against exact arithmetic."""

import itertools
import math
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as st_numpy

import samebits as sb
import strategies
from conformance.formats import FLOAT16, FLOAT32, FLOAT64, FORMATS, widen
from conformance.oracle import statistics
from conformance.reduction_vectors import ORACLES, PAIRED
from samebits._tools.conformance.runner import OPERATIONS
from support import LAYOUTS, assert_bits, each_isa, terms_of


def check(name, x, y, source, target):
    arguments = (x, y) if name in PAIRED else (x,)
    extra = (source,) if name.startswith("fixed") else ()
    expected = ORACLES[name](*map(terms_of, arguments), target, *extra)
    for _ in each_isa():
        obtained = OPERATIONS[name](*map(source.array, arguments), dtype=target.dtype)
        assert_bits(obtained, expected, target)


@pytest.mark.parametrize("name", ORACLES)
@settings(max_examples=150)
@given(data=st.data())
def test_hard_terms(name, format, data):
    target = data.draw(st.sampled_from([format] * 3 + list(FORMATS)))
    check(name, *data.draw(strategies.term_pairs(format)), format, target)


@pytest.mark.parametrize("name", ORACLES)
def test_every_short_length_and_the_edges_of_blocks(name):
    x, y = np.random.default_rng(0).normal(size=(2, 6200))
    for n in [*range(140), 255, 256, 257, 511, 512, 513, 1025, 2047, 2048, 2049, 4097, 6200]:
        for format in (FLOAT64, FLOAT32):
            check(name, format.near(x[:n]), format.near(y[:n]), format, format)


@pytest.mark.parametrize("wide", [FLOAT64, FLOAT32], ids=str)
@pytest.mark.parametrize("name", ["sum", "dot"])
@pytest.mark.parametrize("hair", [0, 1, -1])
def test_a_tie_under_many_lossy_blocks_takes_a_second_pass(name, wide, hair):
    rng = np.random.default_rng(0)
    bulk = wide.near(np.ldexp(rng.normal(size=20_000), rng.integers(-70, 0, 20_000)))
    factors = wide.near(rng.normal(size=20_000))
    x = np.concatenate([bulk, -bulk, [1, 2.0**-wide.precision, hair * 2.0**-140]])
    y = np.concatenate([factors, factors, [1, 1, 1]])
    order = rng.permutation(len(x))
    check(name, x[order], y[order], wide, wide)


@pytest.mark.parametrize("wide", [FLOAT64, FLOAT32], ids=str)
def test_losses_that_all_fall_one_way(wide):
    """Near the worst case for the first tier's bound. The answer is what the losses add up to."""
    for gap in range(10, 100, 3):
        small = math.ldexp(2 - 2.0 ** (1 - wide.precision), -gap)
        block = np.concatenate([np.full(1024, 1.75), np.full(1024, small)])
        x = np.concatenate([np.tile(block, 4), np.full(4096, -1.75)])
        for name in ("sum", "dot"):
            check(name, x, np.ones_like(x), wide, wide)


@pytest.mark.parametrize("chains", [2, 4, 8, 16])
@pytest.mark.parametrize("length", [640, 2048])
def test_products_that_a_running_sum_drops_carry_it_past_a_tie(chains, length):
    """Each is just under half a last place of its chain, which is the worst case for the bound."""
    dropped = 2.0**-53 - 2.0**-77
    x = np.full(length, dropped)
    x[:chains] = 1
    x[chains : chains + 2] = chains * 2.0**-24, -(length - 64) * 2.0**-53
    check("dot", x, np.ones_like(x), FLOAT32, FLOAT32)
    rows = np.tile(FLOAT32.array(x), (8, 1))
    for _ in each_isa():
        assert_bits(sb.vecdot(rows, np.ones_like(rows)), [chains * (1 + 2.0**-23)] * 8, FLOAT32)


def test_norms_that_are_exact_or_tied(format):
    """m² + n² is the hypotenuse of m² − n² and 2mn; one with a bit too many is a tie."""
    ties = 0
    start = math.isqrt(2 ** (format.precision - 1)) + 2
    for m, n in itertools.product(range(start, start + 4), range(start - 8, start)):
        ties += (m * m + n * n).bit_length() == format.precision + 1 and (m + n) % 2
        for hair in (0, 2.0**format.lowest_exponent):
            x = np.array([m * m - n * n, 2 * m * n, hair], float)
            check("norm-2", x, x, format, format)
    assert ties


@settings(max_examples=300)
@given(data=st.data())
def test_axes_masks_and_layouts(data):
    format = data.draw(strategies.formats)
    shape = data.draw(st_numpy.array_shapes(min_dims=1, max_dims=4, min_side=0, max_side=6))
    rng = np.random.default_rng(data.draw(st.integers(0, 1000)))
    x = LAYOUTS[data.draw(st.sampled_from([*LAYOUTS][:-1]))](format.array(rng.normal(size=shape)))
    axes = data.draw(st_numpy.valid_tuple_axes(len(shape)))
    mask_shape = [data.draw(st.sampled_from([n, 1])) for n in shape]
    where = data.draw(st.sampled_from([True, rng.random(mask_shape) < 0.6]))
    keepdims, name = (
        data.draw(st.booleans()),
        data.draw(st.sampled_from(["sum", "fixed-sum", "norm-2"])),
    )

    reduced = sorted(axis % len(shape) for axis in axes)
    last = range(-len(reduced), 0)
    terms, kept = (np.moveaxis(a, reduced, last) for a in (widen(x), np.broadcast_to(where, shape)))
    expected = np.empty(terms.shape[: len(shape) - len(reduced)])
    for index in np.ndindex(expected.shape):
        row = terms_of(np.where(kept[index], terms[index], -0.0)) if kept[index].any() else []
        expected[index] = ORACLES[name](row, format)
    expected = expected.reshape(np.zeros(shape).sum(axes, keepdims=keepdims).shape)
    assert_bits(OPERATIONS[name](x, axis=axes, keepdims=keepdims, where=where), expected, format)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ((), ()),
        ((3,), ()),
        ((), (2, 3)),
        ((3,), (3,)),
        ((2, 3), (3,)),
        ((3,), (3, 4)),
        ((2, 3), (3, 4)),
        ((2, 5, 3), (4, 3, 6)),
        ((2, 0), (0, 3)),
        ((0, 3), (3, 2)),
    ],
)
def test_dot_has_numpys_shapes(a, b):
    rng = np.random.default_rng(0)
    x, y = rng.integers(1, 100, a), rng.integers(1, 100, b)
    assert_bits(sb.dot(x, y), np.dot(x, y), FLOAT64)


@pytest.mark.parametrize(
    ("a", "b", "axis"),
    [
        ((3,), (3,), -1),
        ((4, 1, 3), (5, 3), -1),
        ((3, 4), (3,), 0),
        ((3, 2, 4), (3, 4), 0),
        ((2, 3, 4), (3, 1), -2),
    ],
)
@pytest.mark.parametrize("method", ["exact", "fixed"])
@pytest.mark.parametrize("keepdims", [False, True])
def test_vecdot_has_numpys_shapes(a, b, axis, method, keepdims):
    rng = np.random.default_rng(0)
    x, y = rng.integers(1, 100, a), rng.integers(1, 100, b)
    obtained = sb.vecdot(x, y, axis=axis, method=method, keepdims=keepdims)
    assert_bits(obtained, np.vecdot(x, y, axis=axis, keepdims=keepdims), FLOAT64)


@pytest.mark.parametrize("method", ["exact", "fixed"])
def test_where_hides_special_terms(method):
    x, where = np.array([np.nan, -0.0, np.inf]), np.array([False, True, False])
    assert_bits(sb.sum(x, where=where, method=method), -0.0, FLOAT64)
    assert_bits(sb.sum(x, where=False, method=method), 0.0, FLOAT64)
    assert_bits(sb.vecdot(x, [np.inf, 2, np.nan], where=where, method=method), -0.0, FLOAT64)


def test_sums_of_integers_are_float64():
    assert_bits(sb.sum(np.array([2**53 + 1, 1, 1])), 2.0**53 + 4, FLOAT64)
    assert_bits(sb.sum(np.array([2**24 + 1, 1]), dtype=np.float32), 2.0**24 + 2, FLOAT32)
    assert_bits(sb.sum([True, True, False]), 2.0, FLOAT64)


def test_out_names_the_format_and_may_overlap():
    x = np.array([[1, 2.0**-24, 2.0**-60], [4, 5, 6], [7, 8, 9]])
    out = np.empty(3, ">f4")
    assert sb.sum(x, axis=1, out=out) is out
    assert out.tolist() == [1 + 2.0**-23, 15, 24]
    sb.sum(x, axis=1, out=x[2])
    assert x[2].tolist() == [1 + 2.0**-24, 15, 24]


def test_matrix_norms():
    x = np.array([[1.0, 2.0], [2.0, 4.0]])
    assert sb.norm(x) == sb.norm(x, "fro") == sb.norm(x[None], axis=(2, 1))[0] == 5
    assert sb.norm(x, 1, axis=0).tolist() == [3, 6]


@pytest.mark.parametrize("name", ["sum", "dot"])
def test_a_loss_far_below_a_tie_is_not_overlooked(name):
    """The first tier's bound is finer here than the 256 bits in which its sum is tested."""
    x = np.zeros(8192)
    x[:2] = 1, 2.0**-53
    x[2048:2052] = 2.0**-300, 2.0**-400, -(2.0**-300), -(2.0**-400)
    x[4096:4192:16] = np.ldexp([1, -1, 1, 1, -1, -1], [-300, -300, -350, -420, -350, -430])
    if name == "dot":
        x[:2] *= 2.0**1001
        x[2048:4096] = 0
    check(name, x, np.ones_like(x), FLOAT64, FLOAT64)
    assert_bits(sb.mean(x), statistics.mean(x.tolist(), FLOAT64), FLOAT64)


def test_ranks_at_both_extremes():
    assert sb.sum(np.array(2.0), axis=0) == sb.max(2.0, axis=-1) == 2
    assert sb.sum(np.ones((1,) * 40), where=np.ones(1, bool)) == 1
    assert sb.add(np.ones((1,) * 40), np.ones(3)).shape == (*(1,) * 39, 3)


@pytest.mark.parametrize("name", ["sum", "fixed-sum"])
@pytest.mark.parametrize("shape", [(2, 2), (3, 700), (41, 19), (700, 3)])
def test_sums_along_a_plain_matrix(name, shape, format, isa):
    rng = np.random.default_rng(0)
    x = format.near(np.where(rng.random(shape) < 0.05, 0, rng.normal(size=shape)))
    for axis in range(-2, 2):
        expected = [ORACLES[name](line, format) for line in np.moveaxis(x, axis, -1).tolist()]
        assert_bits(OPERATIONS[name](format.array(x), axis=axis), expected, format)


def hard_lines(length, format):
    rng = np.random.default_rng(length)
    lines = rng.normal(size=(19, length))
    half = length // 2
    lines[1] = np.ldexp(lines[1], rng.integers(-100, 0, length))
    lines[2:4] *= [[2.0**40], [2.0**-40]]
    lines[4:6] = [[0.0], [-0.0]]
    lines[6, 0], lines[7, -1], lines[8, half] = np.nan, np.inf, -np.inf
    lines[9] *= np.finfo(format.dtype).smallest_subnormal * 4.0
    lines[10] *= np.finfo(format.dtype).max / 8
    lines[11:17] = 0
    lines[11:17, 3:half] = rng.normal(size=(6, half - 3))
    lines[11:17, half : 2 * half - 3] = -lines[11:17, 3:half]
    # Line 11 cancels. The next are ties, and then ties that a hair decides, at either end.
    lines[12:17, 1:3] = 1, 2.0**-format.precision
    lines[13:15, 0] = lines[15:17, -1] = 2.0**-125, -(2.0**-125)
    return format.near(lines)


@pytest.mark.parametrize("wide", [FLOAT64, FLOAT32], ids=str)
@pytest.mark.parametrize("length", [19, 20, 24, 25, 31, 32, 33, 129, 2048, 2049, 4101])
def test_contiguous_lines(length, wide):
    x = hard_lines(length, wide)
    y = wide.near(np.random.default_rng(0).normal(size=x.shape))
    y[11:17] = 1
    fenced = np.full((len(x), length + 2), np.nan, wide.dtype)
    fenced[:, 1:-1] = wide.array(x)
    ours, factors = fenced[:, 1:-1], wide.array(y)
    for function, oracle in (
        (sb.sum, lambda line, _: ORACLES["sum"](line, wide)),
        (sb.mean, lambda line, _: statistics.mean(line, wide)),
        (partial(sb.norm, ord=1), lambda line, _: ORACLES["norm-1"](line, wide)),
        (sb.norm, lambda line, _: ORACLES["norm-2"](line, wide)),
        (partial(sb.vecdot, factors), lambda line, other: ORACLES["dot"](line, other, wide)),
    ):
        expected = list(map(oracle, x.tolist(), y.tolist()))
        for _ in each_isa():
            assert_bits(function(ours, axis=1), expected, wide)


def test_lines_that_are_unevenly_spaced_reversed_or_repeated(isa):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2, 1040, 40))[::-1, :1027, :37]
    y = rng.normal(size=(2, 1, 37))
    expected = [
        [ORACLES["dot"](line, factors, FLOAT64) for line in matrix]
        for matrix, (factors,) in zip(x.tolist(), y.tolist(), strict=True)
    ]
    assert_bits(sb.vecdot(x, y), expected, FLOAT64)


@pytest.mark.parametrize("format", [FLOAT64, FLOAT32, FLOAT16], ids=str)
def test_plain_vectors_give_scalars_of_their_own(format):
    x, y = format.near(np.random.default_rng(0).normal(size=(2, 100)))
    results = {
        name: OPERATIONS[name](*map(format.array, (x, y) if name in PAIRED else (x,)))
        for name in ORACLES
    }
    for name, result in results.items():
        arguments = (x, y) if name in PAIRED else (x,)
        extra = (format,) if name.startswith("fixed") else ()
        assert type(result) is np.dtype(format.dtype).type
        assert_bits(result, ORACLES[name](*map(terms_of, arguments), format, *extra), format)
